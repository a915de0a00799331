//! The graph compiler, its checker and its dumps.
//!
//! `FRAMEWRIGHT_CASES` sets how many seeded cases the property tests run, and `FRAMEWRIGHT_SEED` the first seed.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "helpers of tests may panic too")]

mod cache;
#[cfg(feature = "dump")]
mod dumps;
mod errors;
mod levels;
mod likeness;
mod mutations;
mod native;
mod optimiser;
mod properties;
mod regions;
mod scissors;
mod support;
