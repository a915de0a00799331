//! What can be checked without replaying: indices, bindings and placements. The replay relies on all of it.

use super::{
    Violation,
    declared::{Covered, instance},
    require, violation,
};
use crate::graph::{
    Compiled, Declarations, Extent, Fate, MAX_CAMERAS, Node, NodeId, Origin, PassId, Physical, PhysicalId, Plan, Scope,
    Span, Step, Subresources,
};

pub(super) fn check(frame: &Declarations, compiled: &Compiled) -> Result<(), Violation> {
    let (plan, columns) = (&compiled.plan, frame.cameras().len().max(1));
    let mut uses = frame.passes().iter().flat_map(|pass| frame.uses(pass));
    let batched = compiled.batches.iter().flat_map(|batch| batch.range());
    let matches = columns <= MAX_CAMERAS
        && compiled.columns == columns
        && compiled.outcomes.len() == frame.passes().len() * columns
        && plan.nodes.len() == compiled.batches.len() * columns
        && batched.eq(0..frame.passes().len())
        && uses.all(|used| used.resource.index() < frame.resources().len());
    require!(matches, Outline, "the plan was not compiled from these declarations");

    for physical in &plan.physicals {
        check_physical(frame, physical)?;
        check_placement(frame, plan, physical)?;
    }
    for (heap, _) in (0..).zip(&plan.heaps).filter(|(_, heap)| heap.dedicated) {
        let tenants = plan.physicals.iter().filter(|each| each.placement.is_some_and(|placed| placed.heap == heap));
        require!(tenants.count() == 1, Placement, "heap {heap} is dedicated, and does not hold exactly one resource");
    }
    for (index, &step) in plan.steps.iter().enumerate() {
        check_step(frame, compiled, step).map_err(|violation| Violation { step: Some(index), ..violation })?;
    }
    Ok(())
}

fn check_physical(frame: &Declarations, physical: &Physical) -> Result<(), Violation> {
    let (name, camera) = (frame.resource_name(physical.resource), usize::from(physical.camera.unwrap_or(0)));
    let declared = frame.resources().get(physical.resource.index()).is_some_and(|resource| {
        camera < frame.cameras().len().max(1)
            && physical.extent == instance(frame, physical.resource, camera).0
            && physical.imported == (resource.import.is_some() && physical.origin == Origin::Declared)
    });
    require!(declared, Outline, "the plan's `{name}` is not the declared resource");
    Ok(())
}

fn check_placement(frame: &Declarations, plan: &Plan, physical: &Physical) -> Result<(), Violation> {
    let Some(placed) = physical.placement else { return Ok(()) };
    let (name, needs) = (frame.resource_name(physical.resource), placed.needs);
    require!(!physical.imported, Placement, "`{name}` is imported, and also has a place in a heap");
    let heap = plan.heaps.get(placed.heap as usize).ok_or_else(|| violation!(Outline, "`{name}` has no such heap"))?;
    let inside = placed.offset.checked_add(needs.bytes).is_some_and(|end| end <= heap.bytes);
    require!(inside, Placement, "`{name}` runs past the end of heap {}", placed.heap);
    let aligned = placed.offset.is_multiple_of(needs.align) && heap.align >= needs.align;
    require!(aligned, Placement, "`{name}` is at {}, and must be aligned to {}", placed.offset, needs.align);
    let suits = heap.class == needs.class && heap.dedicated == needs.dedicated;
    require!(suits, Placement, "`{name}` needs {needs:?}, and is in {heap:?}");
    Ok(())
}

