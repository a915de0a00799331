//! The ways to draw a workload. To add one, implement [`Peer`] and list it in [`OTHERS`].

mod by_hand;
mod native;

use std::time::Duration;

pub use by_hand::ByHand;
pub use native::Native;

use crate::{Bench, Result, timing::cpu_time, workload::Workload};

/// One way to draw one workload. Each projects its own boxes and uploads its own uniforms.
pub trait Peer: Send {
    /// Declares, compiles, records and submits a frame, without waiting for it.
    fn submit(&mut self, frame: u32) -> Result<()>;

    /// Waits for the frame.
    fn wait(&mut self) -> Result<()>;

    /// The texels that the last frame drew.
    fn picture(&mut self) -> Result<Vec<u8>>;

    /// What a frame costs the calling thread.
    fn cost(&mut self, frame: u32) -> Result<Duration> {
        let time = cpu_time(|| self.submit(frame))?;
        self.wait().map(|()| time)
    }
}

pub type Constructor = fn(&mut Bench, Workload) -> Result<Box<dyn Peer>>;

/// What Framewright is measured against on chains and decals. Each gives the figure `vs_` and its name.
pub const OTHERS: &[(&str, Constructor)] = &[("ash", |bench, workload| Ok(Box::new(ByHand::new(bench, workload)?)))];
