//! Keeps levels from costing memory.
//!
//! Passes of one level cannot share memory, and a pass that runs later keeps its inputs alive for longer. So this
//! follows the bytes that are live at each group's declared place, and refuses a move that would raise their peak.

use crate::graph::{Binding, steps::lifetimes::Lifetimes};

/// The peak may rise by one part in this many, so that a few small buffers do not cost a level.
const SLACK: i64 = 100;

#[derive(Clone, Copy)]
struct Usage {
    /// The place up to which the resource is counted as live.
    last: u32,
    /// How many of its bindings are in groups that have no level yet.
    unplaced: u32,
}

#[derive(Default)]
pub(super) struct Budget {
    /// One for each of the lifetimes' items.
    usages: Vec<Usage>,
    places: usize,
    /// The bytes that are live at each place. Empty until a group asks to move.
    live: Vec<i64>,
    most: i64,
    /// What a move adds to the live bytes from each place on, and the usages from before it.
    changes: Vec<i64>,
    undo: Vec<(usize, Usage)>,
}

impl Budget {
    pub fn reset(&mut self, lifetimes: &Lifetimes, places: usize) {
        self.usages.clear();
        self.usages.extend(lifetimes.items.iter().map(|item| Usage { last: item.last, unplaced: item.uses }));
        self.places = places;
        self.live.clear();
    }

    /// Notes a binding of a group that stays where it is.
    #[inline]
    pub fn stay(&mut self, lifetimes: &Lifetimes, binding: &Binding) {
        if let Some(index) = lifetimes.index_of(binding.physical) {
            self.usages[index].unplaced -= 1;
        }
    }

    /// Moves the group with these bindings to a later place, if that fits.
    pub fn postpone<'a>(
        &mut self,
        lifetimes: &Lifetimes,
        bindings: impl Iterator<Item = &'a Binding>,
        from: usize,
        to: usize,
    ) -> bool {
        if self.live.is_empty() {
            self.count_live(lifetimes);
        }
        self.changes.clear();
        self.changes.resize(to - from + 1, 0);
        self.undo.clear();
        for index in bindings.filter_map(|binding| lifetimes.index_of(binding.physical)) {
            let (usage, bytes) = (&mut self.usages[index], lifetimes.items[index].needs.bytes as i64);
            self.undo.push((index, *usage));
            if (usage.last as usize) < to {
                self.changes[usage.last as usize + 1 - from] += bytes;
                usage.last = to as u32;
            }
            usage.unplaced -= 1;
            // This is its first use, so it now starts later.
            if usage.unplaced == 0 {
                self.changes[0] -= bytes;
                self.changes[to - from] += bytes;
            }
        }

        let (live, mut change) = (&mut self.live[from..=to], 0);
        for (after, before) in self.changes.iter_mut().zip(&*live) {
            change += *after;
            *after = before + change;
        }
        let fits = self.changes.iter().all(|&bytes| bytes <= self.most);
        if fits {
            live.copy_from_slice(&self.changes);
        } else {
            self.undo.iter().rev().for_each(|&(index, usage)| self.usages[index] = usage);
        }
        fits
    }

    fn count_live(&mut self, lifetimes: &Lifetimes) {
        self.live.resize(self.places + 1, 0);
        for item in &lifetimes.items {
            self.live[item.first as usize] += item.needs.bytes as i64;
            self.live[item.last as usize + 1] -= item.needs.bytes as i64;
        }
        let (mut sum, mut peak) = (0, 0);
        for bytes in &mut self.live {
            sum += *bytes;
            (*bytes, peak) = (sum, peak.max(sum));
        }
        self.most = peak + peak / SLACK;
    }
}
