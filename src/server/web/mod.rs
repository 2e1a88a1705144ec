//! Whatever is not gRPC: Connect, for browsers and curl, and the pages.

mod connect;
pub(super) mod origin;
mod pages;
mod response;

use std::sync::Arc;

use http::{Request, Response, StatusCode};

use self::response::not_offered;
pub(super) use self::{pages::Web, response::failure};
use super::call::{Body, Route};
use crate::error::{Error, quote};

impl Web {
    pub(super) async fn answer(
        self: Arc<Self>,
        mut request: Request<Body>,
    ) -> Result<Response<tonic::body::Body>, Error> {
        request.body_mut().admit().await?;
        let (call, path) = (request.body().call.clone(), request.uri().path());
        Ok(match call.route {
            Route::Unary(rpc) => connect::unary(rpc, request).await?,
            Route::Preflight => pages::preflight(),
            Route::Page => self.page(&call, path),
            Route::Unknown => {
                let message = format!("there is no method at {}", quote(path));
                not_offered(&call, StatusCode::NOT_FOUND, message)
            }
            _ => connect::grpc_only(&call, request.headers()),
        })
    }
}
