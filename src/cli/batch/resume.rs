//! `--resume`: passes over the questions whose rows an earlier run has written.
//!
//! The output file is the only record. Its rows are counted off against the questions, and a row
//! that a kill has cut short is dropped. Nothing is changed until the file has proved to be this run's.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    mem,
};

use anyhow::{Result, ensure};

use super::{
    chunk::Chunk,
    layout::{COLUMNS, Format, Layout},
    rows::{self, RowWriter, Tally},
};
use crate::{
    api::{Kind, Limits, Session},
    cli::questions::{Entry, Keys, Ticket},
    meter::Unmetered,
    v1::batch_analyze_response::Answer,
};

/// The columns that say which question a row is for. Kept keys do too.
const LABELS: [&str; 4] = ["index", "line", "id", "question"];
/// Rows are compared with their questions for this many bytes of those, and then for one in so many.
const FIRST_COMPARED: usize = 1 << 20;
const COMPARED_ONE_IN: usize = 128;

/// Cuts `file` back to its whole rows. Returns their count, and what is left of the last chunk read.
pub(super) fn skip_answered(
    file: &File,
    chunks: &mut impl Iterator<Item = Result<Chunk>>,
    layout: &Layout,
) -> Result<(Tally, Option<Chunk>)> {
    let (mut earlier, mut rest) = (Earlier::open(file, layout)?, None);
    for chunk in chunks {
        let mut chunk = chunk?;
        let answered = earlier.count_off(&chunk.entries)?;
        if answered < chunk.entries.len() {
            rest = Some(chunk.split_off(answered, layout));
            break;
        }
    }
    ensure!(
        rest.is_some() || earlier.next.is_empty(),
        foreign("it has more rows than there are questions")
    );
    file.set_len(earlier.length)?;
    Ok((earlier.tally, rest))
}

fn foreign(evidence: &str) -> String {
    format!(
        "--resume found another run's output, as {evidence}. Give that run's input, \
         --output-format and --keep, or leave --resume out to replace it"
    )
}

/// The rows of the earlier run.
struct Earlier<'a> {
    file: BufReader<&'a File>,
    layout: &'a Layout,
    /// The row that is to be counted next, and whether it has its end.
    next: Vec<u8>,
    is_whole: bool,
    /// The bytes before that row.
    length: u64,
    tally: Tally,
    /// Earned by each byte of questions, and spent on comparing.
    credit: usize,
}

impl<'a> Earlier<'a> {
    fn open(file: &'a File, layout: &'a Layout) -> Result<Self> {
        let (header, mut found) = (rows::header(layout), Vec::new());
        let length = file.take(header.len() as u64).read_to_end(&mut found)? as u64;
        ensure!(header.starts_with(&found), foreign("its header is not this run's"));
        let (file, tally) = (BufReader::new(file), Tally::default());
        let credit = FIRST_COMPARED * COMPARED_ONE_IN;
        let mut earlier =
            Self { file, layout, next: Vec::new(), is_whole: false, length, tally, credit };
        earlier.read_row()?;
        Ok(earlier)
    }

    fn read_row(&mut self) -> Result<()> {
        self.next.clear();
        self.is_whole = false;
        let mut is_quoted = false;
        while !self.is_whole {
            let start = self.next.len();
            if self.file.read_until(b'\n', &mut self.next)? == 0 {
                break;
            }
            // In CSV, a line break between quotes is text.
            if self.layout.format == Format::Csv {
                is_quoted ^= memchr::memchr_iter(b'"', &self.next[start..]).count() % 2 == 1;
            }
            self.is_whole = !is_quoted && self.next.ends_with(b"\n");
        }
        Ok(())
    }

    /// How many of `entries` have their rows.
    fn count_off(&mut self, entries: &[Entry]) -> Result<usize> {
        let mut row = Vec::new();
        for (place, entry) in entries.iter().enumerate() {
            let other = || {
                foreign(&format!("its row {} does not answer line {}", entry.index + 1, entry.line))
            };
            if !self.is_whole {
                ensure!(self.could_start_row_of(entry), other());
                return Ok(place);
            }
            mem::swap(&mut row, &mut self.next);
            self.read_row()?;
            let is_error = self.is_error(&row);
            let is_last = !self.is_whole;
            if self.pay_for_comparing(entry) || is_last {
                ensure!(self.fits(&row, is_error, entry), other());
            }
            self.length += row.len() as u64;
            self.tally.count(entry.line, is_error);
        }
        Ok(entries.len())
    }

