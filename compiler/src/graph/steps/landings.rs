//! Looks ahead at the writes to each import, so that its last version lands in the import itself.
//!
//! A pass that reads an image and overwrites it needs two images. For a transient, it simply writes a new one. An import
//! has to end up in the host's own image, so its contents may leave that only if a later pass will overwrite it and so
//! bring them home. Three effects in a row then go from the import to a transient, to another, and back, with no copy.
//!
//! Only pixelwise passes take part. Any other may know the host's image by its handle, and so finds the contents there.

use super::Structure;
use crate::graph::{Binding, Contents, Fate, NodeId, PassKind, Plan};

/// The next pass to overwrite an import, before its contents have to be at home.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    None,
    Writes,
    ReadsAndWrites,
}

#[derive(Default)]
pub(super) struct Landings {
    /// Each binding that overwrites an import, whether its pass also reads that, and what follows. The first is last.
    pub writes: Vec<(usize, bool, Next)>,
    /// By physical.
    next: Vec<Next>,
}

impl Landings {
    pub fn find(&mut self, structure: &Structure, plan: &Plan, sequence: &[NodeId]) {
        self.writes.clear();
        if !structure.heeds_regions() {
            return;
        }
        self.next.clear();
        self.next.resize(plan.physicals.len(), Next::None);
        for node in sequence.iter().rev().map(|id| &plan.nodes[id.index()]).filter(|node| node.fate == Fate::Live) {
            let (batch, bindings) = (&structure.batches[node.batch as usize], node.bindings.of(&plan.bindings));
            if batch.kind == PassKind::Cut {
                self.next.fill(Next::None);
            }
            for (index, binding) in node.bindings.range().zip(bindings).rev() {
                let (physical, next) =
                    (&plan.physicals[binding.physical.index()], &mut self.next[binding.physical.index()]);
                let same = || bindings.iter().filter(|other| other.physical == binding.physical);
                let is_plain_read = |other: &Binding| !other.usage.writes() && !other.usage.is_attachment();
                if batch.grain == 0 {
                    *next = Next::None;
                } else if physical.imported
                    && binding.contents != Contents::Keep
                    && binding.range == physical.extent.whole()
                    && same().filter(|other| !is_plain_read(other)).count() == 1
                {
                    let reads = same().any(is_plain_read);
                    self.writes.push((index, reads, *next));
                    *next = if reads { Next::ReadsAndWrites } else { Next::Writes };
                }
            }
        }
    }
}
