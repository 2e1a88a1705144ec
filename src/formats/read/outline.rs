//! A line for each node, under the nearest line above that is less indented.

use std::ops::Range;

use crate::formats::syntax::outline::{Item, Style, uncolored};
use crate::formats::text::line;
use crate::formats::{Format, Input, Parsed, Result, build::Draft};

pub(super) fn read(
    mut draft: Draft,
    style: Style,
    spans: &[Range<usize>],
    lines_read: &mut usize,
) -> Result<Parsed> {
    let (input, mut doubts) = (draft.input, Doubts::default());
    // The ancestors of the next line, with their depths.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for line in spans.iter().flat_map(|span| input.lines(span.clone())) {
        let line = line?;
        let at = input.offset(line);
        let Some(item) = Item::of(line, style) else {
            if open.is_empty() && line::is_sure_comment(line) {
                doubts.title.get_or_insert(at);
            }
            continue;
        };
        if style == Style::Drawn && ["─┬─", "───", "-+-"].iter().any(|it| item.name.contains(it))
        {
            let message = "this drawing has several nodes on a line: only one on each is read";
            return Err(input.unreadable(at, message));
        }
        let kept = open.partition_point(|&(depth, _)| depth < item.depth);
        doubts.watch(line, at, open.get(kept).is_some_and(|&(depth, _)| depth != item.depth));
        if style == Style::Listed && !item.is_marked && !open.is_empty() {
            doubts.unmarked.get_or_insert(at);
        }
        open.truncate(kept);
        let name = if style == Style::Drawn { uncolored(item.name) } else { item.name.into() };
        let node = draft.add(name, at, open.last().map(|&(_, parent)| parent))?;
        input.push(&mut open, (item.depth, node))?;
    }
    draft.notes.extend(doubts.notes(input));
    let parsed = draft.finish_listing(Format::Outline)?;
    *lines_read = parsed.len() - usize::from(parsed.added_root.is_some());
    Ok(parsed)
}

/// The first line of each kind that may not mean what it was taken for.
#[derive(Default)]
struct Doubts {
    title: Option<usize>,
    uneven: Option<usize>,
    unmarked: Option<usize>,
    tab: Option<usize>,
    space: Option<usize>,
}

impl Doubts {
    fn watch(&mut self, line: &str, at: usize, is_uneven: bool) {
        let margin = &line[..line.len() - line.trim_start().len()];
        self.uneven = self.uneven.or(is_uneven.then_some(at));
        self.tab = self.tab.or(margin.contains('\t').then_some(at));
        self.space = self.space.or(margin.contains(' ').then_some(at));
    }

    fn notes(self, input: &Input) -> Vec<String> {
        let mixed = self.tab.zip(self.space).map(|(tab, space)| tab.max(space));
        input.notes([
            (self.title, "is passed over as a comment; without its # it is a node"),
            (self.uneven, "lines up with no line above: it goes under the nearest less indented"),
            (self.unmarked, "has no bullet, and is read as a node all the same"),
            (mixed, "mixes tabs with spaces above: a tab counts as 4"),
        ])
    }
}
