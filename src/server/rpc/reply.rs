//! A response's body, from the first answer to the status.

use std::{
    convert::Infallible,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Response, StatusCode, header};
use http_body::{Frame, SizeHint};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_util::task::AbortOnDropHandle;
use tonic::{Code, Status};

use super::call::Call;
use crate::error::{Error, Reason};

/// What a handler has to send.
pub(super) enum Content {
    /// These bytes, which may be none, and no trailers. The code is for the log.
    Plain(Bytes, Code),
    /// One gRPC message, and then OK.
    Message(Bytes),
    /// gRPC messages for as long as the task sends them, and then its result.
    Stream(UnboundedReceiver<Bytes>, AbortOnDropHandle<Result<(), Status>>),
}

/// However a call ends, this is dropped, which stops its work and records it.
pub(in crate::server) struct Reply {
    call: Arc<Call>,
    /// What is yet to be sent.
    content: Option<Content>,
    code: Code,
}

impl Reply {
    /// Made before the response is, so that a call abandoned on the way counts too.
    pub(super) fn new(call: Arc<Call>) -> Self {
        Self { call, content: None, code: Code::Cancelled }
    }

    pub(super) fn with(mut self, content: Content) -> Self {
        if let Content::Plain(_, code) = content {
            self.code = code;
        }
        self.content = Some(content);
        self
    }

    fn trailers(&mut self, result: Result<(), Status>) -> Frame<Bytes> {
        let mut trailers = HeaderMap::new();
        self.content = None;
        match result {
            Ok(()) => {
                self.code = Code::Ok;
                trailers.insert(Status::GRPC_STATUS, HeaderValue::from_static("0"));
            }
            Err(status) => {
                self.code = status.code();
                status.add_header(&mut trailers).expect("its message is percent-encoded");
            }
        }
        Frame::trailers(trailers)
    }
}

impl http_body::Body for Reply {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let frame = match &mut self.content {
            None => None,
            Some(Content::Plain(bytes, _) | Content::Message(bytes)) if !bytes.is_empty() => {
                Some(Frame::data(std::mem::take(bytes)))
            }
            Some(Content::Plain(..)) => None,
            Some(Content::Message(_)) => Some(self.trailers(Ok(()))),
            Some(Content::Stream(messages, task)) => match ready!(messages.poll_recv(context)) {
                Some(bytes) => Some(Frame::data(bytes)),
                None => {
                    let result = ready!(Pin::new(task).poll(context)).unwrap_or_else(|_| {
                        let fault =
                            Error::new(Reason::Internal, "", "the stream failed in the server");
                        Err(self.call.refuse(fault))
                    });
                    Some(self.trailers(result))
                }
            },
        };
        Poll::Ready(frame.map(Ok))
    }

    fn is_end_stream(&self) -> bool {
        self.size_hint().exact() == Some(0)
    }

    fn size_hint(&self) -> SizeHint {
        match &self.content {
            None => SizeHint::with_exact(0),
            Some(Content::Plain(bytes, _)) => SizeHint::with_exact(bytes.len() as u64),
            Some(_) => SizeHint::default(),
        }
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        self.call.end(self.code);
    }
}

/// A whole response that is not gRPC.
pub(super) fn plain(
    status: StatusCode,
    media: &'static str,
    body: impl Into<Bytes>,
    code: Code,
) -> Response<Content> {
    let mut response = Response::new(Content::Plain(body.into(), code));
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(media));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
