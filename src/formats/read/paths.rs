//! A path on each line, as `find` and `du` print them, or in a column of a table.

use std::{borrow::Cow, ops::Range};

use super::columns::{self, Columns};
use super::remarks::Remarks;
use crate::formats::build::{Draft, Trie};
use crate::formats::syntax::{Rows, path::parts};
use crate::formats::{Parsed, Result};

pub(crate) fn read<'a>(
    draft: Draft<'a>,
    rows: &mut Rows<'a>,
    separator: &'a str,
    columns: &Columns,
) -> Result<Parsed> {
    let (input, mut trie) = (draft.input, Trie::new(draft));
    trie.draft.weights.are_sizes = rows.header.is_none() && columns.weight < Some(columns.id);
    let (mut remarks, mut held) = (Remarks::among(input, rows, separator)?, 0);
    for row in rows.by_ref() {
        let row = row?;
        if remarks.hold(&row)? {
            held += 1;
            continue;
        }
        let path = row.cells.get(columns.id).filter(|path| !path.is_empty());
        let path = path.ok_or_else(|| input.unreadable(row.at, "this row has no path"))?;
        if path.len() > 4096 {
            trie.check_depth(parts(path, separator).map(|part| part.end).sum(), row.at)?;
        }
        let mut node = None;
        for part in parts(path, separator) {
            // `/usr` is another top than `usr`.
            let key = slice(path, if node.is_none() { 0..part.end } else { part.clone() });
            node = Some(trie.step(node, key, row.at, |_| slice(path, 0..part.end))?);
        }
        let node = match node {
            Some(node) => node,
            None => trie.step(None, path.clone(), row.at, |_| path.clone())?,
        };
        trie.list(node, row.at);
        columns.give_extras(&mut trie.draft, node, &row)?;
    }
    rows.lines_read = (rows.lines_read + remarks.check(&trie)?).saturating_sub(held);
    if matches!(separator, "/" | "\\") {
        hang_absolute(&mut trie, separator)?;
    } else if separator.contains(['>', '›', '»']) {
        // People type these, while `make` and `Make` are two files.
        trie.check_case()?;
    }
    if !input.options.null.is_empty() {
        trie.draft.notes.push("--null has no effect: every part of a path is a node".into());
    }
    let mut parsed = trie.finish()?;
    let mut method =
        format!("read as paths split at '{}'", separator.replace(char::is_control, " "));
    if rows.cells().is_some() {
        method += &format!(" in {}", columns::list(rows, &[columns.id]));
    }
    parsed.method = columns.describe(rows, method);
    Ok(parsed)
}

/// `/` is a node where it is listed, or where absolute paths have nothing else in common.
fn hang_absolute<'a>(trie: &mut Trie<'a>, separator: &'a str) -> Result<()> {
    let draft = &trie.draft;
    draft.input.meter.pass(draft.nodes.len(), 2 * size_of::<usize>())?;
    let is_absolute = |&top: &usize| draft.nodes[top].name.starts_with(separator);
    let lists_folders =
        draft.nodes.iter().any(|it| it.parent().is_some_and(|up| trie.is_listed[up]));
    match *Vec::from_iter(draft.tops().filter(is_absolute)) {
        [top] if lists_folders && !trie.is_listed[top] => {
            let top = draft.name(top);
            trie.draft
                .notes
                .push(format!("the folders from {top} down to the listed ones count too"));
        }
        [] | [_] => {}
        ref tops => {
            let root = trie.step(None, separator.into(), 0, |_| separator.into())?;
            for &top in tops.iter().filter(|&&top| top != root) {
                trie.draft.nodes[top].set_parent(Some(root));
            }
        }
    }
    Ok(())
}

fn slice<'a>(text: &Cow<'a, str>, range: Range<usize>) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => text[range].into(),
        Cow::Owned(text) => text[range].to_owned().into(),
    }
}
