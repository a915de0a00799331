//! Refuses declarations that cannot work, so that the later steps can index freely.

use super::{Structure, structure::Batch};
use crate::graph::{
    Binding, Contents, Extent, ImageKind, Layout, PassKind, PassProblem, Physical, Queue, Resource, ResourceId,
    ResourceProblem, Scope, Shaders, Shape, Size, Usage, Use, error::Fault,
};

const MAX_SIDE: u32 = 1 << 16;
const MAX_LAYERS: u16 = 2048;
const MAX_BYTES: u64 = 1 << 40;
const MAX_COLOR_ATTACHMENTS: usize = 8;

/// Checks all that does not depend on a camera's size.
pub(super) fn declarations(structure: &Structure) -> Result<(), Fault> {
    for (index, declared) in structure.resources.iter().enumerate() {
        resource(declared).map_err(|problem| Fault::Resource(ResourceId(index as u32), problem))?;
    }
    for (index, declared) in structure.batches.iter().enumerate() {
        batch(structure, declared).map_err(|problem| Fault::Batch(index, problem))?;
    }
    Ok(())
}

#[inline]
fn require<E>(holds: bool, problem: E) -> Result<(), E> {
    if holds { Ok(()) } else { Err(problem) }
}

fn resource(resource: &Resource) -> Result<(), ResourceProblem> {
    let possible = resource.import.is_none_or(|import| import.entry.is_possible() && import.exit.is_possible());
    require(possible, ResourceProblem::ImpossibleState)?;
    let desc = match &resource.shape {
        Shape::Image(desc) => desc,
        Shape::Buffer(0) => return Err(ResourceProblem::Empty),
        // vkCmdFillBuffer clears whole words.
        Shape::Buffer(bytes) => {
            return require(resource.import.is_some() || bytes % 4 == 0, ResourceProblem::UnalignedBuffer);
        }
    };
    let filled = match desc.size {
        Size::Scaled(scale) => scale > 0.0,
        Size::Fixed(size) => !size.contains(&0),
    };
    require(filled && desc.mips > 0 && desc.layers > 0, ResourceProblem::Empty)?;
    require(resource.per_camera || matches!(desc.size, Size::Fixed(_)), ResourceProblem::ScaledWithoutCamera)?;
    require(
        resource.import.is_none_or(|import| import.exit.layout != Layout::UNDEFINED),
        ResourceProblem::UndefinedExit,
    )
}

/// Checks a resource at one camera's size.
#[inline]
pub(super) fn extent(extent: &Extent) -> Result<(), ResourceProblem> {
    let info = match extent {
        Extent::Image(info) => info,
        Extent::Buffer(bytes) => return require(*bytes <= MAX_BYTES, ResourceProblem::TooLarge),
    };
    let [width, height, depth] = info.size;
    require(width.max(height).max(depth) <= MAX_SIDE && info.layers <= MAX_LAYERS, ResourceProblem::TooLarge)?;
    let texels = u64::from(width) * u64::from(height) * u64::from(depth) * u64::from(info.layers);
    require(texels <= MAX_BYTES / u64::from(info.format.texel_bytes()), ResourceProblem::TooLarge)?;
    let fits = match info.kind {
        ImageKind::D2 => depth == 1,
        ImageKind::D3 => info.layers == 1,
        ImageKind::Cube => depth == 1 && width == height && info.layers % 6 == 0,
    };
    require(fits, ResourceProblem::WrongShape)
}

