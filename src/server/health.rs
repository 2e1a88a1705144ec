//! gRPC's health service. tonic-health's has no `List`, and ends a `Watch` of an unknown name.

use std::sync::Arc;

use futures_util::{
    FutureExt,
    stream::{self, BoxStream, StreamExt},
};
use tonic::{Request, Response, Status};

pub(super) use self::generated::health_server::HealthServer;
use self::generated::{
    HealthCheckRequest, HealthCheckResponse, HealthListRequest, HealthListResponse,
    health_check_response::ServingStatus, health_server,
};
use super::call::{Peer, SERVICE, Shared};

#[allow(clippy::all, dead_code, reason = "generated code")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/served/grpc.health.v1.rs"));
}

/// The whole server, and its one service.
const NAMES: [&str; 2] = ["", SERVICE];

#[derive(Clone)]
pub(super) struct Health(pub(super) Arc<Shared>);

#[tonic::async_trait]
impl health_server::Health for Health {
    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match self.status(&request.get_ref().service) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("service not registered")),
            status => Ok(Response::new(response(status))),
        }
    }

    async fn list(
        &self,
        _: Request<HealthListRequest>,
    ) -> Result<Response<HealthListResponse>, Status> {
        let statuses = NAMES.map(|name| (name.into(), response(self.status(name)))).into();
        Ok(Response::new(HealthListResponse { statuses }))
    }

    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    /// Goes on until the server stops, and keeps its connection from counting as idle.
    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let busy = request.extensions().get::<Arc<Peer>>().map(Peer::busy);
        let first = self.status(&request.get_ref().service);
        let Shared { draining, stopping, .. } = &*self.0;
        let turns = draining.clone().cancelled_owned().map(|()| ServingStatus::NotServing);
        let later = turns.into_stream().take((first == ServingStatus::Serving).into());
        let end = stopping.clone().cancelled_owned().map(|()| drop(busy));
        let statuses = stream::iter([first]).chain(later).chain(stream::pending().take_until(end));
        Ok(Response::new(statuses.map(response).map(Ok).boxed()))
    }
}

impl Health {
    fn status(&self, service: &str) -> ServingStatus {
        match (NAMES.contains(&service), self.0.draining.is_cancelled()) {
            (false, _) => ServingStatus::ServiceUnknown,
            (true, false) => ServingStatus::Serving,
            (true, true) => ServingStatus::NotServing,
        }
    }
}

fn response(status: ServingStatus) -> HealthCheckResponse {
    HealthCheckResponse { status: status.into() }
}
