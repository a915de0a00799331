//! What a pass and its uses must be.

use crate::graph::{
    Access, Binding, Contents, Extent, ImageDesc, ImageKind, Layout, PassKind, PassProblem, Physical, Queue, Raw,
    Resource, Scope, Shaders, Shape, Stages, State, Usage, Use,
    error::require,
    steps::structure::{Batch, Structure, sizing_use},
};

const MAX_COLOR_ATTACHMENTS: usize = 8;
const MAX_VIEWS: u16 = u32::BITS as u16;

#[inline]
pub(super) fn batch(structure: &Structure, batch: &Batch) -> Result<(), PassProblem> {
    let uses = batch.uses.of(&structure.uses);
    let (mut colors, mut depths, mut rates, mut raws) = (0, 0, 0, 0);
    require(suits_queue(structure, batch), PassProblem::WrongQueue(batch.queue))?;
    require(!batch.secondary || batch.kind == PassKind::Graphics, PassProblem::BadSecondary)?;
    for (index, used) in uses.iter().enumerate() {
        let resource = structure.resources.get(used.resource.index()).ok_or(PassProblem::UnknownResource)?;
        require(batch.scope == Scope::EachCamera || !resource.per_camera, PassProblem::PerCameraResource)?;
        require(suits_pass(used, batch.kind), PassProblem::WrongKind(used.usage))?;
        require(suits_resource(used.usage, resource), PassProblem::WrongResource(used.usage))?;
        let contents = match used.contents {
            Contents::Keep => !used.usage.resolves(),
            Contents::Overwrite => used.usage.writes(),
            Contents::Clear => used.usage.writes() && used.usage.is_target(),
        };
        require(contents, PassProblem::BadContents)?;
        require(used.range.mips > 0 && used.range.layers > 0, PassProblem::BadRange)?;
        raws += u32::from(used.usage.is_raw());
        let Shape::Image(desc) = &resource.shape else {
            require(used.range.layer == 0, PassProblem::BadRange)?;
            continue;
        };
        require(has_range(used, desc, batch.scope), PassProblem::BadRange)?;
        if used.usage.is_target() {
            *if desc.format.is_depth() { &mut depths } else { &mut colors } += 1;
        } else if used.usage.resolves() {
            require(resolves(structure, &uses[..index], desc), PassProblem::BadResolve)?;
        }
        rates += usize::from(used.usage == Usage::ShadingRate);
    }
    require(!batch.multiview || colors + depths > 0, PassProblem::BadMultiview)?;
    if raws + batch.raws.len > 0 {
        let described = batch.raws.of(&structure.raws);
        let sound = |&(index, raw): &(usize, Raw)| is_sound(structure, batch, &uses[index], raw.state);
        require(raws == batch.raws.len && described.iter().all(sound), PassProblem::BadRaw)?;
    }
    match batch.kind {
        PassKind::Graphics => {
            require(colors <= MAX_COLOR_ATTACHMENTS && depths <= 1 && rates <= 1, PassProblem::AttachmentCount)?;
            let has_size = || !structure.cameras.is_empty() || sizing_use(uses, &structure.resources).is_some();
            require(batch.scope == Scope::EachCamera || has_size(), PassProblem::NoSize)
        }
        PassKind::Cut => handovers(structure, batch),
        PassKind::Compute | PassKind::RayTracing | PassKind::Transfer => Ok(()),
    }
}

fn handovers(structure: &Structure, batch: &Batch) -> Result<(), PassProblem> {
    let handovers = batch.handovers.of(&structure.handovers);
    let mut states = handovers.iter().flat_map(|handover| handover.give.into_iter().chain([handover.take]));
    require(states.all(|state| state.or_anything().is_possible()), PassProblem::ImpossibleState)?;
    let sound = handovers.iter().all(|handover| {
        let resource = &structure.resources[handover.resource.index()];
        let undefined = handover.give.iter().chain([&handover.take]).any(|state| state.layout == Layout::UNDEFINED);
        resource.import.is_some() && !(undefined && matches!(resource.shape, Shape::Image(_)))
    });
    require(sound && batch.handovers.len == batch.uses.len, PassProblem::BadHandover)
}

