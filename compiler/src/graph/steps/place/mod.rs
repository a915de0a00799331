//! Gives each transient resource a place in a heap, where none that is live at the same time has one.

mod gaps;
mod largest_first;
mod occupants;
mod sweep;

use super::{Structure, lifetimes::Item};
use crate::graph::{Heap, PhysicalId, Placement, Plan, Requirements, Span};

#[derive(Default)]
pub(super) struct Placer {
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

    /// `items` are in order of first use, and are left in another.
    pub fn place(&mut self, structure: &Structure, plan: &mut Plan, items: &mut [Item], max_heap: u64) {
        plan.estimated = structure.setting.memory == 0;
        plan.heaps.clear();
        self.spans.clear();
        self.spans.resize(plan.physicals.len(), Span::default());
        self.predecessors.clear();

        let kind = |item: &Item| (item.needs.class, item.needs.dedicated);
        if !items.is_sorted_by_key(kind) {
            items.sort_unstable_by_key(|item| (kind(item), item.first, item.physical));
        }
        for class in items.chunk_by_mut(|a, b| kind(a) == kind(b) && !a.needs.dedicated) {
            self.fill_heaps(plan, class, structure.setting.options.reference, max_heap);
        }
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
            let Item { physical, needs, first, last, offset, .. } = *item;
            plan.physicals[physical.index()].placement =
                Some(Placement { heap: plan.heaps.len() as u32, offset, needs, first, last });
            let start = self.predecessors.len();
            self.occupants.replace(offset, item.end(), physical, &mut self.predecessors);
            self.spans[physical.index()] = Span::between(start, self.predecessors.len());
        }
        plan.heaps.push(heap);
    }
}
