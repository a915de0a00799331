//! Describes the render pass of a group of draws: its size, and each attachment's load and store.

use super::{
    merge::attachments,
    structure::{Structure, sizing_use},
    tasks::{Job, Task, Work},
};
use crate::graph::{
    Area, Attachment, ClearValue, Contents, Load, PhysicalId, Plan, RenderPass, Span, Split, Store, Subresources, Usage,
};

/// Adds it to the plan. The tasks have the same attachments in the same order, but only the last ones resolve.
#[inline]
pub(super) fn add(structure: &Structure, plan: &mut Plan, work: &Work, tasks: &[u32], split: Split) {
    let (first, last) = (work.task(tasks[0]), work.task(tasks[tasks.len() - 1]));
    let Job::Draw(node) = last.job else { return };
    let node = plan.nodes[node.index()];
    let (uses, bindings) =
        (structure.batches[node.batch as usize].uses.of(&structure.uses), last.bindings.of(&plan.bindings));

    let mut list = std::mem::take(&mut plan.attachments);
    let start = list.len();
    let mut opening = attachments(plan, first).filter(|binding| !binding.usage.resolves());
    for (ending, used) in bindings.iter().zip(uses).filter(|(binding, _)| binding.usage.is_attachment()) {
        let binding = *if ending.usage.resolves() { ending } else { opening.next().unwrap_or(ending) };
        let slices = used.slices(&plan.physicals[binding.physical.index()].extent);
        let view = slices.map_or(binding.range, |(layer, layers)| Subresources { layer, layers, ..binding.range });
        let load =
            match if binding.sliced && used.contents == Contents::Clear { used.contents } else { binding.contents } {
                Contents::Keep => Load::Load,
                Contents::Overwrite => Load::DontCare,
                Contents::Clear => Load::Clear(clear_value(structure, plan, binding.physical)),
            };
        let writes_it = |&task: &u32| {
            attachments(plan, work.task(task))
                .any(|it| (it.physical, it.range) == (ending.physical, ending.range) && it.usage.writes())
        };
        let written = ending.usage.writes() || (ending.usage == Usage::Input && tasks.iter().any(writes_it));
        let store = match (written, ending.needed) {
            (false, _) => Store::None,
            (true, true) => Store::Store,
            (true, false) => Store::DontCare,
        };
        list.push(Attachment { binding, view, load, store });
    }
    drop(opening);

    let camera = node.camera.unwrap_or(0);
    let sizing = sizing_use(uses, &structure.resources).map(|index| (uses[index].resource, &bindings[index]));
    let size =
        sizing.and_then(|(_, it)| Some(plan.physicals[it.physical.index()].extent.image()?.mip_size(it.range.mip)));
    let size = size.map_or_else(|| structure.cameras[usize::from(camera)], |[width, height, _]| [width, height]);
    let dynamic = sizing.filter(|(resource, _)| structure.resources[resource.index()].is_dynamic());
    let area = dynamic.map(|(resource, binding)| Area { resource, camera, mip: binding.range.mip });
    let (attachments, Task { secondary, multiview, .. }) = (Span::between(start, list.len()), *first);
    plan.attachments = list;
    plan.render_passes.push(RenderPass { attachments, size, area, multiview, split, secondary });
}

pub(super) fn clear_value(structure: &Structure, plan: &Plan, physical: PhysicalId) -> ClearValue {
    structure.resources[plan.physicals[physical.index()].resource.index()].clear
}

/// What has been done to a render pass's targets since its last barrier, with a bit for each target.
#[derive(Default)]
pub(super) struct Pixels {
    written: u32,
    read: u32,
}

impl Pixels {
    /// Moves past a task, and gives whether a barrier has to come before it.
    pub fn need_barrier(&mut self, plan: &Plan, task: &Task) -> bool {
        let (mut written, mut read) = (0, 0);
        for (bit, binding) in attachments(plan, task).filter(|binding| binding.usage.is_target()).enumerate() {
            written |= u32::from(binding.usage.writes()) << bit;
            read |= u32::from(binding.usage == Usage::Input) << bit;
        }
        let clashes = (read & self.written) | (written & self.read) != 0;
        *self = if clashes {
            Self { written, read }
        } else {
            Self { written: written | self.written, read: read | self.read }
        };
        clashes
    }
}
