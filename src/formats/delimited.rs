//! Lines of cells, with any of the usual separators.
//!
//! The `csv` crate takes one-byte separators only, and lets an unclosed quote swallow the rest of
//! the file without a word.

use std::borrow::Cow;

use super::{
    input::Input,
    sheet::{self, MAX_CELLS, Row, SAMPLE},
};
use crate::Error;

/// Those least likely to occur inside a name come first. A space stands for any run of blanks.
const SEPARATORS: [&str; 18] = [
    "\t|", "\t", "│", ";", "|", ",", "<->", "->", "<-", "=>", "→", "--", " - ", " > ", ": ", " ",
    ":", "-",
];

/// Those that programs write, and that names seldom hold.
const SPREADSHEET_SEPARATORS: [&str; 6] = ["\t|", "\t", "│", ";", "|", ","];

/// The one that Excel's `sep=;` line declares, or else all.
pub(super) fn separators(input: &Input) -> impl Iterator<Item = &'static str> + use<> {
    let first_line = input.body().get(..8).and_then(|start| start.split_once('\n'));
    let declared = first_line.and_then(|(line, _)| line.trim_matches('"').strip_prefix("sep="));
    let declared = SEPARATORS.into_iter().find(|&separator| Some(separator) == declared);
    SEPARATORS.into_iter().filter(move |&separator| declared.is_none_or(|it| it == separator))
}

#[derive(Clone)]
pub(super) struct Lines<'a> {
    input: &'a Input<'a>,
    at: usize,
    separator: &'static str,
    /// Under a header every cell is data. Without one, a line may end in a remark.
    headed: bool,
    max_cells: usize,
}

impl<'a> Lines<'a> {
    pub(super) fn headed(input: &'a Input<'a>, separator: &'static str) -> Self {
        Self { input, at: 0, separator, headed: true, max_cells: MAX_CELLS }
    }

    /// The lines of a text without a header, by the separator that splits the most of them.
    pub(super) fn bare(input: &'a Input<'a>) -> Result<Option<Self>, Error> {
        let (mut best, mut best_count) = (None, None);
        for separator in separators(input) {
            let lines = Self { headed: false, ..Self::headed(input, separator) };
            let (mut count, mut has_pair) = (0, false);
            for (index, row) in lines.clone().take(SAMPLE).enumerate() {
                let Some(row) = input.attempt(row)? else { break };
                if row.cells.len() > 1 && !row.cell(0).is_empty() {
                    // The first line may be a title.
                    count += usize::from(index > 0);
                    has_pair |= !row.cell(1).is_empty();
                }
            }
            if has_pair && Some(count) > best_count {
                (best, best_count) = (Some(lines), Some(count));
            }
        }
        // What follows an edge is ignored, but the `c` of `a -> b -> c` is a node.
        Ok(best
            .map(|lines| if lines.has_arrows() { Self { max_cells: 2, ..lines } } else { lines }))
    }

    pub(super) fn is_spreadsheet(&self) -> bool {
        SPREADSHEET_SEPARATORS.contains(&self.separator)
    }

    /// Whether the separator is one that is often inside a name.
    pub(super) fn splits_names(&self) -> bool {
        matches!(self.separator, " " | "-" | " - " | ":" | ": ")
    }

    /// Lets a line with arrows have more than two cells.
    pub(super) fn unlimited(self) -> Self {
        Self { max_cells: MAX_CELLS, ..self }
    }

