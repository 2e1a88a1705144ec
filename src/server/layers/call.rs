//! The outer layer: it begins a call, holds it to its deadline, and records how it ends.

use std::{
    convert::Infallible,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{HeaderMap, Request, Response};
use http_body::{Frame, SizeHint};
use tonic::{Code, Status, body::Body, server::NamedService};
use tower::{Layer, Service, ServiceExt};

use crate::{
    error::Error,
    server::call::{self, Call, REQUEST_ID, Shared},
};

/// Writes an error in the caller's protocol.
type Failure = fn(&Call, Error) -> Response<Body>;

#[derive(Clone)]
pub(crate) struct CallLayer {
    shared: Arc<Shared>,
    failure: Failure,
}

#[derive(Clone)]
pub(crate) struct Calls<S> {
    layer: CallLayer,
    inner: S,
}

impl CallLayer {
    pub(crate) fn new(shared: &Arc<Shared>, failure: Failure) -> Self {
        Self { shared: shared.clone(), failure }
    }
}

impl<S> Layer<S> for CallLayer {
    type Service = Calls<S>;

    fn layer(&self, inner: S) -> Calls<S> {
        Calls { layer: self.clone(), inner }
    }
}

impl<S: NamedService> NamedService for Calls<S> {
    const NAME: &'static str = S::NAME;
}

impl<S> Service<Request<Body>> for Calls<S>
where
    S: Service<Request<call::Body>, Response = Response<Body>, Error = Error, Future: Send>,
    S: Clone + Send + 'static,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let (call, failure) = (Call::begin(&self.layer.shared, &request), self.layer.failure);
        // Made before the response is, so that a call abandoned on the way counts too.
        let mut reply = Reply { call: call.clone(), body: Body::empty(), code: None };
        let request = request.map(|body| call::Body::new(call.clone(), body));
        let response = self.inner.clone().oneshot(request);
        Box::pin(async move {
            let response = call.in_time(response).await;
            let (mut head, body) = response.unwrap_or_else(|it| failure(&call, it)).into_parts();
            head.headers.extend(call.request_id.clone().map(|id| (REQUEST_ID, id)));
            // What is not gRPC names its code in an extension.
            reply.code = code_in(&head.headers).or(head.extensions.get().copied());
            reply.body = body;
            Ok(Response::from_parts(head, Body::new(reply)))
        })
    }
}

/// A response's body. However a call ends, this is dropped, which stops its work and records it.
struct Reply {
    call: Arc<Call>,
    body: Body,
    code: Option<Code>,
}

impl http_body::Body for Reply {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context)).transpose()?;
        if let Some(trailers) = frame.as_ref().and_then(Frame::trailers_ref) {
            self.code = code_in(trailers);
        }
        Poll::Ready(frame.map(Ok))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.call.end(self.code.unwrap_or(Code::Cancelled));
    }
}

fn code_in(headers: &HeaderMap) -> Option<Code> {
    headers.get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()))
}
