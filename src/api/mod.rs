//! From a request's bytes to its answer, synchronously, for every way in.

mod answer;
mod history;
pub(crate) mod json;
mod parse;
mod question;
mod session;
mod status;
#[cfg(any(test, fuzzing))]
mod tests;
mod wire;

use prost::Message;

#[cfg(fuzzing)]
pub(crate) use self::tests::agreement;
#[cfg(any(test, fuzzing))]
pub(crate) use self::tests::soundness;
pub(crate) use self::{
    json::{answer_json, many_from_json, many_to_json},
    question::Kind,
    session::Session,
    wire::{id_and_kind, next_item, short},
};
use crate::{
    error::{Error, Reason},
    game::Analyzer,
    meter::Meter,
    v1::batch_analyze_response::Answer,
};

/// The RPCs that ask one question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Respond,
    Open,
    Evaluate,
    Review,
    ParseTree,
}

/// What one question may ask for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) max_nodes: usize,
    pub(crate) max_answer_size: usize,
    /// Steps of search, which only games of three players or more take.
    pub(crate) max_work: u64,
}

impl Limits {
    /// For work in the caller's own process.
    pub(crate) const NONE: Self =
        Self { max_nodes: usize::MAX, max_answer_size: usize::MAX, max_work: u64::MAX };
    pub(crate) const DEFAULT_MAX_WORK: u64 = crate::game::DEFAULT_MAX_WORK;

    pub(crate) fn check_nodes(&self, nodes: usize) -> Result<(), Error> {
        if nodes <= self.max_nodes {
            return Ok(());
        }
        let message = format!(
            "the tree has more than the {} nodes that this server takes (--max-nodes)",
            self.max_nodes
        );
        Err(Error::new(Reason::TooManyNodes, "tree", message))
    }

    /// Clients drop a whole stream over one message that is too large for them.
    fn check_answer(&self, size: usize) -> Result<(), Error> {
        if size <= self.max_answer_size { Ok(()) } else { Err(self.answer_too_large()) }
    }

    fn answer_too_large(&self) -> Error {
        let message = format!(
            "the answer would be over the {} bytes that this server sends (--max-answer-size): \
             lower max_moves, max_line or max_turns, list fewer candidates, or leave \
             include_nodes or include_table out",
            self.max_answer_size
        );
        Error::new(Reason::AnswerTooLarge, "", message)
    }

    fn encode(&self, answer: &impl Message, meter: &dyn Meter) -> Result<Vec<u8>, Error> {
        let size = answer.encoded_len();
        self.check_answer(size)?;
        meter.reserve(size)?;
        Ok(answer.encode_to_vec())
    }
}

/// Answers a unary request, protobuf in and protobuf out.
pub(crate) fn answer(
    method: Method,
    request: &[u8],
    limits: &Limits,
    meter: &dyn Meter,
) -> Result<Vec<u8>, Error> {
    let kind = match method {
        Method::Respond => Kind::Respond,
        Method::Open => Kind::Open,
        Method::Evaluate => Kind::Evaluate,
        Method::Review => Kind::Review,
        Method::ParseTree => {
            return limits.encode(&parse::parse_tree(request, limits, meter)?, meter);
        }
    };
    let (mut description, question) = wire::Decoder { limits, meter }.request(kind, request)?;
    let analyzer = Analyzer::unprepared(description.build(limits, meter)?);
    match question.answer(&analyzer, limits, meter)? {
        Answer::Respond(answer) => limits.encode(&answer, meter),
        Answer::Open(answer) => limits.encode(&answer, meter),
        Answer::Evaluate(answer) => limits.encode(&answer, meter),
        Answer::Review(answer) => limits.encode(&answer, meter),
        Answer::Error(_) => unreachable!("a question fails with Err"),
    }
}

/// Answers a request that leaves its tree out, for the command line, which has built the tree.
#[cfg(feature = "cli")]
pub(crate) fn answer_about(
    analyzer: &Analyzer,
    kind: Kind,
    request: &[u8],
    limits: &Limits,
) -> Result<Answer, Error> {
    let meter = &crate::meter::Unmetered;
    let (_, question) = wire::Decoder { limits, meter }.request(kind, request)?;
    question.answer(analyzer, limits, meter)
}
