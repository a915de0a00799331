//! Accesses, and the chains of barriers that carry them along their own queue.
//!
//! A barrier never reaches another queue. What semaphores order is the business of [`Position`].

use super::{
    segments::Position,
    vulkan::{each, implied, included, listed, writes},
};
use crate::graph::{Access, PhysicalId, Queue, Stages, State, Subresources};

/// Stands for the stage of a layout transition, a release or an acquire, which only `ALL_COMMANDS` includes.
const TRANSITION: Stages = Stages::from_bits_retain(1 << 63);

/// One mip and layer of a physical resource.
pub(super) type Place = (PhysicalId, (u8, u16));

/// One barrier. It orders all work on its queue, and flushes and invalidates only the memory that it names.
pub(super) struct Dependency {
    waits_for: Stages,
    blocks: Stages,
    flushes: (Stages, Access),
    reveals: (Stages, Access),
    /// `None` is all memory.
    memory: Option<(PhysicalId, Subresources)>,
}

impl Dependency {
    pub fn new(src: State, dst: State, memory: Option<(PhysicalId, Subresources)>) -> Self {
        Self {
            waits_for: implied(src.stages, false),
            blocks: implied(dst.stages, true),
            flushes: (listed(src.stages), included(src.access)),
            reveals: (listed(dst.stages), included(dst.access)),
            memory,
        }
    }

    fn covers(&self, (physical, (mip, layer)): Place) -> bool {
        self.memory.is_none_or(|(named, range)| {
            named == physical
                && mip.wrapping_sub(range.mip) < range.mips
                && layer.wrapping_sub(range.layer) < range.layers
        })
    }
}

/// Every `vkCmdPipelineBarrier2` of one queue so far. The barriers of one do not chain with each other.
pub(super) type Log = Vec<Vec<Dependency>>;

/// When something happens.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// `None` is before the frame.
    pub step: Option<usize>,
    pub segment: u32,
    pub queue: Queue,
    /// How much of that queue's log comes before it.
    pub logged: usize,
}

/// An access by one stage to one place, and how far the barriers since then have carried it.
#[derive(Clone)]
pub(super) struct Event {
    /// Its `logged` moves on as barriers are accounted for.
    pub moment: Moment,
    pub stage: Stages,
    /// Empty for a read.
    written: Access,
    /// The stages that wait for it. For a write, they also wait for it to be made available.
    precedes: Stages,
    visible: Vec<(Stages, Access)>,
}

impl Event {
    pub fn access(moment: Moment, stage: Stages, access: Access) -> Self {
        Self { moment, stage, written: writes(access), precedes: Stages::empty(), visible: Vec::new() }
    }

    /// A write that is available by itself, and comes just before the second scope of `barrier`.
    pub fn transition(moment: Moment, barrier: &Dependency) -> Self {
        let (precedes, visible) = (barrier.blocks, vec![barrier.reveals]);
        Self { moment, stage: TRANSITION, written: Access::MEMORY_WRITE, precedes, visible }
    }

    pub fn is_write(&self) -> bool {
        !self.written.is_empty()
    }

    pub fn is_transition(&self) -> bool {
        self.stage == TRANSITION
    }

    /// Whether semaphores have ended it by then. They also make a write visible to all of the device.
    pub fn is_over(&self, position: &Position) -> bool {
        position.follows(self.moment.queue, self.moment.segment)
    }

    /// Whether the event is over, and its write available, by the time that `barrier` changes a layout.
    pub fn is_before(&self, barrier: &Dependency, place: Place) -> bool {
        let (stages, access) = barrier.flushes;
        let direct = match self.is_write() && !self.is_transition() {
            true => stages.contains(self.stage) && access.contains(self.written) && barrier.covers(place),
            false => barrier.waits_for.contains(self.stage),
        };
        direct || barrier.waits_for.intersects(self.precedes)
    }

    /// Follows the dependency chains through the barriers that it has not seen yet.
    pub fn catch_up(&mut self, logs: &[Log; 3], place: Place) {
        let log = &logs[self.moment.queue as usize];
        for command in log.get(self.moment.logged..).unwrap_or_default() {
            let mut precedes = self.precedes;
            for barrier in command {
                if self.is_before(barrier, place) {
                    precedes |= barrier.blocks;
                    if self.is_write() && barrier.covers(place) && !self.visible.contains(&barrier.reveals) {
                        self.visible.push(barrier.reveals);
                    }
                }
            }
            self.precedes = precedes;
        }
        self.moment.logged = self.moment.logged.max(log.len());
    }

    /// Whether work at these stages starts only once the event is over and its write available.
    pub fn precedes(&self, stages: Stages) -> bool {
        self.precedes.contains(stages)
    }

    /// Whether work in this state comes after a write, and can see it at each of its stages.
    pub fn is_visible(&self, state: State) -> bool {
        self.precedes(state.stages)
            && each(state.stages).all(|stage| {
                let scopes = self.visible.iter().filter(|(stages, _)| stages.contains(stage));
                scopes.fold(Access::empty(), |all, (_, access)| all | *access).contains(state.access)
            })
    }

    /// What it is, for a message.
    pub fn describe(&self) -> String {
        let what = match self {
            _ if self.is_transition() => "layout change or handover".into(),
            _ if self.is_write() => format!("write at {:?}", self.stage),
            _ => format!("read at {:?}", self.stage),
        };
        self.moment.step.map_or_else(|| format!("the host's earlier {what}"), |step| format!("step {step}'s {what}"))
    }
}
