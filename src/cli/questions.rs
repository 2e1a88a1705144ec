//! Turns the lines of a batch file into requests, without ever holding the file.

mod json_case;

use std::io::{self, BufRead, BufReader, Read};

use bytes::Bytes;
use encoding_rs::{Decoder, UTF_8};
use prost::Message;
use serde_json::Value;

use crate::{
    api::json::request::{Fault, Unknown, to_protobuf},
    error::{Error, Reason},
    formats::{self, Content, Options},
    meter::Unmetered,
    v1::{BatchAnalyzeRequest, ParseTreeResponse, RespondRequest, batch_analyze_request::Question},
};

/// One question of the file.
#[derive(Debug, PartialEq)]
pub(super) struct Ticket {
    pub(super) line: usize,
    /// An encoded `BatchAnalyzeRequest`.
    pub(super) request: Bytes,
    /// Why the line could not be read. Its request is then an empty one, which keeps its place
    /// and makes the session forget its tree, as any bad request does.
    pub(super) fault: Option<Error>,
}

/// Questions travel between threads in chunks, since one alone is too little work.
pub(super) type Chunk = Vec<Ticket>;

/// Hands over a chunk whenever the input at hand runs out, so that a caller who waits for each
/// answer gets it. Stops early if `deliver` returns false.
pub(super) fn read(input: impl Read, mut deliver: impl FnMut(Chunk) -> bool) -> io::Result<()> {
    let mut input = BufReader::with_capacity(1 << 15, input);
    let (mut decoder, mut after_return) = (Utf8::default(), false);
    let (mut lines, mut text) = (Lines::default(), Vec::new());
    loop {
        let (bytes, seen) = (input.fill_buf()?, text.len());
        let length = bytes.len();
        decoder.append(bytes, &mut text);
        input.consume(length);
        if after_return || text[seen..].contains(&b'\r') {
            for byte in text.split_off(seen) {
                if !(after_return && byte == b'\n') {
                    text.push(if byte == b'\r' { b'\n' } else { byte });
                }
                after_return = byte == b'\r';
            }
        }
        let last_break = text[seen..].iter().rposition(|&byte| byte == b'\n');
        let whole = if length == 0 { text.len() } else { last_break.map_or(0, |at| seen + at + 1) };
        text[..whole].split_inclusive(|&byte| byte == b'\n').for_each(|line| lines.add(line));
        text.drain(..whole);
        if length == 0 {
            lines.close_case();
        }
        let chunk = std::mem::take(&mut lines.chunk);
        if (!chunk.is_empty() && !deliver(chunk)) || length == 0 {
            return Ok(());
        }
    }
}

/// Passes bytes through, unless they begin with the mark of UTF-16, as PowerShell's files do.
#[derive(Default)]
enum Utf8 {
    #[default]
    Unknown,
    Already,
    From(Decoder),
}

impl Utf8 {
    fn append(&mut self, bytes: &[u8], text: &mut Vec<u8>) {
        if let Self::Unknown = self {
            // This decoder follows the mark.
            *self = if let [0xFE | 0xFF, ..] = bytes {
                Self::From(UTF_8.new_decoder())
            } else {
                Self::Already
            };
        }
        let Self::From(decoder) = self else { return text.extend_from_slice(bytes) };
        let start = text.len();
        text.resize(start + 3 * bytes.len() + 16, 0);
        let (_, _, written, _) =
            decoder.decode_to_utf8(bytes, &mut text[start..], bytes.is_empty());
        text.truncate(start + written);
    }
}

#[derive(Default)]
struct Lines {
    number: usize,
    chunk: Chunk,
    /// A LeetCode case that may go on in the next line, and where it began.
    case: Option<(usize, String)>,
}

impl Lines {
    fn add(&mut self, line: &[u8]) {
        self.number += 1;
        let Ok(line) = str::from_utf8(line) else {
            self.close_case();
            let fault = malformed(format!("line {}: this is not UTF-8", self.number));
            return self.ask(self.number, String::new(), Err(fault));
        };
        let line = line.trim_start_matches('\u{FEFF}').trim_end();
        let start = line.trim_start();
        if start.starts_with('{') {
            self.close_case();
            self.add_json(line);
        } else if is_remark(start) {
            if let Some((_, case)) = self.case.as_mut().filter(|(_, case)| case.len() < 1 << 16) {
                case.push('\n');
            }
        } else {
            self.add_to_case(line);
        }
    }

