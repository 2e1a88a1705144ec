//! What a plain GET can fetch: health, metrics and the playground.

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderValue, Response, StatusCode};
use tonic::Code;

use super::{
    call::Call,
    health::Health,
    reply::{Content, plain},
};
use crate::{
    playground,
    server::{metrics::Metrics, net::Role},
};

const TEXT: &str = "text/plain; charset=utf-8";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(super) struct Pages<'a> {
    pub(super) health: &'a Health,
    pub(super) metrics: &'a Arc<Metrics>,
    pub(super) has_admin_port: bool,
    pub(super) has_playground: bool,
}

impl Pages<'_> {
    pub(super) fn get(&self, call: &Arc<Call>, path: &str) -> Response<Content> {
        let is_admin = call.peer().role == Role::Admin;
        // The call keeps its seat until the page has left.
        let found = |media, page: Bytes| {
            let page = call.peer().sending(page, &call.permit, call.clone());
            plain(StatusCode::OK, media, page, Code::Ok)
        };
        match (path, playground::file(path)) {
            ("/healthz", _) if self.health.draining.is_cancelled() => {
                plain(StatusCode::SERVICE_UNAVAILABLE, TEXT, "NOT_SERVING\n", Code::Unavailable)
            }
            ("/healthz", _) => found(TEXT, "SERVING\n".into()),
            ("/metrics", _) if is_admin || !self.has_admin_port => {
                found(OPEN_METRICS, self.metrics.render().into())
            }
            (_, Some((media, content))) if self.has_playground && !is_admin => {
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

pub(super) fn preflight() -> Response<Content> {
    plain(StatusCode::NO_CONTENT, TEXT, "", Code::Ok)
}
