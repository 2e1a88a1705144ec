//! Answers a run of batch items in order: a chunk of a stream, or all of an `AnalyzeMany`.

use std::{borrow::Cow, mem, sync::Arc};

use bytes::Bytes;
use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint},
};

use super::{
    chunk::Chunk,
    job::{Job, Task},
};
use crate::{
    api::{self, Limits, Session, short},
    error::{Error, Reason},
    meter::{Meter, make_room},
    server::{
        call::{Call, Gzip},
        metrics::Tally,
    },
    v1::{BatchAnalyzeResponse, batch_analyze_response::Answer},
};

/// A stream sends its answers once it has this many bytes of them.
const ANSWERS_TO_SEND: usize = 128 << 10;
/// An answer as a struct is at most this many times as large as on the wire.
const STRUCT_BYTES_PER_WIRE_BYTE: usize = 16;
/// The number of `AnalyzeManyResponse.responses`, and the most that its key and a length take up.
const RESPONSES: u32 = 1;
const LIST_PREFIX: usize = 6;

#[derive(Clone)]
enum Input {
    Stream(Arc<Chunk>),
    /// The repeated field of one message, and how many of its bytes the job's lease covers.
    List(Bytes, usize),
}

pub(super) struct Items {
    input: Input,
    /// Where the next item is, in messages of a chunk or in bytes of a list.
    at: usize,
    /// The bytes of input that are left. An empty message counts as one.
    unread: usize,
    gzip: Gzip,
    limits: Limits,
    /// The next item's place in the stream or list.
    index: u64,
    /// Whether the chunk was started before earlier ones had ended, and has answered nothing yet.
    /// If its first item reuses their tree, it stops, and the writer starts it again in its turn.
    pub(super) is_early: bool,
    pub(super) session: Session,
    /// The answers so far, as an `AnalyzeManyResponse`.
    answers: Vec<u8>,
    tally: Tally,
    /// What fails the whole call.
    failure: Option<Error>,
}

impl Items {
    pub(super) fn of_list(call: &Call, list: Bytes, leased: usize) -> Self {
        let mut items = Self::new(call, list.len(), Input::List(list, leased));
        // The whole list is compressed, and not its items.
        items.gzip = Gzip::default();
        items
    }

    /// `session` is what the earlier chunks left, or `None` for an early start.
    pub(super) fn of_chunk(call: &Call, chunk: &Arc<Chunk>, session: Option<Session>) -> Self {
        let len = chunk.messages.iter().map(|message| message.len().max(1)).sum();
        let (index, is_early) = (chunk.first_index, session.is_none());
        let items = Self::new(call, len, Input::Stream(chunk.clone()));
        Self { index, is_early, session: session.unwrap_or_default(), ..items }
    }

    fn new(call: &Call, unread: usize, input: Input) -> Self {
        Self {
            input,
            at: 0,
            unread,
            gzip: call.gzip,
            limits: call.shared.config.limits(),
            index: 0,
            is_early: false,
            session: Session::default(),
            answers: Vec::new(),
            tally: Tally::default(),
            failure: None,
        }
    }

    pub(super) fn is_done(&self) -> bool {
        self.unread == 0 || self.failure.is_some()
    }

    pub(super) fn take_answers(&mut self) -> Result<(Vec<u8>, Tally), Error> {
        match self.failure.take() {
            Some(failure) => Err(failure),
            None => Ok((mem::take(&mut self.answers), mem::take(&mut self.tally))),
        }
    }

    /// Fails the next item of a stream. That takes no lease: there may be none to be had.
    pub(super) fn refuse(&mut self, refusal: Error) {
        let Input::Stream(chunk) = &self.input else { unreachable!("a list fails as a whole") };
        self.pass_message(chunk.messages[self.at].len());
        // An item that was never read may have been meant to replace the tree.
        if refusal.kind() != Reason::ExceedsMemoryBudget {
            self.session = Session::default();
        }
        let answer = Some(Answer::Error(refusal.into()));
        let response = BatchAnalyzeResponse { id: String::new(), answer, index: Some(self.index) };
        prost::encoding::message::encode(RESPONSES, &response, &mut self.answers);
        self.count(&response);
    }

    /// The bytes that it must keep while it waits for memory. A stream sends its answers first.
    fn kept(&self) -> usize {
        match self.input {
            Input::Stream(_) => self.session.footprint(),
            Input::List(_, leased) => self.session.footprint() + leased + self.answers.capacity(),
        }
    }

