//! What to create a device with.

use std::ffi::{c_char, c_void};

use framewright_vulkan::{
    API_VERSION, ExtensionFeatures, Features,
    ash::{self, vk::Handle},
};

use crate::{boundary::*, vulkan_names::*, *};

/// A set of Vulkan features and device extensions. Combine sets with `|` and `&`. What only native passes use, such
/// as mesh shaders, is not in it: enable that yourself, and set `FwDeviceDesc::create_info`.
pub type FwDeviceFeatures = u32;

/// What to create an instance and a device with.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwRequirements {
    /// `sizeof(FwRequirements)`.
    pub size: usize,
    /// The version to create the instance with. Vulkan 1.2 will do too, for either, with `fw_device_extensions`.
    pub api_version: u32,
    /// What ordinary shaders and passes require. Without one, the passes that need it fail and name it.
    pub required: FwDeviceFeatures,
    /// Used only where they are enabled: push descriptors, wireframes, anisotropic filtering, exact pixel counts and the like.
    pub optional: FwDeviceFeatures,
    /// The extensions that a device of `api_version` must have, which are none. See `fw_device_extensions`.
    pub extensions: *const *const c_char,
    /// How many.
    pub extension_count: u32,
}

/// The device extensions that some features need, and the structs that turn them on.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwExtensions {
    /// `sizeof(FwExtensions)`.
    pub size: usize,
    /// Their names. A host may add its own after them.
    pub names: [*const c_char; 64],
    /// How many.
    pub count: u32,
    /// The structs, or null. Put it at the end of the chain of `VkDeviceCreateInfo`, which must not repeat any of them.
    pub chain: *mut c_void,
    /// Where `chain` points, so a copy of this struct is valid only while the original is.
    pub storage: [u64; 128],
}

versioned!(FwRequirements, FwExtensions);

pub(crate) unsafe fn load(
    loader: PFN_vkGetInstanceProcAddr,
    instance: VkInstance,
    physical: VkPhysicalDevice,
) -> Outcome<(ash::Entry, ash::Instance)> {
    let functions = ash::StaticFn { get_instance_proc_addr: required(loader, "get_instance_proc_addr")? };
    required((!instance.is_null()).then_some(()), "instance")?;
    required((!physical.is_null()).then_some(()), "physical_device")?;
    // SAFETY: the caller's loader and instance belong together.
    unsafe { Ok((ash::Entry::from_static_fn(functions.clone()), ash::Instance::load(&functions, instance))) }
}

/// Says what to create an instance and a device with. Set `requirements->size` first.
///
/// Ownership: nothing is kept.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_requirements(requirements: *mut FwRequirements) -> FwResult {
    let known = FwRequirements {
        api_version: API_VERSION,
        required: Features::REQUIRED.bits() as u32,
        optional: (Features::all() - Features::REQUIRED - Features::DEBUG_UTILS).bits() as u32,
        extensions: [].as_ptr(),
        ..Default::default()
    };
    // SAFETY: the caller keeps the header's rules.
    guard(|| unsafe { write(requirements, known) })
}

/// Gives all that a physical device offers and Framewright can use, or fails naming what it lacks and Framewright
/// needs. The instance must be of Vulkan 1.2 or later.
///
/// Ownership: nothing is kept.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_supported_features(
    get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    instance: VkInstance,
    physical_device: VkPhysicalDevice,
    features: *mut FwDeviceFeatures,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    guard(|| unsafe {
        let (features, (_, instance)) =
            (output(features, "features")?, load(get_instance_proc_addr, instance, physical_device)?);
        let supported = Features::supported(&instance, physical_device)?;
        supported.require(Features::MINIMUM)?;
        features.write(supported.bits() as u32);
        Ok(())
    })
}

/// Turns features on in the host's structs, and leaves the rest of them as they are. For a device of Vulkan 1.2, leave
/// `v13` out of the chain.
///
/// Ownership: nothing is kept.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_enable_features(
    features: FwDeviceFeatures,
    v10: *mut VkPhysicalDeviceFeatures,
    v12: *mut VkPhysicalDeviceVulkan12Features<'_>,
    v13: *mut VkPhysicalDeviceVulkan13Features<'_>,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    guard(|| unsafe {
        let (v10, v12) = (required(v10.as_mut(), "v10")?, required(v12.as_mut(), "v12")?);
        Features::from_bits_truncate(features.into()).enable(v10, v12, required(v13.as_mut(), "v13")?);
        Ok(())
    })
}

/// Gives the extensions that `features` need, where `api_version` is the lower of the instance's and the physical
/// device's. Set `extensions->size` first.
///
/// Ownership: the names are the library's, for good.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_device_extensions(
    features: FwDeviceFeatures,
    api_version: u32,
    extensions: *mut FwExtensions,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules, and the storage is large and aligned enough.
    guard(|| unsafe {
        write(extensions, FwExtensions::default())?;
        let (features, extensions) = (Features::from_bits_truncate(features.into()), &mut *extensions);
        for (slot, name) in extensions.names.iter_mut().zip(features.extensions_for(api_version)) {
            *slot = name.as_ptr();
            extensions.count += 1;
        }
        const { assert!(size_of::<ExtensionFeatures>() <= size_of::<[u64; 128]>()) };
        let structs = extensions.storage.as_mut_ptr().cast::<ExtensionFeatures>();
        structs.write(ExtensionFeatures::new(features, api_version));
        extensions.chain = (*structs).chain(std::ptr::null_mut());
        Ok(())
    })
}

/// Gives what a device that is created from `info` has enabled, through whichever structs.
///
/// Ownership: nothing is kept.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_enabled_features(
    info: *const VkDeviceCreateInfo<'_>,
    features: *mut FwDeviceFeatures,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    guard(|| unsafe {
        output(features, "features")?.write(Features::enabled_by(required(info.as_ref(), "info")?).bits() as u32);
        Ok(())
    })
}
