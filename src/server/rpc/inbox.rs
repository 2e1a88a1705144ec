//! Cuts a request's body into messages, leasing memory before it allocates.
//!
//! tonic's server would allocate whatever length a prefix declares, inflate on the I/O thread, and
//! keep a stream's largest buffer to its end. So bodies are read here.

use std::{mem, sync::Arc};

use bytes::Bytes;

use super::{
    body::Body,
    call::Call,
    frames::{self, PREFIX},
    refusals::{check_size, malformed},
};
use crate::{
    error::Error,
    server::{net::STREAM_WINDOW, scheduler::Lease},
};

/// How much may be read with no lease but the call's own. A caller who declares much and sends less
/// than this holds nothing.
pub(super) const HEAD: usize = 16 << 10;
/// The most bytes of a stream's small messages that are handed on together.
pub(super) const PARCEL: usize = 128 << 10;

/// One message, or several whole frames, and the lease that covers them.
pub(super) struct Parcel {
    pub(super) bytes: Bytes,
    pub(super) lease: Lease,
}

/// What has arrived of a body in frames.
pub(super) enum Arrived {
    Frames(Parcel),
    /// The start of a frame of this length, which must be admitted or skipped.
    Large(usize),
    /// No whole frame yet.
    Nothing,
    End,
}

pub(super) struct Inbox {
    pub(super) body: Body,
    call: Arc<Call>,
    /// The largest message.
    limit: usize,
    buffer: Vec<u8>,
    /// Covers the buffer where that is longer than `HEAD`.
    lease: Lease,
    /// How much of a refused message is yet to be passed over.
    skip: usize,
}

impl Inbox {
    pub(super) fn new(call: &Arc<Call>, body: Body, limit: usize) -> Self {
        let lease = call.permit.lease();
        Self { body, call: call.clone(), limit, buffer: Vec::new(), lease, skip: 0 }
    }

    /// The one frame of a unary gRPC call.
    pub(super) async fn only_frame(mut self) -> Result<Parcel, Error> {
        let wrong_count = || malformed("must be exactly one message");
        let parcel = loop {
            match self.gather(0)? {
                Arrived::Frames(parcel) => break parcel,
                Arrived::Large(len) => self.admit(len, STREAM_WINDOW).await?,
                Arrived::Nothing => self.wait().await?,
                Arrived::End => return Err(wrong_count()),
            }
        };
        if !self.body.has_more() && self.body.is_open() {
            self.body.wait(0).await?;
            self.body.stop_pacing();
        }
        let is_alone = frames::declared_len(&parcel.bytes) == Some(parcel.bytes.len());
        if is_alone && self.buffer.is_empty() && self.body.is_over()? {
            Ok(parcel)
        } else {
            Err(wrong_count())
        }
    }

    /// A whole body with no framing, whose length may be known.
    pub(super) async fn everything(mut self) -> Result<Parcel, Error> {
        let declared = self.body.declared_len();
        check_size(declared.unwrap_or(0), self.limit)?;
        self.call.permit.check(declared.unwrap_or(0))?;
        loop {
            self.fill(self.room());
            check_size(self.buffer.len(), self.limit)?;
            if !self.body.has_more() {
                if self.body.is_over()? {
                    // Room that was never written to takes no memory.
                    self.lease.shrink(self.buffer.len());
                    return Ok(self.hand_over(self.buffer.len()));
                }
                self.body.wait(self.room()).await?;
            } else if self.buffer.len() == self.room() {
                let doubled = (2 * self.room()).min(self.limit.saturating_add(1));
                let len = declared.unwrap_or(doubled);
                // The buffer is copied as it grows.
                let mut copied = self.call.permit.lease();
                let copied_len = self.lease.bytes();
                self.body.stop_pacing();
                self.call.wait(copied.grow(copied_len, STREAM_WINDOW)).await?;
                self.admit(len, STREAM_WINDOW).await?;
            }
        }
    }

