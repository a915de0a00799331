//! Decides whether a task can continue the render pass that is open.

use super::tasks::{Job, Task, Work};
use crate::graph::{Binding, Contents, Layout, Plan, Split};

/// How the open render pass uses one subresource.
#[derive(Clone, Copy, Default)]
struct Mark {
    group: u32,
    layout: Layout,
    written: bool,
}

#[derive(Default)]
pub(super) struct Merger {
    marks: Vec<Mark>,
    /// Counted from 1, so that a fresh mark belongs to no group.
    group: u32,
    /// The last task, and whether its uses are marked yet. Most passes never meet a candidate.
    last: Option<(Task, bool)>,
}

impl Merger {
    pub fn reset(&mut self, work: &Work) {
        self.marks.clear();
        self.marks.resize(work.subresources, Mark::default());
        self.group = 0;
        self.last = None;
    }

    /// Why `task` cannot join the open render pass, if it cannot. If it can, its barriers move ahead of that pass.
    #[inline]
    pub fn split(&mut self, plan: &Plan, work: &Work, task: &Task) -> Option<Split> {
        let Some((last, _)) = self.last.filter(|(last, _)| last.section == task.section) else {
            return Some(Split::Boundary);
        };
        if !matches!((last.job, task.job), (Job::Draw(_), Job::Draw(_))) {
            return Some(Split::OtherWork);
        }
        let identity = |binding: &Binding| (binding.physical, binding.range, binding.usage);
        if !attachments(plan, &last).map(identity).eq(attachments(plan, task).map(identity)) {
            return Some(Split::Attachments);
        }
        if attachments(plan, task).any(|binding| binding.contents == Contents::Clear) {
            return Some(Split::Clears);
        }
        self.mark_last(plan, work);
        let mut others = task.bindings.of(&plan.bindings).iter().filter(|binding| !binding.usage.is_attachment());
        let clash = others.find(|binding| {
            work.cells(binding).map(|cell| self.marks[cell.index]).any(|mark| {
                mark.group == self.group
                    && (mark.written || binding.usage.writes() || mark.layout != binding.state.layout)
            })
        });
        clash.map(|binding| Split::Barrier(binding.physical))
    }

    /// Makes `task` the last one. If it joins, [`Merger::split`] must have allowed that.
    #[inline]
    pub fn push(&mut self, task: &Task, joins: bool) {
        self.group += u32::from(!joins);
        self.last = Some((*task, false));
    }

    fn mark_last(&mut self, plan: &Plan, work: &Work) {
        let Some((last, marked @ false)) = &mut self.last else { return };
        *marked = true;
        for binding in last.bindings.of(&plan.bindings) {
            let mark = Mark { group: self.group, layout: binding.state.layout, written: binding.usage.writes() };
            work.cells(binding).for_each(|cell| self.marks[cell.index] = mark);
        }
    }
}

#[inline]
pub(super) fn attachments<'a>(plan: &'a Plan, task: &Task) -> impl Iterator<Item = &'a Binding> + use<'a> {
    task.bindings.of(&plan.bindings).iter().filter(|binding| binding.usage.is_attachment())
}
