//! Orders the tasks and groups them into render passes.
//!
//! Declared order stands, since authors keep lifetimes short by it, except that a task moves up when that lets it
//! join the open render pass.

use petgraph::graph::NodeIndex;

use super::{
    Structure,
    merge::Merger,
    tasks::{Job, Work},
};
use crate::graph::{Plan, Span, Split};

/// Tasks that run behind one batch of barriers: a render pass, or one task of another kind.
#[derive(Clone, Copy)]
pub(super) struct Group {
    /// In [`Schedule::order`].
    pub tasks: Span,
    pub split: Split,
}

const SCHEDULED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Schedule {
    pub order: Vec<u32>,
    pub groups: Vec<Group>,
    /// For each task, how many others it still waits for.
    waiting: Vec<u32>,
    ready: Vec<u32>,
    merger: Merger,
}

impl Schedule {
    pub fn build(&mut self, structure: &Structure, plan: &Plan, work: &Work) {
        let count = work.graph.node_count() as u32;
        self.order.clear();
        self.groups.clear();
        self.merger.reset(work);
        if structure.options.reference {
            (0..count).for_each(|task| self.append(work, task, Some(Split::Reference)));
            return;
        }
        self.waiting.clear();
        self.waiting.resize(count as usize, 0);
        work.graph.raw_edges().iter().for_each(|edge| self.waiting[edge.target().index()] += 1);
        match structure.options.shuffle {
            Some(seed) => self.shuffle(plan, work, seed),
            None => self.in_declared_order(plan, work),
        }
    }

    fn in_declared_order(&mut self, plan: &Plan, work: &Work) {
        for first in 0..self.waiting.len() as u32 {
            if self.waiting[first as usize] == SCHEDULED {
                continue;
            }
            let mut next = Some((first, self.merger.split(plan, work, work.task(first))));
            while let Some((task, split)) = next {
                self.ready.clear();
                self.append(work, task, split);
                self.release(work, task);
                // A task with the same attachments depends on this one, so it can only just have become ready.
                let draws = matches!(work.task(task).job, Job::Draw(_));
                let mut candidates = self.ready.iter().filter(|_| draws);
                let joiner = candidates.find(|&&other| self.merger.split(plan, work, work.task(other)).is_none());
                next = joiner.map(|&other| (other, None));
            }
        }
    }

    fn shuffle(&mut self, plan: &Plan, work: &Work, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        self.ready.clear();
        while self.order.len() < self.waiting.len() {
            if self.ready.is_empty() {
                let start = self.order.len() as u32;
                let section = work.task(start).section;
                let tasks = (start..self.waiting.len() as u32).take_while(|&task| work.task(task).section == section);
                self.ready.extend(tasks.filter(|&task| self.waiting[task as usize] == 0));
            }
            // A u32 gives the same schedule on every platform.
            let task = self.ready.swap_remove(random.u32(..self.ready.len() as u32) as usize);
            let split = self.merger.split(plan, work, work.task(task));
            self.append(work, task, split);
            self.release(work, task);
        }
    }

    #[inline]
    fn append(&mut self, work: &Work, task: u32, split: Option<Split>) {
        self.merger.push(work.task(task), split.is_none());
        match (split, self.groups.last_mut()) {
            (None, Some(open)) => open.tasks.len += 1,
            _ => self.groups.push(Group {
                tasks: Span { start: self.order.len() as u32, len: 1 },
                split: split.unwrap_or(Split::Boundary),
            }),
        }
        self.order.push(task);
    }

    /// Adds the tasks of the same section that waited only for this one to `ready`.
    #[inline]
    fn release(&mut self, work: &Work, task: u32) {
        self.waiting[task as usize] = SCHEDULED;
        for next in work.graph.neighbors(NodeIndex::new(task as usize)) {
            self.waiting[next.index()] -= 1;
            if self.waiting[next.index()] == 0 && work.graph[next].section == work.task(task).section {
                self.ready.push(next.index() as u32);
            }
        }
    }
}
