//! The measurements. To add one, write a function that adds its figures to the report, and list it in [`ALL`].

mod allocations;
mod bounded;
mod frame_cost;
mod scaling;

use crate::{Bench, Result};

type Row = fn(&mut Bench) -> Result<()>;

/// Each row, under the name that picks it on the command line.
pub const ALL: &[(&str, Row)] = &[
    ("steady", frame_cost::steady),
    ("moving", frame_cost::moving),
    ("idle", frame_cost::idle),
    ("bounded", bounded::run),
    ("growth", scaling::growth),
    ("memory", scaling::memory),
    ("allocations", allocations::run),
];
