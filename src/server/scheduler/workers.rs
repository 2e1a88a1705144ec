//! The threads that questions run on: one for each core, in each of three lanes.

use std::{
    io,
    num::NonZero,
    sync::{Arc, Mutex, mpsc},
    thread,
};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::{Job, Wait, Waits, job::Lane};

/// The name and niceness of each `Lane`'s threads. All give way to I/O, and searches to all.
const LANES: [(&str, i32); 3] = [("short", 5), ("long", 5), ("search", 19)];

/// Work that can stop between questions and go on elsewhere.
pub(crate) trait Task: Send + 'static {
    /// How many bytes it has yet to read.
    fn unread(&self) -> usize;

    /// Goes on until it is done, has had its turn or is interrupted. It leaves the job with a lease
    /// on only what it keeps, so that no waiter holds what it can redo.
    fn advance(&mut self, job: &mut Job);
}

type Work = Box<dyn FnOnce() + Send>;

/// Its threads end with it.
#[derive(Debug)]
pub(crate) struct Workers {
    /// The threads in each lane.
    pub(crate) count: usize,
    pub(crate) waits: Waits,
    queues: Vec<mpsc::Sender<Work>>,
}

/// One connection's places in the lanes' queues. With few each, none keeps the others waiting.
#[derive(Debug)]
pub(crate) struct Turns([Arc<Semaphore>; LANES.len()]);

/// A task that is with the workers. It runs whether or not anyone waits for it.
pub(crate) struct Running<T>(oneshot::Receiver<(T, Job)>);

impl<T> Running<T> {
    pub(crate) async fn finish(self) -> (T, Job) {
        self.0.await.expect("workers run every task to its end")
    }
}

impl Workers {
    pub(crate) fn new() -> io::Result<Self> {
        let count = thread::available_parallelism().map_or(1, NonZero::get);
        let queues = LANES.iter().map(|&(name, niceness)| start_threads(count, name, niceness));
        Ok(Self { count, waits: Waits::new(), queues: queues.collect::<io::Result<_>>()? })
    }

    pub(crate) fn turns(&self) -> Turns {
        Turns(LANES.map(|_| Arc::new(Semaphore::new(self.count + 1))))
    }

    /// Gives the task its next turn on this thread, if it is light enough.
    /// Where this returns false, [`run`](Self::run) must follow.
    pub(crate) fn run_inline(task: &mut impl Task, job: &mut Job) -> bool {
        job.begin_turn(task.unread());
        if job.lane == Lane::Inline {
            task.advance(job);
        }
        job.lane == Lane::Inline
    }

    /// Gives the task the turn that `run_inline` could not.
    pub(crate) async fn run<T: Task>(&self, turns: &Turns, task: T, job: Job) -> (T, Job) {
        let wait = self.waits.begin();
        let places = turns.0[job.lane as usize].clone();
        let place = places.acquire_owned().await.expect("it is never closed");
        self.spawn(task, job, place, wait).finish().await
    }

    /// Starts a task ahead of its turn, if it is worth a worker and the connection has a place free.
    pub(crate) fn try_start<T: Task>(
        &self,
        turns: &Turns,
        task: T,
        mut job: Job,
    ) -> Option<Running<T>> {
        job.begin_turn(task.unread());
        if job.lane == Lane::Inline {
            return None;
        }
        let places = turns.0[job.lane as usize].clone();
        Some(self.spawn(task, job, places.try_acquire_owned().ok()?, self.waits.begin()))
    }

    fn spawn<T: Task>(
        &self,
        mut task: T,
        mut job: Job,
        place: OwnedSemaphorePermit,
        wait: Wait,
    ) -> Running<T> {
        let (done, result) = oneshot::channel();
        let queue = &self.queues[job.lane as usize];
        _ = queue.send(Box::new(move || {
            drop(wait);
            task.advance(&mut job);
            drop(place);
            _ = done.send((task, job));
        }));
        Running(result)
    }
}

fn start_threads(count: usize, name: &str, niceness: i32) -> io::Result<mpsc::Sender<Work>> {
    let (sender, queue) = mpsc::channel::<Work>();
    let queue = Arc::new(Mutex::new(queue));
    for _ in 0..count {
        let queue = queue.clone();
        let next_work = move || queue.lock().ok()?.recv().ok();
        thread::Builder::new().name(name.into()).spawn(move || {
            // Only Linux gives each thread a priority of its own.
            #[cfg(target_os = "linux")]
            let _ = rustix::process::nice(niceness);
            let _ = niceness;
            while let Some(work) = next_work() {
                work();
            }
        })?;
    }
    Ok(sender)
}
