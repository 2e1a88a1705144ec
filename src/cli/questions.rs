//! Cuts a batch file into its questions, without ever holding the file.
//!
//! That much must happen in order, and is quick. Any thread can then make a [`Ticket`] of an [`Entry`].

mod json_case;
mod keys;
mod lines;
mod plain_case;
mod ticket;

use std::io::{BufRead, BufReader, Read};

use anyhow::Result;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use self::lines::Lines;
pub(super) use self::{lines::Entry, ticket::Ticket};
use crate::error::{Error, Reason};

/// Enough lines to be worth handing to another thread.
const READ_SIZE: usize = 32 << 10;

/// Yields what it has whenever the input at hand runs out, so that a caller who waits for each
/// answer gets it.
pub(super) struct Questions<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    /// The last byte of the last read.
    last: u8,
    lines: Lines,
    has_ended: bool,
}

impl<R: Read> Questions<R> {
    pub(super) fn new(input: R) -> Self {
        // UTF-8 passes through unchecked, so that a damaged line fails alone.
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
        let input = BufReader::with_capacity(READ_SIZE, text);
        Self { input, last: 0, lines: Lines::default(), has_ended: false }
    }

    fn read(&mut self) -> Result<Vec<Entry>> {
        let (bytes, mut start) = (self.input.fill_buf()?, 0);
        for end in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let before = bytes[..end].last().unwrap_or(&self.last);
            if [*before, bytes[end]] != *b"\r\n" {
                self.lines.extend(&bytes[start..end]);
                self.lines.end_line()?;
            }
            start = end + 1;
        }
        self.lines.extend(&bytes[start..]);
        if let Some(&last) = bytes.last() {
            self.last = last;
        } else {
            self.has_ended = true;
            self.lines.end_line()?;
            self.lines.close_case();
        }
        let length = bytes.len();
        self.input.consume(length);
        Ok(self.lines.take())
    }
}

impl<R: Read> Iterator for Questions<R> {
    type Item = Result<Vec<Entry>>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_ended {
            match self.read() {
                Ok(entries) if entries.is_empty() => {}
                read => return Some(read),
            }
        }
        None
    }
}

fn malformed(message: String) -> Error {
    Error::new(Reason::MalformedMessage, "", message)
}

/// Panics unless `bytes` read the same when a pipe cuts them at `cut`. Counts their good questions.
#[cfg(any(test, fuzzing))]
pub(crate) fn check(bytes: &[u8], cut: usize) -> usize {
    fn read_all(input: impl Read) -> Result<Vec<Entry>> {
        Ok(Questions::new(input).collect::<Result<Vec<_>>>()?.concat())
    }

    let (head, tail) = bytes.split_at(cut);
    let (whole, piped) = (read_all(bytes).ok(), read_all(head.chain(tail)).ok());
    assert_eq!(piped, whole, "{bytes:?}");
    let whole = whole.unwrap_or_default();
    assert!(whole.is_sorted_by(|a, b| a.line < b.line), "{bytes:?}");
    whole.iter().filter(|entry| Ticket::of(entry, &["x".into()]).fault.is_none()).count()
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