    fn unsent(&self) -> usize {
        if matches!(self.input, Input::Stream(_)) { self.answers.capacity() } else { 0 }
    }

    fn pass_message(&mut self, len: usize) {
        self.at += 1;
        self.unread -= len.max(1);
    }

    /// Returns whether to go on.
    fn answer_next(&mut self, input: &Input, job: &mut Job) -> Result<bool, Error> {
        match input {
            Input::Stream(chunk) => match self.attempt(&chunk.messages[self.at], job) {
                Ok(true) => self.pass_message(chunk.messages[self.at].len()),
                Ok(false) => return Ok(false),
                Err(error) if error.kind() == Reason::Cancelled => return Err(error),
                Err(error) => self.refuse(error),
            },
            Input::List(list, _) => {
                self.at = match api::next_item(list, self.at)? {
                    None => list.len(),
                    Some(item) if self.attempt(&list[item.clone()], job)? => item.end,
                    Some(_) => return Ok(false),
                };
                self.unread = list.len() - self.at;
            }
        }
        Ok(true)
    }

    /// Returns whether the item was answered.
    fn attempt(&mut self, item: &[u8], job: &mut Job) -> Result<bool, Error> {
        job.unsent = self.unsent();
        let answered = job.attempt(item.len(), self.kept(), |job| self.answer(item, job));
        let is_answered = answered.unwrap_or(Ok(false))?;
        if is_answered && let Some(nodes) = job.tree_size.get() {
            self.tally.trees.add(nodes);
        }
        Ok(is_answered)
    }

    /// Inflates an item. If that does not fit beside the remembered tree, the tree is dropped.
    fn open<'a>(&mut self, item: &'a [u8], job: &Job) -> Result<Cow<'a, [u8]>, Error> {
        match self.gzip.open(item, job) {
            Err(error) if error.kind() == Reason::ExceedsMemoryBudget && self.kept() > 0 => {
                self.session = Session::default();
                job.release_above(0);
                self.gzip.open(item, job)
            }
            opened => opened,
        }
    }

    fn answer(&mut self, item: &[u8], job: &Job) -> Result<bool, Error> {
        let request = self.open(item, job)?;
        let is_list = matches!(self.input, Input::List(..));
        let mut limits = self.limits;
        if is_list {
            // So that the first answer always fits.
            limits.max_answer_size -= LIST_PREFIX;
        }
        let response = self.session.try_answer(&request, self.index, &limits, job)?;
        drop(request);
        if let Some(Answer::Error(error)) = &response.answer {
            if self.is_early && error.reason == Reason::NoTreeToReuse.name() {
                return Ok(false);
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
        Ok(true)
    }

    /// Adds the answer of `len` bytes that `write` adds, compressed if need be.
    fn push(
        &mut self,
        len: usize,
        write: impl FnOnce(&mut Vec<u8>),
        job: &Job,
    ) -> Result<(), Error> {
        if self.gzip.compresses(len) {
            job.reserve(len)?;
            let mut answer = Vec::with_capacity(len);
            write(&mut answer);
            let answer = self.gzip.close(answer.into(), job)?;
            self.begin_answer(answer.len(), job)?;
            self.answers.extend_from_slice(&answer);
        } else {
            self.begin_answer(len, job)?;
            write(&mut self.answers);
        }
        Ok(())
    }

    fn begin_answer(&mut self, len: usize, meter: &dyn Meter) -> Result<(), Error> {
        let wrapped = 1 + prost::length_delimiter_len(len) + len;
        let is_list = matches!(self.input, Input::List(..));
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
        self.tally.batch_items += 1;
        if let Some(Answer::Error(error)) = &response.answer {
            self.tally.refusals.push(error.reason.clone());
        }
        self.index += 1;
        self.is_early = false;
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

impl Task for Items {
    fn unread(&self) -> usize {
        self.unread
    }

    fn advance(&mut self, job: &mut Job) -> usize {
        let input = self.input.clone();
        let enough = match input {
            Input::Stream(_) => ANSWERS_TO_SEND,
            Input::List(..) => usize::MAX,
        };
        while !self.is_done() && self.answers.len() < enough && !job.has_had_its_turn() {
            match self.answer_next(&input, job) {
                Ok(true) => {}
                Ok(false) => break,
                Err(failure) => self.failure = Some(failure),
            }
        }
        self.kept() + self.unsent()
    }
}
