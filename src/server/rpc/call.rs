//! One call: its deadline, its memory, and its line in the log.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use http::{HeaderMap, HeaderName, HeaderValue};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::Instant,
};
use tonic::{Code, Status};

use super::{refusals::made_way, route::Route};
use crate::{
    error::{Error, Reason},
    server::{
        metrics::{Metrics, Tally},
        net::{OpenRequest, Peer, STREAM_WINDOW},
        scheduler::{Lease, Permit},
    },
};

/// What any call takes up: its task, its headers, the start of its request and a small answer.
const OVERHEAD: usize = 48 << 10;
/// The most bytes of a caller's text that are logged or echoed.
const LONGEST_TEXT: usize = 128;
pub(super) const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

pub(super) struct Call {
    pub(super) route: Route,
    pub(super) permit: Arc<Permit>,
    pub(super) request_id: Option<HeaderValue>,
    open: OpenRequest,
    metrics: Arc<Metrics>,
    started: Instant,
    timeout: Option<Duration>,
    trace_id: Option<String>,
    /// One of these is set once the call is admitted.
    overhead: OnceLock<Lease>,
    seat: OnceLock<OwnedSemaphorePermit>,
    reason: OnceLock<Reason>,
    largest_tree: AtomicUsize,
}

impl Call {
    pub(super) fn begin(
        route: Route,
        open: OpenRequest,
        permit: Arc<Permit>,
        metrics: Arc<Metrics>,
        headers: &HeaderMap,
    ) -> Arc<Self> {
        metrics.begin_call(route.name());
        Arc::new(Self {
            route,
            permit,
            request_id: request_id(headers),
            open,
            metrics,
            started: Instant::now(),
            timeout: timeout(headers),
            trace_id: trace_id(headers),
            overhead: OnceLock::new(),
            seat: OnceLock::new(),
            reason: OnceLock::new(),
            largest_tree: 0.into(),
        })
    }

    pub(super) fn peer(&self) -> &Arc<Peer> {
        &self.open.peer
    }

    /// Leases what any call takes up.
    pub(super) async fn admit(&self) -> Result<(), Error> {
        let mut overhead = self.permit.lease();
        self.wait(overhead.grow(OVERHEAD, STREAM_WINDOW)).await?;
        self.overhead.get_or_init(|| overhead);
        Ok(())
    }

    /// Takes a seat outside the budget instead, if one is free.
    pub(super) fn sit(&self, seats: &Arc<Semaphore>) -> bool {
        seats.clone().try_acquire_owned().is_ok_and(|seat| self.seat.set(seat).is_ok())
    }

    /// Waits for memory, but not for what its own connection holds.
    pub(super) async fn wait(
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
    pub(super) async fn must_make_way(&self) {
        tokio::select! {
            () = self.permit.evicted() => {}
            () = self.peer().reclaimed.cancelled() => {}
        }
    }

    /// Runs `work` until the caller's deadline.
    pub(super) async fn in_time<T>(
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
    pub(super) fn count(&self, tally: Tally) {
        self.largest_tree.fetch_max(tally.largest_tree(), Relaxed);
        self.metrics.add(tally);
    }

    /// Records the error that the call fails with.
    pub(super) fn refuse(&self, error: Error) -> Status {
        self.reason.get_or_init(|| error.kind());
        self.metrics.refusal(error.reason());
        error.into()
    }

    /// Stops the call's work, and records it.
    pub(super) fn end(&self, code: Code) {
        self.permit.cancel();
        if code == Code::Cancelled && self.peer().was_dropped() && self.reason.get().is_none() {
            self.refuse(made_way());
        }
        let (code, duration) = (code_name(code), self.started.elapsed());
        self.metrics.end_call(self.route.name(), code, duration);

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
}

/// What the log says of a call that has ended.
struct LogLine {
    route: Route,
    code: &'static str,
    duration: Duration,
    reason: Option<Reason>,
    nodes: Option<usize>,
    request_id: Option<HeaderValue>,
    trace_id: Option<String>,
}

impl LogLine {
    fn write(self, peer: &Peer) {
        let request_id = self.request_id.as_ref().map(|id| String::from_utf8_lossy(id.as_bytes()));
        let client = peer.name.as_ref().map(|it| &it[..it.floor_char_boundary(LONGEST_TEXT)]);
        // Strings are quoted and escaped in both formats. A level must be a constant.
        macro_rules! log {
            ($level:ident) => {
                tracing::$level!(
                    method = self.route.name(),
                    peer = peer.address,
                    code = self.code,
                    duration_ms = self.duration.as_micros() as f64 / 1e3,
                    reason = self.reason.map(Reason::name),
                    nodes = self.nodes,
                    client,
                    request_id = request_id.as_deref(),
                    trace_id = self.trace_id,
                    "call"
                )
            };
        }
        if self.route.is_analysis() { log!(info) } else { log!(debug) }
    }
}

fn request_id(headers: &HeaderMap) -> Option<HeaderValue> {
    let id = headers.get(REQUEST_ID)?.as_bytes();
    // HTTP/2 forbids a value that ends in a space.
    HeaderValue::from_bytes(id[..id.len().min(LONGEST_TEXT)].trim_ascii_end()).ok()
}

/// The second part of W3C's `traceparent`, where that is well formed.
fn trace_id(headers: &HeaderMap) -> Option<String> {
    let parts = Vec::from_iter(headers.get("traceparent")?.to_str().ok()?.split('-').take(4));
    let is_hex = |part: &&str| part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let is_valid = parts.iter().map(|part| part.len()).eq([2, 32, 16, 2])
        && parts.iter().all(is_hex)
        && parts[1].bytes().any(|digit| digit != b'0');
    is_valid.then(|| parts[1].into())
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

/// A code as the gRPC specification spells it.
pub(super) fn code_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::NotFound => "NOT_FOUND",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        _ => "UNKNOWN",
    }
}
