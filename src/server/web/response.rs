//! Responses that are not gRPC, and errors as Connect has them.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use bytes::Bytes;
use http::{HeaderValue, Response, StatusCode, header};
use http_body_util::Full;
use prost::Message;
use serde_json::{Value, json};
use tonic::{Code, body::Body};

use crate::{
    error::{Error, Reason},
    server::call::{Call, code_name, refusals::unsupported},
};

pub(super) const JSON: &str = "application/json";

/// A whole response. The code is for the log.
pub(super) fn plain(
    status: StatusCode,
    media: &'static str,
    body: impl Into<Bytes>,
    code: Code,
) -> Response<Body> {
    let mut response = Response::new(Body::new(Full::new(body.into())));
    *response.status_mut() = status;
    response.extensions_mut().insert(code);
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(media));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// A refusal for which HTTP has a closer status than 501. Clients take the code from the body.
pub(super) fn not_offered(call: &Call, status: StatusCode, message: String) -> Response<Body> {
    let mut response = failure(call, unsupported(message));
    *response.status_mut() = status;
    response
}

/// An error as the Connect specification has it. `debug` saves curl and pages from decoding protobuf.
pub(super) fn describe(call: &Call, error: &Error) -> (Code, Value) {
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
            "treegame.v1.Readings" => json["debug"] = json!(error.readings_message()),
            _ => {}
        }
        json
    });
    let name = code_name(status.code()).to_ascii_lowercase().replace("cancelled", "canceled");
    let body =
        json!({"code": name, "message": status.message(), "details": Vec::from_iter(details)});
    (status.code(), body)
}

pub(crate) fn failure(call: &Call, error: Error) -> Response<Body> {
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
