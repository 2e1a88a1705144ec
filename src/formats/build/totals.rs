//! Rows of totals, which would otherwise be taken for nodes.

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
    // The tops are a group too, in the place after the last node's.
    let group = |node: usize| nodes[node].parent().unwrap_or(nodes.len());
    draft.input.meter.pass(nodes.len() + 1, size_of::<Sum>())?;
    let mut below = vec![Sum::default(); nodes.len() + 1];
    (0..nodes.len()).for_each(|node| below[group(node)].missing += 1);
    for start in 0..nodes.len() {
        // A node joins its group's sum once all of its children have joined its own.
        let mut node = start;
        while node <= start && below[node].missing == 0 {
            let subtree = below[node].with(weights[node]);
            node = group(node);
            below[node].add(subtree);
        }
    }
    let is_sum = |node: usize| below[node].with(weights[node]).is_half_of(below[group(node)]);
    let is_named = |node: usize| {
        // A path's name starts with its parent's.
        let above = nodes.get(group(node)).map_or("", |parent| &parent.name);
        let part = nodes[node].name.strip_prefix(above).unwrap_or(&nodes[node].name);
        let names = [part, parsed.names.get(parsed.ids[node]).unwrap_or_default()];
        let mut words = names.into_iter().flat_map(words);
        words.any(|word| is_among(word, TOTALS) || is_among(word, &["all", "overall"]))
    };
    let total = (0..nodes.len()).find(|&node| is_sum(node) && is_named(node));
    // `All hands` may cost as much as the rest by chance.
    refuse(draft, total).map_err(|error| error.offering([("roots", "join")]))
}

/// What some subtrees weigh together.
#[derive(Clone, Copy, Default)]
struct Sum {
    /// If each weight is the node's own, and if it includes those below it.
    points: [i64; 2],
    /// How many nodes have a weight.
    rows: u32,
    /// How many of the subtrees have yet to be added.
    missing: u32,
}

impl Sum {
    /// With the node that they hang from.
    fn with(self, weight: Option<i64>) -> Self {
        let Some(weight) = weight else { return self };
        Self { points: [self.points[0] + weight, weight], rows: self.rows + 1, ..self }
    }

    fn add(&mut self, subtree: Self) {
        self.points = [0, 1].map(|way| self.points[way] + subtree.points[way]);
        self.rows += subtree.rows;
        self.missing -= 1;
    }

    fn is_half_of(self, all: Self) -> bool {
        let others = i64::from(all.rows - self.rows);
        self.points.into_iter().zip(all.points).any(|(own, all)| {
            // Each of the others may have been rounded.
            own > 0 && others > 1 && (own - (all - own)).abs() <= (others - 1).min(own / 100)
        })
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
