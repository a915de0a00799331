//! Framewright's benchmarks.
