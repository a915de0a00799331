//! One heavy native pass, recorded by several threads.

use std::ffi::c_void;

use framewright_vulkan::{self as vulkan, Parts};

use crate::{
    boundary::*,
    context::{call_back, with_pass},
    vulkan_names::*,
    *,
};

/// The parts of a pass. Threads can share it.
pub struct FwParts<'a>(&'a Parts<'a>);

/// Has `fw_record_part` called once for each part, and returns once all are recorded. Returning `VK_FALSE` fails.
pub type FwPartsFn = Option<unsafe extern "C" fn(user: *mut c_void, parts: *const FwParts<'_>) -> VkBool32>;

/// Draws a `secondary` pass in up to 64 parts, in the order of their numbers. Each gets a secondary command buffer of
/// the library's.
///
/// Ownership: the parts last for the callback.
/// Threading: only inside the pass's `record` callback, on its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_split_pass(
    pass: *const FwPassContext,
    count: usize,
    record: FwPartsFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller keeps the header's rules.
    unsafe {
        with_pass(pass, |pass| {
            let record = required(record, "record")?;
            Ok(pass.split(count, |parts| match record(user, &FwParts(parts)) {
                0 => Err(vulkan::Error::Invalid("the host's callback for the parts failed".into())),
                _ => Ok(()),
            })?)
        })
    }
}

/// Has `record` record one part. Its command buffer has the pass's viewport and scissor set, and nothing bound.
///
/// Ownership: nothing is kept.
/// Threading: any thread, while the callback of `fw_split_pass` runs. `record` runs on this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fw_record_part(
    parts: *const FwParts<'_>,
    index: usize,
    record: FwRecordFn,
    user: *mut c_void,
) -> FwResult {
    // SAFETY: the caller's pointer is null, or the one that its callback is holding.
    let parts = unsafe { parts.as_ref() };
    guard(|| Ok(required(parts, "parts")?.0.record(index, |pass| call_back(record, User(user), pass))?))
}
