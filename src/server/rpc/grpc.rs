//! gRPC: hands each method its messages, and gives the response its headers.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderValue, Request, Response, header};
use tonic::Status;

use super::{
    body::Body,
    call::Call,
    frames::Framing,
    health::{self, Health},
    inbox::Inbox,
    outbox::Outbox,
    reflection::Reflection,
    refusals::unsupported,
    reply::Content,
    route::{ReflectionVersion, Route},
    stream::{Setup, Stream},
    unary::{Analyst, Wrapping},
};
use crate::{
    error::{Error, quote},
    meter::Unmetered,
};

/// The largest request for health or reflection.
const SMALL_REQUEST: usize = 4 << 10;

pub(super) struct Grpc {
    analyst: Analyst,
    health: Health,
    idle_timeout: Duration,
    reflection: Reflection,
    alpha_reflection: Reflection,
}

impl Grpc {
    pub(super) fn new(analyst: Analyst, health: Health, idle_timeout: Duration) -> Self {
        Self {
            analyst,
            health,
            idle_timeout,
            reflection: Reflection::new(ReflectionVersion::V1),
            alpha_reflection: Reflection::new(ReflectionVersion::V1Alpha),
        }
    }

    pub(super) async fn call(
        &self,
        call: &Arc<Call>,
        request: Request<Body>,
    ) -> Result<Response<Content>, Error> {
        let (parts, body) = request.into_parts();
        let limit =
            if call.route.is_analysis() { self.analyst.max_message_size } else { SMALL_REQUEST };
        let framing = Framing::of_call(&parts.headers, limit)?;
        let inbox = Inbox::new(call, body, limit);
        let idle_timeout = self.idle_timeout;

        let content = match call.route {
            Route::Unary(rpc) => {
                let request = inbox.only_frame().await?;
                let answer = self.analyst.answer(call, rpc, request, Wrapping::Grpc(framing));
                Content::Message(answer.await?)
            }
            Route::BatchAnalyze => {
                let Analyst { workers, limits, .. } = self.analyst.clone();
                let stopping = self.health.stopping.clone();
                let setup = Setup { framing, limits, idle_timeout, workers, stopping };
                Outbox::stream(call, |outbox| Stream::new(call.clone(), inbox, outbox, setup).run())
            }
            Route::HealthCheck => match self.health.check(&small_request(inbox, framing).await?)? {
                Some(answer) => Content::Message(answer.into()),
                None => return Ok(failure(Status::not_found("service not registered"))),
            },
            Route::HealthList => {
                small_request(inbox, framing).await?;
                Content::Message(self.health.list().into())
            }
            Route::HealthWatch => {
                let is_known = health::is_known(&small_request(inbox, framing).await?)?;
                Outbox::stream(call, |outbox| self.health.clone().watch(is_known, outbox))
            }
            Route::Reflection(version) => {
                let reflection = match version {
                    ReflectionVersion::V1 => self.reflection.clone(),
                    ReflectionVersion::V1Alpha => self.alpha_reflection.clone(),
                };
                let stopping = self.health.stopping.clone();
                Outbox::stream(call, |outbox| {
                    let served =
                        reflection.serve(call.clone(), inbox, outbox, framing, idle_timeout);
                    async move { stopping.run_until_cancelled(served).await.unwrap_or(Ok(())) }
                })
            }
            Route::Page | Route::Preflight | Route::Unknown => {
                let method = parts.uri.path().rsplit('/').next().unwrap_or_default();
                return Err(unsupported(format!("there is no method {}", quote(method))));
            }
        };
        let mut response = respond(content);
        if framing.writes_gzip {
            response.headers_mut().insert("grpc-encoding", HeaderValue::from_static("gzip"));
        }
        Ok(response)
    }
}

async fn small_request(inbox: Inbox, framing: Framing) -> Result<Vec<u8>, Error> {
    Ok(framing.open(&inbox.only_frame().await?.bytes, &Unmetered)?.into_owned())
}

/// A response with nothing but a status.
pub(super) fn failure(status: Status) -> Response<Content> {
    let mut response = respond(Content::Plain(Bytes::new(), status.code()));
    status.add_header(response.headers_mut()).expect("its message is percent-encoded");
    response
}

fn respond(content: Content) -> Response<Content> {
    let mut response = Response::new(content);
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    headers.insert("grpc-accept-encoding", HeaderValue::from_static("gzip,identity"));
    response
}
