//! Which resource last held each byte of a heap.

use crate::graph::PhysicalId;

#[derive(Clone, Copy)]
struct Stretch {
    start: u64,
    end: u64,
    holder: PhysicalId,
}

/// A block with more stretches is split, so that an insertion never has many to move.
const BLOCK: usize = 64;

#[derive(Default)]
pub(super) struct Occupants {
    /// Disjoint stretches, by address. No block is empty.
    blocks: Vec<Vec<Stretch>>,
    spare: Vec<Vec<Stretch>>,
}

impl Occupants {
    pub fn clear(&mut self) {
        self.spare.append(&mut self.blocks);
    }

    /// Gives the bytes from `start` to `end` to `holder`, and adds those who held them to `previous`.
    #[inline]
    pub fn replace(&mut self, start: u64, end: u64, holder: PhysicalId, previous: &mut Vec<PhysicalId>) {
        let new = Stretch { start, end, holder };
        let Some(later) = self.blocks.get(1..) else { return self.add_block(0, [new]) };
        let index = later.partition_point(|block| block[0].start <= start);
        while self.blocks.get(index + 1).is_some_and(|next| next[0].start < end) {
            let mut next = self.blocks.remove(index + 1);
            self.blocks[index].append(&mut next);
            self.spare.push(next);
        }
        replace_within(&mut self.blocks[index], new, previous);
        if self.blocks[index].len() > BLOCK {
            let mut full = std::mem::take(&mut self.blocks[index]);
            self.add_block(index + 1, full.drain(full.len() / 2..));
            self.blocks[index] = full;
        }
    }

    fn add_block(&mut self, index: usize, stretches: impl IntoIterator<Item = Stretch>) {
        let mut block = self.spare.pop().unwrap_or_else(|| Vec::with_capacity(2 * BLOCK));
        block.clear();
        block.extend(stretches);
        self.blocks.insert(index, block);
    }
}

#[inline]
fn replace_within(stretches: &mut Vec<Stretch>, new: Stretch, previous: &mut Vec<PhysicalId>) {
    let Stretch { start, end, holder } = new;
    let first = stretches.partition_point(|stretch| stretch.end <= start);
    if let Some(only) = stretches.get_mut(first).filter(|old| (old.start, old.end) == (start, end)) {
        return previous.push(std::mem::replace(&mut only.holder, holder));
    }
    let count = stretches[first..].iter().take_while(|stretch| stretch.start < end).count();
    let covered = &stretches[first..first + count];
    previous.extend(covered.iter().map(|stretch| stretch.holder));
    let below = covered.first().filter(|old| old.start < start).map(|&old| Stretch { end: start, ..old });
    let above = covered.last().filter(|old| old.end > end).map(|&old| Stretch { start: end, ..old });
    stretches.splice(first..first + count, below.into_iter().chain([new]).chain(above));
}
