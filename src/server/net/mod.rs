//! Sockets, TLS, HTTP settings, and how a connection ends. It knows nothing of RPCs.

pub(crate) mod backlog;
mod connection;
mod frame;
mod joiner;
mod peer;
mod socket;
mod tls;

use std::{convert::Infallible, sync::Arc, time::Duration};

use http::{Request, Response};
use prometheus_client::metrics::gauge::Gauge;
use tokio::{net::TcpListener, sync::Semaphore, task::JoinSet, time::sleep};
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tower::util::BoxCloneSyncService;

pub(super) use self::{
    peer::{OpenRequest, Peer, Role, SENDING_TIME},
    tls::Tls,
};
use super::{
    config::Config,
    scheduler::{Scheduler, Workers},
};

/// How many connections may be open on the admin port, and how many more to be refused in words.
const SPARE_CONNECTIONS: usize = 64;

/// Answers HTTP requests, each of which has an [`OpenRequest`] among its extensions.
pub(super) type HttpService = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

/// What a port's connections share.
pub(super) struct Port {
    pub(super) role: Role,
    pub(super) service: HttpService,
    pub(super) tls: Option<Arc<Tls>>,
    pub(super) config: Config,
    pub(super) scheduler: Arc<Scheduler>,
    pub(super) workers: Arc<Workers>,
    /// Counts the connections within `max_connections`.
    pub(super) open: Gauge,
    /// Cancelled to have every connection finish its calls and close.
    pub(super) closing: CancellationToken,
}

impl Port {
    /// Accepts connections until it is dropped. They go on after that, in `tasks`.
    pub(super) async fn accept(self, listener: TcpListener, tasks: &mut JoinSet<()>) {
        let seats = match self.role {
            Role::Admin => vec![(Role::Admin, SPARE_CONNECTIONS)],
            _ => vec![
                (Role::Service, self.config.max_connections),
                (Role::Surplus, SPARE_CONNECTIONS),
            ],
        };
        let seats = Vec::from_iter(
            seats.into_iter().map(|(role, count)| (role, Arc::new(Semaphore::new(count)))),
        );
        let port = Arc::new(self);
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
            while tasks.try_join_next().is_some() {}
            let seat = seats
                .iter()
                .find_map(|(role, seats)| Some((*role, seats.clone().try_acquire_owned().ok()?)));
            let Some((role, seat)) = seat else { continue };
            let port = port.clone();
            let count = i64::from(role == Role::Service);
            port.open.inc_by(count);
            tasks.spawn(async move {
                connection::serve(&port, stream, address, role).await;
                drop(seat);
                port.open.dec_by(count);
            });
        }
    }
}
