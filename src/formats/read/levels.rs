//! A table with a column for each level, in which each row spells a path.

use std::borrow::Cow;

use super::columns::{self, Columns};
use crate::formats::build::{Draft, Trie};
use crate::formats::{Format, Parsed, Result};
use crate::formats::{syntax::Rows, text::word};

pub(crate) fn read<'a>(
    draft: Draft<'a>,
    rows: &mut Rows<'a>,
    levels: &[usize],
    columns: &Columns,
) -> Result<Parsed> {
    let (input, mut trie) = (draft.input, Trie::new(draft));
    let given = input.options.path_separator;
    let separator = if given.is_empty() { " > " } else { given };
    // The nodes of the row above, each with its level.
    let mut path: Vec<(usize, usize)> = Vec::new();
    let (mut continued, mut padded, mut unknown) = (None, None, None);
    let mut has_repeats = false;
    for row in rows.by_ref() {
        let row = row?;
        input.spend(levels.len())?;
        let mut parts = Vec::with_capacity(levels.len());
        for (level, &column) in levels.iter().enumerate() {
            let cell = row.cell(column);
            let is_null = word::is_null(cell) && !input.is_given_name(cell);
            if cell.is_empty() || is_null || input.is_given_null(cell) {
                trie.draft.took_for_null(cell, row.at);
            } else {
                parts.push((level, &row.cells[column]));
            }
        }
        let Some(&(first, _)) = parts.first() else {
            return Err(input.unreadable(row.at, "this row has nothing in any level's column"));
        };
        let top = path.first().filter(|&&(level, _)| level == first);
        has_repeats |= top.is_some_and(|&(_, top)| trie.draft.nodes[top].name == *parts[0].1);
        // Merged cells are saved as blanks under the first.
        path.truncate(path.partition_point(|&(level, _)| level < first));
        continued = continued.or((!path.is_empty() && row.cells.len() > 1).then_some(row.at));
        padded = padded.or(matches!(parts[..], [.., (_, a), (_, b)] if a == b).then_some(row.at));
        for (level, part) in parts {
            let parent = path.last().map(|&(_, node)| node);
            let node = trie.step(parent, part.clone(), row.at, |draft| match parent {
                Some(parent) => Cow::Owned([&draft.nodes[parent].name, separator, part].concat()),
                None => part.clone(),
            })?;
            path.push((level, node));
            if trie.draft.nodes[node].at() == row.at && word::may_be_blank(part) {
                unknown.get_or_insert_with(|| (row.at, part.clone()));
            }
        }
        let (_, node) = path[path.len() - 1];
        trie.list(node, row.at);
        columns.give_extras(&mut trie.draft, node, &row)?;
    }
    trie.check_totals()?;
    trie.check_case()?;
    let mut parsed = trie.finish()?;
    if let Some((at, word)) = unknown.filter(|_| input.options.null.is_empty()) {
        return Err(input.node_or_none(at, &word, ""));
    }
    let blanks =
        "the blank cells that begin this row may repeat those above, or mean none: fill them in";
    input.check_doubt(Format::Paths, continued.filter(|_| has_repeats).zip(Some(blanks)))?;
    let filler = "this row repeats its last name: if that is filler and no node, delete it";
    input.check_doubt(Format::Paths, padded.zip(Some(filler)))?;
    let blanks = if continued.is_some() { ", where blanks repeat the cells above" } else { "" };
    let method = format!("read as levels from {}{blanks}", columns::list(rows, levels));
    parsed.method = columns.describe(rows, method);
    Ok(parsed)
}
