//! Loads Vulkan, picks a physical device and creates a device on it.

use std::ffi::{CStr, c_char};

use ash::{
    ext::{debug_utils, layer_settings, validation_features},
    vk,
};

use super::validation::{LAYER, synchronisation_settings};
use crate::{
    API_VERSION, Error, ExtensionFeatures, Features, GpuOptions, HostDevice, Messages, OtherQueues, Result,
    device::require_version, error::Called,
};

/// The handles that a [`Gpu`](crate::Gpu) made, destroyed after all that was made from them.
pub(super) struct Instance {
    device: Option<ash::Device>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// What has to go after the device and before the instance, such as a surface.
    pub dependent: Option<Box<dyn Send + Sync>>,
    pub raw: ash::Instance,
    pub entry: ash::Entry,
    debug_utils: bool,
    pub messages: Messages,
}

/// Whether a queue family of a device can present to the window, if there is one.
pub(super) type Presents<'a> = &'a dyn Fn(vk::PhysicalDevice, u32) -> bool;

struct Candidate {
    physical: vk::PhysicalDevice,
    family: u32,
    others: OtherQueues,
    api_version: u32,
    features: Features,
}

fn has(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

fn require_extensions(offered: &[vk::ExtensionProperties], wanted: &[&CStr]) -> Result<()> {
    let missing = wanted.iter().find(|name| !has(offered, name));
    missing.map_or(Ok(()), |name| Err(Error::MissingFeatures(name.to_string_lossy().into_owned())))
}

fn pointers(mut names: Vec<&CStr>) -> Vec<*const c_char> {
    names.sort_unstable();
    names.dedup();
    names.into_iter().map(CStr::as_ptr).collect()
}

pub(super) fn system_loader() -> Result<ash::Entry> {
    // macOS has no loader of its own, and does not look for libraries where the Vulkan SDK or Homebrew put one.
    const ON_MACOS: [&str; 3] =
        ["libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib"];
    let mut elsewhere = ON_MACOS.into_iter().filter(|_| cfg!(target_os = "macos"));
    // SAFETY: the system's loader is trusted, and an `Instance` keeps it loaded for all that is made from it.
    unsafe {
        ash::Entry::load().or_else(|error| elsewhere.find_map(|path| ash::Entry::load_from(path).ok()).ok_or(error))
    }
    .map_err(|error| Error::NoDevice(format!("the Vulkan loader is not installed ({error})")))
}

impl Instance {
    pub fn new(entry: ash::Entry, options: &GpuOptions) -> Result<Self> {
        // SAFETY: a query with no requirements.
        let extensions_of = |layer| unsafe { entry.enumerate_instance_extension_properties(layer) };
        let offered = extensions_of(None).called("vkEnumerateInstanceExtensionProperties")?;
        require_extensions(&offered, &options.instance_extensions)
            .map_err(|error| Error::NoDevice(error.to_string()))?;
        let mut extensions = options.instance_extensions.clone();
        let debug_utils = options.validate || (options.labels && has(&offered, debug_utils::NAME));
        extensions.extend(debug_utils.then_some(debug_utils::NAME));

        let messages = Messages::default();
        let application = vk::ApplicationInfo::default().engine_name(c"Framewright").api_version(options.api_version);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // MoltenVK is listed only to applications that ask.
        if has(&offered, ash::khr::portability_enumeration::NAME) {
            extensions.push(ash::khr::portability_enumeration::NAME);
            info.flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let (layers, settings, mut messenger) = ([LAYER.as_ptr()], synchronisation_settings(), messages.messenger());
        let mut newer = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let mut older = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        if options.validate {
            let of_layer = extensions_of(Some(LAYER)).map_err(|_| Error::NoValidationLayer)?;
            info = info.enabled_layer_names(&layers).push_next(&mut messenger);
            if has(&of_layer, layer_settings::NAME) {
                extensions.push(layer_settings::NAME);
                info = info.push_next(&mut newer);
            } else {
                extensions.push(validation_features::NAME);
                info = info.push_next(&mut older);
            }
        }
        // SAFETY: all that `info` points to is still in scope, and `messages` outlives the instance.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&pointers(extensions)), None) };
        let raw = raw.map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoValidationLayer,
            _ => Error::NoDevice(format!("no driver could be started ({result:?})")),
        })?;

        let mut instance = Self { device: None, messenger: None, dependent: None, raw, entry, debug_utils, messages };
        if options.validate {
            // SAFETY: the extension is enabled, and the messenger is destroyed before the messages.
            let made = unsafe { instance.debug().create_debug_utils_messenger(&instance.messages.messenger(), None) };
            instance.messenger = Some(made.called("vkCreateDebugUtilsMessengerEXT")?);
        }
        Ok(instance)
    }

    fn debug(&self) -> debug_utils::Instance {
        debug_utils::Instance::new(&self.entry, &self.raw)
    }

    /// Creates the device, with every feature that Framewright can use.
    pub fn open(&mut self, options: &GpuOptions, presents: Presents<'_>) -> Result<(HostDevice, OtherQueues)> {
        let Candidate { physical, family, others, api_version, mut features } = self.pick(options, presents)?;
        let (mut v10, mut v12, mut v13) = Default::default();
        features.enable(&mut v10, &mut v12, &mut v13);
        let mut extensions = features.extensions_for(api_version);
        extensions.extend(&options.device_extensions);
        let subset = ash::khr::portability_subset::NAME;
        extensions.extend(has(&self.device_extensions(physical)?, subset).then_some(subset));
        let extensions = pointers(extensions);
        let one_of = |family| vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0]);
        let queues: Vec<_> =
            [Some(family), others.compute, others.transfer].into_iter().flatten().map(one_of).collect();
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&v10)
            .push_next(&mut v12);
        let mut of_extensions = ExtensionFeatures::new(features, api_version);
        let info = of_extensions.add_to(if api_version >= API_VERSION { info.push_next(&mut v13) } else { info });
        // SAFETY: the physical device offers all of it.
        let device = unsafe { self.raw.create_device(physical, &info, None) }.called("vkCreateDevice")?;
        features.set(Features::DEBUG_UTILS, self.debug_utils);
        let host = HostDevice {
            entry: self.entry.clone(),
            instance: self.raw.clone(),
            physical,
            device: self.device.insert(device).clone(),
            queue_family: family,
            api_version,
            features,
            allocator: None,
        };
        Ok((host, others))
    }

    fn pick(&self, options: &GpuOptions, presents: Presents<'_>) -> Result<Candidate> {
        use vk::PhysicalDeviceType as Type;
        const PREFERRED: [Type; 3] = [Type::DISCRETE_GPU, Type::INTEGRATED_GPU, Type::VIRTUAL_GPU];
        // SAFETY: queries on a live instance.
        let mut devices: Vec<_> = unsafe {
            let all = self.raw.enumerate_physical_devices().unwrap_or_default();
            all.into_iter().map(|physical| (physical, self.raw.get_physical_device_properties(physical))).collect()
        };
        devices.sort_by_key(|(_, found)| PREFERRED.iter().take_while(|&&kind| kind != found.device_type).count());

        let mut refusals = Vec::new();
        for (physical, properties) in devices {
            let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
            // lavapipe calls itself llvmpipe.
            let spelt = |name: &str| name.to_lowercase().replace("lavapipe", "llvmpipe");
            match &options.name {
                Some(wanted) if !spelt(&name).contains(&spelt(wanted)) => {
                    refusals.push(format!("`{name}` does not match `{wanted}`"));
                }
                _ => match self.examine(physical, properties.api_version, options, presents) {
                    Ok(candidate) => return Ok(candidate),
                    Err(Error::MissingFeatures(missing)) => refusals.push(format!("`{name}` lacks {missing}")),
                    Err(error) => refusals.push(format!("`{name}`: {error}")),
                },
            }
        }
        Err(Error::NoDevice(if refusals.is_empty() { "no driver has a device".into() } else { refusals.join("; ") }))
    }

    fn examine(
        &self,
        physical: vk::PhysicalDevice,
        version: u32,
        options: &GpuOptions,
        presents: Presents<'_>,
    ) -> Result<Candidate> {
        let api_version = version.min(options.api_version);
        require_version(api_version)?;
        // SAFETY: the device is this instance's, and new enough.
        let (features, families) = unsafe {
            (Features::offered(&self.raw, physical)?, self.raw.get_physical_device_queue_family_properties(physical))
        };
        let mut features = features - (Features::NATIVE - options.with) - options.without;
        if !features.contains(Features::MULTIVIEW | Features::MESH_SHADER) {
            features -= Features::MULTIVIEW_MESH_SHADER;
        }
        features.require(Features::MINIMUM)?;
        require_extensions(&self.device_extensions(physical)?, &options.device_extensions)?;
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let mut able = (0..).zip(&families).filter(|(_, family)| family.queue_flags.contains(both)).peekable();
        able.peek().ok_or_else(|| Error::MissingFeatures("a queue for graphics and compute".into()))?;
        let family = able.map(|(index, _)| index).find(|&index| presents(physical, index));
        let family = family.ok_or_else(|| Error::MissingFeatures("a queue that can present to this window".into()))?;
        let (found, has_timelines) =
            (OtherQueues::dedicated(&families), features.contains(Features::TIMELINE_SEMAPHORE));
        let others = OtherQueues {
            compute: found.compute.filter(|_| has_timelines && options.queues.compute),
            transfer: found.transfer.filter(|_| has_timelines && options.queues.transfer),
        };
        Ok(Candidate { physical, family, others, api_version, features })
    }

    fn device_extensions(&self, physical: vk::PhysicalDevice) -> Result<Vec<vk::ExtensionProperties>> {
        // SAFETY: the device is this instance's.
        unsafe { self.raw.enumerate_device_extension_properties(physical) }
            .called("vkEnumerateDeviceExtensionProperties")
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the last `Device` has destroyed all that it made, and the `Gpu` waited before that.
        unsafe {
            if let Some(device) = &self.device {
                device.destroy_device(None);
            }
            self.dependent = None;
            if let Some(messenger) = self.messenger {
                self.debug().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
