//! Describes the render pass of a group of draws: its size, and each attachment's load and store.

use super::{
    Structure,
    merge::{attachments, is_opened},
    tasks::{Job, Task, Work},
};
use crate::graph::{Attachment, Binding, Contents, Load, Plan, RenderPass, Span, Split, Store, Subresources, Usage};

/// Adds it to the plan. The tasks have the same attachments in the same order, but only the last ones resolve.
#[inline(never)]
pub(super) fn add(structure: &Structure, plan: &mut Plan, work: &Work, tasks: &[u32], split: Split) {
    let (first, last) = (work.task(tasks[0]), work.task(tasks[tasks.len() - 1]));
    let Job::Draw(node) = last.job else { return };
    let Plan { nodes, bindings, physicals, attachments: list, render_passes, .. } = plan;
    let (batch, camera) = (nodes[node.index()].batch as usize, nodes[node.index()].camera.unwrap_or(0));
    let (uses, start) = (structure.batches[batch].uses.of(&structure.uses), list.len());
    let mut opening = first.bindings.of(bindings).iter();
    for (ending, used) in last.bindings.of(bindings).iter().zip(uses) {
        if !ending.usage.is_attachment() {
            continue;
        }
        let binding = if ending.usage.resolves() { ending } else { opening.find(|it| is_opened(it)).unwrap_or(ending) };
        let physical = &physicals[binding.physical.index()];
        let slices = used.slices(&physical.extent);
        let view = slices.map_or(binding.range, |(layer, layers)| Subresources { layer, layers, ..binding.range });
        let load =
            match if binding.sliced && used.contents == Contents::Clear { used.contents } else { binding.contents } {
                Contents::Keep => Load::Load,
                Contents::Overwrite => Load::DontCare,
                Contents::Clear => Load::Clear(structure.resources[physical.resource.index()].clear),
            };
        let is_drawn = |it: &Binding| {
            (it.physical, it.range) == (ending.physical, ending.range) && it.usage.is_attachment() && it.usage.writes()
        };
        let writes_it = |&task: &u32| work.task(task).bindings.of(bindings).iter().any(is_drawn);
        let written = ending.usage.writes() || (ending.usage == Usage::Input && tasks.iter().any(writes_it));
        let store = match (written, ending.needed) {
            (false, _) => Store::None,
            (true, true) => Store::Store,
            (true, false) => Store::DontCare,
        };
        list.push(Attachment { binding: *binding, view, load, store });
    }

    let (size, area) = structure.largest_size(batch, camera);
    let (attachments, Task { secondary, multiview, .. }) = (Span::between(start, list.len()), *first);
    render_passes.push(RenderPass { attachments, size, area, multiview, split, secondary });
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
