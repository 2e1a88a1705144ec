//! The server: its wiring, and the steps of a stop. The RPCs are in `service`.
//!
//! ```text
//! treegame serve: listener, router, web      anyone's tonic::transport::Server
//!                                  \         /
//!                                layer       a `call`: its deadline, its delivery and its record
//!                                gate        shows tonic no message until it has a lease
//!                                tonic       the generated server, with `codec`
//!                                service     a method for each RPC
//!                                answer      runs `api` on the workers, within the `budget`
//! ```
//!
//! Whatever the load, these hold:
//!
//! 1. Memory stays near the budget: whoever allocates much first takes a lease on a part of it.
//! 2. Small calls stay quick beside large ones, and large ones get their turn.
//! 3. Work stops at its deadline, or when its caller leaves.
//! 4. A drain loses no accepted unary call, and a stream never ends OK with an answer missing.

mod answer;
pub(crate) mod budget;
pub(crate) mod call;
mod codec;
mod config;
pub(crate) mod gate;
mod health;
mod layer;
mod listener;
mod metrics;
pub(crate) mod process;
mod router;
mod service;
mod web;
mod workers;

use std::{
    convert::Infallible,
    ffi::OsString,
    fmt, io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bytesize::ByteSize;
use clap::{Args, FromArgMatches};
use http::{Request, Response};
use tokio::{
    net::TcpListener,
    task::JoinSet,
    time::{sleep, timeout},
};
use tonic::{body::Body, server::NamedService, transport};
use tower::Service;

pub(crate) use self::config::Config;
use self::{
    budget::Budget,
    call::{Role, Shared},
    listener::{Port, SPARE_CONNECTIONS, Tls},
    router::Router,
};

/// The service that `treegame serve` runs, for a program of your own.
///
/// ```
/// use treegame::{Server, v1};
///
/// # #[tokio::main]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let server = Server::new(["--memory-budget", "256MiB"])?;
/// let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
/// let url = format!("http://{}", listener.local_addr()?);
/// let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
/// let serving = tokio::spawn(server.run(listener, async { _ = stopped.await }));
///
/// let mut request = v1::OpenRequest::default();
/// request.tree.get_or_insert_default().level_order = "[1,2,3]".into();
/// let mut client = v1::tree_game_service_client::TreeGameServiceClient::connect(url).await?;
/// assert_eq!(client.open(request).await?.into_inner().can_win, Some(true));
///
/// drop(stop);
/// serving.await?;
/// # Ok(())
/// # }
/// ```
pub struct Server {
    shared: Arc<Shared>,
    tls: Option<Arc<Tls>>,
}

impl Server {
    /// Takes the flags of `treegame serve`, but for those that say where to listen and how to log.
    /// It reads no variables, and logs through `tracing`.
    ///
    /// It fails on a wrong flag, or on TLS files that it cannot use.
    pub fn new(flags: impl IntoIterator<Item = impl Into<OsString>>) -> io::Result<Self> {
        let command = Config::augment_args(clap::Command::new("treegame serve"));
        let command = command.no_binary_name(true).mut_args(|flag| flag.env(None));
        let config = command.try_get_matches_from(flags.into_iter().map(Into::into));
        let config = config.and_then(|matches| Config::from_arg_matches(&matches));
        let config = config
            .map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error.to_string()))?;
        Self::with_config(config).map_err(|error| io::Error::other(format!("{error:#}")))
    }

    /// Serves until `stop` returns, and then until accepted calls are answered or `--drain-timeout`
    /// is up. It needs a Tokio runtime with I/O and time.
    pub async fn run(self, listener: TcpListener, stop: impl Future<Output = ()>) {
        self.serve(listener, None, stop).await;
    }

    /// A tonic server with the HTTP/2 settings that [`service`](Self::service) needs, and with the
    /// flags' `--max-streams` and `--keepalive`.
    pub fn builder(&self) -> transport::Server {
        let Shared { config, budget, .. } = &*self.shared;
        transport::Server::builder()
            .max_concurrent_streams(config.max_streams as u32)
            .initial_stream_window_size(budget.stream_window() as u32)
            // The largest there is, so that a call that waits never holds up its connection. h2 also
            // closes a connection whose unread tiny frames count for half of this.
            .initial_connection_window_size(i32::MAX as u32)
            .max_frame_size(64 << 10)
            // A client may have cancelled thousands of calls while the server was held up.
            .http2_max_pending_accept_reset_streams(Some(1 << 14))
            .http2_max_local_error_reset_streams(Some(1024))
            .http2_keepalive_interval(Some(config.keepalive))
            .http2_keepalive_timeout(Some(config.keepalive))
    }

    /// The gRPC `TreeGameService` alone, to add to [`builder`](Self::builder)'s server.
    ///
    /// It has the flags' limits on requests, and all of its clones share one memory budget. Health,
    /// TLS and the limits on connections are left to the server that mounts it.
    pub fn service(
        &self,
    ) -> impl Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
    + NamedService
    + Clone
    + Send
    + Sync
    + use<> {
        service::Mounted(self.shared.clone())
    }

    pub(crate) fn with_config(config: Config) -> anyhow::Result<Self> {
        let available = process::available_memory().map_or(usize::MAX, |bytes| bytes as usize);
        let budget = config.memory_budget(available);
        let most = budget.saturating_add(config.memory_beside_budget());
        if most > available {
            let [most, available] = [most, available].map(|bytes| ByteSize(bytes as u64));
            tracing::warn!(
                "the server may take {most} of the {available} of memory that it has: \
                 lower --max-connections or --memory-budget"
            );
        }
        let tls = config.tls.clone().map(Tls::load).transpose()?.map(Arc::new);
        Ok(Self { shared: Shared::new(config, budget)?, tls })
    }

    pub(crate) fn budget(&self) -> &Arc<Budget> {
        &self.shared.budget
    }

    /// How many connections may be open, on both ports.
    pub(crate) fn most_connections(&self) -> usize {
        self.shared.config.max_connections + 2 * SPARE_CONNECTIONS
    }

    /// Reads the TLS files again, and logs how that went.
    pub(crate) fn reload(&self) {
        match self.tls.as_ref().map(|tls| tls.reload()) {
            None => tracing::info!("there are no TLS files to reload"),
            Some(Ok(())) => tracing::info!("reloaded the TLS files"),
            Some(Err(error)) => {
                tracing::warn!(error = format!("{error:#}"), "kept the old TLS files")
            }
        }
    }

    pub(crate) async fn serve(
        &self,
        listener: TcpListener,
        admin: Option<TcpListener>,
        stop: impl Future<Output = ()>,
    ) {
        let Shared { config, budget, workers, recorder, draining, stopping, .. } = &*self.shared;
        tracing::info!(memory_budget = budget.bytes, workers = workers.cores, "serving");

        let mut connections = JoinSet::new();
        let main_port = self.port(Role::Service, admin.is_none());
        let serve_and_drain = async {
            let last_calls = async {
                stop.await;
                tracing::info!("draining");
                draining.cancel();
                sleep(config.drain_delay).await;
            };
            tokio::select! {
                () = main_port.accept(listener, &mut connections) => {}
                () = last_calls => {}
            }
            stopping.cancel();
            let all_closed = async { while connections.join_next().await.is_some() {} };
            let drained = timeout(config.drain_timeout, all_closed).await;
            recorder.flush();
            match drained {
                Ok(()) => tracing::info!("stopped"),
                Err(_) => {
                    tracing::warn!(connections = connections.len(), "stopped at --drain-timeout")
                }
            }
        };
        // The admin port answers to the very end.
        let serve_admin = async {
            let Some(admin) = admin else { return std::future::pending().await };
            self.port(Role::Admin, true).accept(admin, &mut JoinSet::new()).await;
        };
        tokio::select! {
            () = serve_and_drain => {}
            () = serve_admin => {}
        }
    }

    fn port(&self, role: Role, has_metrics: bool) -> Port {
        Port {
            shared: self.shared.clone(),
            role,
            builder: self.builder().accept_http1(true),
            service: Router::service(&self.shared, role, has_metrics),
            tls: self.tls.clone().filter(|_| role != Role::Admin),
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Server").field("config", &self.shared.config).finish_non_exhaustive()
    }
}

/// Ignores poison, as no lock here guards anything that a panic could leave half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
