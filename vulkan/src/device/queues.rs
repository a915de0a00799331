//! The queue families that a device's frames run on.

use ash::vk;

use crate::{
    Result,
    error::ensure,
    graph::{Queue, Queues},
};

/// The families of the queues that a host lends beside its graphics queue. Two queues may be of one family.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OtherQueues {
    /// For passes that ask for [`Queue::Compute`].
    pub compute: Option<u32>,
    /// For the first upload to each new texture and buffer, and for passes that ask for [`Queue::Transfer`].
    pub transfer: Option<u32>,
}

impl OtherQueues {
    /// The families that can work beside graphics: the first for compute with no graphics, and the first for transfers
    /// with nothing else.
    pub fn dedicated(families: &[vk::QueueFamilyProperties]) -> Self {
        use vk::QueueFlags as Can;
        let find = |needs: Can, lacks: Can| {
            let suits = |flags: Can| flags.contains(needs) && !flags.intersects(lacks);
            (0..).zip(families).find(|(_, family)| suits(family.queue_flags)).map(|(index, _)| index)
        };
        let video = Can::VIDEO_DECODE_KHR | Can::VIDEO_ENCODE_KHR | Can::OPTICAL_FLOW_NV;
        Self {
            compute: find(Can::COMPUTE, Can::GRAPHICS),
            transfer: find(Can::TRANSFER, Can::GRAPHICS | Can::COMPUTE | video),
        }
    }
}

pub(super) struct Families {
    /// One for each of [`Queue::ALL`].
    by_queue: [Option<u32>; Queue::ALL.len()],
    /// Each of those once.
    pub distinct: Vec<u32>,
    /// Whether there is a compute queue, with timestamps as wide as the graphics queue's.
    pub times_compute: bool,
}

impl Families {
    pub fn new(graphics: u32, others: OtherQueues, families: &[vk::QueueFamilyProperties]) -> Result<Self> {
        use vk::QueueFlags as Can;
        let flags = |family: u32| families.get(family as usize).map_or(Can::empty(), |family| family.queue_flags);
        let capable = flags(graphics).contains(Can::GRAPHICS | Can::COMPUTE);
        ensure!(capable, "queue family {graphics} must support both graphics and compute");
        if let Some(family) = others.compute {
            let capable = flags(family).contains(Can::COMPUTE);
            ensure!(capable, "queue family {family} cannot be the compute queue's, since it runs no compute work");
        }
        if let Some(family) = others.transfer {
            let capable = flags(family).intersects(Can::GRAPHICS | Can::COMPUTE | Can::TRANSFER);
            ensure!(capable, "queue family {family} cannot be the transfer queue's, since it runs no transfers");
        }
        let by_queue = [Some(graphics), others.compute, others.transfer];
        let mut distinct: Vec<u32> = by_queue.into_iter().flatten().collect();
        distinct.sort_unstable();
        distinct.dedup();
        let bits = |family: u32| families.get(family as usize).map(|family| family.timestamp_valid_bits);
        let times_compute = others.compute.is_some_and(|family| bits(family) == bits(graphics));
        Ok(Self { by_queue, distinct, times_compute })
    }

    #[inline]
    pub fn of(&self, queue: Queue) -> Option<u32> {
        self.by_queue[queue as usize]
    }

    #[inline]
    pub fn queues(&self) -> Queues {
        Queues { compute: self.of(Queue::Compute).is_some(), transfer: self.of(Queue::Transfer).is_some() }
    }
}
