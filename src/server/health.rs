//! gRPC's health service. tonic-health's has no `List`, and ends a `Watch` of an unknown name.

use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};

pub(super) use self::generated::health_server::HealthServer;
use self::generated::{
    HealthCheckRequest, HealthCheckResponse, HealthListRequest, HealthListResponse,
    health_check_response::ServingStatus, health_server,
};
use super::{
    answer::{Answers, Outbox},
    call::{SERVICE, refusals::shutting_down},
    codec::Encoded,
    layers::Handover,
};

#[allow(clippy::all, dead_code, reason = "generated code")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/served/grpc.health.v1.rs"));
    include!(concat!(env!("OUT_DIR"), "/served/grpc.health.v1.Health.rs"));
}

/// The whole server, and its one service.
const NAMES: [&str; 2] = ["", SERVICE];

#[derive(Clone, Default)]
pub(super) struct Health {
    /// Cancelled when health turns NOT_SERVING.
    pub(super) draining: CancellationToken,
    /// Cancelled after the drain delay, when streams end.
    pub(super) stopping: CancellationToken,
}

#[tonic::async_trait]
impl health_server::Health for Health {
    async fn check(
        &self,
        request: Request<Encoded<HealthCheckRequest>>,
    ) -> Result<Response<Encoded<HealthCheckResponse>>, Status> {
        if !names_a_service(request)? {
            return Err(Status::not_found("service not registered"));
        }
        Ok(Response::new(Encoded::of(&self.status())))
    }

    async fn list(
        &self,
        _: Request<Encoded<HealthListRequest>>,
    ) -> Result<Response<Encoded<HealthListResponse>>, Status> {
        let statuses = NAMES.map(|name| (name.into(), self.status())).into();
        Ok(Response::new(Encoded::of(&HealthListResponse { statuses })))
    }

    type WatchStream = Answers<HealthCheckResponse>;

    /// Goes on until the server stops, when it would hold its connection open.
    async fn watch(
        &self,
        request: Request<Encoded<HealthCheckRequest>>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let (handover, health) = (Handover::of(&request), self.clone());
        if self.stopping.is_cancelled() {
            return Err(handover.call.refuse(shutting_down()));
        }
        let unknown = response(ServingStatus::ServiceUnknown);
        let first = if names_a_service(request)? { self.status() } else { unknown };
        Ok(Outbox::stream(handover, |outbox| async move {
            outbox.send_one(&first, None);
            if first.status() == ServingStatus::Serving {
                health.draining.cancelled().await;
                outbox.send_one(&health.status(), None);
            }
            health.stopping.cancelled().await;
            Ok(())
        }))
    }
}

impl Health {
    fn status(&self) -> HealthCheckResponse {
        if self.draining.is_cancelled() {
            response(ServingStatus::NotServing)
        } else {
            response(ServingStatus::Serving)
        }
    }
}

fn names_a_service(request: Request<Encoded<HealthCheckRequest>>) -> Result<bool, Status> {
    let received = Handover::receive(request);
    let request = received.gzip.decode::<HealthCheckRequest>(&received.message);
    let request = request.map_err(|error| received.call.refuse(error))?;
    Ok(NAMES.contains(&&*request.service))
}

fn response(status: ServingStatus) -> HealthCheckResponse {
    HealthCheckResponse { status: status.into() }
}
