//! Work that goes on while frames are drawn.
//!
//! A [`Task`] is one job and then its result. Whoever reaches the job first runs it: a worker, or the owner once it can
//! wait no longer. Dropping a task cancels the job or waits for its end, so nothing that it holds outlives the owner.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
};

use crate::with_enough_stack;

type Job<T> = Box<dyn FnOnce() -> T + Send>;

enum Stage<T> {
    Queued(Job<T>),
    Done(thread::Result<T>),
    Gone,
}

impl<T> Stage<T> {
    fn run(&mut self) {
        *self = match std::mem::replace(self, Self::Gone) {
            Self::Queued(job) => Self::Done(catch_unwind(AssertUnwindSafe(|| with_enough_stack(job)))),
            other => other,
        };
    }

    fn take(&mut self) -> Option<T> {
        match std::mem::replace(self, Self::Gone) {
            Self::Done(result) => Some(result.unwrap_or_else(|panic| resume_unwind(panic))),
            other => {
                *self = other;
                None
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The lock is held for as long as the job runs.
pub(crate) struct Task<T>(Arc<Mutex<Stage<T>>>);

impl<T> Task<T> {
    /// Its result, once, if the job has ended. It never waits.
    pub fn poll(&mut self) -> Option<T> {
        self.0.try_lock().ok()?.take()
    }

    /// Its result, unless that has been taken.
    pub fn wait(&mut self) -> Option<T> {
        let mut stage = lock(&self.0);
        stage.run();
        stage.take()
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        *lock(&self.0) = Stage::Gone;
    }
}

/// The jobs that no thread has taken up, and how many threads are working through them.
#[derive(Clone, Default)]
pub(crate) struct Backlog(Arc<Mutex<(VecDeque<Job<()>>, usize)>>);

impl Backlog {
    /// Queues a job. If fewer than `most` threads are at work, it also gives what one more must run.
    pub fn add<T: Send + 'static>(&self, job: Job<T>, most: usize) -> (Task<T>, Option<Job<()>>) {
        let (stage, backlog) = (Arc::new(Mutex::new(Stage::Queued(job))), self.clone());
        let (task, (jobs, threads)) = (Task(stage.clone()), &mut *lock(&self.0));
        jobs.push_back(Box::new(move || lock(&stage).run()));
        let is_needed = *threads < most;
        *threads += usize::from(is_needed);
        (task, is_needed.then(|| Box::new(move || std::iter::from_fn(|| backlog.next()).for_each(|job| job())) as _))
    }

    fn next(&self) -> Option<Job<()>> {
        let (jobs, threads) = &mut *lock(&self.0);
        *threads -= usize::from(jobs.is_empty());
        jobs.pop_front()
    }
}
