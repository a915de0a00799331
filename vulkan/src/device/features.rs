//! The version, features and extensions that Framewright needs or can use.

use std::ffi::CStr;

use ash::vk;

use crate::{Error, Result, error::Called};

/// The lowest Vulkan version, for both the instance and the device.
pub const API_VERSION: u32 = vk::API_VERSION_1_3;

/// Each feature's bit, its name in the specification, and its field in the structure of its core version.
macro_rules! features {
    ($($version:ty { $($flag:ident = $bit:literal $name:literal $field:ident,)+ })+) => {
        bitflags::bitflags! {
            /// Device features and extensions. All but [`Features::REQUIRED`] are used only where they are enabled.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct Features: u32 {
                /// The device extension `VK_KHR_push_descriptor`.
                const PUSH_DESCRIPTOR = 1 << 0;
                /// The instance extension `VK_EXT_debug_utils`, for object names and pass labels.
                const DEBUG_UTILS = 1 << 1;
                $($(#[doc = concat!("`", $name, "`.")] const $flag = 1 << $bit;)+)+
            }
        }

        const NAMES: &[(Features, &str)] = &[
            (Features::PUSH_DESCRIPTOR, "VK_KHR_push_descriptor"),
            (Features::DEBUG_UTILS, "VK_EXT_debug_utils"),
            $($((Features::$flag, $name),)+)+
        ];

        $(impl Core for $version {
            fn read(&self) -> Features {
                Features::empty() $(| Features::$flag.when(self.$field))+
            }

            fn write(&mut self, features: Features) {
                $(self.$field |= vk::Bool32::from(features.contains(Features::$flag));)+
            }
        })+
    };
}

trait Core {
    fn read(&self) -> Features;
    fn write(&mut self, features: Features);
}

features! {
    vk::PhysicalDeviceFeatures {
        INDEPENDENT_BLEND = 2 "independentBlend" independent_blend,
        FRAGMENT_STORES_AND_ATOMICS = 3 "fragmentStoresAndAtomics" fragment_stores_and_atomics,
        STORAGE_IMAGE_EXTENDED_FORMATS = 4 "shaderStorageImageExtendedFormats" shader_storage_image_extended_formats,
        FILL_MODE_NON_SOLID = 10 "fillModeNonSolid" fill_mode_non_solid,
        SAMPLER_ANISOTROPY = 11 "samplerAnisotropy" sampler_anisotropy,
        OCCLUSION_QUERY_PRECISE = 12 "occlusionQueryPrecise" occlusion_query_precise,
        IMAGE_CUBE_ARRAY = 13 "imageCubeArray" image_cube_array,
        ROBUST_BUFFER_ACCESS = 14 "robustBufferAccess" robust_buffer_access,
        VERTEX_STORES_AND_ATOMICS = 15 "vertexPipelineStoresAndAtomics" vertex_pipeline_stores_and_atomics,
        DRAW_INDIRECT_FIRST_INSTANCE = 16 "drawIndirectFirstInstance" draw_indirect_first_instance,
        STORAGE_IMAGE_WRITE_WITHOUT_FORMAT = 17 "shaderStorageImageWriteWithoutFormat" shader_storage_image_write_without_format,
        FULL_DRAW_INDEX_UINT32 = 18 "fullDrawIndexUint32" full_draw_index_uint32,
    }
    vk::PhysicalDeviceVulkan12Features<'_> {
        UNIFORM_BUFFER_STANDARD_LAYOUT = 5 "uniformBufferStandardLayout" uniform_buffer_standard_layout,
    }
    vk::PhysicalDeviceVulkan13Features<'_> {
        DYNAMIC_RENDERING = 6 "dynamicRendering" dynamic_rendering,
        SYNCHRONIZATION_2 = 7 "synchronization2" synchronization2,
        DEMOTE_TO_HELPER_INVOCATION = 8 "shaderDemoteToHelperInvocation" shader_demote_to_helper_invocation,
        ZERO_INITIALIZE_WORKGROUP_MEMORY = 9 "shaderZeroInitializeWorkgroupMemory" shader_zero_initialize_workgroup_memory,
    }
}

impl Features {
    /// What every device must have enabled.
    pub const REQUIRED: Self = Self::PUSH_DESCRIPTOR
        .union(Self::INDEPENDENT_BLEND)
        .union(Self::FRAGMENT_STORES_AND_ATOMICS)
        .union(Self::STORAGE_IMAGE_EXTENDED_FORMATS)
        .union(Self::UNIFORM_BUFFER_STANDARD_LAYOUT)
        .union(Self::DYNAMIC_RENDERING)
        .union(Self::SYNCHRONIZATION_2)
        .union(Self::DEMOTE_TO_HELPER_INVOCATION)
        .union(Self::ZERO_INITIALIZE_WORKGROUP_MEMORY);

