//! The Connect protocol's unary calls, in JSON or protobuf, for browsers and curl.

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use http_body::Body as _;
use serde_json::json;
use tonic::{Code, body::Body};

use super::response::{JSON, describe, not_offered, plain};
use crate::{
    api::Method,
    error::{Error, quote},
    server::{
        answer::{self, Format},
        call::{
            Call, Upload, is_gzip, media_type,
            refusals::{malformed, unsupported},
            timeout,
        },
    },
};

const PROTO: &str = "application/proto";

pub(super) async fn unary(rpc: &str, request: Request<Upload>) -> Result<Response<Body>, Error> {
    let (parts, upload) = request.into_parts();
    let call = &upload.call.clone();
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
    call.admit(&parts.headers)?;
    let request = read(upload).await?;
    if call.gzip.reads && !request.is_empty() && !is_gzip(&request) {
        return Err(malformed("is not valid gzip"));
    }
    let format = if media == JSON { Format::Json } else { Format::Protobuf };
    let answer = match rpc {
        "Respond" => answer::one(call, Method::Respond, request, format).await?,
        "Open" => answer::one(call, Method::Open, request, format).await?,
        "Evaluate" => answer::one(call, Method::Evaluate, request, format).await?,
        "Review" => answer::one(call, Method::Review, request, format).await?,
        "ParseTree" => answer::one(call, Method::ParseTree, request, format).await?,
        "AnalyzeMany" => answer::many(call, request, format).await?,
        _ => return Ok(grpc_only(call, &parts.headers)),
    };
    let mut response = plain(StatusCode::OK, media, answer, Code::Ok);
    if call.gzip.writes {
        response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    Ok(response)
}

/// The whole body. Without `content-length`, its lease grows as it arrives.
async fn read(mut upload: Upload) -> Result<Bytes, Error> {
    let declared = usize::try_from(upload.body.size_hint().lower()).unwrap_or(usize::MAX);
    upload.admit(declared).await?;
    let mut bytes = Vec::with_capacity(declared);
    while let Some(data) = upload.next_soon().await? {
        if bytes.len() + data.len() > declared {
            upload.admit(bytes.len() + data.len()).await?;
        }
        bytes.extend_from_slice(&data);
    }
    Ok(bytes.into())
}

fn media_among(choices: [&'static str; 2], headers: &HeaderMap) -> Option<&'static str> {
    choices.into_iter().find(|it| media_type(headers).eq_ignore_ascii_case(it))
}

/// Refuses a method that only gRPC offers.
pub(super) fn grpc_only(call: &Call, headers: &HeaderMap) -> Response<Body> {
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
