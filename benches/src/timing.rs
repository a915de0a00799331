//! The calling thread's clock, and medians over interleaved rounds.

use std::{sync::mpsc, time::Duration};

use crate::Result;

/// Rounds that fill caches and compile the driver's shaders.
const WARM_UP: u32 = 3;

/// The CPU time that this thread has had. A driver's own threads, and other processes, add nothing to it.
#[cfg(unix)]
fn now() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live value.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Wall time, since Windows counts a thread's time in whole scheduler ticks.
#[cfg(not(unix))]
fn now() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}

/// Makes glibc's `malloc` cost the same for every contender. A software driver allocates each command and frees it
/// with its frame. By default that brings page faults, and fast bins whose order can double a frame's cost by chance.
pub fn steady_malloc() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets thresholds.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_MXFAST, 0);
    }
}

/// The time that `work` takes on this thread.
pub fn cpu_time(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = now();
    work()?;
    Ok(now() - start)
}

/// One contender's times, in order of size.
pub struct Times(Vec<Duration>);

impl Times {
    fn quartile(&self, which: usize) -> f64 {
        self.0[(self.0.len() - 1) * which / 4].as_secs_f64()
    }

    /// In seconds.
    pub fn median(&self) -> f64 {
        self.quartile(2)
    }

    /// The median between the ends of the middle half, in units of which a second has `per_second`.
    pub fn quartiles(&self, per_second: f64) -> [f64; 3] {
        [1, 2, 3].map(|which| self.quartile(which) * per_second)
    }

    /// The median and the middle half, for each of `count` passes.
    pub fn each(&self, count: usize) -> String {
        let [low, median, high] = self.quartiles(1e6 / count as f64);
        format!("{median:.3} µs ({low:.3}–{high:.3})")
    }
}

/// Calls `sample(contender, round)` for each contender in every round, each round starting with another.
///
/// They take turns, but each on a thread of its own, so that none fragments another's arena of `malloc`.
pub fn interleave<T: Send>(
    contenders: &mut [T],
    rounds: u32,
    sample: impl Fn(&mut T, u32) -> Result<Duration> + Sync,
) -> Result<Vec<Times>> {
    std::thread::scope(|scope| {
        let threads = contenders.iter_mut().map(|contender| {
            let ((start, started), (finish, finished), sample) = (mpsc::channel(), mpsc::channel(), &sample);
            scope.spawn(move || started.iter().try_for_each(|round| finish.send(sample(contender, round))));
            (start, finished)
        });
        let threads: Vec<_> = threads.collect();
        let mut all: Vec<_> = threads.iter().map(|_| Times(Vec::new())).collect();
        for round in 0..WARM_UP + rounds {
            for turn in 0..threads.len() {
                let contender = (round as usize + turn) % threads.len();
                let (start, finished) = &threads[contender];
                start.send(round)?;
                let time = finished.recv()??;
                all[contender].0.extend((round >= WARM_UP).then_some(time));
            }
        }
        all.iter_mut().for_each(|times| times.0.sort_unstable());
        Ok(all)
    })
}
