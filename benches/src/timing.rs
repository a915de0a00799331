//! The calling thread's clock, and medians over interleaved rounds.

use std::{sync::OnceLock, time::Duration};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Result;

/// Rounds that fill caches and compile the driver's shaders.
const WARM_UP: u32 = 3;

/// As many as there are ways to draw a frame. The idle-cost suite has more cases, but times only the device.
const WORKER_COUNT: usize = 5;

/// One thread for each contender.
static WORKERS: OnceLock<Vec<ThreadPool>> = OnceLock::new();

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

/// Makes glibc's `malloc` cost the same for every contender, and so must come before any device.
///
/// A software driver allocates each command and frees it with its frame. By default that brings page faults, fast bins
/// whose order can double a frame's cost by chance, and arenas that the driver's own threads have left full of holes.
pub fn start_workers() -> Result<()> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets thresholds.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
        libc::mallopt(libc::M_MXFAST, 0);
        libc::mallopt(libc::M_ARENA_MAX, 1024);
    }
    let start = |_| -> Result<_> {
        let worker = ThreadPoolBuilder::new().num_threads(1).build()?;
        // A thread takes its arena at its first allocation.
        worker.install(|| drop(std::hint::black_box(Box::new(0))));
        Ok(worker)
    };
    WORKERS.set((0..WORKER_COUNT).map(start).collect::<Result<_>>()?).map_err(|_| "they have started already".into())
}

/// The time that `work` takes on this thread.
pub fn cpu_time(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = now();
    work()?;
    Ok(now() - start)
}

/// Keeps the calling thread on the processor whose turn it is. In a virtual machine one can be half as fast as another
/// for seconds on end, so the contenders of a round must share one.
#[cfg(target_os = "linux")]
fn pinner() -> impl Fn(u32) + Sync {
    // SAFETY: a set is plain bits, and each call is given its size.
    unsafe {
        let (mut allowed, bytes) = (std::mem::zeroed(), size_of::<libc::cpu_set_t>());
        libc::sched_getaffinity(0, bytes, &mut allowed);
        let processors: Vec<_> = (0..8 * bytes).filter(|&index| libc::CPU_ISSET(index, &allowed)).collect();
        move |round| {
            let mut only = std::mem::zeroed();
            processors.iter().cycle().nth(round as usize).inspect(|&&processor| libc::CPU_SET(processor, &mut only));
            libc::sched_setaffinity(0, bytes, &only);
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn pinner() -> impl Fn(u32) + Sync {
    |_| ()
}

/// The median between the ends of the middle half.
fn quartiles(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    [1, 2, 3].map(|which| values[(values.len() - 1) * which / 4])
}

/// One contender's time in each round.
#[derive(Default)]
pub struct Times(Vec<Duration>);

impl Times {
    /// Keeps a round's time, unless the round only warms up.
    pub fn add(&mut self, round: u32, time: Duration) {
        self.0.extend((round >= WARM_UP).then_some(time));
    }

    /// The median between the ends of the middle half, in units of which a second has `per_second`.
    pub fn quartiles(&self, per_second: f64) -> [f64; 3] {
        quartiles(self.0.iter().map(|time| time.as_secs_f64() * per_second))
    }

    /// The same for each round's time over `other`'s, which a drift in the machine's speed leaves alone.
    pub fn over(&self, other: &Self) -> [f64; 3] {
        quartiles(self.0.iter().zip(&other.0).map(|(ours, theirs)| ours.div_duration_f64(*theirs)))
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
    let (pin, workers) = (pinner(), WORKERS.get().ok_or("the workers have not started")?);
    let mut all: Vec<_> = contenders.iter().map(|_| Times::default()).collect();
    for round in 0..WARM_UP + rounds {
        for turn in 0..all.len() {
            let index = (round as usize + turn) % all.len();
            let contender = &mut contenders[index];
            let time = workers[index % WORKER_COUNT].install(|| {
                pin(round);
                sample(contender, round)
            })?;
            all[index].add(round, time);
        }
    }
    Ok(all)
}
