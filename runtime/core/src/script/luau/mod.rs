//! Luau's values, its compiler and its clock: the half of the boundary that knows nothing of our API.
//!
//! The boundary uses the C API and not the safe layer of the mlua crate, for three things which that layer cannot give:
//! limits that `pcall` cannot swallow, errors that scripts see as plain strings, and calls that read their arguments
//! without allocating.
#![allow(unsafe_code)]

mod alarm;
mod value;

use std::sync::Arc;

pub(crate) use alarm::Watchdog;
pub(super) use alarm::{Alarm, Interrupt};
pub(super) use value::{ADDS_NO_KEYS, Entry, Raw, Table, Val, layout_matches};

use crate::system::{CLocale, with_enough_stack};

/// One of a script's arguments, with the name that messages call it by.
pub(super) type Field<'a> = crate::pass::table::Field<'a, Raw<'a>>;

/// A compiled file. A VM's files are numbered in the order that they are first run.
pub(crate) struct Chunk {
    pub index: u32,
    pub name: Arc<str>,
    pub bytecode: Vec<u8>,
}

/// Surrounds all that compiles or runs a script. Luau reads and writes numbers, letters and dates through the C
/// library, where a host's locale would make `0.5` malformed.
pub(super) fn in_luau<T>(work: impl FnOnce() -> T) -> T {
    let _locale = CLocale::enter();
    with_enough_stack(work)
}

/// A file's bytecode, or the line and message of its syntax error.
pub(super) fn compile(source: &str) -> Result<Vec<u8>, (u32, String)> {
    // SAFETY: the default options point at nothing. They do not inline functions, which would move errors' lines.
    let bytecode = in_luau(|| unsafe { mlua_sys::luau_compile(source.as_bytes(), Default::default()) });
    // In place of a version, an error has a zero and then `:line: message`.
    let [0, error @ ..] = &bytecode[..] else { return Ok(bytecode) };
    let error = String::from_utf8_lossy(error);
    let placed = error.trim_start_matches(':').split_once(": ");
    let (line, message) = placed.and_then(|(line, rest)| Some((line.parse().ok()?, rest))).unwrap_or((0, &error));
    Err((line, message.to_owned()))
}
