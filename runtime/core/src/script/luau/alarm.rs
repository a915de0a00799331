//! Interrupts a hook that runs too long. A thread watches the clock, so a hook that is on time pays nothing.

use std::{
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    thread,
    time::{Duration, Instant},
};

use super::control::Interrupt;

const TICK: Duration = Duration::from_millis(20);

/// The alarms of all live VMs. The thread runs while there are any.
static WATCHED: Mutex<Vec<Weak<Alarm>>> = Mutex::new(Vec::new());

struct Running {
    started: Instant,
    allowed: Duration,
    excused: Duration,
    interrupt: Interrupt,
}

impl Running {
    fn charged(&self) -> Duration {
        self.started.elapsed().saturating_sub(self.excused)
    }
}

/// One VM's clock.
#[derive(Default)]
pub(crate) struct Alarm(Mutex<Option<Running>>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Alarm {
    pub fn new() -> io::Result<Arc<Self>> {
        let (alarm, mut watched) = (Arc::<Self>::default(), lock(&WATCHED));
        if watched.is_empty() {
            thread::Builder::new().name("framewright-alarm".into()).spawn(watch)?;
        }
        watched.push(Arc::downgrade(&alarm));
        Ok(alarm)
    }

    /// Starts the clock. [`Alarm::stop`] must follow before the VM is closed.
    pub(super) fn start(&self, allowed: Duration, interrupt: Interrupt) {
        *lock(&self.0) = Some(Running { started: Instant::now(), allowed, excused: Duration::ZERO, interrupt });
    }

    /// Stops the clock, and gives the time that was charged.
    pub(super) fn stop(&self) -> Duration {
        lock(&self.0).take().map_or(Duration::ZERO, |running| running.charged())
    }

    /// Takes time that was not the script's own off the clock.
    pub fn excuse(&self, time: Duration) {
        lock(&self.0).iter_mut().for_each(|running| running.excused += time);
    }

    pub(super) fn is_overdue(&self) -> bool {
        lock(&self.0).as_ref().is_some_and(|running| running.charged() > running.allowed)
    }

    fn ring_if_overdue(&self) {
        if let Some(running) = lock(&self.0).as_ref().filter(|running| running.charged() > running.allowed) {
            // SAFETY: the VM is open while its clock runs, and the lock keeps the clock from being stopped.
            unsafe { running.interrupt.set(true) };
        }
    }
}

fn watch() {
    loop {
        thread::sleep(TICK);
        let mut watched = lock(&WATCHED);
        watched.retain(|alarm| alarm.upgrade().inspect(|alarm| alarm.ring_if_overdue()).is_some());
        if watched.is_empty() {
            return;
        }
    }
}
