//! The boundary with Luau, and all of the `unsafe` that it takes.
//!
//! This uses the C API and not mlua's safe layer, for three things which that layer cannot give: limits that `pcall`
//! cannot swallow, errors that scripts see as plain strings, and calls that read their arguments without allocating.
#![allow(unsafe_code)]

mod alarm;
mod control;
mod native;
mod sandbox;
mod value;
mod vm;

pub(super) use alarm::Alarm;
pub(super) use native::{Call, Chunk, Library, Reply};
pub(super) use value::{Entry, Handle, HandleKind, Raw, Table, Val};
pub(super) use vm::Vm;
