//! gRPC's reflection service. tonic-reflection's ends the stream at an unknown symbol, so it gets
//! each request on a stream of its own, and its error becomes an answer.

use std::sync::Arc;

use futures_util::{future::BoxFuture, stream};
use prost::Message;
use tonic::{Request, Response, Status, Streaming};
use tonic_reflection::{
    pb::{
        self,
        v1::{
            ErrorResponse, ServerReflectionRequest, ServerReflectionResponse,
            server_reflection_client::ServerReflectionClient,
            server_reflection_response::MessageResponse,
        },
    },
    server::Builder,
};

use self::{v1::server_reflection_server as stable, v1alpha::server_reflection_server as alpha};
use super::{
    answer::{self, Answers, Outbox},
    codec::Encoded,
    layers::{Arrival, Arrivals},
};
use crate::error::Error;

#[allow(clippy::all, dead_code, reason = "generated code")]
mod v1 {
    include!(concat!(env!("OUT_DIR"), "/served/grpc.reflection.v1.ServerReflection.rs"));
}

#[allow(clippy::all, dead_code, reason = "generated code")]
mod v1alpha {
    include!(concat!(env!("OUT_DIR"), "/served/grpc.reflection.v1alpha.ServerReflection.rs"));
}

const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

type Requests = Request<Streaming<Encoded<ServerReflectionRequest>>>;
type Responses = Answers<ServerReflectionResponse>;
type Lookup = dyn Fn(ServerReflectionRequest) -> BoxFuture<'static, Found> + Send + Sync;
type Found = Result<Option<ServerReflectionResponse>, Status>;

/// The two versions have the same messages, and differ in the service that they list.
#[derive(Clone)]
pub(super) struct Reflection(Arc<Lookup>);

#[tonic::async_trait]
impl stable::ServerReflection for Reflection {
    type ServerReflectionInfoStream = Responses;

    async fn server_reflection_info(&self, it: Requests) -> Result<Response<Responses>, Status> {
        Ok(answer::stream(it, |requests, outbox| self.clone().serve(requests, outbox)))
    }
}

#[tonic::async_trait]
impl alpha::ServerReflection for Reflection {
    type ServerReflectionInfoStream = Responses;

    async fn server_reflection_info(&self, it: Requests) -> Result<Response<Responses>, Status> {
        stable::ServerReflection::server_reflection_info(self, it).await
    }
}

impl Reflection {
    pub(super) fn stable() -> stable::ServerReflectionServer<Self> {
        stable::ServerReflectionServer::new(Self::listing(pb::v1::FILE_DESCRIPTOR_SET))
    }

    pub(super) fn alpha() -> alpha::ServerReflectionServer<Self> {
        alpha::ServerReflectionServer::new(Self::listing(pb::v1alpha::FILE_DESCRIPTOR_SET))
    }

    fn listing(own_descriptors: &[u8]) -> Self {
        let service = Builder::configure()
            .include_reflection_service(false)
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            // Without google.rpc's descriptors, grpcurl could not print an error's details.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
            .register_encoded_file_descriptor_set(own_descriptors)
            .build_v1()
            .expect("the descriptors are valid");
        Self(Arc::new(move |request| {
            let mut client = ServerReflectionClient::new(service.clone());
            Box::pin(async move {
                let answers = client.server_reflection_info(stream::iter([request])).await?;
                answers.into_inner().message().await
            })
        }))
    }

    /// Answers requests one at a time, each once the answer before it has been taken.
    async fn serve(
        self,
        mut requests: Arrivals<ServerReflectionRequest>,
        outbox: Outbox,
    ) -> Result<(), Error> {
        let (call, gzip) = (requests.handover.call.clone(), requests.handover.gzip);
        let closing = &call.peer().closing;
        while let Some(Arrival::Chunk(chunk)) =
            closing.run_until_cancelled(requests.next()).await.transpose()?
        {
            for request in &chunk.messages {
                // Never so for a client that reads each answer before it asks again.
                if outbox.unsent() > 0 {
                    requests.lease_window().await?;
                    outbox.drain_to(0).await?;
                }
                let answer = self.answer(gzip.decode(request)?).await;
                let mut lease = call.permit.lease();
                call.wait(lease.grow(answer.encoded_len(), requests.unleased_window())).await?;
                outbox.send_one(&answer, Some(lease));
            }
        }
        Ok(())
    }

    async fn answer(&self, request: ServerReflectionRequest) -> ServerReflectionResponse {
        let status = match self.0(request.clone()).await {
            Ok(Some(answer)) => return answer,
            Ok(None) => Status::internal("reflection gave no answer"),
            Err(status) => status,
        };
        let error = ErrorResponse {
            error_code: status.code().into(),
            error_message: status.message().into(),
        };
        ServerReflectionResponse {
            valid_host: request.host.clone(),
            original_request: Some(request),
            message_response: Some(MessageResponse::ErrorResponse(error)),
        }
    }
}
