//! The unary RPCs in protobuf's JSON mapping, by way of their binary form.

use std::ops::BitOr;

use prost::Message;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Limits, Method, answer};
use crate::{
    error::{Error, Reason},
    formats,
    meter::Meter,
    v1,
};

/// Answers a unary request, JSON in and JSON out.
pub(crate) fn answer_json(
    method: Method,
    request: &[u8],
    limits: &Limits,
    meter: &dyn Meter,
) -> Result<Vec<u8>, Error> {
    use v1::*;
    let transcode = match method {
        Method::Respond => transcode::<RespondRequest, RespondResponse>,
        Method::Open => transcode::<OpenRequest, OpenResponse>,
        Method::Evaluate => transcode::<EvaluateRequest, EvaluateResponse>,
        Method::Review => transcode::<ReviewRequest, ReviewResponse>,
        Method::AnalyzeMany => transcode::<AnalyzeManyRequest, AnalyzeManyResponse>,
        Method::ParseTree => transcode::<ParseTreeRequest, ParseTreeResponse>,
    };
    transcode(method, request, limits, meter)
}

fn transcode<Request: Message + DeserializeOwned, Response: Message + Serialize + Default>(
    method: Method,
    json: &[u8],
    limits: &Limits,
    meter: &dyn Meter,
) -> Result<Vec<u8>, Error> {
    meter.spend(json.len() / 2)?;
    meter.reserve(parsed_size(json))?;
    let request = serde_json::from_slice::<Request>(json).or_else(|error| {
        let (is_data, error) = (error.is_data(), malformed(error));
        if !is_data || error.to_string().contains("unknown field") {
            return Err(error);
        }
        // An object takes some five times as much as a `Value`.
        meter.reserve(5 * parsed_size(json))?;
        loosely(json).ok_or(error)
    });
    let request = request.map(|request| request.encode_to_vec())?;
    let response = answer(method, &request, limits, meter)?;
    // A node of four bytes becomes a struct of 64 in a list that doubles, and then JSON.
    meter.spend(response.len() / 2)?;
    meter.reserve(response.len() * 48)?;
    let response = Response::decode(&*response).expect("prost reads what it wrote");
    Ok(serde_json::to_vec(&response).expect("an answer has a JSON form"))
}

/// Proto JSON allows `3.0` for 3 and null for any field, as pandas writes them; pbjson does not.
pub(crate) fn loosely<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    let mut value = serde_json::from_slice(json).ok()?;
    tidy(&mut value).then(|| T::deserialize(value).ok())?
}

/// Returns whether anything changed. serde_json has kept the depth to 128.
fn tidy(value: &mut Value) -> bool {
    match value {
        Value::Number(number) if number.is_f64() => {
            // A larger float may have been rounded.
            let whole = formats::integer(&number.to_string()).filter(|it| it.abs() < 1 << 53);
            whole.map(|whole| *value = whole.into()).is_some()
        }
        Value::Array(items) => items.iter_mut().map(tidy).fold(false, BitOr::bitor),
        Value::Object(fields) => {
            let count = fields.len();
            fields.retain(|_, field| !field.is_null());
            let had_nulls = fields.len() < count;
            fields.values_mut().map(tidy).fold(had_nulls, BitOr::bitor)
        }
        _ => false,
    }
}

/// An upper bound on what `json` parses into: a node for every object, and a number or a map entry
/// for every comma, in lists that double as they grow. An error may quote any text, with escapes.
fn parsed_size(json: &[u8]) -> usize {
    let mut in_text = false;
    let mut escaped = false;
    let structure = json.iter().map(|&byte| {
        in_text ^= byte == b'"' && !escaped;
        escaped = in_text && byte == b'\\' && !escaped;
        match byte {
            b'{' if !in_text => 3 * size_of::<v1::Node>(),
            b',' | b'[' if !in_text => 48,
            0x7f.. if in_text => 24,
            _ if in_text => 3,
            _ => 0,
        }
    });
    3 * json.len() + structure.sum::<usize>()
}

fn malformed(error: serde_json::Error) -> Error {
    // serde quotes the offending text in full, and puts its line and column last.
    let mut fault = error.to_string();
    if fault.len() > 300 {
        let cut = fault.floor_char_boundary(100)..fault.ceil_char_boundary(fault.len() - 190);
        fault.replace_range(cut, "...");
    }
    let message = format!("the request is not valid JSON for this method: {fault}");
    Error::new(Reason::MalformedMessage, "", message)
}
