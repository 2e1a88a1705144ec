//! Sockets, TLS, the limit on connections, and how a connection ends. It knows nothing of RPCs.

mod connection;
mod socket;
mod tls;

use std::{convert::Infallible, sync::Arc, time::Duration};

use http::{Request, Response};
use tokio::{net::TcpListener, sync::Semaphore, task::JoinSet, time::sleep};
use tonic::body::Body;
use tower::util::BoxCloneSyncService;

pub(super) use self::tls::Tls;
use super::call::{Role, Shared};

/// How many connections the admin port takes, and how many the main port takes past its limit, to
/// answer their health checks and give their calls `TOO_MANY_CONNECTIONS`.
pub(super) const SPARE_CONNECTIONS: usize = 64;

pub(super) type HttpService = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

/// What a port's connections share.
pub(super) struct Port {
    pub(super) shared: Arc<Shared>,
    pub(super) role: Role,
    pub(super) builder: tonic::transport::Server,
    pub(super) service: HttpService,
    pub(super) tls: Option<Arc<Tls>>,
}

impl Port {
    /// Accepts connections until it is dropped. They go on after that, in `tasks`.
    pub(super) async fn accept(self, listener: TcpListener, tasks: &mut JoinSet<()>) {
        let counts = match self.role {
            Role::Admin => [SPARE_CONNECTIONS, 0],
            _ => [self.shared.config.max_connections, SPARE_CONNECTIONS],
        };
        let [seats, surplus] = counts.map(|count| Arc::new(Semaphore::new(count)));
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
            let seat = [(port.role, &seats), (Role::Surplus, &surplus)]
                .into_iter()
                .find_map(|(role, seats)| Some((role, seats.clone().try_acquire_owned().ok()?)));
            let Some((role, seat)) = seat else { continue };
            let (port, count) = (port.clone(), i64::from(role == Role::Service));
            port.shared.metrics.connections.inc_by(count);
            tasks.spawn(async move {
                connection::serve(&port, stream, address, role).await;
                drop(seat);
                port.shared.metrics.connections.dec_by(count);
            });
        }
    }
}
