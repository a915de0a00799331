//! Tells whether a use can go behind the same batch of barriers as some others.

use super::tasks::Work;
use crate::graph::{Binding, Layout, Usage};

/// How one subresource is used.
#[derive(Clone, Copy, Default)]
struct Mark {
    round: u32,
    layout: Layout,
    written: bool,
}

/// The render pass of an input attachment may write it too.
#[inline]
fn is_exclusive(binding: &Binding) -> bool {
    binding.usage.writes() || binding.usage == Usage::Input
}

#[derive(Default)]
pub(super) struct Marks {
    /// Empty until a use is added.
    cells: Vec<Mark>,
    /// Only the marks of this round count, so that forgetting them all takes no time.
    round: u32,
}

impl Marks {
    pub fn reset(&mut self) {
        self.cells.clear();
        self.round = 1;
    }

    #[inline]
    pub fn forget(&mut self) {
        self.round += 1;
    }

    #[inline]
    pub fn add(&mut self, work: &Work, binding: &Binding) {
        self.cells.resize(work.subresources, Mark::default());
        let mark = Mark { round: self.round, layout: binding.state.layout, written: is_exclusive(binding) };
        work.cells(binding).for_each(|cell| self.cells[cell.index] = mark);
    }

    /// Whether a barrier has to stand between this use and one that was added.
    #[inline]
    pub fn clashes(&self, work: &Work, binding: &Binding) -> bool {
        work.cells(binding).filter_map(|cell| self.cells.get(cell.index)).any(|mark| {
            mark.round == self.round && (mark.written || is_exclusive(binding) || mark.layout != binding.state.layout)
        })
    }
}
