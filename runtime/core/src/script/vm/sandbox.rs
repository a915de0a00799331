//! Luau's standard library, less what reaches outside and with what cannot be interrupted reined in.

use std::{
    ffi::{CStr, c_int},
    slice,
};

use mlua_sys::{self as ffi, lua_CFunction, lua_State};

use super::control::{Control, limit};
use crate::pass::table::HandleKind;

/// A search can take the text's length times the pattern's without once looking up. This many steps take a second.
const MOST_SEARCH_STEPS: usize = 1 << 30;

/// # Safety
/// `state` must be a new VM's main thread, in a protected call.
pub(super) unsafe fn open_libraries(state: *mut lua_State) {
    // SAFETY: plain use of the C API, well within the stack that a call starts with.
    unsafe {
        ffi::luaL_openlibs(state);
        for name in [c"getfenv", c"setfenv"] {
            ffi::lua_pushnil(state);
            ffi::lua_setglobal(state, name.as_ptr());
        }
        ffi::lua_pushcfunctiond(state, print, c"print".as_ptr());
        ffi::lua_setglobal(state, c"print".as_ptr());
        for name in [c"find", c"match", c"gmatch", c"gsub", c"split"] {
            wrap(state, c"string", name, search);
        }
        wrap(state, c"table", c"sort", sort);
        // The same frame must come out of every run.
        ffi::lua_getglobal(state, c"math".as_ptr());
        ffi::lua_getfield(state, -1, c"randomseed".as_ptr());
        ffi::lua_pushnumber(state, 0.0);
        ffi::lua_call(state, 1, 0);
        ffi::lua_pop(state, 1);
        for kind in HandleKind::ALL {
            ffi::lua_setlightuserdataname(state, kind as c_int, kind.type_name().as_ptr());
        }
    }
}

/// Replaces a library's function with `wrapper`, which has the original as its upvalue.
unsafe fn wrap(state: *mut lua_State, library: &CStr, name: &'static CStr, wrapper: lua_CFunction) {
    // SAFETY: as `open_libraries`.
    unsafe {
        ffi::lua_getglobal(state, library.as_ptr());
        ffi::lua_getfield(state, -1, name.as_ptr());
        ffi::lua_pushcclosured(state, wrapper, name.as_ptr(), 1);
        ffi::lua_setfield(state, -2, name.as_ptr());
        ffi::lua_pop(state, 1);
    }
}

unsafe fn call_original(state: *mut lua_State) -> c_int {
    // SAFETY: the wrapped functions have no upvalues, so they can run in their wrapper's frame.
    unsafe { ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1)).map_or(0, |original| original(state)) }
}

unsafe extern "C-unwind" fn search(state: *mut lua_State) -> c_int {
    // SAFETY: Luau calls this in a protected call.
    unsafe {
        let (text, pattern) = (ffi::lua_objlen(state, 1), ffi::lua_objlen(state, 2));
        if text.saturating_mul(pattern) > MOST_SEARCH_STEPS {
            let message = format!("it searches {text} bytes for a pattern of {pattern}; their product may be 2^30");
            Control::of(state).raise(state, limit(message));
        }
        call_original(state)
    }
}

/// Sorts through a comparison that minds the clock, unless the script brings one that does so by being Luau.
unsafe extern "C-unwind" fn sort(state: *mut lua_State) -> c_int {
    // SAFETY: Luau calls this in a protected call.
    unsafe {
        if ffi::lua_isnoneornil(state, 2) != 0 || ffi::lua_iscfunction(state, 2) != 0 {
            ffi::lua_settop(state, 2);
            ffi::lua_pushcclosure(state, compare, 1);
        }
        call_original(state)
    }
}

unsafe extern "C-unwind" fn compare(state: *mut lua_State) -> c_int {
    // SAFETY: `table.sort` passes two values, and the interrupt may raise an error wherever a function may.
    unsafe {
        if let Some(interrupt) = (&raw const (*ffi::lua_callbacks(state)).interrupt).read_volatile() {
            interrupt(state, -1);
        }
        if ffi::lua_isnil(state, ffi::lua_upvalueindex(1)) != 0 {
            ffi::lua_pushboolean(state, ffi::lua_lessthan(state, 1, 2));
        } else {
            ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
            ffi::lua_insert(state, 1);
            ffi::lua_call(state, 2, 1);
        }
        1
    }
}

/// Keeps the line, so that hooks that run in parallel still print in a fixed order.
unsafe extern "C-unwind" fn print(state: *mut lua_State) -> c_int {
    // SAFETY: Luau calls this in a protected call. Each string is copied while it is on the stack.
    unsafe {
        let (control, count, mut line) = (Control::of(state), ffi::lua_gettop(state), String::new());
        for index in 1..=count.max(1) {
            let mut length = 0;
            let start = if count > 0 { ffi::luaL_tolstring_(state, index, &raw mut length) } else { c"".as_ptr() };
            let most = control.limits.print_bytes;
            if control.printed.borrow().len() + line.len() + length >= most {
                control.raise(state, limit(format!("it prints more than {most} bytes in one hook")));
            }
            line += &String::from_utf8_lossy(slice::from_raw_parts(start.cast(), length));
            line.push(if index < count { '\t' } else { '\n' });
            ffi::lua_settop(state, count);
        }
        control.printed.borrow_mut().push_str(&line);
        0
    }
}
