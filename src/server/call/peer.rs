//! What the calls on one connection share.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use http::Request;
use tokio::{
    sync::SetOnce,
    time::{Instant, sleep},
};
use tokio_util::sync::CancellationToken;
use tonic::transport::server::TcpConnectInfo;

use crate::server::{
    lock,
    workers::{Turns, Workers},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Service,
    /// Health and metrics only.
    Admin,
    /// Over the connection limit, and served only to be told so.
    Surplus,
    /// A call in someone else's server, where each counts as a connection of its own.
    Mounted,
}

pub(crate) struct Peer {
    pub(crate) address: String,
    /// The name in its certificate.
    pub(crate) name: Option<String>,
    pub(crate) role: Role,
    pub(crate) turns: Turns,
    /// Cancelled to send GOAWAY, after which the connection closes once its calls have ended.
    pub(crate) retired: CancellationToken,
    /// Set once the client has begun to speak HTTP.
    pub(crate) greeted: SetOnce<()>,
    /// How many calls keep it busy, and when the last one ended.
    activity: Mutex<(usize, Instant)>,
}

impl Peer {
    pub(crate) fn new(
        address: String,
        name: Option<String>,
        role: Role,
        turns: Turns,
    ) -> Arc<Self> {
        let (retired, greeted) = Default::default();
        let activity = Mutex::new((0, Instant::now()));
        Arc::new(Self { address, name, role, turns, retired, greeted, activity })
    }

    pub(crate) fn of<B>(request: &Request<B>, workers: &Workers) -> Arc<Self> {
        request.extensions().get().cloned().unwrap_or_else(|| {
            let address = request.extensions().get().and_then(TcpConnectInfo::remote_addr);
            let address = address.map(|it| it.to_string()).unwrap_or_default();
            Self::new(address, None, Role::Mounted, workers.turns())
        })
    }

    /// Keeps the connection from counting as idle, until the result is dropped.
    pub(crate) fn busy(self: &Arc<Self>) -> Busy {
        _ = self.greeted.set(());
        lock(&self.activity).0 += 1;
        Busy(self.clone())
    }

    /// Returns once no call has kept the connection busy for `time`.
    pub(crate) async fn idle_for(&self, time: Duration) {
        loop {
            let (calls, since) = *lock(&self.activity);
            match time.checked_sub(if calls > 0 { Duration::ZERO } else { since.elapsed() }) {
                Some(left) => sleep(left).await,
                None => return,
            }
        }
    }
}

pub(crate) struct Busy(Arc<Peer>);

impl Drop for Busy {
    fn drop(&mut self) {
        let mut activity = lock(&self.0.activity);
        *activity = (activity.0 - 1, Instant::now());
    }
}
