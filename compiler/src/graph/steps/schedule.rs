//! Orders the tasks and groups them into render passes.
//!
//! Declared order stands, since authors keep lifetimes short by it, except that a task moves up when that lets it
//! join the open render pass.

use petgraph::{Direction, graph::NodeIndex};

use super::{Structure, merge::Merger, tasks::Work};
use crate::graph::{Binding, Plan, Queue, Span, Split};

/// Tasks that stay together: a render pass, or one task of another kind.
#[derive(Clone, Copy)]
pub(super) struct Group {
    /// In [`Schedule::order`].
    pub tasks: Span,
    pub split: Split,
    /// Those of its tasks.
    pub section: u32,
    pub queue: Queue,
    /// Neighbouring groups with the same level run behind one batch of barriers.
    pub level: u32,
}

#[derive(Default)]
pub(super) struct Schedule {
    pub order: Vec<u32>,
    pub groups: Vec<Group>,
    /// Whether each task is in `order`.
    scheduled: Vec<bool>,
    /// For shuffling: how many others each task still waits for, and the tasks that wait for none.
    waiting: Vec<u32>,
    ready: Vec<u32>,
    merger: Merger,
}

impl Schedule {
    pub fn build(&mut self, structure: &Structure, plan: &Plan, work: &Work) {
        let count = work.graph.node_count() as u32;
        self.order.clear();
        self.groups.clear();
        self.merger.reset();
        self.scheduled.clear();
        self.scheduled.resize(count as usize, false);
        match structure.setting.options.shuffle {
            _ if structure.setting.options.reference => {
                (0..count).for_each(|task| self.append(work, task, Some(Split::Reference)))
            }
            Some(seed) => self.shuffle(plan, work, seed),
            None => self.in_declared_order(plan, work),
        }
    }

    /// The groups of each level in turn.
    pub fn levels(&self) -> impl Iterator<Item = &[Group]> {
        self.groups.chunk_by(|a, b| a.level == b.level)
    }

    /// All that a group's tasks use.
    #[inline]
    pub fn bindings<'a>(&'a self, group: &Group, plan: &'a Plan, work: &'a Work) -> impl Iterator<Item = &'a Binding> {
        group.tasks.of(&self.order).iter().flat_map(|&task| work.task(task).bindings.of(&plan.bindings))
    }

    /// Finds again why each group does not continue the one before it, after they have been reordered.
    pub fn explain_splits(&mut self, plan: &Plan, work: &Work) {
        self.merger.reset();
        for group in &mut self.groups {
            for (position, &task) in group.tasks.of(&self.order).iter().enumerate() {
                if let (Some(split), 0) = (self.merger.split(plan, work, work.task(task)), position) {
                    group.split = split;
                }
                self.merger.push(task, position > 0);
            }
        }
    }

    fn in_declared_order(&mut self, plan: &Plan, work: &Work) {
        for mut task in 0..self.scheduled.len() as u32 {
            if self.scheduled[task as usize] {
                continue;
            }
            let split = self.merger.split(plan, work, work.task(task));
            self.append(work, task, split);
            while let Some(follower) = work.task(task).follower
                && self.is_ready(work, follower)
                && self.merger.split(plan, work, work.task(follower)).is_none()
            {
                self.append(work, follower, None);
                task = follower;
            }
        }
    }

    #[inline]
    fn is_ready(&self, work: &Work, task: u32) -> bool {
        let mut earlier = work.graph.neighbors_directed(NodeIndex::new(task as usize), Direction::Incoming);
        earlier.all(|earlier| self.scheduled[earlier.index()])
    }

    fn shuffle(&mut self, plan: &Plan, work: &Work, seed: u64) {
        let (mut random, count) = (fastrand::Rng::with_seed(seed), self.scheduled.len());
        self.waiting.clear();
        self.waiting.resize(count, 0);
        self.ready.clear();
        work.graph.raw_edges().iter().for_each(|edge| self.waiting[edge.target().index()] += 1);
        while self.order.len() < count {
            if self.ready.is_empty() {
                let start = self.order.len() as u32;
                let section = work.task(start).section;
                let tasks = (start..count as u32).take_while(|&task| work.task(task).section == section);
                self.ready.extend(tasks.filter(|&task| self.waiting[task as usize] == 0));
            }
            // A u32 gives the same schedule on every platform.
            let task = self.ready.swap_remove(random.u32(..self.ready.len() as u32) as usize);
            let split = self.merger.split(plan, work, work.task(task));
            self.append(work, task, split);
            for next in work.graph.neighbors(NodeIndex::new(task as usize)) {
                self.waiting[next.index()] -= 1;
                if self.waiting[next.index()] == 0 && work.graph[next].section == work.task(task).section {
                    self.ready.push(next.index() as u32);
                }
            }
        }
    }

    #[inline]
    fn append(&mut self, work: &Work, task: u32, split: Option<Split>) {
        self.merger.push(task, split.is_none());
        match (split, self.groups.last_mut()) {
            (None, Some(open)) => open.tasks.len += 1,
            _ => self.groups.push(Group {
                tasks: Span { start: self.order.len() as u32, len: 1 },
                split: split.unwrap_or(Split::Boundary),
                section: work.task(task).section,
                queue: work.task(task).queue,
                level: self.groups.len() as u32,
            }),
        }
        self.order.push(task);
        self.scheduled[task as usize] = true;
    }
}
