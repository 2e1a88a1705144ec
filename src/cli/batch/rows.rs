//! Answers as text, in each format.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use csv::QuoteStyle;

use super::layout::{COLUMNS, Format, Layout};
use crate::{
    api::json,
    cli::{names::printable, questions::Ticket, spreadsheet::as_text},
    v1::{BatchAnalyzeResponse, Move, Outcome, batch_analyze_response::Answer},
};

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) questions: u64,
    pub(super) errors: u64,
    pub(super) first_error_line: Option<usize>,
}

impl Tally {
    pub(super) fn count(&mut self, line: usize, is_error: bool) {
        self.questions += 1;
        if is_error {
            self.errors += 1;
            self.first_error_line.get_or_insert(line);
        }
    }

    pub(super) fn add(&mut self, later: Self) {
        self.questions += later.questions;
        self.errors += later.errors;
        self.first_error_line = self.first_error_line.or(later.first_error_line);
    }
}

/// The answers to a run of questions.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) text: Vec<u8>,
    pub(super) tally: Tally,
}

/// What comes before the first row. It is quoted, so that a program that sniffs the start of the file
/// learns the quote before a late message needs it.
pub(super) fn header(layout: &Layout) -> Vec<u8> {
    if layout.format != Format::Csv {
        return Vec::new();
    }
    let names = COLUMNS.into_iter().chain(layout.keep.iter().map(String::as_str));
    let mut header = Vec::new();
    write_quoted(&mut header, names.map(as_text)).expect(IN_MEMORY);
    header.push(b'\n');
    header
}

const IN_MEMORY: &str = "writing to memory cannot fail";

pub(super) struct RowWriter<'a> {
    layout: &'a Layout,
    rows: Rows,
}

impl<'a> RowWriter<'a> {
    pub(super) fn new(layout: &'a Layout) -> Self {
        Self { layout, rows: Rows::default() }
    }

    pub(super) fn add(&mut self, mut ticket: Ticket, mut answer: Option<Answer>) {
        if let Some(fault) = ticket.fault.take() {
            answer = Some(Answer::Error(fault.into()));
        }
        self.rows.tally.count(ticket.line, matches!(answer, Some(Answer::Error(_))));
        let (out, keep) = (&mut self.rows.text, &self.layout.keep);
        let written = match self.layout.format {
            Format::Json => write_json(out, ticket, answer, keep),
            Format::Flat => write_flat(out, cells(&ticket, &answer), keep),
            Format::Csv => write_csv(out, cells(&ticket, &answer)),
        };
        written.expect(IN_MEMORY);
    }

    pub(super) fn finish(self) -> Rows {
        self.rows
    }
}

