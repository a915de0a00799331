//! What a resource must be.

use crate::graph::{
    Extent, History, ImageKind, Layout, Resource, ResourceProblem, Shape, Size, Usage, error::require, steps::Structure,
};

const MAX_SIDE: u32 = 1 << 16;
const MAX_LAYERS: u16 = 2048;
const MAX_SAMPLES: u8 = 64;
const MAX_BYTES: u64 = 1 << 40;

#[inline]
pub(super) fn resource(structure: &Structure, resource: &Resource) -> Result<(), ResourceProblem> {
    let possible = resource.import.is_none_or(|import| import.entry.is_possible() && import.exit.is_possible());
    require(possible, ResourceProblem::ImpossibleState)?;
    let desc = match &resource.shape {
        Shape::Image(desc) => desc,
        Shape::Buffer(0) | Shape::Structure(_, 0) => return Err(ResourceProblem::Empty),
        // vkCmdFillBuffer clears whole words.
        Shape::Buffer(bytes) => {
            return require(resource.import.is_some() || bytes % 4 == 0, ResourceProblem::UnalignedBuffer);
        }
        Shape::Structure(..) => return Ok(()),
    };
    let filled = match desc.size {
        Size::Scaled(scale) | Size::Dynamic(scale) => scale > 0.0,
        Size::Fixed(size) => !size.contains(&0),
    };
    require(filled && desc.mips > 0 && desc.layers > 0, ResourceProblem::Empty)?;
    let cameras = &structure.cameras;
    let has_size = || resource.per_camera || cameras.first().is_some_and(|first| cameras.iter().all(|it| it == first));
    require(matches!(desc.size, Size::Fixed(_)) || has_size(), ResourceProblem::ScaledWithoutCamera)?;
    if desc.kind == ImageKind::CameraLayers {
        require(!resource.per_camera && usize::from(desc.layers) >= cameras.len(), ResourceProblem::TooFewLayers)?;
    }
    if desc.samples != 1 {
        let flat = matches!(desc.kind, ImageKind::D2 | ImageKind::CameraLayers) && desc.mips == 1;
        require(flat && desc.samples.is_power_of_two() && desc.samples <= MAX_SAMPLES, ResourceProblem::WrongSamples)?;
    }
    require(
        resource.import.is_none_or(|import| import.exit.layout != Layout::UNDEFINED),
        ResourceProblem::UndefinedExit,
    )
}

/// The previous image was made before this frame's uses were known, so it has only the flags that every such one has.
pub(super) fn history(structure: &Structure, history: &History) -> Result<(), ResourceProblem> {
    let shape = structure.resources[history.current.index()].shape;
    let mut of_previous = structure.uses.iter().filter(|used| used.resource == history.previous);
    let only_read = of_previous.all(|used| matches!(used.usage, Usage::Sampled | Usage::TransferRead));
    require(
        matches!(shape, Shape::Image(desc) if desc.format.can_be_cleared()) && only_read,
        ResourceProblem::BadHistory,
    )
}

/// Checks a resource at one camera's size.
#[inline]
pub(in crate::graph::steps) fn extent(extent: &Extent) -> Result<(), ResourceProblem> {
    let Some(info) = extent.image() else { return require(extent.bytes() <= MAX_BYTES, ResourceProblem::TooLarge) };
    let [width, height, depth] = info.size;
    require(width.max(height).max(depth) <= MAX_SIDE && info.layers <= MAX_LAYERS, ResourceProblem::TooLarge)?;
    let texels = u64::from(width) * u64::from(height) * u64::from(depth) * u64::from(info.layers);
    let bytes = texels.saturating_mul(u64::from(info.format.texel_bytes()) * u64::from(info.samples));
    require(bytes <= MAX_BYTES, ResourceProblem::TooLarge)?;
    let fits = match info.kind {
        ImageKind::D2 | ImageKind::CameraLayers => depth == 1,
        ImageKind::D3 => info.layers == 1,
        ImageKind::Cube => depth == 1 && width == height && info.layers % 6 == 0,
    };
    require(fits, ResourceProblem::WrongShape)
}
