//! Stops a hook that takes too much CPU time.
//!
//! Only time on a processor counts, so a breakpoint, a suspended process or a busy machine stops no feature. Reading
//! that clock takes a system call, and a hook reads it only when it is interrupted. The [`Watchdog`] interrupts running
//! hooks now and then, so a short hook pays nothing. With no watchdog, a hook is interrupted at every loop and call.

use std::{
    ffi::c_void,
    ptr,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak,
        atomic::{AtomicPtr, Ordering},
        mpsc::{self, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use mlua_sys as ffi;

use crate::{system::thread_cpu_time, workers::Joined};

const TICK: Duration = Duration::from_millis(20);

/// The switch that makes a VM call `function` at each loop, call, return and pattern step.
#[derive(Clone, Copy)]
pub(crate) struct Interrupt {
    pub callbacks: *mut ffi::lua_Callbacks,
    pub function: ffi::lua_InterruptFunction,
}

// SAFETY: Luau allows this one callback to be set from any thread.
unsafe impl Send for Interrupt {}

impl Interrupt {
    /// # Safety
    /// The VM must be open.
    pub unsafe fn set(self, on: bool) {
        let callback = if on { self.function as *mut c_void } else { ptr::null_mut() };
        // SAFETY: an optional function pointer is one aligned, nullable pointer.
        unsafe { AtomicPtr::from_ptr((&raw mut (*self.callbacks).interrupt).cast()).store(callback, Ordering::Relaxed) }
    }
}

struct Running {
    started: Instant,
    /// Wall time that was not the script's own.
    excused: Duration,
    allowed: Duration,
    /// The thread's CPU time at which the hook is overdue. It is set at the first interrupt.
    deadline: Option<Duration>,
    interrupt: Interrupt,
}

/// One VM's clock.
#[derive(Default)]
pub(crate) struct Alarm(Mutex<Option<Running>>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Alarm {
    /// Starts the clock. [`Alarm::stop`] must follow before the VM is closed.
    pub fn start(&self, allowed: Duration, interrupt: Interrupt) {
        let (started, excused) = (Instant::now(), Duration::ZERO);
        *lock(&self.0) = Some(Running { started, excused, allowed, deadline: None, interrupt });
    }

    /// Stops the clock, and gives the wall time that was the script's own.
    pub fn stop(&self) -> Duration {
        lock(&self.0).take().map_or(Duration::ZERO, |running| running.started.elapsed().saturating_sub(running.excused))
    }

    /// Takes off the clock the time that the thread `waited` for others, and that it `worked` on something else.
    pub fn excuse(&self, waited: Duration, worked: Duration) {
        if let Some(running) = &mut *lock(&self.0) {
            running.excused += waited + worked;
            running.deadline = running.deadline.map(|deadline| deadline.saturating_add(worked));
        }
    }

    /// Only the thread that runs the hook may ask.
    pub fn is_overdue(&self) -> bool {
        let now = thread_cpu_time();
        lock(&self.0).as_mut().is_some_and(|hook| now > *hook.deadline.get_or_insert(now.saturating_add(hook.allowed)))
    }

    fn ring(&self) {
        if let Some(running) = &*lock(&self.0) {
            // SAFETY: the VM is open while its clock runs, and the lock keeps the clock from being stopped.
            unsafe { running.interrupt.set(true) };
        }
    }
}

/// The thread that interrupts one runtime's hooks. It starts with the first script, and has ended once this is dropped.
pub(crate) struct Watchdog {
    allowed: bool,
    /// The thread ends when the sender goes, and is then joined.
    thread: OnceLock<Option<(Sender<()>, Joined)>>,
    alarms: Arc<Mutex<Vec<Weak<Alarm>>>>,
}

impl Watchdog {
    /// For [`Limits::threads`](framewright_schema::Limits::threads).
    pub fn new(threads: Option<usize>) -> Self {
        Self { allowed: threads != Some(0), thread: OnceLock::new(), alarms: Arc::default() }
    }

    /// Rings `alarm` at every tick for as long as it lives. It gives false if there is no thread to do so.
    pub fn watch(&self, alarm: &Arc<Alarm>) -> bool {
        let watching = self.allowed && self.thread.get_or_init(|| self.start()).is_some();
        lock(&self.alarms).extend(watching.then(|| Arc::downgrade(alarm)));
        watching
    }

    fn start(&self) -> Option<(Sender<()>, Joined)> {
        let (alarms, (sender, receiver)) = (self.alarms.clone(), mpsc::channel());
        let watch = move || {
            while receiver.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                lock(&alarms).retain(|alarm| alarm.upgrade().inspect(|alarm| alarm.ring()).is_some());
            }
        };
        let thread = thread::Builder::new().name("framewright-alarm".into()).spawn(watch).ok()?;
        Some((sender, Joined(vec![thread])))
    }
}
