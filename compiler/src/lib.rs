//! Framewright's frame-graph and shader compilers, which need no GPU.
#![forbid(unsafe_code)]

pub mod check;
#[cfg(feature = "dump")]
pub mod dump;
pub mod graph;
#[cfg(feature = "shader")]
pub mod shader;
