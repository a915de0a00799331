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
    /// Whether a level waits for this one.
    pub signals: bool,
    /// The entry of [`Waits::pauses`] that its queue last came to. Most frames have only the first, which is empty.
    pause: u32,
}

/// A level that waits.
#[derive(Clone, Copy, Default)]
struct Pause {
    level: u32,
    waits: PerQueue,
    /// What is known of the other queues from then on.
    knows: PerQueue,
}

#[derive(Default)]
pub(super) struct Waits {
    pub levels: Vec<Level>,
    pauses: Vec<Pause>,
    newest: PerQueue,
    /// What the level that is being added must come after.
    needed: PerQueue,
}

impl Waits {
    /// Leaves only the frame's start, which stands for all that the graphics queue was given before.
    pub fn reset(&mut self) {
        self.levels.clear();
        self.pauses.clear();
        self.pauses.push(Pause::default());
        self.newest = PerQueue::default();
        self.add_level(Queue::Graphics, Span::default());
    }

    /// What a level waits for, if anything.
    #[inline]
    pub fn of(&self, level: u32) -> Option<PerQueue> {
        let pause = &self.pauses[self.levels[level as usize].pause as usize];
        (level > 0 && pause.level == level).then_some(pause.waits)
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
        let mut pause = self.newest[queue as usize].map_or(0, |last| self.levels[last as usize].pause);
        if queue != Queue::Graphics {
            // Earlier frames may still be using its memory, and uploads may not have arrived.
            self.need(0);
        }
        if self.needed.iter().any(Option::is_some) {
            pause = self.choose_waits(pause);
        }
        self.newest[queue as usize] = Some(self.current());
        self.levels.push(Level { queue, barriers, signals: false, pause });
    }

    /// Gives the pause of the current level, which is its queue's `last` unless it has to wait.
    #[cold]
    fn choose_waits(&mut self, last: u32) -> u32 {
        let mut pause = Pause { level: self.current(), waits: PerQueue::default(), ..self.pauses[last as usize] };
        // Only a later level can imply an earlier one.
        let mut latest_first = std::mem::take(&mut self.needed);
        latest_first.sort_unstable_by(|a, b| b.cmp(a));
        for index in latest_first.into_iter().flatten() {
            let awaited = &mut self.levels[index as usize];
            let (queue, brought) = (awaited.queue as usize, self.pauses[awaited.pause as usize].knows);
            if pause.knows[queue] < Some(index) {
                pause.knows = std::array::from_fn(|queue| pause.knows[queue].max(brought[queue]));
                (pause.waits[queue], pause.knows[queue], awaited.signals) = (Some(index), Some(index), true);
            }
        }
        if pause.waits == PerQueue::default() {
            return last;
        }
        self.pauses.push(pause);
        self.pauses.len() as u32 - 1
    }
}
