//! Finds how a contest's lines are laid out.
//!
//! Nothing marks the parts of such a text, so each of a few layouts is tried. One fits if its counts
//! account for every line, and each case has a tree on exactly the nodes that it counts.

use std::{mem, ops::Range};

use crate::formats::build::{Array, Pieces};
use crate::formats::{Format, Input, Result};

/// The most lines of values on either side of a tree, and the most counts on a case's first line.
const FEW: usize = 4;
/// In a smaller tree, the counts may well add up by chance.
const MIN_SURE_NODES: usize = 4;
/// How often the search may pass over the text before it gives up.
const MAX_PASSES: usize = 24;

/// How a tree is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Body {
    Edges,
    Parents { lists_root: bool, one_a_line: bool },
}

impl Body {
    /// The likeliest first.
    pub(super) const ALL: [Self; 5] = [
        Self::Edges,
        Self::Parents { lists_root: false, one_a_line: false },
        Self::Parents { lists_root: true, one_a_line: false },
        Self::Parents { lists_root: false, one_a_line: true },
        Self::Parents { lists_root: true, one_a_line: true },
    ];

    /// How many edges or parents it has.
    fn entries(self, nodes: usize) -> usize {
        nodes - usize::from(!matches!(self, Self::Parents { lists_root: true, .. }))
    }

    fn lines(self, nodes: usize) -> usize {
        match self {
            Self::Parents { one_a_line: false, .. } => self.entries(nodes).min(1),
            _ => self.entries(nodes),
        }
    }
}

/// How many lines a part of a case has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Length {
    Fixed(usize),
    /// The number at this place on the case's first line.
    Stated(usize),
    /// A line that begins with the count, and then as many.
    Counted,
    /// All that are left.
    Rest,
}

#[derive(Clone, Copy)]
struct Layout {
    counts_cases: bool,
    before: Length,
    body: Body,
    after: usize,
    queries: Length,
}

/// Ranges of lines that hold something.
#[derive(Clone)]
pub(super) struct Case {
    pub(super) nodes: usize,
    pub(super) body: Body,
    pub(super) lines: Range<usize>,
    pub(super) tree: Range<usize>,
}

struct Line<'a> {
    text: &'a str,
    /// How many words it has.
    width: usize,
}

pub(super) struct Contest<'a> {
    input: &'a Input<'a>,
    lines: Vec<Line<'a>>,
    /// Whether a flag says that the text has counts, so that less evidence will do.
    is_asked: bool,
    /// The bytes that the search may still look at.
    effort: usize,
    pieces: Pieces,
    array: Array,
}

impl<'a> Contest<'a> {
    /// `None` unless the text begins with a few counts.
    pub(super) fn of(input: &'a Input<'a>, is_asked: bool) -> Result<Option<Self>> {
        let mut first = input.body().lines().next().unwrap_or_default().split_whitespace();
        if !first.all(|word| word.parse::<i64>().is_ok()) || input.body().is_empty() {
            return Ok(None);
        }
        // With no tree to pick, the first count is that of the nodes, or of cases that are refused.
        let count = input.body().split_whitespace().next().and_then(|count| count.parse().ok());
        let is_too_large = |count: usize| input.options.check_answer_size(count).is_err();
        if input.options.tree_number.is_none()
            && count.is_none_or(|count| count == 0 || is_too_large(count))
        {
            return Ok(None);
        }
        let mut lines = Vec::new();
        let start = input.text[..input.start].rfind('\n').map_or(0, |end| end + 1);
        for text in input.lines(start..input.text.len()) {
            let text = text?;
            input.push(&mut lines, Line { text, width: text.split_whitespace().count() })?;
        }
        let effort = MAX_PASSES * input.text.len() + (1 << 16);
        let (pieces, array) = Default::default();
        Ok(Some(Self { input, lines, is_asked, effort, pieces, array }))
    }

