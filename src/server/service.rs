//! The game's RPCs. tonic hands each its messages undecoded, and `answer` has `api` answer them.

use std::{
    convert::Infallible,
    sync::Arc,
    task::{Context, Poll},
};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use http::HeaderValue;
use http_body::Frame;
use http_body_util::BodyExt;
use tonic::{Request, Response, Status, Streaming, body::Body, server::NamedService};
use tower::Service;

use self::tree_game_service_server::{TreeGameService, TreeGameServiceServer};
use super::{
    answer::{self, Answers, Format},
    call::{Call, GRPC_ENCODING, SERVICE, Shared, Upload, refusals::unsupported},
    codec::Encoded,
    gate::{gate, mark_compressed},
    layer,
};
use crate::{
    api::Method,
    error::{Error, quote},
    v1::*,
};

include!(concat!(env!("OUT_DIR"), "/served/treegame.v1.TreeGameService.rs"));

type Question<T> = Request<Encoded<T>>;
type Answer<T> = Result<Response<Encoded<T>>, Status>;

/// The service, made for one call.
struct TreeGame(Arc<Call>);

#[tonic::async_trait]
impl TreeGameService for TreeGame {
    async fn respond(&self, request: Question<RespondRequest>) -> Answer<RespondResponse> {
        self.one(Method::Respond, request).await
    }

    async fn open(&self, request: Question<OpenRequest>) -> Answer<OpenResponse> {
        self.one(Method::Open, request).await
    }

    async fn evaluate(&self, request: Question<EvaluateRequest>) -> Answer<EvaluateResponse> {
        self.one(Method::Evaluate, request).await
    }

    async fn review(&self, request: Question<ReviewRequest>) -> Answer<ReviewResponse> {
        self.one(Method::Review, request).await
    }

    async fn parse_tree(&self, request: Question<ParseTreeRequest>) -> Answer<ParseTreeResponse> {
        self.one(Method::ParseTree, request).await
    }

    async fn analyze_many(
        &self,
        request: Question<AnalyzeManyRequest>,
    ) -> Answer<AnalyzeManyResponse> {
        self.reply(answer::many(&self.0, request.into_inner().bytes, Format::Protobuf).await)
    }

    type BatchAnalyzeStream = Answers;

    async fn batch_analyze(
        &self,
        request: Request<Streaming<Encoded<BatchAnalyzeRequest>>>,
    ) -> Result<Response<Answers>, Status> {
        Ok(Response::new(answer::batch(&self.0, request.into_inner())))
    }
}

impl TreeGame {
    async fn one<In, Out>(&self, method: Method, request: Question<In>) -> Answer<Out> {
        self.reply(answer::one(&self.0, method, request.into_inner().bytes, Format::Protobuf).await)
    }

    fn reply<T>(&self, answer: Result<Bytes, Error>) -> Answer<T> {
        answer.map(|bytes| Response::new(Encoded::new(bytes))).map_err(|error| self.0.refuse(error))
    }
}

/// Takes a gRPC call through the gate to its method.
pub(super) async fn call(
    mut request: http::Request<Upload>,
) -> Result<http::Response<Body>, Error> {
    let call = request.body().call.clone();
    if !call.route.is_analysis() {
        let method = request.uri().path().rsplit('/').next().unwrap_or_default();
        return Err(unsupported(format!("there is no method {}", quote(method))));
    }
    call.admit(request.headers())?;
    // The gate has the limit, and says which flag sets it. The workers see to gzip.
    let server = TreeGameServiceServer::new(TreeGame(call.clone()));
    request.headers_mut().remove(GRPC_ENCODING);
    let Ok(mut response) =
        server.max_decoding_message_size(usize::MAX).call(request.map(gate)).await;
    if call.gzip.writes {
        response.headers_mut().insert(GRPC_ENCODING, HeaderValue::from_static("gzip"));
        let mark = |frame: Frame<Bytes>| frame.map_data(|data| mark_compressed(&data));
        response = response.map(|body| Body::new(body.map_frame(mark)));
    }
    Ok(response)
}

/// The service for someone else's server.
#[derive(Clone)]
pub(super) struct Mounted(pub(super) Arc<Shared>);

impl NamedService for Mounted {
    const NAME: &'static str = SERVICE;
}

impl Service<http::Request<Body>> for Mounted {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        layer::serve(&self.0, request, call).boxed()
    }
}
