//! Finds where in its lines a text has paths, and what separates their parts: by trying each way on
//! the first lines, and counting how well they nest.

use std::borrow::Cow;

use super::parts;
use crate::{
    Error,
    formats::{
        claim::{Claim, Evidence},
        columns::{self, position},
        delimited::{Grid, Lines, is_padding, unquote},
        input::{Input, SAMPLE_LINES, TextLines},
        outline::is_comment,
        sheet::{self, Row, SAMPLE},
        shell, word,
    },
    tree::{HashMap, HashSet},
};

const SEPARATORS: [&str; 7] = [" > ", " › ", " » ", "\\", "/", "::", ">"];
/// Other text is full of these, so they need more evidence.
const PUNCTUATION: [&str; 4] = [".", ":", "|", ";"];
/// Headers as `word::key` spells them. `*` stands for any text.
const HEADERS: &[&str] = &[
    "*path",
    "paths",
    "fullname",
    "filename",
    "file",
    "files",
    "folder",
    "directory",
    "url",
    "category",
    "categories",
    "taxonomy",
    "lineage",
    "wbs",
    "id",
    "name",
    "key",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// A line is one cell.
    Whole,
    /// A number, such as a size or an id, and then the rest of the line.
    Numbered,
    /// Cells with this between them.
    Cells(&'static str),
}

pub(super) struct Listing<'a> {
    pub(super) layout: Layout,
    pub(super) column: usize,
    /// With its place among the rows.
    pub(super) header: Option<(usize, Row<'a>)>,
    pub(super) separator: &'a str,
    /// Another separator under which the paths nest.
    pub(super) rival: Option<&'a str>,
    pub(super) nesting: Nesting,
}

impl<'a> Listing<'a> {
    /// The way of reading the text under which it nests best, if any does at all.
    pub(super) fn find(input: &'a Input<'a>) -> Result<Option<Self>, Error> {
        let cells = Grid::find(input)?.map(|grid| Layout::Cells(grid.lines.separator()));
        let is_set_off = has_numbers_set_off(input.sample()?);
        // Of equals, the first wins: `2024 photos/a.jpg` is a whole path.
        let layouts = [
            is_set_off.then_some(Layout::Numbered),
            cells,
            Some(Layout::Whole),
            (!is_set_off).then_some(Layout::Numbered),
        ];
        let mut best: Option<Self> = None;
        for layout in layouts.into_iter().flatten() {
            let rows = sheet::sample(input, layout.rows(input), SAMPLE_LINES)?;
            let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
            for column in 0..width.min(SAMPLE) {
                let found = Self::in_column(input, layout, &rows, column)?;
                let is_doubtful = layout == Layout::Numbered && !is_set_off;
                let found = found.filter(|found| !is_doubtful || found.nesting.listed > 0);
                if found.as_ref().map(Self::rank) > best.as_ref().map(Self::rank) {
                    best = found;
                }
            }
        }
        Ok(best)
    }

    /// Whether the text can be taken for paths unasked.
    pub(super) fn is_evident(&self) -> bool {
        let Nesting { paths, nested, deep, listed, shared, .. } = self.nesting;
        if PUNCTUATION.contains(&self.separator) {
            // Not decimals, nor files with extensions.
            let is_dotted = self.separator == "." && shared == paths && 2 * deep > paths;
            let has_words = self.nesting.numbers < paths;
            return (self.nesting.is_mostly_listed()
                && ((has_words && self.separator == ".") || deep > 0))
                || (is_dotted && has_words && paths > 1 && self.nesting.spaced == 0);
        }
        let is_plain =
            self.nesting.spaced == 0 || self.separator.starts_with(' ') || (paths, deep) == (1, 1);
        let is_mostly_nested = 2 * nested > paths;
        let is_dates = self.nesting.dates == paths;
        listed > 0
            || (!is_dates
                && ((shared > 1 && (is_mostly_nested || 2 * self.nesting.spaced < paths))
                    || (is_plain && is_mostly_nested)))
    }

    fn rank(&self) -> (bool, usize, usize) {
        (self.is_evident(), self.nesting.listed, self.nesting.shared)
    }

    fn in_column(
        input: &'a Input<'a>,
        layout: Layout,
        rows: &[Row<'a>],
        column: usize,
    ) -> Result<Option<Self>, Error> {
        let (asked, given) = (input.options.id_column, input.options.path_separator);
        let header = find_header(input, layout, rows, column);
        let is_asked =
            |header: usize| columns::find(&rows[header].cells, asked, &[]) == Some(column);
        let is_chosen = position(asked) == Some(column) || header.is_some_and(is_asked);
        if !asked.is_empty() && !is_chosen {
            return Ok(None);
        }
        let body = &rows[header.map_or(0, |header| header + 1)..];
        let paths = Vec::from_iter(body.iter().map(|row| row.cell(column)));
        let has = |mark: &str| paths.iter().filter(|path| path.contains(mark)).count();
        // `ls -R` has headings, and an extension's dot divides no path.
        let is_other =
            paths.iter().any(|path| *path == ".:" || (path.ends_with(':') && path.contains('/')));
        let punctuation = PUNCTUATION.into_iter().filter(|_| has("/") + has("\\") == 0);
        let usual =
            SEPARATORS.into_iter().chain(punctuation).filter(|_| given.is_empty() && !is_other);
        let (mut best, mut evident) = (None::<Self>, Vec::new());
        let usual = usual.filter(|&separator| separator != ">" || has("->") + has("=>") == 0);
        for separator in usual.chain(Some(given).filter(|given| !given.is_empty())) {
            input.spend(paths.iter().map(|path| path.len()).sum())?;
            let nesting = Nesting::of(&paths, separator);
            let header = header.map(|header| (header, rows[header].clone()));
            let found = Self { layout, column, header, separator, rival: None, nesting };
            evident.extend(found.is_evident().then_some(separator));
            if nesting.nested > 0 && Some(found.rank()) > best.as_ref().map(Self::rank) {
                best = Some(found);
            }
        }
        if let Some(best) = best.as_mut().filter(|best| !best.nesting.is_mostly_listed()) {
            let own = best.separator;
            best.rival = evident.into_iter().find(|it| !own.contains(it) && !it.contains(own));
        }
        // The other cells are dropped, so they must be no part of the paths.
        let is_figure = |cell: &str| word::is_number(cell) || !cell.contains(char::is_alphabetic);
        let has_figures =
            |row: &Row| (0..row.cells.len()).all(|it| it == column || is_figure(row.cell(it)));
        let stands_apart = match layout {
            Layout::Cells(_) if is_chosen || header.is_some_and(|it| rows[it].filled() > 1) => true,
            Layout::Cells("	") => {
                column == 0
                    || best.as_ref().is_some_and(|it| it.nesting.listed > 0)
                    || body.iter().all(has_figures)
            }
            Layout::Cells(_) => body.iter().all(has_figures),
            Layout::Whole | Layout::Numbered => true,
        };
        Ok(best.filter(|_| stands_apart))
    }
}

/// The row that has a known name in `column`, or words above numbers, and has no path's top.
fn find_header(input: &Input, layout: Layout, rows: &[Row], column: usize) -> Option<usize> {
    let options = &input.options;
    if let Some(header) = options.header {
        return (header && !rows.is_empty()).then_some(0);
    }
    let is_known = |row: &Row| {
        let asked = [options.id_column, options.weight_column, options.name_column];
        let mut by_name =
            asked.into_iter().filter(|name| !name.is_empty() && position(name).is_none());
        let cell = [Cow::from(row.cell(column))];
        let is_word = !cell[0].contains(['/', '\\', '>', '.']);
        (is_word && columns::find(&cell, "", HEADERS).is_some())
            || by_name.any(|name| columns::find(&row.cells, name, &[]).is_some())
    };
    let heads_numbers = |row: &Row| {
        let last = &rows[rows.len() - 1];
        (0..row.cells.len()).any(|it| {
            row.cell(it).starts_with(char::is_alphabetic)
                && it != column
                && word::is_number(last.cell(it))
        })
    };
    let most = if matches!(layout, Layout::Cells(_)) { 10 } else { 1 };
    let header = rows.iter().take(most).position(is_known);
    let header = header.or_else(|| {
        rows.iter().take(most).position(|row| row.filled() > 1 && heads_numbers(row))
    })?;
    let name = rows[header].cell(column);
    let top_end = name.match_indices(['/', '\\', '>']).map(|(at, _)| at).find(|&at| at > 0);
    let top = name[..top_end.unwrap_or(name.len())].trim_end();
    let begins = |row: &Row| {
        row.cell(column)
            .strip_prefix(top)
            .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    let is_top = !top.is_empty() && rows[header + 1..].iter().any(begins);
    let is_under_paths = rows[..header]
        .iter()
        .any(|row| row.filled() > 1 && row.cell(column).contains(['/', '\\', '>']));
    (!is_top && !is_under_paths).then_some(header)
}

/// Whether a line among paths is none of them.
pub(super) fn is_aside(line: &str) -> bool {
    is_comment(line) || shell::is_chatter(line)
}

/// Sizes beside distinct names, which would pass for edges wherever the sizes are equal.
pub(super) fn claim_flat<'a>(lines: &[&str]) -> Option<Claim<'a>> {
    let lines = lines.iter().filter(|line| !is_aside(line));
    let rows: Vec<_> = lines.clone().map(|line| split_number(line)).collect::<Option<_>>()?;
    let has_units = rows.iter().any(|[size, ..]| word::has_unit(size));
    let mut names = HashSet::default();
    let is_entry = |&[size, gap, name]: &[_; 3]| {
        (word::has_unit(size) || word::integer(size.trim_end_matches('B')).is_some())
            && !matches!(gap, " " | " - ")
            && !word::has_unit(name)
            && (has_units || !(word::is_number(name) || word::is_blank(name)))
            && !name.contains('\t')
            && names.insert(name)
    };
    let is_indented = !has_units && lines.clone().any(|line| line.starts_with(is_padding));
    // Plain numbers may well be nodes.
    let evidence = if has_units { Evidence::Shape } else { Evidence::Fit };
    let what = "a listing of sizes with nothing nested";
    let cure =
        "that is no tree, so list with `du -a`; if the numbers are nodes, pass --format edges";
    (rows.len() > 1 && !is_indented && rows.iter().all(is_entry))
        .then(|| Claim::new(evidence, what, cure))
}

/// Whether each line begins with a number that is clearly no part of its path.
fn has_numbers_set_off(lines: &[&str]) -> bool {
    let lines = lines.iter().filter(|line| !is_aside(line));
    let mut ids = HashSet::default();
    let is_padded = lines.clone().any(|line| line.starts_with(' '));
    lines.clone().all(|line| {
        split_number(line).is_some_and(|[number, gap, rest]| match gap {
            " - " => ids.insert(number),
            " " => is_padded || rest.starts_with(['/', '.']),
            _ => !rest.contains('\t'),
        })
    })
}

/// The number that begins a line, the gap after it, and the rest.
fn split_number(line: &str) -> Option<[&str; 3]> {
    let line = line.trim_matches(is_padding);
    let (number, after) = line.split_at(line.find([' ', '\t'])?);
    let rest = after.strip_prefix(" - ").unwrap_or(after).trim_start();
    let digits = number.trim_end_matches(|c| "kKMGTPiB".contains(c));
    let is_number = number.starts_with(|c: char| c.is_ascii_digit())
        && digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','));
    is_number.then_some([number, &after[..after.len() - rest.len()], rest])
}

/// Counts of paths.
#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    pub(super) paths: usize,
    /// With two parts or more.
    nested: usize,
    /// With three or more.
    pub(super) deep: usize,
    /// Whose parent is one of the paths.
    pub(super) listed: usize,
    /// Nested, and with the first part of another.
    shared: usize,
    /// With a space or a comma, which could divide cells.
    pub(super) spaced: usize,
    /// With an arrow, as an edge has.
    pub(super) arrows: usize,
    numbers: usize,
    /// With nothing but digits between their separators.
    dates: usize,
}

