//! One sandboxed VM, and calls in both directions between it and Rust. This is the other half of the boundary.
#![allow(unsafe_code)]

mod control;
mod kept;
mod machine;
mod native;
mod sandbox;

pub(super) use machine::{Api, Vm};
pub(super) use native::{Answer, Call, Library, Native, Reply, functions};
