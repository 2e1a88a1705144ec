//! A table with a column for each level, in which each row spells a path.

use std::borrow::Cow;

use super::{
    Format, Parsed,
    claim::{Claim, Evidence},
    columns::{self, Columns, position},
    delimited::Grid,
    input::Input,
    links::Links,
    sheet::{self, Row, SAMPLE},
    trie::Trie,
    word,
};
use crate::{Error, error::quote, tree::HashSet};

/// Headers that count levels, as `Level 1` does, without their number.
const STEMS: &[&str] =
    &["l", "lv", "lvl", "tier", "cat", "category", "depth", "rank", "ebene", "niveau", "nivel"];
const RANKS: &[&str] = &[
    "domain",
    "superkingdom",
    "kingdom",
    "phylum",
    "class",
    "order",
    "family",
    "genus",
    "species",
];

struct Levels<'a> {
    grid: Grid<'a>,
    /// Its place among the grid's rows.
    header: Option<usize>,
    /// From the top down.
    columns: Vec<usize>,
}

pub(super) fn claim_asked<'a>(input: &'a Input<'a>) -> Result<Option<Claim<'a>>, Error> {
    let is_asked = !input.options.level_columns.is_empty() && input.allows(Format::Paths);
    Ok(is_asked.then(|| Claim::marked(|| Levels::asked(input)?.read(input))))
}

pub(super) fn claim<'a>(input: &'a Input<'a>) -> Result<Option<Claim<'a>>, Error> {
    let options = &input.options;
    if !input.allows(Format::Paths) || options.names_links() || !options.id_column.is_empty() {
        return Ok(None);
    }
    let Some(grid) = Grid::find(input)? else { return Ok(None) };
    let what = "a table with a column for each level";
    if let Some((header, columns)) = find_header(input, &grid) {
        // Two columns may be edges under any header.
        let links = if columns.len() == 2 { Links::of(input)? } else { Links::None };
        let cure = format!("pass --level-columns {} --header yes", numbers(&columns));
        let levels = Levels { grid, header: Some(header), columns };
        let claim = Claim::new(Evidence::Mark, what, cure).reading(|| levels.read(input));
        return Ok(Some(claim.despite(links)));
    }
    if is_staircase(&grid.sample) {
        let columns =
            Vec::from_iter(0..grid.sample.iter().map(|row| row.cells.len()).max().unwrap_or(0));
        let cure = format!("pass --level-columns {} --header no", numbers(&columns));
        let levels = Levels { grid, header: None, columns };
        return Ok(Some(Claim::new(Evidence::Fit, what, cure).reading(|| levels.read(input))));
    }
    Ok(guess(input, &grid.sample).map(|cure| Claim::new(Evidence::Fit, what, cure)))
}

/// The flags for rows of three words or more whose first repeats, and never comes second.
fn guess(input: &Input, rows: &[Row]) -> Option<String> {
    let is_words = |&column: &usize| {
        let cells = rows.iter().skip(1).map(|row| row.cell(column)).filter(|cell| !cell.is_empty());
        cells.clone().next().is_some()
            && cells.clone().any(|cell| cell.contains(char::is_alphabetic))
    };
    let width = rows.iter().map(Row::filled).max()?;
    // Under one top, rows that end in blanks are paths of unequal depth, whatever their cells.
    let is_ragged = rows.iter().all(|row| row.cell(0) == rows[0].cell(0))
        && rows.iter().any(|row| row.filled() < row.cells.len());
    let is_level = |column: &usize| is_ragged || is_words(column);
    let columns =
        Vec::from_iter((0..width.min(SAMPLE)).skip_while(|it| !is_level(it)).take_while(is_level));
    let [top, second, _, ..] = columns[..] else { return None };
    let tops = Vec::from_iter(rows.iter().map(|row| row.cell(top)));
    let distinct = HashSet::from_iter(tops.iter().copied());
    let recurs = |row: &&Row| !row.cell(second).is_empty() && distinct.contains(row.cell(second));
    if distinct.len() == tops.len() || 2 * rows.iter().filter(recurs).count() >= rows.len() {
        return None;
    }
    let flags = format!("pass --level-columns {}", numbers(&columns));
    Some(match input.options.header {
        Some(_) => flags,
        None if tops[1..].contains(&tops[0]) => format!("{flags} --header no"),
        None => format!("{flags}, and say with --header whether its first row is one"),
    })
}

