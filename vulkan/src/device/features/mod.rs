//! The version, features and extensions that Framewright needs or can use.

mod extensions;
mod query;

use ash::vk;

pub use extensions::ExtensionFeatures;

use crate::{Error, Result};

/// The Vulkan version to create an instance with. Framewright uses nothing newer.
pub const API_VERSION: u32 = vk::API_VERSION_1_3;

/// The oldest version of an instance or a device. It needs [extensions](Features::extensions_for) for what it lacks.
pub const MIN_API_VERSION: u32 = vk::API_VERSION_1_2;

/// Each feature's bit, its name in the specification, and its field in the structure of its core version.
macro_rules! features {
    (
        extensions { $($extension:ident = $extension_bit:literal $extension_name:literal,)+ }
        $($version:ty { $($flag:ident = $bit:literal $name:literal $field:ident,)+ })+
    ) => {
        bitflags::bitflags! {
            /// Device features and extensions. All but [`Features::MINIMUM`] are used only where they are enabled.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct Features: u64 {
                $(#[doc = concat!("`", $extension_name, "`.")] const $extension = 1 << $extension_bit;)+
                $($(#[doc = concat!("`", $name, "`.")] const $flag = 1 << $bit;)+)+
            }
        }

        const NAMES: &[(Features, &str)] = &[
            $((Features::$extension, $extension_name),)+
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
    extensions {
        PUSH_DESCRIPTOR = 0 "VK_KHR_push_descriptor",
        DEBUG_UTILS = 1 "VK_EXT_debug_utils",
        EXTENDED_DYNAMIC_STATE = 19 "extendedDynamicState",
        EXTENDED_DYNAMIC_STATE_2 = 20 "extendedDynamicState2",
        PIPELINE_EXECUTABLE_INFO = 21 "pipelineExecutableInfo",
        UNUSED_ATTACHMENTS = 26 "dynamicRenderingUnusedAttachments",
        MULTIVIEW = 32 "multiview",
        TASK_SHADER = 33 "taskShader",
        MESH_SHADER = 34 "meshShader",
        MULTIVIEW_MESH_SHADER = 35 "multiviewMeshShader",
        ACCELERATION_STRUCTURE = 36 "accelerationStructure",
        RAY_QUERY = 37 "rayQuery",
        RAY_TRACING_PIPELINE = 38 "rayTracingPipeline",
        LOCAL_READ = 39 "dynamicRenderingLocalRead",
        SHADING_RATE_ATTACHMENT = 40 "attachmentFragmentShadingRate",
        IMAGE_INT64_ATOMICS = 41 "shaderImageInt64Atomics",
    }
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
        TEXTURE_COMPRESSION_BC = 25 "textureCompressionBC" texture_compression_bc,
        CLIP_DISTANCE = 30 "shaderClipDistance" shader_clip_distance,
        GEOMETRY_SHADER = 42 "geometryShader" geometry_shader,
        TESSELLATION_SHADER = 43 "tessellationShader" tessellation_shader,
        MULTI_DRAW_INDIRECT = 44 "multiDrawIndirect" multi_draw_indirect,
        SAMPLE_RATE_SHADING = 45 "sampleRateShading" sample_rate_shading,
        STORAGE_IMAGE_MULTISAMPLE = 46 "shaderStorageImageMultisample" shader_storage_image_multisample,
        SHADER_INT64 = 47 "shaderInt64" shader_int64,
    }
    vk::PhysicalDeviceVulkan12Features<'_> {
        UNIFORM_BUFFER_STANDARD_LAYOUT = 5 "uniformBufferStandardLayout" uniform_buffer_standard_layout,
        TIMELINE_SEMAPHORE = 22 "timelineSemaphore" timeline_semaphore,
        SHADER_FLOAT16 = 24 "shaderFloat16" shader_float16,
        BUFFER_DEVICE_ADDRESS = 48 "bufferDeviceAddress" buffer_device_address,
        DRAW_INDIRECT_COUNT = 49 "drawIndirectCount" draw_indirect_count,
        SHADER_OUTPUT_LAYER = 50 "shaderOutputLayer" shader_output_layer,
        RUNTIME_DESCRIPTOR_ARRAY = 51 "runtimeDescriptorArray" runtime_descriptor_array,
        PARTIALLY_BOUND = 52 "descriptorBindingPartiallyBound" descriptor_binding_partially_bound,
        NON_UNIFORM_TEXTURES = 53 "shaderSampledImageArrayNonUniformIndexing" shader_sampled_image_array_non_uniform_indexing,
        UPDATE_TEXTURES_AFTER_BIND = 54 "descriptorBindingSampledImageUpdateAfterBind" descriptor_binding_sampled_image_update_after_bind,
    }
    vk::PhysicalDeviceVulkan13Features<'_> {
        DYNAMIC_RENDERING = 6 "dynamicRendering" dynamic_rendering,
        SYNCHRONIZATION_2 = 7 "synchronization2" synchronization2,
        DEMOTE_TO_HELPER_INVOCATION = 8 "shaderDemoteToHelperInvocation" shader_demote_to_helper_invocation,
        ZERO_INITIALIZE_WORKGROUP_MEMORY = 9 "shaderZeroInitializeWorkgroupMemory" shader_zero_initialize_workgroup_memory,
        MAINTENANCE_4 = 23 "maintenance4" maintenance4,
    }
}

impl Features {
    /// What every device must have enabled. Any other feature is needed only by a pipeline that uses it.
    pub const MINIMUM: Self = Self::UNIFORM_BUFFER_STANDARD_LAYOUT
        .union(Self::DYNAMIC_RENDERING)
        .union(Self::SYNCHRONIZATION_2)
        .union(Self::IMPLIED_BY_1_3);

    /// What ordinary shaders and passes require: [`Features::MINIMUM`], and those that nearly every device has.
    pub const REQUIRED: Self = Self::MINIMUM
        .union(Self::INDEPENDENT_BLEND)
        .union(Self::FRAGMENT_STORES_AND_ATOMICS)
        .union(Self::STORAGE_IMAGE_EXTENDED_FORMATS)
        .union(Self::DEMOTE_TO_HELPER_INVOCATION)
        .union(Self::ZERO_INITIALIZE_WORKGROUP_MEMORY);

    /// What only native passes can use. Each may cost something to enable, so a host picks the ones that it wants.
    pub const NATIVE: Self = Self::from_bits_truncate(u64::MAX << 32);

    /// Vulkan 1.3 has the commands of these, whether or not a feature is enabled.
    const IMPLIED_BY_1_3: Self =
        Self::EXTENDED_DYNAMIC_STATE.union(Self::EXTENDED_DYNAMIC_STATE_2).union(Self::MAINTENANCE_4);

    /// These, and what a device of this version has without asking.
    pub(super) fn on_version(self, api_version: u32) -> Self {
        self | Self::IMPLIED_BY_1_3.when((api_version >= API_VERSION).into())
    }

    fn when(self, enabled: vk::Bool32) -> Self {
        if enabled == vk::FALSE { Self::empty() } else { self }
    }

    /// Turns these features on in a host's structures, and leaves the rest as they are. For a device of Vulkan 1.2,
    /// leave `v13` out of the chain. [`ExtensionFeatures`] has the features that these structures lack.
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

/// An error unless `version` is new enough.
pub(crate) fn require_version(version: u32) -> Result<()> {
    let (major, minor) = (vk::api_version_major(version), vk::api_version_minor(version));
    if version < MIN_API_VERSION {
        Err(Error::MissingFeatures(format!("Vulkan 1.2 (it has {major}.{minor})")))
    } else {
        Ok(())
    }
}
