//! Whatever is not gRPC: Connect, for browsers and curl, and the pages.

mod connect;
pub(super) mod origin;
mod pages;
mod response;

use http::{Request, Response, StatusCode};
use tonic::body::Body;

pub(super) use self::response::failure;
use self::response::not_offered;
use super::call::{Route, Upload};
use crate::error::{Error, quote};

/// `has_metrics` says whether this port serves `/metrics`.
pub(super) async fn answer(
    request: Request<Upload>,
    has_metrics: bool,
) -> Result<Response<Body>, Error> {
    let (call, path) = (request.body().call.clone(), request.uri().path());
    Ok(match call.route {
        Route::Unary(rpc) => connect::unary(rpc, request).await?,
        Route::Preflight => pages::preflight(),
        Route::Page => pages::page(&call, path, has_metrics),
        Route::Unknown => {
            let message = format!("there is no method at {}", quote(path));
            not_offered(&call, StatusCode::NOT_FOUND, message)
        }
        _ => connect::grpc_only(&call, request.headers()),
    })
}
