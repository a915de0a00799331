//! Decides which levels wait for which on other queues.
//!
//! Each level knows the newest level of every queue that has certainly finished by its own end. A wait for something
//! that is known already, or that another of the level's waits brings with it, is left out.

use crate::graph::{Queue, Span};

/// A level of each queue.
pub(super) type PerQueue = [Option<u32>; Queue::ALL.len()];

/// What stands around one level's work. The first and the last level have none: they are the frame's start and end.
#[derive(Clone, Copy, Default)]
pub(super) struct Level {
    pub queue: Queue,
    /// In [`Plan::barriers`](crate::graph::Plan::barriers).
    pub barriers: Span,
    pub waits: PerQueue,
    /// Whether a level waits for this one.
    pub signals: bool,
    knows: PerQueue,
}

#[derive(Default)]
pub(super) struct Waits {
    pub levels: Vec<Level>,
    newest: PerQueue,
    /// What the level that is being added must come after.
    needed: PerQueue,
}

impl Waits {
    /// Leaves only the frame's start, which stands for all that the graphics queue was given before.
    pub fn reset(&mut self) {
        self.levels.clear();
        self.newest = PerQueue::default();
        self.add_level(Queue::Graphics, Span::default());
    }

    /// The number of the level that is being added.
    #[inline]
    pub fn current(&self) -> u32 {
        self.levels.len() as u32
    }

    /// Makes the current level come after one on another queue.
    pub fn need(&mut self, level: u32) {
        let needed = &mut self.needed[self.levels[level as usize].queue as usize];
        *needed = Some(level).max(*needed);
    }

    /// Makes the current level, on the graphics queue, come after all of the others' work.
    pub fn need_all(&mut self) {
        self.newest.into_iter().skip(1).flatten().for_each(|level| self.need(level));
    }

    #[inline]
    pub fn add_level(&mut self, queue: Queue, barriers: Span) {
        let knows = self.newest[queue as usize].map_or_else(PerQueue::default, |last| self.levels[last as usize].knows);
        let mut level = Level { queue, barriers, knows, ..Level::default() };
        if queue != Queue::Graphics {
            // Earlier frames may still be using its memory, and uploads may not have arrived.
            self.need(0);
        }
        if self.needed != PerQueue::default() {
            self.choose_waits(&mut level);
        }
        self.newest[queue as usize] = Some(self.current());
        level.knows[queue as usize] = Some(self.current());
        self.levels.push(level);
    }

    #[cold]
    fn choose_waits(&mut self, level: &mut Level) {
        let needed = std::mem::take(&mut self.needed);
        // Only a later level can imply an earlier one.
        let mut latest_first = needed;
        latest_first.sort_unstable_by(|a, b| b.cmp(a));
        for index in latest_first.into_iter().flatten() {
            let awaited = &mut self.levels[index as usize];
            if level.knows[awaited.queue as usize] < Some(index) {
                (level.waits[awaited.queue as usize], awaited.signals) = (Some(index), true);
                level.knows = std::array::from_fn(|queue| level.knows[queue].max(awaited.knows[queue]));
            }
        }
    }
}