/// A volume's slices depend on its mip, so [`attachments`] checks those.
#[inline]
fn has_range(used: &Use, desc: &ImageDesc, scope: Scope) -> bool {
    let one_mip = used.usage.is_attachment() || matches!(used.usage, Usage::StorageRead | Usage::StorageWrite);
    let has_layer = match desc.kind {
        ImageKind::D3 if used.usage.is_attachment() => true,
        ImageKind::CameraLayers if scope == Scope::EachCamera => used.range.layer == 0,
        _ => used.range.layer < desc.layers,
    };
    has_layer && (!one_mip || used.range.mips == 1)
}

/// Whether an image can receive the samples of the last of the uses `before` it.
fn resolves(structure: &Structure, before: &[Use], desc: &ImageDesc) -> bool {
    let source = before.last().filter(|used| used.usage.is_target());
    let source = source.map(|used| structure.resources[used.resource.index()].shape);
    matches!(source, Some(Shape::Image(source)) if source.samples > 1 && source.format == desc.format)
        && desc.samples == 1
}

fn is_sound(structure: &Structure, batch: &Batch, used: &Use, state: State) -> bool {
    let computing = Stages::COMPUTE_SHADER | Stages::RAY_TRACING_SHADER | Stages::ACCELERATION_STRUCTURE_BUILD;
    let foreign = match batch.queue {
        Queue::Graphics => Stages::empty(),
        Queue::Compute => Stages::DRAWING,
        Queue::Transfer => Stages::DRAWING | Stages::DRAW_INDIRECT | computing,
    };
    let is_image = matches!(structure.resources[used.resource.index()].shape, Shape::Image(_));
    let suits_usage = match used.usage {
        Usage::RawRead => !state.access.is_empty() && !state.access.intersects(Access::WRITES),
        usage => usage == Usage::RawWrite && !state.access.writes().is_empty(),
    };
    suits_usage
        && state.is_possible()
        && !(state.stages.is_empty() || state.stages.intersects(foreign | Stages::HOST))
        && !(is_image && state.layout == Layout::UNDEFINED)
}

/// It does not matter which queues the device has, so that a declaration which works on one works on all.
#[inline]
fn suits_queue(structure: &Structure, batch: &Batch) -> bool {
    let is_depth = |used: &Use| {
        let shape = structure.resources.get(used.resource.index()).map(|resource| resource.shape);
        matches!(shape, Some(Shape::Image(desc)) if desc.format.is_depth())
    };
    match (batch.queue, batch.kind) {
        (Queue::Graphics, _) | (Queue::Compute, PassKind::Compute | PassKind::RayTracing) => true,
        (_, PassKind::Transfer) => !batch.uses.of(&structure.uses).iter().any(is_depth),
        _ => false,
    }
}

#[inline]
fn suits_pass(used: &Use, kind: PassKind) -> bool {
    use Usage::*;
    let shaders = match kind {
        PassKind::Graphics => Shaders::all().difference(Shaders::COMPUTE | Shaders::RAY_TRACING),
        PassKind::Compute => Shaders::COMPUTE,
        PassKind::RayTracing => Shaders::RAY_TRACING,
        PassKind::Transfer | PassKind::Cut => Shaders::empty(),
    };
    shaders.contains(used.shaders)
        && match used.usage {
            Sampled | StorageRead | StorageWrite | Uniform | Indirect | Traced => !shaders.is_empty(),
            Vertex | Index | Color | DepthRead | DepthWrite | Input | Resolve | ResolveMin | ResolveMax
            | ShadingRate => kind == PassKind::Graphics,
            TransferRead | TransferWrite => kind == PassKind::Transfer,
            BuildInput | Build | BuildScratch => kind == PassKind::Compute,
            ShaderTable => kind == PassKind::RayTracing,
            RawRead | RawWrite => kind != PassKind::Cut,
            Host => kind == PassKind::Cut,
        }
}

