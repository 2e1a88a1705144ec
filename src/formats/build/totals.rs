//! Rows of totals, which paths, levels and outlines would otherwise take for nodes.
//!
//! A total shows itself by its name, or by weighing as much as the rows beside it together.

use super::{Draft, Entry, weights::Points};
use crate::error::{Error, Reason};
use crate::formats::{Format, Result, text::word};

#[rustfmt::skip]
const TOTALS: &[&str] = &[
    "total", "totals", "subtotal", "sum", "totale", "totaal", "summe", "gesamt", "gesamtergebnis",
    "итого", "合計", "合计", "総計", "总计",
];
const QUALIFIERS: &[&str] = &["grand", "sub", "overall", "general", "général", "geral"];
/// A sum of fewer units than this is often chance, as in 1, 1, 2 or 150, 300, 450.
const TELLING_SUM: i64 = 10;

/// As `Total`, `Grand total:` and `$1,285 total`, but not `total.txt` or `Total Recall`.
pub(super) fn is_total(name: &str) -> bool {
    let words = name.split_whitespace().map(|it| it.trim_matches(|c: char| !c.is_alphabetic()));
    let mut words = words.filter(|it| !it.is_empty()).map(str::to_lowercase);
    let mut next = || words.find(|it| !QUALIFIERS.contains(&&**it));
    next().is_some_and(|it| TOTALS.contains(&&*it)) && next().is_none()
}

/// Refuses a root of a listing that has no children and the name of a total.
pub(super) fn check_tops(draft: &Draft, format: Format) -> Result<()> {
    let (Some(first), Some(last)) = (draft.tops().next(), draft.tops().skip(1).last()) else {
        return Ok(());
    };
    // A ledger has an amount and an account on each line, and a bare amount on the last.
    let has = |node: usize, kind: fn(char) -> bool| draft.nodes[node].name.contains(kind);
    let is_ledger = format == Format::Outline
        && has(first, char::is_alphabetic)
        && has(first, char::is_numeric)
        && has(last, char::is_numeric);
    let amount = Some(last).filter(|_| is_ledger && !has(last, char::is_alphabetic));
    // A total would double a column of amounts, so there `Total budget` is one too.
    let has_amounts = draft.weights.nodes().next().is_some() && !draft.weights.are_sizes;
    let is_suspect = |&top: &usize| {
        let name = &draft.nodes[top].name;
        is_total(name) || (has_amounts && name.split_whitespace().any(is_total))
    };
    check_leaves(draft, draft.tops().filter(is_suspect).chain(amount))
}

/// Refuses the first of `suspects` that has no children.
pub(super) fn check_leaves(draft: &Draft, suspects: impl Iterator<Item = usize>) -> Result<()> {
    let mut suspects = suspects.peekable();
    if suspects.peek().is_none() {
        return Ok(());
    }
    draft.input.meter.pass(draft.nodes.len(), size_of::<bool>())?;
    let mut is_leaf = vec![true; draft.nodes.len()];
    draft.nodes.iter().filter_map(Entry::parent).for_each(|parent| is_leaf[parent] = false);
    refuse(draft, suspects.filter(|&node| is_leaf[node]).min())
}

/// `--roots` keeps a total as a node, and `--tree-number` leaves it out.
fn are_allowed(draft: &Draft) -> bool {
    draft.input.options.roots.is_some() || draft.tree_number.is_some()
}

fn refuse(draft: &Draft, total: Option<usize>) -> Result<()> {
    let Some(total) = total.filter(|_| !are_allowed(draft)) else { return Ok(()) };
    let (place, name) = (draft.input.place(draft.nodes[total].at()), draft.name(total));
    let message = format!(
        "{place}: {name} looks like a total: delete all such rows, or rename it if it is a node"
    );
    Err(Error::new(Reason::MultipleRoots, "options.roots", message))
}

