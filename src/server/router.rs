//! What `treegame serve` puts in front of the game's service: health, reflection and the web beside
//! it, and the rules on origins and connections.

use std::{convert::Infallible, future::ready, sync::Arc};

use http::{Method, Request, Response, header};
use http_body::Body as _;
use tonic::body::Body;
use tower::{Layer, Service, ServiceExt, service_fn};

use super::{
    call::{Route, Shared, is_grpc, refusals::too_many_connections, role},
    health::{Health, HealthServer},
    layers::{self, CallService, admission_layer, call_layer},
    net::{HttpService, Role},
    reflection::Reflection,
    web::{self, Web, origin},
};
use crate::error::Error;

pub(super) struct Router<Game> {
    shared: Arc<Shared>,
    game: Game,
    health: HttpService,
    reflection: HttpService,
    alpha_reflection: HttpService,
    web: HttpService,
}

impl<Game> Router<Game>
where
    Game: Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>,
    Game: Clone + Send + Sync + 'static,
{
    pub(super) fn new(shared: &Arc<Shared>, game: Game, health: Health, web: Web) -> Self {
        let (calls, web) = (call_layer(shared, layers::failure), Arc::new(web));
        let web = CallService::new(service_fn(move |request| web.clone().answer(request)));
        Self {
            shared: shared.clone(),
            game,
            health: (&calls, admission_layer()).layer(HealthServer::new(health)),
            reflection: (&calls, admission_layer()).layer(Reflection::stable()),
            alpha_reflection: (&calls, admission_layer()).layer(Reflection::alpha()),
            web: call_layer(shared, web::failure).layer(web),
        }
    }

    pub(super) fn into_service(self) -> HttpService {
        let router = Arc::new(self);
        HttpService::new(service_fn(move |request| router.clone().answer(request)))
    }

    async fn answer(self: Arc<Self>, request: Request<Body>) -> Result<Response<Body>, Infallible> {
        let is_head = request.method() == Method::HEAD;
        let origin = origin::check(&request, &self.shared.config.cors_origin);
        let grants = origin.is_ok().then(|| origin::grants(&request));
        let mut response = match origin.and_then(|()| self.service_beside_game(&request)) {
            Ok(None) => self.game.clone().oneshot(request).await?,
            Ok(Some(service)) => service.clone().oneshot(request).await?,
            Err(refusal) => self.refusing(refusal, &request).oneshot(request).await?,
        };
        response.headers_mut().extend(grants.unwrap_or_default());
        if is_head {
            leave_out_body(&mut response);
        }
        Ok(response)
    }

    fn service_beside_game(&self, request: &Request<Body>) -> Result<Option<&HttpService>, Error> {
        let route = Route::of(request);
        // A full server is still healthy. And a browser hides a refused preflight from its page,
        // which would never learn the reason.
        let is_always_answered =
            matches!(route, Route::HealthCheck | Route::HealthList | Route::Preflight)
                || route == Route::Page && matches!(request.uri().path(), "/healthz" | "/metrics");
        if role(request) == Role::Surplus && !is_always_answered {
            return Err(too_many_connections(format!(
                "the server has all of its {} connections in use (--max-connections): \
                 try again later",
                self.shared.config.max_connections
            )));
        }
        Ok(match route {
            _ if !is_grpc(request.headers()) => Some(&self.web),
            Route::HealthCheck | Route::HealthList | Route::HealthWatch => Some(&self.health),
            Route::Reflection => Some(&self.reflection),
            Route::AlphaReflection => Some(&self.alpha_reflection),
            _ => None,
        })
    }

    /// A service that fails a call, which is counted and logged like any other.
    fn refusing(&self, refusal: Error, request: &Request<Body>) -> HttpService {
        let failure = if is_grpc(request.headers()) { layers::failure } else { web::failure };
        let refuse = CallService::new(service_fn(move |_| ready(Err(refusal.clone()))));
        call_layer(&self.shared, failure).layer(refuse)
    }
}

/// Makes a response the answer to HEAD, which hyper does only for HTTP/1.
fn leave_out_body(response: &mut Response<Body>) {
    let len = std::mem::take(response.body_mut()).size_hint().exact();
    response.headers_mut().extend(len.map(|len| (header::CONTENT_LENGTH, len.into())));
}
