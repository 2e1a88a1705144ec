//! Finds the one way to read a text, or refuses it.
//!
//! 1. A signature picks one grammar, with no fallback: a drawing's twigs, brackets, a header with
//!    known names, SWC's seven numbers, bullets, or a count that fits the lines below it.
//! 2. Other text is put to every strict reader, and [`Readings`] matches on none, one or many.
//! 3. Where a header does not settle a table's links, `search` finds them in the data.
//! 4. A line is in the grammar, or is an error that names it.
//! 5. A doubt is a refusal. It offers flags, which `offers` tries before anyone sees them.
//!
//! `--format` leaves only that format's readers, and lifts their strictness.
//!
//! | Text | Modules |
//! |---|---|
//! | In brackets | `brackets` and `label`, then `document`; `keyed` for maps, `records` for rows |
//! | Rows | `split` makes a `sheet`; `table` or `levels` knows its header, or else `rows` tries it |
//! | Lines | `outline`, `listing` for paths, `contest` |
//! | Not read | `foreign`, `yaml` |

mod brackets;
mod columns;
mod contest;
mod document;
mod foreign;
mod keyed;
mod label;
mod levels;
mod listing;
mod outline;
mod paths;
mod positional;
mod readings;
mod records;
mod rows;
mod search;
mod sheet;
mod split;
mod table;
mod yaml;

use self::{readings::Readings, table::Table};
use super::read::newick;
use super::{Format, Input, Parsed, Result};

pub(super) fn read<'a>(input: &'a Input<'a>) -> Result<Parsed> {
    if input.body().is_empty() {
        return Err(foreign::headings(input)?.unwrap_or_else(|| input.empty()));
    }
    let Some(wanted) = input.options.format else {
        // `--header` says that the caller knows the text to be rows.
        let refusal = foreign::recognize(input)?.filter(|_| input.options.header.is_none());
        return refusal.map_or_else(|| by_signature(input), Err);
    };
    let parsed = match wanted {
        Format::Table | Format::Edges | Format::Paths => by_signature(input),
        Format::Newick => newick::read(input),
        Format::Outline => outline::read(input),
        Format::Parents => contest::read_parents(input),
        Format::LevelOrder | Format::Heap | Format::Nested | Format::Proto => document::read(input),
    };
    match parsed {
        Err(error) if input.is_misreading(&error) => {
            Err(foreign::recognize(input)?.unwrap_or(error))
        }
        Ok(parsed) if parsed.format != wanted && parsed.format != Format::Proto => {
            let (wanted, found) = (wanted.name(), parsed.format.name());
            let message = format!("--format is {wanted}, but the text reads as {found}");
            Err(input.unreadable(input.start, message).offering([("format", found)]))
        }
        other => other,
    }
}

fn by_signature<'a>(input: &'a Input<'a>) -> Result<Parsed> {
    let is_drawn = outline::is_drawn(input)?;
    if is_drawn && input.allows(Format::Outline) {
        return outline::read(input);
    }
    if !is_drawn && brackets::begin(input)? {
        return brackets::read(input);
    }
    let sheets = split::each_way(input)?;
    if !input.options.level_columns.is_empty() && input.allows(Format::Paths) {
        return levels::read_asked(input, &sheets);
    }
    let table = Table::find(&sheets)?;
    if let Some(table) = table.as_ref().filter(|table| table.is_signature) {
        return table.read();
    }
    if let Some(parsed) = levels::read_named(input, &sheets)? {
        return Ok(parsed);
    }
    if let Some(parsed) = table::read_swc(input)? {
        return Ok(parsed);
    }
    if input.options.format.is_none() {
        foreign::headings(input)?.map_or(Ok(()), Err)?;
        if table.is_none() && outline::has_bullets(input)? {
            return outline::read(input);
        }
    }
    by_trial(input, table)
}

/// Where several give the same links, the first one's labels are kept.
fn by_trial<'a>(input: &'a Input<'a>, table: Option<Table<'a>>) -> Result<Parsed> {
    let mut readings = Readings::new(input);
    if contest::try_cases(&mut readings)? {
        return readings.decide();
    }
    if let Some(table) = table {
        table.try_links(&mut readings)?;
    }
    outline::try_indents(&mut readings)?;
    let rows = split::best_way(input)?;
    let are_paths = listing::try_lines(&mut readings, rows.as_ref())?;
    if let Some(rows) = rows.filter(|_| !are_paths) {
        rows::try_rows(&mut readings, &rows, input.options.format)?;
    }
    brackets::try_bare(&mut readings)?;
    match readings.decide() {
        Err(error) if input.is_misreading(&error) => Err(foreign::adjacency(input, error)?),
        other => other,
    }
}
