//! The playground's files, embedded in the binary.

use http::{HeaderName, HeaderValue, Response, StatusCode};
use tonic::body::Body;

use super::router::respond;

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$((concat!("/playground/", $name), include_str!(concat!("playground/", $name)))),*]
    };
}

const PAGE: &str = include_str!("playground/index.html");
const ASSETS: &[(&str, &str)] = embed![
    "board.js",
    "camera.js",
    "command.js",
    "controls.css",
    "dom.js",
    "drawing.css",
    "drawing.js",
    "icon.svg",
    "input.js",
    "layout.js",
    "link.js",
    "main.js",
    "notice.js",
    "page.css",
    "position.js",
    "samples.js",
    "service.js",
    "summary.js",
    "token.js",
    "words.js",
];

/// Nothing inline and nothing from elsewhere. Trusted types, with no policy to make any, also keep
/// the page's own scripts from turning a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", POLICY),
    ("x-frame-options", "DENY"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    // Or an upgraded server's page could run with the modules of the last one.
    ("cache-control", "no-cache"),
];

/// The file at `path`, if the playground has one.
pub(super) fn file(path: &str) -> Option<Response<Body>> {
    let (_, content) = [("/", PAGE)].iter().chain(ASSETS).find(|(name, _)| *name == path)?;
    let media = match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    let mut response = respond(StatusCode::OK, media, *content);
    let headers = HEADERS
        .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)));
    response.headers_mut().extend(headers);
    Some(response)
}
