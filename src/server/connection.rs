//! One connection: its handshake, its HTTP settings, and the ways in which it ends.

use std::{
    convert::Infallible,
    hash::{BuildHasher, RandomState},
    net::SocketAddr,
    pin::pin,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::FutureExt;
use hyper::service::service_fn;
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto::Builder,
};
use tokio::{
    net::TcpStream,
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_util::either::Either;

use super::{
    Server,
    backlog::{Backlog, Charge},
    router,
    socket::Socket,
};

/// What HTTP/2 may buffer for a call that is not being read.
pub(super) const STREAM_WINDOW: usize = 1 << 20;
/// h2 drops a connection once its unread tiny frames count for half of its window, at about 250 bytes
/// each. A stream window full of the smallest questions comes to 28 MiB.
const LEAST_STREAM_WINDOWS: usize = 64;
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How long a connection that has been told to go may stay with nothing moving on it.
const PARTING_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Service,
    /// Health and metrics only.
    Admin,
    /// Over the connection limit, and served only to be told so.
    Surplus,
}

/// What the calls on one connection share.
pub(super) struct Peer {
    pub(super) address: String,
    pub(super) role: Role,
    pub(super) backlog: Backlog,
    opened: Instant,
    /// Milliseconds from then until a call last moved.
    active: AtomicU64,
    /// Places in the workers' queue. With few for each connection, none can keep the others waiting.
    turns: Arc<Semaphore>,
    max_turns: usize,
    /// Cloned by every piece of an answer until it is sent.
    unsent: Mutex<Arc<()>>,
}

impl Peer {
    pub(super) fn new(address: SocketAddr, role: Role, server: &Server) -> Arc<Self> {
        let max_turns = server.workers.current_num_threads() + 1;
        let (address, turns) = (address.to_string(), Semaphore::new(max_turns).into());
        let (opened, (backlog, active, unsent)) = (Instant::now(), Default::default());
        Arc::new(Self { address, role, backlog, opened, active, turns, max_turns, unsent })
    }

    /// Notes that a call has moved, and returns the time.
    pub(super) fn touch(&self) -> Instant {
        let now = Instant::now();
        self.active.store((now - self.opened).as_millis() as u64, Relaxed);
        now
    }

    pub(super) async fn turn(&self) -> OwnedSemaphorePermit {
        self.turns.clone().acquire_owned().await.expect("the semaphore is never closed")
    }

    pub(super) fn unsent(&self) -> Arc<()> {
        self.unsent.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Returns once some answer has lain unread for too long. Only closing the connection frees it.
    async fn stops_reading(&self, server: &Server) {
        loop {
            let earlier =
                std::mem::take(&mut *self.unsent.lock().unwrap_or_else(PoisonError::into_inner));
            let since = Instant::now();
            loop {
                sleep(PARTING_TIME).await;
                if Arc::strong_count(&earlier) == 1 {
                    break;
                } else if since.elapsed() > server.patience() {
                    return;
                }
            }
        }
    }

    fn is_working(&self) -> bool {
        self.turns.available_permits() < self.max_turns
    }

    async fn idle_for(&self, time: Duration) {
        loop {
            let active = self.active.load(Relaxed);
            sleep_until(self.opened + Duration::from_millis(active) + time).await;
            if self.is_working() {
                self.touch();
            } else if self.active.load(Relaxed) == active {
                return;
            }
        }
    }
}

pub(super) async fn serve(server: Arc<Server>, stream: TcpStream, peer: Arc<Peer>, secure: bool) {
    let config = &server.config;
    _ = stream.set_nodelay(true);
    let stream = match server.tls.as_ref().filter(|_| secure) {
        None => Either::Left(stream),
        Some(tls) => {
            let handshake = timeout(HANDSHAKE_TIME.min(config.idle_timeout), tls.accept(stream));
            let Some(handshake) = server.stopping.run_until_cancelled(handshake).await else {
                return;
            };
            match handshake.unwrap_or_else(|late| Err(late.into())) {
                Ok(stream) => Either::Right(stream),
                Err(error) => {
                    return tracing::info!(peer = peer.address, %error, "no TLS handshake");
                }
            }
        }
    };

    let mut builder = Builder::new(TokioExecutor::new());
    builder.http1().max_buf_size(64 << 10);
    builder
        .http2()
        .timer(TokioTimer::new())
        .auto_date_header(false)
        .max_concurrent_streams(config.max_streams as u32)
        .max_local_error_reset_streams(1024)
        .initial_stream_window_size(STREAM_WINDOW as u32)
        // Room for every stream, so that those that wait never hold up the others.
        .initial_connection_window_size(
            (config.max_streams.clamp(LEAST_STREAM_WINDOWS, 2047) * STREAM_WINDOW) as u32,
        )
        .max_frame_size(64 << 10)
        .max_send_buf_size(128 << 10)
        .keep_alive_interval(config.keepalive)
        .keep_alive_timeout(config.keepalive);
    let service = service_fn(|request| {
        router::route(server.clone(), peer.clone(), request).map(Ok::<_, Infallible>)
    });
    let stream = TokioIo::new(Socket::new(stream, Charge::new(server.clone(), peer.clone())));
    let mut connection = pin!(builder.serve_connection(stream, service));

    let (age, patience) = match peer.role {
        Role::Surplus => (Some(PARTING_TIME), Duration::ZERO),
        _ => (config.max_connection_age.map(jitter), config.idle_timeout),
    };
    let leave = async {
        tokio::select! {
            () = server.stopping.cancelled(), if peer.role != Role::Admin => {}
            () = sleep(age.unwrap_or_default()), if age.is_some() => {}
            () = peer.idle_for(config.idle_timeout) => {}
        }
    };
    let ended = tokio::select! {
        biased;
        ended = &mut connection => ended,
        () = peer.stops_reading(&server) => Err("it left an answer unread".into()),
        () = leave => {
            connection.as_mut().graceful_shutdown();
            let give_up = async {
                if !patience.is_zero() {
                    peer.idle_for(patience).await;
                }
                sleep(PARTING_TIME).await;
            };
            tokio::select! {
                ended = connection => ended,
                () = peer.stops_reading(&server) => Err("it left an answer unread".into()),
                () = give_up => Err("it would not close".into()),
            }
        }
    };
    if let Err(error) = ended {
        tracing::debug!(peer = peer.address, %error, "connection lost");
    }
}

/// Within a tenth either way, so that clients that came together do not all come back together.
fn jitter(age: Duration) -> Duration {
    age.mul_f64(0.9 + (RandomState::new().hash_one(0) % 1000) as f64 / 5000.0)
}
