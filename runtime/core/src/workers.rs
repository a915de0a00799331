//! The threads that a renderer works on.

use std::{
    sync::OnceLock,
    thread::{self, JoinHandle},
};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};

use crate::{
    system::ROOMY_STACK_BYTES,
    task::{Backlog, Task},
};

/// Runs loops in parallel. Its threads start at the first loop that can use them, and have ended once it is dropped.
pub struct Workers {
    /// `None` if the host left the number to us.
    wanted: Option<usize>,
    /// It holds `None` if there is no use in a pool, or the system refused the threads.
    pool: OnceLock<Option<Pool>>,
    backlog: Backlog,
}

struct Pool {
    // Fields are dropped in this order: rayon tells its threads to end, and then they are joined.
    rayon: ThreadPool,
    _threads: Joined,
}

/// Waits for its threads when it is dropped.
#[derive(Default)]
pub(crate) struct Joined(pub Vec<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        // A thread's panic has already reached whoever waited for its work.
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Pool {
    fn start(count: usize) -> Option<Self> {
        let mut threads = Joined::default();
        let spawn = |worker: rayon::ThreadBuilder| {
            let builder = thread::Builder::new().name("framewright".into()).stack_size(ROOMY_STACK_BYTES);
            builder.spawn(|| worker.run()).map(|thread| threads.0.push(thread))
        };
        let rayon = ThreadPoolBuilder::new().num_threads(count).spawn_handler(spawn).build().ok()?;
        Some(Self { rayon, _threads: threads })
    }
}

impl Workers {
    /// For [`Limits::threads`](crate::schema::Limits::threads), of which one goes to timing hooks.
    pub(crate) fn new(threads: Option<usize>) -> Self {
        Self {
            wanted: threads.map(|threads| threads.saturating_sub(1)),
            pool: OnceLock::new(),
            backlog: Backlog::default(),
        }
    }

    /// How many items of a loop can run at once.
    pub fn count(&self) -> usize {
        match self.in_hosts_pool() {
            true => rayon::current_num_threads(),
            false => self.pool().map_or(1, ThreadPool::current_num_threads),
        }
    }

    /// Calls `work` with each item, and gives the results in the items' order. Each item should be worth a thread.
    pub fn map<T: Send, R: Send>(&self, items: &mut [T], work: impl Fn(&mut T) -> R + Sync) -> Vec<R> {
        let in_parallel = |items: &mut [T]| items.par_iter_mut().with_max_len(1).map(&work).collect();
        match items.len() > 1 {
            true if self.in_hosts_pool() => in_parallel(items),
            true if let Some(pool) = self.pool() => pool.install(|| in_parallel(items)),
            _ => items.iter_mut().map(&work).collect(),
        }
    }

    /// Starts a job that no frame waits for. Such jobs get half of the threads, so that loops always find some free.
    /// With none to spare, it runs here and now.
    pub(crate) fn spawn<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let threads = self.count();
        let (task, shift) = self.backlog.add(Box::new(job), (threads / 2).max(1));
        match shift {
            Some(shift) if threads < 2 => shift(),
            Some(shift) if self.in_hosts_pool() => rayon::spawn(shift),
            Some(shift) if let Some(pool) = self.pool() => pool.spawn(shift),
            _ => {}
        }
        task
    }

    /// Whether [`Workers::spawn`] has a thread to run a job on.
    pub(crate) fn can_spawn(&self) -> bool {
        self.count() >= 2
    }

    fn in_hosts_pool(&self) -> bool {
        self.wanted.is_none() && rayon::current_thread_index().is_some()
    }

    fn pool(&self) -> Option<&ThreadPool> {
        let start = || match self.wanted {
            // The caller waits while the pool works, so one worker would gain nothing.
            Some(0 | 1) => None,
            // Given 0, rayon counts the processors.
            wanted => Pool::start(wanted.unwrap_or(0)),
        };
        self.pool.get_or_init(start).as_ref().map(|pool| &pool.rayon)
    }
}
