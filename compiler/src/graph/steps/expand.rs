//! Gives each camera its own resources and its own node of each batch, in one sequence for the whole frame.

use super::{Structure, likeness::Likeness, structure::Batch, tasks::Work, validate};
use crate::graph::{
    Access, Binding, Contents, Fate, Layout, Node, NodeId, Origin, PassKind, Physical, PhysicalId, Plan, ResourceId,
    Scope, Shaders, Span, Stages, State, Usage, Usages, Use, error::Fault,
};

pub(super) fn expand(
    structure: &Structure,
    likeness: &Likeness,
    plan: &mut Plan,
    work: &mut Work,
    sequence: &mut Vec<NodeId>,
) -> Result<(), Fault> {
    add_physicals(structure, likeness, &mut plan.physicals, work)?;
    plan.nodes.clear();
    for (index, batch) in structure.batches.iter().enumerate() {
        plan.nodes.extend((0..structure.columns()).map(|camera| Node {
            batch: index as u32,
            camera: (batch.scope == Scope::EachCamera).then_some(camera as u8),
            fate: Fate::Skipped,
            bindings: Span::default(),
            render_pass: None,
        }));
    }

    sequence.clear();
    plan.bindings.clear();
    let cameras = (0..structure.cameras.len()).map(|camera| (Scope::EachCamera, camera));
    for (scope, camera) in [(Scope::Before, 0)].into_iter().chain(cameras).chain([(Scope::After, 0)]) {
        // The last run that has had a batch bound, and where those bindings start.
        let mut model = None;
        for (index, (batch, &run)) in structure.batches.iter().zip(&likeness.batches).enumerate() {
            if batch.scope != scope || structure.active[index] >> camera & 1 == 0 {
                continue;
            }
            let (node, start) = (index * structure.columns() + camera, plan.bindings.len());
            // Equal resources can differ in whether they are inputs.
            if let Some((_, first)) = model.filter(|&(last, _)| last == run && work.is_input.is_empty()) {
                for (used, like) in batch.uses.of(&structure.uses).iter().zip(first..) {
                    plan.bindings.push_mut(plan.bindings[like]).physical = physical_of(structure, work, used, camera);
                }
            } else {
                model = Some((run, start));
                bind(structure, batch, camera, plan, work);
                validate::attachments(structure, batch, &plan.bindings[start..], &plan.physicals)
                    .map_err(|problem| Fault::Batch(index, problem))?;
            }
            validate::sharing(&plan.bindings[start..], &plan.physicals)
                .map_err(|problem| Fault::Batch(index, problem))?;
            plan.nodes[node].bindings = Span::between(start, plan.bindings.len());
            sequence.push(NodeId(node as u32));
        }
    }
    Ok(())
}

fn add_physicals(
    structure: &Structure,
    likeness: &Likeness,
    physicals: &mut Vec<Physical>,
    work: &mut Work,
) -> Result<(), Fault> {
    work.clear();
    physicals.clear();
    for used in structure.uses.iter().filter(|used| used.usage == Usage::Input) {
        work.is_input.resize(structure.resources.len(), false);
        work.is_input[used.resource.index()] = true;
    }
    let frame_wide = [structure.cameras.first().copied().unwrap_or([1, 1])];
    for ((resource, declared), &run) in (0..).map(ResourceId).zip(&structure.resources).zip(&likeness.resources) {
        work.first_physical.push(physicals.len() as u32);
        let sizes = if declared.per_camera { &structure.cameras[..] } else { &frame_wide };
        for (camera, &size) in sizes.iter().enumerate() {
            if run == resource.0 {
                let extent = declared.resolve(size);
                validate::extent(&extent).map_err(|problem| Fault::Resource(resource, problem))?;
                physicals.push(Physical {
                    resource,
                    camera: declared.per_camera.then_some(camera as u8),
                    origin: Origin::Declared,
                    extent,
                    imported: declared.import.is_some(),
                    usages: Usages::default(),
                    placement: None,
                });
            } else {
                physicals.push_mut(physicals[work.first_physical[run as usize] as usize + camera]).resource = resource;
            }
            work.add_physical(physicals);
        }
    }
    Ok(())
}

#[inline]
fn physical_of(structure: &Structure, work: &Work, used: &Use, camera: usize) -> PhysicalId {
    let is_own = camera > 0 && structure.resources[used.resource.index()].per_camera;
    PhysicalId(work.first_physical[used.resource.index()] + if is_own { camera as u32 } else { 0 })
}

#[inline(never)]
fn bind(structure: &Structure, batch: &Batch, camera: usize, plan: &mut Plan, work: &Work) {
    let own_shader = match batch.kind {
        PassKind::Compute => Shaders::COMPUTE,
        PassKind::RayTracing => Shaders::RAY_TRACING,
        _ => Shaders::FRAGMENT,
    };
    let (start, own_camera) = (plan.bindings.len(), (batch.scope == Scope::EachCamera).then_some(camera));
    for used in batch.uses.of(&structure.uses) {
        let physical = physical_of(structure, work, used, camera);
        let extent = &plan.physicals[physical.index()].extent;
        // The reference frame takes no pass's word that it overwrites, so that a false promise shows.
        let doubted = structure.setting.options.reference
            && used.contents == Contents::Overwrite
            && !(used.usage == Usage::Host || used.usage.resolves())
            && extent.can_be_cleared();
        let state = used.usage.state(if used.shaders.is_empty() { own_shader } else { used.shaders }, extent);
        // Its layout cannot change inside a render pass, so it has that of an input wherever it is drawn to.
        let is_input =
            work.is_input.get(used.resource.index()) == Some(&true) && used.usage.is_target() && used.usage.writes();
        let state = State { layout: if is_input { Layout::RENDERING_LOCAL_READ } else { state.layout }, ..state };
        if used.usage.resolves()
            && let Some(source) = plan.bindings.last_mut()
        {
            let (stages, access) = (Stages::COLOR_ATTACHMENT_OUTPUT, Access::COLOR_ATTACHMENT_READ);
            source.state = source.state.with(State { stages, access, ..State::UNDEFINED });
        }
        let sliced = used.slices(extent).is_some_and(|(_, count)| {
            extent.image().is_some_and(|info| u32::from(count) < info.mip_size(used.range.clamp(extent).mip)[2])
        });
        plan.bindings.push(Binding {
            physical,
            range: used.part(extent, own_camera),
            usage: used.usage,
            contents: if doubted || sliced { Contents::Keep } else { used.contents },
            state,
            needed: true,
            sliced,
        });
    }
    for (index, raw) in batch.raws.of(&structure.raws) {
        let binding = &mut plan.bindings[start + index];
        binding.state = raw.state(binding.usage, &plan.physicals[binding.physical.index()].extent);
    }
}
