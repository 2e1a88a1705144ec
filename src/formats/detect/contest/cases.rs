//! Cuts a contest's lines into cases: counts, values, a tree, more values, and queries.

use std::{mem, ops::Range};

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
    ParentColumn {
        lists_root: bool,
    },
}

impl Body {
    /// A line of values may be parents by chance, but hardly ever are many lines a tree's edges.
    pub(super) const ALL: [Self; 4] = [
        Self::Edges,
        Self::ParentRow,
        Self::ParentColumn { lists_root: false },
        Self::ParentColumn { lists_root: true },
    ];
}

/// What stands between a case's counts and its tree.
#[derive(Clone, Copy)]
enum Values {
    Rows(usize),
    /// One on a line, for each node.
    Column,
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
        let first =
            Vec::from_iter(input.body().lines().take(1).flat_map(str::split_whitespace).take(9));
        let count = first[0].parse().unwrap_or(0);
        // With no tree to pick, the first count is that of the nodes, or of cases that are refused.
        let fits =
            input.options.tree_number.is_some() || input.options.check_answer_size(count).is_ok();
        let are_counts = first.len() < 9 && first.iter().all(|word| word.parse::<i64>().is_ok());
        if count == 0 || !fits || !are_counts || input.options.header == Some(false) {
            return Ok(None);
        }
        let mut lines = Vec::new();
        for line in input.lines(input.start..input.text.len()) {
            input.push(&mut lines, line.map(|it| (it, it.split_whitespace().count()))?)?;
        }
        // A line of zeros may end the cases.
        lines.pop_if(|(line, _)| matches!(line.trim(), "0 0") && !input.wants(Format::Parents));
        let (effort, (pieces, array)) =
            (MAX_PASSES * input.text.len() + (1 << 16), Default::default());
        Ok(Some(Self { input, lines, effort, pieces, array }))
    }

    /// The offset of a line, or of the end.
    pub(super) fn at(&self, line: usize) -> usize {
        self.lines.get(line).map_or(self.input.text.len(), |(line, _)| self.input.offset(line))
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

    /// The cases, which all have the layout of the first. A count of them may come before it.
    pub(super) fn find(&mut self, bodies: &[Body]) -> Result<Option<Vec<Case>>> {
        for start in (0..=usize::from(self.width(0) == 1)).rev() {
            let layouts = (0..=MAX_VALUES).map(Values::Rows).chain([Values::Column]);
            for (&body, values) in
                bodies.iter().flat_map(|body| layouts.clone().map(move |it| (body, it)))
            {
                let Some(first) = self.case(start, values, body)? else { continue };
                // Queries may pass for small cases, so the fewest cases are taken.
                let mut fewest = None::<Vec<Case>>;
                let ends = QUERIES
                    .into_iter()
                    .flat_map(|it| (0..=MAX_VALUES).map(move |after| (it, after)));
                for (queries, after) in ends {
                    let most = fewest.as_ref().map_or(usize::MAX, |cases| cases.len() - 1);
                    if most > 0
                        && let Some(cases) = self.tile(first.clone(), values, after, queries)?
                        && cases.len() <= most
                        && self.are_evident(&cases)
                    {
                        if start == 1 {
                            return Ok(Some(cases));
                        }
                        fewest = Some(cases);
                    }
                }
                if fewest.is_some() {
                    return Ok(fewest);
                }
                if self.may_end_anyhow(&first) && self.are_evident(std::slice::from_ref(&first)) {
                    return Ok(Some(vec![first]));
                }
            }
        }
        Ok(None)
    }

    /// Any list of numbers could be cut into cases of one node or two.
    fn are_evident(&self, cases: &[Case]) -> bool {
        let options = &self.input.options;
        let is_asked =
            options.format.is_some() || options.header.is_some() || options.tree_number.is_some();
        let least = match (cases[0].start, cases.len()) {
            (1, count) if self.number(0, 0) != Some(count) => return false,
            (start, 1) if is_asked && self.lines.len() == start + 1 && self.width(start) == 1 => 1,
            (1, _) => 2,
            (_, 1) => {
                if is_asked {
                    2
                } else {
                    3
                }
            }
            _ if cases.iter().any(|case| case.nodes == 1) => return false,
            _ => 4,
        };
        // Rows of two numbers are edges sooner than counts, parents and queries.
        let Case { body, start, ref tree, .. } = cases[0];
        let is_like_edges = body == Body::ParentRow
            && self.width(start) > 1
            && self.width(start) == self.width(tree.start);
        (is_asked || !is_like_edges) && cases.iter().any(|case| case.nodes >= least)
    }

    /// Whether all that follows the tree of a lone case can be passed over, though nothing counts it.
    fn may_end_anyhow(&self, case: &Case) -> bool {
        let is_told = self.input.options.tree_number.is_some() || self.input.wants(Format::Parents);
        let is_over = case.body == Body::Edges
            && case.nodes > 3
            && self.width(case.tree.end) != self.width(case.tree.start);
        is_over || (is_told && self.width(case.start + 1) > 1)
    }

    /// `None` unless the cases use every line.
    fn tile(
        &mut self,
        mut case: Case,
        values: Values,
        after: usize,
        queries: Queries,
    ) -> Result<Option<Vec<Case>>> {
        let mut cases = Vec::new();
        loop {
            let from = case.tree.end + after;
            // Only a count on the first line shows that what looks like more of the tree is not.
            let is_more = self.width(case.tree.end) == self.width(case.tree.start)
                && !self.counts_cases(&case);
            let count = match queries {
                Queries::None => Some(0),
                Queries::Stated(0) | Queries::Counted if is_more => None,
                Queries::Stated(place) => self.number(case.start, place),
                // A last line of 0 ends the cases.
                Queries::Counted
                    if self.lines.last().is_some_and(|(line, _)| line.trim() == "0") =>
                {
                    None
                }
                Queries::Counted => self.number(from, 0).map(|count| count + 1),
            };
            let are_values = (case.tree.end..from).all(|line| self.is_values(&case, line));
            let Some(end) = count.filter(|_| are_values).map(|count| from + count) else {
                return Ok(None);
            };
            let (body, width) = (case.body, self.width(case.start));
            self.input.push(&mut cases, case)?;
            let is_closed =
                end + 1 == self.lines.len() && self.lines[end].0.trim() == "0" && cases.len() > 1;
            if end == self.lines.len() || is_closed {
                return Ok(Some(cases));
            }
            match self.case(end, values, body)? {
                Some(next) if self.width(end) == width => case = next,
                _ => return Ok(None),
            }
        }
    }

    fn counts_cases(&self, case: &Case) -> bool {
        case.start > 0 && self.width(0) == 1 && self.number(0, 0) > Some(1)
    }

    /// The case whose counts are on the line `start`, if it has a tree.
    fn case(&mut self, start: usize, values: Values, body: Body) -> Result<Option<Case>> {
        let Some(nodes) = self.number(start, 0).filter(|&nodes| nodes > 0) else { return Ok(None) };
        let from = start + 1 + if let Values::Rows(rows) = values { rows } else { nodes };
        let (height, widths) = match body {
            Body::Edges => (nodes - 1, 2..=usize::MAX),
            Body::ParentRow => ((nodes - 1).min(1), nodes - 1..=nodes),
            Body::ParentColumn { lists_root } => {
                // Told that these are parents, it ignores what follows each.
                let most = if self.input.wants(Format::Parents) { usize::MAX } else { 1 };
                (nodes - usize::from(!lists_root), 1..=most)
            }
        };
        let case = Case { nodes, body, start, tree: from..from + height };
        if case.tree.end > self.lines.len()
            || !self.pay(4 + self.at(case.tree.end) - self.at(start))?
        {
            return Ok(None);
        }
        let is_values = |line| match values {
            Values::Rows(_) => self.is_values(&case, line),
            Values::Column => self.width(line) == 1,
        };
        let is_tree =
            |line| self.width(line) == self.width(from) && widths.contains(&self.width(line));
        let fits = (start + 1..from).all(is_values) && case.tree.clone().all(is_tree);
        Ok((fits && self.is_tree(&case)?).then_some(case))
    }

    /// Pays for looking at `bytes`. False once the search is to give up.
    fn pay(&mut self, bytes: usize) -> Result<bool> {
        self.input.spend(bytes.min(self.effort))?;
        self.effort = self.effort.saturating_sub(bytes);
        Ok(self.effort > 0)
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

    pub(super) fn parents(&mut self, case: &Case) -> Result<Array> {
        let Some(word) = self.fill_array(case)? else { return Ok(mem::take(&mut self.array)) };
        Err(self.input.unreadable(self.input.offset(word), "expected the number of a parent"))
    }

    /// Returns the first word that is no parent.
    fn fill_array(&mut self, case: &Case) -> Result<Option<&'a str>> {
        let most = if case.body == Body::ParentRow { self.width(case.tree.start) } else { 1 };
        self.array.cells.clear();
        if most * case.tree.len() < case.nodes {
            self.array.push(self.input, "", self.at(case.start))?;
        }
        for &(line, _) in &self.lines[case.tree.clone()] {
            for word in line.split_whitespace().take(most) {
                if !self.array.push(self.input, word, self.input.offset(word))? {
                    return Ok(Some(word));
                }
            }
        }
        Ok(None)
    }
}
