//! Answers a run of batch items in order: a part of a stream, or all of an `AnalyzeMany`.

use std::{borrow::Cow, mem, ops::Range};

use bytes::Bytes;
use prost::{Message, encoding::encode_varint};

use super::frames::{self, Framing};
use crate::{
    api::{self, Limits, Session, short},
    error::{Error, Reason},
    meter::{Meter, Unmetered, make_room},
    server::{
        metrics::Tally,
        scheduler::{Footprint, Job, Task},
    },
    v1::{BatchAnalyzeResponse, batch_analyze_response::Answer},
};

/// A stream sends its answers once it has this many bytes of them.
const ANSWERS_TO_SEND: usize = 128 << 10;
/// An answer as a struct is at most this many times as large as on the wire.
const STRUCT_BYTES_PER_WIRE_BYTE: usize = 16;
/// The key of `AnalyzeManyResponse.responses`, and the most that it and a length take up.
const RESPONSES_KEY: u8 = 0x0a;
const LIST_PREFIX: usize = 6;

/// How items and answers follow one another.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    /// In a stream's frames.
    Frames(Framing),
    /// As the repeated field of one message.
    List,
}

pub(super) struct Items {
    input: Bytes,
    at: usize,
    layout: Layout,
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
    /// With no session, it is a guess.
    pub(super) fn new(
        input: Bytes,
        layout: Layout,
        limits: Limits,
        index: u64,
        session: Option<Session>,
    ) -> Self {
        Self {
            input,
            at: 0,
            layout,
            limits,
            index,
            is_guessing: session.is_none(),
            session: session.unwrap_or_default(),
            answers: Vec::new(),
            tally: Tally::default(),
            failure: None,
        }
    }

    /// Whether it has answered nothing that it could without the items before it.
    pub(super) fn is_guessing(&self) -> bool {
        self.is_guessing
    }

    pub(super) fn is_done(&self) -> bool {
        self.unread() == 0 || self.failure.is_some()
    }

    /// The answers so far.
    pub(super) fn take_answers(&mut self) -> Result<(Vec<u8>, Tally), Error> {
        match self.failure.take() {
            Some(failure) => Err(failure),
            None => Ok((mem::take(&mut self.answers), mem::take(&mut self.tally))),
        }
    }

    /// Fails the next item of a stream, or stands in for one that was never read.
    pub(super) fn refuse(&mut self, refusal: Error) {
        self.at += frames::declared_len(&self.input[self.at..]).unwrap_or(0);
        self.push_refusal(refusal);
    }

    fn kept(&self) -> usize {
        self.session.footprint() + self.answers.capacity()
    }

    fn next_item(&self) -> Result<Option<Range<usize>>, Error> {
        match self.layout {
            Layout::Frames(_) => {
                Ok(frames::declared_len(&self.input[self.at..]).map(|len| self.at..self.at + len))
            }
            Layout::List => api::next_item(&self.input, self.at),
        }
    }

    /// Returns whether to go on.
    fn answer_next(&mut self, job: &mut Job) -> Result<bool, Error> {
        let Some(item) = self.next_item()? else {
            self.at = self.input.len();
            return Ok(false);
        };
        let footprint = Footprint { len: item.len(), input: self.input.len(), kept: self.kept() };
        match job.attempt(footprint, |job| self.answer(item.clone(), job)) {
            None | Some(Ok(Progress::NeedsEarlierItems)) => return Ok(false),
            Some(Ok(Progress::Answered)) => self.tally.tree(job.tree_size()),
            Some(Err(error)) => match self.layout {
                Layout::Frames(_) => self.push_refusal(error),
                Layout::List => return Err(error),
            },
        }
        self.at = item.end;
        Ok(true)
    }

    fn answer(&mut self, item: Range<usize>, job: &Job) -> Result<Progress, Error> {
        let item = &self.input[item];
        let mut limits = self.limits;
        let request = match self.layout {
            Layout::Frames(framing) => framing.open(item, job)?,
            Layout::List => {
                // So that the first answer always fits.
                limits.max_answer_size -= LIST_PREFIX;
                Cow::Borrowed(item)
            }
        };
        let response = self.session.try_answer(&request, self.index, &limits, job)?;
        drop(request);
        if let Some(Answer::Error(error)) = &response.answer {
            if self.is_guessing && error.reason == Reason::NoTreeToReuse.name() {
                return Ok(Progress::NeedsEarlierItems);
            }
            // An item that is not protobuf makes the message that holds it undecodable.
            if matches!(self.layout, Layout::List)
                && error.reason == Reason::MalformedMessage.name()
            {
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

    /// Adds the answer of `len` bytes that `write` adds.
    fn push(
        &mut self,
        len: usize,
        write: impl FnOnce(&mut Vec<u8>),
        meter: &dyn Meter,
    ) -> Result<(), Error> {
        match self.layout {
            Layout::Frames(framing) => framing.close(len, write, &mut self.answers, meter),
            Layout::List => {
                let wrapped = 1 + prost::length_delimiter_len(len) + len;
                if self.answers.len() + wrapped > self.limits.max_answer_size {
                    return Err(self.too_many_answers());
                }
                make_room(&mut self.answers, wrapped, meter)?;
                self.answers.push(RESPONSES_KEY);
                encode_varint(len as u64, &mut self.answers);
                write(&mut self.answers);
                Ok(())
            }
        }
    }

    /// Moves on to the next item, once this one's answer has been pushed.
    fn count(&mut self, response: &BatchAnalyzeResponse) {
        self.tally.item(match &response.answer {
            Some(Answer::Error(error)) => Some(&error.reason),
            _ => None,
        });
        self.index += 1;
        self.is_guessing = false;
    }

    /// It is short, and needs no lease: there may be no memory to be had.
    fn push_refusal(&mut self, refusal: Error) {
        let response = self.session.refuse(refusal, self.index);
        self.push(response.encoded_len(), |out| response.encode_raw(out), &Unmetered)
            .expect("frames have no limit");
        self.count(&response);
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
        self.input.len() - self.at
    }

    fn advance(&mut self, job: &mut Job) {
        let enough = match self.layout {
            Layout::Frames(_) => ANSWERS_TO_SEND,
            Layout::List => usize::MAX,
        };
        while self.answers.len() < enough && !job.has_had_its_turn() {
            match self.answer_next(job) {
                Ok(true) => {}
                Ok(false) => break,
                Err(failure) => {
                    self.failure = Some(failure);
                    break;
                }
            }
        }
        job.keep(self.session.footprint_once_reused() + self.answers.capacity());
    }
}
