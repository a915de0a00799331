//! The calling thread is the host's, and may have any stack and locale. This module makes it fit to work on.
//!
//! What differs between operating systems is in `unix` and `windows`, which have the same items.
#![allow(unsafe_code, reason = "calls the C library")]

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod os;
mod stack;

pub(crate) use os::{CLocale, clock_tick, thread_cpu_time};
pub(crate) use stack::ROOMY_STACK_BYTES;
pub use stack::with_enough_stack;
