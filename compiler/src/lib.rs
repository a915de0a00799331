//! Framewright's frame-graph and shader compilers, which need no GPU.
