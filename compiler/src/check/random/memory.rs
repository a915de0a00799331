//! A driver with awkward answers.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use crate::graph::{Extent, Memory, Queues, Requirements, Usages};

/// Sizes, alignments, memory classes, a heap limit and queues that follow from a seed.
#[derive(Clone, Copy, Debug)]
pub struct RandomMemory {
    seed: u64,
    classes: u32,
    max_heap_bytes: u64,
    queues: Queues,
}

impl RandomMemory {
    /// The same seed gives the same answers.
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let classes = if rng.bool() { 1 } else { rng.u32(2..=3) };
        let max_heap_bytes = if rng.u8(..4) == 0 { rng.u64(1..40_000) } else { u64::MAX };
        Self { seed, classes, max_heap_bytes, queues: Queues { compute: rng.u8(..4) != 0, transfer: rng.u8(..3) != 0 } }
    }
}

impl Memory for RandomMemory {
    fn identity(&self) -> u64 {
        self.seed | 1 << 63
    }

    fn requirements(&mut self, extent: &Extent, usages: Usages) -> Result<Requirements, String> {
        let mut rng = Rng::with_seed(FxBuildHasher.hash_one((self.seed, extent, usages)));
        Ok(Requirements {
            // Vulkan does not promise that a size is a multiple of its alignment.
            bytes: extent.bytes() + rng.u64(..100),
            align: 1 << rng.u32(..13),
            class: rng.u32(..self.classes),
            dedicated: rng.u8(..24) == 0,
        })
    }

    fn max_heap_bytes(&self) -> u64 {
        self.max_heap_bytes
    }

    fn queues(&self) -> Queues {
        self.queues
    }
}
