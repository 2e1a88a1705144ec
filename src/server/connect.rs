//! The Connect protocol's unary calls, in JSON or protobuf, for browsers and curl.

use std::{borrow::Cow, io::Write, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use hyper::body::Incoming;
use prost::Message;
use serde_json::json;
use tonic::{Code, body::Body};

use super::{
    call::Call,
    frames,
    inbox::Inbox,
    metrics::code_name,
    router::{media_type, respond},
    work,
};
use crate::{
    api::{self, Method},
    error::{Error, Reason, quote},
};

const JSON: &str = "application/json";
const PROTO: &str = "application/proto";

pub(super) async fn unary(
    call: &Arc<Call>,
    method: Method,
    request: Request<Incoming>,
) -> Result<Response<Body>, Error> {
    let (parts, body) = request.into_parts();
    let text = |name: &str| parts.headers.get(name).map(|it| it.to_str().unwrap_or("?"));
    let Some(media) =
        [JSON, PROTO].into_iter().find(|it| media_type(&parts.headers).eq_ignore_ascii_case(it))
    else {
        let advice = "set content-type to application/json\n";
        let mut response = respond(StatusCode::UNSUPPORTED_MEDIA_TYPE, "text/plain", advice);
        let accepted = HeaderValue::from_static("application/json, application/proto");
        response.headers_mut().insert("accept-post", accepted);
        return Ok(response);
    };
    if let Some(version) = text("connect-protocol-version").filter(|&version| version != "1") {
        return Err(frames::malformed(format!(
            "has connect-protocol-version {}, not 1",
            quote(version)
        )));
    }
    let gzip = match text("content-encoding") {
        None | Some("identity") => false,
        Some("gzip") => true,
        Some(other) => {
            let message =
                format!("content-encoding {} is not supported: use gzip or identity", quote(other));
            return Err(Error::new(Reason::Unsupported, "", message));
        }
    };
    let compress = gzip && accepts_gzip(&parts.headers);

    let (limits, max_size) = (call.server.config.limits(), call.server.config.max_message_size);
    let answer = async {
        let parcel = Inbox::new(call.clone(), body, gzip).everything().await?;
        work::answer(call, parcel, move |request, meter| {
            let request = match gzip && !request.is_empty() {
                true => Cow::Owned(frames::inflate(request, max_size, meter)?),
                false => Cow::Borrowed(request),
            };
            let answer = if media == JSON { api::answer_json } else { api::answer };
            let answer = answer(method, &request, &limits, meter)?;
            if !compress {
                return Ok(answer);
            }
            meter.pass(answer.len(), 2)?;
            let mut encoder =
                flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            Ok(encoder.write_all(&answer).and_then(|()| encoder.finish()).expect("a Vec grows"))
        })
        .await
    };
    let mut response = respond(StatusCode::OK, media, call.in_time(answer).await?);
    if compress {
        response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    Ok(response)
}

fn accepts_gzip(headers: &HeaderMap) -> bool {
    let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    accepted.is_some_and(|list| list.split(',').any(|name| name.trim() == "gzip"))
}

/// An error as the Connect specification has it. `debug` saves curl and pages from decoding protobuf.
pub(super) fn failure(call: &Call, error: Error) -> Response<Body> {
    let status = call.refuse(error.clone());
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
    let details = details.iter().map(|detail| {
        let name = detail.type_url.rsplit('/').next().unwrap_or_default();
        let mut json = json!({"type": name, "value": STANDARD_NO_PAD.encode(&detail.value)});
        match name {
            "google.rpc.ErrorInfo" => json["debug"] = json!({"reason": error.reason()}),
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
    let http_status = match status.code() {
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
    let mut response = respond(http_status, JSON, body.to_string());
    response.extensions_mut().insert(status.code());
    if error.kind() == Reason::Overloaded {
        response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from(1));
    }
    response
}
