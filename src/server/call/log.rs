//! A call's line in the log.

use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue};
use tonic::Code;

use super::route::Route;
use crate::{error::Reason, server::net::Peer};

pub(crate) const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
/// The most bytes of a caller's text that are logged or echoed.
const LONGEST_TEXT: usize = 128;

/// What the log says of a call that has ended.
pub(super) struct LogLine {
    pub(super) route: Route,
    pub(super) code: &'static str,
    pub(super) duration: Duration,
    pub(super) reason: Option<Reason>,
    pub(super) nodes: Option<usize>,
    pub(super) request_id: Option<HeaderValue>,
    pub(super) trace_id: Option<String>,
}

impl LogLine {
    pub(super) fn write(self, peer: &Peer) {
        let request_id = self.request_id.as_ref().map(|id| String::from_utf8_lossy(id.as_bytes()));
        let client = peer.name.as_ref().map(|it| &it[..it.floor_char_boundary(LONGEST_TEXT)]);
        // Strings are quoted and escaped in both formats. A level must be a constant.
        macro_rules! log {
            ($level:ident) => {
                tracing::$level!(
                    method = self.route.name(),
                    peer = peer.address,
                    code = self.code,
                    duration_ms = self.duration.as_micros() as f64 / 1e3,
                    reason = self.reason.map(Reason::name),
                    nodes = self.nodes,
                    client,
                    request_id = request_id.as_deref(),
                    trace_id = self.trace_id,
                    "call"
                )
            };
        }
        if self.route.is_analysis() { log!(info) } else { log!(debug) }
    }
}

pub(super) fn request_id(headers: &HeaderMap) -> Option<HeaderValue> {
    let id = headers.get(REQUEST_ID)?.as_bytes();
    // HTTP/2 forbids a value that ends in a space.
    HeaderValue::from_bytes(id[..id.len().min(LONGEST_TEXT)].trim_ascii_end()).ok()
}

/// The second part of W3C's `traceparent`, where that is well formed.
pub(super) fn trace_id(headers: &HeaderMap) -> Option<String> {
    let parts = Vec::from_iter(headers.get("traceparent")?.to_str().ok()?.split('-').take(4));
    let is_hex = |part: &&str| part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let is_valid = parts.iter().map(|part| part.len()).eq([2, 32, 16, 2])
        && parts.iter().all(is_hex)
        && parts[1].bytes().any(|digit| digit != b'0');
    is_valid.then(|| parts[1].into())
}

/// A code as the gRPC specification spells it.
pub(crate) fn code_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::NotFound => "NOT_FOUND",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        _ => "UNKNOWN",
    }
}
