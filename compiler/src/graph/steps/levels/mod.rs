//! Gathers groups that do not depend on each other into levels, each of which runs behind one batch of barriers.
//!
//! It works backwards. The last group that has no level yet starts one, and is joined by each earlier group whose
//! results are not needed before then. So a pass runs as late as its readers allow, and a frame has about as many
//! levels as its longest chain has passes. Groups move whole, so no render pass is split.
//!
//! ```text
//! declared:  shadow, depth, occlusion (reads depth), light (reads shadow and occlusion)
//! levels:    depth | shadow, occlusion | light
//! ```
//!
//! Nothing moves past work for another queue, or past the first pass that needs such work. What an author declares
//! between those two is what they mean to overlap with it.

mod budget;

use petgraph::{Direction, graph::NodeIndex};

use super::{
    lifetimes::Lifetimes,
    marks::Marks,
    schedule::{Group, Schedule},
    tasks::{Link, Work},
};
use crate::graph::Plan;

/// How many groups one may move past. Testing a move takes time in proportion to its length.
const FARTHEST_MOVE: usize = 128;

/// How many groups may be turned away from one level for want of memory before it is closed.
const MOST_REFUSALS: u32 = 8;

#[derive(Clone, Copy, Default)]
struct Progress {
    /// How many of its edges lead to groups that have no level yet.
    unplaced_successors: u32,
    /// The first group that may share a level with it.
    floor: u32,
    /// Whether a barrier has to stand between it and the group before.
    follows_hazard: bool,
    placed: bool,
}

#[derive(Default)]
pub(super) struct Levels {
    group_of: Vec<u32>,
    progress: Vec<Progress>,
    /// A bit for each group that has no level, but whose successors all do.
    ready: Vec<u64>,
    /// The groups from last to first, with levels counted from the end.
    placed: Vec<Group>,
    marks: Marks,
    budget: budget::Budget,
}

impl Levels {
    /// Reorders the groups, each of which starts as a level of its own. Gives whether any now share one.
    pub fn gather(&mut self, plan: &Plan, work: &Work, schedule: &mut Schedule, lifetimes: &Lifetimes) -> bool {
        self.read_edges(work, schedule);
        if self.progress.iter().skip(1).all(|progress| progress.follows_hazard) {
            return false;
        }
        self.find_floors_and_ready(schedule);
        self.marks.reset();
        self.placed.clear();
        self.budget.reset(lifetimes, schedule.groups.len());
        let (mut level, mut moved) = (0, false);
        for anchor in (0..schedule.groups.len()).rev() {
            if self.progress[anchor].placed {
                continue;
            }
            let bindings = |group: usize| schedule.bindings(&schedule.groups[group], plan, work);
            self.marks.forget();
            bindings(anchor).for_each(|binding| {
                self.marks.add(work, binding);
                self.budget.stay(lifetimes, binding);
            });
            self.place(work, schedule, anchor, level);

            let floor = (self.progress[anchor].floor as usize).max(anchor.saturating_sub(FARTHEST_MOVE));
            let (mut end, mut refusals) = (anchor, 0);
            while refusals < MOST_REFUSALS
                && let Some(group) = self.last_ready(floor, end)
            {
                end = group;
                if bindings(group).any(|binding| self.marks.clashes(work, binding)) {
                    continue;
                }
                if self.budget.postpone(lifetimes, bindings(group), group, anchor) {
                    bindings(group).for_each(|binding| self.marks.add(work, binding));
                    moved |= self.placed.len() + group + 1 != schedule.groups.len();
                    self.place(work, schedule, group, level);
                } else {
                    refusals += 1;
                }
            }
            level += 1;
        }

        let shared = (level as usize) < schedule.groups.len();
        if shared {
            schedule.groups.clear();
            schedule.groups.extend(self.placed.iter().rev().map(|&it| Group { level: level - 1 - it.level, ..it }));
        }
        if moved {
            schedule.explain_splits(plan, work);
        }
        shared
    }

    fn read_edges(&mut self, work: &Work, schedule: &Schedule) {
        self.group_of.resize(work.graph.node_count(), 0);
        for (index, group) in (0..).zip(&schedule.groups) {
            group.tasks.of(&schedule.order).iter().for_each(|&task| self.group_of[task as usize] = index);
        }
        self.progress.clear();
        self.progress.resize(schedule.groups.len(), Progress::default());
        for edge in work.graph.raw_edges() {
            let [from, to] = [edge.source(), edge.target()].map(|task| self.group_of[task.index()] as usize);
            self.progress[from].unplaced_successors += u32::from(from != to);
            self.progress[to].follows_hazard |= from + 1 == to && edge.weight == Link::Hazard;
            if schedule.groups[from].queue != schedule.groups[to].queue {
                self.progress[to].floor = to as u32;
            }
        }
    }

    fn find_floors_and_ready(&mut self, schedule: &Schedule) {
        self.ready.clear();
        self.ready.resize(schedule.groups.len().div_ceil(64), 0);
        let (mut floor, mut place) = (0, None);
        for (index, (group, progress)) in schedule.groups.iter().zip(&mut self.progress).enumerate() {
            let here = Some((group.section, group.queue));
            floor = if std::mem::replace(&mut place, here) == here { progress.floor.max(floor) } else { index as u32 };
            progress.floor = floor;
            self.ready[index / 64] |= u64::from(progress.unplaced_successors == 0) << (index % 64);
        }
    }

    #[inline]
    fn place(&mut self, work: &Work, schedule: &Schedule, index: usize, level: u32) {
        let group = schedule.groups[index];
        self.placed.push(Group { level, ..group });
        self.progress[index].placed = true;
        self.ready[index / 64] &= !(1 << (index % 64));
        for &task in group.tasks.of(&schedule.order) {
            for earlier in work.graph.neighbors_directed(NodeIndex::new(task as usize), Direction::Incoming) {
                let earlier = self.group_of[earlier.index()] as usize;
                if earlier != index {
                    let left = &mut self.progress[earlier].unplaced_successors;
                    *left -= 1;
                    self.ready[earlier / 64] |= u64::from(*left == 0) << (earlier % 64);
                }
            }
        }
    }

    /// The last ready group from `floor` up to, but not including, `end`.
    #[inline]
    fn last_ready(&self, floor: usize, mut end: usize) -> Option<usize> {
        while end > floor {
            let last = end - 1;
            let below = self.ready[last / 64] << (63 - last % 64);
            if below != 0 {
                return Some(last - below.leading_zeros() as usize).filter(|&group| group >= floor);
            }
            end = last / 64 * 64;
        }
        None
    }
}
