//! The unary RPCs in protobuf's JSON mapping, by way of their binary form.

pub(crate) mod integer;
pub(crate) mod request;
pub(super) mod schema;

use std::borrow::Cow;

use prost::Message;
use serde::Serialize;

use self::request::{Dialect, Fault, to_protobuf};
use super::{Limits, Method, answer, wire};
use crate::{
    error::{Error, Reason},
    meter::{Meter, make_room},
    v1,
};

/// The most that a byte of an answer becomes. At worst a node of four bytes is a struct of 64 in a
/// list that doubles, and a node with links is that and its JSON.
const GROWTH: usize = 48;

/// Answers a unary request, JSON in and JSON out.
pub(crate) fn answer_json(
    method: Method,
    json: &[u8],
    limits: &Limits,
    meter: &dyn Meter,
) -> Result<Vec<u8>, Error> {
    type ToJson = fn(&[u8], &dyn Meter) -> Result<Vec<u8>, Error>;
    let (name, to_json): (_, ToJson) = match method {
        Method::Respond => ("RespondRequest", one::<v1::RespondResponse>),
        Method::Open => ("OpenRequest", one::<v1::OpenResponse>),
        Method::Evaluate => ("EvaluateRequest", one::<v1::EvaluateResponse>),
        Method::Review => ("ReviewRequest", one::<v1::ReviewResponse>),
        Method::ParseTree => ("ParseTreeRequest", one::<v1::ParseTreeResponse>),
    };
    to_json(&answer(method, &from_json(name, json, meter)?, limits, meter)?, meter)
}

/// The binary form of an `AnalyzeManyRequest`.
pub(crate) fn many_from_json(json: &[u8], meter: &dyn Meter) -> Result<Vec<u8>, Error> {
    from_json("AnalyzeManyRequest", json, meter)
}

/// The text of a JSON value, if that is a string.
pub(crate) fn text(value: &str) -> Option<Cow<'_, str>> {
    let inner = value.strip_prefix('"')?.strip_suffix('"')?;
    if inner.bytes().any(|byte| byte == b'\\') {
        serde_json::from_str(value).ok().map(Cow::Owned)
    } else {
        Some(inner.into())
    }
}

fn from_json(name: &str, json: &[u8], meter: &dyn Meter) -> Result<Vec<u8>, Error> {
    to_protobuf(name, json, Dialect::ProtoJson, meter).map_err(|fault| match fault {
        Fault::Refused(refusal) => refusal,
        Fault::Json(fault) => {
            let message = format!("the request is not valid JSON for this method: {fault}");
            Error::new(Reason::MalformedMessage, "", message)
        }
    })
}

fn one<Response: Message + Serialize + Default>(
    response: &[u8],
    meter: &dyn Meter,
) -> Result<Vec<u8>, Error> {
    meter.reserve(response.len() * GROWTH)?;
    json_of::<Response>(response, meter)
}

/// An `AnalyzeManyResponse`, with only one of its answers decoded at a time.
pub(crate) fn many_to_json(response: &[u8], meter: &dyn Meter) -> Result<Vec<u8>, Error> {
    if response.is_empty() {
        return Ok(b"{}".into());
    }
    let mut json = Vec::from(br#"{"responses":["#);
    let (mut at, mut longest) = (0, 0);
    while let Some(item) = wire::next_item(response, at)? {
        at = item.end;
        if item.len() > longest {
            meter.reserve((item.len() - longest) * GROWTH)?;
            longest = item.len();
        }
        let item = json_of::<v1::BatchAnalyzeResponse>(&response[item], meter)?;
        make_room(&mut json, item.len() + "]}".len(), meter)?;
        json.extend(item);
        json.extend(if at < response.len() { "," } else { "]}" }.bytes());
    }
    Ok(json)
}

fn json_of<Response: Message + Serialize + Default>(
    response: &[u8],
    meter: &dyn Meter,
) -> Result<Vec<u8>, Error> {
    meter.spend(response.len() / 2)?;
    let response = Response::decode(response).expect("prost reads what it wrote");
    Ok(serde_json::to_vec(&response).expect("an answer has a JSON form"))
}
