//! What the compiler needs to know of a device: how much memory a resource takes, and which queues there are.

use super::{Extent, Queues, Usages};

/// What one transient resource needs of a heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requirements {
    /// Its size.
    pub bytes: u64,
    /// What its offset must be a multiple of.
    pub align: u64,
    /// Only resources of one class share a heap.
    pub class: u32,
    /// It needs a heap to itself.
    pub dedicated: bool,
}

/// A source of sizes and alignments: a driver, a dump or [`Estimates`].
pub trait Memory {
    /// Equal for two sources only if all their answers are. It is part of a cached plan's key, and 0 means estimates.
    fn identity(&self) -> u64;

    /// What a resource that is used in these ways needs, or why it cannot be made.
    fn requirements(&mut self, extent: &Extent, usages: Usages) -> Result<Requirements, String>;

    /// The largest heap. A larger resource still gets one of its own.
    fn max_heap_bytes(&self) -> u64 {
        u64::MAX
    }

    /// The queues that passes can run on. They are part of a cached plan's key beside the identity, so they may change.
    fn queues(&self) -> Queues {
        Queues::default()
    }
}

/// Tightly packed texels, for compiling without a device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimates;

impl Memory for Estimates {
    fn identity(&self) -> u64 {
        0
    }

    fn requirements(&mut self, extent: &Extent, _: Usages) -> Result<Requirements, String> {
        const ALIGN: u64 = 256;
        Ok(Requirements { bytes: extent.bytes().next_multiple_of(ALIGN), align: ALIGN, class: 0, dedicated: false })
    }
}
