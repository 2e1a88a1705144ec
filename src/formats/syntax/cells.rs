//! Lines of cells, with any of the usual separators.
//!
//! The `csv` crate takes one-byte separators only, and lets an unclosed quote swallow the rest of
//! the file without a word.

use std::borrow::Cow;

use super::plain::{Splitter, is_trim};
use super::row::{MAX_CELLS, Row};
use crate::formats::text::line::{self, is_box_drawing, is_padding};
use crate::formats::{Input, Result};

#[derive(Clone)]
pub(crate) struct Cells<'a> {
    input: &'a Input<'a>,
    pub(super) at: usize,
    /// A space stands for any run of blanks.
    pub(crate) separator: &'static str,
    /// Under a header every cell is data. Without one, a line may end in a remark.
    headed: bool,
    /// What follows an edge is ignored, but the `c` of `a -> b -> c` is a node.
    pub(crate) refuses_chains: bool,
    /// How many lines the latest row has, and 0 before the first.
    pub(super) height: usize,
    /// The offset of the first comment so far that looks like a row, such as `#rust,languages`.
    pub(crate) doubted_comment: Option<usize>,
}

impl<'a> Cells<'a> {
    pub(crate) fn new(input: &'a Input<'a>, separator: &'static str, headed: bool) -> Self {
        Self {
            input,
            at: input.top,
            separator,
            headed,
            refuses_chains: false,
            height: 0,
            doubted_comment: None,
        }
    }