    /// The offset of a line, or of the end.
    pub(super) fn at(&self, line: usize) -> usize {
        self.lines.get(line).map_or(self.input.text.len(), |line| self.input.offset(line.text))
    }

    fn words(&self, line: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        self.lines[line].text.split_whitespace()
    }

    /// Whether the text is `case`'s first line and its tree, and nothing else.
    pub(super) fn is_all(&self, case: &Case) -> bool {
        self.lines.len() == 1 + case.tree.len()
    }

    /// Whether the first line of `case` counts nothing but its nodes and its edges.
    pub(super) fn counts_only_tree(&self, case: &Case) -> bool {
        match self.lines[case.lines.start].width {
            2 => self.number(case.lines.start, 1) == Some(case.nodes - 1),
            width => width == 1,
        }
    }

    /// Whether the text is one row or one column.
    pub(super) fn is_one_list(&self) -> bool {
        self.lines.len() == 1 || self.lines.iter().all(|line| line.width == 1)
    }

    /// The cases under the likeliest layout that fits.
    pub(super) fn find_cases(&mut self, bodies: &[Body]) -> Result<Option<Vec<Case>>> {
        let befores = (0..FEW).map(Length::Fixed).chain([Length::Stated(0)]);
        let counted = (0..FEW).map(Length::Stated).chain([Length::Counted]);
        let queries = [Length::Fixed(0)].into_iter().chain(counted);
        let ends =
            Vec::from_iter(queries.flat_map(|queries| (0..FEW).map(move |after| (after, queries))));
        let mut cases = Vec::new();
        for (counts_cases, ends) in [(true, &*ends), (false, &*ends), (false, &[(0, Length::Rest)])]
        {
            for (&body, before) in
                bodies.iter().flat_map(|body| befores.clone().map(move |it| (body, it)))
            {
                for &(after, queries) in ends {
                    let layout = Layout { counts_cases, before, body, after, queries };
                    if self.tile(layout, &mut cases)? && self.holds(layout, &cases)? {
                        return Ok(Some(cases));
                    }
                }
            }
        }
        Ok(None)
    }

    /// The first lines that are as many, or as long, as the parents should be.
    pub(super) fn likeliest_parents(&self) -> Option<Case> {
        let layout = |&body| Layout {
            counts_cases: false,
            before: Length::Fixed(0),
            body,
            after: 0,
            queries: Length::Rest,
        };
        let mut cases = Body::ALL[1..].iter().filter_map(|body| self.case(layout(body), 0));
        cases.find(|case| match case.body {
            Body::Parents { one_a_line: false, .. } => self.has_widths(case),
            _ => self.is_all(case),
        })
    }

