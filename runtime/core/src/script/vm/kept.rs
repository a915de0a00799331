//! A kept pass as a script holds it: a userdata that starts with the pass's number.
//!
//! The userdata is as large as the pass is in Rust. So the VM's memory limit covers kept passes, and the collector runs
//! often enough to free those that a script has dropped.

use std::ffi::{c_int, c_void};

use mlua_sys::{self as ffi, lua_State};

use super::control::Control;
use crate::script::luau::Raw;

const TAG: c_int = 1;

/// Makes the table on top of the stack, which is popped, the methods of every kept pass.
///
/// # Safety
/// `state` must be a new VM's main thread, in a protected call.
pub(super) unsafe fn register(state: *mut lua_State) {
    // SAFETY: plain use of the C API, well within the stack that a call starts with.
    unsafe {
        ffi::lua_setreadonly(state, -1, 1);
        ffi::lua_createtable(state, 0, 2);
        ffi::lua_insert(state, -2);
        ffi::lua_rawsetfield(state, -2, c"__index".as_ptr());
        ffi::lua_pushstring_(state, c"KeptPass".as_ptr());
        ffi::lua_rawsetfield(state, -2, c"__type".as_ptr());
        ffi::lua_setreadonly(state, -1, 1);
        ffi::lua_setuserdatametatable(state, TAG);
        ffi::lua_setuserdatadtor(state, TAG, Some(collect));
    }
}

/// # Safety
/// `state` must be in a protected call, with room for a value.
pub(super) unsafe fn push(state: *mut lua_State, number: u32, bytes: usize) {
    // SAFETY: Luau gives aligned memory of the size asked for, or raises an error.
    unsafe {
        ffi::lua_newuserdatataggedwithmetatable(state, bytes.max(size_of::<u32>()), TAG).cast::<u32>().write(number)
    }
}

/// The number of a kept pass, if the value is one.
#[inline(always)]
pub(super) fn number(value: Raw<'_>) -> Option<u32> {
    // SAFETY: only `push` makes a userdata with this tag.
    value.userdata(TAG).map(|pass| unsafe { pass.cast::<u32>().read() })
}

unsafe extern "C" fn collect(state: *mut lua_State, pass: *mut c_void) {
    // SAFETY: finding the `Control` only reads the VM's callbacks, which a destructor may. `push` wrote the number.
    unsafe { Control::of(state).collected.borrow_mut().push(pass.cast::<u32>().read()) }
}
