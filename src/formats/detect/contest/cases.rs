//! Cuts a contest's lines into cases: counts, values, a tree, more values, and queries.

use std::ops::Range;

use crate::formats::build::{Array, Pieces};
use crate::formats::{Format, Input, Result};

/// The most lines of values on either side of a tree.
const MAX_VALUES: usize = 3;
/// How often the search may pass over the text before it gives up.
const MAX_PASSES: usize = 16;

/// How a tree is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Body {
    Edges,
    /// With or without a place for the root.
    ParentRow,
    /// A line for each node but so many: 1 where the root has none.
    ParentColumn(usize),
}

/// How many queries end a case.
#[derive(Clone, Copy)]
enum Queries {
    None,
    /// The number at this place among the case's counts.
    Stated(usize),
    /// A line that begins with the count, and then as many.
    Counted,
}

const QUERIES: [Queries; 6] = {
    use Queries::{Counted, None, Stated};
    [None, Stated(1), Stated(2), Stated(3), Stated(0), Counted]
};

/// Lines go by their index among those that hold something.
#[derive(Clone)]
pub(super) struct Case {
    pub(super) nodes: usize,
    pub(super) body: Body,
    /// The line of its counts.
    pub(super) start: usize,
    pub(super) tree: Range<usize>,
}

pub(super) struct Contest<'a> {
    input: &'a Input<'a>,
    /// Each with its number of words.
    lines: Vec<(&'a str, usize)>,
    /// The bytes that the search may still look at.
    effort: usize,
    pieces: Pieces,
    array: Array,
}

impl<'a> Contest<'a> {
    /// `None` unless the text begins with a line of a few counts.
    pub(super) fn of(input: &'a Input<'a>) -> Result<Option<Self>> {
        let options = &input.options;
        let first = Vec::from_iter(input.line_at(input.start).split_whitespace().take(9));
        let count = first[0].parse().unwrap_or(0);
        // With no tree to pick, the first count is that of the nodes, or of cases that are refused.
        let fits = options.tree_number.is_some() || options.check_answer_size(count).is_ok();
        let are_counts = first.len() < 9 && first.iter().all(|word| word.parse::<i64>().is_ok());
        if count == 0 || !fits || !are_counts || options.header == Some(false) {
            return Ok(None);
        }
        let mut lines = Vec::new();
        for line in input.lines(input.start..input.text.len()) {
            input.push(&mut lines, line.map(|it| (it, it.split_whitespace().count()))?)?;
        }
        // A line of zeros may end the cases.
        let may_be_ended = lines.len() > 2 && lines.iter().any(|&(_, width)| width > 1);
        lines.pop_if(|(line, _)| {
            may_be_ended && matches!(line.trim(), "0" | "0 0") && !input.wants(Format::Parents)
        });
        let (effort, (pieces, array)) =
            (MAX_PASSES * input.text.len() + (1 << 16), Default::default());
        Ok(Some(Self { input, lines, effort, pieces, array }))
    }

    /// The offset of a line, or of the end of the last.
    pub(super) fn at(&self, line: usize) -> usize {
        let (last, _) = self.lines[self.lines.len() - 1];
        self.input.offset(self.lines.get(line).map_or(&last[last.len()..], |(line, _)| line))
    }

    pub(super) fn width(&self, line: usize) -> usize {
        self.lines.get(line).map_or(0, |&(_, width)| width)
    }

    pub(super) fn number(&self, line: usize, place: usize) -> Option<usize> {
        let text = self.lines.get(line)?.0.trim_start();
        let word = text[..text.floor_char_boundary(100)].split_whitespace().nth(place)?;
        word.parse::<u32>().ok().map(|number| number as usize)
    }

    /// Whether the text is one row or one column.
    pub(super) fn is_one_list(&self) -> bool {
        self.lines.len() == 1 || self.lines.iter().all(|&(_, width)| width == 1)
    }

