//! gRPC's reflection service. tonic's ends the stream at an unknown symbol, so it gets each request
//! on a stream of its own, and its error becomes an answer.

use std::{sync::Arc, time::Duration};

use futures_util::{future::BoxFuture, stream};
use prost::Message;
use tonic::Status;
use tonic_reflection::{
    pb::{
        v1::{
            ErrorResponse, ServerReflectionRequest, ServerReflectionResponse,
            server_reflection_client::ServerReflectionClient,
            server_reflection_response::MessageResponse,
        },
        v1alpha,
    },
    server::Builder,
};

use super::{
    call::Call,
    frames::{self, Framing},
    inbox::{Arrived, Inbox},
    outbox::Outbox,
    refusals::malformed,
    route::ReflectionVersion,
};
use crate::{error::Error, meter::Unmetered, server::net::STREAM_WINDOW};

const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

type Lookup = dyn Fn(ServerReflectionRequest) -> BoxFuture<'static, Found> + Send + Sync;
type Found = Result<Option<ServerReflectionResponse>, Status>;

/// The two versions have the same messages, and differ in the service that they list.
#[derive(Clone)]
pub(super) struct Reflection(Arc<Lookup>);

impl Reflection {
    pub(super) fn new(version: ReflectionVersion) -> Self {
        // Without google.rpc's descriptors, grpcurl could not print an error's details.
        let builder = Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET);
        let builder = match version {
            ReflectionVersion::V1 => builder,
            ReflectionVersion::V1Alpha => builder
                .include_reflection_service(false)
                .register_encoded_file_descriptor_set(v1alpha::FILE_DESCRIPTOR_SET),
        };
        let service = builder.build_v1().expect("the descriptors are valid");
        Self(Arc::new(move |request| {
            let mut client = ServerReflectionClient::new(service.clone());
            Box::pin(async move {
                let answers = client.server_reflection_info(stream::iter([request])).await?;
                answers.into_inner().message().await
            })
        }))
    }

    /// Answers requests one at a time, each once the answer before it has left.
    pub(super) async fn serve(
        self,
        call: Arc<Call>,
        mut inbox: Inbox,
        outbox: Outbox,
        framing: Framing,
        idle_timeout: Duration,
    ) -> Result<(), Error> {
        let mut window = call.permit.lease();
        loop {
            let requests = match inbox.gather(0)? {
                Arrived::Frames(requests) => requests,
                Arrived::End => return Ok(()),
                Arrived::Large(_) => unreachable!("its limit is under what needs no lease"),
                Arrived::Nothing => {
                    window.shrink(0);
                    inbox.body.rest().await?;
                    call.permit.renew();
                    continue;
                }
            };
            for frame in frames::split(&requests.bytes) {
                // Never so for a client that reads each answer before it asks again.
                if outbox.unsent() > 0 {
                    let more = STREAM_WINDOW - window.bytes();
                    call.wait(window.grow(more, more)).await?;
                    outbox.drain_to(0, idle_timeout).await?;
                }
                let request = framing.open(frame, &Unmetered)?;
                let answer = frames::of(&self.answer(&request).await?);
                let mut lease = call.permit.lease();
                call.wait(lease.grow(answer.capacity(), STREAM_WINDOW - window.bytes())).await?;
                outbox.send(answer, Some(lease));
            }
        }
    }

    async fn answer(&self, request: &[u8]) -> Result<ServerReflectionResponse, Error> {
        let request = ServerReflectionRequest::decode(request)
            .map_err(|error| malformed(&format!("is not valid protobuf: {error}")))?;
        let status = match self.0(request.clone()).await {
            Ok(Some(answer)) => return Ok(answer),
            Ok(None) => Status::internal("reflection gave no answer"),
            Err(status) => status,
        };
        let error = ErrorResponse {
            error_code: status.code().into(),
            error_message: status.message().into(),
        };
        Ok(ServerReflectionResponse {
            valid_host: request.host.clone(),
            original_request: Some(request),
            message_response: Some(MessageResponse::ErrorResponse(error)),
        })
    }
}
