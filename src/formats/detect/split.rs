//! Finds what separates the cells of a text's lines, and which line is the header.

use std::borrow::Cow;

use super::sheet::Sheet;
use crate::formats::syntax::rows::{Rows, Source, inline_ends};
use crate::formats::syntax::{Row, cells::Cells};
use crate::formats::{Input, Result};

/// How many rows are searched for a header.
const HEADER_ROWS: usize = 50;

/// Those least likely to occur inside a name come first.
const SEPARATORS: [&str; 18] = [
    "\t|", "\t", "│", ";", "|", ",", "<->", "->", "<-", "=>", "→", "--", " - ", " > ", ": ", " ",
    ":", "-",
];

/// Whether programs write this separator, and names seldom hold it.
pub(super) fn is_spreadsheets(separator: &str) -> bool {
    SEPARATORS[..6].contains(&separator)
}

/// The one that Excel's `sep=;` line declares, or else all that the first lines have.
fn separators(input: &Input) -> Result<Vec<&'static str>> {
    let lines = input.sample()?;
    let declared = lines.first().and_then(|line| line.trim_matches('"').strip_prefix("sep="));
    if let Some(declared) = SEPARATORS.into_iter().find(|&it| Some(it) == declared) {
        return Ok(vec![declared]);
    }
    let has = |mark: &str| lines.iter().take(HEADER_ROWS).any(|line| line.contains(mark));
    // As in `my-app/src` and `C:\src`.
    let is_in_paths = |mark: &str| matches!(mark, "-" | ":") && (has("/") || has("\\"));
    let is_used = |mark: &&str| has(mark) || (*mark == " " && has("\u{A0}"));
    let is_free = |mark: &&str| *mark != input.options.path_separator && !is_in_paths(mark);
    Ok(SEPARATORS.into_iter().filter(is_used).filter(is_free).collect())
}

/// The lines as cells, once for each separator that a header may have.
pub(super) fn each_way<'a>(input: &'a Input<'a>) -> Result<Vec<Sheet<'a>>> {
    let mut separators = separators(input)?;
    separators.retain(|&it| is_spreadsheets(it) || matches!(it, " " | "->" | "→"));
    separators.into_iter().map(|separator| Sheet::split(input, separator, true)).collect()
}

/// The first row of any of `sheets` in which `recognize` finds a header's names.
pub(super) fn find_header<'s, 'a, T>(
    sheets: &'s [Sheet<'a>],
    recognize: impl Fn(&Sheet<'a>, &Row<'a>) -> Option<T>,
) -> Result<Option<(&'s Sheet<'a>, Row<'a>, T)>> {
    let mut rows = Vec::new();
    for sheet in sheets.iter().filter(|sheet| sheet.input.options.header != Some(false)) {
        // A comment that is not as wide as the rows merely mentions the names.
        let is_as_wide =
            |it: &Row| sheet.sample.first().is_some_and(|row| row.cells.len() == it.cells.len());
        let comment = sheet.rows.cells().and_then(Cells::commented_header).filter(is_as_wide);
        let first = sheet.sample.iter().take(HEADER_ROWS).map(Cow::Borrowed);
        rows.extend(comment.map(Cow::Owned).into_iter().chain(first).map(|row| (sheet, row)));
    }
    rows.sort_by_key(|(_, row)| row.at);
    for (sheet, row) in rows {
        sheet.input.spend(row.cells.len() * 64)?;
        if let Some(found) = recognize(sheet, &row) {
            return Ok(Some((sheet, row.into_owned(), found)));
        }
    }
    Ok(None)
}

/// The lines as cells where no header shows the separator: by the first that splits them all, or
/// else the first that splits one of the last two.
pub(super) fn best_way<'a>(input: &'a Input<'a>) -> Result<Option<Sheet<'a>>> {
    let body = input.body();
    if !body.contains('\n') {
        let line = body.trim_end_matches([',', ';']);
        let edges =
            line.split([';', ',', ' '].into_iter().find(|&it| line.contains(it)).unwrap_or(';'));
        if !line.contains('/') && edges.clone().all(|edge| inline_ends(edge).is_some()) {
            return Sheet::of(input, Rows::new(input, Source::Inline(edges))).map(Some);
        }
        // Any other line is a level order or a path.
        if input.options.format.is_none() && !body.contains("->") && !body.ends_with('}') {
            return Ok(None);
        }
    }
    let mut fallback = None;
    for separator in separators(input)? {
        let mut sheet = Sheet::split(input, separator, false)?;
        if let Source::Cells(cells) = &mut sheet.rows.source {
            cells.refuses_chains = cells.has_arrows();
        }
        let (rows, is_split) = (&sheet.sample, |row: &Row| row.cells.len() > 1);
        if !rows.iter().any(|row| row.filled() > 1) {
            continue;
        }
        // The first line may be a title.
        if rows.len() > 1 && rows[1..].iter().all(is_split) {
            return Ok(Some(sheet));
        } else if rows.iter().rev().take(2).any(is_split) {
            fallback.get_or_insert(sheet);
        }
    }
    Ok(fallback)
}
