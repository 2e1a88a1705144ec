//! Lets a second core split the lines of a large table while the first visits its rows.

use std::{sync::mpsc, thread};

use super::{Row, Rows, plain::Splitter, rows::Source};
use crate::formats::{Result, large};

/// How many lines pass from one thread to the other at a time, and how many such batches there are.
const BATCH: usize = 1024;
const BATCHES: usize = 4;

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
                        at = fill(splitter, text, at, &mut batch);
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

/// Splits the lines from offset `at` on into `batch`, in the memory that it has, and leaves out
/// those that it cannot split. Each row comes with its end, and this gives that of the last line.
fn fill<'a>(
    splitter: Splitter,
    text: &'a str,
    mut at: usize,
    batch: &mut Vec<(Row<'a>, usize)>,
) -> usize {
    batch.resize_with(BATCH, || (Row::new(0, Vec::new()), 0));
    let (start, mut count) = (at, 0);
    for end in memchr::memchr_iter(b'\n', &text.as_bytes()[start..]).map(|end| start + end) {
        let (row, next) = &mut batch[count];
        (row.at, *next) = (at, end + 1);
        count +=
            usize::from(splitter.split(&text[at..end], &text[end..], &mut row.cells).is_some());
        at = end + 1;
        if count == BATCH {
            return at;
        }
    }
    batch.truncate(count);
    text.len()
}
