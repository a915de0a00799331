//! Framewright's frame-graph and shader compilers, which need no GPU.
#![forbid(unsafe_code)]

pub mod graph;
