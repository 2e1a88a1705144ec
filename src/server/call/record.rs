//! What is recorded of a call that has ended: its line in the log, and its share of the metrics.
//!
//! That takes as long as a small question does, so a thread of its own does it a moment later.

use std::{
    io, mem,
    sync::{Arc, Mutex, OnceLock},
    thread::{self, Thread},
    time::Duration,
};

use http::{HeaderMap, HeaderName, HeaderValue};
use tonic::Code;

use super::{peer::Peer, route::Route};
use crate::{
    error::Reason,
    server::{lock, metrics::Metrics},
};

pub(crate) const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");
/// The most bytes of a caller's text that are logged or echoed.
const LONGEST_TEXT: usize = 128;
/// Records gather for this long, so that a busy server wakes the thread seldom.
const PAUSE: Duration = Duration::from_millis(20);
/// If the thread falls this far behind, the calls write their records themselves.
const MOST_UNWRITTEN: usize = 4096;

pub(crate) struct Recorder {
    metrics: Arc<Metrics>,
    unwritten: Mutex<Vec<Record>>,
    /// Locked while records are written.
    writing: Mutex<Vec<Record>>,
    thread: OnceLock<Thread>,
}

impl Recorder {
    pub(super) fn start(metrics: Arc<Metrics>) -> io::Result<Arc<Self>> {
        let (unwritten, writing, thread) = Default::default();
        let recorder = Arc::new(Self { metrics, unwritten, writing, thread });
        let weak = Arc::downgrade(&recorder);
        let thread = thread::Builder::new().name("recorder".into()).spawn(move || {
            while weak.upgrade().map(|recorder| recorder.flush()).is_some() {
                thread::park();
                thread::sleep(PAUSE);
            }
        })?;
        recorder.thread.get_or_init(|| thread.thread().clone());
        Ok(recorder)
    }

    pub(super) fn add(&self, record: Record) {
        let count = {
            let mut unwritten = lock(&self.unwritten);
            unwritten.push(record);
            unwritten.len()
        };
        match count {
            1 => self.thread.wait().unpark(),
            MOST_UNWRITTEN.. => self.flush(),
            _ => {}
        }
    }

    /// Returns once every call that has ended is in the log and the metrics.
    pub(crate) fn flush(&self) {
        let mut writing = lock(&self.writing);
        mem::swap(&mut *writing, &mut lock(&self.unwritten));
        for record in writing.drain(..) {
            self.metrics.end_call(record.route.name(), code_name(record.code), record.duration);
            record.reason.inspect(|reason| self.metrics.refusal(reason.name()));
            record.log();
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.flush();
        self.thread.get().inspect(|thread| thread.unpark());
    }
}

/// What a caller says of its call, for tying the log to its own.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) request_id: Option<HeaderValue>,
    trace_id: Option<String>,
}

impl Caller {
    pub(super) fn of(headers: &HeaderMap) -> Self {
        Self { request_id: request_id(headers), trace_id: trace_id(headers) }
    }
}

pub(super) struct Record {
    pub(super) route: Route,
    pub(super) code: Code,
    pub(super) reason: Option<Reason>,
    pub(super) duration: Duration,
    pub(super) largest_tree: usize,
    pub(super) peer: Arc<Peer>,
    pub(super) caller: Caller,
}

impl Record {
    fn log(&self) {
        let (peer, Caller { request_id, trace_id }) = (&self.peer, &self.caller);
        let request_id = request_id.as_ref().map(|id| String::from_utf8_lossy(id.as_bytes()));
        let client = peer.name.as_ref().map(|it| &it[..it.floor_char_boundary(LONGEST_TEXT)]);
        // Strings are quoted and escaped in both formats. A level must be a constant.
        macro_rules! log {
            ($level:ident) => {
                tracing::$level!(
                    method = self.route.name(),
                    peer = peer.address,
                    code = code_name(self.code),
                    duration_ms = self.duration.as_micros() as f64 / 1e3,
                    reason = self.reason.map(Reason::name),
                    nodes = Some(self.largest_tree).filter(|&nodes| nodes > 0),
                    client,
                    request_id = request_id.as_deref(),
                    trace_id,
                    "call"
                )
            };
        }
        if self.route.is_analysis() { log!(info) } else { log!(debug) }
    }
}

fn request_id(headers: &HeaderMap) -> Option<HeaderValue> {
    let id = headers.get(REQUEST_ID)?.as_bytes();
    // HTTP/2 forbids a value that ends in a space.
    HeaderValue::from_bytes(id[..id.len().min(LONGEST_TEXT)].trim_ascii_end()).ok()
}

/// The second part of W3C's `traceparent`, where that is well formed.
fn trace_id(headers: &HeaderMap) -> Option<String> {
    let parts = Vec::from_iter(headers.get(TRACEPARENT)?.to_str().ok()?.split('-').take(4));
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
