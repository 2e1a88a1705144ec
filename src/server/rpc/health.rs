//! gRPC's health service. tonic's has no `List`, and ends a `Watch` of an unknown name.

use prost::Message;
use tokio_util::sync::CancellationToken;

use self::generated::{
    HealthCheckRequest, HealthCheckResponse, HealthListResponse,
    health_check_response::ServingStatus,
};
use super::{frames, outbox::Outbox, refusals::malformed, route::SERVICE};
use crate::error::Error;

#[allow(clippy::all, dead_code, reason = "generated code")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/health/grpc.health.v1.rs"));
}

/// The whole server, and its one service.
const NAMES: [&str; 2] = ["", SERVICE];

#[derive(Clone)]
pub(in crate::server) struct Health {
    /// Cancelled when health turns NOT_SERVING.
    pub(in crate::server) draining: CancellationToken,
    /// Cancelled after the drain delay, when streams end.
    pub(in crate::server) stopping: CancellationToken,
}

impl Health {
    /// The frame that answers `Check`, or none for an unknown name.
    pub(super) fn check(&self, request: &[u8]) -> Result<Option<Vec<u8>>, Error> {
        Ok(is_known(request)?.then(|| frames::of(&self.status())))
    }

    pub(super) fn list(&self) -> Vec<u8> {
        let statuses = NAMES.map(|name| (name.into(), self.status())).into();
        frames::of(&HealthListResponse { statuses })
    }

    /// Goes on until the server stops, when it would hold its connection open.
    pub(super) async fn watch(self, is_known: bool, outbox: Outbox) -> Result<(), Error> {
        let first = if is_known { self.status() } else { response(ServingStatus::ServiceUnknown) };
        outbox.send(frames::of(&first), None);
        if first.status() == ServingStatus::Serving {
            self.draining.cancelled().await;
            outbox.send(frames::of(&self.status()), None);
        }
        self.stopping.cancelled().await;
        Ok(())
    }

    fn status(&self) -> HealthCheckResponse {
        response(match self.draining.is_cancelled() {
            true => ServingStatus::NotServing,
            false => ServingStatus::Serving,
        })
    }
}

/// Whether a `HealthCheckRequest` names something that this server has.
pub(super) fn is_known(request: &[u8]) -> Result<bool, Error> {
    let request = HealthCheckRequest::decode(request)
        .map_err(|error| malformed(&format!("is not valid protobuf: {error}")))?;
    Ok(NAMES.contains(&&*request.service))
}

fn response(status: ServingStatus) -> HealthCheckResponse {
    HealthCheckResponse { status: status.into() }
}
