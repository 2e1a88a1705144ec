//! What goes around every call: it begins a [`Call`], holds it to its deadline, and records its end.

use std::{
    convert::Infallible,
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response};
use http_body::{Frame, SizeHint};
use tonic::{Code, Status, body::Body};

use super::{
    budget::{FREE, Lease},
    call::{Call, GRPC_ACCEPT_ENCODING, REQUEST_ID, Shared, Upload},
    gate::mark_compressed,
    lock, web,
};
use crate::error::Error;

/// Has `answer` answer a request, and writes any error of its in the caller's protocol.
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
    // Made before the response is, so that a call abandoned on the way counts too.
    let mut reply = Reply { call: call.clone(), body: Body::empty(), code: None, last_sent: None };
    let request = request.map(|body| Upload::new(call.clone(), body));
    async move {
        let _busy = call.peer.busy();
        let response = match call.in_time(pin!(answer(request))).await.flatten() {
            Ok(response) => response,
            Err(error) if call.is_grpc => call.refuse(error).into_http(),
            Err(error) => web::failure(&call, error),
        };
        let (mut head, body) = response.into_parts();
        head.headers.extend(call.caller.request_id.clone().map(|id| (REQUEST_ID, id)));
        if call.is_grpc {
            head.headers.insert(GRPC_ACCEPT_ENCODING, HeaderValue::from_static("gzip,identity"));
        }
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
    /// tonic would keep a large buffer for good, if it found it unshared at its next write.
    last_sent: Option<Bytes>,
}

impl Reply {
    fn send(&mut self, mut data: Bytes) -> Bytes {
        let call = &self.call;
        self.last_sent = (data.len() > 2 * FREE).then(|| data.clone());
        if call.gzip.writes && call.is_grpc && call.route.is_analysis() {
            data = mark_compressed(&data);
        }
        let mut unsent = lock(&call.unsent);
        if unsent.bytes() > FREE {
            data = Bytes::from_owner(Leased { data, _lease: unsent.split(usize::MAX) });
        }
        data
    }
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
        Poll::Ready(frame.map(|frame| Ok(frame.map_data(|data| self.send(data)))))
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

/// Bytes that give their lease back once HTTP has sent the last of them.
struct Leased {
    data: Bytes,
    _lease: Lease,
}

impl AsRef<[u8]> for Leased {
    fn as_ref(&self) -> &[u8] {
        &self.data
    }
}

fn code_in(headers: &HeaderMap) -> Option<Code> {
    headers.get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()))
}
