//! The ways to draw a workload. To add one, implement [`Peer`] and list it in [`OTHERS`].

mod by_hand;
mod native;
mod peer;
mod scripted;
#[cfg(feature = "peers")]
mod task_graph;
#[cfg(feature = "peers")]
mod web_gpu;

pub use by_hand::ByHand;
pub use native::Native;
pub use peer::Peer;
use peer::scissor;
pub use scripted::Scripted;
#[cfg(feature = "peers")]
pub use task_graph::Vulkano;

use crate::{Bench, Result, workload::Workload};

pub type Constructor = fn(&mut Bench, Workload) -> Result<Box<dyn Peer>>;

/// What Framewright is measured against on chains and decals. Each gives the figure `vs_` and its name.
pub const OTHERS: &[(&str, Constructor)] = &[
    ("ash", |bench, workload| Ok(Box::new(ByHand::new(bench, workload)?))),
    #[cfg(feature = "peers")]
    ("vulkano", |bench, workload| Ok(Box::new(Vulkano::new(bench, workload)?))),
    #[cfg(feature = "peers")]
    ("wgpu", |bench, workload| Ok(Box::new(web_gpu::Wgpu::new(bench, workload)?))),
    #[cfg(feature = "peers")]
    ("wgpu_merged", |bench, workload| Ok(Box::new(web_gpu::Wgpu::new(bench, workload)?.merged()))),
];
