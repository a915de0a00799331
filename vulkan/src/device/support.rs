//! Which formats and sizes the device supports.

use std::fmt;

use ash::vk;
use framewright_schema::{Format, Keyword};

use crate::{
    Device, Error, Features, Result, convert,
    error::{Called, ensure},
    graph::{ImageInfo, ImageKind},
};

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

/// A format in a message: by its WGSL name, or else by Vulkan's.
#[derive(Clone, Copy)]
struct Spelt(Format);

impl fmt::Display for Spelt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Format::Other(_) => write!(formatter, "{:?}", convert::format(self.0)),
            named => named.fmt(formatter),
        }
    }
}

impl Device {
    /// An image as the device stores it.
    pub(crate) fn stored(&self, info: &ImageInfo) -> ImageInfo {
        ImageInfo { format: self.stored_format(info.format), ..*info }
    }

    /// Whether such an image can be made, or else why not.
    pub fn check_image(&self, info: &ImageInfo, usage: vk::ImageUsageFlags) -> Result<()> {
        let ImageInfo { format, size: [width, height, depth], mips, layers, kind, samples } = *info;
        let format = Spelt(format);
        let shaped = match kind {
            ImageKind::D2 | ImageKind::CameraLayers => depth == 1,
            ImageKind::D3 => layers == 1,
            ImageKind::Cube => depth == 1 && width == height && layers.is_multiple_of(6),
        };
        let described = || format!("a {kind:?} {format} image of {width}×{height}×{depth} with {layers} layers");
        ensure!(shaped && layers > 0 && !info.size.contains(&0), "{} is empty or misshapen", described());
        let fitting = (width | height | depth).ilog2() + 1;
        ensure!((1..=fitting).contains(&mips.into()), "{} has 1 to {fitting} mips, not {mips}", described());
        let flat = mips == 1 && !matches!(kind, ImageKind::D3 | ImageKind::Cube);
        ensure!(samples == 1 || (flat && samples.is_power_of_two()), "{} cannot have {samples} samples", described());
        use vk::ImageUsageFlags as Flags;
        let needs = [
            (usage.contains(Flags::FRAGMENT_SHADING_RATE_ATTACHMENT_KHR), Features::SHADING_RATE_ATTACHMENT),
            (usage.contains(Flags::STORAGE) && samples > 1, Features::STORAGE_IMAGE_MULTISAMPLE),
        ];
        self.features().require(needs.into_iter().filter(|need| need.0).map(|need| need.1).collect())?;
        let known = Flags::SAMPLED | Flags::STORAGE | Flags::TRANSFER_SRC | Flags::TRANSFER_DST;
        let known = known | Flags::COLOR_ATTACHMENT | Flags::DEPTH_STENCIL_ATTACHMENT;
        let lacking = usage & known & !self.format(info.format).target_usage();
        ensure!(Unsupported: lacking.is_empty(), "this device cannot use {format} as {lacking:?}");

        let image = convert::image(&self.stored(info), usage);
        // SAFETY: a query with valid enumerants.
        let found = unsafe {
            self.instance().get_physical_device_image_format_properties(
                self.physical(),
                image.format,
                image.image_type,
                image.tiling,
                image.usage,
                image.flags,
            )
        };
        if found.err() == Some(vk::Result::ERROR_FORMAT_NOT_SUPPORTED) {
            return Err(Error::Unsupported(format!("this device cannot use {} as {usage:?}", described())));
        }
        let most = found.called("vkGetPhysicalDeviceImageFormatProperties")?;
        let has_samples = most.sample_counts.contains(image.samples);
        ensure!(Unsupported: has_samples, "this device cannot give {format} {samples} samples when it is used as {usage:?}");
        let (mut side, limits) = (most.max_extent, self.limits());
        if usage.intersects(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT) {
            side.width = side.width.min(limits.max_framebuffer_width);
            side.height = side.height.min(limits.max_framebuffer_height);
        }
        let bytes = most.max_resource_size.min(self.max_allocation_bytes());
        ensure!(
            Unsupported: width <= side.width
                && height <= side.height
                && depth <= side.depth
                && u32::from(layers) <= most.max_array_layers
                && u32::from(mips) <= most.max_mip_levels
                && self.stored(info).texel_bytes() <= bytes,
            "{} is past this device's limit of {}×{}×{}, {} layers, {} mips and {bytes} bytes",
            described(),
            side.width,
            side.height,
            side.depth,
            most.max_array_layers,
            most.max_mip_levels
        );
        Ok(())
    }

    pub(crate) fn check_buffer(&self, bytes: u64) -> Result<()> {
        let most = self.max_buffer_bytes();
        ensure!(bytes > 0, "a buffer needs at least one byte");
        ensure!(Unsupported: bytes <= most, "a buffer of {bytes} bytes is past this device's limit of {most}");
        Ok(())
    }
}