impl Nesting {
    fn of(paths: &[&str], separator: &str) -> Self {
        let mut nesting = Self { paths: paths.len(), ..Self::default() };
        if !paths.iter().any(|path| path.contains(separator)) {
            return nesting;
        }
        let whole = |path: &&'_ str| parts(path, separator).last().map_or(0, |last| last.end);
        let known = HashSet::from_iter(paths.iter().map(|path| &path[..whole(path)]));
        let mut tops = HashMap::<_, usize>::default();
        for path in paths {
            let ends = Vec::from_iter(parts(path, separator).map(|part| part.end));
            let is_absolute = matches!(separator, "/" | "\\") && path.starts_with(separator);
            let parent = match ends[..] {
                [.., parent, _] => Some(&path[..parent]),
                [_] if is_absolute => Some(""),
                _ => None,
            };
            if let Some(parent) = parent {
                nesting.nested += 1;
                nesting.listed += usize::from(known.contains(parent));
                *tops.entry(if is_absolute { "" } else { &path[..ends[0]] }).or_default() += 1;
            }
            nesting.deep += usize::from(ends.len() > 2);
            nesting.spaced += usize::from(path.contains([' ', '\t', ',', ';']));
            nesting.numbers += usize::from(
                word::is_number(path)
                    || path.bytes().all(|it| matches!(it, b'0'..=b'9' | b'.' | b':' | b'|' | b';')),
            );
            nesting.arrows += usize::from(path.contains("->") || path.contains("=>"));
            nesting.dates += usize::from(!path.contains(char::is_alphabetic));
        }
        nesting.shared = tops.values().filter(|&&count| count > 1).sum();
        nesting
    }