/// Refuses a path that weighs as much as its siblings together, where chance does not explain that:
/// it has a word such as `all`, or it is the sum of the whole file, or most groups have such a row.
pub(super) fn check_sums(draft: &Draft, points: &Points) -> Result<()> {
    if are_allowed(draft) {
        return Ok(());
    }
    for are_rolled_up in [false, true] {
        let sums = Sums::of(draft, points, are_rolled_up)?;
        let mut suspects = Vec::new();
        for node in (0..draft.nodes.len()).filter(|&node| sums.excess(node).is_some()) {
            draft.input.push(&mut suspects, node)?;
        }
        refuse(draft, suspects.iter().copied().find(|&node| may_be_total(draft, node)))?;
        if suspects.is_empty() || draft.input.options.rolled_up.is_some() {
            continue;
        }
        let unit = points.by_node.iter().flatten().fold(0, |unit, &weight| gcd(unit, weight));
        suspects.retain(|&node| {
            let Sum { points, rows, .. } = sums.of_subtree(node);
            // Of shares that add up to 100 or to 1, one may well be a half.
            let is_half = points == 5 * 10i64.pow(points.ilog10().min(17));
            sums.excess(node) == Some(0) && rows == 1 && points / unit >= TELLING_SUM && !is_half
        });
        let groups = sums.below.iter().filter(|sum| sum.children > 1 && sum.rows > 2).count();
        let is_grand = |node: usize| sums.of_group(node).rows == sums.of_all().rows;
        let is_telling = |&&node: &&usize| is_grand(node) || 2 * suspects.len() > groups;
        if let Some(&node) = suspects.iter().find(is_telling) {
            let (place, name) = (draft.input.place(draft.nodes[node].at()), draft.name(node));
            let message = format!(
                "{place}: {name} weighs as much as the rows beside it together: \
                 if it is a total, delete all such rows"
            );
            let error = Error::new(Reason::AmbiguousTree, "options.rolled_up", message);
            return Err(error.offering([("rolled-up", "no")]).offering([("rolled-up", "yes")]));
        }
    }
    Ok(())
}

/// Whether the last part of a path has a word for a total, as `Sales/All regions` has.
fn may_be_total(draft: &Draft, node: usize) -> bool {
    let entry = &draft.nodes[node];
    let above = entry.parent().map_or("", |parent| &draft.nodes[parent].name);
    let part = entry.name.strip_prefix(above).unwrap_or(&entry.name);
    let mut words = part.split(|c: char| !c.is_alphabetic());
    words.any(|it| is_total(it) || word::is_any(it, &["all", "overall"]))
}

fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b > 0 {
        (a, b) = (b, a % b);
    }
    a
}

#[derive(Clone, Copy, Default)]
struct Sum {
    points: i64,
    /// How many nodes have a weight.
    rows: u32,
    children: u32,
}

struct Sums<'a> {
    nodes: &'a [Entry<'a>],
    weights: &'a [Option<i64>],
    /// Whether a node's weight stands for its whole subtree.
    are_rolled_up: bool,
    /// What is below each node, and last what is below them all.
    below: Vec<Sum>,
}

impl<'a> Sums<'a> {
    fn of(draft: &'a Draft, points: &'a Points, are_rolled_up: bool) -> Result<Self> {
        let (nodes, weights) = (&draft.nodes[..], &points.by_node[..]);
        draft.input.meter.pass(nodes.len() + 1, size_of::<Sum>())?;
        let below = vec![Sum::default(); nodes.len() + 1];
        let mut sums = Self { nodes, weights, are_rolled_up, below };
        // A path comes after its parent, unless that is a root.
        let inner = (0..nodes.len()).rev().filter(|&node| nodes[node].parent.is_some());
        for node in inner.chain(draft.tops()) {
            let Sum { points, rows, .. } = sums.of_subtree(node);
            let group = &mut sums.below[nodes[node].parent().unwrap_or(nodes.len())];
            group.points += points;
            group.rows += rows;
            group.children += 1;
        }
        Ok(sums)
    }

    fn of_subtree(&self, node: usize) -> Sum {
        let below = self.below[node];
        let Some(own) = self.weights[node] else {
            return below;
        };
        let points = if self.are_rolled_up { own } else { own + below.points };
        Sum { points, rows: below.rows + 1, ..below }
    }

    /// Of `node` and its siblings.
    fn of_group(&self, node: usize) -> Sum {
        self.below[self.nodes[node].parent().unwrap_or(self.nodes.len())]
    }

    fn of_all(&self) -> Sum {
        self.below[self.nodes.len()]
    }

    /// How much more `node` weighs than the two or more rows beside it, if rounding explains that.
    fn excess(&self, node: usize) -> Option<i64> {
        let (own, group) = (self.of_subtree(node), self.of_group(node));
        let (excess, others) = (own.points - (group.points - own.points), group.rows - own.rows);
        let is_near = excess.abs() < others.into() && excess.abs() <= own.points / 100;
        (own.points > 0 && others > 1 && is_near).then_some(excess)
    }
}
