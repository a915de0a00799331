//! The ways to use a resource, and the Vulkan state that each needs.

use bitflags::bitflags;

use super::{Access, Extent, Layout, Stages, State};

/// One way to use a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    /// A shader samples or loads an image.
    Sampled,
    /// A shader reads storage, through a descriptor or a device address.
    StorageRead,
    /// A shader writes storage, and may read it.
    StorageWrite,
    /// A shader reads a uniform buffer.
    Uniform,
    /// A vertex buffer.
    Vertex,
    /// An index buffer.
    Index,
    /// The arguments of an indirect command, or their count.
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
    /// A colour or depth attachment that the fragment shader reads at its own pixel, and does not write. It is numbered
    /// with the others, so passes that list the same images in the same order share a render pass.
    Input,
    /// Receives the samples of the attachment that is declared just before it: their average, or the first of them if
    /// they are integers or depth.
    Resolve,
    /// Like [`Usage::Resolve`], with the least depth.
    ResolveMin,
    /// Like [`Usage::Resolve`], with the greatest depth.
    ResolveMax,
    /// A shading-rate attachment. Each texel rules the smallest square of 2ⁿ pixels with which it covers the targets.
    ShadingRate,
    /// A shader traces rays through an acceleration structure. Declare those that it holds instances of too.
    Traced,
    /// A build reads it: vertices, indices, instances or another acceleration structure.
    BuildInput,
    /// An acceleration structure is updated in place or, if the use overwrites, built.
    Build,
    /// A build's scratch buffer.
    BuildScratch,
    /// A shader binding table.
    ShaderTable,
    /// A read that a [`Raw`] describes.
    RawRead,
    /// A write that a [`Raw`] describes.
    RawWrite,
}

impl Usage {
    /// Whether it changes the resource.
    #[inline]
    pub const fn writes(self) -> bool {
        use Usage::*;
        self.resolves()
            || matches!(
                self,
                StorageWrite | TransferWrite | Color | DepthWrite | Host | Build | BuildScratch | RawWrite
            )
    }

    /// Whether it is part of a render pass.
    #[inline]
    pub const fn is_attachment(self) -> bool {
        self.is_target() || self.resolves() || matches!(self, Self::ShadingRate)
    }

    /// Whether it is a colour or depth attachment, whose format a pipeline names.
    #[inline]
    pub const fn is_target(self) -> bool {
        matches!(self, Self::Color | Self::DepthRead | Self::DepthWrite | Self::Input)
    }

    /// Whether it receives the samples of a target.
    #[inline]
    pub const fn resolves(self) -> bool {
        matches!(self, Self::Resolve | Self::ResolveMin | Self::ResolveMax)
    }

    /// Whether a [`Raw`] describes it.
    #[inline]
    pub const fn is_raw(self) -> bool {
        matches!(self, Self::RawRead | Self::RawWrite)
    }

    /// The stages, access and layout that it needs. A handover or a raw use brings its own.
    #[inline(always)]
    pub fn state(self, shaders: Shaders, extent: &Extent) -> State {
        use {Access as A, Layout as L, Stages as S};
        let (shaders, tests, output) = (shaders.stages(), S::FRAGMENT_TESTS, S::COLOR_ATTACHMENT_OUTPUT);
        let (build, building) =
            (S::ACCELERATION_STRUCTURE_BUILD, A::ACCELERATION_STRUCTURE_READ | A::ACCELERATION_STRUCTURE_WRITE);
        let is_depth = || extent.image().is_some_and(|info| info.format.is_depth());
        let (stages, access, layout) = match self {
            // Depth keeps one layout, so that a pass can test and sample it at once.
            Self::Sampled if is_depth() => (shaders, A::SHADER_SAMPLED_READ, L::DEPTH_STENCIL_READ_ONLY),
            Self::Sampled => (shaders, A::SHADER_SAMPLED_READ, L::SHADER_READ_ONLY),
            Self::StorageRead => (shaders, A::SHADER_STORAGE_READ, L::GENERAL),
            Self::StorageWrite => (shaders, A::SHADER_STORAGE_READ | A::SHADER_STORAGE_WRITE, L::GENERAL),
            Self::Uniform => (shaders, A::UNIFORM_READ, L::UNDEFINED),
            Self::Vertex => (S::VERTEX_ATTRIBUTE_INPUT, A::VERTEX_ATTRIBUTE_READ, L::UNDEFINED),
            Self::Index => (S::INDEX_INPUT, A::INDEX_READ, L::UNDEFINED),
            Self::Indirect => (S::DRAW_INDIRECT, A::INDIRECT_COMMAND_READ, L::UNDEFINED),
            Self::TransferRead => (S::ALL_TRANSFER, A::TRANSFER_READ, L::TRANSFER_SRC),
            Self::TransferWrite => (S::ALL_TRANSFER, A::TRANSFER_WRITE, L::TRANSFER_DST),
            Self::Color => (output, A::COLOR_ATTACHMENT_READ | A::COLOR_ATTACHMENT_WRITE, L::COLOR_ATTACHMENT),
            Self::DepthRead => (tests, A::DEPTH_STENCIL_ATTACHMENT_READ, L::DEPTH_STENCIL_READ_ONLY),
            Self::DepthWrite => (
                tests,
                A::DEPTH_STENCIL_ATTACHMENT_READ | A::DEPTH_STENCIL_ATTACHMENT_WRITE,
                L::DEPTH_STENCIL_ATTACHMENT,
            ),
            // An input is still an attachment, which is loaded and perhaps tested.
            Self::Input => {
                let (stages, access) = match is_depth() {
                    true => (tests, A::DEPTH_STENCIL_ATTACHMENT_READ),
                    false => (output, A::COLOR_ATTACHMENT_READ),
                };
                (stages | S::FRAGMENT_SHADER, access | A::INPUT_ATTACHMENT_READ, L::RENDERING_LOCAL_READ)
            }
            // Vulkan counts any resolve as a colour write, and some drivers resolve depth by drawing it.
            Self::Resolve | Self::ResolveMin | Self::ResolveMax if is_depth() => (
                output | tests,
                A::COLOR_ATTACHMENT_WRITE | A::DEPTH_STENCIL_ATTACHMENT_WRITE,
                L::DEPTH_STENCIL_ATTACHMENT,
            ),
            Self::Resolve | Self::ResolveMin | Self::ResolveMax => {
                (output, A::COLOR_ATTACHMENT_WRITE, L::COLOR_ATTACHMENT)
            }
            Self::ShadingRate => (
                S::FRAGMENT_SHADING_RATE_ATTACHMENT,
                A::FRAGMENT_SHADING_RATE_ATTACHMENT_READ,
                L::FRAGMENT_SHADING_RATE_ATTACHMENT,
            ),
            Self::Traced => (shaders, A::ACCELERATION_STRUCTURE_READ, L::UNDEFINED),
            Self::BuildInput if matches!(extent, Extent::Buffer(_)) => (build, A::SHADER_READ, L::UNDEFINED),
            Self::BuildInput => (build, A::ACCELERATION_STRUCTURE_READ, L::UNDEFINED),
            Self::Build | Self::BuildScratch => (build, building, L::UNDEFINED),
            Self::ShaderTable => (S::RAY_TRACING_SHADER, A::SHADER_READ, L::UNDEFINED),
            Self::Host | Self::RawRead | Self::RawWrite => return State::UNDEFINED,
        };
        State { stages, access, layout: if extent.image().is_some() { layout } else { L::UNDEFINED } }
    }
}

