//! A question's text, read as a request.

use prost::Message;
use serde_json::Value;

use super::{
    Entry, json_case,
    keys::Keys,
    lines::{MAX_LINE, Text},
    malformed,
    plain_case::PlainCase,
};
use crate::{
    api::{
        Kind, id_and_kind,
        json::{
            self,
            request::{Dialect, Fault, to_protobuf},
        },
    },
    error::{Error, Reason},
    formats::{self, Content, Format, Options},
    meter::Unmetered,
    v1::{BatchAnalyzeRequest, ParseTreeResponse, RespondRequest, batch_analyze_request::Question},
};

const REQUEST: &str = "BatchAnalyzeRequest";

/// A request, and all else that its row will need.
#[derive(Default)]
pub(crate) struct Ticket {
    pub(crate) index: u64,
    pub(crate) line: usize,
    pub(crate) hash: u64,
    pub(crate) id: String,
    pub(crate) kind: Option<Kind>,
    /// The JSON of each key to keep.
    pub(crate) kept: Vec<Option<String>>,
    /// An encoded `BatchAnalyzeRequest`, which need not have the id.
    pub(crate) request: Vec<u8>,
    /// What takes the answer's place. A line that could not be read has an empty request, which makes
    /// the session forget its tree, as any bad request does.
    pub(crate) fault: Option<Error>,
}

impl Ticket {
    pub(crate) fn of(entry: &Entry, keep: &[String]) -> Self {
        let Entry { index, line, .. } = *entry;
        let (hash, kept) = (entry.hash(), vec![None; keep.len()]);
        let mut ticket = Self { index, line, hash, kept, ..Self::default() };
        let request = match &entry.text {
            Text::Json(text) => match PlainCase::of(text) {
                Some(case) => Ok(ticket.read_plain_case(case, keep)),
                None => ticket.read_json(text, keep),
            },
            Text::Case(text) => ticket.read_case(text, keep),
            Text::NotUtf8 => Err(malformed(format!("line {line}: this is not UTF-8"))),
            Text::TooLong => {
                let message =
                    format!("line {line}: a line may have {} MiB at most", MAX_LINE >> 20);
                Err(Error::new(Reason::MessageTooLarge, "", message))
            }
        };
        match request {
            Ok(request) => ticket.request = request,
            Err(fault) => ticket.fault = Some(fault),
        }
        ticket
    }

    fn read_plain_case(&mut self, case: PlainCase, keep: &[String]) -> Vec<u8> {
        self.kind = Some(if case.x.is_some() { Kind::Respond } else { Kind::Open });
        for (kept, key) in self.kept.iter_mut().zip(keep) {
            *kept = match key.as_str() {
                "root" => Some(case.root.into()),
                "n" => Some(case.n.to_string()),
                "x" => case.x.map(|x| x.to_string()),
                _ => None,
            };
        }
        encode(json_case::question(case.root.into(), case.x))
    }

    fn read_json(&mut self, text: &str, keep: &[String]) -> Result<Vec<u8>, Error> {
        // Plain ProtoJSON takes one pass. Any other line is first taken apart into its keys.
        if keep.is_empty()
            && !text.contains(r#""root""#)
            && let Ok(request) =
                to_protobuf(REQUEST, text.as_bytes(), Dialect::ProtoJson, &Unmetered)
        {
            let (id, kind) = id_and_kind(&request)?;
            (self.id, self.kind) = (id.into(), kind);
            return Ok(request);
        }
        let line = self.line;
        let keys = Keys::of(text).map_err(|fault| not_a_request(&fault, line))?;
        for (kept, key) in self.kept.iter_mut().zip(keep) {
            // A bare tab can only be space between tokens, which must not be printed as an escape.
            *kept = keys.written(key).map(|value| value.replace('\t', " "));
        }
        if let Some(id) = keys.get("id") {
            let is_number = id.starts_with(|c: char| c == '-' || c.is_ascii_digit());
            let id = if is_number { Some(id.into()) } else { json::text(id) };
            let refusal = || malformed(format!("line {line}: id must be a string or a number"));
            self.id = id.ok_or_else(refusal)?.into();
        }
        if keys.get("root").is_some() {
            self.kind = Some(if keys.get("x").is_some() { Kind::Respond } else { Kind::Open });
            return json_case::read(&keys, keep, line).map(encode);
        }
        self.kind = Kind::ALL.into_iter().find(|kind| keys.get(kind.name()).is_some());
        let dialect = Dialect::BatchLine { own_keys: keep };
        match to_protobuf(REQUEST, text.as_bytes(), dialect, &Unmetered) {
            Ok(request) => Ok(request),
            Err(Fault::Json(fault)) => Err(not_a_request(&fault, line)),
            Err(Fault::Refused(refusal)) => Err(refusal),
        }
    }

    fn read_case(&mut self, case: &str, keep: &[String]) -> Result<Vec<u8>, Error> {
        let line = self.line;
        let expected = || {
            let example = "a request as JSON, or a case such as root = [1,2,3], n = 3, x = 1";
            malformed(format!("line {line}: expected {example}"))
        };
        if !case.contains('[') || case.contains('{') {
            return Err(expected());
        }
        let format = Some(Format::LevelOrder);
        let options = Options { format, lines_before: line - 1, ..Options::default() };
        // A batch takes none of the flags that a refusal offers.
        let parsed = formats::parse(Content::Text(case), options, usize::MAX, &Unmetered)
            .map_err(|refusal| refusal.with_readings(Vec::new()))?;
        let ParseTreeResponse { tree, labels, opponent_move, .. } = parsed.into();
        if !labels.is_empty() {
            let message = format!("line {line}: in a batch, nodes must be distinct integers");
            return Err(malformed(message));
        }
        let x = opponent_move.ok_or_else(expected)?;
        self.kind = Some(Kind::Respond);
        for (kept, key) in self.kept.iter_mut().zip(keep) {
            *kept = match key.as_str() {
                "root" => list_in(case).map(|list| list.to_string()),
                "n" => tree.as_ref().map(|tree| tree.nodes.len().to_string()),
                "x" => Some(x.to_string()),
                _ => None,
            };
        }
        let question = RespondRequest { tree, opponent_move, ..RespondRequest::default() };
        Ok(encode(Question::Respond(question)))
    }
}

/// The tree of a LeetCode case: as a list where it is JSON, and else as text.
fn list_in(case: &str) -> Option<Value> {
    let list = case.get(case.find('[')?..=case.rfind(']')?)?;
    Some(serde_json::from_str(list).unwrap_or_else(|_| list.into()))
}

fn encode(question: Question) -> Vec<u8> {
    BatchAnalyzeRequest { question: Some(question), ..Default::default() }.encode_to_vec()
}

fn not_a_request(error: &serde_json::Error, line: usize) -> Error {
    let fault = error.to_string();
    let fault = if error.is_eof() {
        "the request must end on its line, as `jq -c` writes it"
    } else {
        fault.rsplit_once(" at line ").map_or(&*fault, |(fault, _)| fault)
    };
    malformed(format!("line {line}, column {}: {fault}", error.column()))
}
