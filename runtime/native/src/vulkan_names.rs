//! ash's types under their names in `vulkan_core.h`, which is how they reach the header.

use framewright_vulkan::vk;
pub use vk::{
    AccelerationStructureKHR as VkAccelerationStructureKHR, AccessFlags2 as VkAccessFlags2, Bool32 as VkBool32,
    Buffer as VkBuffer, BufferUsageFlags as VkBufferUsageFlags, CommandBuffer as VkCommandBuffer, Device as VkDevice,
    DeviceAddress as VkDeviceAddress, DeviceCreateInfo as VkDeviceCreateInfo, DeviceMemory as VkDeviceMemory,
    Filter as VkFilter, Flags as VkFlags, Format as VkFormat, Image as VkImage, ImageLayout as VkImageLayout,
    ImageUsageFlags as VkImageUsageFlags, ImageView as VkImageView, ImageViewType as VkImageViewType,
    IndexType as VkIndexType, Instance as VkInstance, MemoryRequirements as VkMemoryRequirements,
    Offset2D as VkOffset2D, PhysicalDevice as VkPhysicalDevice, PhysicalDeviceFeatures as VkPhysicalDeviceFeatures,
    PhysicalDeviceVulkan12Features as VkPhysicalDeviceVulkan12Features,
    PhysicalDeviceVulkan13Features as VkPhysicalDeviceVulkan13Features, PipelineStageFlags2 as VkPipelineStageFlags2,
    Rect2D as VkRect2D, Result as VkResult, SampleCountFlags as VkSampleCountFlags,
    SamplerAddressMode as VkSamplerAddressMode, SamplerCreateInfo as VkSamplerCreateInfo, Semaphore as VkSemaphore,
    ShaderStageFlags as VkShaderStageFlags,
};

#[allow(non_camel_case_types, reason = "it is Vulkan's name")]
pub type PFN_vkGetInstanceProcAddr = Option<vk::PFN_vkGetInstanceProcAddr>;