fn batch(structure: &Structure, batch: &Batch) -> Result<(), PassProblem> {
    let uses = batch.uses.of(&structure.uses);
    let (mut colors, mut depths) = (0, 0);
    require(suits_queue(structure, batch), PassProblem::WrongQueue(batch.queue))?;
    require(!batch.secondary || batch.kind == PassKind::Graphics, PassProblem::BadSecondary)?;
    for used in uses {
        let resource = structure.resources.get(used.resource.index()).ok_or(PassProblem::UnknownResource)?;
        require(batch.scope == Scope::EachCamera || !resource.per_camera, PassProblem::PerCameraResource)?;
        require(suits_pass(used, batch.kind), PassProblem::WrongKind(used.usage))?;
        require(suits_resource(used.usage, resource), PassProblem::WrongResource(used.usage))?;
        let contents = match used.contents {
            Contents::Keep => true,
            Contents::Overwrite => used.usage.writes(),
            Contents::Clear => used.usage.writes() && used.usage.is_attachment(),
        };
        require(contents, PassProblem::BadContents)?;
        let one_mip = used.usage.is_attachment() || matches!(used.usage, Usage::StorageRead | Usage::StorageWrite);
        let layers = if let Shape::Image(desc) = &resource.shape { desc.layers } else { 1 };
        let range = used.range;
        require(range.mips > 0 && range.layers > 0 && range.layer < layers, PassProblem::BadRange)?;
        require(!one_mip || range.mips == 1 || matches!(resource.shape, Shape::Buffer(_)), PassProblem::BadRange)?;
        colors += usize::from(used.usage == Usage::Color);
        depths += usize::from(matches!(used.usage, Usage::DepthRead | Usage::DepthWrite));
    }
    match batch.kind {
        PassKind::Graphics => {
            require(colors + depths > 0 && colors <= MAX_COLOR_ATTACHMENTS && depths <= 1, PassProblem::AttachmentCount)
        }
        PassKind::Cut => {
            let handovers = batch.handovers.of(&structure.handovers);
            let mut states = handovers.iter().flat_map(|handover| handover.give.into_iter().chain([handover.take]));
            require(states.all(|state| state.or_anything().is_possible()), PassProblem::ImpossibleState)?;
            let sound = handovers.iter().all(|handover| {
                let resource = &structure.resources[handover.resource.index()];
                let undefined =
                    handover.give.iter().chain([&handover.take]).any(|state| state.layout == Layout::UNDEFINED);
                resource.import.is_some() && !(undefined && matches!(resource.shape, Shape::Image(_)))
            });
            require(sound && batch.handovers.len == batch.uses.len, PassProblem::BadHandover)
        }
        PassKind::Compute | PassKind::Transfer => Ok(()),
    }
}

/// It does not matter which queues the device has, so that a declaration which works on one works on all.
#[inline]
fn suits_queue(structure: &Structure, batch: &Batch) -> bool {
    let is_depth = |used: &Use| {
        let shape = structure.resources.get(used.resource.index()).map(|resource| resource.shape);
        matches!(shape, Some(Shape::Image(desc)) if desc.format.is_depth())
    };
    match (batch.queue, batch.kind) {
        (Queue::Graphics, _) | (Queue::Compute, PassKind::Compute) => true,
        (_, PassKind::Transfer) => !batch.uses.of(&structure.uses).iter().any(is_depth),
        _ => false,
    }
}

#[inline]
fn suits_pass(used: &Use, kind: PassKind) -> bool {
    let shaders = match kind {
        PassKind::Graphics => Shaders::VERTEX | Shaders::FRAGMENT,
        PassKind::Compute => Shaders::COMPUTE,
        PassKind::Transfer | PassKind::Cut => Shaders::empty(),
    };
    shaders.contains(used.shaders)
        && match used.usage {
            Usage::Sampled | Usage::StorageRead | Usage::StorageWrite | Usage::Uniform | Usage::Indirect => {
                !shaders.is_empty()
            }
            Usage::Vertex | Usage::Index | Usage::Color | Usage::DepthRead | Usage::DepthWrite => {
                kind == PassKind::Graphics
            }
            Usage::TransferRead | Usage::TransferWrite => kind == PassKind::Transfer,
            Usage::Host => kind == PassKind::Cut,
        }
}

#[inline]
fn suits_resource(usage: Usage, resource: &Resource) -> bool {
    match &resource.shape {
        Shape::Buffer(_) => usage != Usage::Sampled && !usage.is_attachment(),
        Shape::Image(desc) => match usage {
            Usage::Sampled | Usage::TransferRead | Usage::TransferWrite | Usage::Host => true,
            Usage::StorageRead | Usage::StorageWrite => !desc.format.is_depth(),
            Usage::Color => !desc.format.is_depth() && desc.kind != ImageKind::D3,
            Usage::DepthRead | Usage::DepthWrite => desc.format.is_depth() && desc.kind != ImageKind::D3,
            Usage::Uniform | Usage::Vertex | Usage::Index | Usage::Indirect => false,
        },
    }
}

/// Checks one pass at one camera's size.
#[inline]
pub(super) fn bindings(bindings: &[Binding], physicals: &[Physical]) -> Result<(), PassProblem> {
    let mut shared = None;
    for (index, binding) in bindings.iter().enumerate() {
        if binding.usage.is_attachment() {
            let size = physicals[binding.physical.index()].extent.image().map(|info| info.mip_size(binding.range.mip));
            let size = (size, binding.range.layers);
            require(*shared.get_or_insert(size) == size, PassProblem::AttachmentSizes)?;
        }
        // Two storage bindings may overlap: the shader orders its own accesses.
        let clashes = |other: &Binding| {
            other.physical == binding.physical
                && other.usage.writes()
                && other.range.overlaps(binding.range)
                && (binding.usage, other.usage) != (Usage::StorageWrite, Usage::StorageWrite)
        };
        require(!(binding.usage.writes() && bindings[..index].iter().any(clashes)), PassProblem::WritesTwice)?;
    }
    Ok(())
}
