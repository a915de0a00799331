//! Seeded frames that use everything a declaration can say.

mod attachments;
mod effects;
mod maker;
mod memory;
mod passes;
mod resources;

use fastrand::Rng;

use maker::Maker;
pub use memory::RandomMemory;

use crate::graph::Declarations;

/// A frame that always compiles, and a source of sizes to compile it with.
#[derive(Clone, Debug)]
pub struct RandomFrame {
    /// The declarations. They are few and share few resources, so that passes collide often.
    pub frame: Declarations,
    /// Its sizes, alignments and queues.
    pub memory: RandomMemory,
}

impl RandomFrame {
    /// The same seed gives the same frame.
    pub fn new(seed: u64) -> Self {
        Self::at_moment(seed, 0)
    }

    /// The same passes and resources at every moment, with other cameras' poses, boxes and skips.
    pub fn at_moment(seed: u64, moment: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let values = Rng::with_seed(rng.u64(..) ^ moment);
        let mut maker = Maker { rng, values, frame: Declarations::default(), private: Vec::new() };
        maker.cameras();
        let threads = maker.pick(&[1, 1, 1, 2, 3, 8]);
        maker.frame.set_threads(threads);
        (0..maker.rng.usize(1..10)).for_each(|_| maker.resource());
        let most = if maker.one_in(16) { 60 } else { 16 };
        (0..maker.rng.usize(..most)).for_each(|_| maker.pass());
        maker.give_up_imports();
        Self { frame: maker.frame, memory: RandomMemory::new(seed) }
    }
}
