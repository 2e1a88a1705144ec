//! The quick way through a line of a spreadsheet's CSV that has nothing unusual.

use std::borrow::Cow;

use crate::formats::text::line::is_padding;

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
}

/// Most cells begin and end with a visible ASCII character, which shows quickly that they have no padding.
pub(super) fn is_trim(cell: &str) -> bool {
    [cell.as_bytes().first(), cell.as_bytes().last()]
        .iter()
        .all(|it| it.is_some_and(u8::is_ascii_graphic))
}
