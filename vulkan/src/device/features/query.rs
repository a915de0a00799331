//! Finds out which [`Features`] a device offers, or was created with.

use std::{ffi::CStr, mem::offset_of};

use ash::vk;

use super::{
    API_VERSION, Core, ExtensionFeatures, Features,
    extensions::{EXTENSIONS, Extension, Structure},
    require_version,
};
use crate::{
    Result,
    device::quirks::{forgets_independent_blend, is_old_lavapipe},
    error::Called,
};

/// `VkPhysicalDeviceVulkan14Features`, which ash does not have yet, and the place of one of its members.
const VULKAN_1_4_FEATURES: vk::StructureType = vk::StructureType::from_raw(55);
const LOCAL_READ_IN_1_4: usize = 14;

impl Features {
    /// What a physical device [offers](Features::offered) that is worth enabling in any host: all but the
    /// [native](Features::NATIVE) features.
    ///
    /// # Safety
    /// As for [`Features::offered`].
    pub unsafe fn supported(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the caller's promise is the same.
        Ok(unsafe { Self::offered(instance, physical) }? - Self::NATIVE)
    }

    /// What a physical device offers, or an error if it is older than [`MIN_API_VERSION`](crate::MIN_API_VERSION). It never holds
    /// [`Features::DEBUG_UTILS`], which belongs to the instance.
    ///
    /// # Safety
    /// `physical` belongs to `instance`, which is of [`MIN_API_VERSION`](crate::MIN_API_VERSION) or later.
    pub unsafe fn offered(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the caller vouches for the handles.
        let (properties, offered) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.enumerate_device_extension_properties(physical),
            )
        };
        let (version, offered) = (properties.api_version, offered.called("vkEnumerateDeviceExtensionProperties")?);
        require_version(version)?;
        let listed = Self::of_extensions(offered.iter().filter_map(|offer| offer.extension_name_as_c_str().ok()));
        let mut extensions =
            ExtensionFeatures::to_ask(|extension| extension.is_among(listed) || version >= extension.core);
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let p_next = extensions.chain((&raw mut v12).cast());
        let mut all = vk::PhysicalDeviceFeatures2 { p_next, ..Default::default() };
        // SAFETY: the device knows each of these structures, and they stay in place for the call.
        unsafe { instance.get_physical_device_features2(physical, &mut all) };
        let faulty = if is_old_lavapipe(&properties) { Self::MULTIVIEW } else { Self::empty() };
        let needless = Self::UNUSED_ATTACHMENTS.when((!forgets_independent_blend(&properties)).into());
        let offered = all.features.read() | v12.read() | extensions.read() | listed & Self::PUSH_DESCRIPTOR;
        Ok((offered - faulty - needless).on_version(version))
    }

    /// What a device that is created from `info` has enabled, through whichever structures.
    ///
    /// # Safety
    /// `info` is valid for `vkCreateDevice`.
    pub unsafe fn enabled_by(info: &vk::DeviceCreateInfo<'_>) -> Self {
        // SAFETY: the caller vouches for each pointer, and for the type of each structure in the chain.
        unsafe {
            let names = (0..info.enabled_extension_count as usize)
                .map(|index| CStr::from_ptr(*info.pp_enabled_extension_names.add(index)));
            let listed = Self::of_extensions(names);
            let mut features =
                listed & Self::PUSH_DESCRIPTOR | info.p_enabled_features.as_ref().map_or(Self::empty(), Core::read);
            let mut next = info.p_next.cast::<vk::BaseInStructure<'_>>();
            while !next.is_null() {
                let extension = EXTENSIONS.iter().find(|extension| extension.structure == Some((*next).s_type));
                let member =
                    |index: usize| *next.byte_add(offset_of!(Structure, members)).cast::<vk::Bool32>().add(index);
                let found = [
                    cast::<vk::PhysicalDeviceFeatures2<'_>>(next).map(|all| all.features.read()),
                    cast::<vk::PhysicalDeviceVulkan12Features<'_>>(next).map(Core::read),
                    cast::<vk::PhysicalDeviceVulkan13Features<'_>>(next).map(|v13| v13.read().on_version(API_VERSION)),
                    cast::<vk::PhysicalDeviceUniformBufferStandardLayoutFeatures<'_>>(next)
                        .map(|one| Self::UNIFORM_BUFFER_STANDARD_LAYOUT.when(one.uniform_buffer_standard_layout)),
                    cast::<vk::PhysicalDeviceTimelineSemaphoreFeatures<'_>>(next)
                        .map(|one| Self::TIMELINE_SEMAPHORE.when(one.timeline_semaphore)),
                    cast::<vk::PhysicalDeviceShaderFloat16Int8Features<'_>>(next)
                        .map(|one| Self::SHADER_FLOAT16.when(one.shader_float16)),
                    cast::<vk::PhysicalDeviceVulkan11Features<'_>>(next).map(|v11| Self::MULTIVIEW.when(v11.multiview)),
                    cast::<vk::PhysicalDeviceBufferDeviceAddressFeatures<'_>>(next)
                        .map(|one| Self::BUFFER_DEVICE_ADDRESS.when(one.buffer_device_address)),
                    ((*next).s_type == VULKAN_1_4_FEATURES).then(|| Self::LOCAL_READ.when(member(LOCAL_READ_IN_1_4))),
                    extension
                        .filter(|extension| extension.core <= API_VERSION || extension.is_among(listed))
                        .map(|extension| extension.read(member)),
                ];
                features.extend(found.into_iter().flatten());
                next = (*next).p_next;
            }
            features
        }
    }

    /// Those whose extensions are among `names`.
    fn of_extensions<'a>(names: impl Iterator<Item = &'a CStr>) -> Self {
        let known = names.filter_map(|name| EXTENSIONS.iter().find(|extension| extension.names.first() == Some(&name)));
        known.map(Extension::features).collect()
    }
}

/// # Safety
/// `link` is a structure of the type that its tag names, and lasts for `'a`.
unsafe fn cast<'a, T: vk::TaggedStructure>(link: *const vk::BaseInStructure<'_>) -> Option<&'a T> {
    // SAFETY: the caller's promise.
    unsafe { ((*link).s_type == T::STRUCTURE_TYPE).then(|| &*link.cast()) }
}
