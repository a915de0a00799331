//! The executor on a real device, under the validation layer.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "these tests stand in for a host and a driver")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "helpers fail as the tests do")]

mod borrowed;
mod chips;
mod conversions;
mod drawing;
mod equivalence;
mod faults;
mod imports;
mod lesser_devices;
mod limits;
mod mock;
mod mock_queues;
mod native;
mod queries;
mod resources;
mod rig;
mod segments;
mod sharing;
mod steady;
mod three_queues;
mod turn;
mod workloads;
