//! What a plain GET can fetch: health, metrics and the playground.

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderValue, Response, StatusCode};
use tokio_util::sync::CancellationToken;
use tonic::{Code, body::Body};

use super::response::plain;
use crate::{
    playground,
    server::{call::Call, net::Role},
};

const TEXT: &str = "text/plain; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(crate) struct Web {
    pub(crate) draining: CancellationToken,
    pub(crate) has_admin_port: bool,
}

impl Web {
    pub(super) fn page(&self, call: &Arc<Call>, path: &str) -> Response<Body> {
        let is_admin = call.peer().role == Role::Admin;
        // The call keeps its place until the page has left.
        let found = |media, page: Bytes| {
            let page = call.peer().sending(page, &call.permit, call.clone());
            plain(StatusCode::OK, media, page, Code::Ok)
        };
        match (path, playground::file(path)) {
            ("/healthz", _) if self.draining.is_cancelled() => {
                plain(StatusCode::SERVICE_UNAVAILABLE, TEXT, "NOT_SERVING\n", Code::Unavailable)
            }
            ("/healthz", _) => found(TEXT, "SERVING\n".into()),
            ("/metrics", _) if is_admin || !self.has_admin_port => {
                found(OPEN_METRICS, call.shared.metrics.render().into())
            }
            (_, Some((media, content))) if !call.shared.config.no_playground && !is_admin => {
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
}

pub(super) fn preflight() -> Response<Body> {
    plain(StatusCode::NO_CONTENT, TEXT, "", Code::Ok)
}