fn check_step(frame: &Declarations, compiled: &Compiled, step: Step) -> Result<(), Violation> {
    let plan = &compiled.plan;
    let part = |physical, range| check_part(frame, plan, physical, range);
    match step {
        Step::FullBarrier | Step::LocalBarrier | Step::EndRendering => Ok(()),
        Step::Barriers(span) => {
            entries(span, &plan.barriers)?.iter().try_for_each(|each| part(each.physical, each.range))
        }
        Step::Clear { target, range, .. } => {
            part(target, range)?;
            let Physical { resource, extent, .. } = plan.physicals[target.index()];
            let plain = extent.image().is_none_or(|image| image.format.can_be_cleared());
            let name = frame.resource_name(resource);
            require!(plain && !matches!(extent, Extent::Structure(..)), Outline, "Vulkan cannot clear `{name}`");
            Ok(())
        }
        Step::Copy { from, to, range } => {
            part(from, range).and(part(to, range))?;
            let [from, to] = [from, to].map(|physical| &plan.physicals[physical.index()]);
            let alike = from.resource == to.resource && from.extent == to.extent;
            require!(alike, Outline, "`{}` is copied to another resource", frame.resource_name(from.resource));
            Ok(())
        }
        Step::BeginRendering(index) => {
            let render_pass = &entries(Span { start: index, len: 1 }, &plan.render_passes)?[0];
            let attachments = entries(render_pass.attachments, &plan.attachments)?;
            attachments.iter().try_for_each(|each| part(each.binding.physical, each.binding.range))
        }
        Step::Run(node) | Step::Cut(node) => {
            check_node(frame, compiled, node, &entries(Span { start: node.0, len: 1 }, &plan.nodes)?[0])
        }
    }
}

fn entries<T>(span: Span, items: &[T]) -> Result<&[T], Violation> {
    items.get(span.range()).ok_or_else(|| violation!(Outline, "entries {:?} are not in the plan", span.range()))
}

/// That a step names something that exists.
fn check_part(frame: &Declarations, plan: &Plan, id: PhysicalId, range: Subresources) -> Result<(), Violation> {
    let physical = &entries(Span { start: id.0, len: 1 }, &plan.physicals)?[0];
    let (name, whole) = (frame.resource_name(physical.resource), physical.extent.whole());
    let inside = range.mips > 0
        && range.layers > 0
        && range.mip.checked_add(range.mips).is_some_and(|end| end <= whole.mips)
        && range.layer.checked_add(range.layers).is_some_and(|end| end <= whole.layers);
    require!(inside, Outline, "`{name}` does not have {range:?}");
    require!(physical.imported || physical.placement.is_some(), Placement, "`{name}` is used, and has no memory");
    Ok(())
}

fn check_node(frame: &Declarations, compiled: &Compiled, id: NodeId, node: &Node) -> Result<(), Violation> {
    let (plan, camera) = (&compiled.plan, usize::from(node.camera.unwrap_or(0)));
    let in_place = id.index() == node.batch as usize * compiled.columns + camera && camera < compiled.columns;
    require!(in_place && node.fate == Fate::Live, Outline, "node {} is in the steps, and says otherwise", id.0);
    let bindings = entries(node.bindings, &plan.bindings)?;
    bindings.iter().try_for_each(|binding| check_part(frame, plan, binding.physical, binding.range))?;

    for index in compiled.batches[node.batch as usize].range() {
        let (pass, name) = (&frame.passes()[index], frame.pass_name(PassId(index as u32)));
        let uses = frame.uses(pass);
        let agrees = uses.len() == bindings.len() && node.camera.is_some() == (pass.scope == Scope::EachCamera);
        require!(agrees, Outline, "`{name}` is in a node with another scope or other uses");
        for (used, binding) in uses.iter().zip(bindings) {
            let physical = &plan.physicals[binding.physical.index()];
            let resource = frame.resource_name(used.resource);
            let owner = node.camera.filter(|_| frame.resources()[used.resource.index()].per_camera);
            let serves = physical.resource == used.resource
                && (physical.camera == owner || physical.origin != Origin::Declared)
                && binding.usage == used.usage
                && binding.range == Covered::new(frame, pass, used, camera).range;
            require!(serves, Outline, "the binding of `{name}` for `{resource}` is not what it declared");
        }
    }
    Ok(())
}
