//! The Connect protocol's unary calls, in JSON or protobuf, for browsers and curl.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use prost::Message;
use serde_json::{Value, json};
use tonic::Code;

use super::{
    body::Body,
    call::{Call, code_name, timeout},
    frames::Framing,
    gzip,
    inbox::Inbox,
    refusals::{malformed, unsupported},
    reply::{Content, plain},
    route::Unary,
    unary::{Analyst, Wrapping},
};
use crate::error::{Error, Reason, quote};

const JSON: &str = "application/json";
const PROTO: &str = "application/proto";

pub(super) async fn unary(
    analyst: &Analyst,
    call: &Arc<Call>,
    rpc: Unary,
    request: Request<Body>,
) -> Result<Response<Content>, Error> {
    let (parts, body) = request.into_parts();
    // Any page can make a browser send GET without an origin, so answering it would undo that check.
    if parts.method != http::Method::POST {
        let message = format!("{} is not supported: use POST", quote(parts.method.as_str()));
        let mut response = not_offered(call, StatusCode::METHOD_NOT_ALLOWED, message);
        response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("POST"));
        return Ok(response);
    }
    let Some(media) = media_among([JSON, PROTO], &parts.headers) else {
        let given = quote(media_type(&parts.headers));
        let message = format!("content-type {given} is not supported: use {JSON} or {PROTO}");
        let mut response = not_offered(call, StatusCode::UNSUPPORTED_MEDIA_TYPE, message);
        let accepted = HeaderValue::from_static("application/json, application/proto");
        response.headers_mut().insert("accept-post", accepted);
        return Ok(response);
    };
    let text = |name: &str| parts.headers.get(name).map(|it| it.to_str().unwrap_or("?"));
    for (name, is_valid, wanted) in [
        ("connect-protocol-version", text("connect-protocol-version") == Some("1"), "1"),
        ("connect-timeout-ms", timeout(&parts.headers).is_some(), "a number of up to 10 digits"),
    ] {
        if let Some(given) = text(name).filter(|_| !is_valid) {
            return Err(malformed(&format!("has {name} {}, not {wanted}", quote(given))));
        }
    }
    let reads_gzip = match text("content-encoding").map(str::to_ascii_lowercase).as_deref() {
        None | Some("identity") => false,
        Some("gzip") => true,
        Some(other) => {
            let message =
                format!("content-encoding {} is not supported: use gzip or identity", quote(other));
            return Err(unsupported(message));
        }
    };
    let writes_gzip = reads_gzip && gzip::is_listed(parts.headers.get(header::ACCEPT_ENCODING));
    let framing = Framing { reads_gzip, writes_gzip, limit: analyst.max_message_size };

    let request = Inbox::new(call, body, framing.limit).everything().await?;
    let wrapping = Wrapping::Connect { is_json: media == JSON, framing };
    let answer = analyst.answer(call, rpc, request, wrapping).await?;
    let mut response = plain(StatusCode::OK, media, answer, Code::Ok);
    if writes_gzip {
        response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    Ok(response)
}

fn media_among(choices: [&'static str; 2], headers: &HeaderMap) -> Option<&'static str> {
    choices.into_iter().find(|it| media_type(headers).eq_ignore_ascii_case(it))
}

/// The content type without its parameters.
pub(super) fn media_type(headers: &HeaderMap) -> &str {
    let value = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    value.and_then(|value| value.split(';').next()).unwrap_or_default().trim()
}

/// Refuses a method that only gRPC offers.
pub(super) fn grpc_only(call: &Call, headers: &HeaderMap) -> Response<Content> {
    const END_OF_STREAM: u8 = 2;
    let message = String::from("this method is for gRPC only");
    let streams = ["application/connect+json", "application/connect+proto"];
    let Some(media) = media_among(streams, headers) else {
        return not_offered(call, StatusCode::UNSUPPORTED_MEDIA_TYPE, message);
    };
    // A streaming client reads an error only from the last message of a 200.
    let (code, error) = describe(call, &unsupported(message));
    let end = json!({"error": error}).to_string();
    let frame = [&[END_OF_STREAM][..], &(end.len() as u32).to_be_bytes(), end.as_bytes()];
    plain(StatusCode::OK, media, frame.concat(), code)
}

/// A refusal for which HTTP has a closer status than 501. Clients take the code from the body.
pub(super) fn not_offered(call: &Call, status: StatusCode, message: String) -> Response<Content> {
    let mut response = failure(call, unsupported(message));
    *response.status_mut() = status;
    response
}

/// An error as the Connect specification has it. `debug` saves curl and pages from decoding protobuf.
fn describe(call: &Call, error: &Error) -> (Code, Value) {
    let status = call.refuse(error.clone());
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
    let details = details.iter().map(|detail| {
        let name = detail.type_url.rsplit('/').next().unwrap_or_default();
        let mut json = json!({"type": name, "value": STANDARD_NO_PAD.encode(&detail.value)});
        match name {
            "google.rpc.ErrorInfo" => {
                json["debug"] = json!({"reason": error.reason()});
                for (key, value) in error.metadata() {
                    json["debug"]["metadata"][key] = value.into();
                }
            }
            "google.rpc.BadRequest" => {
                json["debug"] = json!({"fieldViolations": [{"field": error.field()}]})
            }
            _ => {}
        }
        json
    });
    let name = code_name(status.code()).to_ascii_lowercase().replace("cancelled", "canceled");
    let body =
        json!({"code": name, "message": status.message(), "details": Vec::from_iter(details)});
    (status.code(), body)
}

pub(super) fn failure(call: &Call, error: Error) -> Response<Content> {
    let (code, body) = describe(call, &error);
    let http_status = match code {
        Code::InvalidArgument => 400,
        Code::PermissionDenied => 403,
        Code::ResourceExhausted => 429,
        Code::Cancelled => 499,
        Code::Unimplemented => 501,
        Code::Unavailable => 503,
        Code::DeadlineExceeded => 504,
        _ => 500,
    };
    let http_status = StatusCode::from_u16(http_status).expect("it has three digits");
    let mut response = plain(http_status, JSON, body.to_string(), code);
    if error.kind() == Reason::Overloaded {
        response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(1));
    }
    response
}
