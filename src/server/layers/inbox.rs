//! The request's body as tonic gets it: plain frames, each held back until it has its lease.
//!
//! On a stream, each [`Arrival`] ends in an empty frame. That stands in for an item that is refused
//! unread, and makes tonic let go of a buffer that it would otherwise keep to the stream's end.

use std::{collections::VecDeque, future::poll_fn, mem, sync::Arc, task::Poll};

use bytes::Bytes;
use futures_util::stream;
use http_body::Frame;
use http_body_util::StreamBody;
use tonic::Status;

use super::{
    frames::{self, PREFIX},
    handover::{Arrival, Chunk, Handover},
};
use crate::{
    error::Error,
    server::{
        call::{
            Body, HEAD, Message,
            refusals::{check_size, malformed},
        },
        scheduler::Lease,
    },
};

/// Shorter messages count as this long, so that the list of a chunk's is smaller than its bytes.
const LEAST_LEN: usize = size_of::<Message>();

pub(super) struct Inbox {
    body: Body,
    handover: Arc<Handover>,
    stage: Stage,
    /// The start of the next frames.
    buffer: Vec<u8>,
    /// Covers what is being passed on, where that is more than `HEAD`.
    lease: Lease,
    for_tonic: VecDeque<Bytes>,
}

enum Stage {
    /// Small frames, or the start of a large one.
    Gathering,
    /// The handler knows of a large frame of this length.
    Announced(usize),
    /// This much is left of a large frame. It has its flag if it is passed on, and none if skipped.
    Within(usize, Option<u8>),
    /// A unary call has had its message.
    Ending,
    Ended,
}

impl Inbox {
    pub(super) fn new(body: Body, handover: Arc<Handover>) -> Self {
        let (lease, stage) = (handover.call.permit.lease(), Stage::Gathering);
        Self { body, handover, stage, buffer: Vec::new(), lease, for_tonic: VecDeque::new() }
    }

