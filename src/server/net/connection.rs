//! One connection: its handshake, its HTTP settings, and the ways in which it ends.

use std::{
    future::poll_fn,
    hash::{BuildHasher, RandomState},
    net::SocketAddr,
    pin::pin,
    sync::Arc,
    time::Duration,
};

use futures_util::FutureExt;
use http::Request;
use hyper::{body::Incoming, service::service_fn};
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto::Builder,
};
use tokio::{
    net::TcpStream,
    time::{Instant, sleep, timeout},
};
use tokio_util::either::Either;
use tonic::body::Body;
use tower::ServiceExt;

use super::{OpenRequest, Peer, Port, Role, socket::Socket, tls};
use crate::server::scheduler::{Activity, Permit};

/// The largest that HTTP/2 allows. So calls that wait never hold up the others, and h2, which lets
/// unread tiny frames count for half of it, takes more of those than the socket lets in.
const CONNECTION_WINDOW: u32 = i32::MAX as u32;
/// More cancelled requests than one read of the socket can hold.
const MOST_CANCELLED_AT_ONCE: usize = 8192;
/// How long a connection has to get through TLS, and then to begin to speak HTTP.
const GREETING_TIME: Duration = Duration::from_secs(10);
/// How long a connection that is not wanted may stay with no request open.
const PARTING_TIME: Duration = Duration::from_secs(2);
/// A connection that has leased more than this is not wanted once it has nothing to do.
const IDLE_BYTES: usize = 1 << 20;
/// How often a connection is looked at.
const TICK: Duration = Duration::from_millis(500);

pub(super) async fn serve(port: &Port, stream: TcpStream, address: SocketAddr, role: Role) {
    let opened = Instant::now();
    let address = address.to_string();
    _ = stream.set_nodelay(true);
    let (stream, name) = match &port.tls {
        None => (Either::Left(stream), None),
        Some(tls) => {
            let handshake = timeout(greeting_time(port, role), tls.acceptor().accept(stream));
            let handshake = tokio::select! {
                handshake = handshake => handshake.unwrap_or_else(|late| Err(late.into())),
                () = port.closing.cancelled().then(|()| sleep(PARTING_TIME)) => return,
            };
            match handshake {
                Ok(stream) => {
                    let name = tls::client_name(stream.get_ref().1);
                    (Either::Right(Box::new(stream)), name)
                }
                Err(error) => return tracing::info!(peer = address, %error, "no TLS handshake"),
            }
        }
    };

    let peer = Arc::new(Peer::new(address, name, role, port.workers.turns(), port.closing.clone()));
    let permit = Permit::new(&port.scheduler);
    let socket = Socket::new(stream, peer.backlog.clone(), permit.clone());
    let service = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(Arc::new(OpenRequest::new(peer.clone())));
        let (service, backlog) = (port.service.clone(), peer.backlog.clone());
        backlog.queue_call();
        async move {
            backlog.begin_call();
            service.oneshot(request.map(Body::new)).await
        }
    });
    let settings = settings(port);
    let mut connection = pin!(settings.serve_connection(TokioIo::new(socket), service));
    let mut life = Life::new(port, &peer, &permit, opened);
    let error = loop {
        let served = poll_fn(|context| {
            let poll = connection.as_mut().poll(context);
            peer.run_deferred();
            poll
        });
        tokio::select! {
            biased;
            ended = served => match ended {
                Ok(()) => return,
                Err(error) => break error.to_string(),
            },
            step = life.next_step() => match step {
                Step::AskToLeave => connection.as_mut().graceful_shutdown(),
                Step::Close(why) => break why.into(),
            },
        }
    };
    tracing::debug!(peer = peer.address, error, "connection lost");
}

fn settings(port: &Port) -> Builder<TokioExecutor> {
    let mut builder = Builder::new(TokioExecutor::new());
    builder.http1().max_buf_size(64 << 10);
    builder
        .http2()
        .timer(TokioTimer::new())
        .auto_date_header(false)
        .max_concurrent_streams(port.config.max_streams as u32)
        .max_pending_accept_reset_streams(MOST_CANCELLED_AT_ONCE)
        .max_local_error_reset_streams(1024)
        .initial_stream_window_size(port.scheduler.shares.stream_window() as u32)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_frame_size(64 << 10)
        .max_send_buf_size(128 << 10)
        .keep_alive_interval(port.config.keepalive)
        .keep_alive_timeout(port.config.keepalive);
    builder
}

