//! The results of `once` passes that are kept from frame to frame.
//!
//! An entry is known by its fingerprint alone. One that this frame finds again is *still*, and one that it does not is
//! dropped. So a change makes a new entry, and nothing has to be told of it.

use std::hash::{BuildHasher, Hasher};

use framewright_compiler::graph::{PassId, ResourceId, Span};
use framewright_vulkan::Resources;
use rustc_hash::FxHashMap;

use super::memory::Memory;

/// What is kept if the host does not say.
pub(super) const DEFAULT_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// Its passes run, into transient memory.
    #[default]
    Watched,
    /// They run into its own memory.
    Filling,
    /// That frame has been recorded, so they need not run.
    Held,
}

#[derive(Default)]
pub(super) struct Entry {
    pub fingerprint: Vec<u8>,
    /// A hash of that, to find it by.
    pub hash: u64,
    /// No other entry has had it, so it stands for the contents.
    pub serial: u64,
    /// How many frames in a row have found it again.
    pub still_frames: u32,
    pub stage: Stage,
    /// One for each resource that its passes write, unless it is only watched.
    pub memory: Vec<Memory>,
    pub bytes: u64,
}

#[derive(Default)]
pub(crate) struct Cache {
    /// Those that this frame has found or made.
    pub(super) entries: Vec<Entry>,
    /// Last frame's that it has not found so far.
    pub(super) waiting: Vec<Entry>,
    /// Dropped ones, for their allocations.
    spare: Vec<Entry>,
    serials: u64,
    /// Whether what the last frame should have left is in doubt.
    is_spoilt: bool,
    pub(super) print: Fingerprint,
    pub(super) groups: Groups,
    /// The fingerprint of the last whole frame that was asked about, and whether that frame was recorded.
    pub(super) last_frame: Option<(Vec<u8>, bool)>,
    /// Whether that is the frame in hand.
    pub asked_about: bool,
}

/// Working memory for finding the passes that are cached together.
#[derive(Default)]
pub(super) struct Groups {
    /// For each resource.
    pub origins: Vec<Origin>,
    /// For each pass, a later one of its group, or itself.
    pub links: Vec<PassId>,
    /// Each `once` pass, after the last of its group.
    pub order: Vec<(PassId, PassId)>,
    /// What the group in hand writes.
    pub written: Vec<ResourceId>,
}

/// Where a resource gets its contents.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// No pass writes it.
    Clear,
    /// From `once` passes, of which this is the last.
    Pass(PassId),
    /// From the entry with this serial, as its resource of this number.
    Entry(u64, usize),
    /// From something that may differ in every frame.
    Unknown,
}

impl Cache {
    /// Makes the entries of the frame that was just recorded stand for their passes.
    pub fn commit(&mut self) {
        self.entries.iter_mut().filter(|entry| entry.stage == Stage::Filling).for_each(|it| it.stage = Stage::Held);
        let asked_about = std::mem::take(&mut self.asked_about);
        self.last_frame = self.last_frame.take().filter(|_| asked_about).map(|(print, _)| (print, true));
    }

    /// Forgets everything at the next frame, as this one is discarded or a pass of it has failed late.
    pub fn spoil(&mut self) {
        (self.is_spoilt, self.last_frame) = (true, None);
    }

    pub(super) fn begin(&mut self, budget: u64, resources: &mut Resources) {
        self.waiting.append(&mut self.entries);
        if std::mem::take(&mut self.is_spoilt) || self.bytes() > budget {
            self.end(resources);
        }
    }

    /// The entry with the fingerprint that is in `print`, which is made if the last frame had none.
    pub(super) fn find(&mut self) -> usize {
        let hash = std::hash::Hasher::finish(&self.print);
        let found = self.waiting.iter().position(|entry| entry.hash == hash && entry.fingerprint == self.print.bytes);
        let entry = match found.map(|index| self.waiting.swap_remove(index)) {
            Some(entry) => Entry { still_frames: entry.still_frames.saturating_add(1), ..entry },
            None => {
                let Entry { mut fingerprint, memory, .. } = self.spare.pop().unwrap_or_default();
                std::mem::swap(&mut fingerprint, &mut self.print.bytes);
                self.serials += 1;
                Entry { fingerprint, hash, serial: self.serials, memory, ..Entry::default() }
            }
        };
        self.entries.push(entry);
        self.entries.len() - 1
    }

    /// Drops the entries that were not found.
    pub(super) fn end(&mut self, resources: &mut Resources) {
        self.waiting.iter_mut().flat_map(|entry| entry.memory.drain(..)).for_each(|memory| memory.free(resources));
        self.spare.append(&mut self.waiting);
    }

    /// The memory that is held.
    pub fn bytes(&self) -> u64 {
        self.entries.iter().chain(&self.waiting).map(|entry| entry.bytes).sum()
    }
}

/// All that a result depends on, as bytes.
#[derive(Default)]
pub(crate) struct Fingerprint {
    pub bytes: Vec<u8>,
    /// The slots that the pass being added has written out, each with its number. Many draws share theirs.
    pub seen: FxHashMap<Span, usize>,
}

impl Hasher for Fingerprint {
    fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        rustc_hash::FxBuildHasher.hash_one(&self.bytes)
    }
}