    /// Another line of the case that would do as well for its parents.
    pub(super) fn other_parents(&mut self, case: &Case) -> Result<Option<usize>> {
        let is_row = matches!(case.body, Body::Parents { one_a_line: false, .. });
        let others = (case.tree.end..case.lines.end)
            .take(FEW)
            .filter(|_| is_row && case.nodes >= MIN_SURE_NODES);
        for line in others {
            let other = Case { tree: line..line + 1, ..case.clone() };
            let is_alone =
                self.lines.get(line + 1).is_none_or(|next| next.width != self.lines[line].width);
            let differs = !self.words(line).eq(self.words(case.tree.start));
            if differs && is_alone && self.has_widths(&other) && self.is_tree(&other)? {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    pub(super) fn parents(&mut self, case: &Case) -> Result<Array> {
        let Some(word) = self.fill_array(case)? else { return Ok(mem::take(&mut self.array)) };
        Err(self.input.unreadable(self.input.offset(word), "expected the number of a parent"))
    }

    fn number(&self, line: usize, place: usize) -> Option<usize> {
        let text = self.lines.get(line)?.text.trim_start();
        let word = text[..text.floor_char_boundary(100)].split_whitespace().nth(place)?;
        word.parse::<u32>().ok().map(|number| number as usize)
    }

    /// Pays for looking at `bytes`. False once the search is to give up.
    fn pay(&mut self, bytes: usize) -> Result<bool> {
        self.input.spend(bytes.min(self.effort))?;
        self.effort = self.effort.saturating_sub(bytes);
        Ok(self.effort > 0)
    }

    /// Cuts the lines into cases by their counts alone. False unless that uses them all.
    fn tile(&mut self, layout: Layout, cases: &mut Vec<Case>) -> Result<bool> {
        cases.clear();
        let mut start = usize::from(layout.counts_cases);
        if layout.counts_cases && self.lines[0].width != 1 {
            return Ok(false);
        }
        // A line of zeros may end the cases.
        let is_zeros = |line: &Line| {
            line.text.len() < 10
                && matches!(*Vec::from_iter(line.text.split_whitespace()), ["0"] | ["0", "0"])
        };
        while start < self.lines.len()
            && !(start + 1 == self.lines.len() && is_zeros(&self.lines[start]))
        {
            let Some(case) = self.case(layout, start) else { return Ok(false) };
            if !self.pay(4)? {
                return Ok(false);
            }
            start = case.lines.end;
            self.input.push(cases, case)?;
        }
        Ok(!cases.is_empty() && (!layout.counts_cases || self.number(0, 0) == Some(cases.len())))
    }

    fn case(&self, layout: Layout, start: usize) -> Option<Case> {
        let nodes = self
            .number(start, 0)
            .filter(|&nodes| nodes > 0 && self.lines[start].width <= 2 * FEW)?;
        let end_of = |length, from: usize| match length {
            Length::Fixed(lines) => Some(from + lines),
            Length::Stated(place) => Some(from + self.number(start, place)?),
            Length::Counted => Some(from + 1 + self.number(from, 0)?),
            Length::Rest => Some(self.lines.len().max(from)),
        };
        let tree_start = end_of(layout.before, start + 1)?;
        let tree = tree_start..tree_start + layout.body.lines(nodes);
        let end = end_of(layout.queries, tree.end + layout.after)?;
        let case = Case { nodes, body: layout.body, lines: start..end, tree };
        (end <= self.lines.len()).then_some(case)
    }

    /// Whether every case has a tree, and other lines that can be skipped.
    fn holds(&mut self, layout: Layout, cases: &[Case]) -> Result<bool> {
        // Any list of numbers could be cut into cases of one node or two.
        let least = match cases.len() {
            _ if self.is_asked && self.lines.iter().take(2).all(|line| line.text.trim() == "1") => {
                1
            }
            1 if layout.counts_cases || self.is_asked => 2,
            1 => 3,
            _ if layout.counts_cases => 2,
            _ => MIN_SURE_NODES,
        };
        let width = |case: &Case| self.lines[case.lines.start].width;
        let are_alike = cases.iter().all(|case| width(case) == width(&cases[0]));
        if !are_alike || cases.iter().all(|case| case.nodes < least) {
            return Ok(false);
        }
        for case in cases {
            let is_skippable = self.pay(case.lines.len())?
                && self.has_widths(case)
                && self.may_skip(layout, case, cases.len());
            let bytes = || self.lines[case.tree.clone()].iter().map(|line| line.text.len()).sum();
            if !is_skippable || !self.pay(bytes())? || !self.is_tree(case)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn has_widths(&self, case: &Case) -> bool {
        let tree = &self.lines[case.tree.clone()];
        let Some(first) = tree.first() else { return true };
        let is_right = match case.body {
            Body::Edges => first.width >= 2,
            Body::Parents { one_a_line: false, .. } => first.width == case.body.entries(case.nodes),
            Body::Parents { .. } => first.width == 1 || self.input.wants(Format::Parents),
        };
        is_right && tree.iter().all(|line| line.width == first.width)
    }

    /// Whether there is evidence that the other lines of `case` are no part of its tree.
    fn may_skip(&self, layout: Layout, case: &Case, cases: usize) -> bool {
        let before = &self.lines[case.lines.start + 1..case.tree.start];
        let (after, queries) = self.lines[case.tree.end..case.lines.end].split_at(layout.after);
        let is_column = layout.before != Length::Stated(0) || before.iter().all(|it| it.width == 1);
        if !is_column || !before.iter().all(|line| self.is_values(case, line)) {
            return false;
        }
        // Several cases that end where the next begins have shown where their trees end.
        if layout.counts_cases && cases > 1 {
            return true;
        }
        let ends_tree =
            after.iter().chain(queries).next().is_none_or(|it| !self.is_like_tree(case, it));
        let is_all_rows =
            self.lines[case.lines.clone()].iter().all(|it| self.is_like_tree(case, it));
        let is_sure = layout.counts_cases || self.is_asked || case.nodes >= MIN_SURE_NODES;
        let is_told =
            self.input.options.tree_number.is_some() || (self.is_asked && case.body != Body::Edges);
        let may_skip_queries = match layout.queries {
            Length::Fixed(_) => true,
            Length::Stated(0) | Length::Counted => ends_tree,
            Length::Stated(_) => ends_tree || is_sure || !before.is_empty(),
            Length::Rest => (ends_tree && is_sure) || is_told,
        };
        after.iter().all(|line| self.is_values(case, line))
            && may_skip_queries
            && (is_sure || !is_all_rows || case.body != Body::Edges)
    }

    /// Rows of edges are short, so a long line of parents is never one of many.
    fn is_like_tree(&self, case: &Case, line: &Line) -> bool {
        let is_as_wide =
            self.lines[case.tree.clone()].first().is_some_and(|it| it.width == line.width);
        is_as_wide && (case.body == Body::Edges || line.width <= 3)
    }

    /// Whether `line` has one word, or as many as something that `case` counts.
    fn is_values(&self, case: &Case, line: &Line) -> bool {
        if self.is_like_tree(case, line) {
            return line.width == case.nodes && case.nodes < MIN_SURE_NODES;
        }
        let mut stated = (0..FEW).filter_map(|place| self.number(case.lines.start, place));
        line.width == 1 || line.width == case.nodes - 1 || stated.any(|count| count == line.width)
    }

    fn is_tree(&mut self, case: &Case) -> Result<bool> {
        if case.body != Body::Edges {
            return Ok(self.fill_array(case)?.is_none()
                && self.array.is_tree(self.input, &mut self.pieces)?);
        }
        // The nodes count from 0 or from 1, so one of 0 and the count itself is no node.
        self.pieces.reset(self.input, case.nodes + 1)?;
        let (mut has_zero, mut has_last) = (false, false);
        for line in case.tree.clone() {
            let node = |place| self.number(line, place).filter(|&node| node <= case.nodes);
            let Some((a, b)) = node(0).zip(node(1)) else { return Ok(false) };
            has_zero |= a.min(b) == 0;
            has_last |= a.max(b) == case.nodes;
            if !self.pieces.join(a, b) {
                return Ok(false);
            }
        }
        Ok(!(has_zero && has_last))
    }

    /// Returns the first word that is no parent.
    fn fill_array(&mut self, case: &Case) -> Result<Option<&'a str>> {
        self.array.cells.clear();
        if case.body.entries(case.nodes) < case.nodes {
            self.array.push(self.input, "", self.at(case.lines.start))?;
        }
        let is_column = matches!(case.body, Body::Parents { one_a_line: true, .. });
        let most = if is_column { 1 } else { usize::MAX };
        for line in case.tree.clone() {
            for word in self.words(line).take(most) {
                if !self.array.push(self.input, word, self.input.offset(word))? {
                    return Ok(Some(word));
                }
            }
        }
        Ok(None)
    }
}
