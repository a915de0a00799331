//! Packing in time order, as an allocator would: near linear, and exact when sizes are alike.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::Item;

/// Alignment can leave a sliver beside every live resource, so only this many of the highest holes are tried.
const MOST_SEARCHED: usize = 1024;

#[derive(Default)]
pub(super) struct Sweep {
    /// The start and end of each gap below the top, by address.
    holes: Vec<(u64, u64)>,
    /// The live items by their last use.
    live: BinaryHeap<Reverse<(u32, u32)>>,
    top: u64,
}

impl Sweep {
    /// Sets the offsets of `items`, which are in order of first use. Gives the heap's size and the peak of live bytes.
    pub fn pack(&mut self, items: &mut [Item]) -> (u64, u64) {
        self.holes.clear();
        self.live.clear();
        self.top = 0;
        let (mut height, mut live_bytes, mut peak) = (0, 0, 0);
        for index in 0..items.len() {
            while let Some(&Reverse((last, dead))) = self.live.peek()
                && last < items[index].first
            {
                self.live.pop();
                let dead = &items[dead as usize];
                live_bytes -= dead.needs.bytes;
                self.free(dead.offset, dead.end());
            }
            let item = &mut items[index];
            item.offset = self.allocate(item.needs.bytes, item.needs.align);
            self.live.push(Reverse((item.last, index as u32)));
            live_bytes += item.needs.bytes;
            peak = peak.max(live_bytes);
            height = height.max(self.top);
        }
        (height, peak)
    }

    /// Takes the smallest hole that fits, or else the top.
    #[inline]
    fn allocate(&mut self, bytes: u64, align: u64) -> u64 {
        let mut best = None;
        for (index, &(start, end)) in self.holes.iter().enumerate().skip(self.holes.len().saturating_sub(MOST_SEARCHED))
        {
            let size = end - start;
            if size >= bytes
                && best.is_none_or(|(_, smallest)| size < smallest)
                && start.next_multiple_of(align) + bytes <= end
            {
                best = Some((index, size));
                if size == bytes {
                    break;
                }
            }
        }
        let (start, end) = best.map_or((self.top, u64::MAX), |(index, _)| self.holes.remove(index));
        let offset = start.next_multiple_of(align);
        match best {
            Some(_) => self.free(offset + bytes, end),
            None => self.top = offset + bytes,
        }
        self.free(start, offset);
        offset
    }

    #[inline]
    fn free(&mut self, mut start: u64, mut end: u64) {
        if start == end {
            return;
        }
        let mut index = self.holes.partition_point(|hole| hole.0 < start);
        if self.holes.get(index).is_some_and(|above| above.0 == end) {
            end = self.holes.remove(index).1;
        }
        if index > 0 && self.holes[index - 1].1 == start {
            index -= 1;
            start = self.holes.remove(index).0;
        }
        if end == self.top {
            self.top = start;
        } else {
            self.holes.insert(index, (start, end));
        }
    }
}
