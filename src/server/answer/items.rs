//! Answers a run of batch items in order: a part of a stream, or all of an `AnalyzeMany`.

use std::{borrow::Cow, mem, sync::Arc};

use bytes::Bytes;
use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint},
};

use crate::{
    api::{self, Limits, Session, short},
    error::{Error, Reason},
    meter::{Meter, Unmetered, make_room},
    server::{
        call::Gzip,
        layers::Chunk,
        metrics::Tally,
        scheduler::{Footprint, Job, Task},
    },
    v1::{BatchAnalyzeResponse, batch_analyze_response::Answer},
};

/// A stream sends its answers once it has this many bytes of them.
const ANSWERS_TO_SEND: usize = 128 << 10;
/// An answer as a struct is at most this many times as large as on the wire.
const STRUCT_BYTES_PER_WIRE_BYTE: usize = 16;
/// The number of `AnalyzeManyResponse.responses`, and the most that its key and a length take up.
pub(super) const RESPONSES: u32 = 1;
const LIST_PREFIX: usize = 6;
/// The longest item that is looked into when it is refused.
const LONGEST_PEEK: usize = 1 << 20;

#[derive(Clone)]
enum Input {
    /// Messages of a stream.
    Stream(Arc<Chunk>, Gzip),
    /// The repeated field of one message.
    List(Bytes),
}

pub(super) struct Items {
    input: Input,
    /// Where the next item is, in messages of a stream or in bytes of a list.
    at: usize,
    /// The input's bytes, and how many of them are left. An empty message counts as one.
    len: usize,
    unread: usize,
    limits: Limits,
    /// The next item's place in the stream or list.
    index: u64,
    /// Whether the run has started before those ahead of it have ended, with no tree to reuse. It stops
    /// if its first item turns out to need one.
    is_guessing: bool,
    pub(super) session: Session,
    answers: Vec<u8>,
    tally: Tally,
    /// What fails the whole call.
    failure: Option<Error>,
}

impl Items {
    pub(super) fn of_list(list: Bytes, limits: Limits) -> Self {
        Self::new(list.len(), Input::List(list), limits, 0, Some(Session::default()))
    }

    /// With no session, it is a guess.
    pub(super) fn of_stream(
        chunk: Arc<Chunk>,
        gzip: Gzip,
        limits: Limits,
        index: u64,
        session: Option<Session>,
    ) -> Self {
        let len = chunk.messages.iter().map(|it| it.bytes.len().max(1)).sum();
        Self::new(len, Input::Stream(chunk, gzip), limits, index, session)
    }

    fn new(len: usize, input: Input, limits: Limits, index: u64, session: Option<Session>) -> Self {
        Self {
            input,
            at: 0,
            len,
            unread: len,
            limits,
            index,
            is_guessing: session.is_none(),
            session: session.unwrap_or_default(),
            answers: Vec::new(),
            tally: Tally::default(),
            failure: None,
        }
    }

    /// The memory of a list of answers, and of the copy that is sent while the rest waits its turn.
    pub(super) fn footprint_of(answers: &Vec<u8>) -> usize {
        answers.capacity() + answers.len().min(ANSWERS_TO_SEND)
    }

    /// Whether it has answered nothing that it could without the items before it.
    pub(super) fn is_guessing(&self) -> bool {
        self.is_guessing
    }

    pub(super) fn is_done(&self) -> bool {
        self.unread == 0 || self.failure.is_some()
    }

    /// The answers so far, as an `AnalyzeManyResponse`.
    pub(super) fn take_answers(&mut self) -> Result<(Vec<u8>, Tally), Error> {
        match self.failure.take() {
            Some(failure) => Err(failure),
            None => Ok((mem::take(&mut self.answers), mem::take(&mut self.tally))),
        }
    }

    /// Fails the next item of a stream. That needs no lease: there may be no memory to be had.
    pub(super) fn refuse(&mut self, refusal: Error) {
        let Input::Stream(chunk, gzip) = self.input.clone() else {
            unreachable!("a list fails as a whole")
        };
        let item = &chunk.messages[self.at];
        let peek = Gzip { limit: LONGEST_PEEK, ..gzip };
        let request = (item.bytes.len() <= LONGEST_PEEK).then(|| peek.open(item, &Unmetered));
        let request = request.and_then(Result::ok).unwrap_or_default();
        let response = self.session.refuse(&request, refusal, self.index);
        prost::encoding::message::encode(RESPONSES, &response, &mut self.answers);
        self.count(&response);
        self.pass_message(item.bytes.len());
    }

    fn kept(&self) -> usize {
        self.session.footprint() + Self::footprint_of(&self.answers)
    }

    fn pass_message(&mut self, len: usize) {
        self.at += 1;
        self.unread -= len.max(1);
    }

