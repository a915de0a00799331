//! Textures on the device, uploaded when a pass first names them.

use ash::vk;
use framewright_compiler::graph::{self, ClearValue, ImageInfo};
use framewright_schema::{Dimension, Filter, Format, SampleType, TextureId, TextureSlot};
use framewright_vulkan::{BufferId, Descriptor, Device, Error, Features, ImageId, Resources, SamplerDesc};
use rustc_hash::FxHashMap;

use crate::assets::{Sampler, Texture, TextureData};

/// Large enough for one element of any struct that a buffer slot is likely to have.
const ZERO_BUFFER_BYTES: u64 = 1 << 16;

#[derive(Default)]
pub(crate) struct Textures {
    /// With the generation that was uploaded.
    uploaded: FxHashMap<TextureId, (u32, ImageId)>,
    plain: FxHashMap<(Format, graph::ImageKind, ClearValue), ImageId>,
    zeros: Option<BufferId>,
    /// How many have been dropped. While that stays the same, so do the texels behind each of our views.
    pub dropped: u64,
}

impl Textures {
    pub fn forget(&mut self, resources: &mut Resources, texture: TextureId) {
        if let Some((_, image)) = self.uploaded.remove(&texture) {
            resources.destroy_image(image);
            self.dropped += 1;
        }
    }

    pub fn descriptor(
        &mut self,
        resources: &mut Resources,
        texture: &Texture,
        view: vk::ImageViewType,
    ) -> Result<Descriptor, Error> {
        if let Some((view, layout)) = texture.host {
            return Ok(Descriptor::SampledImage(view, layout));
        }
        if let Some(&(generation, image)) = self.uploaded.get(&texture.id)
            && generation == texture.generation
        {
            return resources.sampled(image, view);
        }
        self.forget(resources, texture.id);
        let decoded =
            Some(&texture.data).filter(|data| !samples(resources.device(), data)).and_then(TextureData::decompressed);
        let data = decoded.as_ref().unwrap_or(&texture.data);
        let info = data.desc().resolve([1, 1]);
        let image = resources.create_image(&texture.name, info, vk::ImageUsageFlags::empty())?;
        resources.upload_image(image, &data.pixels).inspect_err(|_| resources.destroy_image(image))?;
        self.uploaded.insert(texture.id, (texture.generation, image));
        resources.sampled(image, view)
    }

    /// One texel that is `level` in every component, for a slot with nothing bound.
    pub fn plain(
        &mut self,
        resources: &mut Resources,
        sample: SampleType,
        view: vk::ImageViewType,
        level: u8,
    ) -> Result<Descriptor, Error> {
        let (format, value) = match sample {
            SampleType::Float => (Format::Rgba8Unorm, ClearValue::color([level.into(); 4])),
            SampleType::Uint => (Format::Rgba8Uint, ClearValue([level.into(); 4])),
            SampleType::Sint => (Format::Rgba8Sint, ClearValue([level.into(); 4])),
            SampleType::Depth => (Format::Depth16Unorm, ClearValue::depth(level.into(), 0)),
        };
        let (kind, layers) = match view {
            vk::ImageViewType::TYPE_3D => (graph::ImageKind::D3, 1),
            vk::ImageViewType::CUBE | vk::ImageViewType::CUBE_ARRAY => (graph::ImageKind::Cube, 6),
            _ => (graph::ImageKind::D2, 1),
        };
        let key = (format, kind, value);
        if let Some(&image) = self.plain.get(&key) {
            return resources.sampled(image, view);
        }
        let info = ImageInfo { format, size: [1; 3], mips: 1, layers, kind, samples: 1 };
        let image = resources.create_image("unbound slot", info, vk::ImageUsageFlags::empty())?;
        self.plain.insert(key, image);
        resources.clear_image(image, value)?;
        resources.sampled(image, view)
    }

    /// Zeros, for a buffer slot that is only read and has nothing bound.
    pub fn zeros(&mut self, resources: &mut Resources) -> Result<Descriptor, Error> {
        let buffer = match self.zeros {
            Some(buffer) => buffer,
            None => *self.zeros.insert(resources.create_buffer("unbound slot", ZERO_BUFFER_BYTES)?),
        };
        Ok(Descriptor::StorageBuffer(resources.buffer(buffer)?))
    }
}

/// Whether the device takes a compressed texture as it is. Some take only flat ones.
fn samples(device: &Device, data: &TextureData) -> bool {
    let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
    device.features().contains(Features::TEXTURE_COMPRESSION_BC)
        && device.check_image(&data.desc().resolve([1, 1]), usage).is_ok()
}

pub(crate) fn view_type(slot: &TextureSlot) -> vk::ImageViewType {
    match (slot.dimension, slot.array) {
        (Dimension::D2, false) => vk::ImageViewType::TYPE_2D,
        (Dimension::D2, true) => vk::ImageViewType::TYPE_2D_ARRAY,
        (Dimension::D3, _) => vk::ImageViewType::TYPE_3D,
        (Dimension::Cube, false) => vk::ImageViewType::CUBE,
        (Dimension::Cube, true) => vk::ImageViewType::CUBE_ARRAY,
    }
}

/// A sampler as asked for, with the nearest texel where the device cannot filter the format.
pub(crate) fn sampler(
    resources: &mut Resources,
    wanted: Sampler,
    slot: Option<&TextureSlot>,
    format: Format,
) -> Result<Descriptor, Error> {
    let (compare, anisotropy) = slot.map_or((None, 1), |slot| (slot.compare, slot.anisotropy));
    // Depth is never filtered, so that every device reads the same values. Every device filters comparisons, and BC
    // blocks or what they are decoded to.
    let filters =
        compare.is_some() || format.is_bc() || !format.is_depth() && resources.device().format(format).linear_filter;
    let filter = |filter| if filters { filter } else { Filter::Nearest };
    let [u, v] = wanted.wrap;
    let (mag, min, mip) = (filter(wanted.mag), filter(wanted.min), wanted.mip.map(filter));
    Ok(Descriptor::Sampler(resources.sampler(SamplerDesc { mag, min, mip, wrap: [u, v, u], anisotropy, compare })?))
}
