//! The measurements. To add one, write a function that adds its figures to the report, and list it in [`ALL`].

mod allocations;
mod bounded;
mod frame_cost;
#[cfg(feature = "peers")]
mod recompile;
mod scaling;
mod scripts;

use crate::{Bench, Result};

type Row = fn(&mut Bench) -> Result<()>;

/// Each row, under the name that picks it on the command line.
pub const ALL: &[(&str, Row)] = &[
    ("steady", frame_cost::steady),
    ("moving", frame_cost::moving),
    #[cfg(feature = "peers")]
    ("recompile", recompile::run),
    ("enqueue", scripts::enqueue),
    ("idle", frame_cost::idle),
    ("bounded", bounded::run),
    ("growth", scaling::growth),
    ("memory", scaling::memory),
    ("threads", scripts::threads),
    ("allocations", allocations::run),
];
