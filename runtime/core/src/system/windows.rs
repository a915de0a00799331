//! The calling thread's clocks, stack and locale on Windows.

use std::{
    ffi::{CStr, CString, c_char, c_int, c_void},
    ptr,
    time::Duration,
};

const LC_ALL: c_int = 0;
const ENABLE_PER_THREAD_LOCALE: c_int = 1;

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn GetCurrentThread() -> *mut c_void;
    safe fn GetCurrentThreadStackLimits(low: &mut usize, high: &mut usize);
    safe fn GetTickCount64() -> u64;
    fn GetThreadTimes(thread: *mut c_void, start: &mut u64, end: &mut u64, kernel: &mut u64, user: &mut u64) -> c_int;
}

unsafe extern "C" {
    fn _configthreadlocale(mode: c_int) -> c_int;
    fn setlocale(category: c_int, name: *const c_char) -> *const c_char;
}

/// The time that this thread has spent running, in whole ticks of the scheduler.
pub fn thread_cpu_time() -> Duration {
    let [mut start, mut end, mut kernel, mut user] = [0; 4];
    // SAFETY: the handle is this thread's. A `FILETIME` is the two halves of a `u64`, which counts 100 ns.
    unsafe { GetThreadTimes(GetCurrentThread(), &mut start, &mut end, &mut kernel, &mut user) };
    Duration::from_nanos((kernel + user) * 100)
}

/// A number that changes every few milliseconds, and costs next to nothing to read.
#[inline]
pub fn clock_tick() -> u64 {
    GetTickCount64()
}

/// The lowest and highest address of the stack that this thread is on.
pub fn thread_stack() -> Option<(usize, usize)> {
    let (mut low, mut high) = (0, 0);
    GetCurrentThreadStackLimits(&mut low, &mut high);
    Some((low, high))
}

/// Gives this thread alone the "C" locale until it is dropped. It holds the earlier locale and mode, if they differ.
pub struct CLocale(Option<(CString, c_int)>);

impl CLocale {
    pub fn enter() -> Self {
        // SAFETY: the name is copied before the next call can replace it.
        unsafe {
            let name = setlocale(LC_ALL, ptr::null());
            if name.is_null() || CStr::from_ptr(name) == c"C" {
                return Self(None);
            }
            let (name, mode) = (CStr::from_ptr(name).to_owned(), _configthreadlocale(ENABLE_PER_THREAD_LOCALE));
            // The old msvcrt.dll has only the process's locale, which the host's other threads may be using.
            Self((mode != -1).then(|| {
                setlocale(LC_ALL, c"C".as_ptr());
                (name, mode)
            }))
        }
    }
}

impl Drop for CLocale {
    fn drop(&mut self) {
        if let Some((name, mode)) = &self.0 {
            // SAFETY: both are what this thread had before.
            unsafe {
                setlocale(LC_ALL, name.as_ptr());
                _configthreadlocale(*mode);
            }
        }
    }
}