fn greeting_time(port: &Port, role: Role) -> Duration {
    port.config.idle_timeout.min(if role == Role::Surplus { PARTING_TIME } else { GREETING_TIME })
}

enum Step {
    /// Send GOAWAY, and let the open calls finish.
    AskToLeave,
    Close(&'static str),
}

/// Decides when a connection ends.
struct Life<'a> {
    port: &'a Port,
    peer: &'a Peer,
    permit: &'a Permit,
    opened: Instant,
    max_age: Option<Duration>,
    /// When it last had a request open, and how many it had begun by then.
    active: Instant,
    requests: u64,
    asked_to_leave: Option<Instant>,
}

impl<'a> Life<'a> {
    fn new(port: &'a Port, peer: &'a Peer, permit: &'a Permit, opened: Instant) -> Self {
        let max_age = match peer.role {
            Role::Surplus => Some(PARTING_TIME),
            _ => port.config.max_connection_age.map(jitter),
        };
        Self {
            port,
            peer,
            permit,
            opened,
            max_age,
            active: opened,
            requests: 0,
            asked_to_leave: None,
        }
    }

    async fn next_step(&mut self) -> Step {
        loop {
            // A stop is heard at once. Everything else can wait for the next look.
            let listens = self.has_begun() && self.asked_to_leave.is_none();
            tokio::select! {
                () = sleep(TICK) => {}
                () = self.port.closing.cancelled(), if listens => {}
            }
            if let Some(step) = self.look() {
                return step;
            }
        }
    }

    fn look(&mut self) -> Option<Step> {
        let Self { port, peer, permit, .. } = *self;
        if peer.has_open_requests() || peer.requests() != self.requests {
            self.active = Instant::now();
            self.requests = peer.requests();
        }
        // What it has leased for a backlog never shrinks, so without one that is only kept.
        let has_backlog = peer.has_open_requests() && peer.backlog.frames() > 0;
        permit.set_activity(if has_backlog { Activity::Busy } else { Activity::Resting });
        if permit.is_evicted() {
            peer.reclaimed.cancel();
        }
        if peer.must_drop_an_answer(port.config.idle_timeout) {
            return Some(Step::Close("it left an answer unread"));
        }
        if !self.has_begun() {
            let is_late = self.opened.elapsed() > greeting_time(port, peer.role)
                || port.closing.is_cancelled() && self.opened.elapsed() > PARTING_TIME;
            return is_late.then_some(Step::Close("it never began"));
        }

        let is_unwanted =
            peer.role == Role::Surplus || permit.is_evicted() || permit.held() > IDLE_BYTES;
        let idle_timeout = if is_unwanted { PARTING_TIME } else { port.config.idle_timeout };
        let is_idle = self.active.elapsed() > idle_timeout;
        if let Some(asked) = self.asked_to_leave {
            let will_not_go = is_idle && asked.elapsed() > PARTING_TIME;
            return will_not_go.then_some(Step::Close("it would not close"));
        }
        let is_old = self.max_age.is_some_and(|age| self.opened.elapsed() > age);
        // Its new calls are better off on a connection that the socket need not hold back.
        let is_crowded = permit.held() > permit.shares().budget / 8;
        if is_idle || is_old || is_crowded || permit.is_evicted() || port.closing.is_cancelled() {
            self.asked_to_leave = Some(Instant::now());
            return Some(Step::AskToLeave);
        }
        None
    }

    fn has_begun(&self) -> bool {
        self.peer.requests() > 0 || self.peer.backlog.is_http2()
    }
}

/// Within a tenth either way, so that clients that came together do not all come back together.
fn jitter(age: Duration) -> Duration {
    age.mul_f64(0.9 + (RandomState::new().hash_one(0) % 1000) as f64 / 5000.0)
}