    pub(super) fn is_mostly_listed(&self) -> bool {
        2 * self.listed > self.nested
    }
}

impl Layout {
    pub(super) fn rows<'a>(self, input: &'a Input<'a>) -> PathRows<'a> {
        match self {
            Self::Cells(separator) => PathRows::Cells(Lines::headed(input, separator)),
            _ => {
                PathRows::Lines { input, lines: input.lines(), is_numbered: self == Self::Numbered }
            }
        }
    }
}

#[derive(Clone)]
pub(super) enum PathRows<'a> {
    Lines { input: &'a Input<'a>, lines: TextLines<'a>, is_numbered: bool },
    Cells(Lines<'a>),
}

impl<'a> Iterator for PathRows<'a> {
    type Item = Result<Row<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let (input, lines, is_numbered) = match self {
            Self::Cells(lines) => {
                return lines.find(|row| !row.as_ref().is_ok_and(|row| row.is_comment));
            }
            Self::Lines { input, lines, is_numbered } => (*input, lines, *is_numbered),
        };
        let is_rule =
            |line: &str| line.trim().len() > 2 && line.trim().bytes().all(|byte| byte == b'-');
        let line =
            lines.find(|line| !line.as_ref().is_ok_and(|line| is_aside(line) || is_rule(line)))?;
        Some(line.and_then(|line| {
            let at = input.offset(line);
            let cells = match split_number(line) {
                _ if !is_numbered => vec![unquoted(line.trim_matches(is_padding))],
                Some([number, _, rest]) => vec![number.into(), unquoted(rest)],
                None => return Err(input.unreadable(at, "expected a number and a path, as above")),
            };
            Ok(Row::new(at, cells))
        }))
    }
}

/// A spreadsheet quotes a lone cell that has a comma.
fn unquoted(cell: &str) -> Cow<'_, str> {
    let quoted = cell.starts_with('"').then(|| unquote(cell, '"')).flatten();
    quoted.filter(|&(_, length)| length == cell.len()).map_or(cell.into(), |(text, _)| text)
}