    /// Takes in what has arrived, without waiting. Small frames are gathered up to `most` bytes where
    /// there is room for that, and otherwise up to `HEAD`.
    pub(super) fn gather(&mut self, most: usize) -> Result<Arrived, Error> {
        while self.skip > 0 && self.body.has_more() {
            self.skip -= self.body.take(self.skip).len();
        }
        let mut whole = 0;
        while self.skip == 0 {
            // What follows the whole frames stays behind, and must need no lease there.
            let end = if whole == 0 { self.room() } else { self.room().min(whole + HEAD) };
            let filled = self.fill(end);
            let frames = frames::split(&self.buffer[whole..]).map(<[u8]>::len);
            let more: usize = frames.take_while(|len| len - PREFIX <= self.limit).sum();
            whole += more;
            let is_full = self.buffer.len() == self.room();
            if is_full && whole > 0 && most > self.room() && self.lease.try_grow(most) {
                self.buffer.reserve_exact(most - self.buffer.len());
            } else if filled == 0 && more == 0 {
                break;
            }
        }
        if whole > 0 {
            return Ok(Arrived::Frames(self.hand_over(whole)));
        }
        if let Some(len) = frames::declared_len(&self.buffer) {
            check_size(len - PREFIX, self.limit)?;
            let is_hopeless = self.call.permit.check(len).is_err();
            if self.buffer.len() == self.room() || is_hopeless {
                return Ok(Arrived::Large(len));
            }
        }
        match (self.body.is_over()?, self.is_between_frames()) {
            (false, _) => Ok(Arrived::Nothing),
            (true, true) => Ok(Arrived::End),
            (true, false) => Err(malformed("ended in the middle of a message")),
        }
    }

    pub(super) fn is_between_frames(&self) -> bool {
        self.buffer.is_empty() && self.skip == 0
    }

    /// Waits for more of the frame that has begun, or that is due.
    pub(super) async fn wait(&mut self) -> Result<(), Error> {
        self.body.wait(self.lease.bytes()).await
    }

    /// Waits for room for the message that has begun. `buffer` is what may pile up meanwhile.
    pub(super) async fn admit(&mut self, len: usize, buffer: usize) -> Result<(), Error> {
        self.body.stop_pacing();
        self.call.wait(self.lease.admit(len, buffer)).await?;
        self.buffer.reserve_exact(len - self.buffer.len());
        Ok(())
    }

    /// Like `admit`, where that takes no waiting.
    pub(super) fn try_admit(&mut self, len: usize) -> bool {
        let is_admitted = self.lease.try_grow(len);
        if is_admitted {
            self.buffer.reserve_exact(len - self.buffer.len());
        }
        is_admitted
    }

    /// Passes over the frame that has begun, so that the stream can go on after it.
    pub(super) fn skip(&mut self, len: usize) {
        self.skip = len - mem::take(&mut self.buffer).len();
        self.lease.shrink(0);
    }

    fn room(&self) -> usize {
        self.lease.bytes().max(HEAD)
    }

    /// Moves what has arrived into the buffer, until that holds `len` bytes. Returns how much.
    fn fill(&mut self, len: usize) -> usize {
        let before = self.buffer.len();
        while self.buffer.len() < len && self.body.has_more() {
            let piece = self.body.take(len - self.buffer.len());
            if self.buffer.capacity() - self.buffer.len() < piece.len() {
                let capacity = (2 * self.buffer.len() + piece.len()).min(self.room());
                self.buffer.reserve_exact(capacity - self.buffer.len());
            }
            self.buffer.extend_from_slice(&piece);
        }
        self.buffer.len() - before
    }

    fn hand_over(&mut self, len: usize) -> Parcel {
        self.body.stop_pacing();
        let rest = self.buffer.split_off(len);
        let bytes = mem::replace(&mut self.buffer, rest).into();
        Parcel { bytes, lease: self.lease.split(usize::MAX) }
    }
}
