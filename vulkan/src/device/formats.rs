//! What the device can do with each format.

use ash::vk;
use framewright_schema::{Format, Keyword};

use crate::convert;

/// What optimally tiled images of one format can do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FormatSupport {
    /// Shaders can sample or load it.
    pub sampled: bool,
    /// Samplers and blits can filter it linearly.
    pub linear_filter: bool,
    /// It can be a colour attachment, or a depth attachment if it holds depth.
    pub attachment: bool,
    /// It can be blended into.
    pub blend: bool,
    /// It can be a storage image.
    pub storage: bool,
    /// It can be both ends of a blit.
    pub blit: bool,
    /// It can be copied both ways, and cleared.
    pub transfer: bool,
    depth: bool,
}

impl FormatSupport {
    fn new(format: Format, features: vk::FormatFeatureFlags) -> Self {
        use vk::FormatFeatureFlags as Flags;
        Self {
            sampled: features.contains(Flags::SAMPLED_IMAGE),
            linear_filter: features.contains(Flags::SAMPLED_IMAGE_FILTER_LINEAR),
            attachment: features.intersects(Flags::COLOR_ATTACHMENT | Flags::DEPTH_STENCIL_ATTACHMENT),
            blend: features.contains(Flags::COLOR_ATTACHMENT_BLEND),
            storage: features.contains(Flags::STORAGE_IMAGE) && !format.is_depth(),
            blit: features.contains(Flags::BLIT_SRC | Flags::BLIT_DST),
            transfer: features.contains(Flags::TRANSFER_SRC | Flags::TRANSFER_DST),
            depth: format.is_depth(),
        }
    }

    /// Every usage that it allows, for an image whose uses are not known yet.
    pub fn target_usage(self) -> vk::ImageUsageFlags {
        use vk::ImageUsageFlags as Flags;
        let attachment = if self.depth { Flags::DEPTH_STENCIL_ATTACHMENT } else { Flags::COLOR_ATTACHMENT };
        let all = [
            (self.sampled, Flags::SAMPLED),
            (self.attachment, attachment),
            (self.storage, Flags::STORAGE),
            (self.transfer, Flags::TRANSFER_SRC | Flags::TRANSFER_DST),
        ];
        all.into_iter().filter(|(allowed, _)| *allowed).fold(Flags::empty(), |usage, (_, flags)| usage | flags)
    }
}

/// # Safety
/// `physical` belongs to `instance`.
pub(super) unsafe fn ask(instance: &ash::Instance, physical: vk::PhysicalDevice, format: Format) -> FormatSupport {
    // SAFETY: the caller's handles, and a value that Vulkan defines.
    let found = unsafe { instance.get_physical_device_format_properties(physical, convert::format(format)) };
    FormatSupport::new(format, found.optimal_tiling_features)
}

/// For each format that has a name, the one that it is stored as and what that can do.
///
/// # Safety
/// `physical` belongs to `instance`.
pub(super) unsafe fn formats(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Vec<(Format, FormatSupport)> {
    // SAFETY: the caller's handles.
    let ask = |format: Format| (format, unsafe { ask(instance, physical, format) });
    let stored = |&format: &Format| {
        let deeper = match format {
            Format::Depth24Plus => Format::Depth32Float,
            Format::Depth24PlusStencil8 => Format::Depth32FloatStencil8,
            _ => return ask(format),
        };
        let complete = |(_, able): &(Format, FormatSupport)| able.attachment && able.sampled && able.transfer;
        [format, deeper].into_iter().map(ask).find(complete).unwrap_or_else(|| ask(format))
    };
    Format::ALL.iter().map(stored).collect()
}
