//! Rows of totals, which paths, levels and outlines would otherwise take for nodes.

use super::{Draft, Entry};
use crate::error::{Error, Reason};
use crate::formats::{Format, Result, text::word};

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

/// Refuses a path that has a word such as `all` in its last part, and that weighs as much as the two
/// or more rows beside it.
pub(super) fn check_sums(draft: &Draft, weights: &[Option<i64>]) -> Result<()> {
    let nodes = &draft.nodes;
    let group = |node: usize| nodes[node].parent().unwrap_or(nodes.len());
    let is_named = |node: usize| {
        let above = nodes.get(group(node)).map_or("", |parent| &parent.name);
        let part = nodes[node].name.strip_prefix(above).unwrap_or(&nodes[node].name);
        mentions_total(part) || words(part).any(|word| is_among(word, &["all", "overall"]))
    };
    for are_rolled_up in [false, true] {
        // The points and the rows below each node, and last those of the whole text.
        draft.input.meter.pass(nodes.len() + 1, size_of::<[i64; 2]>())?;
        let mut below = vec![[0; 2]; nodes.len() + 1];
        let with_own = |node: usize, [points, rows]: [i64; 2]| match weights[node] {
            Some(own) => [if are_rolled_up { own } else { own + points }, rows + 1],
            None => [points, rows],
        };
        // A path comes after its parent, unless that is a root.
        let inner = (0..nodes.len()).rev().filter(|&node| nodes[node].parent.is_some());
        for node in inner.chain(draft.tops()) {
            let ([points, rows], sum) = (with_own(node, below[node]), &mut below[group(node)]);
            *sum = [sum[0] + points, sum[1] + rows];
        }
        let is_sum = |node: usize| {
            let ([points, rows], all) = (with_own(node, below[node]), below[group(node)]);
            let (excess, others) = (points - (all[0] - points), all[1] - rows);
            // Each of the others may have been rounded.
            points > 0 && others > 1 && excess.abs() <= (others - 1).min(points / 100)
        };
        refuse(draft, (0..nodes.len()).find(|&node| is_sum(node) && is_named(node)))?;
    }
    Ok(())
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