#[derive(Clone, Copy)]
enum Cell<'a> {
    Absent,
    Bool(bool),
    Number(i64),
    /// One of our own, which needs no escapes.
    Word(&'static str),
    Text(&'a str),
    Json(&'a str),
}

/// One for each of the [`COLUMNS`], and then for each kept key.
fn cells<'a>(ticket: &'a Ticket, answer: &'a Option<Answer>) -> impl Iterator<Item = Cell<'a>> {
    let (outcome, best, error) = match answer {
        Some(Answer::Respond(answer)) => (answer.outcome(), answer.best, None),
        Some(Answer::Open(answer)) => (answer.outcome(), answer.best, None),
        Some(Answer::Evaluate(answer)) => {
            (answer.best.unwrap_or_default().outcome(), answer.best, None)
        }
        Some(Answer::Error(error)) => (Outcome::Unspecified, None, Some(error)),
        Some(Answer::Review(_)) | None => (Outcome::Unspecified, None, None),
    };
    let (can_win, outcome) = match outcome {
        Outcome::Unspecified => (Cell::Absent, Cell::Absent),
        known => (Cell::Bool(known == Outcome::Win), Cell::Word(known.as_str_name())),
    };
    let Move { node, score, opponent_score, .. } = best.unwrap_or_default();
    let number = |number: Option<i64>| number.map_or(Cell::Absent, Cell::Number);
    let columns: [Cell; COLUMNS.len()] = [
        Cell::Number(ticket.index as i64),
        Cell::Number(ticket.line as i64),
        if ticket.id.is_empty() { Cell::Absent } else { Cell::Text(&ticket.id) },
        ticket.kind.map_or(Cell::Absent, |kind| Cell::Word(kind.name())),
        can_win,
        outcome,
        number(node),
        number(score),
        number(opponent_score),
        error.map_or(Cell::Absent, |error| Cell::Text(&error.reason)),
        error.map_or(Cell::Absent, |error| Cell::Text(&error.message)),
    ];
    let kept = ticket.kept.iter().map(|value| value.as_deref().map_or(Cell::Absent, Cell::Json));
    columns.into_iter().chain(kept)
}

fn write_json(
    out: &mut Vec<u8>,
    ticket: Ticket,
    answer: Option<Answer>,
    keep: &[String],
) -> io::Result<()> {
    let (start, is_error) = (out.len(), matches!(answer, Some(Answer::Error(_))));
    let response = BatchAnalyzeResponse { id: ticket.id, answer, index: Some(ticket.index) };
    serde_json::to_writer(&mut *out, &response)?;
    out.pop();
    if is_error {
        write!(out, ",\"line\":{}", ticket.line)?;
    }
    for (key, value) in keep.iter().zip(&ticket.kept) {
        if let Some(value) = value {
            out.push(b',');
            serde_json::to_writer(&mut *out, key)?;
            write!(out, ":{value}")?;
        }
    }
    end_object(out, start);
    Ok(())
}

fn write_flat<'a>(
    out: &mut Vec<u8>,
    cells: impl Iterator<Item = Cell<'a>>,
    keep: &[String],
) -> io::Result<()> {
    let start = out.len();
    let names = COLUMNS.into_iter().map(Cell::Word).chain(keep.iter().map(|key| Cell::Text(key)));
    for (name, cell) in names.zip(cells) {
        out.push(if out.len() == start { b'{' } else { b',' });
        write_value(out, name)?;
        out.push(b':');
        write_value(out, cell)?;
    }
    end_object(out, start);
    Ok(())
}

fn write_value(out: &mut Vec<u8>, cell: Cell) -> io::Result<()> {
    match cell {
        Cell::Absent => out.extend(b"null"),
        Cell::Bool(value) => serde_json::to_writer(out, &value)?,
        Cell::Number(number) => serde_json::to_writer(out, &number)?,
        Cell::Word(word) => {
            out.push(b'"');
            out.extend(word.as_bytes());
            out.push(b'"');
        }
        Cell::Text(text) => serde_json::to_writer(out, text)?,
        Cell::Json(value) => out.extend(value.as_bytes()),
    }
    Ok(())
}

/// Ends the line that began at `start`, and escapes the control characters that JSON lets through.
fn end_object(out: &mut Vec<u8>, start: usize) {
    const DELETE: u8 = 0x7F;
    if out[start..].iter().fold(0, |most, &byte| byte.max(most)) >= DELETE {
        let row = out.split_off(start);
        out.extend(printable(&String::from_utf8_lossy(&row)).bytes());
    }
    out.extend(b"}\n");
}

/// Most cells need no quotes, and are much quicker to write without the `csv` crate.
fn write_csv<'a>(out: &mut Vec<u8>, mut cells: impl Iterator<Item = Cell<'a>>) -> io::Result<()> {
    cells.try_for_each(|cell| {
        match cell {
            Cell::Absent => {}
            Cell::Bool(value) => out.extend(if value { "true" } else { "false" }.as_bytes()),
            Cell::Number(number) => out.extend(itoa::Buffer::new().format(number).as_bytes()),
            Cell::Word(word) => out.extend(word.as_bytes()),
            Cell::Text(text) => write_csv_text(out, text)?,
            Cell::Json(value) => {
                write_csv_text(out, json::text(value).as_deref().unwrap_or(value))?
            }
        }
        out.push(b',');
        io::Result::Ok(())
    })?;
    out.pop();
    out.push(b'\n');
    Ok(())
}

fn write_csv_text(out: &mut Vec<u8>, text: &str) -> io::Result<()> {
    let text = as_text(text);
    if text.contains([',', '"', '\r', '\n']) {
        write_quoted(out, [text].into_iter())
    } else {
        out.write_all(text.as_bytes())
    }
}

/// Cells in quotes, with no end of line.
fn write_quoted<'a>(
    out: &mut Vec<u8>,
    cells: impl Iterator<Item = Cow<'a, str>>,
) -> io::Result<()> {
    let mut style = csv::WriterBuilder::new();
    let mut csv = style.quote_style(QuoteStyle::Always).buffer_capacity(256).from_writer(&mut *out);
    csv.write_record(cells.map(|cell| cell.into_owned()))?;
    csv.flush()?;
    drop(csv);
    out.pop();
    Ok(())
}
