//! The C interface, called as C would. `./x hosts` also links and runs it from C++.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::undocumented_unsafe_blocks, reason = "the tests are a C host")]
#![allow(clippy::unwrap_used, reason = "their helpers fail by panicking")]

mod arguments;
mod engine;
mod executor;
mod frames;
mod header;
mod inputs;
mod order;
mod parity;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod process;
mod project;
mod released;
mod segments;
#[path = "../../../../vulkan/tests/executor/turn.rs"]
mod turn;

use std::ffi::{CStr, c_char, c_void};

use framewright::glam::{Mat4, Vec3, camera::rh::proj::vulkan};
use framewright_capi::*;

unsafe fn string(text: *const c_char) -> String {
    CStr::from_ptr(text).to_str().unwrap().into()
}

#[track_caller]
fn ok(result: FwResult) {
    assert_eq!(result, FW_OK, "{}", unsafe { string(fw_last_error()) });
}

#[track_caller]
fn fails(result: FwResult, code: FwResult, expected: &str) {
    let message = unsafe { string(fw_last_error()) };
    assert!(result == code && message.contains(expected), "expected `{expected}`, got {result:?} and `{message}`");
}

fn user<T>(value: &mut T) -> *mut c_void {
    std::ptr::from_mut(value).cast()
}

unsafe extern "C" fn collect_bytes(list: *mut c_void, bytes: *const c_void, count: usize) {
    (*list.cast::<Vec<u8>>()).extend(std::slice::from_raw_parts(bytes.cast::<u8>(), count));
}

unsafe extern "C" fn call_closure(closure: *mut c_void, graph: *mut FwGraph) -> u32 {
    (*closure.cast::<&dyn Fn(*mut FwGraph)>())(graph);
    1
}

/// A renderer, and the lines that its callbacks have received.
struct Session {
    renderer: *mut FwRenderer,
    log: *mut Vec<String>,
}

impl Session {
    unsafe fn new(desc: FwRendererDesc) -> Self {
        unsafe extern "C" fn on_diagnostic(log: *mut c_void, diagnostic: *const FwDiagnostic) {
            let FwDiagnostic { is_error, code, message, file, line, text, .. } = *diagnostic;
            assert!(string(text).ends_with(&string(message)));
            let summary = format!("{is_error} {} {}:{line} {}", string(code), string(file), string(message));
            (*log.cast::<Vec<String>>()).push(summary);
        }
        unsafe extern "C" fn on_print(log: *mut c_void, line: *const c_char) {
            (*log.cast::<Vec<String>>()).push(string(line));
        }
        let (mut renderer, log) = (std::ptr::null_mut(), Box::into_raw(Box::<Vec<String>>::default()));
        let (on_diagnostic, on_print) = (Some(on_diagnostic as _), Some(on_print as _));
        ok(fw_renderer_create(&FwRendererDesc { on_diagnostic, on_print, user: log.cast(), ..desc }, &mut renderer));
        Self { renderer, log }
    }

    unsafe fn insert(&self, path: &CStr, text: &str) {
        ok(fw_insert_file(self.renderer, path.as_ptr(), text.as_ptr().cast(), text.len()));
    }

    unsafe fn take_log(&self) -> Vec<String> {
        std::mem::take(&mut *self.log)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        unsafe {
            ok(fw_renderer_destroy(self.renderer));
            drop(Box::from_raw(self.log));
        }
    }
}

/// 4 by 4 pixels of the square from −2 to 2, in Vulkan's own clip space.
fn camera() -> FwCamera {
    FwCamera {
        name: c"main".as_ptr(),
        width: 4,
        height: 4,
        view: Mat4::from_translation(Vec3::NEG_Z * 5.0).to_cols_array(),
        proj: vulkan::orthographic(-2.0, 2.0, -2.0, 2.0, 1.0, 9.0).to_cols_array(),
        ..Default::default()
    }
}