    pub(super) fn into_body(self) -> tonic::body::Body {
        let frames = stream::try_unfold(Box::new(self), async |mut inbox| {
            let bytes = inbox.next().await?;
            Ok::<_, Status>(bytes.map(|bytes| (Frame::data(bytes), inbox)))
        });
        tonic::body::Body::new(StreamBody::new(frames))
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Status> {
        while self.for_tonic.is_empty() {
            let step = match self.stage {
                Stage::Gathering => self.gather().await,
                Stage::Announced(len) => self.admit(len).await,
                Stage::Within(left, flag) => self.read_on(left, flag).await,
                Stage::Ending => self.expect_end().await,
                Stage::Ended => return Ok(None),
            };
            if let Err(error) = step {
                handler_is_free(&self.handover).await;
                self.handover.announce(Err(error));
                return Err(Status::aborted("the request was not admitted"));
            }
        }
        Ok(self.for_tonic.pop_front())
    }

    async fn gather(&mut self) -> Result<(), Error> {
        if self.pass_small_frames() {
            return Ok(());
        }
        if let Some(len) = frames::declared_len(&self.buffer) {
            check_size(len - PREFIX, self.handover.gzip.limit)?;
            // A caller who declares much and sends little holds nothing.
            let is_hopeless = self.handover.call.permit.check(len).is_err();
            if len > HEAD && (self.body.fill(&mut self.buffer, HEAD) || is_hopeless) {
                self.begin_large(len).await;
                return Ok(());
            }
        }
        if !self.buffer.is_empty() || !self.body.is_over()? {
            return self.wait().await;
        }
        if !self.is_stream() {
            return Err(wrong_count());
        }
        handler_is_free(&self.handover).await;
        self.stage = Stage::Ended;
        Ok(())
    }

    /// Passes on the small frames that have arrived whole. Returns whether there were any.
    fn pass_small_frames(&mut self) -> bool {
        let longest = HEAD.min(self.handover.gzip.limit.saturating_add(PREFIX));
        let (mut messages, mut is_full) = (Vec::new(), false);
        let (mut end, mut counted, mut widest) = (0, 0, 0);
        while (messages.is_empty() || self.is_stream())
            && self.has_arrived(end, PREFIX)
            && let Some(len) = frames::declared_len(&self.buffer[end..])
            && len <= longest
        {
            counted += len.max(LEAST_LEN);
            is_full = counted > HEAD && !self.lease_chunk(counted);
            if is_full || !self.has_arrived(end, len) {
                break;
            }
            messages.push(Message { flag: mem::take(&mut self.buffer[end]), bytes: Bytes::new() });
            end += len;
            widest = widest.max(len);
        }
        if messages.is_empty() {
            return false;
        }
        self.give_buffer(end, widest);
        self.hand_over(messages, is_full);
        true
    }

    /// Gives tonic the frames before `end`, of which none is longer than `widest`.
    ///
    /// tonic takes them over as its buffer. It would copy that unless there is room for any one of
    /// them again, and would keep it for as long as any room is left. So a frame of filler takes that.
    fn give_buffer(&mut self, end: usize, widest: usize) {
        static FILLER: [u8; HEAD] = [0; _];
        let rest = self.buffer.split_off(end);
        let mut buffer = mem::replace(&mut self.buffer, rest);
        buffer.reserve_exact(PREFIX + widest);
        buffer.shrink_to(end + PREFIX + widest);
        self.for_tonic.push_back(buffer.into());
        if self.is_stream() {
            self.for_tonic.extend([frames::prefix(widest), FILLER[..widest].into()]);
        }
    }

    /// Whether the buffer has `len` bytes from `start`. It reads no more than `HEAD` past `start`.
    fn has_arrived(&mut self, start: usize, len: usize) -> bool {
        if self.buffer.len() < start + len {
            self.body.fill(&mut self.buffer, start + HEAD);
        }
        self.buffer.len() >= start + len
    }

    /// Whether a chunk of `len` bytes, and the list of its messages, can be had without waiting.
    fn lease_chunk(&mut self, len: usize) -> bool {
        let most = self.handover.call.permit.shares().chunk();
        if self.lease.bytes() == 0
            && self.handover.room_ahead().is_none_or(|room| room >= 2 * most)
            && self.lease.try_grow(2 * most)
        {
            self.buffer.reserve_exact(most + HEAD - self.buffer.len());
        }
        self.lease.bytes() > 0 && len <= most
    }

    async fn begin_large(&mut self, len: usize) {
        self.body.stop_pacing();
        if self.handover.room_ahead().is_some_and(|room| len <= room) && self.lease.try_grow(len) {
            return self.begin_passing(len);
        }
        handler_is_free(&self.handover).await;
        self.stage = Stage::Announced(len);
        if self.is_stream() {
            self.announce(Arrival::Large(len));
        }
    }

    async fn admit(&mut self, len: usize) -> Result<(), Error> {
        let buffer = self.body.may_pile_up();
        match self.handover.call.wait(self.lease.admit(len, buffer)).await {
            Ok(()) => self.begin_passing(len),
            Err(refusal) if self.is_stream() => {
                self.stage = Stage::Within(len - mem::take(&mut self.buffer).len(), None);
                self.announce(Arrival::Refused(refusal));
            }
            Err(refusal) => return Err(refusal),
        }
        Ok(())
    }

    fn begin_passing(&mut self, len: usize) {
        let flag = mem::take(&mut self.buffer[0]);
        self.stage = Stage::Within(len - self.buffer.len(), Some(flag));
        // Given the prefix alone, tonic reserves just the message's length.
        let mut start = Bytes::from(mem::take(&mut self.buffer));
        self.for_tonic.extend([start.split_to(PREFIX), start]);
    }

    async fn read_on(&mut self, left: usize, flag: Option<u8>) -> Result<(), Error> {
        let bytes = self.body.take(left);
        if bytes.is_empty() {
            return self.wait().await;
        }
        let left = left - bytes.len();
        self.stage = if left == 0 { Stage::Gathering } else { Stage::Within(left, flag) };
        let Some(flag) = flag else { return Ok(()) };
        self.for_tonic.push_back(bytes);
        if left == 0 {
            self.hand_over(vec![Message { flag, bytes: Bytes::new() }], false);
        }
        Ok(())
    }

    async fn expect_end(&mut self) -> Result<(), Error> {
        if !self.buffer.is_empty() || self.body.has_more() {
            return Err(wrong_count());
        }
        if !self.body.is_over()? {
            return self.body.wait(0).await;
        }
        self.body.stop_pacing();
        self.stage = Stage::Ended;
        Ok(())
    }

    /// Waits for more bytes. The caller's pace and idleness count only once the handler is free.
    async fn wait(&mut self) -> Result<(), Error> {
        if self.body.is_over()? {
            return Err(malformed("ended in the middle of a message"));
        }
        tokio::select! {
            biased;
            () = handler_is_free(&self.handover) => {}
            () = self.body.arrival() => return Ok(()),
        }
        let is_between_frames = matches!(self.stage, Stage::Gathering) && self.buffer.is_empty();
        if is_between_frames && self.is_stream() {
            self.body.rest().await
        } else {
            self.body.wait(self.lease.bytes()).await
        }
    }

    fn hand_over(&mut self, messages: Vec<Message>, is_full: bool) {
        self.body.stop_pacing();
        self.stage = if self.is_stream() { Stage::Gathering } else { Stage::Ending };
        let lease = self.lease.split(usize::MAX);
        self.announce(Arrival::Chunk(Chunk { messages, lease, is_full }));
    }

    fn announce(&mut self, arrival: Arrival) {
        self.handover.announce(Ok(arrival));
        if self.is_stream() {
            self.for_tonic.push_back(frames::prefix(0));
        }
    }

    fn is_stream(&self) -> bool {
        self.handover.call.route.takes_stream()
    }
}

/// Returns once the handler has answered all that it was given, and so holds nothing that it would
/// give back for the next message. It needs no waker, since the handler then asks again.
async fn handler_is_free(handover: &Handover) {
    poll_fn(|_| if handover.room_ahead().is_none() { Poll::Ready(()) } else { Poll::Pending }).await
}

fn wrong_count() -> Error {
    malformed("must be exactly one message")
}
