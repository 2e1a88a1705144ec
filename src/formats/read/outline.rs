//! A line for each node, under the nearest line above that is less indented.

use std::ops::Range;

use crate::formats::syntax::outline::{Item, Style, has_bullet, has_number, uncolored};
use crate::formats::{Format, Input, Parsed, Result, build::Draft};

pub(crate) fn read<'a>(
    input: &'a Input<'a>,
    style: Style,
    spans: &[Range<usize>],
) -> Result<Parsed> {
    let mut draft = Draft::new(input);
    // The ancestors of the next line, with their depths.
    let mut open: Vec<(usize, usize)> = Vec::new();
    // The first line that only `--format outline` reads, and what is odd about it.
    let mut doubt = None;
    let (mut has_tabs, mut has_spaces, mut has_plain_tops) = (false, false, false);
    for line in spans.iter().flat_map(|span| input.lines(span.clone())) {
        let line = line?;
        let at = input.offset(line);
        let Some(item) = Item::of(line, style) else { continue };
        if style == Style::Drawn && ["─┬─", "───", "-+-"].iter().any(|it| item.name.contains(it))
        {
            let message = "this drawing has several nodes on a line: only one on each is read";
            return Err(input.unreadable(at, message));
        }
        let kept = open.partition_point(|&(depth, _)| depth < item.depth);
        let margin = &line[..line.len() - line.trim_start().len()];
        (has_tabs, has_spaces) =
            (has_tabs || margin.contains('\t'), has_spaces || margin.contains(' '));
        // A line without a bullet is a node where it heads a list, as the first line does.
        has_plain_tops |= open.is_empty() && !item.is_marked;
        let heads_list = || {
            let next = input.text[at + line.len()..].lines().nth(1).unwrap_or_default();
            has_plain_tops && kept == 0 && (has_bullet(next) || has_number(next))
        };
        let oddity = if style == Style::Listed && !item.is_marked && !heads_list() {
            Some(
                "this line has no bullet: it may be a node, a remark, or the rest of the line above",
            )
        } else if style != Style::Drawn && open.get(kept).is_some_and(|it| it.0 != item.depth) {
            Some("this line is indented like no line above it")
        } else {
            (has_tabs && has_spaces).then_some("the lines down to this one mix tabs and spaces")
        };
        doubt = doubt.or(oddity.map(|oddity| (at, oddity)));
        open.truncate(kept);
        let name = if style == Style::Drawn { uncolored(item.name) } else { item.name.into() };
        let node = draft.add(name, at, open.last().map(|&(_, parent)| parent))?;
        input.push(&mut open, (item.depth, node))?;
    }
    let mut parsed = draft.finish_listing(Format::Outline)?;
    input.check_doubt(Format::Outline, doubt)?;
    parsed.lines_read = parsed.len() - usize::from(parsed.added_root.is_some());
    Ok(parsed)
}
