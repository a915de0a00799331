//! Which images and buffers the device can make.

use std::fmt;

use ash::vk;
use framewright_schema::Format;

use super::quirks::{is_lavapipe, is_old_lavapipe, is_swiftshader};
use crate::{
    Device, Error, Features, Result, convert,
    error::{Called, ensure},
    graph::{ImageInfo, ImageKind},
};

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
    /// Whether a multisampled image of this format can be resolved from a layer other than its first.
    pub fn resolves_any_layer(&self, format: Format) -> bool {
        !if format.is_depth() { is_lavapipe(self.properties()) } else { is_old_lavapipe(self.properties()) }
    }

    /// Whether the driver compiles a shader again for the values of its uniforms, as lavapipe did before Mesa 26.
    pub fn compiles_for_uniforms(&self) -> bool {
        is_lavapipe(self.properties()) && vk::api_version_major(self.properties().driver_version) < 26
    }

    /// Whether a shader is slow to convert to 16-bit floats, as on lavapipe.
    pub fn is_slow_at_halves(&self) -> bool {
        is_lavapipe(self.properties())
    }

    /// Whether converting to 16-bit floats turns some values into infinity, and infinity into NaN, as on SwiftShader.
    pub fn spoils_large_halves(&self) -> bool {
        is_swiftshader(self.properties())
    }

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

impl Device {
    /// Whether its fragment and compute shaders have every kind of subgroup operation but the clustered ones.
    pub fn has_subgroups(&self) -> bool {
        self.0.has_subgroups
    }
}