#[inline]
fn suits_resource(usage: Usage, resource: &Resource) -> bool {
    use Usage::*;
    let desc = match &resource.shape {
        Shape::Buffer(_) => return !(matches!(usage, Sampled | Traced | Build) || usage.is_attachment()),
        Shape::Structure(..) => return matches!(usage, Traced | BuildInput | Build | RawRead | RawWrite | Host),
        Shape::Image(desc) => desc,
    };
    let (is_depth, is_volume) = (desc.format.is_depth(), desc.kind == ImageKind::D3);
    match usage {
        Sampled | TransferRead | TransferWrite | RawRead | RawWrite | Host => true,
        StorageRead | StorageWrite => !is_depth,
        Color => !is_depth && desc.format.can_be_cleared(),
        Input | Resolve => !is_volume && desc.format.can_be_cleared(),
        DepthRead | DepthWrite | ResolveMin | ResolveMax => is_depth && !is_volume,
        ShadingRate => desc.format.is_integer() && !is_volume && desc.samples == 1,
        Uniform | Vertex | Index | Indirect | Traced | BuildInput | Build | BuildScratch | ShaderTable => false,
    }
}

/// Checks one pass's attachments at one camera's size.
#[inline]
pub(in crate::graph::steps) fn attachments(
    structure: &Structure,
    batch: &Batch,
    bindings: &[Binding],
    physicals: &[Physical],
) -> Result<(), PassProblem> {
    let (mut shared, mut samples, mut rate_layers) = (None, None, 1);
    let has_several = || bindings.iter().filter(|binding| binding.usage.is_attachment()).nth(1).is_some();
    for (binding, used) in bindings.iter().zip(batch.uses.of(&structure.uses)) {
        let extent = &physicals[binding.physical.index()].extent;
        if let Some(info) = extent.image().filter(|_| binding.usage.is_attachment()) {
            let layers = used.slices(extent).map_or(binding.range.layers, |(_, count)| count);
            require(layers > 0, PassProblem::BadRange)?;
            require(!batch.multiview || layers <= MAX_VIEWS, PassProblem::BadMultiview)?;
            if binding.usage == Usage::ShadingRate {
                rate_layers = layers;
            } else if has_several() {
                let ([width, height, _], resource) =
                    (info.mip_size(binding.range.mip), &structure.resources[used.resource.index()]);
                // Two dynamic images have the same area every frame only if they follow the same size in the same way.
                let follows = match resource.shape {
                    Shape::Image(desc) if resource.is_dynamic() => Some((
                        desc.size,
                        binding.range.mip,
                        resource.per_camera || desc.kind == ImageKind::CameraLayers,
                    )),
                    _ => None,
                };
                let size = (width, height, layers, follows);
                let same_samples = binding.usage.resolves() || *samples.get_or_insert(info.samples) == info.samples;
                require(*shared.get_or_insert(size) == size && same_samples, PassProblem::AttachmentSizes)?;
            }
        }
    }
    require(rate_layers == 1 || shared.is_some_and(|size| size.2 == rate_layers), PassProblem::AttachmentSizes)
}

/// Checks the subresources that a pass names more than once.
#[inline]
pub(in crate::graph::steps) fn sharing(bindings: &[Binding], physicals: &[Physical]) -> Result<(), PassProblem> {
    for (index, binding) in bindings.iter().enumerate().filter(|(_, it)| it.usage.writes() || it.usage.is_attachment())
    {
        for (at, other) in bindings.iter().enumerate() {
            if other.physical == binding.physical && at != index && other.range.overlaps(binding.range) {
                let extent = &physicals[binding.physical.index()].extent;
                require(can_share(binding.usage, other.usage, extent), PassProblem::WritesTwice)?;
            }
        }
    }
    Ok(())
}

/// Whether a write or an attachment can have the same subresource as another use of its pass.
fn can_share(usage: Usage, other: Usage, extent: &Extent) -> bool {
    if other.writes() || other.is_attachment() {
        // Two storage bindings may overlap: the shader orders its own accesses.
        return (usage, other) == (Usage::StorageWrite, Usage::StorageWrite);
    }
    // The other reads a copy.
    match extent {
        Extent::Image(info) => !info.format.is_video(),
        Extent::Buffer(_) => true,
        Extent::Structure(..) => false,
    }
}
