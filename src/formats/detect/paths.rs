//! Finds what separates the parts of paths, and the column of a table that has them.

use super::{columns, readings::Readings, sheet::Sheet};
use crate::error::Flags;
use crate::formats::read::{self, Columns};
use crate::formats::syntax::path::parts;
use crate::formats::{Format, Input, Parsed, Result, text::number};
use crate::tree::HashSet;

const SEPARATORS: [&str; 7] = [" > ", " › ", " » ", "\\", "/", "::", ">"];
/// Other text is full of these, so they need more evidence.
const PUNCTUATION: [&str; 4] = [".", ":", "|", ";"];

/// What shows that a separator parts paths, from the weakest up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// Some of them have it. That is only worth offering.
    Possible,
    /// Their ancestors have no lines, as in `src/a.rs` above `src/b.rs`.
    Implied,
    /// Their parents have lines too, or the caller has named it.
    Listed,
}

/// Each separator that the cells of `column` have, and how well it fits them.
pub(super) fn separators<'a>(sheet: &Sheet<'a>, column: usize) -> Result<Vec<(&'a str, Fit)>> {
    let (input, paths) = (sheet.input, Vec::from_iter(sheet.column(column).map(Input::sampled)));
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
    Ok(marks.filter_map(|mark| Some((mark, fit(&paths, mark)?))).collect())
}

/// `None` where nothing is nested, or where the separator is only inside the names of other paths.
fn fit(paths: &[&str], separator: &str) -> Option<Fit> {
    let (mut listed, mut parents, mut tops) = (HashSet::default(), Vec::new(), HashSet::default());
    let is_slash = matches!(separator, "/" | "\\");
    for path in paths {
        let mut ends = Vec::from_iter((is_slash && path.starts_with(separator)).then_some(0));
        ends.extend(parts(path, separator).map(|part| part.end));
        tops.insert(&path[..ends.first().copied().unwrap_or(0)]);
        listed.insert(&path[..ends.last().copied().unwrap_or(0)]);
        parents.extend(ends.iter().nth_back(1).map(|&end| &path[..end]));
    }
    let (are_all_nested, has_one_top) = (parents.len() == paths.len(), tops.len() == 1);
    // As the slash in `Pets > I/O`.
    let is_in_name =
        |top: &&str| SEPARATORS.iter().any(|&other| top.replace("://", "").contains(other));
    if parents.is_empty() || (tops.iter().any(is_in_name) && !are_all_nested && !has_one_top) {
        return None;
    }
    let unlisted = HashSet::from_iter(parents.iter().filter(|it| !listed.contains(*it))).len();
    let has_letters = paths.iter().any(|path| path.contains(char::is_alphabetic));
    let shares_tops = tops.len() < paths.len();
    if PUNCTUATION.contains(&separator) {
        let is_package = separator == "."
            && has_one_top
            && are_all_nested
            && shares_tops
            && parents.iter().any(|parent| parent.contains('.'))
            && !paths.iter().any(|path| path.contains([' ', '/', '\\', ',', '\t']));
        return if unlisted == 0 && !skips_numbers(paths) {
            Some(Fit::Listed)
        } else if is_package && has_letters {
            // As `org.app.Main`.
            Some(Fit::Implied)
        } else {
            shares_tops.then_some(Fit::Possible)
        };
    }
    // The tops may begin with another cell, such as the status before each path of `git status -s`.
    let has_cells = tops.iter().any(|top| top.contains([',', '\t']) || top.contains(": "))
        || (is_slash && tops.iter().all(|top| top.contains(' ')));
    // What `find /srv/app` lists first has a parent without a line.
    Some(if unlisted <= 1 && parents.iter().any(|parent| listed.contains(parent)) {
        Fit::Listed
    } else if has_letters && (has_one_top || ((are_all_nested || shares_tops) && !has_cells)) {
        Fit::Implied
    } else {
        Fit::Possible
    })
}

/// Whether `paths` are decimals such as 1 and 1.25. Outline numbers have no 1.25 without a 1.24.
fn skips_numbers(paths: &[&str]) -> bool {
    let decimals = paths.iter().filter_map(|path| path.split_once('.'));
    let decimals = HashSet::from_iter(decimals.filter_map(|(a, b)| Some((a, b.parse().ok()?))));
    let follows =
        |&(whole, place): &(&str, i64)| place == 1 || decimals.contains(&(whole, place - 1));
    paths.iter().all(|path| number::is_number(path)) && !decimals.iter().all(follows)
}

/// Paths in a column are distinct. Implied ones need a header such as `path`, or to stand alone
/// among figures: web addresses beside names are no tree.
pub(super) fn try_columns(readings: &mut Readings, sheet: &Sheet) -> Result<()> {
    let (input, options) = (sheet.input, &sheet.input.options);
    if sheet.header.is_none() && sheet.sample.iter().any(|row| row.cells.len() < 2) {
        return Ok(());
    }
    let asked = sheet.find(options.id_column)?;
    let is_asked =
        asked.is_some() || input.wants(Format::Paths) || !options.path_separator.is_empty();
    for column in asked.map_or(0..sheet.width(), |asked| asked..asked + 1) {
        let paths = Vec::from_iter(sheet.column(column));
        if paths.contains(&"") && asked.is_none() {
            continue;
        }
        let name = sheet.names().get(column);
        let is_named = name.is_some_and(|name| columns::heads_paths(name));
        let is_alone = (0..sheet.width()).all(|other| other == column || !sheet.has_words(other));
        let is_distinct = is_asked || HashSet::from_iter(&paths).len() == paths.len();
        // With no header, the words in other cells may be the rest of a path that has a comma.
        let may_be_cut =
            asked.is_none() && name.is_none() && !matches!(sheet.separator(), "" | "\t");
        // 1, 1.1 and 2 may as well be prices.
        let heads_codes = column == 0 || name.is_some_and(|name| columns::heads_codes(name));
        let are_amounts = !heads_codes && !is_asked && paths.iter().all(|it| number::is_number(it));
        for (separator, fit) in separators(sheet, column)? {
            let is_sure = match fit {
                Fit::Listed if options.path_separator.is_empty() => !are_amounts,
                Fit::Listed | Fit::Implied => is_alone || ((is_named || is_asked) && !may_be_cut),
                Fit::Possible => false,
            };
            if is_distinct && (is_sure || (is_named && !sheet.has_words(column))) {
                readings.add_if(is_sure, read(sheet, Some(column), separator))?;
            } else if sheet.has_words(column) || fit == Fit::Listed || heads_codes {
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
pub(super) fn read<'a>(
    sheet: &Sheet<'a>,
    column: Option<usize>,
    separator: &'a str,
) -> Result<Parsed> {
    let (input, id) = (sheet.input, column.unwrap_or(0));
    let escaped = sheet.sample.iter().find(|row| row.cell(id).contains("\\/"));
    if let Some(row) = escaped.filter(|_| input.options.path_separator.is_empty()) {
        let message = "a separator that is escaped inside a name is not read: rename the node";
        return Err(input.ambiguous(row.at, message).offering(flags(sheet, column, "/")));
    }
    let columns = Columns { id, ..Columns::default() };
    sheet.read(flags(sheet, column, separator), columns, |draft, rows, columns| {
        read::paths::read(draft, rows, separator, columns)
    })
}
