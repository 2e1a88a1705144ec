//! Finds where in its lines a text has paths, and what separates their parts: by trying each way on
//! the first lines, and counting how well they nest.

use std::{borrow::Cow, rc::Rc};

use super::span;
use crate::formats::detect::{
    columns, columns::position, grid::Grid, grid::HEADER_ROWS, grid::TITLE_ROWS, sample::Sample,
};
use crate::formats::input::SAMPLE_LINES;
use crate::formats::syntax::{
    Row, Rows, path::is_aside, path::parts, path::split_number, rows::Cut,
};
use crate::formats::text::number;
use crate::formats::{Input, Result};
use crate::tree::{HashMap, HashSet};

const SEPARATORS: [&str; 7] = [" > ", " › ", " » ", "\\", "/", "::", ">"];
/// Other text is full of these, so they need more evidence.
const PUNCTUATION: [&str; 4] = [".", ":", "|", ";"];
/// Headers as `word::key` spells them. `*` stands for any text.
#[rustfmt::skip]
const HEADERS: &[&str] = &[
    "*path", "paths", "fullname", "filename", "file", "files", "folder", "directory", "url",
    "category", "categories", "taxonomy", "lineage", "wbs", "id", "name", "key",
];

pub(super) struct Listing<'a> {
    pub(super) grid: Rc<Grid<'a>>,
    /// Absent where the lines have cells.
    pub(super) cut: Option<Cut>,
    pub(super) column: usize,
    pub(super) header: Option<Row<'a>>,
    pub(super) separator: &'a str,
    /// Another separator under which the paths nest.
    pub(super) rival: Option<&'a str>,
    pub(super) nesting: Nesting,
}