/// A use in Vulkan's own terms, for whatever no [`Usage`] describes. It cannot be an attachment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Raw {
    /// Its stages, its access and an image's layout.
    pub state: State,
    /// The `VkImageUsageFlags` or `VkBufferUsageFlags` that it needs.
    pub flags: u32,
}

impl Raw {
    /// An access with no name here counts as a write, so a read has it replaced by one that stands for all reads.
    pub(super) fn state(&self, usage: Usage, extent: &Extent) -> State {
        let State { stages, mut access, layout } = self.state;
        if !usage.writes() && !access.writes().is_empty() {
            access = access.difference(access.writes()) | Access::MEMORY_READ;
        }
        State { stages, access, layout: if extent.image().is_some() { layout } else { Layout::UNDEFINED } }
    }
}

/// A set of [`Usage`]s, from which an image or buffer gets its usage flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Usages {
    set: u32,
    /// The [flags](Raw::flags) of its raw uses.
    pub raw_flags: u32,
}

impl Usages {
    const FLEETING: u32 = 1 << 31;

    /// Adds one.
    #[inline]
    pub const fn insert(&mut self, usage: Usage) {
        self.set |= 1 << usage as u32;
    }

    /// Whether it has this one.
    #[inline]
    pub const fn contains(self, usage: Usage) -> bool {
        self.set & (1 << usage as u32) != 0
    }

    /// Whether the image is only ever an attachment of one render pass, which neither loads nor stores it. A tiled GPU
    /// then keeps it on the chip, and gives it no memory.
    #[inline]
    pub const fn is_fleeting(self) -> bool {
        self.set & Self::FLEETING != 0
    }

    /// See [`Usages::is_fleeting`].
    pub const fn set_fleeting(&mut self) {
        self.set |= Self::FLEETING;
    }
}

bitflags! {
    /// The shader stages that use a resource.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Shaders: u16 {
        /// The vertex shader.
        const VERTEX = Stages::VERTEX_SHADER.bits() as u16;
        /// The tessellation control shader.
        const TESSELLATION_CONTROL = Stages::TESSELLATION_CONTROL_SHADER.bits() as u16;
        /// The tessellation evaluation shader.
        const TESSELLATION_EVALUATION = Stages::TESSELLATION_EVALUATION_SHADER.bits() as u16;
        /// The geometry shader.
        const GEOMETRY = Stages::GEOMETRY_SHADER.bits() as u16;
        /// The fragment shader.
        const FRAGMENT = Stages::FRAGMENT_SHADER.bits() as u16;
        /// The compute shader.
        const COMPUTE = Stages::COMPUTE_SHADER.bits() as u16;
        /// The task shader.
        const TASK = (Stages::TASK_SHADER.bits() >> Shaders::LOWERED_BY) as u16;
        /// The mesh shader.
        const MESH = (Stages::MESH_SHADER.bits() >> Shaders::LOWERED_BY) as u16;
        /// Any shader of a ray tracing pipeline.
        const RAY_TRACING = (Stages::RAY_TRACING_SHADER.bits() >> Shaders::LOWERED_BY) as u16;
    }
}

impl Shaders {
    /// The last three have stage bits that would not fit in sixteen.
    const LOWERED_BY: u32 = 7;

    /// Their pipeline stages.
    #[inline]
    pub const fn stages(self) -> Stages {
        let lowered = self.intersection(Self::TASK.union(Self::MESH).union(Self::RAY_TRACING));
        Stages::from_bits_retain(self.difference(lowered).bits() as u64 | (lowered.bits() as u64) << Self::LOWERED_BY)
    }
}
