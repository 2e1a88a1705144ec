//! One connection: its handshake, a tonic server of its own, and the ways in which it ends.
//!
//! A tonic server can send GOAWAY only to all of its connections, which is why each has one.

use std::{convert::Infallible, net::SocketAddr, time::Duration};

use futures_util::{FutureExt, StreamExt, stream};
use tokio::{
    net::TcpStream,
    time::{sleep, timeout},
};
use tokio_util::either::Either;

use super::{Port, socket::Socket, tls};
use crate::server::call::{Peer, Role, Shared};

/// How long a connection has to get through TLS, and then to begin to speak HTTP.
const GREETING_TIME: Duration = Duration::from_secs(10);
/// How long a connection may stay after GOAWAY with no call, or past the limit on connections.
const PARTING_TIME: Duration = Duration::from_secs(2);

pub(super) async fn serve(port: &Port, stream: TcpStream, address: SocketAddr, role: Role) {
    let (shared, address) = (&port.shared, address.to_string());
    _ = stream.set_nodelay(true);
    // A socket that queued megabytes would ask for more so seldom that a slow reader seemed idle.
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(&stream).set_tcp_notsent_lowat(128 << 10);
    let (stream, name) = match &port.tls {
        None => (Either::Left(stream), None),
        Some(tls) => match greet(shared, role, tls.acceptor().accept(stream)).await {
            Some(Ok(stream)) => {
                let name = tls::client_name(stream.get_ref().1);
                (Either::Right(Box::new(stream)), name)
            }
            Some(Err(error)) => return tracing::info!(peer = address, %error, "no TLS handshake"),
            None => return tracing::info!(peer = address, "no TLS handshake in time"),
        },
    };

    let peer = Peer::new(address, name, role, shared.workers.turns());
    let (socket, _line) = Socket::new(stream, peer.clone());
    let incoming = stream::iter([Ok::<_, Infallible>(socket)]).chain(stream::pending());
    let (server, service) = (port.builder.clone(), port.service.clone());
    tokio::select! {
        _ = server.serve_with_incoming_shutdown(service, incoming, peer.retired.cancelled()) => {}
        why = overstay(shared, &peer) => tracing::debug!(peer = peer.address, why, "connection cut"),
    }
}

/// Waits for a step that a new connection must take.
async fn greet<T>(shared: &Shared, role: Role, step: impl Future<Output = T>) -> Option<T> {
    let time = if role == Role::Surplus { PARTING_TIME } else { GREETING_TIME };
    tokio::select! {
        done = timeout(time.min(shared.config.idle_timeout), step) => done.ok(),
        () = shared.stopping.cancelled().then(|()| sleep(PARTING_TIME)) => None,
    }
}

/// Asks the client to leave when its time has come, and returns if the connection has to be cut.
async fn overstay(shared: &Shared, peer: &Peer) -> &'static str {
    if greet(shared, peer.role, peer.greeted.wait()).await.is_none() {
        return "it never began";
    }
    let (idle_timeout, max_age) = match peer.role {
        Role::Surplus => (PARTING_TIME, Some(PARTING_TIME)),
        _ => (shared.config.idle_timeout, shared.config.max_connection_age),
    };
    tokio::select! {
        () = peer.idle_for(idle_timeout) => {}
        () = sleep(max_age.unwrap_or_default()), if max_age.is_some() => {}
        // The admin port answers to the very end.
        () = shared.stopping.cancelled(), if peer.role != Role::Admin => {}
    }
    peer.retired.cancel();
    sleep(PARTING_TIME).await;
    peer.idle_for(idle_timeout).await;
    "it would not close"
}
