//! Rows of totals, which would otherwise be taken for nodes.

use std::cell::LazyCell;

use super::{Draft, Entry};
use crate::error::{Error, Reason};
use crate::formats::{Format, Parsed, Result, text::word};

#[rustfmt::skip]
const TOTALS: &[&str] = &[
    "total", "totals", "subtotal", "sum", "totale", "totaal", "summe", "gesamt", "gesamtergebnis",
    "insgesamt", "итого", "合計", "合计", "総計", "总计",
];
const QUALIFIERS: &[&str] = &["grand", "sub", "overall", "general", "général", "geral"];

/// As `Total`, `Grand total:` and `$1,285 total`, but not `total.txt` or `Total Recall`.
pub(super) fn is_total(name: &str) -> bool {
    let mut words = words(name).filter(|word| !is_among(word, QUALIFIERS));
    words.next().is_some_and(|word| is_among(word, TOTALS)) && words.next().is_none()
}

/// As `Total budget` and `Total Recall`.
pub(super) fn mentions_total(name: &str) -> bool {
    words(name).any(|word| is_among(word, TOTALS))
}

/// Without the figures and punctuation around them.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let words = name.split_whitespace().map(|it| it.trim_matches(|c: char| !c.is_alphabetic()));
    words.filter(|word| !word.is_empty())
}

fn is_among(word: &str, list: &[&str]) -> bool {
    if word.is_ascii() { word::is_any(word, list) } else { list.contains(&&*word.to_lowercase()) }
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
        is_total(name) || (has_amounts && mentions_total(name))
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

/// Refuses a row that has a word such as `all` in its name, and that weighs as much as the two or more
/// rows beside it.
pub(super) fn check_sums(draft: &Draft, parsed: &Parsed, weights: &[Option<i64>]) -> Result<()> {
    let nodes = &draft.nodes;
    draft.input.meter.pass(nodes.len() + 1, 3 * size_of::<u32>() + 2 * size_of::<i64>())?;
    let groups = Groups::of(nodes);
    let is_named = |node: usize| {
        // A path's name starts with its parent's.
        let above = nodes[node].parent().map_or("", |parent| &nodes[parent].name);
        let part = nodes[node].name.strip_prefix(above).unwrap_or(&nodes[node].name);
        let names = [part, parsed.names.get(parsed.ids[node]).unwrap_or_default()];
        let mut words = names.into_iter().flat_map(words);
        words.any(|word| is_among(word, TOTALS) || is_among(word, &["all", "overall"]))
    };
    let rows =
        LazyCell::new(|| groups.add_up(|node, below| below + weights[node].map_or(0, |_| 1)));
    for are_rolled_up in [false, true] {
        let points = groups.add_up(|node, below| match weights[node] {
            Some(weight) if are_rolled_up => weight,
            weight => below + weight.unwrap_or(0),
        });
        let is_total = |&node: &usize| {
            let (own, others) = points(node);
            let gap = (own - others).abs();
            // Each of the rows beside it may have been rounded.
            own > 0 && gap <= own / 100 && is_named(node) && rows(node).1 > gap.max(1)
        };
        // `All hands` may cost as much as the rest by chance.
        let refusal = refuse(draft, (0..nodes.len()).find(is_total));
        refusal.map_err(|error| error.offering([("roots", "join")]))?;
    }
    Ok(())
}

/// The nodes in groups of siblings. The tops are a group too, in the place after the last node's.
struct Groups {
    by_node: Vec<u32>,
    /// Each node comes after its children.
    order: Vec<u32>,
}

impl Groups {
    fn of(nodes: &[Entry]) -> Self {
        let tops = nodes.len() as u32;
        let by_node = Vec::from_iter(nodes.iter().map(|node| node.parent.unwrap_or(tops)));
        let mut missing = vec![0u32; nodes.len() + 1];
        by_node.iter().for_each(|&group| missing[group as usize] += 1);
        let mut order = Vec::with_capacity(nodes.len());
        order.extend((0..tops).filter(|&node| missing[node as usize] == 0));
        for next in 0..nodes.len() {
            let group = by_node[order[next] as usize];
            missing[group as usize] -= 1;
            order.extend((missing[group as usize] == 0 && group != tops).then_some(group));
        }
        Self { by_node, order }
    }

    /// `subtree` makes a node's sum from that of its children. The result gives any node's sum, and
    /// that of its siblings.
    fn add_up(&self, subtree: impl Fn(usize, i64) -> i64) -> impl Fn(usize) -> (i64, i64) {
        let mut below = vec![0; self.by_node.len() + 1];
        for node in self.order.iter().map(|&node| node as usize) {
            below[self.by_node[node] as usize] += subtree(node, below[node]);
        }
        move |node| {
            let own = subtree(node, below[node]);
            (own, below[self.by_node[node] as usize] - own)
        }
    }
}

/// `--roots` keeps a total as a node, and `--tree-number` leaves it out.
fn refuse(draft: &Draft, total: Option<usize>) -> Result<()> {
    let is_allowed = draft.input.options.roots.is_some() || draft.tree_number.is_some();
    let Some(total) = total.filter(|_| !is_allowed) else { return Ok(()) };
    let (place, name) = (draft.input.place(draft.nodes[total].at()), draft.name(total));
    let message = format!(
        "{place}: {name} looks like a total: delete all such rows, or rename it if it is a node"
    );
    Err(Error::new(Reason::MultipleRoots, "options.roots", message))
}
