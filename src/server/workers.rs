//! The threads that questions run on, in three lanes, so that none waits behind heavier work.

use std::{
    io,
    num::NonZero,
    sync::{Arc, Mutex, mpsc},
    thread,
};

use tokio::sync::{Semaphore, oneshot};

use super::metrics::Waits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lane {
    Short,
    Long,
    Search,
}

/// Each lane's name, its threads for each core, and their niceness. All give way to I/O, and searches
/// to all. Heavy work has threads to spare, so that the system shares the cores out among it.
const LANES: [(&str, usize, i32); 3] = [("short", 1, 5), ("long", 4, 5), ("search", 4, 19)];

type Work = Box<dyn FnOnce() + Send>;

/// Its threads end with it.
pub(crate) struct Workers {
    pub(crate) cores: usize,
    waits: Waits,
    queues: Vec<mpsc::Sender<Work>>,
}

/// One connection's places in each lane: one more than the lane has threads. So a connection with
/// hundreds of calls cannot fill a queue ahead of other connections.
pub(crate) struct Turns([Arc<Semaphore>; LANES.len()]);

impl Workers {
    pub(crate) fn new(waits: Waits) -> io::Result<Self> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let queues =
            LANES.iter().map(|&(name, each, nice)| start_threads(each * cores, name, nice));
        Ok(Self { cores, waits, queues: queues.collect::<io::Result<_>>()? })
    }

    pub(crate) fn turns(&self) -> Turns {
        Turns(LANES.map(|(_, each, _)| Arc::new(Semaphore::new(each * self.cores + 1))))
    }

    /// Once `work` is in the lane's queue, it runs whether or not anyone waits for it.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        turns: &Turns,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        let wait = self.waits.begin();
        let place = turns.0[lane as usize].clone().acquire_owned().await;
        let (done, result) = oneshot::channel();
        _ = self.queues[lane as usize].send(Box::new(move || {
            drop(wait);
            let result = work();
            drop(place);
            _ = done.send(result);
        }));
        result.await.expect("workers run all work to its end")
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