fn numbers(columns: &[usize]) -> String {
    let numbers = columns.iter().take(SAMPLE).map(|column| (column + 1).to_string());
    Vec::from_iter(numbers).join(",")
}

/// An outline as a spreadsheet saves it, with one cell in each row.
fn is_staircase(rows: &[Row]) -> bool {
    rows.iter().all(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1)
        && rows[0].filled() == 1
        && rows.iter().any(|row| row.filled() > 1)
}

/// The first row that names levels, and their columns.
fn find_header(input: &Input, grid: &Grid) -> Option<(usize, Vec<usize>)> {
    let rows = grid.sample.iter().take(10).filter(|_| input.options.header != Some(false));
    let (index, columns) = rows.enumerate().find_map(|(index, row)| Some((index, named(row)?)))?;
    // Nodes may be called `L1` and `L2`.
    let names = [columns[0], columns[1]].map(|column| grid.sample[index].cell(column));
    let below = grid.sample[index + 1..].iter().flat_map(|row| &row.cells);
    below.clone().all(|cell| !names.contains(&&**cell)).then_some((index, columns))
}

fn named(header: &Row) -> Option<Vec<usize>> {
    let keys =
        Vec::from_iter(header.cells.iter().take(200).map(|it| String::from_iter(word::key(it))));
    let find = |key: &str| keys.iter().position(|it| it == key);
    let chain = |first: usize, next: &dyn Fn(&str) -> Option<String>| {
        Vec::from_iter(std::iter::successors(Some(first), |&column| find(&next(&keys[column])?)))
    };
    let next_number = |key: &str| {
        let (stem, rest) = key.split_at(key.find(|c: char| c.is_ascii_digit())?);
        let suffix = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let number: u8 = rest[..rest.len() - suffix.len()].parse().ok()?;
        let is_level = STEMS.contains(&stem) || stem.ends_with("level");
        is_level.then(|| format!("{stem}{}{suffix}", u32::from(number) + 1))
    };
    let next_sub = |key: &str| Some(format!("sub{key}")).filter(|_| !key.is_empty());
    let ranks = Vec::from_iter(RANKS.iter().filter_map(|rank| find(rank)));
    let chains = (0..keys.len())
        .rev()
        .flat_map(|first| [chain(first, &next_sub), chain(first, &next_number)]);
    let longest = chains.chain(Some(ranks).filter(|ranks| ranks.len() > 2)).max_by_key(Vec::len)?;
    // `Category` and `Subcategory` may be only the middle of a longer path.
    let is_whole = |columns: &Vec<usize>| {
        !keys[columns[1]].starts_with("sub") || columns.len() == header.filled()
    };
    Some(longest).filter(|columns| columns.len() > 1 && is_whole(columns))
}

impl<'a> Levels<'a> {
    fn asked(input: &'a Input<'a>) -> Result<Self, Error> {
        let grid = Grid::find(input)?.map_or_else(|| Grid::of(input, " "), Ok)?;
        let options = &input.options;
        let asked = Vec::from_iter(options.level_columns.split(',').map(str::trim));
        let Some(first) = grid.sample.first() else { return Err(input.empty()) };
        let others =
            [options.weight_column, options.name_column].into_iter().filter(|it| !it.is_empty());
        let by_name = asked.iter().copied().chain(others).find(|name| position(name).is_none());
        let header = match (by_name, options.header) {
            (Some(name), _) => {
                let has_name = |row: &Row| columns::find(&row.cells, name, &[]).is_some();
                Some(
                    grid.sample
                        .iter()
                        .position(has_name)
                        .ok_or_else(|| first.lacks(input, name))?,
                )
            }
            (None, Some(header)) => header.then_some(0),
            (None, None) => Self::detect_header(input, &grid, position(asked[0]).unwrap_or(0))?,
        };
        let width = grid.sample.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let row = &grid.sample[header.unwrap_or(0)];
        let find = |name: &&str| match position(name) {
            Some(column) if column < width || grid.is_cut => Ok(column),
            _ => columns::find(&row.cells, name, &[]).ok_or_else(|| row.lacks(input, name)),
        };
        let columns = asked.iter().map(find).collect::<Result<_, _>>()?;
        Ok(Self { grid, header, columns })
    }

