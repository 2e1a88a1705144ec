//! Which web pages may call the server.

use std::net::IpAddr;

use http::{HeaderMap, HeaderValue, Request, Uri, header};

use crate::error::{Error, Reason, quote};

/// Refuses a request from a page of another origin. Programs other than browsers send no origin.
pub(crate) fn check<B>(request: &Request<B>, allowed: &[String]) -> Result<(), Error> {
    let Some(origin) = request.headers().get(header::ORIGIN) else { return Ok(()) };
    let origin = origin.to_str().unwrap_or_default();
    if allowed.iter().any(|it| it == "*" || it == origin) || is_own(origin, request) {
        return Ok(());
    }
    let message = format!("pages from {} may not call this server (--cors-origin)", quote(origin));
    Err(Error::new(Reason::OriginNotAllowed, "", message))
}

/// Whether the page came from this server. Over plain HTTP a matching name proves nothing, since a
/// page's owner can point the name at a visitor's own machine (DNS rebinding).
fn is_own<B>(origin: &str, request: &Request<B>) -> bool {
    let Ok(origin) = origin.parse::<Uri>() else { return false };
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    let own = request.uri().authority().map(|it| it.as_str()).or(host);
    let name = origin.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_proven = origin.scheme_str() == Some("https")
        || name == "localhost"
        || name.parse::<IpAddr>().is_ok();
    is_proven && origin.authority().is_some_and(|it| Some(it.as_str()) == own)
}

/// The headers that let a page that passed [`check`] ask, and read the answer.
pub(crate) fn grants<B>(request: &Request<B>) -> Option<HeaderMap> {
    let mut grants = HeaderMap::from_iter([
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, request.headers().get(header::ORIGIN)?.clone()),
        (header::VARY, HeaderValue::from_static("origin")),
        (
            header::ACCESS_CONTROL_EXPOSE_HEADERS,
            HeaderValue::from_static("retry-after, x-request-id"),
        ),
    ]);
    if request.headers().contains_key(header::ACCESS_CONTROL_REQUEST_METHOD) {
        grants.insert(header::ACCESS_CONTROL_ALLOW_METHODS, HeaderValue::from_static("POST"));
        grants.insert(header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from(7200));
    }
    if let Some(names) = request.headers().get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        grants.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, names.clone());
    }
    Some(grants)
}
