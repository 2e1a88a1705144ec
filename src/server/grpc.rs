//! The gRPC services: tonic's generated one, health and reflection.

use std::sync::{Arc, Mutex};

use bytes::{Buf, BufMut, Bytes};
use futures_util::{
    StreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use http_body::Frame;
use http_body_util::{Full, StreamBody};
use tonic::{
    Request, Response, Status, Streaming,
    body::Body,
    codec::{
        BufferSettings, Codec, CompressionEncoding::Gzip, DecodeBuf, Decoder, EncodeBuf, Encoder,
    },
    codegen::Service,
};
use tonic_health::server::HealthReporter;

use self::generated::tree_game_service_server::{TreeGameService, TreeGameServiceServer};
use super::{
    batch,
    budget::Lease,
    call::Call,
    connection::STREAM_WINDOW,
    frames,
    inbox::{HEAD, Inbox},
    work,
};
use crate::{
    api::{self, Method},
    error::{Error, Reason, quote},
};

#[allow(clippy::all, reason = "generated code")]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/raw/treegame.v1.rs"));
}

pub(super) use generated::tree_game_service_server::SERVICE_NAME;

/// The largest request for health or reflection, which tonic decodes outside the budget.
const SMALL: usize = 4 << 10;

type Route =
    Box<dyn Fn(http::Request<Body>) -> BoxFuture<'static, http::Response<Body>> + Send + Sync>;

/// The services, by name.
pub(super) struct Services([(&'static str, Route); 4]);

impl Services {
    pub(super) fn new(health: HealthReporter) -> Self {
        fn route<S>(service: S) -> (&'static str, Route)
        where
            S: Service<
                    http::Request<Body>,
                    Response = http::Response<Body>,
                    Error = std::convert::Infallible,
                >,
            S: tonic::server::NamedService + Clone + Send + Sync + 'static,
            S::Future: Send,
        {
            let call = move |request| {
                let response = service.clone().call(request);
                Box::pin(async { response.await.unwrap_or_else(|never| match never {}) }) as _
            };
            (S::NAME, Box::new(call))
        }
        // Without google.rpc's descriptors, grpcurl could not print an error's details.
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(include_bytes!(concat!(
                    env!("OUT_DIR"),
                    "/descriptors.bin"
                )))
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let v1 = reflection().build_v1().expect("the descriptors are valid");
        let v1alpha = reflection().build_v1alpha().expect("the descriptors are valid");
        let health = tonic_health::server::HealthService::from_health_reporter(health);
        let health = tonic_health::pb::health_server::HealthServer::new(health);
        Self([
            route(
                TreeGameServiceServer::new(Analyses).accept_compressed(Gzip).send_compressed(Gzip),
            ),
            route(health.accept_compressed(Gzip).max_decoding_message_size(SMALL)),
            route(v1.accept_compressed(Gzip).max_decoding_message_size(SMALL)),
            route(v1alpha.accept_compressed(Gzip).max_decoding_message_size(SMALL)),
        ])
    }

    pub(super) async fn call(
        &self,
        call: &Arc<Call>,
        request: http::Request<Inbox>,
    ) -> Result<http::Response<Body>, Error> {
        let path = request.uri().path();
        let service = path.split('/').nth(1).filter(|_| call.method != super::router::UNKNOWN);
        let Some((name, route)) = self.0.iter().find(|(name, _)| Some(*name) == service) else {
            let message =
                format!("there is no method {}", quote(path.rsplit('/').next().unwrap_or("")));
            return Err(Error::new(Reason::Unsupported, "", message));
        };
        let (mut parts, mut inbox) = request.into_parts();
        if *name != SERVICE_NAME {
            inbox.limit = SMALL;
            let body = match call.method {
                super::router::REFLECTION => relay(inbox).await?,
                _ => Body::new(Full::new(call.in_time(inbox.only_frame()).await?.bytes)),
            };
            return Ok(route(http::Request::from_parts(parts, body)).await);
        }

        // tonic gets one empty message, and the handler gets the real body as an `Inbox`.
        inbox.gzip = parts.headers.get("grpc-encoding").is_some_and(|name| name == "gzip");
        if !inbox.gzip {
            // Most clients offer gzip on every call. Only those that use it are asking for it.
            parts.headers.remove("grpc-accept-encoding");
        }
        parts.extensions.insert(Handover::new(Some(inbox).into()));
        let empty = Full::new(Bytes::from_static(&[0; frames::PREFIX]));
        Ok(route(http::Request::from_parts(parts, Body::new(empty))).await)
    }
}

/// Passes a stream's messages on to tonic, until the caller idles or the server stops.
async fn relay(inbox: Inbox) -> Result<Body, Error> {
    let mut window = inbox.call.server.budget.empty_lease();
    window.grow(2 * STREAM_WINDOW).await?;
    let next = async |(mut inbox, window): (Inbox, Lease)| {
        let call = inbox.call.clone();
        let parcel =
            call.server.stopping.run_until_cancelled(call.in_time(inbox.frames(HEAD, None)));
        let parcel = parcel.await?.ok()??.ok()?;
        Some((Ok::<_, Status>(Frame::data(parcel.bytes)), (inbox, window)))
    };
    Ok(Body::new(StreamBody::new(stream::unfold((inbox, window), next).fuse())))
}

/// Extensions have to be `Clone`.
type Handover = Arc<Mutex<Option<Inbox>>>;

fn inbox<T>(request: Request<T>) -> Inbox {
    let handover = request.extensions().get::<Handover>();
    handover.and_then(|it| it.lock().ok()?.take()).expect("`Services::call` hands over an inbox")
}

struct Analyses;

#[tonic::async_trait]
impl TreeGameService for Analyses {
    type BatchAnalyzeStream = BoxStream<'static, Result<Bytes, Status>>;

    async fn respond(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Status> {
        unary(Method::Respond, inbox(request)).await
    }

    async fn open(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Status> {
        unary(Method::Open, inbox(request)).await
    }

    async fn evaluate(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Status> {
        unary(Method::Evaluate, inbox(request)).await
    }

    async fn review(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Status> {
        unary(Method::Review, inbox(request)).await
    }

    async fn analyze_many(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Status> {
        unary(Method::AnalyzeMany, inbox(request)).await
    }

    async fn parse_tree(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Status> {
        unary(Method::ParseTree, inbox(request)).await
    }

    async fn batch_analyze(
        &self,
        request: Request<Streaming<Bytes>>,
    ) -> Result<Response<Self::BatchAnalyzeStream>, Status> {
        Ok(Response::new(batch::analyze(inbox(request)).boxed()))
    }
}

async fn unary(method: Method, inbox: Inbox) -> Result<Response<Bytes>, Status> {
    let (call, gzip) = (inbox.call.clone(), inbox.gzip);
    let (limits, max_size) = (call.server.config.limits(), call.server.config.max_message_size);
    let answer = async {
        work::answer(&call, inbox.only_frame().await?, move |frame, meter| {
            api::answer(method, &frames::open(frame, gzip, max_size, meter)?, &limits, meter)
        })
        .await
    };
    let answer = call.in_time(answer).await.map_err(|error| call.refuse(error))?;
    Ok(Response::new(answer.into()))
}

/// Passes messages through as they are.
#[derive(Default)]
pub(crate) struct RawCodec;

impl Codec for RawCodec {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for RawCodec {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, buffer: &mut EncodeBuf) -> Result<(), Status> {
        buffer.put_slice(&message);
        Ok(())
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(1 << 10, 64 << 10)
    }
}

impl Decoder for RawCodec {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
