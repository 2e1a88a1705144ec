//! The server: accepts connections until told to stop, and then drains them.

pub(crate) mod backlog;
mod batch;
mod budget;
pub(crate) mod call;
mod config;
mod connect;
mod connection;
pub(crate) mod frames;
pub(crate) mod grpc;
mod inbox;
mod metrics;
mod origin;
mod router;
mod socket;
mod tls;
mod trim;
mod work;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use tokio::{
    net::TcpListener,
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tonic_health::{ServingStatus, server::HealthReporter};

pub(crate) use self::config::Config;
use self::{
    budget::Budget,
    connection::{Peer, Role},
    metrics::Metrics,
};

/// How many connections may be open on the admin port, and how many more to be refused in words.
const SPARE_SEATS: usize = 64;

/// What all connections share.
pub(crate) struct Server {
    config: Config,
    tls: Option<tokio_rustls::TlsAcceptor>,
    seats: Arc<Semaphore>,
    /// For health checks and pages, and for health watches, which need no lease.
    probes: Arc<Semaphore>,
    watches: Arc<Semaphore>,
    budget: Arc<Budget>,
    workers: rayon::ThreadPool,
    grpc: grpc::Services,
    health: HealthReporter,
    metrics: Metrics,
    /// Cancelled when health turns NOT_SERVING.
    draining: CancellationToken,
    /// Cancelled after the drain delay, when no more work is taken.
    stopping: CancellationToken,
}

impl Server {
    pub(crate) fn new(config: Config) -> Result<Arc<Self>> {
        let health = HealthReporter::new();
        Ok(Arc::new(Self {
            tls: tls::acceptor(&config)?,
            seats: Semaphore::new(config.max_connections).into(),
            probes: Semaphore::new(4 * SPARE_SEATS).into(),
            watches: Semaphore::new(2 * config.max_connections).into(),
            budget: Budget::new(config.memory_budget(), config.max_wait),
            workers: work::workers()?,
            grpc: grpc::Services::new(health.clone()),
            health,
            metrics: Metrics::new(),
            draining: CancellationToken::new(),
            stopping: CancellationToken::new(),
            config,
        }))
    }

    /// How long a call may hold memory with nothing moving.
    fn patience(&self) -> Duration {
        let Config { idle_timeout, keepalive, .. } = self.config;
        if self.budget.is_contended() { idle_timeout.min(keepalive) } else { idle_timeout }
    }

    /// Serves until `stop`, and returns once accepted work is answered or the drain's time is up.
    pub(crate) async fn run(
        self: Arc<Self>,
        listener: TcpListener,
        admin: Option<TcpListener>,
        stop: impl Future<Output = ()>,
    ) {
        const HEALTH_NAMES: [&str; 2] = ["", grpc::SERVICE_NAME];
        let report = async |status| {
            for name in HEALTH_NAMES {
                self.health.set_service_status(name, status).await;
            }
        };
        report(ServingStatus::Serving).await;
        let (memory_budget, workers) = (self.budget.total(), self.workers.current_num_threads());
        tracing::info!(memory_budget, workers, "serving");
        let connections = TaskTracker::new();
        let accepting =
            tokio::spawn(self.clone().accept(listener, Role::Service, connections.clone()));
        if let Some(admin) = admin {
            tokio::spawn(self.clone().accept(admin, Role::Admin, TaskTracker::new()));
        }

        stop.await;
        tracing::info!("draining");
        self.draining.cancel();
        report(ServingStatus::NotServing).await;
        sleep(self.config.drain_delay).await;
        accepting.abort();
        _ = accepting.await;
        self.stopping.cancel();
        // Clearing a status ends its `Watch` calls, which would hold their connections open.
        for name in HEALTH_NAMES {
            self.health.clone().clear_service_status(name).await;
        }
        report(ServingStatus::NotServing).await;
        connections.close();
        match timeout(self.config.drain_timeout, connections.wait()).await {
            Ok(()) => tracing::info!("stopped"),
            Err(_) => tracing::warn!(connections = connections.len(), "stopped at --drain-timeout"),
        }
    }

    async fn accept(self: Arc<Self>, listener: TcpListener, role: Role, connections: TaskTracker) {
        let spare = Arc::new(Semaphore::new(SPARE_SEATS));
        let seats = match role {
            Role::Admin => vec![(spare, role)],
            _ => vec![(self.seats.clone(), role), (spare, Role::Surplus)],
        };
        loop {
            let (stream, address) = match listener.accept().await {
                Ok(accepted) => accepted,
                // Most likely there are no file descriptors left, until some connection ends.
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    sleep(Duration::from_millis(100)).await;
                    continue;
                }
            };
            let seat = seats
                .iter()
                .find_map(|(seats, role)| Some((seats.clone().try_acquire_owned().ok()?, *role)));
            if let Some((seat, seated_as)) = seat {
                let peer = Peer::new(address, seated_as, &self);
                let served = connection::serve(self.clone(), stream, peer, role != Role::Admin);
                connections.spawn(async move {
                    served.await;
                    drop(seat);
                });
            }
        }
    }
}
