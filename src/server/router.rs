//! Sends each request to gRPC, to Connect or to a plain page, through the same checks.

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use http_body_util::Full;
use hyper::body::Incoming;
use tonic::{Code, body::Body};

use super::{
    Server,
    call::{Call, Reply, shutting_down},
    connect,
    connection::{Peer, Role},
    inbox::Inbox,
    origin,
};
use crate::{
    api::Method,
    error::{Error, Reason, quote},
    playground,
};

/// The names of calls in logs and metrics. No caller can add to them.
pub(super) const ANALYSES: [&str; 7] =
    ["Respond", "Open", "Evaluate", "Review", "ParseTree", "BatchAnalyze", "AnalyzeMany"];
pub(super) const UNKNOWN: &str = "unknown";
const CHECK: &str = "Health.Check";
const WATCH: &str = "Health.Watch";
pub(super) const REFLECTION: &str = "Reflection";
const PAGE: &str = "page";
const PREFLIGHT: &str = "preflight";

fn name(path: &str) -> Option<&'static str> {
    match path.strip_prefix('/')?.split_once('/')? {
        (super::grpc::SERVICE_NAME, method) => ANALYSES.into_iter().find(|&name| name == method),
        ("grpc.health.v1.Health", "Check") => Some(CHECK),
        ("grpc.health.v1.Health", "Watch") => Some(WATCH),
        (
            "grpc.reflection.v1.ServerReflection" | "grpc.reflection.v1alpha.ServerReflection",
            "ServerReflectionInfo",
        ) => Some(REFLECTION),
        _ => None,
    }
}

pub(super) async fn route(
    server: Arc<Server>,
    peer: Arc<Peer>,
    request: Request<Incoming>,
) -> Response<Reply> {
    peer.touch();
    let is_grpc =
        matches!(media_type(request.headers()), "application/grpc" | "application/grpc+proto");
    let is_page = !is_grpc && matches!(*request.method(), http::Method::GET | http::Method::HEAD);
    let offered = |name: &&str| peer.role != Role::Admin || [CHECK, WATCH].contains(name);
    let name = match name(request.uri().path()).filter(offered) {
        _ if !is_grpc && request.method() == http::Method::OPTIONS => PREFLIGHT,
        Some(name) => name,
        None if is_page => PAGE,
        None => UNKNOWN,
    };
    let call = Call::new(server, peer, name, request.headers());
    let reply = Reply::new(call.clone());
    let request = request.map(|body| Inbox::new(call.clone(), body));

    let mut grants = HeaderMap::new();
    let response = async {
        origin::check(&request, &call.server.config.cors_origin)?;
        grants = origin::grants(&request);
        admit(&call)?;
        match is_grpc {
            true => call.server.grpc.call(&call, request).await,
            false => plain(&call, request).await,
        }
    };
    let mut response = response.await.unwrap_or_else(|error| match is_grpc {
        true => call.refuse(error).into_http(),
        false => connect::failure(&call, error),
    });
    response.headers_mut().extend(grants);
    reply.wrap(response)
}

fn admit(call: &Call) -> Result<(), Error> {
    // A browser hides a refused preflight from the page, which would never learn the reason.
    if call.method == PREFLIGHT {
        return Ok(());
    }
    if call.peer.role == Role::Surplus {
        let message = format!(
            "the server has all of its {} connections in use (--max-connections): try again later",
            call.server.config.max_connections
        );
        return Err(Error::new(Reason::TooManyConnections, "", message));
    }
    match call.method {
        // Probes and scrapes are answered however full the budget is.
        CHECK | PAGE if call.sit(&call.server.probes) => Ok(()),
        WATCH if call.server.stopping.is_cancelled() => Err(shutting_down()),
        WATCH if call.sit(&call.server.watches) => Ok(()),
        WATCH => {
            let message = "the server has two health watches for each of its --max-connections: try again later";
            Err(Error::new(Reason::TooManyConnections, "", message))
        }
        _ => call.admit(),
    }
}

/// Whatever is not gRPC.
async fn plain(call: &Arc<Call>, request: Request<Inbox>) -> Result<Response<Body>, Error> {
    let method = match call.method {
        "Respond" => Method::Respond,
        "Open" => Method::Open,
        "Evaluate" => Method::Evaluate,
        "Review" => Method::Review,
        "AnalyzeMany" => Method::AnalyzeMany,
        "ParseTree" => Method::ParseTree,
        PREFLIGHT => return Ok(text(StatusCode::NO_CONTENT, "")),
        PAGE => return Ok(page(call, request.uri().path())),
        UNKNOWN => {
            let message = format!("there is no method at {}", quote(request.uri().path()));
            return Ok(connect::unsupported(call, StatusCode::NOT_FOUND, message));
        }
        _ => return Ok(connect::grpc_only(call, request.headers())),
    };
    connect::unary(call, method, request).await
}

fn page(call: &Call, path: &str) -> Response<Body> {
    let server = &call.server;
    let has_metrics = call.peer.role == Role::Admin || server.config.admin_listen.is_none();
    let has_playground = call.peer.role != Role::Admin && !server.config.no_playground;
    match path {
        "/healthz" if server.draining.is_cancelled() => {
            text(StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n")
        }
        "/healthz" => text(StatusCode::OK, "SERVING\n"),
        "/metrics" if has_metrics => {
            let media = "application/openmetrics-text; version=1.0.0; charset=utf-8";
            respond(StatusCode::OK, media, server.metrics.render(server))
        }
        _ if has_playground => playground::file(path).map_or_else(not_found, |(media, content)| {
            let mut response = respond(StatusCode::OK, media, content);
            for (name, value) in playground::HEADERS {
                response.headers_mut().insert(name, HeaderValue::from_static(value));
            }
            response
        }),
        _ => not_found(),
    }
}

fn not_found() -> Response<Body> {
    text(StatusCode::NOT_FOUND, "there is nothing at this address\n")
}

fn text(status: StatusCode, text: &'static str) -> Response<Body> {
    respond(status, "text/plain; charset=utf-8", text)
}

/// A whole response that is not gRPC.
pub(super) fn respond(
    status: StatusCode,
    media: &'static str,
    body: impl Into<Bytes>,
) -> Response<Body> {
    let mut response = Response::new(Body::new(Full::new(body.into())));
    *response.status_mut() = status;
    response.extensions_mut().insert(match status.as_u16() {
        ..400 => Code::Ok,
        503 => Code::Unavailable,
        _ => Code::Unimplemented,
    });
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(media));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// The content type without its parameters.
pub(super) fn media_type(headers: &HeaderMap) -> &str {
    let value = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    value.and_then(|value| value.split(';').next()).unwrap_or_default().trim()
}
