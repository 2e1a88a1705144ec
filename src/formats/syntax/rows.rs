//! The rows of a text, however they are written.
//!
//! They are read again rather than kept, so that columns of no interest cost no memory.

use std::{borrow::Cow, ops::Range, rc::Rc, str::Split};

use super::cells::{Cells, unquote};
use super::literal::{Entries, Value};
use super::path;
use super::row::{MAX_CELLS, Row};
use crate::formats::text::{line, word};
use crate::formats::{Input, Result, input::Lines};

/// The column that the objects of a map get from its keys.
pub(crate) const KEY: &str = "key";

/// How a line without a separator is cut into cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cut {
    /// It is one path.
    Whole,
    /// A number, such as a size or an id, and then a path. A remark has a blank for the number.
    Numbered,
    /// Its first two words.
    Pair,
}

#[derive(Clone)]
pub(crate) enum Source<'a> {
    Cells(Cells<'a>),
    Lines(Lines<'a>, Cut),
    /// The edges of `1-2, 1-3`.
    Inline(Split<'a, char>),
    Arrays(Entries<'a>),
    /// Each has a cell for each key of the header. Only the first so many must be no list.
    Objects(Entries<'a>, usize),
    /// The sources and the targets.
    Parallel(Entries<'a>, Entries<'a>),
}

/// Gives the rows of data. A clone goes on from the same place.
#[derive(Clone)]
pub(crate) struct Rows<'a> {
    pub(super) input: &'a Input<'a>,
    pub(crate) source: Source<'a>,
    pub(crate) header: Option<Rc<Row<'a>>>,
    /// The lines of the rows so far. Those in brackets have none of their own.
    pub(crate) lines_read: usize,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(input: &'a Input<'a>, source: Source<'a>) -> Self {
        Self { input, source, header: None, lines_read: 0 }
    }

    pub(crate) fn of_lines(input: &'a Input<'a>, span: Range<usize>, cut: Cut) -> Self {
        Self::new(input, Source::Lines(input.lines(span), cut))
    }

    pub(crate) fn cells(&self) -> Option<&Cells<'a>> {
        if let Source::Cells(cells) = &self.source { Some(cells) } else { None }
    }

    /// The rows after the header or the count at offset `at`, whose lines count as read.
    pub(crate) fn after(&self, at: usize) -> Result<Self> {
        let mut rows = Self { lines_read: 1, ..self.clone() };
        loop {
            let mut ahead = Self { lines_read: 0, ..rows.clone() };
            match ahead.next_row().map(|row| self.input.attempt(row)).transpose()? {
                Some(Some(row)) if row.at <= at => rows = ahead,
                _ => return Ok(rows),
            }
        }
    }

    fn next_row(&mut self) -> Option<Result<Row<'a>>> {
        let input = self.input;
        Some(match &mut self.source {
            Source::Cells(cells) => cells.next()?.inspect(|_| self.lines_read += cells.height),
            Source::Lines(lines, cut) => {
                let line = lines.find(|line| !line.as_ref().is_ok_and(|it| is_between_rows(it)))?;
                self.lines_read += 1;
                line.map(|line| line_row(input, line, *cut))
            }
            Source::Inline(edges) => {
                let edge = edges.next()?;
                self.lines_read = 1;
                Ok(Row::new(input.offset(edge), inline_ends(edge)?.map(Cow::from).into()))
            }
            Source::Arrays(rows) => array_row(input, rows.next()?.1),
            Source::Objects(rows, needed) => {
                object_row(input, rows.next()?, &self.header.as_ref()?.cells, *needed)
            }
            Source::Parallel(sources, targets) => {
                let ends = [sources.next()?.1, targets.next()?.1];
                let cells = ends.iter().map(|end| end.name(input)).collect::<Result<_, _>>();
                cells.map(|cells| Row::new(ends[0].at(), cells))
            }
        })
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Result<Row<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match (self.next_row()?, &self.header) {
            (Ok(row), Some(header))
                if row.cells.len() > header.cells.len() && row.filled() > header.filled() =>
            {
                let width = header.filled();
                let message =
                    format!("more cells than the header's {width}: is a separator unquoted?");
                Err(self.input.unreadable(row.at, message))
            }
            (row, _) => row,
        })
    }
}

fn is_between_rows(line: &str) -> bool {
    let is_rule = line.trim().len() > 2 && line.trim().bytes().all(|byte| byte == b'-');
    is_rule || path::is_aside(line)
}

fn line_row<'a>(input: &Input, line: &'a str, cut: Cut) -> Row<'a> {
    let cells = match cut {
        Cut::Whole => vec![unquoted(line.trim_matches(line::is_padding))],
        Cut::Pair => line.split_whitespace().take(2).map(Cow::from).collect(),
        Cut::Numbered => match path::split_number(line) {
            Some([number, _, rest]) => vec![number.into(), unquoted(rest)],
            None => vec!["".into(), line.into()],
        },
    };
    Row::new(input.offset(line), cells)
}

/// A spreadsheet quotes a lone cell that has a comma.
fn unquoted(cell: &str) -> Cow<'_, str> {
    let quoted = cell.starts_with('"').then(|| unquote(cell, '"')).flatten();
    quoted.filter(|&(_, length)| length == cell.len()).map_or(cell.into(), |(text, _)| text)
}

/// The two ends of `1-2` or `a -> b`.
pub(crate) fn inline_ends(edge: &str) -> Option<[&str; 2]> {
    let (from, to) = ["-->", "->", "--", "-"].iter().find_map(|arrow| edge.split_once(arrow))?;
    let ends = [from, to].map(|end| end.trim().trim_matches('"'));
    ends.iter().all(|end| !end.is_empty() && !end.contains(['-', '<', '>'])).then_some(ends)
}

fn array_row<'a>(input: &Input, row: Value<'a>) -> Result<Row<'a>> {
    input.spend(row.source().len())?;
    // networkx ends an edge with a dictionary.
    let cells = row.items().enumerate().filter(|(column, cell)| *column < 2 || !cell.is_list());
    let cells = cells.take(MAX_CELLS).map(|(_, cell)| cell.name(input));
    Ok(Row::new(row.at(), cells.collect::<Result<_, _>>()?))
}

fn object_row<'a>(
    input: &Input,
    (own_key, object): (Option<Value<'a>>, Value<'a>),
    keys: &[Cow<str>],
    needed: usize,
) -> Result<Row<'a>> {
    object.check_keys(input)?;
    let own_key = |key| own_key.filter(|_| key == KEY).map(Value::text).unwrap_or_default();
    let mut cells = Vec::from_iter(keys.iter().map(own_key));
    for (key, value) in object.fields() {
        input.spend(keys.len())?;
        for (column, cell) in cells.iter_mut().enumerate() {
            if word::same_key(&keys[column], &key) && (column < needed || !value.is_list()) {
                *cell = value.name(input)?;
            }
        }
    }
    Ok(Row::new(object.at(), cells))
}