    /// The cases, with the first of `bodies` that fits. A count of them may come before them.
    pub(super) fn find(&mut self, bodies: &[Body]) -> Result<Option<Vec<Case>>> {
        for start in (0..=usize::from(self.width(0) == 1)).rev() {
            for &body in bodies {
                for values in 0..=MAX_VALUES + 1 {
                    if let Some(first) = self.case(start, values, body)?
                        && let Some(cases) = self.cases_from(&first)?
                    {
                        return Ok(Some(cases));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Tries each way in which cases may end. Queries may pass for small cases, so the fewest win.
    fn cases_from(&mut self, first: &Case) -> Result<Option<Vec<Case>>> {
        let mut fewest = None::<Vec<Case>>;
        for queries in QUERIES {
            for values in 0..=MAX_VALUES {
                match self.tile(first, values, queries)?.filter(|cases| self.are_evident(cases)) {
                    Some(cases) if cases.len() == 1 || first.start == 1 => return Ok(Some(cases)),
                    Some(cases) if fewest.as_ref().is_none_or(|it| cases.len() < it.len()) => {
                        fewest = Some(cases);
                    }
                    _ => {}
                }
            }
        }
        // Nothing need count what follows a lone case, if its edges plainly end or a flag says so.
        let is_told = self.input.options.tree_number.is_some() || self.input.wants(Format::Parents);
        let is_over = first.body == Body::Edges && first.nodes > 3 && !self.may_go_on(first);
        let is_lone = is_over || (is_told && self.width(first.start + 1) > 1);
        Ok(fewest.or(Some(vec![first.clone()]).filter(|lone| is_lone && self.are_evident(lone))))
    }

    /// Whether the line after the tree looks like more of it.
    fn may_go_on(&self, case: &Case) -> bool {
        self.width(case.tree.end) == self.width(case.tree.start)
    }

    /// Any list of numbers could be cut into cases of one node or two.
    fn are_evident(&self, cases: &[Case]) -> bool {
        let (options, Case { body, start, tree, .. }) = (&self.input.options, &cases[0]);
        let is_asked =
            options.format.is_some() || options.header.is_some() || options.tree_number.is_some();
        let has = |nodes| cases.iter().any(|case| case.nodes >= nodes);
        let are_large_enough = match (*start, cases.len()) {
            (1, count) if self.number(0, 0) != Some(count) => false,
            (_, 1) if is_asked => {
                has(2) || (self.lines.len() == start + 1 && self.width(*start) == 1)
            }
            (1, _) => has(2),
            (_, 1) => has(3),
            _ => has(4) && cases.iter().all(|case| case.nodes > 1),
        };
        // Rows of two numbers are edges sooner than counts, parents and queries.
        let width = self.width(*start);
        let is_like_edges =
            *body == Body::ParentRow && width > 1 && width == self.width(tree.start);
        are_large_enough && (is_asked || !is_like_edges)
    }

    /// The cases that have the layout of `first`, and after each tree so many lines of `values` and
    /// these `queries`. `None` unless they use every line.
    fn tile(&mut self, first: &Case, values: usize, queries: Queries) -> Result<Option<Vec<Case>>> {
        let (mut case, mut cases) = (first.clone(), Vec::new());
        loop {
            let from = case.tree.end + values;
            let count = match queries {
                Queries::None => Some(0),
                // Only a count of the cases shows that what looks like more of the tree is not.
                Queries::Stated(0) | Queries::Counted
                    if self.may_go_on(&case) && !self.counts_cases(&case) =>
                {
                    None
                }
                Queries::Stated(place) => self.number(case.start, place),
                Queries::Counted => self.number(from, 0).map(|count| count + 1),
            };
            let are_values = (case.tree.end..from).all(|line| self.is_values(&case, line));
            let Some(end) = count.filter(|_| are_values).map(|count| from + count) else {
                return Ok(None);
            };
            self.input.push(&mut cases, case)?;
            if end == self.lines.len() {
                return Ok(Some(cases));
            }
            match self.case(end, first.tree.start - first.start - 1, first.body)? {
                Some(next) if self.width(end) == self.width(first.start) => case = next,
                _ => return Ok(None),
            }
        }
    }

    fn counts_cases(&self, case: &Case) -> bool {
        case.start > 0 && self.width(0) == 1 && self.number(0, 0) > Some(1)
    }

    /// The case whose counts are on the line `start`, if a tree follows so many lines of `values`.
    /// More than the most stands for one line for each node.
    fn case(&mut self, start: usize, values: usize, body: Body) -> Result<Option<Case>> {
        let Some(nodes) = self.number(start, 0).filter(|&nodes| nodes > 0) else { return Ok(None) };
        let (height, widths) = match body {
            Body::Edges => (nodes - 1, 2..=usize::MAX),
            Body::ParentRow => ((nodes - 1).min(1), nodes - 1..=nodes),
            Body::ParentColumn(unlisted) => (nodes - unlisted, 1..=1),
        };
        let from = start + 1 + if values > MAX_VALUES { nodes } else { values };
        let case = Case { nodes, body, start, tree: from..from + height };
        if case.tree.end > self.lines.len() {
            return Ok(None);
        }
        let bytes = (4 + self.at(case.tree.end) - self.at(start)).min(self.effort);
        self.input.spend(bytes)?;
        self.effort -= bytes;
        let fits = self.effort > 0
            && (start + 1..from).all(|line| self.is_values(&case, line))
            && case
                .tree
                .clone()
                .all(|it| self.width(it) == self.width(from) && widths.contains(&self.width(it)));
        Ok((fits && self.is_tree(&case)?).then_some(case))
    }

    /// Whether `line` has one word, or as many as something that `case` counts, and is no edge.
    fn is_values(&self, case: &Case, line: usize) -> bool {
        let width = self.width(line);
        let is_row = case.body == Body::ParentRow && width > 3;
        if !case.tree.is_empty() && width == self.width(case.tree.start) && !is_row {
            return width == case.nodes && self.counts_cases(case);
        }
        let mut counts = (0..4).filter_map(|place| self.number(case.start, place));
        width > 0 && (width == 1 || width == case.nodes - 1 || counts.any(|count| count == width))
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

    /// The second line, if it is as long as the parents of the first line's count should be.
    pub(super) fn parent_row(&self) -> Option<Case> {
        let nodes = self.number(0, 0).filter(|&nodes| nodes > 2)?;
        let case = Case { nodes, body: Body::ParentRow, start: 0, tree: 1..2 };
        (nodes - 1..=nodes).contains(&self.width(1)).then_some(case)
    }

    /// A later line that would do as well for the parents of `case`.
    pub(super) fn other_parents(&mut self, case: &Case) -> Result<Option<usize>> {
        for line in (case.tree.end..).take(MAX_VALUES).filter(|_| case.body == Body::ParentRow) {
            if !self.is_values(case, line) || self.width(line) == self.width(case.start) {
                break;
            }
            let is_other = self.width(line) + 1 >= case.nodes
                && self.lines[line].0.trim() != self.lines[case.tree.start].0.trim();
            if is_other && self.is_tree(&Case { tree: line..line + 1, ..case.clone() })? {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    pub(super) fn parents(&mut self, case: &Case) -> Result<&Array> {
        let Some(word) = self.fill_array(case)? else { return Ok(&self.array) };
        Err(self.input.unreadable(self.input.offset(word), "expected the number of a parent"))
    }

    /// Returns the first word that is no parent.
    fn fill_array(&mut self, case: &Case) -> Result<Option<&'a str>> {
        self.array.cells.clear();
        if self.width(case.tree.start) * case.tree.len() < case.nodes {
            self.array.push(self.input, "", self.at(case.start))?;
        }
        for word in self.lines[case.tree.clone()].iter().flat_map(|it| it.0.split_whitespace()) {
            if !self.array.push(self.input, word, self.input.offset(word))? {
                return Ok(Some(word));
            }
        }
        Ok(None)
    }
}
