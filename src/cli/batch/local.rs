//! A batch that this process answers, on all its cores.
//!
//! One thread reads chunks, a worker for each core answers the earliest that waits, and the caller's
//! thread writes the rows in order. A chunk that takes long is divided among the workers.
//!
//! Memory is bounded: the reader stops while each worker has a chunk waiting, and the workers stop
//! while too many rows wait to be written. They always take the chunk whose rows are due next, so the
//! writer never waits in vain.

use std::{
    collections::BTreeMap,
    panic::{self, AssertUnwindSafe},
    process,
    sync::{Arc, Condvar, Mutex},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{
    chunk::{Chunk, Origin},
    layout::Layout,
    output::Output,
    rows::{RowWriter, Rows},
};
use crate::{
    api::{Limits, Session},
    meter::Unmetered,
};

/// After this long on a chunk, a worker hands in what it has and shares out the rest.
const TURN: Duration = Duration::from_millis(20);
const UNWRITTEN_BYTES_PER_WORKER: usize = 1 << 20;

pub(super) fn run(
    chunks: impl Iterator<Item = Result<Chunk>> + Send + 'static,
    layout: Arc<Layout>,
    limits: Limits,
    output: &mut Output,
) -> Result<()> {
    let workers = thread::available_parallelism().map_or(1, usize::from);
    let first = output.questions();
    let state = Mutex::new(State { due: first, read: first, ..State::default() });
    let pool = Arc::new(Pool { layout, limits, workers, state, changed: Condvar::new() });
    // Nothing waits for these threads: after a failure, the reader may still be waiting for input.
    pool.spawn(move |pool| pool.read(chunks))?;
    for _ in 0..workers {
        pool.spawn(Pool::work)?;
    }
    while let Some(rows) = pool.next_rows()? {
        output.write(rows)?;
    }
    Ok(())
}

struct Pool {
    layout: Arc<Layout>,
    limits: Limits,
    workers: usize,
    state: Mutex<State>,
    changed: Condvar,
}

/// Chunks and rows go by the index of their first question.
#[derive(Default)]
struct State {
    waiting: BTreeMap<u64, Chunk>,
    unwritten: BTreeMap<u64, Rows>,
    unwritten_bytes: usize,
    /// The next index to write.
    due: u64,
    /// The next index to read.
    read: u64,
    /// How the input ended, once it has.
    end: Option<Result<()>>,
}

impl State {
    fn enqueue(&mut self, chunks: Vec<Chunk>) {
        self.waiting.extend(chunks.into_iter().map(|chunk| (chunk.entries[0].index, chunk)));
    }
}

impl Pool {
    fn spawn(self: &Arc<Self>, task: impl FnOnce(&Self) + Send + 'static) -> Result<()> {
        let pool = self.clone();
        thread::Builder::new().spawn(move || {
            // The writer would wait forever for this thread's share.
            if panic::catch_unwind(AssertUnwindSafe(|| task(&pool))).is_err() {
                process::abort();
            }
        })?;
        Ok(())
    }

    /// Waits until the state `is_ready`, and changes it.
    fn when<T>(
        &self,
        is_ready: impl Fn(&State) -> bool,
        change: impl FnOnce(&mut State) -> T,
    ) -> T {
        let state =
            self.state.lock().and_then(|it| self.changed.wait_while(it, |it| !is_ready(it)));
        let mut state = state.expect("a panic ends the process");
        let result = change(&mut state);
        drop(state);
        self.changed.notify_all();
        result
    }

    fn read(&self, chunks: impl Iterator<Item = Result<Chunk>>) {
        let end = chunks.enumerate().try_for_each(|(place, chunk)| {
            let chunk = chunk?;
            let count = chunk.entries.len() as u64;
            // A short file of heavy questions is one chunk, and needs every worker from the start.
            let parts =
                if place == 0 { chunk.divide(self.workers, &self.layout) } else { vec![chunk] };
            let has_room = |state: &State| state.waiting.len() < self.workers;
            self.when(has_room, |state| {
                state.read += count;
                state.enqueue(parts);
            });
            Ok(())
        });
        self.when(|_| true, |state| state.end = Some(end));
    }

    fn work(&self) {
        let has_work = |state: &State| {
            let has_room = state.unwritten_bytes < self.workers * UNWRITTEN_BYTES_PER_WORKER;
            state
                .waiting
                .first_key_value()
                .is_some_and(|(&first, _)| has_room || first == state.due)
        };
        while let Some((first, chunk)) = self.when(has_work, |state| state.waiting.pop_first()) {
            let (rows, rest) = self.answer(chunk);
            let hand_in = |state: &mut State| {
                state.unwritten_bytes += rows.text.len();
                state.unwritten.insert(first, rows);
                state.enqueue(rest);
            };
            self.when(|_| true, hand_in);
        }
    }

    /// The rows of one turn, and the parts of the chunk that are left.
    fn answer(&self, Chunk { entries, origin }: Chunk) -> (Rows, Vec<Chunk>) {
        let (start, mut entries) = (Instant::now(), entries.into_iter());
        let (mut rows, mut session) = (RowWriter::new(&self.layout), None);
        for entry in entries.by_ref() {
            let ticket = self.layout.ticket(&entry);
            let session = session.get_or_insert_with(|| {
                let needs_tree = Session::keeps_tree(&ticket.request);
                if needs_tree { origin.session(&self.layout) } else { Session::default() }
            });
            let response = session.answer(&ticket.request, entry.index, &self.limits, &Unmetered);
            rows.add(ticket, response.answer);
            if start.elapsed() > TURN {
                break;
            }
        }
        let origin = Origin::built(session.unwrap_or_default());
        let rest = Chunk { entries: entries.collect(), origin };
        (rows.finish(), rest.divide(self.workers, &self.layout))
    }

    /// None once all have been written. A failure to read comes after the rows before it.
    fn next_rows(&self) -> Result<Option<Rows>> {
        let is_ready = |state: &State| {
            state.unwritten.contains_key(&state.due)
                || (state.end.is_some() && state.due == state.read)
        };
        self.when(is_ready, |state| {
            let Some(rows) = state.unwritten.remove(&state.due) else {
                return state.end.take().transpose().map(|_| None);
            };
            state.due += rows.tally.questions;
            state.unwritten_bytes -= rows.text.len();
            Ok(Some(rows))
        })
    }
}
