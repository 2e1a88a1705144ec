//! The inner layer: it lets nothing through tonic, in or out, that has no lease.
//!
//! Left alone, tonic would reserve any length that a caller declares, and run gzip on the I/O thread.

use std::{convert::Infallible, sync::Arc};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response};
use http_body_util::BodyExt;
use tonic::body::Body;
use tower::{Layer, Service, ServiceExt, layer::layer_fn, service_fn};

use super::{call::CallService, frames, handover::Handover, inbox::Inbox};
use crate::{
    error::{Error, quote},
    server::{
        call::{
            self, Call, Gzip, Route,
            refusals::{shutting_down, unsupported},
        },
        scheduler::Lease,
    },
};

/// The largest request for health or reflection.
const SMALL_REQUEST: usize = 4 << 10;
/// A shorter message would gain too little from gzip, and is sent as it is.
const WORTH_COMPRESSING: usize = 256;
const ENCODING: &str = "grpc-encoding";
const ACCEPT_ENCODING: &str = "grpc-accept-encoding";

pub(crate) fn admission_layer<S>() -> impl Layer<S, Service = CallService>
where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>,
    S: Clone + Send + Sync + 'static,
{
    layer_fn(|server: S| {
        CallService::new(service_fn(move |request| {
            let server = server.clone();
            async move {
                let (request, handover) = admit(request).await?;
                let Ok(response) = server.oneshot(request).await;
                // tonic has its own words for a body that fails, and no reason.
                handover.take_failure()?;
                Ok(send(response, handover))
            }
        }))
    })
}

/// A response with nothing but a status.
pub(crate) fn failure(call: &Call, error: Error) -> Response<Body> {
    let mut response = call.refuse(error).into_http();
    say_what_is_accepted(response.headers_mut());
    response
}

async fn admit(request: Request<call::Body>) -> Result<(Request<Body>, Arc<Handover>), Error> {
    let (mut head, mut body) = request.into_parts();
    let call = body.call.clone();
    if matches!(call.route, Route::Page | Route::Preflight | Route::Unknown) {
        let method = head.uri.path().rsplit('/').next().unwrap_or_default();
        return Err(unsupported(format!("there is no method {}", quote(method))));
    }
    // A unary call that has come this far is answered even now. A stream might never end.
    if matches!(call.route, Route::Stream(_)) && call.peer().closing.is_cancelled() {
        return Err(shutting_down());
    }
    body.admit().await?;
    let config = &call.shared.config;
    let limit = if call.route.is_analysis() { config.max_message_size } else { SMALL_REQUEST };
    let gzip = Gzip::of(&head.headers, [ENCODING, ACCEPT_ENCODING], WORTH_COMPRESSING, limit)?;
    head.headers.remove(ENCODING);
    let handover = Handover::new(call, gzip);
    head.extensions.insert(handover.clone());
    Ok((Request::from_parts(head, Inbox::new(body, handover.clone()).into_body()), handover))
}

/// Has the answers' leases ride on the bytes that tonic has copied them into.
fn send(mut response: Response<Body>, handover: Arc<Handover>) -> Response<Body> {
    say_what_is_accepted(response.headers_mut());
    if handover.gzip.writes {
        response.headers_mut().insert(ENCODING, HeaderValue::from_static("gzip"));
    }
    // tonic keeps the buffer of its last write until the next, and for good if nobody else has it then.
    let mut last_write: Option<Arc<(Bytes, Lease)>> = None;
    let mut on_its_way = move |written: Bytes| {
        let Handover { call, gzip, .. } = &*handover;
        let bytes = if gzip.writes { frames::mark_compressed(&written) } else { written.clone() };
        let (lease, receipts) = handover.take_handed_on();
        let write = last_write.insert(Arc::new((written, lease))).clone();
        call.peer().sending(bytes, &call.permit, (write, receipts, call.clone()))
    };
    response.map(|body| Body::new(body.map_frame(move |it| it.map_data(&mut on_its_way))))
}

fn say_what_is_accepted(headers: &mut HeaderMap) {
    headers.insert(ACCEPT_ENCODING, HeaderValue::from_static("gzip,identity"));
}