    fn add_json(&mut self, line: &str) {
        // The comma is from a list of requests with one on each line.
        let line = line.trim_end_matches(',');
        if line.contains(r#""root""#)
            && let Ok(Value::Object(case)) = serde_json::from_str(line)
            && case.get("root").is_some_and(|root| !root.is_null())
        {
            let id = case.get("id").and_then(Value::as_str).unwrap_or_default();
            return self.ask(self.number, id.into(), json_case::read(&case, self.number));
        }
        let read =
            |unknown| to_protobuf("BatchAnalyzeRequest", line.as_bytes(), unknown, &Unmetered);
        // pandas writes each column of a frame on each line, also one that is empty throughout.
        let fault = match read(Unknown::Refuse).or_else(|it| read(Unknown::SkipIfNull).or(Err(it)))
        {
            Ok(request) => return self.push(self.number, request, None),
            Err(Fault::Json(fault)) => not_a_request(&fault, self.number),
            Err(Fault::Refused(refusal)) => refusal,
        };
        let loose: Value = serde_json::from_str(line).unwrap_or_default();
        let id = loose["id"].as_str().unwrap_or_default();
        self.ask(self.number, id.into(), Err(fault));
    }

    /// A case is one line, or a tree with n and x on the lines below, as in LeetCode's test box.
    fn add_to_case(&mut self, line: &str) {
        let goes_on = |(_, case): &(usize, String)| match case.contains('[') {
            true => line.len() < 24 && !line.contains('[') && !line.contains("root"),
            false => case.trim_end().ends_with(['=', ':']),
        };
        if !self.case.as_ref().is_some_and(goes_on) {
            self.close_case();
        }
        let (first, case) = self.case.get_or_insert_with(|| (self.number, String::new()));
        case.push_str(line);
        case.push('\n');
        let after_tree = case.rsplit_once(']').map_or("", |(_, after)| after);
        let numbers = after_tree
            .split(|c: char| !c.is_ascii_digit())
            .filter(|digits| !digits.is_empty())
            .count();
        let has_x = numbers > 1
            || (numbers == 1
                && after_tree.contains('x')
                && line.ends_with(|c: char| c.is_ascii_digit()));
        if has_x || self.number - *first > 16 {
            self.close_case();
        }
    }

    fn close_case(&mut self) {
        let Some((line, case)) = self.case.take() else { return };
        self.ask(line, String::new(), read_case(&case, line).map(Question::Respond));
    }

    fn ask(&mut self, line: usize, id: String, question: Result<Question, Error>) {
        let fault = question.as_ref().err().cloned();
        let request = BatchAnalyzeRequest { id, question: question.ok(), reuse_tree: false };
        self.push(line, request.encode_to_vec(), fault);
    }

    fn push(&mut self, line: usize, request: Vec<u8>, fault: Option<Error>) {
        self.chunk.push(Ticket { line, request: request.into(), fault });
    }
}

fn not_a_request(error: &serde_json::Error, line: usize) -> Error {
    let fault = error.to_string();
    let fault = match error.is_eof() {
        true => "the request must end on its line, as `jq -c` writes it",
        false => fault.rsplit_once(" at line ").map_or(&*fault, |(fault, _)| fault),
    };
    malformed(format!("line {line}, column {}: {fault}", error.column()))
}

/// Blank lines, comments, the brackets around a list, and the rest of a LeetCode example.
fn is_remark(line: &str) -> bool {
    let is_heading = line.starts_with("Example") && line.ends_with(':');
    let starts = ["#", "//", "```", "Output", "Explanation", "输出", "解释"];
    matches!(line, "" | "[" | "]")
        || is_heading
        || starts.iter().any(|start| line.starts_with(start))
}

fn read_case(case: &str, line: usize) -> Result<RespondRequest, Error> {
    let expected = || {
        let example = "a request as JSON, or a case such as root = [1,2,3], n = 3, x = 1";
        malformed(format!("line {line}: expected {example}"))
    };
    if !case.contains('[') || case.contains('{') {
        return Err(expected());
    }
    let options = Options { lines_before: line - 1, ..Options::default() };
    let parsed = formats::parse(Content::Text(case), options, usize::MAX, &Unmetered)?;
    let ParseTreeResponse { tree, labels, opponent_move, .. } = parsed.into();
    if !labels.is_empty() {
        return Err(malformed(format!("line {line}: in a batch, nodes must be distinct integers")));
    }
    Ok(RespondRequest {
        tree,
        opponent_move: Some(opponent_move.ok_or_else(expected)?),
        ..Default::default()
    })
}

fn malformed(message: String) -> Error {
    Error::new(Reason::MalformedMessage, "", message)
}

/// Panics unless `bytes` read the same when a pipe cuts them at `cut`. Counts their good questions.
#[cfg(any(test, fuzzing))]
pub(crate) fn check(bytes: &[u8], cut: usize) -> usize {
    fn read_all(input: impl Read) -> Vec<Ticket> {
        let mut all = Vec::new();
        let keep = |chunk| {
            all.extend(chunk);
            true
        };
        read(input, keep).unwrap();
        all
    }

    let (whole, (head, tail)) = (read_all(bytes), bytes.split_at(cut));
    assert_eq!(read_all(head.chain(tail)), whole, "{bytes:?}");
    assert!(whole.is_sorted_by(|a, b| a.line < b.line), "{bytes:?}");
    whole.iter().filter(|ticket| ticket.fault.is_none()).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_reads_the_same_wherever_a_pipe_cuts_it() {
        let pieces =
            r#"{"open":{}}|{"root":[1]}|{"id":"é"|root =|[1,2]|[|]|, x = |n =|1|2|#|Output"#
                .split('|');
        let pieces: Vec<_> = pieces.chain(["\n", "\n", "\r", "\r\n", "\u{FEFF}"]).collect();
        let mut random = fastrand::Rng::with_seed(5);
        let mut questions = 0;
        for _ in 0..10_000 {
            let text: String = (0..12).map(|_| *random.choice(&pieces).unwrap()).collect();
            let utf16 = "\u{FEFF}".encode_utf16().chain(text.encode_utf16());
            let utf16: Vec<_> = utf16.flat_map(u16::to_le_bytes).collect();
            let counts = [text.as_bytes(), &utf16].map(|it| check(it, random.usize(..it.len())));
            assert_eq!(counts[0], counts[1], "{text:?}");
            questions += counts[0];
        }
        assert!(questions > 500, "only {questions} lines were questions");
    }
}
