//! Answers as text, in each format.

use std::io::{self, Write};

use csv::{ByteRecord, QuoteStyle};

use super::{
    layout::{COLUMNS, Format, Layout},
    tally::Tally,
};
use crate::{
    api::json,
    cli::{questions::Ticket, spreadsheet::as_text},
    printable::printable,
    v1::{BatchAnalyzeResponse, Move, Outcome, batch_analyze_response::Answer},
};

/// The answers to a run of questions.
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
    let mut table =
        csv::WriterBuilder::new().quote_style(QuoteStyle::Always).from_writer(Vec::new());
    table.write_record(names.map(|name| as_text(name).into_owned())).expect(IN_MEMORY);
    table.into_inner().expect(IN_MEMORY)
}

const IN_MEMORY: &str = "writing to memory cannot fail";

pub(super) struct RowWriter<'a> {
    keep: &'a [String],
    text: Text,
    tally: Tally,
}

enum Text {
    Json(Vec<u8>),
    Flat(Vec<u8>),
    /// With the room for one row's cells.
    Csv(Box<csv::Writer<Vec<u8>>>, ByteRecord),
}

impl<'a> RowWriter<'a> {
    pub(super) fn new(layout: &'a Layout) -> Self {
        let text = match layout.format {
            Format::Json => Text::Json(Vec::new()),
            Format::Flat => Text::Flat(Vec::new()),
            Format::Csv => {
                Text::Csv(csv::Writer::from_writer(Vec::new()).into(), ByteRecord::new())
            }
        };
        Self { keep: &layout.keep, text, tally: Tally::default() }
    }

    pub(super) fn add(&mut self, mut ticket: Ticket, mut answer: Option<Answer>) {
        if let Some(fault) = ticket.fault.take() {
            answer = Some(Answer::Error(fault.into()));
        }
        self.tally.count(&ticket, matches!(answer, Some(Answer::Error(_))));
        let written = match &mut self.text {
            Text::Json(out) => write_json(out, ticket, answer, self.keep),
            Text::Flat(out) => write_flat(out, cells(&ticket, &answer), self.keep),
            Text::Csv(table, row) => {
                row.clear();
                cells(&ticket, &answer).for_each(|cell| push_csv(row, cell));
                table.write_byte_record(row).map_err(io::Error::from)
            }
        };
        written.expect(IN_MEMORY);
    }

    pub(super) fn finish(self) -> Rows {
        let text = match self.text {
            Text::Json(text) | Text::Flat(text) => text,
            Text::Csv(table, _) => table.into_inner().expect(IN_MEMORY),
        };
        Rows { text, tally: self.tally }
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
    let kept = ticket.kept.iter().map(|value| given(value).map_or(Cell::Absent, Cell::Json));
    columns.into_iter().chain(kept)
}

/// A null is written as a key that the line lacks.
fn given(kept: &Option<String>) -> Option<&str> {
    kept.as_deref().filter(|&value| value != "null")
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
        if let Some(value) = given(value) {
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

fn push_csv(row: &mut ByteRecord, cell: Cell) {
    match cell {
        Cell::Absent => row.push_field(b""),
        Cell::Bool(value) => row.push_field(if value { b"true" } else { b"false" }),
        Cell::Number(number) => row.push_field(itoa::Buffer::new().format(number).as_bytes()),
        Cell::Word(word) => row.push_field(word.as_bytes()),
        Cell::Text(text) => row.push_field(as_text(text).as_bytes()),
        Cell::Json(value) => {
            push_csv(row, Cell::Text(json::text(value).as_deref().unwrap_or(value)))
        }
    }
}
