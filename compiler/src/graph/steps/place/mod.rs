//! Finds each transient resource's lifetime and gives it a place in a heap.

mod gaps;
mod largest_first;
mod occupants;
mod sweep;

use super::{Structure, schedule::Schedule, tasks::Work};
use crate::graph::{Heap, Memory, PhysicalId, Placement, Plan, Requirements, ResourceProblem, Span, error::Fault};

/// A resource to place.
#[derive(Clone, Copy)]
struct Item {
    physical: PhysicalId,
    needs: Requirements,
    first: u32,
    last: u32,
    offset: u64,
}

impl Item {
    fn end(&self) -> u64 {
        self.offset + self.needs.bytes
    }
}

#[derive(Default)]
pub(super) struct Placer {
    /// For each physical, its entry of `items`.
    item_of: Vec<u32>,
    /// In order of first use.
    items: Vec<Item>,
    sweep: sweep::Sweep,
    largest_first: largest_first::LargestFirst,
    occupants: occupants::Occupants,
    /// For each physical, its part of `predecessors`.
    spans: Vec<Span>,
    predecessors: Vec<PhysicalId>,
}

impl Placer {
    /// The resources that last held any of this one's memory.
    #[inline]
    pub fn predecessors(&self, physical: PhysicalId) -> &[PhysicalId] {
        self.spans[physical.index()].of(&self.predecessors)
    }

    pub fn place(
        &mut self,
        structure: &Structure,
        plan: &mut Plan,
        work: &Work,
        schedule: &Schedule,
        memory: &mut dyn Memory,
    ) -> Result<(), Fault> {
        self.find_lifetimes(plan, work, schedule, memory)?;
        plan.estimated = structure.memory == 0;
        plan.heaps.clear();
        self.spans.clear();
        self.spans.resize(plan.physicals.len(), Span::default());
        self.predecessors.clear();

        let mut items = std::mem::take(&mut self.items);
        let kind = |item: &Item| (item.needs.class, item.needs.dedicated);
        if !items.is_sorted_by_key(kind) {
            items.sort_unstable_by_key(|item| (kind(item), item.first, item.physical));
        }
        for class in items.chunk_by_mut(|a, b| kind(a) == kind(b) && !a.needs.dedicated) {
            self.fill_heaps(plan, class, structure.options.reference, memory.max_heap_bytes());
        }
        self.items = items;
        Ok(())
    }

    fn find_lifetimes(
        &mut self,
        plan: &Plan,
        work: &Work,
        schedule: &Schedule,
        memory: &mut dyn Memory,
    ) -> Result<(), Fault> {
        self.items.clear();
        self.item_of.clear();
        self.item_of.resize(plan.physicals.len(), u32::MAX);
        let mut asked = None;
        // Barriers move ahead of a whole render pass, so everything in one is live throughout.
        for (time, group) in (0..).zip(&schedule.groups) {
            for binding in
                group.tasks.of(&schedule.order).iter().flat_map(|&t| work.task(t).bindings.of(&plan.bindings))
            {
                let id = binding.physical;
                let physical = &plan.physicals[id.index()];
                if let Some(item) = self.items.get_mut(self.item_of[id.index()] as usize) {
                    item.last = time;
                } else if !physical.imported {
                    let question = (physical.extent, physical.usages);
                    let needs = match asked {
                        Some((same, needs)) if same == question => needs,
                        _ => memory.requirements(&physical.extent, physical.usages).map_err(|reason| {
                            Fault::Resource(physical.resource, ResourceProblem::Unsupported(reason))
                        })?,
                    };
                    asked = Some((question, needs));
                    let needs = Requirements { bytes: needs.bytes.max(1), align: needs.align.max(1), ..needs };
                    self.item_of[id.index()] = self.items.len() as u32;
                    self.items.push(Item { physical: id, needs, first: time, last: time, offset: 0 });
                }
            }
        }
        Ok(())
    }

    /// Packs one class. Whatever ends past the largest heap is packed again into another.
    fn fill_heaps(&mut self, plan: &mut Plan, mut items: &mut [Item], unaliased: bool, max_heap: u64) {
        while !items.is_empty() {
            self.pack(items, unaliased);
            let overflows = |item: &Item| item.offset > 0 && item.end() > max_heap;
            if items.iter().any(overflows) {
                items.sort_unstable_by_key(|item| (overflows(item), item.first, item.physical));
            }
            let (placed, rest) = items.split_at_mut(items.partition_point(|item| !overflows(item)));
            self.add_heap(plan, placed);
            items = rest;
        }
    }

    fn pack(&mut self, items: &mut [Item], unaliased: bool) {
        if unaliased {
            items.iter_mut().fold(0, |end: u64, item| {
                item.offset = end.next_multiple_of(item.needs.align);
                item.end()
            });
            return;
        }
        let (height, peak) = self.sweep.pack(items);
        self.largest_first.improve(items, height, peak);
    }

    fn add_heap(&mut self, plan: &mut Plan, items: &[Item]) {
        let Requirements { class, dedicated, .. } = items[0].needs;
        let mut heap = Heap { bytes: 0, align: 1, class, dedicated };
        self.occupants.clear();
        for item in items {
            heap.bytes = heap.bytes.max(item.end());
            heap.align = heap.align.max(item.needs.align);
            let Item { physical, needs, first, last, offset } = *item;
            plan.physicals[physical.index()].placement =
                Some(Placement { heap: plan.heaps.len() as u32, offset, needs, first, last });
            let start = self.predecessors.len();
            self.occupants.replace(offset, item.end(), physical, &mut self.predecessors);
            self.spans[physical.index()] = Span::between(start, self.predecessors.len());
        }
        plan.heaps.push(heap);
    }
}
