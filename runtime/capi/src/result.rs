//! Error codes, and the message that goes with each.

use std::{
    cell::RefCell,
    ffi::{CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
};

use framewright::{Error, schema::Diagnostic, vulkan, with_enough_stack};

use crate::{boundary::c_text, float_mode};

/// `FW_OK`, or one of the `FW_ERROR_` codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct FwResult(pub i32);

/// The call worked.
pub const FW_OK: FwResult = FwResult(0);
/// A bad argument, a frame that cannot work, or a call out of order.
pub const FW_ERROR_INVALID: FwResult = FwResult(-1);
/// The device lacks a version, feature or extension, or the request is past its limits.
pub const FW_ERROR_UNSUPPORTED: FwResult = FwResult(-2);
/// A file, setting or value of the project is missing or wrong.
pub const FW_ERROR_PROJECT: FwResult = FwResult(-3);
/// Memory ran out. A later frame can succeed.
pub const FW_ERROR_OUT_OF_MEMORY: FwResult = FwResult(-4);
/// The device is lost. Destroy its renderers and release it.
pub const FW_ERROR_DEVICE_LOST: FwResult = FwResult(-5);
/// Another Vulkan call failed.
pub const FW_ERROR_VULKAN: FwResult = FwResult(-6);
/// The renderer is inside another call, on this thread or another.
pub const FW_ERROR_BUSY: FwResult = FwResult(-7);
/// A bug in Framewright. The renderer refuses all further calls but `fw_renderer_destroy`.
pub const FW_ERROR_PANIC: FwResult = FwResult(-8);

pub(crate) struct Failure(pub FwResult, pub String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

pub(crate) fn invalid(message: impl Into<String>) -> Failure {
    Failure(FW_ERROR_INVALID, message.into())
}

impl From<vulkan::Error> for Failure {
    fn from(error: vulkan::Error) -> Self {
        use vulkan::Error::*;
        let code = match error {
            Invalid(_) | Compile(_) => FW_ERROR_INVALID,
            NoDevice(_) | NoValidationLayer | MissingFeatures(_) | Unsupported(_) => FW_ERROR_UNSUPPORTED,
            OutOfMemory => FW_ERROR_OUT_OF_MEMORY,
            DeviceLost => FW_ERROR_DEVICE_LOST,
            Vulkan { .. } => FW_ERROR_VULKAN,
        };
        Self(code, error.to_string())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Device(error) => error.into(),
            Error::Graph(_) | Error::Invalid(_) => invalid(error.to_string()),
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(FW_ERROR_PROJECT, diagnostic.to_string())
    }
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Runs the body of an exported function, whatever the host's stack and floating-point mode. Nothing unwinds past it.
pub(crate) fn guard(call: impl FnOnce() -> Outcome) -> FwResult {
    let caught = float_mode::with_default(|| catch_unwind(AssertUnwindSafe(|| with_enough_stack(call))));
    let outcome = caught.unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure(FW_ERROR_PANIC, format!("Framewright has a bug: {}", text.unwrap_or("it panicked"))))
    });
    let Err(Failure(code, message)) = outcome else { return FW_OK };
    // A host's destructor can call in after this thread's storage has gone.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_text(&message)));
    code
}

/// Why the last call that failed on this thread did. It is empty before the first.
///
/// Ownership: the library's, until another call fails on this thread.
/// Threading: any thread. Each has its own.
#[unsafe(no_mangle)]
pub extern "C" fn fw_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
///
/// Ownership: the library's, for good.
/// Threading: any thread.
#[unsafe(no_mangle)]
pub extern "C" fn fw_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
