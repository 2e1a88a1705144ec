//! One call, by any protocol: its deadline, its memory, and what is recorded of it.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use http::{HeaderMap, HeaderValue, Request};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::Instant,
};
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status, transport::server::TcpConnectInfo};

use super::{
    log::{LogLine, code_name, request_id, trace_id},
    refusals::{made_way, too_many_connections},
    route::Route,
};
use crate::{
    error::{Error, Reason},
    server::{
        config::Config,
        metrics::{Metrics, Tally},
        net::{OpenRequest, Peer, Role},
        scheduler::{Lease, Permit, Scheduler, Workers},
    },
};

/// What any call takes up: its task, its headers, the start of its request and a small answer.
const OVERHEAD: usize = 48 << 10;
/// What is left of that while a unary call's answer, which has its own lease, waits to be sent.
const ENDED: usize = 1 << 10;
/// How many health checks and pages may be open outside the budget.
const PROBES: usize = 256;

/// What all the calls of a server share.
pub(crate) struct Shared {
    pub(crate) config: Config,
    pub(crate) scheduler: Arc<Scheduler>,
    pub(crate) workers: Arc<Workers>,
    pub(crate) metrics: Arc<Metrics>,
    /// Places outside the budget.
    probes: Arc<Semaphore>,
    watches: Arc<Semaphore>,
}

impl Shared {
    pub(crate) fn new(config: Config, scheduler: Arc<Scheduler>, workers: Workers) -> Arc<Self> {
        Arc::new(Self {
            metrics: Metrics::new(scheduler.clone(), workers.waits.clone()).into(),
            probes: Semaphore::new(PROBES).into(),
            watches: Semaphore::new(2 * config.max_connections).into(),
            config,
            scheduler,
            workers: workers.into(),
        })
    }

    /// In someone else's server, each call counts as a connection of its own.
    fn open<B>(&self, request: &Request<B>) -> Arc<OpenRequest> {
        request.extensions().get().cloned().unwrap_or_else(|| {
            let address = request.extensions().get().and_then(TcpConnectInfo::remote_addr);
            let address = address.map(|it| it.to_string()).unwrap_or_default();
            let (turns, never) = (self.workers.turns(), CancellationToken::new());
            OpenRequest::new(Peer::new(address, None, Role::Service, turns, never).into()).into()
        })
    }
}

pub(crate) struct Call {
    pub(crate) shared: Arc<Shared>,
    pub(crate) route: Route,
    pub(crate) permit: Arc<Permit>,
    pub(crate) request_id: Option<HeaderValue>,
    open: Arc<OpenRequest>,
    started: Instant,
    timeout: Option<Duration>,
    trace_id: Option<String>,
    /// Once the call is admitted, it has one of these.
    overhead: Mutex<Lease>,
    place: OnceLock<OwnedSemaphorePermit>,
    reason: OnceLock<Reason>,
    largest_tree: AtomicUsize,
}

impl Call {
    pub(crate) fn begin<B>(shared: &Arc<Shared>, request: &Request<B>) -> Arc<Self> {
        let (route, headers) = (Route::of(request), request.headers());
        let permit = Permit::new(&shared.scheduler);
        shared.metrics.begin_call(route.name());
        Arc::new(Self {
            shared: shared.clone(),
            route,
            overhead: permit.lease().into(),
            permit,
            request_id: request_id(headers),
            open: shared.open(request),
            started: Instant::now(),
            timeout: timeout(headers),
            trace_id: trace_id(headers),
            place: OnceLock::new(),
            reason: OnceLock::new(),
            largest_tree: 0.into(),
        })
    }

    pub(crate) fn peer(&self) -> &Arc<Peer> {
        &self.open.peer
    }

    pub(crate) fn idle_timeout(&self) -> Duration {
        self.shared.config.idle_timeout
    }

    /// Finds the call a place outside the budget, if it may have one, or else leases what any call
    /// takes up. `buffer` is what may pile up meanwhile.
    pub(super) async fn admit(&self, buffer: impl FnOnce() -> usize) -> Result<(), Error> {
        let places = match self.route {
            Route::Preflight => return Ok(()),
            Route::HealthCheck | Route::HealthList | Route::Page => Some(&self.shared.probes),
            Route::HealthWatch => Some(&self.shared.watches),
            _ => None,
        };
        if let Some(place) = places.and_then(|places| places.clone().try_acquire_owned().ok()) {
            self.place.get_or_init(|| place);
            return Ok(());
        }
        if self.route == Route::HealthWatch {
            return Err(too_many_connections(
                "the server has two health watches for each of its --max-connections: \
                 try again later",
            ));
        }
        let mut overhead = self.permit.lease();
        if !overhead.try_grow(OVERHEAD) {
            self.wait(overhead.grow(OVERHEAD, buffer())).await?;
        }
        self.overhead().join(overhead);
        Ok(())
    }

    /// Waits for memory, but not for what its own connection holds.
    pub(crate) async fn wait(
        &self,
        growth: impl Future<Output = Result<(), Error>>,
    ) -> Result<(), Error> {
        tokio::select! {
            biased;
            grown = growth => grown,
            () = self.peer().reclaimed.cancelled() => Err(self.permit.overloaded()),
        }
    }

    /// Returns once a waiter needs what the call, or its connection, keeps.
    pub(crate) async fn must_make_way(&self) {
        tokio::select! {
            () = self.permit.evicted() => {}
            () = self.peer().reclaimed.cancelled() => {}
        }
    }

    /// Runs `work` until the caller's deadline.
    pub(crate) async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let Some(timeout) = self.timeout else { return work.await };
        tokio::time::timeout_at(self.started + timeout, work).await.unwrap_or_else(|_| {
            self.permit.cancel();
            let message = format!("the caller's deadline of {timeout:?} has passed");
            Err(Error::new(Reason::DeadlineExceeded, "", message))
        })
    }

    /// Counts questions that have been answered.
    pub(crate) fn count(&self, tally: Tally) {
        self.largest_tree.fetch_max(tally.largest_tree(), Relaxed);
        self.shared.metrics.add(tally);
    }

    /// Records the error that the call fails with.
    pub(crate) fn refuse(&self, error: Error) -> Status {
        self.reason.get_or_init(|| error.kind());
        self.shared.metrics.refusal(error.reason());
        error.into()
    }

    /// Stops the call's work, and records it.
    pub(crate) fn end(&self, code: Code) {
        self.permit.cancel();
        if !self.route.takes_stream() {
            self.overhead().shrink(ENDED);
        }
        if code == Code::Cancelled && self.peer().was_dropped() && self.reason.get().is_none() {
            self.refuse(made_way());
        }
        let (code, duration) = (code_name(code), self.started.elapsed());
        self.shared.metrics.end_call(self.route.name(), code, duration);

        let line = LogLine {
            route: self.route,
            code,
            duration,
            reason: self.reason.get().copied(),
            nodes: Some(self.largest_tree.load(Relaxed)).filter(|&nodes| nodes > 0),
            request_id: self.request_id.clone(),
            trace_id: self.trace_id.clone(),
        };
        // Writing it takes as long as a small question does.
        self.peer().after_sending(|peer| line.write(peer));
    }

    fn overhead(&self) -> MutexGuard<'_, Lease> {
        self.overhead.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// gRPC's or Connect's timeout.
pub(crate) fn timeout(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok().filter(|text| text.len() <= 10);
    if let Some(millis) = header("connect-timeout-ms") {
        return millis.parse().ok().map(Duration::from_millis);
    }
    let text = header("grpc-timeout")?;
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
