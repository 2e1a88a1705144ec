//! Text in which no format shows itself: rows, or else a bare level order.

use super::{document, positional, sample::Sample};
use crate::formats::read::{Layout, Plan};
use crate::formats::syntax::rows::{Rows, Source, inline_ends};
use crate::formats::text::number;
use crate::formats::{Format, Input, Result};

/// The plan is checked.
pub(super) fn plan<'a>(sample: &'a Sample<'a>) -> Result<Plan<'a>> {
    let input = sample.input;
    let (body, format) = (input.body(), input.options.format);
    if body.is_empty() {
        return Err(input.empty());
    }
    let is_one_line = !body.contains('\n');
    if is_one_line && let Some(rows) = inline_edges(input) {
        return Plan::new(Layout::Edges(rows, [0, 1])).checked(input);
    }
    let mut words = body.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    let is_numbers =
        words.clone().nth(4).is_some() && words.all(|it| number::integer(it).is_some());
    if is_one_line && is_numbers && input.wants(Format::Edges) {
        let message = "these are too many numbers for one edge: put each edge on a line of its own";
        return Err(input.unreadable(input.start, message));
    }
    let is_one_edge = body.contains("->")
        || body.ends_with('}')
        || (input.start > 0 && body.split_whitespace().take(3).count() == 2);
    let is_flat = is_one_line && !is_one_edge && format.is_none();
    let Some(mut rows) = (if is_flat { None } else { sample.bare()? }) else {
        return document::plan(sample)?.checked(input);
    };
    // What follows an edge is ignored, but the `c` of `a -> b -> c` is a node.
    if let Source::Cells(cells) = &mut rows.source
        && cells.has_arrows()
    {
        cells.max_cells = 2;
    }
    let comments = rows.cells().and_then(|cells| cells.doubt_comments());
    Ok(positional::plan_rows(input, rows, format)?.with_notes(comments))
}

/// The rows of `1-2, 1-3` or `a -> b; a -> c`, where the text is all like that.
fn inline_edges<'a>(input: &'a Input<'a>) -> Option<Rows<'a>> {
    let line = input.body().trim_end_matches([',', ';']);
    let edges =
        line.split([';', ',', ' '].into_iter().find(|&separator| line.contains(separator))?);
    let are_edges = edges.clone().all(|edge| inline_ends(edge).is_some());
    are_edges.then(|| Rows::new(input, Source::Inline(edges)))
}
