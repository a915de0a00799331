//! The calling thread's clocks, stack and locale on Linux, macOS and their kin.

use std::{ptr, sync::LazyLock, time::Duration};

fn read(clock: libc::clockid_t) -> Duration {
    // SAFETY: a `timespec` is plain numbers, and the pointer is to a live one.
    let time = unsafe {
        let mut time = std::mem::zeroed();
        libc::clock_gettime(clock, &raw mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// The time that this thread has spent running. Reading it takes a system call.
pub fn thread_cpu_time() -> Duration {
    read(libc::CLOCK_THREAD_CPUTIME_ID)
}

/// A number that changes every few milliseconds, and costs next to nothing to read.
#[inline]
pub fn clock_tick() -> u64 {
    let now = read(cfg_select! {
        any(target_os = "linux", target_os = "android") => libc::CLOCK_MONOTONIC_COARSE,
        _ => libc::CLOCK_MONOTONIC,
    });
    now.as_secs() << 8 | u64::from(now.subsec_nanos() >> 22)
}

/// The lowest and highest address of the stack that this thread was started with.
pub fn thread_stack() -> Option<(usize, usize)> {
    cfg_select! {
        any(target_os = "linux", target_os = "android") => {
            // SAFETY: the attributes are read and destroyed only once they are filled in.
            unsafe {
                let (mut attributes, mut low, mut bytes) = (std::mem::zeroed(), ptr::null_mut(), 0);
                (libc::pthread_getattr_np(libc::pthread_self(), &raw mut attributes) == 0).then(|| {
                    libc::pthread_attr_getstack(&raw const attributes, &raw mut low, &raw mut bytes);
                    libc::pthread_attr_destroy(&raw mut attributes);
                    (low.addr(), low.addr() + bytes)
                })
            }
        }
        target_vendor = "apple" => {
            // SAFETY: both only describe the calling thread.
            unsafe {
                let high = libc::pthread_get_stackaddr_np(libc::pthread_self()).addr();
                Some((high - libc::pthread_get_stacksize_np(libc::pthread_self()), high))
            }
        }
        _ => None,
    }
}

/// Gives this thread alone the "C" locale until it is dropped.
pub struct CLocale(libc::locale_t);

impl CLocale {
    pub fn enter() -> Self {
        // SAFETY: the name is terminated. The locale is never freed, so any thread may use it.
        static PLAIN: LazyLock<usize> = LazyLock::new(|| unsafe {
            libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), ptr::null_mut()).expose_provenance()
        });
        // SAFETY: it is a locale, or else null, which changes nothing.
        Self(unsafe { libc::uselocale(ptr::with_exposed_provenance_mut(*PLAIN)) })
    }
}

impl Drop for CLocale {
    fn drop(&mut self) {
        // SAFETY: it is what this thread had before.
        unsafe { libc::uselocale(self.0) };
    }
}
