//! What goes around every call: it begins a [`Call`], holds it to its deadline, and records its end.

use std::{
    convert::Infallible,
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response, header};
use http_body::{Body as _, Frame, SizeHint};
use tonic::{Code, Status, body::Body};

use super::{
    call::{Call, GRPC_ACCEPT_ENCODING, REQUEST_ID, Shared, Upload, deliver},
    web,
};
use crate::error::Error;

/// Passes a request to `answer`. If that fails, the error is written in the caller's protocol.
pub(super) fn serve<A, F>(
    shared: &Arc<Shared>,
    request: Request<Body>,
    answer: A,
) -> impl Future<Output = Result<Response<Body>, Infallible>> + use<A, F>
where
    A: FnOnce(Request<Upload>) -> F,
    F: Future<Output = Result<Response<Body>, Error>>,
{
    let call = Call::begin(shared, &request);
    // Made before the response is, so that a call abandoned on the way is recorded too.
    let mut reply = Reply { call: call.clone(), body: Body::empty(), code: None };
    let request = request.map(|body| Upload::new(call.clone(), body));
    async move {
        let _busy = call.peer.busy();
        let response = match call.in_time(pin!(answer(request))).await.flatten() {
            Ok(response) => response,
            Err(error) if call.is_grpc => call.refuse(error).into_http(),
            Err(error) => web::failure(&call, error),
        };
        let (mut head, mut body) = response.into_parts();
        head.headers.extend(call.caller.request_id.clone().map(|id| (REQUEST_ID, id)));
        if call.is_grpc {
            head.headers.insert(GRPC_ACCEPT_ENCODING, HeaderValue::from_static("gzip,identity"));
        }
        if call.may_hold_memory() && !body.is_end_stream() {
            let len = body.size_hint().exact();
            head.headers.extend(len.map(|len| (header::CONTENT_LENGTH, len.into())));
            body = deliver(call, body);
        }
        // A response that is not gRPC names its code in an extension.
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
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        match frame.as_ref().map(|frame| frame.as_ref().map(Frame::trailers_ref)) {
            Some(Ok(Some(trailers))) => self.code = code_in(trailers),
            Some(Err(status)) => self.code = Some(status.code()),
            _ => {}
        }
        Poll::Ready(frame)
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
