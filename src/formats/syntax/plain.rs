//! The quick way through the lines of a spreadsheet's CSV, which a second core can take ahead.

use std::{borrow::Cow, sync::mpsc, thread};

use super::{Row, Rows, rows::Source};
use crate::formats::{Result, large, text::line::is_padding};

/// How many lines pass from one thread to the other at a time, and how many such batches there are.
const BATCH: usize = 1024;
const BATCHES: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Splitter {
    pub(super) separator: u8,
    pub(super) max_cells: usize,
}

impl Splitter {
    /// Fills `cells` from `line`, which `rest` follows. Fails on a line that may be a comment,
    /// decoration or a footer, and on a cell with padding or with quotes other than a pair around it.
    pub(super) fn split<'a>(
        self,
        line: &'a str,
        rest: &str,
        cells: &mut Vec<Cow<'a, str>>,
    ) -> Option<()> {
        let start = line.strip_prefix('"').unwrap_or(line);
        let is_last = || rest.chars().all(char::is_whitespace);
        if !start.starts_with(char::is_alphanumeric) || start.starts_with("sep=") || is_last() {
            return None;
        }
        let mut rest = line;
        cells.clear();
        while cells.len() < self.max_cells {
            let (cell, after) = match rest.strip_prefix('"') {
                Some(inside) => {
                    let end = memchr::memchr(b'"', inside.as_bytes())?;
                    (&inside[..end], &inside[end + 1..])
                }
                None => rest.split_at(
                    memchr::memchr(self.separator, rest.as_bytes()).unwrap_or(rest.len()),
                ),
            };
            let is_padded = || cell.starts_with(is_padding) || cell.ends_with(is_padding);
            if (!is_trim(cell) && is_padded()) || cell.as_bytes().first() == Some(&b'\'') {
                return None;
            }
            cells.push(cell.into());
            match after.as_bytes().first() {
                None => return Some(()),
                Some(&next) if next == self.separator => rest = &after[1..],
                Some(_) => return None,
            }
        }
        None
    }

    /// Splits the lines from offset `at` on into `batch`, in the memory that it has, and leaves out
    /// those that it cannot split. Each row comes with its end, and this gives that of the last line.
    fn fill<'a>(self, text: &'a str, mut at: usize, batch: &mut Vec<(Row<'a>, usize)>) -> usize {
        batch.resize_with(BATCH, || (Row::new(0, Vec::new()), 0));
        let (start, mut count) = (at, 0);
        for end in memchr::memchr_iter(b'\n', &text.as_bytes()[start..]).map(|end| start + end) {
            let (row, next) = &mut batch[count];
            (row.at, *next) = (at, end + 1);
            count +=
                usize::from(self.split(&text[at..end], &text[end..], &mut row.cells).is_some());
            at = end + 1;
            if count == BATCH {
                return at;
            }
        }
        batch.truncate(count);
        text.len()
    }
}

impl<'a> Rows<'a> {
    /// Visits the rows that iterating would give.
    pub(crate) fn each(&mut self, mut visit: impl FnMut(&mut Row<'a>) -> Result<()>) -> Result<()> {
        let (input, text) = (self.input, self.input.text);
        if let (Some(cells), Some(header)) = (self.cells(), &self.header)
            && let Some(splitter) = cells.splitter()
            && large::is_large(input, text.len() / 64)
        {
            let (splitter, mut at) =
                (Splitter { max_cells: header.cells.len(), ..splitter }, cells.at);
            thread::scope(|scope| {
                let ((give_back, used), (hand_over, filled)) = (mpsc::channel(), mpsc::channel());
                scope.spawn(move || {
                    for mut batch in std::iter::repeat_n(Vec::new(), BATCHES).chain(used) {
                        at = splitter.fill(text, at, &mut batch);
                        if hand_over.send(batch).is_err() || at == text.len() {
                            break;
                        }
                    }
                });
                for mut batch in filled {
                    for (row, end) in &mut batch {
                        self.catch_up(row, *end, &mut visit)?;
                    }
                    _ = give_back.send(batch);
                }
                Ok::<_, crate::Error>(())
            })?;
        }
        self.try_for_each(|row| visit(&mut row?))
    }

    /// Visits the rows up to `row` in the usual way, and then `row`, unless those have passed it:
    /// it may lie inside a quoted cell.
    fn catch_up(
        &mut self,
        row: &mut Row<'a>,
        end: usize,
        visit: &mut impl FnMut(&mut Row<'a>) -> Result<()>,
    ) -> Result<()> {
        while let Source::Cells(cells) = &mut self.source
            && cells.at <= row.at
        {
            if cells.at == row.at {
                (cells.at, cells.height) = (end, 1);
                self.lines_read += 1;
                return visit(row);
            }
            let Some(usual) = self.next() else { break };
            visit(&mut usual?)?;
        }
        Ok(())
    }
}

/// Most cells begin and end with a visible ASCII character, which shows quickly that they have no padding.
pub(super) fn is_trim(cell: &str) -> bool {
    [cell.as_bytes().first(), cell.as_bytes().last()]
        .iter()
        .all(|it| it.is_some_and(u8::is_ascii_graphic))
}