    /// A first row whose top level recurs is data.
    fn detect_header(input: &Input, grid: &Grid, top: usize) -> Result<Option<usize>, Error> {
        let (first, below) = (&grid.sample[0], &grid.sample[1..]);
        let recurs = |row: &Row| ["", first.cell(top)].contains(&row.cell(top));
        match find_header(input, grid) {
            Some((header, _)) => Ok(Some(header)),
            None if below.first().is_none_or(recurs) => Ok(None),
            None if below.iter().any(|row| row.cell(top) == first.cell(top)) => Ok(None),
            None => {
                let name = quote(first.cell(top));
                let message =
                    format!("{name} may head a column or be a node: pass --header yes or no");
                Err(input.ambiguous(first.at, message))
            }
        }
    }

    fn read(self, input: &'a Input<'a>) -> Result<Parsed, Error> {
        let rows = sheet::data(self.grid.lines.clone());
        let Some(index) = self.header else {
            return self.read_rows(input, rows, &Columns::numbered(&input.options));
        };
        let header = &self.grid.sample[index];
        let options = &input.options;
        let mut extras = Columns::default().with_extras(options, &header.cells);
        extras.name = extras.name.filter(|_| !options.name_column.is_empty());
        header.check_columns(input, &extras)?;
        let body = header.body(input, rows.clone().skip(index + 1))?;
        let mut parsed = self.read_rows(input, body, &extras)?;
        header.describe(input, rows, &mut parsed)?;
        Ok(parsed)
    }

    fn read_rows(
        &self,
        input: &'a Input<'a>,
        rows: impl sheet::Rows<'a>,
        extras: &Columns,
    ) -> Result<Parsed, Error> {
        let given = input.options.path_separator;
        let separator = if given.is_empty() { " > " } else { given };
        let is_blank =
            |cell: &str| cell.is_empty() || word::is_null(cell) || input.is_given_null(cell);
        let mut trie = Trie::new(input);
        // The nodes of the row above, each with its level.
        let mut path: Vec<(usize, usize)> = Vec::new();
        let (mut continued, mut unknown) = (None, None);
        for row in rows {
            let row = row?;
            input.spend(self.columns.len())?;
            let cells = self.columns.iter().map(|&column| row.cells.get(column)).enumerate();
            let mut parts = cells
                .filter_map(|(level, cell)| Some((level, cell.filter(|it| !is_blank(it))?)))
                .peekable();
            let Some(&(first, _)) = parts.peek() else {
                return Err(input.unreadable(row.at, "this row has nothing in any level's column"));
            };
            // Merged cells are saved as blanks under the first.
            path.truncate(path.partition_point(|&(level, _)| level < first));
            continued = continued.or((!path.is_empty() && row.cells.len() > 1).then_some(row.at));
            for (level, part) in parts {
                unknown =
                    unknown.or(word::is_any(part, &["na", "n/a"]).then(|| (row.at, part.clone())));
                let parent = path.last().map(|&(_, node)| node);
                let node = trie.step(parent, part.clone(), row.at, |draft| match parent {
                    Some(parent) => {
                        Cow::Owned([&draft.nodes[parent].name, separator, part].concat())
                    }
                    None => part.clone(),
                })?;
                path.push((level, node));
            }
            trie.list(path[path.len() - 1].1, &row, extras)?;
        }
        if let Some(at) = continued {
            let place = input.place(at);
            trie.draft.notes.push(format!(
                "blank cells at the start of a row repeat those above, as on {place}"
            ));
        }
        if let Some((at, word)) = unknown {
            let place = input.place(at);
            trie.draft.notes.push(format!(
                "{word} ({place}) is read as a node; --null {word} makes it a blank"
            ));
        }
        trie.finish()
    }
}
