//! What a pass does with a resource.

use bitflags::bitflags;

use super::{Access, Extent, Layout, ResourceId, Stages, State};

/// One way to use a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    /// A shader samples or loads an image.
    Sampled,
    /// A shader reads storage.
    StorageRead,
    /// A shader writes storage, and may read it.
    StorageWrite,
    /// A shader reads a uniform buffer.
    Uniform,
    /// A vertex buffer.
    Vertex,
    /// An index buffer.
    Index,
    /// The arguments of an indirect draw or dispatch.
    Indirect,
    /// The source of a copy or blit.
    TransferRead,
    /// The destination of a copy, blit or clear.
    TransferWrite,
    /// A colour attachment. They are numbered in the order that the pass declares them.
    Color,
    /// A depth attachment that is only tested.
    DepthRead,
    /// A depth attachment whose depth or stencil is written.
    DepthWrite,
    /// The host's own work at a cut point.
    Host,
}

impl Usage {
    /// Whether it changes the resource.
    #[inline]
    pub const fn writes(self) -> bool {
        matches!(self, Self::StorageWrite | Self::TransferWrite | Self::Color | Self::DepthWrite | Self::Host)
    }

    /// Whether it is part of a render pass.
    #[inline]
    pub const fn is_attachment(self) -> bool {
        matches!(self, Self::Color | Self::DepthRead | Self::DepthWrite)
    }

    /// The stages, access and layout that it needs.
    #[inline]
    pub fn state(self, shaders: Shaders, extent: &Extent) -> State {
        let shaders = Stages::from_bits_retain(shaders.bits().into());
        let tests = Stages::EARLY_FRAGMENT_TESTS | Stages::LATE_FRAGMENT_TESTS;
        let (stages, access, layout) = match self {
            // Depth keeps one layout, so that a pass can test and sample it at once.
            Self::Sampled if extent.image().is_some_and(|info| info.format.is_depth()) => {
                (shaders, Access::SHADER_SAMPLED_READ, Layout::DEPTH_STENCIL_READ_ONLY)
            }
            Self::Sampled => (shaders, Access::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY),
            Self::StorageRead => (shaders, Access::SHADER_STORAGE_READ, Layout::GENERAL),
            Self::StorageWrite => {
                (shaders, Access::SHADER_STORAGE_READ | Access::SHADER_STORAGE_WRITE, Layout::GENERAL)
            }
            Self::Uniform => (shaders, Access::UNIFORM_READ, Layout::UNDEFINED),
            Self::Vertex => (Stages::VERTEX_ATTRIBUTE_INPUT, Access::VERTEX_ATTRIBUTE_READ, Layout::UNDEFINED),
            Self::Index => (Stages::INDEX_INPUT, Access::INDEX_READ, Layout::UNDEFINED),
            Self::Indirect => (Stages::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ, Layout::UNDEFINED),
            Self::TransferRead => (Stages::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC),
            Self::TransferWrite => (Stages::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST),
            Self::Color => (
                Stages::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT,
            ),
            Self::DepthRead => (tests, Access::DEPTH_STENCIL_ATTACHMENT_READ, Layout::DEPTH_STENCIL_READ_ONLY),
            Self::DepthWrite => (
                tests,
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT,
            ),
            // A handover brings its own states.
            Self::Host => return State::UNDEFINED,
        };
        State { stages, access, layout: if extent.image().is_some() { layout } else { Layout::UNDEFINED } }
    }
}

/// A set of [`Usage`]s, from which an image or buffer gets its usage flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Usages(u16);

impl Usages {
    /// Adds one.
    #[inline]
    pub const fn insert(&mut self, usage: Usage) {
        self.0 |= 1 << usage as u16;
    }

    /// Whether it has this one.
    #[inline]
    pub const fn contains(self, usage: Usage) -> bool {
        self.0 & (1 << usage as u16) != 0
    }
}

bitflags! {
    /// The shader stages that use a resource, with the bits of [`Stages`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Shaders: u16 {
        /// The vertex shader.
        const VERTEX = Stages::VERTEX_SHADER.bits() as u16;
        /// The fragment shader.
        const FRAGMENT = Stages::FRAGMENT_SHADER.bits() as u16;
        /// The compute shader.
        const COMPUTE = Stages::COMPUTE_SHADER.bits() as u16;
    }
}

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

/// A block of mips and layers. Counts are clamped to what the image has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Subresources {
    /// The first mip. One past the image's last means its last, since the count depends on the camera.
    pub mip: u8,
    /// How many mips.
    pub mips: u8,
    /// The first layer.
    pub layer: u16,
    /// How many layers.
    pub layers: u16,
}

impl Subresources {
    /// Every mip and layer.
    pub const ALL: Self = Self { mip: 0, mips: u8::MAX, layer: 0, layers: u16::MAX };
    /// Mip 0 of layer 0.
    pub const FIRST: Self = Self { mip: 0, mips: 1, layer: 0, layers: 1 };

    /// The part of this block that `extent` has.
    #[inline]
    pub fn clamp(self, extent: &Extent) -> Self {
        let whole = extent.whole();
        let mip = self.mip.min(whole.mips.saturating_sub(1));
        let layers = self.layers.min(whole.layers.saturating_sub(self.layer));
        Self { mip, mips: self.mips.min(whole.mips - mip), layer: self.layer, layers }
    }

    /// Whether two clamped blocks share a subresource.
    #[inline]
    pub const fn overlaps(self, other: Self) -> bool {
        self.mip < other.mip + other.mips
            && other.mip < self.mip + self.mips
            && self.layer < other.layer + other.layers
            && other.layer < self.layer + self.layers
    }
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
    /// Which shaders use it. Empty means the pass's fragment or compute shader.
    pub shaders: Shaders,
    /// Which part.
    pub range: Subresources,
}

/// Every frame compares every use, so the fields are packed as they lie in memory, which compiles to three loads.
impl PartialEq for Use {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        let words = |&Self { resource, usage, contents, shaders, range }: &Self| {
            let how = usage as u64 | (contents as u64) << 8 | u64::from(shaders.bits()) << 16;
            let part = u32::from(range.mip) | u32::from(range.mips) << 8 | u32::from(range.layer) << 16;
            (u64::from(resource.0) | how << 32, part, range.layers)
        };
        words(self) == words(other)
    }
}

impl Use {
    /// Attachments start as mip 0 of layer 0, storage as mip 0 of every layer, and the rest as the whole resource.
    #[inline]
    pub const fn new(resource: ResourceId, usage: Usage) -> Self {
        let range = match usage {
            Usage::Color | Usage::DepthRead | Usage::DepthWrite => Subresources::FIRST,
            Usage::StorageRead | Usage::StorageWrite => Subresources { mips: 1, ..Subresources::ALL },
            _ => Subresources::ALL,
        };
        Self { resource, usage, contents: Contents::Keep, shaders: Shaders::empty(), range }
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
        Self { range: Subresources { layer, layers: 1, ..self.range }, ..self }
    }

    /// From these shaders.
    #[inline]
    pub const fn by(self, shaders: Shaders) -> Self {
        Self { shaders, ..self }
    }
}
