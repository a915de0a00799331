//! Packing in time order, as an allocator would: linear, and exact when sizes are alike.

use super::{Item, gaps::Gaps};

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Sweep {
    gaps: Gaps,
    /// Linked lists of the allocations that are last used at the same time: the head for each time, and each one's next.
    dying: Vec<u32>,
    next_dying: Vec<u32>,
}

impl Sweep {
    /// Sets the offsets of `items`, which are in order of first use. Gives the heap's size and the peak of live bytes.
    pub fn pack(&mut self, items: &mut [Item]) -> (u64, u64) {
        let [start, end] = [items.first(), items.last()].map(|item| item.map_or(0, |item| item.first));
        self.gaps.clear();
        self.dying.clear();
        self.dying.resize((end - start) as usize, NONE);
        self.next_dying.resize(items.len() + 1, NONE);
        let (mut height, mut live_bytes, mut peak, mut now) = (0, 0, 0, start);
        for item in items {
            for time in std::mem::replace(&mut now, item.first)..item.first {
                let mut dead = self.dying[(time - start) as usize];
                while dead != NONE {
                    live_bytes -= self.gaps.free(dead);
                    dead = self.next_dying[dead as usize];
                }
            }
            let allocation;
            (allocation, item.offset) = self.gaps.allocate(item.needs.bytes, item.needs.align);
            // What outlives the last item's first use never has to be freed.
            let head = self.dying.get_mut((item.last - start) as usize);
            self.next_dying[allocation as usize] = head.map_or(NONE, |head| std::mem::replace(head, allocation));
            live_bytes += item.needs.bytes;
            peak = peak.max(live_bytes);
            height = height.max(item.end());
        }
        (height, peak)
    }
}
