//! A request's body as tonic sees it: a message gets through only once it has a lease.
//!
//! Left alone, tonic would reserve any length that a caller declares, and run gzip on the I/O
//! thread. So the gate reads each message's prefix first, and clears its flag of compression.

use std::{mem, sync::atomic::Ordering::Relaxed};

use bytes::Bytes;
use futures_util::stream;
use http_body::Frame;
use http_body_util::StreamBody;
use tonic::body::Body;

use super::{
    budget::FREE,
    call::{Route, Upload, is_gzip, refusals::malformed},
};
use crate::error::Error;

/// What comes before each message in gRPC: 1 if it is compressed or else 0, and then its length.
const PREFIX: usize = 5;

pub(super) fn gate(upload: Upload) -> Body {
    let is_stream = matches!(upload.call.route, Route::Stream(_));
    let gate = Gate { upload, is_stream, has_begun: false, data: Bytes::new(), rest_of_message: 0 };
    Body::new(StreamBody::new(stream::try_unfold(gate, async |mut gate| match gate.next().await {
        Ok(data) => Ok(data.map(|data| (Frame::data(data), gate))),
        Err(error) => {
            let foreign = gate.upload.foreign_error.take();
            Err(foreign.unwrap_or_else(|| gate.upload.call.refuse(error)))
        }
    })))
}

struct Gate {
    upload: Upload,
    is_stream: bool,
    has_begun: bool,
    /// What has arrived, and has not been let through.
    data: Bytes,
    rest_of_message: usize,
}

impl Gate {
    /// Some whole small messages, or a prefix, or a part of one message.
    async fn next(&mut self) -> Result<Option<Bytes>, Error> {
        let data = if self.rest_of_message > 0 {
            let part = self.take(self.rest_of_message).await?;
            self.rest_of_message -= part.len();
            part
        } else if !self.has_another().await? {
            return Ok(None);
        } else if let len @ 1.. = self.small_messages() {
            self.data.split_to(len)
        } else {
            self.admit_message().await?
        };
        self.upload.call.is_arriving.store(self.rest_of_message > 0, Relaxed);
        Ok(Some(data))
    }

    /// Whether another message begins.
    async fn has_another(&mut self) -> Result<bool, Error> {
        if self.data.is_empty() {
            // Between its messages a stream may be waiting for answers, so `batch` times that pause.
            let upload = &mut self.upload;
            let data = if self.is_stream { upload.next().await } else { upload.next_soon().await };
            self.data = data?.unwrap_or_default();
        }
        match (mem::replace(&mut self.has_begun, true), !self.data.is_empty()) {
            (false, false) if !self.is_stream => Err(malformed("has no message")),
            (true, true) if !self.is_stream => Err(malformed("has more than one message")),
            (_, has_another) => Ok(has_another),
        }
    }

    /// The length of the whole plain messages at the front, as far as they need no lease.
    fn small_messages(&self) -> usize {
        let most = FREE.min(self.upload.call.shared.config.max_message_size);
        let (data, mut end) = (&self.data[..self.data.len().min(most)], 0);
        while let Some((0, len)) = read_prefix(&data[end..])
            && len <= data.len() - end - PREFIX
        {
            end += PREFIX + len;
            if !self.is_stream {
                break;
            }
        }
        end
    }

    /// Returns the next message's prefix, once the message has its lease.
    async fn admit_message(&mut self) -> Result<Bytes, Error> {
        self.upload.begin_message();
        let mut prefix = Vec::with_capacity(PREFIX);
        let (flag, len) = loop {
            prefix.extend_from_slice(&self.take(PREFIX - prefix.len()).await?);
            if let Some(flag_and_len) = read_prefix(&prefix) {
                break flag_and_len;
            }
        };
        if flag > u8::from(self.upload.call.gzip.reads) {
            let fault = format!("has compression flag {flag}, which grpc-encoding rules out");
            return Err(malformed(&fault));
        }
        self.upload.admit(len).await?;
        self.rest_of_message = len;
        prefix[0] = 0;
        Ok(prefix.into())
    }

    /// Up to `most` bytes of a message that has begun.
    async fn take(&mut self, most: usize) -> Result<Bytes, Error> {
        if self.data.is_empty() {
            let data = self.upload.next_soon().await?;
            self.data = data.ok_or_else(|| malformed("ends in the middle of a message"))?;
        }
        Ok(self.data.split_to(most.min(self.data.len())))
    }
}

fn read_prefix(bytes: &[u8]) -> Option<(u8, usize)> {
    let [flag, len @ ..] = *bytes.first_chunk::<PREFIX>()?;
    Some((flag, u32::from_be_bytes(len) as usize))
}

/// On the way out, sets the flag of each message that a worker has compressed.
pub(crate) fn mark_compressed(messages: &[u8]) -> Bytes {
    let mut marked = messages.to_vec();
    let mut rest = &mut marked[..];
    while let Some((_, len)) = read_prefix(rest)
        && let Some(message) = rest.split_off_mut(..len.saturating_add(PREFIX))
    {
        message[0] = is_gzip(&message[PREFIX..]).into();
    }
    marked.into()
}
