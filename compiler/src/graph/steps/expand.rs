//! Gives each camera its own resources and its own node of each batch, in one sequence for the whole frame.

use super::{Structure, tasks::Work, validate};
use crate::graph::{
    Binding, Contents, Fate, Node, NodeId, Origin, PassKind, Physical, PhysicalId, Plan, ResourceId, Scope, Shaders,
    Span, Usage, Usages, error::Fault,
};

pub(super) fn expand(
    structure: &Structure,
    plan: &mut Plan,
    work: &mut Work,
    sequence: &mut Vec<NodeId>,
) -> Result<(), Fault> {
    work.clear();
    sequence.clear();
    plan.physicals.clear();
    plan.nodes.clear();
    plan.bindings.clear();

    for (index, declared) in structure.resources.iter().enumerate() {
        let resource = ResourceId(index as u32);
        work.first_physical.push(plan.physicals.len() as u32);
        let sizes: &[[u32; 2]] = if declared.per_camera { &structure.cameras } else { &[[1, 1]] };
        for (camera, &size) in sizes.iter().enumerate() {
            let extent = declared.resolve(size);
            validate::extent(&extent).map_err(|problem| Fault::Resource(resource, problem))?;
            let physical = Physical {
                resource,
                camera: declared.per_camera.then_some(camera as u8),
                origin: Origin::Declared,
                extent,
                imported: declared.import.is_some(),
                usages: Usages::default(),
                placement: None,
            };
            work.add_physical(plan, physical);
        }
    }

    for (index, batch) in structure.batches.iter().enumerate() {
        plan.nodes.extend((0..structure.columns()).map(|camera| Node {
            batch: index as u32,
            camera: (batch.scope == Scope::EachCamera).then_some(camera as u8),
            fate: Fate::Skipped,
            bindings: Span::default(),
            render_pass: None,
        }));
    }

    let cameras = (0..structure.cameras.len()).map(|camera| (Scope::EachCamera, camera));
    for (scope, camera) in [(Scope::Before, 0)].into_iter().chain(cameras).chain([(Scope::After, 0)]) {
        for (index, batch) in structure.batches.iter().enumerate() {
            if batch.scope == scope && structure.active[index] >> camera & 1 != 0 {
                let node = index * structure.columns() + camera;
                let bindings = bind(structure, index, camera, plan, work);
                validate::bindings(bindings.of(&plan.bindings), &plan.physicals)
                    .map_err(|problem| Fault::Batch(index, problem))?;
                plan.nodes[node].bindings = bindings;
                sequence.push(NodeId(node as u32));
            }
        }
    }
    Ok(())
}

#[inline]
fn bind(structure: &Structure, batch: usize, camera: usize, plan: &mut Plan, work: &Work) -> Span {
    let batch = &structure.batches[batch];
    let own_shader = if batch.kind == PassKind::Compute { Shaders::COMPUTE } else { Shaders::FRAGMENT };
    let start = plan.bindings.len();
    for used in batch.uses.of(&structure.uses) {
        let column = if structure.resources[used.resource.index()].per_camera { camera as u32 } else { 0 };
        let physical = PhysicalId(work.first_physical[used.resource.index()] + column);
        let extent = &plan.physicals[physical.index()].extent;
        // The reference frame takes no pass's word that it overwrites, so that a false promise shows.
        let doubted =
            structure.setting.options.reference && used.contents == Contents::Overwrite && used.usage != Usage::Host;
        plan.bindings.push(Binding {
            physical,
            range: used.range.clamp(extent),
            usage: used.usage,
            contents: if doubted { Contents::Keep } else { used.contents },
            state: used.usage.state(if used.shaders.is_empty() { own_shader } else { used.shaders }, extent),
            needed: true,
        });
    }
    Span::between(start, plan.bindings.len())
}
