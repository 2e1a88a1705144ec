//! Paths, as `find` and `du` print them or in a column of a table.

mod lines;
mod remarks;

pub(super) use self::lines::{is_pair_of_paths, try_lines};
use super::{columns, readings::Readings, sheet::Sheet};
use crate::error::Flags;
use crate::formats::read::{Columns, Layout};
use crate::formats::syntax::{Row, path::parts};
use crate::formats::{Format, Input, Parsed, Result, text::number};
use crate::tree::HashSet;

const SEPARATORS: [&str; 7] = [" > ", " › ", " » ", "\\", "/", "::", ">"];
/// Other text is full of these, so they need more evidence.
const PUNCTUATION: [&str; 4] = [".", ":", "|", ";"];

/// What shows that a separator parts paths, from the weakest up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// Some of them have it. That is only worth offering.
    Possible,
    /// Their ancestors have no lines, as in `src/a.rs` above `src/b.rs`.
    Implied,
    /// Their parents have lines too, or the caller has named it.
    Listed,
}

/// Each separator that `paths` have, and how well it fits them.
fn separators<'a>(input: &Input<'a>, paths: &[&str]) -> Result<Vec<(&'a str, Fit)>> {
    let has = |mark: &str| paths.iter().any(|path| path.contains(mark));
    input.spend(16 * paths.iter().map(|path| path.len() + 1).sum::<usize>())?;
    if !input.options.path_separator.is_empty() {
        let given = input.options.path_separator;
        return Ok(Vec::from_iter(has(given).then_some((given, Fit::Listed))));
    }
    let is_part_of_another = |mark| match mark {
        ">" => has(" > ") || has("->") || has("=>"),
        ":" => has("::") || has(":/") || has(":\\"),
        _ => false,
    };
    let marks = SEPARATORS.into_iter().chain(PUNCTUATION);
    let marks = marks.filter(|&mark| has(mark) && !is_part_of_another(mark));
    Ok(marks.filter_map(|mark| Some((mark, fit(paths, mark)?))).collect())
}

/// `None` where nothing is nested, or where the separator is only inside the names of other paths.
fn fit(paths: &[&str], separator: &str) -> Option<Fit> {
    let (mut listed, mut parents, mut tops) = (HashSet::default(), Vec::new(), HashSet::default());
    let mut is_deep = false;
    for path in paths {
        let is_absolute = matches!(separator, "/" | "\\") && path.starts_with(separator);
        let mut ends = Vec::from_iter(is_absolute.then_some(0));
        ends.extend(parts(path, separator).map(|part| part.end));
        tops.insert(&path[..ends.first().copied().unwrap_or(0)]);
        listed.insert(&path[..ends.last().copied().unwrap_or(0)]);
        parents.extend(ends.iter().nth_back(1).map(|&end| &path[..end]));
        is_deep |= ends.len() > 2;
    }
    // What `find /srv/app` lists first has a parent without a line.
    let unlisted = HashSet::from_iter(parents.iter().filter(|it| !listed.contains(*it)));
    let is_punctuation = PUNCTUATION.contains(&separator);
    let is_listed = unlisted.len() <= usize::from(!is_punctuation)
        && parents.iter().any(|it| listed.contains(it));
    let (are_all_nested, has_one_top) = (parents.len() == paths.len(), tops.len() == 1);
    let has_other =
        |top: &&str| SEPARATORS.iter().any(|&other| top.replace("://", "").contains(other));
    if parents.is_empty() || (tops.iter().any(has_other) && !are_all_nested && !has_one_top) {
        return None;
    }
    // Dates and decimals have no letters, and `org.app.Main` has no spaces.
    let are_words = paths.iter().any(|path| path.contains(char::is_alphabetic));
    let is_package = separator == "."
        && has_one_top
        && is_deep
        && are_all_nested
        && paths.len() > 1
        && !paths.iter().any(|path| path.contains([' ', '/', '\\', ',', '\t']));
    let shares_tops = tops.len() < paths.len();
    let has_cells =
        !has_one_top && tops.iter().any(|top| top.contains([',', '\t']) || top.contains(": "));
    // As the status before each path of `git status -s`.
    let has_cells = has_cells
        || (!has_one_top
            && tops.iter().all(|top| top.contains(' '))
            && matches!(separator, "/" | "\\"));
    let is_implied =
        if is_punctuation { is_package } else { (are_all_nested || shares_tops) && !has_cells };
    match (is_listed, is_implied && are_words) {
        (true, _) => Some(Fit::Listed),
        (_, true) => Some(Fit::Implied),
        _ => (shares_tops || !is_punctuation).then_some(Fit::Possible),
    }
}

