//! Error codes, and the message that goes with each.

use std::{
    cell::RefCell,
    ffi::{CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
};

use framewright_schema::Diagnostic;
use framewright_vulkan as vulkan;

use crate::float_mode;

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
/// The device is lost. Destroy its renderers and executors, and release it.
pub const FW_ERROR_DEVICE_LOST: FwResult = FwResult(-5);
/// Another Vulkan call failed.
pub const FW_ERROR_VULKAN: FwResult = FwResult(-6);
/// The renderer or executor is inside another call, on this thread or another.
pub const FW_ERROR_BUSY: FwResult = FwResult(-7);
/// A bug in Framewright. The renderer or executor refuses all further calls but the one that destroys it.
pub const FW_ERROR_PANIC: FwResult = FwResult(-8);

#[doc(hidden)]
pub struct Failure(pub FwResult, pub String);

#[doc(hidden)]
pub type Outcome<T = ()> = Result<T, Failure>;

#[doc(hidden)]
pub fn invalid(message: impl Into<String>) -> Failure {
    Failure(FW_ERROR_INVALID, message.into())
}

/// This crate does not know the renderer's errors, but it knows a device's error as their source.
impl<E: std::error::Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        use vulkan::Error::*;
        let error: &(dyn std::error::Error + 'static) = &error;
        let code = match error.downcast_ref().or_else(|| error.source()?.downcast_ref()) {
            _ if error.is::<Diagnostic>() => FW_ERROR_PROJECT,
            None | Some(Invalid(_) | Compile(_)) => FW_ERROR_INVALID,
            Some(NoDevice(_) | NoValidationLayer | MissingFeatures(_) | Unsupported(_)) => FW_ERROR_UNSUPPORTED,
            Some(OutOfMemory) => FW_ERROR_OUT_OF_MEMORY,
            Some(DeviceLost) => FW_ERROR_DEVICE_LOST,
            Some(Vulkan { .. }) => FW_ERROR_VULKAN,
        };
        Self(code, error.to_string())
    }
}

/// A script can put a zero in any text, where C would stop reading.
#[doc(hidden)]
pub fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Runs the body of an exported function, whatever the host's floating-point mode. Nothing unwinds past it.
#[doc(hidden)]
pub fn guard(call: impl FnOnce() -> Outcome) -> FwResult {
    let caught = float_mode::with_default(|| catch_unwind(AssertUnwindSafe(call)));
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
