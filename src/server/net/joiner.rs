//! Joins each stream's small DATA frames, while h2 has no slots for them.
//!
//! To stop reading instead would leave the client's window updates unread behind them. Then no answer
//! could leave, and no slot would ever be freed.

use std::{
    collections::{HashMap, VecDeque},
    io::{ErrorKind, Read, Result},
    mem,
    pin::Pin,
    task::{Context, Poll, ready},
};

use tokio::io::{AsyncRead, ReadBuf};

use super::frame::{DATA, HEADER_LEN, Header, SMALL_FRAME, WINDOW_UPDATE};

#[derive(Default)]
pub(super) struct Joiner {
    /// What has come of the next frame.
    partial: Vec<u8>,
    /// For each stream, the data that does not yet make a large frame.
    tails: HashMap<u32, Vec<u8>>,
    /// What h2 is to read next.
    output: VecDeque<u8>,
}

impl Joiner {
    pub(super) fn holds_input(&self) -> bool {
        !self.partial.is_empty() || !self.tails.is_empty()
    }

    pub(super) fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    pub(super) fn tails(&self) -> usize {
        self.tails.len()
    }

    pub(super) fn take_output(&mut self, buffer: &mut ReadBuf) -> Result<()> {
        let most = self.output.len().min(buffer.remaining());
        let len = self.output.read(buffer.initialize_unfilled_to(most))?;
        buffer.advance(len);
        Ok(())
    }

    /// Puts out all the input that it holds.
    pub(super) fn release(&mut self) {
        for (stream, data) in mem::take(&mut self.tails) {
            self.put_out(stream, data);
        }
        self.output.extend(self.partial.drain(..));
    }

    /// Takes in the next frame of `input`. If that is not one to join, it takes only the header, and
    /// the caller must read the payload before it calls again.
    pub(super) fn poll_frame(
        &mut self,
        mut input: Pin<&mut impl AsyncRead>,
        context: &mut Context,
    ) -> Poll<Result<()>> {
        let header = ready!(self.poll_fill(input.as_mut(), context, HEADER_LEN))?;
        let Header { len, kind, flags, stream } = header;
        if header.is_small_data() && flags == 0 {
            ready!(self.poll_fill(input, context, HEADER_LEN + len))?;
            let tail = self.tails.entry(stream).or_default();
            tail.extend(&self.partial[HEADER_LEN..]);
            if !SMALL_FRAME.contains(&tail.len()) {
                self.end_tail(stream);
            }
        } else {
            if kind != WINDOW_UPDATE {
                self.end_tail(stream);
            }
            self.output.extend(&self.partial);
        }
        self.partial.clear();
        Poll::Ready(Ok(()))
    }

    /// Reads until `len` bytes of the frame have come, and returns its header.
    fn poll_fill(
        &mut self,
        mut input: Pin<&mut impl AsyncRead>,
        context: &mut Context,
        len: usize,
    ) -> Poll<Result<Header>> {
        let mut bytes = [0; SMALL_FRAME.end];
        while self.partial.len() < len {
            let mut buffer = ReadBuf::new(&mut bytes[..len - self.partial.len()]);
            ready!(input.as_mut().poll_read(context, &mut buffer))?;
            if buffer.filled().is_empty() {
                return Poll::Ready(Err(ErrorKind::UnexpectedEof.into()));
            }
            self.partial.extend(buffer.filled());
        }
        Poll::Ready(Ok(Header::from_bytes(std::array::from_fn(|index| self.partial[index]))))
    }

    fn end_tail(&mut self, stream: u32) {
        if let Some(data) = self.tails.remove(&stream) {
            self.put_out(stream, data);
        }
    }

    fn put_out(&mut self, stream: u32, data: Vec<u8>) {
        self.output.extend(Header { len: data.len(), kind: DATA, flags: 0, stream }.to_bytes());
        self.output.extend(data);
    }
}

#[cfg(test)]
mod tests {
    use std::task::Waker;

    use super::*;

    #[test]
    fn a_stream_keeps_its_order_and_only_window_updates_overtake_it() {
        const END_STREAM: u8 = 1;
        let frame = |kind, flags, stream, data: &[u8]| {
            [&Header { len: data.len(), kind, flags, stream }.to_bytes(), data].concat()
        };
        let data = |stream, data: &[u8]| frame(DATA, 0, stream, data);
        let (update, end) = (frame(WINDOW_UPDATE, 0, 1, &[]), frame(DATA, END_STREAM, 1, &[]));
        let input = [
            data(1, b"a"),
            data(3, &[7; 1000]),
            data(1 | 1 << 31, b"b"),
            update.clone(),
            data(3, &[7; 24]),
            data(3, b"c"),
            end.clone(),
        ];
        let (bytes, mut joiner) = (input.concat(), Joiner::default());
        let (mut bytes, mut context) = (&bytes[..], Context::from_waker(Waker::noop()));
        for _ in &input {
            let poll = joiner.poll_frame(Pin::new(&mut bytes), &mut context);
            assert!(matches!(poll, Poll::Ready(Ok(()))));
        }
        joiner.release();
        let output = [update, data(3, &[7; 1024]), data(1, b"ab"), end, data(3, b"c")];
        assert_eq!(joiner.output, output.concat());
    }
}
