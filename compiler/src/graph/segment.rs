//! Queues, and the runs of steps that go to each.
//!
//! A segment is what one thread records into one command buffer. Segments are submitted in the order listed. Those of
//! one queue are ordered by their barriers, and those of two queues only by a timeline semaphore: see
//! [`Segment::waits`]. A frame starts and ends on the graphics queue, so one fence there covers all of it.

use std::fmt;

use super::Span;

/// Where commands run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Queue {
    /// The queue that every device has. It can run any pass.
    #[default]
    Graphics,
    /// Runs compute and transfer passes beside the graphics queue.
    Compute,
    /// Runs copies beside the other two.
    Transfer,
}

impl Queue {
    /// Each queue, at the index that `as usize` gives it.
    pub const ALL: [Self; 3] = [Self::Graphics, Self::Compute, Self::Transfer];

    /// The word for it in dumps and messages.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Graphics => "graphics",
            Self::Compute => "compute",
            Self::Transfer => "transfer",
        }
    }
}

impl fmt::Display for Queue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// The queues that a device has beside its graphics queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Queues {
    /// Whether it has [`Queue::Compute`].
    pub compute: bool,
    /// Whether it has [`Queue::Transfer`].
    pub transfer: bool,
}

impl Queues {
    /// The queue that runs a pass which asks for `wanted`.
    #[inline]
    pub const fn serving(self, wanted: Queue) -> Queue {
        match wanted {
            Queue::Compute if self.compute => Queue::Compute,
            Queue::Transfer if self.transfer => Queue::Transfer,
            _ => Queue::Graphics,
        }
    }
}

/// A run of steps for one queue. It never ends inside a render pass, and a cut is always its last step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    /// Where it runs.
    pub queue: Queue,
    /// Its part of [`Plan::steps`](super::Plan::steps). One that only waits or signals has none.
    pub steps: Span,
    /// For each of [`Queue::ALL`], the earlier segment there that must have finished before this one starts. That holds
    /// back the later segments of this queue too, and covers the earlier ones of that queue, so no wait is listed that
    /// others imply.
    pub waits: [Option<u32>; 3],
    /// Whether any segment waits for it.
    pub signals: bool,
}