    fn when(self, enabled: vk::Bool32) -> Self {
        if enabled == vk::FALSE { Self::empty() } else { self }
    }

    /// What a physical device offers. It never holds [`Features::DEBUG_UTILS`], which belongs to the instance.
    ///
    /// # Safety
    /// `physical` belongs to `instance`, and both are of [`API_VERSION`] or later.
    pub unsafe fn supported(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
        let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut v12).push_next(&mut v13);
        // SAFETY: the caller vouches for the handles, and for the version that these structures need.
        let extensions = unsafe {
            instance.get_physical_device_features2(physical, &mut all);
            instance.enumerate_device_extension_properties(physical).called("vkEnumerateDeviceExtensionProperties")?
        };
        let names = extensions.iter().filter_map(|extension| extension.extension_name_as_c_str().ok());
        Ok(all.features.read() | v12.read() | v13.read() | Self::of_extensions(names))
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
            let mut features =
                Self::of_extensions(names) | info.p_enabled_features.as_ref().map_or(Self::empty(), Core::read);
            let mut next = info.p_next.cast::<vk::BaseInStructure<'_>>();
            while !next.is_null() {
                let found = [
                    cast::<vk::PhysicalDeviceFeatures2<'_>>(next).map(|all| all.features.read()),
                    cast::<vk::PhysicalDeviceVulkan12Features<'_>>(next).map(Core::read),
                    cast::<vk::PhysicalDeviceVulkan13Features<'_>>(next).map(Core::read),
                    cast::<vk::PhysicalDeviceUniformBufferStandardLayoutFeatures<'_>>(next)
                        .map(|one| Self::UNIFORM_BUFFER_STANDARD_LAYOUT.when(one.uniform_buffer_standard_layout)),
                    cast::<vk::PhysicalDeviceDynamicRenderingFeatures<'_>>(next)
                        .map(|one| Self::DYNAMIC_RENDERING.when(one.dynamic_rendering)),
                    cast::<vk::PhysicalDeviceSynchronization2Features<'_>>(next)
                        .map(|one| Self::SYNCHRONIZATION_2.when(one.synchronization2)),
                    cast::<vk::PhysicalDeviceShaderDemoteToHelperInvocationFeatures<'_>>(next)
                        .map(|one| Self::DEMOTE_TO_HELPER_INVOCATION.when(one.shader_demote_to_helper_invocation)),
                    cast::<vk::PhysicalDeviceZeroInitializeWorkgroupMemoryFeatures<'_>>(next).map(|one| {
                        Self::ZERO_INITIALIZE_WORKGROUP_MEMORY.when(one.shader_zero_initialize_workgroup_memory)
                    }),
                ];
                features.extend(found.into_iter().flatten());
                next = (*next).p_next;
            }
            features
        }
    }

    fn of_extensions<'a>(mut names: impl Iterator<Item = &'a CStr>) -> Self {
        Self::PUSH_DESCRIPTOR.when(names.any(|name| name == ash::khr::push_descriptor::NAME).into())
    }

    /// Turns these features on in a host's structures, and leaves the rest as they are.
    pub fn enable(
        self,
        v10: &mut vk::PhysicalDeviceFeatures,
        v12: &mut vk::PhysicalDeviceVulkan12Features<'_>,
        v13: &mut vk::PhysicalDeviceVulkan13Features<'_>,
    ) {
        v10.write(self);
        v12.write(self);
        v13.write(self);
    }

    /// The device extensions among them.
    pub const fn extensions(self) -> &'static [&'static CStr] {
        if self.contains(Self::PUSH_DESCRIPTOR) { &[ash::khr::push_descriptor::NAME] } else { &[] }
    }

    /// Their names in the Vulkan specification.
    pub fn vulkan_names(self) -> impl Iterator<Item = &'static str> {
        NAMES.iter().filter(move |(feature, _)| self.contains(*feature)).map(|(_, name)| *name)
    }

    /// An error that names each of `needed` that is not among these.
    pub fn require(self, needed: Self) -> Result<()> {
        if self.contains(needed) {
            return Ok(());
        }
        Err(Error::MissingFeatures(needed.difference(self).vulkan_names().collect::<Vec<_>>().join(", ")))
    }
}

/// # Safety
/// `link` is a structure of the type that its tag names, and lasts for `'a`.
unsafe fn cast<'a, T: vk::TaggedStructure>(link: *const vk::BaseInStructure<'_>) -> Option<&'a T> {
    // SAFETY: the caller's promise.
    unsafe { ((*link).s_type == T::STRUCTURE_TYPE).then(|| &*link.cast()) }
}