    pub(super) fn separator(&self) -> &'static str {
        self.separator
    }

    /// A note on the first comment that looks like a row, such as `#rust,languages`.
    pub(super) fn doubt_comments(&self) -> Option<String> {
        let text = self.input.text;
        memchr::memchr2(b'#', b'%', text.as_bytes())
            .or_else(|| memchr::memchr(b'/', text.as_bytes()))?;
        let (mut at, mut is_in_body) = (0, false);
        for line in text.split_inclusive('\n') {
            match self.comment(line) {
                None => is_in_body |= !line.trim().is_empty(),
                Some(remark) => {
                    let is_spaced = remark.starts_with([' ', '#', '%']);
                    let is_prose = is_spaced && (!is_in_body || self.separator == " ");
                    if !is_prose && remark.trim().contains(self.separator) {
                        let place = self.input.place(at);
                        return Some(format!(
                            "{place} is skipped as a comment; quotes make it a row"
                        ));
                    }
                }
            }
            at += line.len();
        }
        None
    }

    /// What follows the mark, if `line` is a comment. Under a header, `#1` is an id.
    fn comment(&self, line: &'a str) -> Option<&'a str> {
        let line = line.trim_start();
        line.strip_prefix(['#', '%']).or_else(|| line.strip_prefix("//")).filter(|remark| {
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

    fn has_arrows(&self) -> bool {
        self.separator.contains(['-', '>', '→'])
    }

    fn rest(&self) -> &'a str {
        &self.input.text[self.at..]
    }

    fn line(&self) -> &'a str {
        let rest = self.rest();
        &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())]
    }

    fn row(&mut self) -> Result<Option<Row<'a>>, Error> {
        while !self.rest().is_empty() {
            let (at, line) = (self.at, self.line());
            self.input.spend(line.len() + 1)?;
            let comment = self.comment(line);
            if !self.is_decoration(line) && comment.is_none() {
                return Ok(Some(Row::new(at, self.cells()?)));
            }
            self.at = self.input.text.len().min(at + line.len() + 1);
            // `# id,parent` may be the header itself.
            if let Some(remark) = comment.filter(|_| self.headed) {
                let cells = remark.split(self.separator).map(str::trim);
                let cells = cells.filter(|cell| self.separator != " " || !cell.is_empty());
                let cells = cells.take(SAMPLE).map(Cow::from).collect();
                return Ok(Some(Row { at, cells, is_comment: true }));
            }
        }
        Ok(None)
    }

    fn cells(&mut self) -> Result<Vec<Cow<'a, str>>, Error> {
        let (start, mut cells) = (self.at, Vec::new());
        if matches!(self.separator, "|" | "│") && self.rest().starts_with(self.separator) {
            self.at += self.separator.len();
        }
        loop {
            if cells.len() == self.max_cells {
                let message = format!("expected at most {} cells on a line", self.max_cells);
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
    fn cell(&mut self) -> Result<Cow<'a, str>, Error> {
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
                let after = self.plain();
                if after.is_empty() {
                    return Ok(trimmed(text));
                }
                if !text.contains('\n') && !text.contains(self.separator) {
                    return Ok(rest[..self.at - start].trim_end().into());
                }
            }
            if mark == '"' {
                return Err(self
                    .input
                    .unreadable(start, "this quote is not closed at its cell's end"));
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
        let cell = rest[..length].trim_matches(is_padding);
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
        let keeps = |c| c == '\n' || (c == '\t' && self.separator.starts_with('\t'));
        let rest = self.rest().trim_start_matches(|c| is_padding(c) && !keeps(c));
        self.at = self.input.text.len() - rest.len();
    }
}

/// A spreadsheet's lines, whatever their header.
pub(super) struct Grid<'a> {
    pub(super) lines: Lines<'a>,
    /// The first rows, without comments.
    pub(super) sample: Vec<Row<'a>>,
    /// Whether there may be more.
    pub(super) is_cut: bool,
}

impl<'a> Grid<'a> {
    const ROWS: usize = 200;

    pub(super) fn of(input: &'a Input<'a>, separator: &'static str) -> Result<Self, Error> {
        let lines = Lines::headed(input, separator);
        let sample = sheet::sample(input, sheet::data(lines.clone()), Self::ROWS)?;
        Ok(Self { lines, is_cut: sample.len() == Self::ROWS, sample })
    }

    /// By the separator that splits the most rows, if one splits half of them.
    pub(super) fn find(input: &'a Input<'a>) -> Result<Option<Self>, Error> {
        let (mut best, mut most) = (None, 0);
        for separator in separators(input).filter(|it| SPREADSHEET_SEPARATORS.contains(it)) {
            if input.sample()?.iter().any(|line| line.contains(separator)) {
                let grid = Self::of(input, separator)?;
                let split = grid.sample.iter().filter(|row| row.cells.len() > 1).count();
                if split > most && 2 * split >= grid.sample.len() {
                    (best, most) = (Some(grid), split);
                }
            }
        }
        Ok(best)
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Result<Row<'a>, Error>;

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

pub(super) fn is_box_drawing(c: char) -> bool {
    ('─'..='╿').contains(&c)
}

pub(super) fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\0' | '\u{FEFF}' | '\u{200B}')
}

fn trimmed(text: Cow<str>) -> Cow<str> {
    match text {
        Cow::Borrowed(text) => text.trim_matches(is_padding).into(),
        Cow::Owned(text) => text.trim_matches(is_padding).to_owned().into(),
    }
}

/// What `text` quotes at its start, where a doubled `mark` stands for one, and the length as written.
pub(super) fn unquote(text: &str, mark: char) -> Option<(Cow<'_, str>, usize)> {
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