    /// Returns whether to go on.
    fn answer_next(&mut self, input: &Input, job: &mut Job) -> Result<bool, Error> {
        match input {
            Input::Stream(chunk, gzip) => {
                let item = &chunk.messages[self.at];
                match self.attempt(item.bytes.len(), job, |job| gzip.open(item, job)) {
                    Ok(true) => self.pass_message(item.bytes.len()),
                    Ok(false) => return Ok(false),
                    Err(error) => self.refuse(error),
                }
            }
            Input::List(list) => {
                self.at = match api::next_item(list, self.at)? {
                    None => list.len(),
                    Some(item) => {
                        if !self.attempt(item.len(), job, |_| Ok(list[item.clone()].into()))? {
                            return Ok(false);
                        }
                        item.end
                    }
                };
                self.unread = list.len() - self.at;
            }
        }
        Ok(true)
    }

    /// Returns whether the item that `open` gives was answered.
    fn attempt<'a>(
        &mut self,
        len: usize,
        job: &mut Job,
        open: impl FnOnce(&Job) -> Result<Cow<'a, [u8]>, Error>,
    ) -> Result<bool, Error> {
        let footprint = Footprint { len, input: self.len, kept: self.kept() };
        let progress = job.attempt(footprint, |job| self.answer(open(job)?, job)).transpose()?;
        let is_answered = matches!(progress, Some(Progress::Answered));
        if is_answered {
            self.tally.tree(job.tree_size());
        }
        Ok(is_answered)
    }

    fn answer(&mut self, request: Cow<[u8]>, job: &Job) -> Result<Progress, Error> {
        let is_list = matches!(self.input, Input::List(_));
        let mut limits = self.limits;
        if is_list {
            // So that the first answer always fits.
            limits.max_answer_size -= LIST_PREFIX;
        }
        let response = self.session.try_answer(&request, self.index, &limits, job)?;
        drop(request);
        if let Some(Answer::Error(error)) = &response.answer {
            if self.is_guessing && error.reason == Reason::NoTreeToReuse.name() {
                return Ok(Progress::NeedsEarlierItems);
            }
            // An item that is not protobuf makes the message that holds it undecodable.
            if is_list && error.reason == Reason::MalformedMessage.name() {
                let message = format!("requests[{}]: {}", self.index, error.message);
                return Err(Error::new(Reason::MalformedMessage, "", message));
            }
        }
        let mut buffer = [0; _];
        let short = short::encode(&response, &mut buffer);
        let len = short.map_or_else(|| response.encoded_len(), <[u8]>::len);
        job.release_above(self.kept() + size_of_val(&response) + len * STRUCT_BYTES_PER_WIRE_BYTE);
        match short {
            Some(bytes) => self.push(len, |out| out.extend_from_slice(bytes), job)?,
            None => self.push(len, |out| response.encode_raw(out), job)?,
        }
        self.count(&response);
        Ok(Progress::Answered)
    }

    /// Adds the answer of `len` bytes that `write` adds, compressed if need be.
    fn push(
        &mut self,
        len: usize,
        write: impl FnOnce(&mut Vec<u8>),
        job: &Job,
    ) -> Result<(), Error> {
        match self.input {
            Input::Stream(_, gzip) if gzip.compresses(len) => {
                job.reserve(len)?;
                let mut answer = Vec::with_capacity(len);
                write(&mut answer);
                let answer = gzip.close(answer.into(), job)?;
                self.begin_answer(answer.len(), job)?;
                self.answers.extend_from_slice(&answer);
            }
            _ => {
                self.begin_answer(len, job)?;
                write(&mut self.answers);
            }
        }
        Ok(())
    }

    fn begin_answer(&mut self, len: usize, meter: &dyn Meter) -> Result<(), Error> {
        let wrapped = 1 + prost::length_delimiter_len(len) + len;
        let is_list = matches!(self.input, Input::List(_));
        if is_list && self.answers.len() + wrapped > self.limits.max_answer_size {
            return Err(self.too_many_answers());
        }
        make_room(&mut self.answers, wrapped, meter)?;
        encode_key(RESPONSES, WireType::LengthDelimited, &mut self.answers);
        encode_varint(len as u64, &mut self.answers);
        Ok(())
    }

    /// Moves on to the next item, once this one's answer has been pushed.
    fn count(&mut self, response: &BatchAnalyzeResponse) {
        self.tally.item(response);
        self.index += 1;
        self.is_guessing = false;
    }

    fn too_many_answers(&self) -> Error {
        let message = format!(
            "the answers together would be over the {} bytes that this server sends \
             (--max-answer-size): the first {} fit, so ask the rest in another call",
            self.limits.max_answer_size, self.index
        );
        Error::new(Reason::AnswerTooLarge, "", message).with_answered(self.index)
    }
}

enum Progress {
    Answered,
    NeedsEarlierItems,
}

impl Task for Items {
    fn unread(&self) -> usize {
        self.unread
    }

    fn advance(&mut self, job: &mut Job) {
        let input = self.input.clone();
        let enough = match input {
            Input::Stream(..) => ANSWERS_TO_SEND,
            Input::List(_) => usize::MAX,
        };
        while !self.is_done() && self.answers.len() < enough && !job.has_had_its_turn() {
            match self.answer_next(&input, job) {
                Ok(true) => {}
                Ok(false) => break,
                Err(failure) => {
                    self.failure = Some(failure);
                    break;
                }
            }
        }
        job.keep(self.session.footprint_once_reused() + Self::footprint_of(&self.answers));
    }
}
