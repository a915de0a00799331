//! One resource of one pass: which part of it, from which shaders, and what becomes of its contents.

use super::{Extent, ImageKind, ResourceId, Shaders, Subresources, Usage};

/// What a write does with the contents from before the pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Contents {
    /// They stay wherever the pass does not write, and the pass may blend with them.
    #[default]
    Keep,
    /// The pass promises to write every texel without reading it.
    Overwrite,
    /// The attachment starts the pass as the resource's clear value.
    Clear,
}

/// One resource of a pass. A pass may read what it writes: it sees the contents from before the pass.
#[derive(Clone, Copy, Debug, Eq)]
#[repr(C)]
pub struct Use {
    /// What is used.
    pub resource: ResourceId,
    /// How.
    pub usage: Usage,
    /// For a write, what becomes of the earlier contents.
    pub contents: Contents,
    /// Which shaders use it. Empty means the pass's fragment, compute or ray tracing shaders.
    pub shaders: Shaders,
    /// Which part.
    pub range: Subresources,
    /// A promise that each pixel of the pass uses only the texels within this many of its own place in the image, which
    /// is in proportion if the two differ in size. Filtering counts. [`Use::ANYWHERE`] promises nothing.
    pub reach: u16,
}

/// Every frame compares every use, so the fields are packed as they lie in memory, which compiles to two loads.
impl PartialEq for Use {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let words = |&Self { resource, usage, contents, shaders, range, reach }: &Self| {
            let how = usage as u64 | (contents as u64) << 8 | u64::from(shaders.bits()) << 16;
            let part = u64::from(range.mip) | u64::from(range.mips) << 8 | u64::from(range.layer) << 16;
            (u64::from(resource.0) | how << 32, part | u64::from(range.layers) << 32 | u64::from(reach) << 48)
        };
        words(self) == words(other)
    }
}

impl Use {
    /// The [reach](Use::reach) of a use that may touch any texel.
    pub const ANYWHERE: u16 = u16::MAX;

    /// Attachments start as mip 0 of layer 0, storage as mip 0 of every layer, and the rest as the whole resource.
    #[inline]
    pub const fn new(resource: ResourceId, usage: Usage) -> Self {
        let range = match usage {
            _ if usage.is_attachment() => Subresources::FIRST,
            Usage::StorageRead | Usage::StorageWrite => Subresources { mips: 1, ..Subresources::ALL },
            _ => Subresources::ALL,
        };
        let overwrites = usage.resolves() || matches!(usage, Usage::BuildScratch);
        let contents = if overwrites { Contents::Overwrite } else { Contents::Keep };
        Self { resource, usage, contents, shaders: Shaders::empty(), range, reach: Self::ANYWHERE }
    }

    /// A colour attachment.
    #[inline]
    pub const fn color(resource: ResourceId) -> Self {
        Self::new(resource, Usage::Color)
    }

    /// A sampled image.
    #[inline]
    pub const fn sampled(resource: ResourceId) -> Self {
        Self::new(resource, Usage::Sampled)
    }

    /// See [`Usage::Resolve`].
    #[inline]
    pub const fn resolve(resource: ResourceId) -> Self {
        Self::new(resource, Usage::Resolve)
    }

    /// See [`Usage::Input`].
    #[inline]
    pub const fn input(resource: ResourceId) -> Self {
        Self::new(resource, Usage::Input)
    }

    /// See [`Contents::Overwrite`].
    #[inline]
    pub const fn overwrite(self) -> Self {
        Self { contents: Contents::Overwrite, ..self }
    }

    /// See [`Contents::Clear`].
    #[inline]
    pub const fn clear(self) -> Self {
        Self { contents: Contents::Clear, ..self }
    }

    /// Only this mip.
    #[inline]
    pub const fn mip(self, mip: u8) -> Self {
        Self { range: Subresources { mip, mips: 1, ..self.range }, ..self }
    }

    /// Only this layer.
    #[inline]
    pub const fn layer(self, layer: u16) -> Self {
        self.layers(layer, 1)
    }

    /// Only so many layers, from the first. Those of a volume that is an attachment are its slices.
    #[inline]
    pub const fn layers(self, layer: u16, layers: u16) -> Self {
        Self { range: Subresources { layer, layers, ..self.range }, ..self }
    }

    /// The mips and layers that a pass for this camera uses, or one that runs once a frame.
    #[inline]
    pub fn part(&self, extent: &Extent, camera: Option<usize>) -> Subresources {
        match (extent.image(), camera) {
            (Some(info), Some(camera)) if info.kind == ImageKind::CameraLayers => {
                Subresources { layer: camera as u16, layers: 1, ..self.range }.clamp(extent)
            }
            _ => self.range.clamp(extent),
        }
    }

    /// For an attachment that is a volume, the first of its slices and how many there are.
    #[inline]
    pub fn slices(&self, extent: &Extent) -> Option<(u16, u16)> {
        let info = extent.image().filter(|info| info.kind == ImageKind::D3 && self.usage.is_attachment())?;
        let depth = u16::try_from(info.mip_size(self.range.clamp(extent).mip)[2]).unwrap_or(u16::MAX);
        Some((self.range.layer, self.range.layers.min(depth.saturating_sub(self.range.layer))))
    }

    /// Sets [`Use::reach`].
    #[inline]
    pub const fn within(self, reach: u16) -> Self {
        Self { reach, ..self }
    }

    /// From these shaders.
    #[inline]
    pub const fn by(self, shaders: Shaders) -> Self {
        Self { shaders, ..self }
    }
}
