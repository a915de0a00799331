//! Follows private and shared resources through a frame, from the passes that write them to those that read them.
//!
//! The graph cannot do this: a pass that failed declares no uses there. Neither walk runs in a steady, sound frame.

mod early_reads;
mod failures;
mod turns;

pub(super) use self::{early_reads::early_reads, failures::Failures, turns::Frame};
