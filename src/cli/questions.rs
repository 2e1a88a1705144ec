//! Cuts a batch file into its questions, without ever holding the file.
//!
//! That much must happen in order, and is quick. Any thread can then make a [`Ticket`] of an [`Entry`].

mod json_case;
mod keys;
mod lines;
mod plain_case;
mod ticket;

use std::{
    io::{BufRead, BufReader, Read},
    mem,
};

use anyhow::{Result, bail};
use encoding_rs::{Decoder, UTF_8};

use self::lines::Lines;
pub(super) use self::{keys::Keys, lines::Entry, ticket::Ticket};
use crate::error::{Error, Reason};

/// Enough lines to be worth handing to another thread.
const READ_SIZE: usize = 32 << 10;

/// Yields what it has whenever the input at hand runs out, so that a caller who waits for each
/// answer gets it.
pub(super) struct Questions<R> {
    input: BufReader<R>,
    decoder: Utf8,
    /// What has been read of the next line. Every line ends with `\n` here.
    text: Vec<u8>,
    is_after_return: bool,
    lines: Lines,
    has_started: bool,
    has_ended: bool,
}

impl<R: Read> Questions<R> {
    pub(super) fn new(input: R) -> Self {
        Self {
            input: BufReader::with_capacity(READ_SIZE, input),
            decoder: Utf8::default(),
            text: Vec::new(),
            is_after_return: false,
            lines: Lines::default(),
            has_started: false,
            has_ended: false,
        }
    }

    fn read(&mut self) -> Result<Vec<Entry>> {
        let (bytes, seen) = (self.input.fill_buf()?, self.text.len());
        let length = bytes.len();
        self.decoder.append(bytes, &mut self.text);
        self.input.consume(length);
        if !mem::replace(&mut self.has_started, true) {
            refuse_binary(&self.text)?;
        }
        self.unify_line_ends(seen);

        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &self.text[seen..]) {
            self.lines.add(&self.text[start..seen + end])?;
            start = seen + end + 1;
        }
        self.text.drain(..start);
        if length == 0 {
            self.has_ended = true;
            self.lines.add(&self.text)?;
            self.lines.close_case();
        }
        Ok(self.lines.take())
    }

    fn unify_line_ends(&mut self, from: usize) {
        if !self.is_after_return && memchr::memchr(b'\r', &self.text[from..]).is_none() {
            return;
        }
        for byte in self.text.split_off(from) {
            if !(self.is_after_return && byte == b'\n') {
                self.text.push(if byte == b'\r' { b'\n' } else { byte });
            }
            self.is_after_return = byte == b'\r';
        }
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

/// One byte in ten of compressed data is a control character. A damaged line among good ones has
/// too few to count, and fails alone.
fn refuse_binary(start: &[u8]) -> Result<()> {
    let controls = start.iter().filter(|it| it.is_ascii_control() && !it.is_ascii_whitespace());
    if controls.count() <= 1 + start.len() / 32 || start.starts_with(b"{\"") {
        return Ok(());
    }
    match infer::get(start).map(|kind| kind.extension()) {
        Some("gz") => bail!("it is gzip, not text: end its name with .gz, or pipe it through zcat"),
        Some(kind) => bail!("it is a {kind} file, not text: give a question on each line"),
        None => bail!("it is not text: give a question on each line, in UTF-8"),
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
    // Whether it is text at all is judged by the first read.
    let (Ok(whole), Ok(piped)) = (read_all(bytes), read_all(head.chain(tail))) else { return 0 };
    assert_eq!(piped, whole, "{bytes:?}");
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
