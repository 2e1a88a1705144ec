//! One call, by gRPC or from the web: its deadline, what it holds, and what is recorded of it.

mod delivery;
mod gzip;
mod leases;
mod peer;
mod record;
pub(super) mod refusals;
mod route;
mod upload;

use std::{
    io,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use http::{HeaderMap, HeaderName, Request};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, sleep_until, timeout_at},
};
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};

pub(crate) use self::gzip::{GRPC_ACCEPT_ENCODING, GRPC_ENCODING, Gzip, is_gzip};
pub(super) use self::{
    delivery::{deliver, from_task},
    peer::{Peer, Role},
    record::{REQUEST_ID, code_name},
    route::{Route, SERVICE, media_type},
    upload::Upload,
};
use self::{
    leases::Leases,
    record::{Caller, Record, Recorder},
};
use super::{
    budget::Budget,
    config::Config,
    metrics::{Metrics, Tally},
    workers::Workers,
};
use crate::error::{Error, Reason};

/// A call that has waited on its caller for this long makes way for others, if it holds `MUCH`.
const PATIENCE: Duration = Duration::from_secs(1);
const MUCH: usize = 128 << 10;
/// tonic also has a timer for the deadline, and answers CANCELLED. Ours fires this much sooner.
const HEAD_START: Duration = Duration::from_millis(1);

/// What all the calls of a server share.
pub(super) struct Shared {
    pub(super) config: Config,
    pub(super) budget: Arc<Budget>,
    pub(super) workers: Workers,
    pub(super) metrics: Arc<Metrics>,
    pub(super) recorder: Arc<Recorder>,
    /// Cancelled when health turns NOT_SERVING.
    pub(super) draining: CancellationToken,
    /// Cancelled after the drain delay, when streams and connections must end.
    pub(super) stopping: CancellationToken,
    /// One for each analysis that may be in flight.
    places: Arc<Semaphore>,
}

impl Shared {
    pub(super) fn new(config: Config, budget: usize) -> io::Result<Arc<Self>> {
        let places = Arc::new(Semaphore::new(most_calls(budget)));
        let metrics = Metrics::new();
        metrics.memory_budget.set(budget.try_into().unwrap_or(i64::MAX));
        let budget = Budget::new(budget, config.max_wait, metrics.waits_on("memory"));
        let workers = Workers::new(metrics.waits_on("worker"))?;
        let recorder = Recorder::start(metrics.clone())?;
        let (draining, stopping) = Default::default();
        Ok(Self { config, budget, workers, metrics, recorder, draining, stopping, places }.into())
    }
}

/// Each call takes some memory that no lease covers, so their number is limited too.
fn most_calls(budget: usize) -> usize {
    (budget >> 18).max(1024)
}

pub(super) struct Call {
    pub(super) shared: Arc<Shared>,
    pub(super) peer: Arc<Peer>,
    pub(super) route: Route,
    pub(super) is_grpc: bool,
    pub(super) gzip: Gzip,
    pub(super) caller: Caller,
    /// Whether a message has begun to arrive, and is not whole yet.
    pub(super) is_arriving: AtomicBool,
    leases: Leases,
    started: Instant,
    timeout: Option<Duration>,
    place: OnceLock<OwnedSemaphorePermit>,
    is_cancelled: AtomicBool,
    reason: OnceLock<Reason>,
    largest_tree: AtomicUsize,
}

impl Call {
    pub(super) fn begin<B>(shared: &Arc<Shared>, request: &Request<B>) -> Arc<Self> {
        let (peer, headers) = (Peer::of(request, &shared.workers), request.headers());
        let is_grpc = matches!(media_type(headers), "application/grpc" | "application/grpc+proto");
        let route = Route::of(request, is_grpc, peer.role);
        shared.metrics.begin_call(route.name());
        Arc::new(Self {
            shared: shared.clone(),
            peer,
            route,
            is_grpc,
            gzip: Gzip::of(headers, is_grpc, shared.config.max_message_size),
            caller: Caller::of(headers),
            is_arriving: false.into(),
            leases: Leases::new(&shared.budget),
            started: Instant::now(),
            timeout: timeout(headers),
            place: OnceLock::new(),
            is_cancelled: false.into(),
            reason: OnceLock::new(),
            largest_tree: 0.into(),
        })
    }

