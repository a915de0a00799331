//! Drivers with faults that would give a wrong pixel, or a slow frame.

use ash::vk;

/// Every lavapipe so far, up to Mesa 26.2, resolves depth only from and into the first mip and layer.
#[inline]
pub(crate) fn is_lavapipe(properties: &vk::PhysicalDeviceProperties) -> bool {
    (properties.vendor_id as i32, properties.device_type) == (vk::VendorId::MESA.as_raw(), vk::PhysicalDeviceType::CPU)
}

/// Mesa 22.3's lavapipe resolves only into an image's first mip and layer, and draws a clipped triangle only in the
/// first view. It does not give its own version, so this takes in every one from before Vulkan 1.4.
pub(crate) fn is_old_lavapipe(properties: &vk::PhysicalDeviceProperties) -> bool {
    is_lavapipe(properties) && properties.api_version < vk::make_api_version(0, 1, 4, 0)
}

/// Once Mesa 26.2's lavapipe has bound a pipeline with no colour attachment, it gives every attachment the first one's
/// blend for the rest of the command buffer. So such a pipeline gets one that is unused.
pub(crate) fn forgets_independent_blend(properties: &vk::PhysicalDeviceProperties) -> bool {
    is_lavapipe(properties) && !is_old_lavapipe(properties)
}

/// SwiftShader turns some 16-bit floats into infinity, and infinity into NaN. It alone has Google's vendor id.
pub(crate) fn is_swiftshader(properties: &vk::PhysicalDeviceProperties) -> bool {
    properties.vendor_id == 0x1ae0
}
