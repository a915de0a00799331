//! Finds how much memory each transient resource needs, and from which level to which.

use super::{
    schedule::{Group, Schedule},
    tasks::Work,
};
use crate::graph::{Memory, Physical, PhysicalId, Plan, Queue, Requirements, ResourceProblem, Usage, error::Fault};

/// A transient resource that some task uses.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub physical: PhysicalId,
    pub needs: Requirements,
    /// The levels of its first and last use.
    pub first: u32,
    pub last: u32,
    /// How many bindings name it.
    pub uses: u32,
    /// Its place in a heap, once it has one.
    pub offset: u64,
}

impl Item {
    pub fn end(&self) -> u64 {
        self.offset + self.needs.bytes
    }
}

#[derive(Default)]
pub(super) struct Lifetimes {
    /// In order of first use.
    pub items: Vec<Item>,
    /// For each physical, its entry of `items`.
    item_of: Vec<u32>,
    /// For each task, its level.
    level_of: Vec<u32>,
    /// For each level, the first on the graphics queue that needs what it did.
    needed_by: Vec<u32>,
}

impl Lifetimes {
    /// The entry of `items` for a transient resource.
    #[inline]
    pub fn index_of(&self, physical: PhysicalId) -> Option<usize> {
        Some(self.item_of[physical.index()] as usize).filter(|&index| index < self.items.len())
    }

    /// Marks the multisampled images and input attachments that never leave their render pass.
    pub fn mark_fleeting(&mut self, plan: &mut Plan, work: &Work, schedule: &Schedule) {
        const UNUSED: u32 = u32::MAX;
        const LASTING: u32 = UNUSED - 1;
        let may_be = |physical: &Physical| {
            let multisampled = physical.extent.image().is_some_and(|info| info.samples > 1);
            (multisampled || physical.usages.contains(Usage::Input)) && !physical.imported
        };
        if !plan.physicals.iter().any(may_be) {
            return;
        }
        let group_of = &mut self.item_of;
        group_of.clear();
        group_of.resize(plan.physicals.len(), UNUSED);
        for (index, group) in (0..).zip(&schedule.groups) {
            for binding in schedule.bindings(group, plan, work) {
                let known = &mut group_of[binding.physical.index()];
                let stays = binding.usage.is_target() && [UNUSED, index].contains(known);
                *known = if stays { index } else { LASTING };
            }
        }
        let fleeting = plan.physicals.iter_mut().zip(&*group_of).filter(|(it, group)| may_be(it) && **group < LASTING);
        fleeting.for_each(|(physical, _)| physical.usages.set_fleeting());
    }

    /// A level's barriers come ahead of all of its tasks, so whatever any of them uses is live throughout.
    pub fn find(
        &mut self,
        plan: &Plan,
        work: &Work,
        schedule: &Schedule,
        memory: &mut dyn Memory,
    ) -> Result<(), Fault> {
        self.items.clear();
        self.item_of.clear();
        self.item_of.resize(plan.physicals.len(), u32::MAX);
        for group in &schedule.groups {
            for binding in schedule.bindings(group, plan, work) {
                let id = binding.physical;
                let physical = &plan.physicals[id.index()];
                if let Some(item) = self.items.get_mut(self.item_of[id.index()] as usize) {
                    (item.last, item.uses) = (group.level, item.uses + 1);
                } else if !physical.imported {
                    let is_same = |it: &Physical| it.usages == physical.usages && it.extent == physical.extent;
                    let needs = match self.items.last() {
                        Some(last) if is_same(&plan.physicals[last.physical.index()]) => last.needs,
                        _ => ask(memory, physical)?,
                    };
                    self.item_of[id.index()] = self.items.len() as u32;
                    let (first, last) = (group.level, group.level);
                    self.items.push(Item { physical: id, needs, first, last, uses: 1, offset: 0 });
                }
            }
        }
        Ok(())
    }

    /// Keeps what another queue uses alive until the graphics queue has a reason of its own to wait for that. Were the
    /// memory shared any sooner, the graphics queue would have to stop for it.
    pub fn cover_overlap(&mut self, plan: &Plan, work: &Work, schedule: &Schedule) {
        let levels = schedule.groups.last().map_or(0, |group| group.level + 1);
        self.level_of.resize(work.graph.node_count(), 0);
        for group in &schedule.groups {
            group.tasks.of(&schedule.order).iter().for_each(|&task| self.level_of[task as usize] = group.level);
        }
        self.needed_by.clear();
        self.needed_by.resize(levels as usize, levels);
        for edge in work.graph.raw_edges().iter().filter(|edge| work.graph[edge.target()].queue == Queue::Graphics) {
            let first = &mut self.needed_by[self.level_of[edge.source().index()] as usize];
            *first = self.level_of[edge.target().index()].min(*first);
        }

        // Waiting for one level of a queue is waiting for all before it.
        let mut finished_by = [levels; Queue::ALL.len()];
        for group @ &Group { queue, level, .. } in schedule.groups.iter().rev().filter(|it| it.queue != Queue::Graphics)
        {
            let finished_by = &mut finished_by[queue as usize];
            *finished_by = self.needed_by[level as usize].min(*finished_by);
            for binding in schedule.bindings(group, plan, work) {
                if let Some(index) = self.index_of(binding.physical) {
                    self.items[index].last = self.items[index].last.max(*finished_by - 1);
                }
            }
        }
    }
}

#[inline(never)]
fn ask(memory: &mut dyn Memory, physical: &Physical) -> Result<Requirements, Fault> {
    let needs = memory.requirements(&physical.extent, physical.usages);
    let needs = needs.map_err(|reason| Fault::Resource(physical.resource, ResourceProblem::Unsupported(reason)))?;
    Ok(Requirements { bytes: needs.bytes.max(1), align: needs.align.max(1), ..needs })
}
