//! The server: its wiring, and the steps of a stop.
//!
//! Imports run one way: this file, `rpc`, `net` and `metrics`, and last `scheduler`.

mod config;
mod metrics;
pub(crate) mod net;
mod process;
pub(crate) mod rpc;
mod scheduler;

use std::{ffi::OsString, fmt, io, sync::Arc};

use clap::{Args, FromArgMatches};
use tokio::{
    net::TcpListener,
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

pub(crate) use self::config::Config;
use self::{
    metrics::Metrics,
    net::{Port, Role, Tls},
    rpc::{Health, Rules, Service},
    scheduler::{Scheduler, Workers},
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
    config: Config,
    tls: Option<Arc<Tls>>,
    scheduler: Arc<Scheduler>,
    workers: Arc<Workers>,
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

    pub(crate) fn with_config(config: Config) -> anyhow::Result<Self> {
        let scheduler = Scheduler::new(config.memory_budget(), config.max_wait, config.keepalive);
        scheduler.start_trimming(process::resident_bytes);
        Ok(Self {
            tls: config.tls_files().map(Tls::load).transpose()?.map(Arc::new),
            scheduler,
            workers: Workers::new()?.into(),
            config,
        })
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
        let Self { config, scheduler, workers, .. } = self;
        let health =
            Health { draining: CancellationToken::new(), stopping: CancellationToken::new() };
        let metrics = Arc::new(Metrics::new(scheduler.clone(), workers.waits.clone()));
        let service = Arc::new(Service::new(
            self.rules(admin.is_some()),
            scheduler.clone(),
            workers.clone(),
            metrics.clone(),
            health.clone(),
        ));
        tracing::info!(
            memory_budget = scheduler.shares.budget,
            workers = workers.count(),
            "serving"
        );

        let mut connections = JoinSet::new();
        let main_port = self.port(Role::Service, &metrics, health.stopping.clone());
        let serve_and_drain = async {
            let last_calls = async {
                stop.await;
                tracing::info!("draining");
                health.draining.cancel();
                sleep(config.drain_delay).await;
            };
            tokio::select! {
                () = main_port.accept(listener, service.clone(), &mut connections) => {}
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
            let port = self.port(Role::Admin, &metrics, CancellationToken::new());
            port.accept(admin, service.clone(), &mut JoinSet::new()).await;
        };
        tokio::select! {
            () = serve_and_drain => {}
            () = serve_admin => {}
        }
    }

    fn port(&self, role: Role, metrics: &Metrics, closing: CancellationToken) -> Port {
        Port {
            role,
            tls: self.tls.clone().filter(|_| role != Role::Admin),
            max_connections: self.config.max_connections,
            max_streams: self.config.max_streams,
            idle_timeout: self.config.idle_timeout,
            keepalive: self.config.keepalive,
            max_connection_age: self.config.max_connection_age,
            scheduler: self.scheduler.clone(),
            workers: self.workers.clone(),
            open: metrics.connections.clone(),
            closing,
        }
    }

    fn rules(&self, has_admin_port: bool) -> Rules {
        Rules {
            limits: self.config.limits(),
            max_message_size: self.config.max_message_size,
            max_connections: self.config.max_connections,
            idle_timeout: self.config.idle_timeout,
            cors_origins: self.config.cors_origin.clone(),
            has_playground: !self.config.no_playground,
            has_admin_port,
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Server").field("config", &self.config).finish_non_exhaustive()
    }
}