    /// The cells of the comment above the first row, which may be a header such as `# id,parent`.
    pub(crate) fn commented_header(&self) -> Option<Row<'a>> {
        let above = self.input.text[self.input.top..self.input.start].trim_end();
        let line = above.rsplit('\n').next()?;
        let cells = self.comment(line)?.split(self.separator).map(str::trim);
        let cells = cells.filter(|cell| self.separator != " " || !cell.is_empty());
        Some(Row::new(self.input.offset(line), cells.take(MAX_CELLS).map(Cow::from).collect()))
    }

    fn looks_like_row(&self, remark: &str) -> bool {
        let is_spaced = remark.starts_with([' ', '#', '%']);
        let is_prose = is_spaced && (self.height == 0 || self.separator == " ");
        !is_prose && remark.trim().contains(self.separator)
    }

    /// What follows the mark, if `line` is a comment. Under a header, `#1` is an id.
    fn comment(&self, line: &'a str) -> Option<&'a str> {
        line::remark(line).filter(|remark| {
            !self.headed || remark.starts_with([' ', '#', '%']) || !remark.contains(self.separator)
        })
    }

    /// A blank row, a rule, Excel's `sep=;`, or a SQL shell's last line.
    fn is_decoration(&self, line: &str) -> bool {
        let is_stroke = |c| is_padding(c) || "-=+|:,;\"".contains(c) || is_box_drawing(c);
        let is_last = || self.rest()[line.len()..].trim_start().is_empty();
        (line.chars().all(is_stroke) && !self.has_operators(line))
            || line.trim_matches('"').strip_prefix("sep=").is_some_and(|it| it.len() == 1)
            || (is_last() && is_row_count(line))
    }

    /// Whether a line of strokes is a row of nodes such as `-` and `+`, and not a rule.
    fn has_operators(&self, line: &str) -> bool {
        let is_rule = line.contains(is_box_drawing)
            || ["---", "===", "-+", "+-"].iter().any(|run| line.contains(run));
        let cells = line.split(self.separator).map(|cell| cell.trim_matches(['"', ' ']));
        let mut filled = cells.filter(|cell| cell.contains(['-', '=', '+']));
        let is_alone = filled.next().is_some() && filled.next().is_none();
        let is_mixed = line.contains('+') || (line.contains('-') && line.contains('='));
        !is_rule && line.trim_matches(' ').contains(self.separator) && (is_alone || is_mixed)
    }

    pub(crate) fn has_arrows(&self) -> bool {
        self.separator.contains(['-', '>', '→'])
    }

    fn rest(&self) -> &'a str {
        &self.input.text[self.at..]
    }

    fn line(&self) -> &'a str {
        self.input.line_at(self.at)
    }

    fn row(&mut self) -> Result<Option<Row<'a>>> {
        while !self.rest().is_empty() {
            self.skip_blank_lines()?;
            let (at, line) = (self.at, self.line());
            self.input.spend(line.len() + 1)?;
            if let Some(cells) = self.split(line) {
                self.height = 1;
                self.at = self.input.text.len().min(at + line.len() + 1);
                return Ok(Some(Row::new(at, cells)));
            }
            let comment = self.comment(line);
            if !self.is_decoration(line) && comment.is_none() {
                self.height = 1;
                return Ok(Some(Row::new(at, self.cells()?)));
            }
            self.at = self.input.text.len().min(at + line.len() + 1);
            if comment.is_some_and(|remark| self.looks_like_row(remark)) {
                self.doubted_comment.get_or_insert(at);
            }
        }
        Ok(None)
    }

    fn skip_blank_lines(&mut self) -> Result<()> {
        let blanks = self.rest().bytes().take_while(u8::is_ascii_whitespace).count();
        let lines = self.rest()[..blanks].rfind('\n').map_or(0, |last| last + 1);
        self.at += lines;
        self.input.spend(blanks)
    }

    pub(super) fn splitter(&self) -> Option<Splitter> {
        let &[separator @ (b',' | b';' | b'\t')] = self.separator.as_bytes() else { return None };
        self.headed.then_some(Splitter { separator, max_cells: MAX_CELLS })
    }

    fn split(&self, line: &'a str) -> Option<Vec<Cow<'a, str>>> {
        let (splitter, mut cells) = (self.splitter()?, Vec::with_capacity(8));
        splitter.split(line, &self.rest()[line.len()..], &mut cells).map(|()| cells)
    }

    fn cells(&mut self) -> Result<Vec<Cow<'a, str>>> {
        let (start, mut cells) = (self.at, Vec::with_capacity(4));
        if matches!(self.separator, "|" | "│") && self.rest().starts_with(self.separator) {
            self.at += self.separator.len();
        }
        loop {
            if cells.len() == MAX_CELLS {
                let message = format!("expected at most {MAX_CELLS} cells on a line");
                return Err(self.input.unreadable(start, message));
            } else if cells.len() == 2 && self.refuses_chains {
                let message = "a chain is not read: put each edge on a line of its own";
                return Err(self.input.unreadable(start, message));
            }
            cells.push(self.cell()?);
            let length = self.separator_at(self.rest().as_bytes());
            self.at += length;
            if self.separator == " " {
                self.skip_padding();
            }
            if length == 0 || (self.separator == " " && self.ends_line(self.rest().as_bytes())) {
                self.at = self.input.text.len().min(self.at + self.line().len() + 1);
                return Ok(cells);
            }
        }
    }

    /// Stops at the separator or the end of the line.
    fn cell(&mut self) -> Result<Cow<'a, str>> {
        self.skip_padding();
        let (start, rest) = (self.at, self.rest());
        if let Some(mark) = rest.chars().next().filter(|c| matches!(c, '"' | '\'')) {
            // Only double quotes span lines. An apostrophe may simply begin a name.
            let reach = if mark == '"' { rest.len() } else { rest.floor_char_boundary(200) };
            let quoted = unquote(&rest[..reach], mark);
            if let Some((text, length)) =
                quoted.filter(|(text, _)| mark == '"' || !text.contains('\n'))
            {
                self.input.spend(length)?;
                self.at += length;
                self.height += line::count(&rest[..length]) - 1;
                let after = self.plain();
                if after.is_empty() {
                    return Ok(trimmed(text));
                }
                if !text.contains('\n') && !text.contains(self.separator) {
                    return Ok(rest[..self.at - start].trim_end().into());
                }
            }
            if mark == '"' {
                let message = "this quote is not closed at its cell's end";
                return Err(self.input.unreadable(start, message));
            }
            self.at = start;
        }
        Ok(self.plain().into())
    }

    fn plain(&mut self) -> &'a str {
        let rest = self.rest();
        let ends = |&at: &usize| {
            let ahead = &rest.as_bytes()[at..];
            !ahead[0].is_ascii_alphanumeric()
                && (self.separator_at(ahead) > 0 || self.ends_line(ahead))
        };
        let length = match *self.separator.as_bytes() {
            [byte] if self.headed && byte != b' ' => memchr::memchr2(byte, b'\n', rest.as_bytes()),
            _ => (0..rest.len()).find(ends),
        };
        let length = length.unwrap_or(rest.len());
        self.at += length;
        let cell = &rest[..length];
        let cell = if is_trim(cell) { cell } else { cell.trim_matches(is_padding) };
        // Graphviz and Mermaid end an edge with a semicolon.
        cell.strip_suffix(';').filter(|_| self.has_arrows()).unwrap_or(cell)
    }

    fn separator_at(&self, ahead: &[u8]) -> usize {
        match (self.separator, ahead) {
            (" ", [b'\t', ..]) => 1,
            (" ", [0xC2, 0xA0, ..]) => 2,
            ("->", [b'-', b'-', b'>', ..]) => 3,
            (separator, _) if ahead.starts_with(separator.as_bytes()) => separator.len(),
            _ => 0,
        }
    }

    /// Also at networkx's `{'weight': 2}`, and at `# a remark`.
    fn ends_line(&self, ahead: &[u8]) -> bool {
        match ahead {
            [] | [b'\n', ..] => true,
            [b'{', b'}' | b'\'' | b'"', ..] => !self.headed,
            [b' ', b'#' | b'%', b' ', letter, ..] | [b'#' | b'%', b' ', letter, ..] => {
                let after_blank = ahead[0] == b' ' || self.separator == " ";
                !self.headed && after_blank && letter.is_ascii_alphabetic()
            }
            _ => false,
        }
    }

    fn skip_padding(&mut self) {
        if self.rest().as_bytes().first().is_some_and(u8::is_ascii_graphic) {
            return;
        }
        let keeps = |c| c == '\n' || (c == '\t' && self.separator.starts_with('\t'));
        let rest = self.rest().trim_start_matches(|c| is_padding(c) && !keeps(c));
        self.at = self.input.text.len() - rest.len();
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Result<Row<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.row().inspect_err(|_| self.at = self.input.text.len()).transpose()
    }
}

/// The count of rows that a SQL shell prints last.
fn is_row_count(line: &str) -> bool {
    let count = line.trim_start_matches('(').split_once(" row");
    count.is_some_and(|(count, rest)| {
        let rest = rest.trim_start_matches('s').trim_end();
        count.parse::<u64>().is_ok()
            && (matches!(rest, ")" | " affected)") || rest.starts_with(" in set"))
    })
}

fn trimmed(text: Cow<str>) -> Cow<str> {
    match text {
        Cow::Borrowed(text) => text.trim_matches(is_padding).into(),
        Cow::Owned(text) => text.trim_matches(is_padding).to_owned().into(),
    }
}

/// What `text` quotes at its start, where a doubled `mark` stands for one, and the length as written.
pub(crate) fn unquote(text: &str, mark: char) -> Option<(Cow<'_, str>, usize)> {
    let mut end = 1 + text[1..].find(mark)?;
    while text[end + 1..].starts_with(mark) {
        end += 2 + text[end + 2..].find(mark)?;
    }
    let (inside, mark) = (&text[1..end], &text[..1]);
    let inside = if inside.contains(mark) {
        inside.replace(&mark.repeat(2), mark).into()
    } else {
        inside.into()
    };
    Some((inside, end + 1))
}
