//! What a device offers to native passes alone: buffer addresses, extensions' functions and their limits.

use ash::{ext::mesh_shader, khr::acceleration_structure, vk};

use super::Features;
use crate::{BufferRange, Device, Error, Result, error::ensure};

/// No device asks more of a build's scratch, a shader table or an acceleration structure.
const ADDRESS_ALIGNMENT: u64 = 256;

pub(crate) struct Native {
    has_addresses: bool,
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

impl Device {
    #[inline]
    pub(crate) fn native(&self) -> &Native {
        &self.0.native
    }

    /// The functions that size and build acceleration structures, or an error that names the feature.
    pub fn structures(&self) -> Result<&acceleration_structure::Device> {
        let missing = || Error::MissingFeatures(Features::ACCELERATION_STRUCTURE.vulkan_names().collect());
        self.native().structures.as_ref().ok_or_else(missing)
    }

    /// The device address of a range's first byte. Each of the library's own buffers has one, if
    /// [`Features::BUFFER_DEVICE_ADDRESS`] is enabled and the allocator [gives addresses](crate::Allocator::gives_addresses).
    ///
    /// # Safety
    /// The buffer is of this device and alive. If it is a host's, it has the usage `SHADER_DEVICE_ADDRESS`.
    pub unsafe fn address(&self, range: BufferRange) -> Result<vk::DeviceAddress> {
        self.require_addresses()?;
        let info = vk::BufferDeviceAddressInfo::default().buffer(range.buffer);
        // SAFETY: the caller's promise.
        Ok(unsafe { self.raw().get_buffer_device_address(&info) } + range.offset)
    }

    pub(crate) fn require_addresses(&self) -> Result<()> {
        self.features().require(Features::BUFFER_DEVICE_ADDRESS)?;
        ensure!(Unsupported: self.native().has_addresses, "the host's allocator has not said that it gives device addresses");
        Ok(())
    }

    /// What to create a buffer with that needs this usage.
    pub(crate) fn buffer_usage(&self, needed: vk::BufferUsageFlags) -> vk::BufferUsageFlags {
        use vk::BufferUsageFlags as Flags;
        match self.native().has_addresses {
            true => needed | Flags::SHADER_DEVICE_ADDRESS,
            false if needed.is_empty() => Flags::TRANSFER_DST,
            false => needed,
        }
    }

    /// Every way in which a pass on this device can use a buffer.
    pub(crate) fn any_buffer_usage(&self) -> vk::BufferUsageFlags {
        use vk::BufferUsageFlags as Flags;
        let has = |feature| self.native().has_addresses && self.features().contains(feature);
        let optional = [
            (Features::ACCELERATION_STRUCTURE, Flags::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR),
            (Features::RAY_TRACING_PIPELINE, Flags::SHADER_BINDING_TABLE_KHR),
        ];
        let always = Flags::TRANSFER_SRC | Flags::TRANSFER_DST | Flags::UNIFORM_BUFFER | Flags::STORAGE_BUFFER;
        let always = always | Flags::INDEX_BUFFER | Flags::VERTEX_BUFFER | Flags::INDIRECT_BUFFER;
        optional.into_iter().filter(|&(feature, _)| has(feature)).fold(always, |all, (_, flags)| all | flags)
    }

    /// What a buffer's memory is aligned to at least, so that its address serves any use.
    pub(crate) fn buffer_alignment(&self) -> u64 {
        if self.native().structures.is_some() { ADDRESS_ALIGNMENT } else { 1 }
    }
}
