//! What a native pass does with a resource.

use framewright_vulkan::graph::{Contents, Raw, Shaders, Usage, Use};

use crate::{boundary::*, vulkan_names::*, *};

/// One way to use a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwUsage(pub u32);

impl FwUsage {
    /// A shader samples or loads an image.
    pub const SAMPLED: Self = Self(0);
    /// A shader reads storage.
    pub const STORAGE_READ: Self = Self(1);
    /// A shader writes storage, and may read it.
    pub const STORAGE_WRITE: Self = Self(2);
    /// A shader reads a uniform buffer.
    pub const UNIFORM: Self = Self(3);
    /// A vertex buffer.
    pub const VERTEX: Self = Self(4);
    /// An index buffer.
    pub const INDEX: Self = Self(5);
    /// The arguments of an indirect draw or dispatch.
    pub const INDIRECT: Self = Self(6);
    /// The source of a copy or blit.
    pub const TRANSFER_READ: Self = Self(7);
    /// The destination of a copy, blit or clear.
    pub const TRANSFER_WRITE: Self = Self(8);
    /// The next colour attachment.
    pub const COLOR: Self = Self(9);
    /// A depth attachment that is only tested.
    pub const DEPTH_READ: Self = Self(10);
    /// A depth attachment whose depth or stencil is written.
    pub const DEPTH_WRITE: Self = Self(11);
    /// An attachment that the fragment shader reads at its own pixel. It is numbered with the others.
    pub const INPUT: Self = Self(12);
    /// Receives the samples of the attachment just before it: their average, or the first if integers or depth.
    pub const RESOLVE: Self = Self(13);
    /// The same, with the least depth.
    pub const RESOLVE_MIN: Self = Self(14);
    /// The same, with the greatest depth.
    pub const RESOLVE_MAX: Self = Self(15);
    /// A shading-rate attachment.
    pub const SHADING_RATE: Self = Self(16);
    /// A shader traces rays through an acceleration structure, or through one that holds instances of it.
    pub const TRACED: Self = Self(17);
    /// A build reads it: vertices, indices, instances or another acceleration structure.
    pub const BUILD_INPUT: Self = Self(18);
    /// An acceleration structure is updated in place or, with `FW_CONTENTS_OVERWRITE`, built.
    pub const BUILD: Self = Self(19);
    /// A build's scratch buffer.
    pub const BUILD_SCRATCH: Self = Self(20);
    /// A shader binding table.
    pub const SHADER_TABLE: Self = Self(21);
    /// A read that `FwUse::raw` describes.
    pub const RAW_READ: Self = Self(22);
    /// A write that `FwUse::raw` describes.
    pub const RAW_WRITE: Self = Self(23);
}

/// What a write does with the contents from before the pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwContents(pub u32);

impl FwContents {
    /// They stay wherever the pass does not write.
    pub const KEEP: Self = Self(0);
    /// The pass promises to write every texel without reading it.
    pub const OVERWRITE: Self = Self(1);
    /// The attachment starts as its clear value.
    pub const CLEAR: Self = Self(2);
}

/// One resource of a native pass.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FwUse {
    /// `sizeof(FwUse)`.
    pub size: usize,
    /// What is used.
    pub resource: FwResource,
    /// How.
    pub usage: FwUsage,
    /// For a write, what becomes of the earlier contents.
    pub contents: FwContents,
    /// Set if the vertex shader uses it as well as the fragment shader.
    pub in_vertex_shader: VkBool32,
    /// The first mip.
    pub mip: u8,
    /// How many. 0 stands for one of an attachment or storage image, and otherwise all.
    pub mips: u8,
    /// The first layer, or the first slice of a volume that is an attachment.
    pub layer: u16,
    /// How many. 0 stands for one of an attachment, and otherwise all.
    pub layers: u16,
    /// The stages, access and layout of a raw use.
    pub raw: FwState,
    /// The image or buffer usage that a raw use needs.
    pub raw_flags: VkFlags,
    /// The shaders that use it. 0 stands for the fragment shader, or for all those of another kind of pass.
    pub shaders: VkShaderStageFlags,
    /// Set to promise that each pixel of the pass uses only the texels within `reach` of its own place in the image.
    pub has_reach: VkBool32,
    /// That many texels. Filtering counts.
    pub reach: u16,
}

versioned!(FwUse grew at raw);

pub(crate) fn declared_use(given: FwUse) -> Outcome<(Use, Raw)> {
    use Usage::*;
    #[rustfmt::skip]
    const USAGES: [Usage; 24] = [
        Sampled, StorageRead, StorageWrite, Uniform, Vertex, Index, Indirect, TransferRead, TransferWrite, Color,
        DepthRead, DepthWrite, Input, Resolve, ResolveMin, ResolveMax, ShadingRate, Traced, BuildInput, Build,
        BuildScratch, ShaderTable, RawRead, RawWrite,
    ];
    let mut used = Use::new(resource_id(given.resource)?, choice::<FwUsage, _>(given.usage.0, &USAGES)?);
    // A resolve or a scratch buffer has nothing to keep.
    used.contents = choice::<FwContents, _>(given.contents.0, &[used.contents, Contents::Overwrite, Contents::Clear])?;
    used.shaders = shaders(given.shaders)?;
    if given.in_vertex_shader != 0 {
        used.shaders |= Shaders::VERTEX | Shaders::FRAGMENT;
    }
    (used.range.mip, used.range.mips) = (given.mip, or_default(given.mips, used.range.mips));
    (used.range.layer, used.range.layers) = (given.layer, or_default(given.layers, used.range.layers));
    match (given.has_reach, given.reach) {
        (0, 0) => {}
        (0, _) => return Err(invalid("`reach` needs `has_reach`")),
        (_, reach) => used = used.within(reach),
    }
    let raw = Raw { state: given.raw.into(), flags: given.raw_flags };
    if raw != Raw::default() && !used.usage.is_raw() {
        return Err(invalid("only `FW_USAGE_RAW_READ` and `FW_USAGE_RAW_WRITE` take `raw` and `raw_flags`"));
    }
    Ok((used, raw))
}

fn shaders(stages: VkShaderStageFlags) -> Outcome<Shaders> {
    use VkShaderStageFlags as Stage;
    let rays = Stage::RAYGEN_KHR | Stage::ANY_HIT_KHR | Stage::CLOSEST_HIT_KHR | Stage::MISS_KHR;
    let table = [
        (Stage::VERTEX, Shaders::VERTEX),
        (Stage::TESSELLATION_CONTROL, Shaders::TESSELLATION_CONTROL),
        (Stage::TESSELLATION_EVALUATION, Shaders::TESSELLATION_EVALUATION),
        (Stage::GEOMETRY, Shaders::GEOMETRY),
        (Stage::FRAGMENT, Shaders::FRAGMENT),
        (Stage::COMPUTE, Shaders::COMPUTE),
        (Stage::TASK_EXT, Shaders::TASK),
        (Stage::MESH_EXT, Shaders::MESH),
        (rays | Stage::INTERSECTION_KHR | Stage::CALLABLE_KHR, Shaders::RAY_TRACING),
    ];
    if !table.iter().fold(Stage::empty(), |known, row| known | row.0).contains(stages) {
        return Err(invalid("`shaders` must list the stages one by one; any other needs a raw use"));
    }
    Ok(table.into_iter().filter(|row| stages.intersects(row.0)).map(|row| row.1).collect())
}
