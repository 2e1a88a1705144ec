//! What `treegame serve` puts beside the game's service: health, reflection and the web, and the
//! rules on origins and connections.

use std::{convert::Infallible, mem, sync::Arc};

use futures_util::{StreamExt, TryFutureExt};
use http::{Method, Request, Response, header};
use http_body::Body as _;
use http_body_util::{BodyStream, StreamBody};
use tonic::{body::Body, codec::CompressionEncoding::Gzip, server::NamedService};
use tower::{ServiceExt, service_fn, util::BoxCloneSyncService};

use super::{
    call::{Call, Role, Route, Shared, Upload, refusals::too_many_connections},
    health::{Health, HealthServer},
    layer,
    listener::HttpService,
    service,
    web::{self, origin},
};
use crate::error::Error;

const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
/// The largest request for health or reflection, which have no leases.
const SMALL_REQUEST: usize = 4 << 10;

pub(super) struct Router {
    shared: Arc<Shared>,
    has_metrics: bool,
    health: HttpService,
    reflection: HttpService,
    alpha_reflection: HttpService,
}

impl Router {
    /// The service of one port.
    pub(super) fn service(shared: &Arc<Shared>, role: Role, has_metrics: bool) -> HttpService {
        let reflection = || {
            let builder = tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(DESCRIPTORS)
                // Without google.rpc's descriptors, grpcurl could not print an error's details.
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET);
            match role {
                Role::Admin => builder.with_service_name(HealthServer::<Health>::NAME),
                _ => builder,
            }
        };
        // Generated servers have these methods, but no trait for them.
        macro_rules! small {
            ($server:expr) => {
                BoxCloneSyncService::new(
                    $server.accept_compressed(Gzip).max_decoding_message_size(SMALL_REQUEST),
                )
            };
        }
        let router = Arc::new(Self {
            shared: shared.clone(),
            has_metrics,
            health: small!(HealthServer::new(Health(shared.clone()))),
            reflection: small!(reflection().build_v1().expect("the descriptors are valid")),
            alpha_reflection: small!(reflection().build_v1alpha().expect("as above")),
        });
        HttpService::new(service_fn(move |request| router.clone().serve(request)))
    }

    fn serve(
        self: Arc<Self>,
        request: Request<Body>,
    ) -> impl Future<Output = Result<Response<Body>, Infallible>> {
        let is_head = request.method() == Method::HEAD;
        let origin = origin::check(&request, &self.shared.config.cors_origin);
        let grants = origin.as_ref().ok().and_then(|()| origin::grants(&request));
        let shared = self.shared.clone();
        let response = layer::serve(&shared, request, |request| self.route(origin, request));
        response.map_ok(move |mut response| {
            if let Some(grants) = grants {
                response.headers_mut().extend(grants);
            }
            if is_head {
                leave_out_body(&mut response);
            }
            response
        })
    }

    async fn route(
        self: Arc<Self>,
        origin: Result<(), Error>,
        request: Request<Upload>,
    ) -> Result<Response<Body>, Error> {
        origin?;
        let call = &request.body().call;
        check_seat(call, request.uri().path())?;
        let service = match call.route {
            _ if !call.is_grpc => return Box::pin(web::answer(request, self.has_metrics)).await,
            Route::HealthCheck | Route::HealthList | Route::HealthWatch => &self.health,
            Route::Reflection => &self.reflection,
            Route::AlphaReflection => &self.alpha_reflection,
            _ => return service::call(request).await,
        };
        let Ok(response) = Box::pin(service.clone().oneshot(request.map(until_stop))).await;
        Ok(response)
    }
}

/// Refuses a call on a connection past `--max-connections`. Health and metrics still answer. So does
/// a preflight, since a browser would hide the reason for its refusal from the page.
fn check_seat(call: &Call, path: &str) -> Result<(), Error> {
    match call.route {
        _ if call.peer.role != Role::Surplus => Ok(()),
        Route::HealthCheck | Route::HealthList | Route::Preflight => Ok(()),
        Route::Page if matches!(path, "/healthz" | "/metrics") => Ok(()),
        _ => Err(too_many_connections(call.shared.config.max_connections)),
    }
}

/// Ends a stream of requests for reflection when the server stops, or it would hold up the drain.
fn until_stop(mut upload: Upload) -> Body {
    let (body, call) = (mem::take(&mut upload.body), &upload.call);
    if !matches!(call.route, Route::Reflection | Route::AlphaReflection) {
        return body;
    }
    let stopping = call.shared.stopping.clone().cancelled_owned();
    Body::new(StreamBody::new(BodyStream::new(body).take_until(stopping)))
}

/// Makes a response the answer to HEAD, which hyper does only for HTTP/1.
fn leave_out_body(response: &mut Response<Body>) {
    let len = mem::take(response.body_mut()).size_hint().exact();
    response.headers_mut().extend(len.map(|len| (header::CONTENT_LENGTH, len.into())));
}
