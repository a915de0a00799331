//! Which resource last held each byte of a heap.

use crate::graph::PhysicalId;

#[derive(Clone, Copy)]
struct Stretch {
    start: u64,
    end: u64,
    holder: PhysicalId,
}

#[derive(Default)]
pub(super) struct Occupants {
    /// Disjoint, by address.
    stretches: Vec<Stretch>,
}

impl Occupants {
    pub fn clear(&mut self) {
        self.stretches.clear();
    }

    /// Gives the bytes from `start` to `end` to `holder`, and adds those who held them to `previous`.
    #[inline]
    pub fn replace(&mut self, start: u64, end: u64, holder: PhysicalId, previous: &mut Vec<PhysicalId>) {
        let first = self.stretches.partition_point(|stretch| stretch.end <= start);
        let count = self.stretches[first..].iter().take_while(|stretch| stretch.start < end).count();
        let covered = &mut self.stretches[first..first + count];
        previous.extend(covered.iter().map(|stretch| stretch.holder));
        if let [only] = covered
            && (only.start, only.end) == (start, end)
        {
            only.holder = holder;
            return;
        }
        let below = covered.first().filter(|old| old.start < start).map(|&old| Stretch { end: start, ..old });
        let above = covered.last().filter(|old| old.end > end).map(|&old| Stretch { start: end, ..old });
        self.stretches
            .splice(first..first + count, below.into_iter().chain([Stretch { start, end, holder }]).chain(above));
    }
}
