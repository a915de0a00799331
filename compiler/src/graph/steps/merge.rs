//! Decides whether a task can continue the render pass that is open.

use super::{
    marks::Marks,
    tasks::{Job, Task, Work},
};
use crate::graph::{Binding, Contents, ImageKind, Layout, PhysicalId, Plan, Split, Subresources, Usage};

#[derive(Default)]
pub(super) struct Merger {
    /// What the open render pass uses.
    marks: Marks,
    /// The last task, and whether its uses are marked yet. Most passes never meet a candidate.
    last: Option<(u32, bool)>,
}

impl Merger {
    pub fn reset(&mut self) {
        self.marks.reset();
        self.last = None;
    }

    /// Why `task` cannot join the open render pass, if it cannot. If it can, its barriers move ahead of that pass.
    #[inline]
    pub fn split(&mut self, plan: &Plan, work: &Work, task: &Task) -> Option<Split> {
        let Some(last) = self.last.map(|(last, _)| work.task(last)).filter(|last| last.section == task.section) else {
            return Some(Split::Boundary);
        };
        if !matches!((last.job, task.job), (Job::Draw(_), Job::Draw(_))) {
            return Some(Split::OtherWork);
        }
        let is_volume = |it: &Binding| {
            plan.physicals[it.physical.index()].extent.image().is_some_and(|it| it.kind == ImageKind::D3)
        };
        // Bindings do not say which slices of a volume are drawn, or at which size a pass with no target draws.
        if !have_same_targets(plan, last, task)
            || last.multiview != task.multiview
            || attachments(plan, task).any(is_volume)
            || !attachments(plan, task).any(|binding| binding.usage.is_target())
        {
            return Some(Split::Attachments);
        }
        // Samples are resolved when the render pass ends, and by then a later pass has drawn over them.
        let resolved = attachments(plan, last).any(|binding| binding.usage.resolves());
        if resolved && !attachments(plan, last).map(identity).eq(attachments(plan, task).map(identity)) {
            return Some(Split::Resolves);
        }
        if attachments(plan, task).any(|binding| binding.contents == Contents::Clear) {
            return Some(Split::Clears);
        }
        if last.secondary || task.secondary {
            return Some(Split::Secondary);
        }
        self.mark_last(plan, work);
        let is_new = |binding: &&Binding| !binding.usage.is_attachment() || (binding.usage.resolves() && !resolved);
        let mut others = task.bindings.of(&plan.bindings).iter().filter(is_new);
        others.find(|binding| self.marks.clashes(work, binding)).map(|binding| Split::Barrier(binding.physical))
    }

    /// Makes `task` the last one. If it joins, [`Merger::split`] must have allowed that.
    #[inline]
    pub fn push(&mut self, task: u32, joins: bool) {
        if !joins {
            self.marks.forget();
        }
        self.last = Some((task, false));
    }

    fn mark_last(&mut self, plan: &Plan, work: &Work) {
        let Some((last, marked @ false)) = &mut self.last else { return };
        *marked = true;
        work.task(*last).bindings.of(&plan.bindings).iter().for_each(|binding| self.marks.add(work, binding));
    }
}

/// Whether they have the same attachments, but for those that are resolved into.
#[inline]
fn have_same_targets(plan: &Plan, first: &Task, second: &Task) -> bool {
    let (mut first, mut second) = (first.bindings.of(&plan.bindings).iter(), second.bindings.of(&plan.bindings).iter());
    loop {
        match (first.find(|binding| is_opened(binding)), second.find(|binding| is_opened(binding))) {
            (Some(one), Some(other)) if identity(one) == identity(other) => {}
            (one, other) => return one.is_none() && other.is_none(),
        }
    }
}

/// Whether it is an attachment from the start of its render pass.
#[inline]
pub(super) fn is_opened(binding: &Binding) -> bool {
    binding.usage.is_attachment() && !binding.usage.resolves()
}

/// What two passes must agree on to share an attachment. One may draw to what the other has as an input.
#[inline]
fn identity(binding: &Binding) -> (PhysicalId, Subresources, Usage) {
    let is_local = binding.state.layout == Layout::RENDERING_LOCAL_READ;
    (binding.physical, binding.range, if is_local { Usage::Input } else { binding.usage })
}

#[inline]
pub(super) fn attachments<'a>(plan: &'a Plan, task: &Task) -> impl Iterator<Item = &'a Binding> + use<'a> {
    task.bindings.of(&plan.bindings).iter().filter(|binding| binding.usage.is_attachment())
}
