//! Where questions run: on the I/O thread while they are light, and otherwise on a worker.
//!
//! No thread ever waits for memory. A question that turns out heavy, or needs more memory than is
//! free, stops at its [`Meter`], and runs again once it has what it lacked.

use std::{
    cell::{Cell, RefCell},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use bytes::Bytes;
use futures_util::future::{Either, ready};
use rayon::ThreadPool;
use tokio::sync::oneshot;

use super::{budget::Lease, call::Call, inbox::Parcel};
use crate::{
    error::{Error, Reason},
    meter::Meter,
};

/// What an I/O thread does itself: a few times what a hop to a worker and back would cost.
const INLINE_STEPS: usize = 8192;
const BYTES_PER_STEP: usize = 2;
/// After this much, a batch sends what it has and lets others at the worker.
const TURN_STEPS: usize = 1 << 21;
/// Leases grow by at least this much, so that small questions share one.
const LEASE_STEP: usize = 32 << 10;

/// One worker for each core. They give way to the I/O threads, which keeps small calls prompt.
pub(super) fn workers() -> Result<ThreadPool, rayon::ThreadPoolBuildError> {
    let pool = rayon::ThreadPoolBuilder::new().thread_name(|_| "worker".into());
    // Only Linux gives each thread a priority of its own.
    #[cfg(target_os = "linux")]
    let pool = pool.start_handler(|_| _ = rustix::process::nice(10));
    pool.build()
}

/// Work that can stop between questions and go on elsewhere.
pub(super) trait Task: Send + 'static {
    /// How many bytes it has yet to read.
    fn unread(&self) -> usize;

    /// Goes on until it is done or an attempt comes to nothing.
    fn advance(&mut self, allowance: &mut Allowance);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Need {
    Worker,
    Memory(usize),
}

/// The time and memory that a task may use.
pub(super) struct Allowance {
    pub(super) call: Arc<Call>,
    lease: RefCell<Lease>,
    /// What the task holds between questions, plus the current question's reservations.
    reserved: Cell<usize>,
    steps: Cell<usize>,
    is_on_worker: bool,
    need: Cell<Option<Need>>,
    tree_size: Cell<Option<usize>>,
}

impl Allowance {
    pub(super) fn new(call: Arc<Call>, lease: Lease) -> Self {
        let (reserved, steps, is_on_worker, need, tree_size) = Default::default();
        Self { call, lease: lease.into(), reserved, steps, is_on_worker, need, tree_size }
    }

    /// Starts `task`. It runs whether or not the future that this returns is polled.
    pub(super) async fn launch<T: Task>(
        mut self,
        mut task: T,
    ) -> impl Future<Output = (T, Self)> + use<T> {
        if task.unread() <= INLINE_STEPS * BYTES_PER_STEP {
            (self.steps, self.is_on_worker) = (0.into(), false);
            task.advance(&mut self);
            if self.need.get() != Some(Need::Worker) {
                return Either::Left(ready((task, self)));
            }
        }
        let call = self.call.clone();
        let turn = (call.working.clone(), call.peer.turn().await);
        let (done, result) = oneshot::channel();
        call.server.workers.spawn_fifo(move || {
            (self.steps, self.is_on_worker) = (0.into(), true);
            task.advance(&mut self);
            drop(turn);
            _ = done.send((task, self));
        });
        Either::Right(async { result.await.expect("workers run every task to its end") })
    }

    /// Runs one question of `len` bytes, while the task holds `held` bytes besides.
    /// `None` means that it has to run again. A panic fails this question alone.
    pub(super) fn attempt<R>(
        &mut self,
        len: usize,
        held: usize,
        question: impl FnOnce(&dyn Meter) -> Result<R, Error>,
    ) -> Option<Result<R, Error>> {
        (self.reserved, self.need) = (held.into(), None.into());
        let result = catch_unwind(AssertUnwindSafe(|| {
            self.spend(len / BYTES_PER_STEP)?;
            question(self)
        }));
        let tree_size = self.tree_size.take();
        if self.need.get().is_some() {
            return None;
        } else if let Some(nodes) = tree_size {
            self.call.server.metrics.tree(nodes);
        }
        Some(result.unwrap_or_else(|_| {
            let message = "the analysis failed through a fault in the server: please report it";
            Err(Error::new(Reason::Internal, "", message))
        }))
    }

    /// Waits for the memory that the last attempt lacked, if any. It gives back all but `held`
    /// first, so that two tasks never wait for what the other holds in reserve.
    pub(super) async fn wait_for_memory(&mut self, held: usize) -> Result<(), Error> {
        let Some(Need::Memory(bytes)) = self.need.take() else { return Ok(()) };
        self.keep(held);
        self.lease.get_mut().grow(bytes).await
    }

    pub(super) fn has_had_its_turn(&self) -> bool {
        self.steps.get() > TURN_STEPS
    }

    /// Makes the lease match what the task holds now.
    pub(super) fn keep(&mut self, bytes: usize) {
        self.lease.get_mut().set(bytes);
    }

    fn stop(&self, need: Need) -> Result<(), Error> {
        self.need.set(Some(need));
        Err(Error::new(Reason::Overloaded, "", ""))
    }
}

impl Meter for Allowance {
    fn reserve(&self, bytes: usize) -> Result<(), Error> {
        let reserved = self.reserved.get().saturating_add(bytes);
        self.reserved.set(reserved);
        let mut lease = self.lease.borrow_mut();
        if reserved <= lease.bytes() {
            return Ok(());
        }
        self.call.server.budget.check(reserved)?;
        let wanted = reserved.max(lease.bytes() + LEASE_STEP);
        if lease.try_grow(wanted) || lease.try_grow(reserved) {
            return Ok(());
        }
        self.stop(Need::Memory(reserved))
    }

    fn spend(&self, steps: usize) -> Result<(), Error> {
        self.call.check_wanted()?;
        self.steps.update(|spent| spent.saturating_add(steps));
        if self.is_on_worker || self.steps.get() <= INLINE_STEPS {
            return Ok(());
        }
        self.stop(Need::Worker)
    }

    fn release(&self, bytes: usize) {
        self.reserved.update(|reserved| reserved.saturating_sub(bytes));
    }

    fn built(&self, nodes: usize) {
        self.tree_size.set(Some(nodes));
    }
}

/// Answers a unary call.
pub(super) async fn answer<F>(
    call: &Arc<Call>,
    parcel: Parcel,
    question: F,
) -> Result<Vec<u8>, Error>
where
    F: Fn(&[u8], &dyn Meter) -> Result<Vec<u8>, Error> + Send + 'static,
{
    let mut task = Unary { request: parcel.bytes, question, answer: None };
    let mut allowance = Allowance::new(call.clone(), parcel.lease);
    loop {
        (task, allowance) = allowance.launch(task).await.await;
        match task.answer.take() {
            Some(answer) => return answer.inspect(|answer| call.hold(2 * answer.len())),
            None => allowance.wait_for_memory(task.unread()).await?,
        }
    }
}

struct Unary<F> {
    request: Bytes,
    question: F,
    answer: Option<Result<Vec<u8>, Error>>,
}

impl<F: Fn(&[u8], &dyn Meter) -> Result<Vec<u8>, Error> + Send + 'static> Task for Unary<F> {
    fn unread(&self) -> usize {
        self.request.len()
    }

    fn advance(&mut self, allowance: &mut Allowance) {
        let len = self.unread();
        self.answer = allowance.attempt(len, len, |meter| (self.question)(&self.request, meter));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    async fn ask(
        call: &Arc<Call>,
        len: usize,
        question: impl Fn(&dyn Meter) -> Result<Vec<u8>, Error> + Send + 'static,
    ) -> Result<Vec<u8>, Error> {
        let parcel = Parcel {
            bytes: vec![0; len].into(),
            lease: call.server.budget.empty_lease(),
            place: None,
        };
        answer(call, parcel, move |_, meter| question(meter)).await
    }

    fn on_worker(meter: &dyn Meter, steps: usize) -> Result<Vec<u8>, Error> {
        meter.spend(steps)?;
        Ok(vec![u8::from(std::thread::current().name() == Some("worker"))])
    }

    #[tokio::test]
    async fn only_large_or_heavy_questions_leave_the_io_thread() {
        let call = Call::for_test();
        assert_eq!(ask(&call, 1200, |meter| on_worker(meter, 300)).await, Ok(vec![0]));
        assert_eq!(ask(&call, 1 << 20, |meter| on_worker(meter, 0)).await, Ok(vec![1]));
        assert_eq!(ask(&call, 10, |meter| on_worker(meter, 1 << 20)).await, Ok(vec![1]));
    }

    #[tokio::test]
    async fn a_panic_fails_its_own_question_as_internal() {
        let call = Call::for_test();
        for len in [10, 1 << 20].repeat(4) {
            let failed = ask(&call, len, |meter| meter.reserve(1 << 20).map(|()| panic!("a bug")));
            assert_eq!(failed.await.unwrap_err().kind().code(), tonic::Code::Internal);
            assert_eq!(call.server.budget.used(), call.held());
            assert_eq!(ask(&call, len, |_| Ok(vec![7])).await, Ok(vec![7]));
        }
    }

    #[tokio::test]
    async fn work_stops_once_its_call_has_ended() {
        let (call, (report, reports)) = (Call::for_test(), mpsc::channel());
        let asked = ask(&call, 1 << 20, move |meter| {
            loop {
                meter.spend(1)?;
                _ = report.send(());
            }
        });
        let end = async {
            reports.recv().unwrap();
            call.end();
        };
        let (result, ()) = tokio::join!(biased; asked, end);
        assert_eq!(result.unwrap_err().reason(), "CANCELLED");
    }
}
