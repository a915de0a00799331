//! The boundary with Luau, and all of the `unsafe` that it takes.
//!
//! This uses the C API and not the safe layer of the mlua crate, for three things which that layer cannot give: limits that `pcall`
//! cannot swallow, errors that scripts see as plain strings, and calls that read their arguments without allocating.
#![allow(unsafe_code)]

mod alarm;
mod control;
mod native;
mod sandbox;
mod value;
mod vm;

pub(super) use alarm::Alarm;
pub(crate) use alarm::Watchdog;
pub(super) use native::{Call, Chunk, Library, Native, Reply};
pub(super) use value::{Entry, Handle, HandleKind, Raw, Table, Val};
pub(super) use vm::Vm;

use crate::system::{CLocale, with_enough_stack};

/// Surrounds all that compiles or runs a script. Luau reads and writes numbers, letters and dates through the C
/// library, where a host's locale would make `0.5` malformed.
fn in_luau<T>(work: impl FnOnce() -> T) -> T {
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
