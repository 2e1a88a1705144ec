//! The Connect protocol's unary calls, in JSON or protobuf, for browsers and curl.

use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use serde_json::json;
use tonic::Code;

use super::response::{JSON, describe, not_offered, plain};
use crate::{
    api::Method,
    error::{Error, quote},
    server::{
        answer,
        call::{
            Body, Call, Gzip, HEAD, Leased, Message, Received, media_type,
            refusals::{check_size, malformed, unsupported},
            timeout,
        },
    },
};

const PROTO: &str = "application/proto";

pub(super) async fn unary(
    rpc: &str,
    request: Request<Body>,
) -> Result<Response<tonic::body::Body>, Error> {
    let (parts, body) = request.into_parts();
    let call = &body.call.clone();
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
    let limit = call.shared.config.max_message_size;
    let gzip = Gzip::of(&parts.headers, ["content-encoding", "accept-encoding"], 0, limit)?;

    let Leased { bytes, lease } = read(body, limit).await?;
    let message = Message { flag: u8::from(gzip.reads && !bytes.is_empty()), bytes };
    let request = Received { call: call.clone(), message, lease, gzip, is_json: media == JSON };
    let Leased { bytes, lease } = match rpc {
        "Respond" => answer::one(Method::Respond, request).await?,
        "Open" => answer::one(Method::Open, request).await?,
        "Evaluate" => answer::one(Method::Evaluate, request).await?,
        "Review" => answer::one(Method::Review, request).await?,
        "ParseTree" => answer::one(Method::ParseTree, request).await?,
        "AnalyzeMany" => answer::many(request).await?,
        _ => return Ok(grpc_only(call, &parts.headers)),
    };
    let answer = call.peer().sending(bytes, &call.permit, (lease, call.clone()));
    let mut response = plain(StatusCode::OK, media, answer, Code::Ok);
    if gzip.writes {
        response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    Ok(response)
}

/// The whole body, whose length may be known.
async fn read(mut body: Body, limit: usize) -> Result<Leased, Error> {
    let (call, declared) = (body.call.clone(), body.declared_len());
    check_size(declared.unwrap_or(0), limit)?;
    call.permit.check(declared.unwrap_or(0))?;
    let (mut bytes, mut lease, mut room) = (Vec::new(), call.permit.lease(), HEAD);
    while !body.is_over()? {
        let is_full = body.fill(&mut bytes, room);
        check_size(bytes.len(), limit)?;
        if !is_full || !body.has_more() {
            body.wait(room).await?;
            continue;
        }
        let doubled = (2 * room).min(limit.saturating_add(1));
        room = declared.filter(|&len| len > room).unwrap_or(doubled);
        body.stop_pacing();
        // The bytes are copied as they move to more room.
        let (mut copied, buffer) = (call.permit.lease(), body.may_pile_up());
        call.wait(copied.grow(lease.bytes(), buffer)).await?;
        call.wait(lease.admit(room, buffer)).await?;
        bytes.reserve_exact(room - bytes.len());
    }
    body.stop_pacing();
    // Room that was never written to takes no memory.
    lease.shrink(bytes.len());
    Ok(Leased { bytes: bytes.into(), lease })
}

fn media_among(choices: [&'static str; 2], headers: &HeaderMap) -> Option<&'static str> {
    choices.into_iter().find(|it| media_type(headers).eq_ignore_ascii_case(it))
}

/// Refuses a method that only gRPC offers.
pub(super) fn grpc_only(call: &Call, headers: &HeaderMap) -> Response<tonic::body::Body> {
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