impl<'a> Listing<'a> {
    /// The way of reading the text under which it nests best, if any does at all.
    pub(super) fn find(sample: &'a Sample<'a>) -> Result<Option<Self>> {
        let (input, options) = (sample.input, &sample.input.options);
        let is_headed =
            options.header == Some(true) || options.columns().any(|it| position(it).is_none());
        let span = span::of(input, |line| {
            is_headed || line.trim().contains('\t') || is_header_name(line)
        })?;
        let in_span = input.sample()?.iter().filter(|line| span.contains(&input.offset(line)));
        let is_set_off = has_numbers_set_off(&Vec::from_iter(in_span.copied()));
        let lines = |cut, span| Some((Some(cut), Rows::of_lines(input, span, cut)));
        // Of equals, the first wins: `2024 photos/a.jpg` is a whole path.
        let mut ways = [
            sample.grid()?.map(|grid| (None, grid.rows.clone())),
            lines(Cut::Whole, span.clone()),
            lines(Cut::Numbered, span::without_total(input, span)),
        ];
        ways.rotate_right(usize::from(is_set_off));
        let mut best: Option<Self> = None;
        for (cut, rows) in ways.into_iter().flatten() {
            let grid = Rc::new(Grid::of(input, rows, SAMPLE_LINES)?);
            let is_doubtful = cut == Some(Cut::Numbered) && !is_set_off;
            for column in (0..grid.width().min(HEADER_ROWS)).filter(|_| !grid.is_broken) {
                let found = Self::in_column(input, &grid, cut, column)?;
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
        let nesting = &self.nesting;
        if PUNCTUATION.contains(&self.separator) {
            // Not decimals, nor files with extensions.
            let has_dotted_words = self.separator == "." && nesting.numbers < nesting.paths;
            let has_parents = nesting.is_mostly_listed() && (has_dotted_words || nesting.deep > 0);
            return has_parents || (has_dotted_words && nesting.is_like_packages());
        }
        let is_dates = nesting.dates == nesting.paths;
        nesting.listed > 0
            || (!is_dates && (nesting.shares_tops() || nesting.is_plain(self.separator)))
    }

    fn rank(&self) -> (bool, usize, usize) {
        (self.is_evident(), self.nesting.listed, self.nesting.shared)
    }

    fn in_column(
        input: &'a Input<'a>,
        grid: &Rc<Grid<'a>>,
        cut: Option<Cut>,
        column: usize,
    ) -> Result<Option<Self>> {
        let (asked, given) = (input.options.id_column, input.options.path_separator);
        let header = find_header(input, grid, column)?;
        let is_asked = |header: &Row| columns::find(&header.cells, asked, &[]) == Some(column);
        let is_chosen = position(asked) == Some(column) || header.is_some_and(is_asked);
        if !asked.is_empty() && !is_chosen {
            return Ok(None);
        }
        let body = header.map_or(&*grid.sample, |header| grid.below(header));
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
            let (grid, header) = (grid.clone(), header.cloned());
            let found = Self { grid, cut, column, header, separator, rival: None, nesting };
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
        let is_figure = |cell: &str| number::is_number(cell) || !cell.contains(char::is_alphabetic);
        let has_figures =
            |row: &Row| (0..row.cells.len()).all(|it| it == column || is_figure(row.cell(it)));
        let is_named = is_chosen || header.is_some_and(|header| header.filled() > 1);
        let has_parents = best.as_ref().is_some_and(|it| it.nesting.listed > 0);
        let is_set_off = grid.separator() == "\t" && (column == 0 || has_parents);
        let stands_apart = cut.is_some() || is_named || is_set_off || body.iter().all(has_figures);
        Ok(best.filter(|_| stands_apart))
    }
}

fn is_header_name(cell: &str) -> bool {
    !cell.contains(['/', '\\', '>', '.'])
        && columns::find(&[Cow::from(cell)], "", HEADERS).is_some()
}

/// The row that has a known name in `column`, or words above numbers, and has no path's top.
fn find_header<'g, 'a>(
    input: &Input,
    grid: &'g Grid<'a>,
    column: usize,
) -> Result<Option<&'g Row<'a>>> {
    const MARKS: [char; 3] = ['/', '\\', '>'];
    let (None, Some(last)) = (input.options.header, grid.sample.last()) else {
        return Ok(grid.sample.first().filter(|_| input.options.header == Some(true)));
    };
    let is_known = |row: &Row| {
        let mut by_name = input.options.columns().filter(|name| position(name).is_none());
        is_header_name(row.cell(column))
            || by_name.any(|it| columns::find(&row.cells, it, &[]).is_some())
    };
    let heads_numbers = |row: &Row| {
        let mut others = (0..row.cells.len()).filter(|&it| it != column && row.filled() > 1);
        others.any(|it| {
            row.cell(it).starts_with(char::is_alphabetic) && number::is_number(last.cell(it))
        })
    };
    let depth = if grid.rows.cells().is_some() { TITLE_ROWS } else { 1 };
    let find = |is_header: &dyn Fn(&Row) -> bool| {
        grid.find_header(input, depth, |row| (!row.is_comment && is_header(row)).then_some(()))
    };
    let Some((header, ())) = find(&is_known)?.or(find(&heads_numbers)?) else { return Ok(None) };
    let name = header.cell(column);
    let top_end = name.match_indices(MARKS).map(|(at, _)| at).find(|&at| at > 0);
    let top = name[..top_end.unwrap_or(name.len())].trim_end();
    let mut rests = grid.below(header).iter().filter_map(|row| row.cell(column).strip_prefix(top));
    let is_top = !top.is_empty() && rests.any(|rest| !rest.starts_with(char::is_alphanumeric));
    let is_path = |row: &Row| row.filled() > 1 && row.cell(column).contains(MARKS);
    Ok((!is_top && !grid.above(header).iter().any(is_path)).then_some(header))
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
                number::is_number(path)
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

    /// As `org.app.Main` above `org.app.Test`.
    fn is_like_packages(&self) -> bool {
        self.paths > 1
            && self.shared == self.paths
            && 2 * self.deep > self.paths
            && self.spaced == 0
    }

    /// As `My Docs/a` above `My Docs/b`.
    fn shares_tops(&self) -> bool {
        self.shared > 1 && (2 * self.nested > self.paths || 2 * self.spaced < self.paths)
    }

    /// As `a/x` above `b/y`, in which nothing else could divide cells.
    fn is_plain(&self, separator: &str) -> bool {
        let is_whole =
            self.spaced == 0 || separator.starts_with(' ') || (self.paths, self.deep) == (1, 1);
        is_whole && 2 * self.nested > self.paths
    }
}
