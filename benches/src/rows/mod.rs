//! The measurements. To add one, write a function that adds its figures to the report, and list it in [`ALL`].

mod allocations;
mod bounded;
mod effects;
mod frame_cost;
#[cfg(feature = "peers")]
mod recompile;
mod recording;
mod scaling;
mod scripts;

use crate::{Bench, Result};

/// What a row needs to have back from the device.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reads {
    Nothing,
    /// Its figures are of the CPU, and it checks what was drawn if the device [draws](Bench::draws).
    Pictures,
    DeviceTime,
}

pub struct Row {
    /// What picks it on the command line.
    pub name: &'static str,
    pub reads: Reads,
    pub run: fn(&mut Bench) -> Result<()>,
}

pub const ALL: &[Row] = &[
    Row { name: "steady", reads: Reads::Pictures, run: frame_cost::steady },
    Row { name: "moving", reads: Reads::Pictures, run: frame_cost::moving },
    #[cfg(feature = "peers")]
    Row { name: "recompile", reads: Reads::Nothing, run: recompile::run },
    Row { name: "enqueue", reads: Reads::Nothing, run: scripts::enqueue },
    Row { name: "luau", reads: Reads::Pictures, run: frame_cost::luau },
    Row { name: "kept", reads: Reads::Pictures, run: frame_cost::kept },
    Row { name: "idle", reads: Reads::Pictures, run: frame_cost::idle },
    Row { name: "bounded", reads: Reads::DeviceTime, run: bounded::run },
    Row { name: "fused", reads: Reads::DeviceTime, run: effects::fused },
    Row { name: "region", reads: Reads::DeviceTime, run: effects::region },
    Row { name: "growth", reads: Reads::Nothing, run: scaling::growth },
    Row { name: "memory", reads: Reads::Nothing, run: scaling::memory },
    Row { name: "threads", reads: Reads::Pictures, run: scripts::threads },
    Row { name: "recording", reads: Reads::Pictures, run: recording::run },
    Row { name: "allocations", reads: Reads::Nothing, run: allocations::run },
];
