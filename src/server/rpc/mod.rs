//! From an HTTP request to its response: routes, gRPC, Connect and pages. It knows nothing of sockets.

mod body;
pub(crate) mod call;
mod connect;
pub(crate) mod frames;
mod grpc;
mod gzip;
mod health;
mod inbox;
mod items;
mod origin;
mod outbox;
mod pages;
mod reflection;
mod refusals;
mod reply;
mod route;
mod stream;
mod unary;

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderMap, Method, Request, Response, StatusCode, header};
use hyper::body::Incoming;
use tokio::sync::Semaphore;

pub(super) use self::health::Health;
use self::{
    body::Body,
    call::{Call, REQUEST_ID},
    connect::media_type,
    grpc::Grpc,
    pages::Pages,
    refusals::{shutting_down, too_many_connections},
    reply::{Content, Reply},
    route::Route,
    unary::Analyst,
};
use super::{
    metrics::Metrics,
    net::{Handler, OpenRequest, Role},
    scheduler::{Permit, Scheduler, Span, Workers},
};
use crate::{
    api::Limits,
    error::{Error, quote},
};

/// How many health checks and pages may be open outside the budget.
const PROBES: usize = 256;

/// What the flags allow.
pub(super) struct Rules {
    pub(super) limits: Limits,
    pub(super) max_message_size: usize,
    pub(super) max_connections: usize,
    pub(super) idle_timeout: Duration,
    pub(super) cors_origins: Vec<String>,
    pub(super) has_playground: bool,
    pub(super) has_admin_port: bool,
}

pub(super) struct Service {
    rules: Rules,
    scheduler: Arc<Scheduler>,
    metrics: Arc<Metrics>,
    health: Health,
    grpc: Grpc,
    analyst: Analyst,
    probes: Arc<Semaphore>,
    watches: Arc<Semaphore>,
}

impl Service {
    pub(super) fn new(
        rules: Rules,
        scheduler: Arc<Scheduler>,
        workers: Arc<Workers>,
        metrics: Arc<Metrics>,
        health: Health,
    ) -> Self {
        let Rules { limits, max_message_size, idle_timeout, .. } = rules;
        let analyst = Analyst { workers, limits, max_message_size };
        Self {
            grpc: Grpc::new(analyst.clone(), health.clone(), idle_timeout),
            analyst,
            probes: Semaphore::new(PROBES).into(),
            watches: Semaphore::new(2 * rules.max_connections).into(),
            rules,
            scheduler,
            metrics,
            health,
        }
    }

    async fn admit(&self, call: &Call, path: &str) -> Result<(), Error> {
        let is_probe = match call.route {
            Route::HealthCheck | Route::HealthList => true,
            Route::Page => matches!(path, "/healthz" | "/metrics"),
            _ => false,
        };
        match call.route {
            // A browser hides a refused preflight from the page, which would never learn the reason.
            Route::Preflight => Ok(()),
            // A full server is still healthy.
            _ if call.peer().role == Role::Surplus && !is_probe => {
                Err(too_many_connections(format!(
                    "the server has all of its {} connections in use (--max-connections): \
                     try again later",
                    self.rules.max_connections
                )))
            }
            // A unary call that has come this far is answered even now. A stream might never end.
            Route::BatchAnalyze | Route::HealthWatch if self.health.stopping.is_cancelled() => {
                Err(shutting_down())
            }
            Route::HealthCheck | Route::HealthList | Route::Page if call.sit(&self.probes) => {
                Ok(())
            }
            Route::HealthWatch if call.sit(&self.watches) => Ok(()),
            Route::HealthWatch => Err(too_many_connections(
                "the server has two health watches for each of its --max-connections: \
                 try again later",
            )),
            _ => call.admit().await,
        }
    }

    /// Whatever is not gRPC.
    async fn plain(
        &self,
        call: &Arc<Call>,
        request: Request<Body>,
    ) -> Result<Response<Content>, Error> {
        let path = request.uri().path();
        Ok(match call.route {
            Route::Unary(rpc) => connect::unary(&self.analyst, call, rpc, request).await?,
            Route::Preflight => pages::preflight(),
            Route::Page => {
                let Rules { has_admin_port, has_playground, .. } = self.rules;
                let (health, metrics) = (&self.health, &self.metrics);
                Pages { health, metrics, has_admin_port, has_playground }.get(call, path)
            }
            Route::Unknown => {
                let message = format!("there is no method at {}", quote(path));
                connect::not_offered(call, StatusCode::NOT_FOUND, message)
            }
            Route::BatchAnalyze
            | Route::HealthCheck
            | Route::HealthList
            | Route::HealthWatch
            | Route::Reflection(_) => connect::grpc_only(call, request.headers()),
        })
    }
}

impl Handler for Service {
    type Body = Reply;

    async fn handle(
        self: Arc<Self>,
        open: OpenRequest,
        request: Request<Incoming>,
    ) -> Response<Reply> {
        let is_grpc =
            matches!(media_type(request.headers()), "application/grpc" | "application/grpc+proto");
        let is_head = request.method() == Method::HEAD;
        let route = route(&request, is_grpc, open.peer.role);
        let span = if route == Route::BatchAnalyze { Span::Lasting } else { Span::Brief };
        let permit = Permit::new(&self.scheduler, span);
        let call = Call::begin(route, open, permit, self.metrics.clone(), request.headers());
        let reply = Reply::new(call.clone());
        let request = request.map(|body| Body::new(call.clone(), body, self.rules.idle_timeout));

        let mut grants = HeaderMap::new();
        let response = call.in_time(async {
            origin::check(&request, &self.rules.cors_origins)?;
            grants = origin::grants(&request);
            self.admit(&call, request.uri().path()).await?;
            match is_grpc {
                true => self.grpc.call(&call, request).await,
                false => self.plain(&call, request).await,
            }
        });
        let mut response = response.await.unwrap_or_else(|error| match is_grpc {
            true => grpc::failure(call.refuse(error)),
            false => connect::failure(&call, error),
        });
        response.headers_mut().extend(grants);
        if let Some(id) = &call.request_id {
            response.headers_mut().insert(REQUEST_ID, id.clone());
        }
        if is_head {
            leave_out_body(&mut response);
        }
        response.map(|content| reply.with(content))
    }
}

fn route(request: &Request<Incoming>, is_grpc: bool, role: Role) -> Route {
    let rpc = Route::at(request.uri().path()).filter(|rpc| role != Role::Admin || rpc.is_health());
    match (rpc, request.method()) {
        (_, &Method::OPTIONS) if !is_grpc => Route::Preflight,
        (Some(rpc), _) => rpc,
        (None, &Method::GET | &Method::HEAD) if !is_grpc => Route::Page,
        (None, _) => Route::Unknown,
    }
}

/// Makes a response the answer to HEAD, which hyper does only for HTTP/1.
fn leave_out_body(response: &mut Response<Content>) {
    let (len, code) = match response.body() {
        Content::Plain(bytes, code) => (Some(bytes.len()), *code),
        _ => (None, tonic::Code::Cancelled),
    };
    response.headers_mut().extend(len.map(|len| (header::CONTENT_LENGTH, len.into())));
    *response.body_mut() = Content::Plain(Bytes::new(), code);
}
