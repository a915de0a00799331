//! The free parts of a heap with no upper end. Allocating and freeing take constant time, however many blocks are live.

const NONE: u32 = u32::MAX;

/// How many gaps of one size class are tried. Alignment can leave a useless sliver beside every block.
const MOST_TRIED: usize = 16;

/// An allocation, which owns the gap above it.
#[derive(Clone, Copy)]
struct Block {
    start: u64,
    end: u64,
    /// The size of that gap, or 0 for the highest block.
    gap: u64,
    /// Its live neighbours by address.
    below: u32,
    above: u32,
    /// Its neighbours in the list of its gap's size class.
    previous: u32,
    next: u32,
}

/// An empty block that is never freed, to own the lowest gap.
const FLOOR: Block = Block { start: 0, end: 0, gap: 0, below: NONE, above: NONE, previous: NONE, next: NONE };

pub(super) struct Gaps {
    /// [`FLOOR`], and then the allocations.
    blocks: Vec<Block>,
    /// Entries of `blocks` that have been freed.
    spare: Vec<u32>,
    highest: u32,
    /// The first block of each class. Class `n` has the gaps from `2^n` bytes up to twice that.
    heads: [u32; u64::BITS as usize],
    /// A bit for each class that has any.
    filled: u64,
}

impl Default for Gaps {
    fn default() -> Self {
        Self { blocks: vec![FLOOR], spare: Vec::new(), highest: 0, heads: [NONE; _], filled: 0 }
    }
}

impl Gaps {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.blocks.push(FLOOR);
        self.spare.clear();
        (self.highest, self.heads, self.filled) = (0, [NONE; _], 0);
    }

    /// Takes the best fit among the gaps that it tries, or else the top. It gives the allocation's number and its offset.
    /// `bytes` is not 0.
    #[inline]
    pub fn allocate(&mut self, bytes: u64, align: u64) -> (u32, u64) {
        let below = self.best_fit(bytes, align).unwrap_or(self.highest);
        let new = self.spare.pop().unwrap_or_else(|| {
            self.blocks.push(FLOOR);
            self.blocks.len() as u32 - 1
        });
        let Block { end, above, .. } = self.blocks[below as usize];
        let start = end.next_multiple_of(align);
        self.blocks[new as usize] = Block { start, end: start + bytes, ..FLOOR };
        self.join(below, new);
        self.join(new, above);
        (new, start)
    }

    /// Frees an allocation, and gives its size.
    #[inline]
    pub fn free(&mut self, allocation: u32) -> u64 {
        let Block { start, end, below, above, .. } = self.blocks[allocation as usize];
        self.unlist(allocation);
        self.join(below, above);
        self.spare.push(allocation);
        end - start
    }

    #[inline]
    fn best_fit(&self, bytes: u64, align: u64) -> Option<u32> {
        let mut classes = self.filled & u64::MAX << bytes.ilog2();
        while classes != 0 {
            let (mut index, mut best) = (self.heads[classes.trailing_zeros() as usize], None);
            for _ in 0..MOST_TRIED {
                let Some(&Block { end, gap, next, .. }) = self.blocks.get(index as usize) else { break };
                if best.is_none_or(|(_, least)| gap < least) && end.next_multiple_of(align) + bytes <= end + gap {
                    best = Some((index, gap));
                    if gap == bytes {
                        break;
                    }
                }
                index = next;
            }
            if let Some((index, _)) = best {
                return Some(index);
            }
            classes &= classes - 1;
        }
        None
    }

    /// Makes two blocks neighbours, and lists the gap between them.
    #[inline]
    fn join(&mut self, below: u32, above: u32) {
        self.unlist(below);
        let end = self.blocks[below as usize].end;
        let gap = match self.blocks.get_mut(above as usize) {
            Some(above) => {
                above.below = below;
                above.start - end
            }
            None => {
                self.highest = below;
                0
            }
        };
        let next = gap.checked_ilog2().map_or(NONE, |class| {
            self.filled |= 1 << class;
            std::mem::replace(&mut self.heads[class as usize], below)
        });
        if let Some(next) = self.blocks.get_mut(next as usize) {
            next.previous = below;
        }
        let block = &mut self.blocks[below as usize];
        (block.above, block.gap, block.previous, block.next) = (above, gap, NONE, next);
    }

    #[inline]
    fn unlist(&mut self, index: u32) {
        let Block { gap, previous, next, .. } = self.blocks[index as usize];
        let Some(class) = gap.checked_ilog2() else { return };
        match self.blocks.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.heads[class as usize] = next,
        }
        match self.blocks.get_mut(next as usize) {
            Some(next) => next.previous = previous,
            None if previous == NONE => self.filled &= !(1 << class),
            None => {}
        }
    }
}
