//! What a device offers to native passes alone: buffer addresses, extensions' functions and their limits.

use ash::{khr::acceleration_structure, vk};

use super::{Features, native_support::Native};
use crate::{BufferRange, Device, Error, Result, error::ensure};

/// No device asks more of a build's scratch, a shader table or an acceleration structure.
const ADDRESS_ALIGNMENT: u64 = 256;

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
