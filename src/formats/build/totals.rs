//! Rows of totals, which a listing would otherwise take for nodes.

use super::{Draft, Entry};
use crate::error::{Error, Reason};
use crate::formats::{Format, Result};

#[rustfmt::skip]
const TOTALS: &[&str] = &[
    "total", "totals", "subtotal", "sum", "totale", "totaal", "summe", "gesamt", "gesamtergebnis",
    "итого", "合計", "合计", "総計", "总计",
];
const QUALIFIERS: &[&str] = &["grand", "sub", "overall", "general", "général", "geral"];

/// As `Total`, `Grand total:` and `$1,285 total`, but not `total.txt` or `Total Recall`.
pub(super) fn is_total(name: &str) -> bool {
    let words = name.split_whitespace().map(|it| it.trim_matches(|c: char| !c.is_alphabetic()));
    let mut words = words.filter(|it| !it.is_empty()).map(str::to_lowercase);
    let mut next = || words.find(|it| !QUALIFIERS.contains(&&**it));
    next().is_some_and(|it| TOTALS.contains(&&*it)) && next().is_none()
}

impl Draft<'_> {
    /// Refuses a total beside the roots of a listing.
    pub(super) fn check_tops(&self, format: Format) -> Result<()> {
        let (Some(first), Some(last)) = (self.tops().next(), self.tops().skip(1).last()) else {
            return Ok(());
        };
        // A ledger has an amount and an account on each line, and a bare amount on the last.
        let has = |node: usize, kind: fn(char) -> bool| self.nodes[node].name.contains(kind);
        let is_ledger = format == Format::Outline
            && has(first, char::is_alphabetic)
            && has(first, char::is_numeric)
            && has(last, char::is_numeric);
        let amount = Some(last).filter(|_| is_ledger && !has(last, char::is_alphabetic));
        // A total would double a column of amounts, so there `Total budget` is one too.
        let has_amounts = self.weights.nodes().next().is_some() && !self.weights.are_sizes;
        let is_suspect = |&top: &usize| {
            let name = &self.nodes[top].name;
            is_total(name) || (has_amounts && name.split_whitespace().any(is_total))
        };
        self.refuse_totals(self.tops().filter(is_suspect).chain(amount))
    }

    /// Refuses the first of `suspects` that has no children, unless the caller asked for all roots.
    pub(super) fn refuse_totals(&self, suspects: impl Iterator<Item = usize>) -> Result<()> {
        let mut suspects = suspects.peekable();
        if self.takes_forest() || suspects.peek().is_none() {
            return Ok(());
        }
        self.input.meter.pass(self.nodes.len(), size_of::<bool>())?;
        let mut is_leaf = vec![true; self.nodes.len()];
        self.nodes.iter().filter_map(Entry::parent).for_each(|parent| is_leaf[parent] = false);
        let Some(total) = suspects.filter(|&node| is_leaf[node]).min() else { return Ok(()) };
        let (place, name) = (self.input.place(self.nodes[total].at()), self.name(total));
        let message = format!(
            "{place}: {name} looks like a total: delete all such rows, or rename it if it is a node"
        );
        Err(Error::new(Reason::MultipleRoots, "options.roots", message))
    }
}
