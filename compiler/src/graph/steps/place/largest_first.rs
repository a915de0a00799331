//! Packing with hindsight: large resources first, each at the lowest offset that is free for its whole life.

use std::cmp::Reverse;

use super::Item;

/// The search is quadratic, so a frame with more resources keeps the sweep's packing.
const MOST_ITEMS: usize = 512;

/// Orders to try, each of which wins on some frames.
const PRIORITIES: [fn(&Item) -> u64; 3] = [
    |item| item.needs.bytes,
    |item| item.needs.bytes.saturating_mul(u64::from(item.last - item.first) + 1),
    |item| u64::from(item.last - item.first),
];

#[derive(Default)]
pub(super) struct LargestFirst {
    order: Vec<u32>,
    /// Each placed item's index and its copy with the trial offset, by offset.
    placed: Vec<(u32, Item)>,
}

impl LargestFirst {
    /// Replaces the offsets of `items` if that makes the heap smaller than `height`. `peak` cannot be beaten.
    pub fn improve(&mut self, items: &mut [Item], mut height: u64, peak: u64) {
        for priority in PRIORITIES {
            if items.len() > MOST_ITEMS || height <= peak + peak / 100 {
                return;
            }
            if let Some(lower) = self.attempt(items, priority, height) {
                height = lower;
                self.placed.iter().for_each(|(index, trial)| items[*index as usize].offset = trial.offset);
            }
        }
    }

    fn attempt(&mut self, items: &[Item], priority: fn(&Item) -> u64, to_beat: u64) -> Option<u64> {
        self.order.clear();
        self.order.extend(0..items.len() as u32);
        self.order.sort_unstable_by_key(|&index| (Reverse(priority(&items[index as usize])), index));
        self.placed.clear();
        let mut height = 0;
        for &index in &self.order {
            let mut item = Item { offset: 0, ..items[index as usize] };
            for (_, other) in &self.placed {
                if item.end() <= other.offset {
                    break;
                }
                if other.first <= item.last && item.first <= other.last {
                    item.offset = item.offset.max(other.end().next_multiple_of(item.needs.align));
                }
            }
            height = height.max(item.end());
            if height >= to_beat {
                return None;
            }
            self.placed.insert(self.placed.partition_point(|(_, other)| other.offset < item.offset), (index, item));
        }
        Some(height)
    }
}
