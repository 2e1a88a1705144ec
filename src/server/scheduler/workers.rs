//! The threads that heavy questions run on: one for each core, and as many again for searches.

use std::sync::Arc;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::{Job, Wait, Waits, job::Lane};

/// Work that can stop between questions and go on elsewhere.
pub(in crate::server) trait Task: Send + 'static {
    /// How many bytes it has yet to read.
    fn unread(&self) -> usize;

    /// Goes on until it is done, has had its turn or is interrupted. It leaves the job with a lease
    /// on only what it keeps, so that no waiter holds what it can redo.
    fn advance(&mut self, job: &mut Job);
}

#[derive(Debug)]
pub(in crate::server) struct Workers {
    linear: ThreadPool,
    search: ThreadPool,
    pub(in crate::server) waits: Waits,
}

/// One connection's places in the workers' queues. With few each, none keeps the others waiting.
#[derive(Debug)]
pub(in crate::server) struct Turns {
    linear: Arc<Semaphore>,
    search: Arc<Semaphore>,
}

/// A task that is with the workers. It runs whether or not anyone waits for it.
pub(in crate::server) struct Running<T>(oneshot::Receiver<(T, Job)>);

impl<T> Running<T> {
    pub(in crate::server) async fn finish(self) -> (T, Job) {
        self.0.await.expect("workers run every task to its end")
    }
}

impl Workers {
    /// Workers give way to the I/O threads, and searches to all.
    pub(in crate::server) fn new() -> Result<Self, ThreadPoolBuildError> {
        Ok(Self { linear: pool("worker", 5)?, search: pool("search", 19)?, waits: Waits::new() })
    }

    pub(in crate::server) fn count(&self) -> usize {
        self.linear.current_num_threads()
    }

    pub(in crate::server) fn turns(&self) -> Turns {
        let places = || Arc::new(Semaphore::new(self.count() + 1));
        Turns { linear: places(), search: places() }
    }

    /// Gives the task its next turn on this thread, if it is light enough.
    /// Where this returns false, [`run`](Self::run) must follow.
    pub(in crate::server) fn run_inline(task: &mut impl Task, job: &mut Job) -> bool {
        job.begin_turn(task.unread());
        if job.lane == Lane::Inline {
            task.advance(job);
        }
        job.lane == Lane::Inline
    }

    /// Gives the task the turn that `run_inline` could not.
    pub(in crate::server) async fn run<T: Task>(
        &self,
        turns: &Turns,
        task: T,
        job: Job,
    ) -> (T, Job) {
        let wait = self.waits.begin();
        let places = if job.lane == Lane::Search { &turns.search } else { &turns.linear };
        let place = places.clone().acquire_owned().await.expect("it is never closed");
        self.spawn(task, job, place, wait).finish().await
    }

    /// Starts a task ahead of its turn, if the connection has a place to spare.
    pub(in crate::server) fn try_start<T: Task>(
        &self,
        turns: &Turns,
        task: T,
        mut job: Job,
    ) -> Option<Running<T>> {
        let place = turns.linear.clone().try_acquire_owned().ok()?;
        job.lane = Lane::Linear;
        Some(self.spawn(task, job, place, self.waits.begin()))
    }

    fn spawn<T: Task>(
        &self,
        mut task: T,
        mut job: Job,
        place: OwnedSemaphorePermit,
        wait: Wait,
    ) -> Running<T> {
        let (done, result) = oneshot::channel();
        let pool = if job.lane == Lane::Search { &self.search } else { &self.linear };
        pool.spawn_fifo(move || {
            drop(wait);
            task.advance(&mut job);
            drop(place);
            _ = done.send((task, job));
        });
        Running(result)
    }
}

fn pool(name: &'static str, niceness: i32) -> Result<ThreadPool, ThreadPoolBuildError> {
    let lower_priority = move |_| {
        // Only Linux gives each thread a priority of its own.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(niceness);
        let _ = niceness;
    };
    ThreadPoolBuilder::new().thread_name(move |_| name.into()).start_handler(lower_priority).build()
}
