//! The extensions' functions and limits that only native passes need.

use ash::{ext::mesh_shader, khr::acceleration_structure, vk};

use super::Features;

pub(crate) struct Native {
    pub(super) has_addresses: bool,
    pub(super) structures: Option<acceleration_structure::Device>,
    pub mesh_shader: Option<mesh_shader::Device>,
    pub max_views: u32,
    pub depth_resolves: vk::ResolveModeFlags,
    pub resolves_independently: bool,
    /// The least and the greatest side of the square that a texel of a shading-rate attachment rules.
    pub rate_sides: [u32; 2],
}

impl Native {
    /// # Safety
    /// The handles belong together, and the device is of Vulkan 1.2 or later and has these features enabled.
    pub(super) unsafe fn new(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
        features: Features,
        memory_has_addresses: bool,
    ) -> Self {
        let (mut views, mut resolves) = (
            vk::PhysicalDeviceMultiviewProperties::default(),
            vk::PhysicalDeviceDepthStencilResolveProperties::default(),
        );
        let mut rates = vk::PhysicalDeviceFragmentShadingRatePropertiesKHR::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut views).push_next(&mut resolves);
        if features.contains(Features::SHADING_RATE_ATTACHMENT) {
            all = all.push_next(&mut rates);
        }
        // SAFETY: the caller's handles, and the device knows each structure.
        unsafe { instance.get_physical_device_properties2(physical, &mut all) };
        let (least, most) = (
            rates.min_fragment_shading_rate_attachment_texel_size,
            rates.max_fragment_shading_rate_attachment_texel_size,
        );
        Self {
            has_addresses: memory_has_addresses && features.contains(Features::BUFFER_DEVICE_ADDRESS),
            structures: (features.contains(Features::ACCELERATION_STRUCTURE))
                .then(|| acceleration_structure::Device::new(instance, device)),
            mesh_shader: features.contains(Features::MESH_SHADER).then(|| mesh_shader::Device::new(instance, device)),
            max_views: views.max_multiview_view_count,
            depth_resolves: resolves.supported_depth_resolve_modes,
            resolves_independently: resolves.independent_resolve != vk::FALSE,
            rate_sides: [least.width.max(least.height), most.width.min(most.height)],
        }
    }
}