    /// Whether this question is one of the sample. Comparing them all would be a second run.
    fn pay_for_comparing(&mut self, entry: &Entry) -> bool {
        self.credit += entry.size();
        let left = self.credit.checked_sub(entry.size() * COMPARED_ONE_IN);
        self.credit = left.unwrap_or(self.credit);
        left.is_some()
    }

    fn is_error(&self, row: &[u8]) -> bool {
        // The first match is our own key: kept keys come later, and quotes in text are escaped.
        let after = |key: &[u8]| {
            let start = row.windows(key.len()).position(|window| window == key)?;
            Some(&row[start + key.len()..])
        };
        match self.layout.format {
            Format::Json => {
                let rest = after(br#""index":""#).unwrap_or_default();
                let mut parts = rest.splitn(2, |&byte| byte == b',');
                parts.nth(1).is_some_and(|answer| answer.starts_with(br#""error":"#))
            }
            Format::Flat => after(br#""error":"#).is_some_and(|value| !value.starts_with(b"null")),
            Format::Csv => COLUMNS
                .iter()
                .zip(csv_cells(row))
                .any(|(&name, cell)| name == "error" && !cell.is_empty()),
        }
    }

    /// Whether the unfinished row starts as this question's would, up to its first comma.
    fn could_start_row_of(&self, entry: &Entry) -> bool {
        let row = self.row(self.layout.ticket(entry), None);
        let start = row.iter().take_while(|byte| !b",}".contains(byte));
        start.zip(&self.next).all(|(expected, found)| expected == found)
    }

    /// Questions with the same ids can be told apart only by their answers. So one is answered again
    /// where that takes no search and no earlier tree.
    fn fits(&self, row: &[u8], is_error: bool, entry: &Entry) -> bool {
        let ticket = self.layout.ticket(entry);
        let stand_in = match ticket.kind {
            _ if is_error => Answer::Error(Default::default()),
            Some(Kind::Respond | Kind::Open) if !Session::keeps_tree(&ticket.request) => {
                let again =
                    Session::default().answer(&ticket.request, 0, &Limits::NONE, &Unmetered);
                return row == self.row(ticket, again.answer);
            }
            Some(Kind::Respond) => Answer::Respond(Default::default()),
            Some(Kind::Open) => Answer::Open(Default::default()),
            Some(Kind::Evaluate) => Answer::Evaluate(Default::default()),
            Some(Kind::Review) => Answer::Review(Default::default()),
            None => return false,
        };
        self.labels(row) == self.labels(&self.row(ticket, Some(stand_in)))
    }

    fn row(&self, ticket: Ticket, answer: Option<Answer>) -> Vec<u8> {
        let mut rows = RowWriter::new(self.layout);
        rows.add(ticket, answer);
        rows.finish().text
    }

    /// A row's keys, with the values of those that do not depend on the answer.
    fn labels<'r>(&self, row: &'r [u8]) -> Option<Vec<(String, &'r [u8])>> {
        let label = |(name, value): (&str, &'r [u8])| {
            let is_label = LABELS.contains(&name) || self.layout.keep.iter().any(|key| key == name);
            (name.to_owned(), if is_label { value } else { &[] })
        };
        if self.layout.format == Format::Csv {
            let names = COLUMNS.into_iter().chain(self.layout.keep.iter().map(String::as_str));
            return Some(names.zip(csv_cells(row)).map(label).collect());
        }
        let keys = Keys::of(str::from_utf8(row).ok()?).ok()?;
        Some(keys.iter().map(|(name, value)| label((name, value.as_bytes()))).collect())
    }
}

/// As they were written, quotes included.
fn csv_cells(row: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut is_quoted = false;
    row.split(move |&byte| {
        is_quoted ^= byte == b'"';
        byte == b',' && !is_quoted
    })
}
