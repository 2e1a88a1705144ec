//! The unary RPCs in protobuf's JSON mapping, by way of their binary form.

use prost::Message;
use serde::{Serialize, de::DeserializeOwned};

use super::{Limits, Method, answer};
use crate::{
    error::{Error, Reason},
    meter::Meter,
    proto,
};

/// Answers a unary request, JSON in and JSON out.
pub(crate) fn answer_json(
    method: Method,
    request: &[u8],
    limits: &Limits,
    meter: &dyn Meter,
) -> Result<Vec<u8>, Error> {
    use proto::*;
    let transcode = match method {
        Method::Respond => transcode::<RespondRequest, RespondResponse>,
        Method::Open => transcode::<OpenRequest, OpenResponse>,
        Method::Evaluate => transcode::<EvaluateRequest, EvaluateResponse>,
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
    let request = serde_json::from_slice::<Request>(json).map_err(malformed)?.encode_to_vec();
    let response = answer(method, &request, limits, meter)?;
    // A node of four bytes becomes a struct of 64 in a list that doubles, and then JSON.
    meter.spend(response.len() / 2)?;
    meter.reserve(response.len() * 48)?;
    let response = Response::decode(&*response).expect("prost reads what it wrote");
    Ok(serde_json::to_vec(&response).expect("an answer has a JSON form"))
}

/// An upper bound on what `json` parses into: a node for every object, and a number or a map entry
/// for every comma, in lists that double as they grow.
fn parsed_size(json: &[u8]) -> usize {
    let mut in_text = false;
    let mut escaped = false;
    let structure = json.iter().map(|&byte| {
        in_text ^= byte == b'"' && !escaped;
        escaped = in_text && byte == b'\\' && !escaped;
        match byte {
            b'{' if !in_text => 3 * size_of::<proto::Node>(),
            b',' if !in_text => 48,
            _ => 0,
        }
    });
    3 * json.len() + structure.sum::<usize>()
}

fn malformed(error: serde_json::Error) -> Error {
    // serde quotes the offending text in full, and puts its line and column last.
    let mut fault: Vec<char> = error.to_string().chars().collect();
    if fault.len() > 300 {
        fault.splice(100..fault.len() - 190, "...".chars());
    }
    let message =
        format!("the request is not valid JSON for this method: {}", String::from_iter(fault));
    Error::new(Reason::MalformedMessage, "", message)
}
