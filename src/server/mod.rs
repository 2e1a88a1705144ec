//! The server: its wiring, and the steps of a stop. The RPCs are in `service`.
//!
//! ```text
//! treegame serve: net, router       anyone's tonic::transport::Server
//!                          \         /
//!                       Server::service()
//!                         layers            deadline, metrics and log; sizes, leases and gzip
//!                         tonic             the generated server, with `codec`
//!                         service           a method for each RPC
//!                         answer            runs `api` under the `scheduler`
//! ```

mod answer;
pub(crate) mod call;
mod codec;
mod config;
mod health;
pub(crate) mod layers;
mod metrics;
pub(crate) mod net;
mod process;
mod reflection;
mod router;
mod scheduler;
mod service;
mod web;

use std::{convert::Infallible, ffi::OsString, fmt, io, sync::Arc};

use bytesize::ByteSize;
use clap::{Args, FromArgMatches};
use http::{Request, Response};
use tokio::{
    net::TcpListener,
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tonic::{body::Body, server::NamedService, service::LayerExt};
use tower::Service;

pub(crate) use self::config::Config;
use self::{
    call::Shared,
    health::Health,
    layers::{admission_layer, call_layer},
    net::{HttpService, Port, Role, Tls},
    router::Router,
    scheduler::{Scheduler, Workers},
    service::{TreeGame, TreeGameServiceServer},
    web::Web,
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

    /// The gRPC `TreeGameService` alone, for `tonic::transport::Server::add_service`.
    ///
    /// It has the flags' limits on requests, and all of its clones share one memory budget. Health,
    /// TLS, the limits on connections and HTTP/2's settings are left to the server that mounts it.
    /// `examples/mount.rs` shows those that it needs.
    pub fn service(
        &self,
    ) -> impl Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
    + NamedService
    + Clone
    + Send
    + Sync
    + use<> {
        // The admission layer has the limit, and says which flag sets it.
        let server = TreeGameServiceServer::new(TreeGame).max_decoding_message_size(usize::MAX);
        (call_layer(&self.shared, layers::failure), admission_layer()).named_layer(server)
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
        let scheduler = Scheduler::new(budget, config.max_wait, config.keepalive);
        scheduler.start_trimming(process::resident_bytes);
        let tls = config.tls_files().map(Tls::load).transpose()?.map(Arc::new);
        Ok(Self { shared: Shared::new(config, scheduler, Workers::new()?), tls })
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn memory_budget(&self) -> usize {
        self.shared.scheduler.shares.budget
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
        let Shared { config, scheduler, workers, .. } = &*self.shared;
        let health = Health::default();
        let web = Web { draining: health.draining.clone(), has_admin_port: admin.is_some() };
        let service = Router::new(&self.shared, self.service(), health.clone(), web).into_service();
        tracing::info!(memory_budget = scheduler.shares.budget, workers = workers.count, "serving");

        let mut connections = JoinSet::new();
        let main_port = self.port(Role::Service, &service, health.stopping.clone());
        let serve_and_drain = async {
            let last_calls = async {
                stop.await;
                tracing::info!("draining");
                health.draining.cancel();
                sleep(config.drain_delay).await;
            };
            tokio::select! {
                () = main_port.accept(listener, &mut connections) => {}
                () = last_calls => {}
            }
            health.stopping.cancel();
            let all_closed = async { while connections.join_next().await.is_some() {} };
            match timeout(config.drain_timeout, all_closed).await {
                Ok(()) => tracing::info!("stopped"),
                Err(_) => {
                    tracing::warn!(connections = connections.len(), "stopped at --drain-timeout")
                }
            }
        };
        // The admin port answers to the very end.
        let serve_admin = async {
            let Some(admin) = admin else { return std::future::pending().await };
            let port = self.port(Role::Admin, &service, CancellationToken::new());
            port.accept(admin, &mut JoinSet::new()).await;
        };
        tokio::select! {
            () = serve_and_drain => {}
            () = serve_admin => {}
        }
    }

    fn port(&self, role: Role, service: &HttpService, closing: CancellationToken) -> Port {
        let Shared { config, scheduler, workers, metrics, .. } = &*self.shared;
        Port {
            role,
            service: service.clone(),
            tls: self.tls.clone().filter(|_| role != Role::Admin),
            config: config.clone(),
            scheduler: scheduler.clone(),
            workers: workers.clone(),
            open: metrics.connections.clone(),
            closing,
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Server").field("config", &self.shared.config).finish_non_exhaustive()
    }
}
