//! One call from its headers to its last byte: its deadline, its memory and its line in the log.

use std::{
    pin::Pin,
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http::HeaderMap;
use http_body::{Frame, SizeHint};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::Instant,
};
use tonic::{Code, Status, body::Body};

use super::{Server, budget::Lease, connection::Peer};
use crate::error::{Error, Reason};

/// What any call takes up: its task, its headers, the start of its request and a small answer.
const OVERHEAD: usize = 48 << 10;

pub(super) struct Call {
    pub(super) server: Arc<Server>,
    pub(super) peer: Arc<Peer>,
    /// One of a fixed few names, since it labels metrics.
    pub(super) method: &'static str,
    /// Cloned by each of its tasks that is with the workers.
    pub(super) working: Arc<()>,
    started: Instant,
    timeout: Option<Duration>,
    ended: AtomicBool,
    lease: Mutex<Lease>,
    seat: OnceLock<OwnedSemaphorePermit>,
}

impl Call {
    pub(super) fn new(
        server: Arc<Server>,
        peer: Arc<Peer>,
        method: &'static str,
        headers: &HeaderMap,
    ) -> Arc<Self> {
        let (lease, timeout) = (server.budget.empty_lease().into(), timeout(headers));
        let (started, (working, ended, seat)) = (Instant::now(), Default::default());
        Arc::new(Self { server, peer, method, working, started, timeout, ended, lease, seat })
    }

    /// Refuses the call if the server has no room for one more.
    pub(super) fn admit(&self) -> Result<(), Error> {
        if self.server.stopping.is_cancelled() {
            return Err(shutting_down());
        }
        self.lease().admit(OVERHEAD)
    }

    /// Takes a seat outside the budget, if one is free.
    pub(super) fn sit(&self, seats: &Arc<Semaphore>) -> bool {
        seats.clone().try_acquire_owned().is_ok_and(|seat| self.seat.set(seat).is_ok())
    }

    pub(super) fn is_working(&self) -> bool {
        Arc::strong_count(&self.working) > 1
    }

    /// Charges `bytes` of answers until the last of them has left the send buffers.
    pub(super) fn hold(&self, bytes: usize) {
        let mut lease = self.lease();
        let bytes = lease.bytes().max(OVERHEAD + bytes);
        lease.set(bytes);
    }

    /// Runs `work` until the caller's deadline.
    pub(super) async fn in_time<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let Some(timeout) = self.timeout else { return work.await };
        tokio::time::timeout_at(self.started + timeout, work).await.unwrap_or_else(|_| {
            self.end();
            let message = format!("the caller's deadline of {timeout:?} has passed");
            Err(Error::new(Reason::DeadlineExceeded, "", message))
        })
    }

    /// Tells the call's work on other threads to stop.
    pub(super) fn end(&self) {
        self.ended.store(true, Relaxed);
    }

    pub(super) fn check_wanted(&self) -> Result<(), Error> {
        match self.ended.load(Relaxed) {
            true => Err(caller_gone()),
            false => Ok(()),
        }
    }

    /// Counts an error that the call fails with.
    pub(super) fn refuse(&self, error: Error) -> Status {
        self.server.metrics.refusal(error.reason());
        error.into()
    }

    fn lease(&self) -> std::sync::MutexGuard<'_, Lease> {
        self.lease.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn caller_gone() -> Error {
    Error::new(Reason::Cancelled, "", "the caller has gone")
}

pub(super) fn shutting_down() -> Error {
    let message = "the server is shutting down: send whatever has no answer again";
    Error::new(Reason::ShuttingDown, "", message)
}

/// gRPC's or Connect's timeout. tonic's own would say CANCELLED, and overlook streams.
pub(crate) fn timeout(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok().filter(|text| text.len() <= 10);
    if let Some(millis) = header("connect-timeout-ms") {
        return millis.parse().ok().map(Duration::from_millis);
    }
    let text = header("grpc-timeout")?;
    let (count, unit) = text.split_at(text.len().checked_sub(1)?);
    let units = [("n", 1), ("u", 1e3 as u64), ("m", 1e6 as u64), ("S", 1e9 as u64)];
    let units = units.into_iter().chain([("M", 60e9 as u64), ("H", 3600e9 as u64)]);
    let nanos = units.into_iter().find_map(|(name, nanos)| (name == unit).then_some(nanos))?;
    count.parse::<u64>().ok()?.checked_mul(nanos).map(Duration::from_nanos)
}

/// A response's body. However a call ends, this is dropped, which stops its work and records it.
pub(super) struct Reply {
    call: Arc<Call>,
    body: Body,
    code: Code,
    is_compressed: bool,
}

impl Reply {
    /// Made before the response is, so that a call abandoned on the way counts too.
    pub(super) fn new(call: Arc<Call>) -> Self {
        Self { call, body: Body::empty(), code: Code::Cancelled, is_compressed: false }
    }

    /// Takes over a response. One that is not gRPC carries its code as an extension.
    pub(super) fn wrap(mut self, response: http::Response<Body>) -> http::Response<Self> {
        let code = response.extensions().get().copied().or(grpc_code(response.headers()));
        self.code = code.unwrap_or(self.code);
        self.is_compressed = response.headers().contains_key("grpc-encoding");
        response.map(|body| {
            self.body = body;
            self
        })
    }
}

fn grpc_code(headers: &HeaderMap) -> Option<Code> {
    headers.get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()))
}

impl http_body::Body for Reply {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        /// Keeps the call's lease for as long as a caller who does not read keeps the bytes.
        struct Unsent(
            Bytes,
            #[expect(dead_code, reason = "held to be dropped")] (Arc<Call>, Arc<()>),
        );
        impl AsRef<[u8]> for Unsent {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }

        let is_compressed = self.is_compressed;
        let mut poll = || Pin::new(&mut self.body).poll_frame(context);
        // tonic compresses as it is polled. Meanwhile another thread takes over this one's I/O.
        let frame = ready!(if is_compressed { tokio::task::block_in_place(poll) } else { poll() }?);
        self.call.peer.touch();
        Poll::Ready(frame.map(|frame| {
            self.code = frame.trailers_ref().and_then(grpc_code).unwrap_or(self.code);
            Ok(frame.map_data(|data| {
                Bytes::from_owner(Unsent(data, (self.call.clone(), self.call.peer.unsent())))
            }))
        }))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        let Call { server, peer, method, started, .. } = &*self.call;
        self.call.end();
        let (duration, code) = (started.elapsed(), super::metrics::code_name(self.code));
        server.metrics.call(method, code, duration);
        let (peer, duration_ms) = (&*peer.address, duration.as_micros() as f64 / 1e3);
        if super::router::ANALYSES.contains(method) {
            tracing::info!(method, peer, code, duration_ms, "call");
        } else {
            tracing::debug!(method, peer, code, duration_ms, "call");
        }
    }
}

#[cfg(test)]
impl Call {
    pub(super) fn for_test() -> Arc<Self> {
        use clap::{Args, FromArgMatches};
        let matches = super::Config::augment_args(clap::Command::new("")).get_matches_from([""]);
        let server = Server::new(super::Config::from_arg_matches(&matches).unwrap()).unwrap();
        let peer = Peer::new(([127, 0, 0, 1], 0).into(), super::connection::Role::Service, &server);
        Self::new(server, peer, "Respond", &HeaderMap::new())
    }

    pub(super) fn held(&self) -> usize {
        self.lease().bytes()
    }
}
