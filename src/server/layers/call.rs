//! The outer layer: it begins a call, holds it to its deadline, and records how it ends.

use std::{
    convert::Infallible,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http::{HeaderMap, Request, Response};
use http_body::{Frame, SizeHint};
use tonic::{Code, Status, body::Body};
use tower::{Layer, ServiceExt, layer::layer_fn, service_fn, util::BoxCloneSyncService};

use crate::{
    error::Error,
    server::{
        call::{self, Call, REQUEST_ID, Shared},
        net::HttpService,
    },
};

/// What this layer goes around.
pub(crate) type CallService = BoxCloneSyncService<Request<call::Body>, Response<Body>, Error>;
/// Writes an error in the caller's protocol.
type Failure = fn(&Call, Error) -> Response<Body>;

pub(crate) fn call_layer(
    shared: &Arc<Shared>,
    failure: Failure,
) -> impl Layer<CallService, Service = HttpService> {
    layer_fn(move |inner: CallService| {
        let shared = shared.clone();
        HttpService::new(service_fn(move |request| {
            serve(Call::begin(&shared, &request), request, inner.clone(), failure)
        }))
    })
}

fn serve(
    call: Arc<Call>,
    request: Request<Body>,
    inner: CallService,
    failure: Failure,
) -> impl Future<Output = Result<Response<Body>, Infallible>> {
    // Made before the response is, so that a call abandoned on the way counts too.
    let mut reply = Reply { call: call.clone(), body: Body::empty(), code: None };
    let response = inner.oneshot(request.map(|body| call::Body::new(call.clone(), body)));
    async move {
        let response = call.in_time(response).await;
        let (mut head, body) = response.unwrap_or_else(|it| failure(&call, it)).into_parts();
        head.headers.extend(call.request_id.clone().map(|id| (REQUEST_ID, id)));
        // What is not gRPC names its code in an extension.
        reply.code = code_in(&head.headers).or(head.extensions.get().copied());
        reply.body = body;
        Ok(Response::from_parts(head, Body::new(reply)))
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