    /// Lets an analysis begin, unless it is in an unknown encoding or is one too many.
    pub(super) fn admit(&self, headers: &HeaderMap) -> Result<(), Error> {
        self.gzip.check(headers)?;
        let place = self.shared.places.clone().try_acquire_owned();
        let too_many = |_| refusals::too_many_calls(most_calls(self.shared.budget.bytes));
        _ = self.place.set(place.map_err(too_many)?);
        Ok(())
    }

    /// Runs `work` until the caller's deadline.
    pub(super) async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        let Some(timeout) = self.timeout else { return Ok(work.await) };
        timeout_at(self.started + timeout.saturating_sub(HEAD_START), work).await.map_err(|_| {
            let message = format!("the caller's deadline of {timeout:?} has passed");
            Error::new(Reason::DeadlineExceeded, "", message)
        })
    }

    /// Waits for `event`, which takes the caller's sending or reading. It fails once the caller has
    /// been silent `since` for `--idle-timeout`. It fails with `made_way` after a second, if another
    /// call needs memory and this one holds much, counting `held` beside its own leases.
    pub(super) async fn wait_for_caller<T>(
        &self,
        since: Instant,
        held: usize,
        made_way: fn() -> Error,
        event: impl Future<Output = T>,
    ) -> Result<T, Error> {
        let idle_timeout = self.shared.config.idle_timeout;
        let give_up = async || {
            sleep_until(since + PATIENCE.min(idle_timeout)).await;
            let holds_much = held.saturating_add(self.leases.bytes()) > MUCH;
            tokio::select! {
                () = self.shared.budget.make_way.notified(), if holds_much => made_way(),
                () = sleep_until(since + idle_timeout) => refusals::idle(idle_timeout),
            }
        };
        tokio::select! {
            biased;
            result = event => Ok(result),
            // Boxed, as are other waits that are rare, to keep every call's future small.
            error = async { Box::pin(give_up()).await } => Err(error),
        }
    }

    /// Fails once the call has ended or been refused, so that its work on other threads stops.
    pub(super) fn check_wanted(&self) -> Result<(), Error> {
        if self.is_cancelled.load(Relaxed) { Err(refusals::gone()) } else { Ok(()) }
    }

    fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    /// Counts questions that have been answered.
    pub(super) fn count(&self, tally: Tally) {
        self.largest_tree.fetch_max(tally.trees.largest, Relaxed);
        self.shared.metrics.add(tally);
    }

    /// Notes the error that the call fails with.
    pub(super) fn refuse(&self, error: Error) -> Status {
        self.reason.get_or_init(|| error.kind());
        error.into()
    }

    /// Stops the call's work, and records it.
    pub(super) fn end(&self, code: Code) {
        self.cancel();
        let reason = self.reason.get().copied();
        self.shared.recorder.add(Record {
            route: self.route,
            // The refusal counts even if it was never sent, as when the caller has left.
            code: reason.map_or(code, Reason::code),
            reason,
            duration: self.started.elapsed(),
            largest_tree: self.largest_tree.load(Relaxed),
            peer: self.peer.clone(),
            caller: self.caller.clone(),
        });
    }
}

/// gRPC's or Connect's timeout.
pub(crate) fn timeout(headers: &HeaderMap) -> Option<Duration> {
    const CONNECT: HeaderName = HeaderName::from_static("connect-timeout-ms");
    const GRPC: HeaderName = HeaderName::from_static("grpc-timeout");
    let header = |name| headers.get(name)?.to_str().ok().filter(|text| text.len() <= 10);
    if let Some(millis) = header(CONNECT) {
        return millis.parse().ok().map(Duration::from_millis);
    }
    let text = header(GRPC)?;
    let (count, unit) = text.split_at(text.len().checked_sub(1)?);
    let unit = match unit {
        "n" => Duration::from_nanos(1),
        "u" => Duration::from_micros(1),
        "m" => Duration::from_millis(1),
        "S" => Duration::from_secs(1),
        "M" => Duration::from_mins(1),
        "H" => Duration::from_hours(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}
