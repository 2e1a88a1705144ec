//! What a plain GET can fetch: health, metrics and the playground.

use bytes::Bytes;
use http::{HeaderValue, Response, StatusCode};
use tonic::{Code, body::Body};

use super::response::plain;
use crate::{
    playground,
    server::call::{Call, Role},
};

const TEXT: &str = "text/plain; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) fn page(call: &Call, path: &str, has_metrics: bool) -> Response<Body> {
    let shared = &call.shared;
    let has_playground = !shared.config.no_playground && call.peer.role != Role::Admin;
    let found = |media, page: Bytes| plain(StatusCode::OK, media, page, Code::Ok);
    match (path, playground::file(path)) {
        ("/healthz", _) if shared.draining.is_cancelled() => {
            plain(StatusCode::SERVICE_UNAVAILABLE, TEXT, "NOT_SERVING\n", Code::Unavailable)
        }
        ("/healthz", _) => found(TEXT, "SERVING\n".into()),
        ("/metrics", _) if has_metrics => {
            shared.recorder.flush();
            found(OPEN_METRICS, shared.metrics.render(shared.budget.used()).into())
        }
        (_, Some((media, content))) if has_playground => {
            let mut response = found(media, content.into());
            for (name, value) in playground::HEADERS {
                response.headers_mut().insert(name, HeaderValue::from_static(value));
            }
            response
        }
        _ => {
            let text = "there is nothing at this address\n";
            plain(StatusCode::NOT_FOUND, TEXT, text, Code::Unimplemented)
        }
    }
}

pub(super) fn preflight() -> Response<Body> {
    plain(StatusCode::NO_CONTENT, TEXT, "", Code::Ok)
}