/// `1`, `1.1` and `2` may be outline numbers, but may as well be prices.
fn unless_numbers(fit: Fit, paths: &[&str]) -> Fit {
    if paths.iter().all(|path| number::is_number(path)) { Fit::Possible } else { fit }
}

/// Paths in a column are distinct. Implied ones need a header such as `path`, or to stand alone
/// among figures: web addresses beside names are no tree.
pub(super) fn try_columns<'a>(readings: &mut Readings, sheet: &Sheet<'a>) -> Result<()> {
    let (input, options) = (sheet.input, &sheet.input.options);
    let asked =
        (!options.id_column.is_empty()).then(|| sheet.find("", options.id_column)).transpose()?;
    for column in asked.map_or(0..sheet.width(), |asked| asked..asked + 1) {
        let paths = Vec::from_iter(sheet.column(column));
        if paths.contains(&"") && asked.is_none() {
            continue;
        }
        let is_named = sheet.names().get(column).is_some_and(|name| columns::heads_paths(name));
        let is_alone = (0..sheet.width()).all(|other| other == column || !sheet.has_words(other));
        let is_asked =
            asked.is_some() || input.wants(Format::Paths) || !options.path_separator.is_empty();
        let is_distinct = is_asked || HashSet::from_iter(&paths).len() == paths.len();
        // With no header, the words in other cells may be the rest of a path that has a comma.
        let is_cut = asked.is_none()
            && sheet.header.is_none()
            && !is_alone
            && sheet.rows.cells().is_some_and(|it| it.separator != "\t");
        for (separator, fit) in separators(input, &paths)? {
            let fit = if is_named || is_asked { fit } else { unless_numbers(fit, &paths) };
            let is_listed = fit == Fit::Listed && options.path_separator.is_empty();
            let is_sure =
                is_listed || (fit > Fit::Possible && !is_cut && (is_named || is_alone || is_asked));
            if is_distinct && (is_sure || (is_named && !sheet.has_words(column))) {
                readings.add_if(is_sure, read(sheet, Some(column), separator))?;
            } else if sheet.has_words(column) || fit == Fit::Possible {
                readings.offer(flags(sheet, Some(column), separator));
            }
        }
    }
    Ok(())
}

fn flags(sheet: &Sheet, column: Option<usize>, separator: &str) -> Flags {
    let mut flags = sheet.flags(Format::Paths, &[("id-column", column)]);
    flags.push(("path-separator", separator.into()));
    flags
}

/// Without a `column`, each line is a path.
fn read<'a>(sheet: &Sheet<'a>, column: Option<usize>, separator: &'a str) -> Result<Parsed> {
    let columns = Columns { id: column.unwrap_or(0), ..Columns::default() };
    let is_escaped = |row: &&Row| row.cell(columns.id).contains("\\/");
    if let Some(row) = sheet
        .sample
        .iter()
        .find(is_escaped)
        .filter(|_| sheet.input.options.path_separator.is_empty())
    {
        let message = "a separator that is escaped inside a name is not read: rename the node";
        return Err(sheet.input.ambiguous(row.at, message).offering(flags(sheet, column, "/")));
    }
    sheet.read(flags(sheet, column, separator), columns, |rows, columns| {
        Layout::Paths(rows, separator, columns)
    })
}
