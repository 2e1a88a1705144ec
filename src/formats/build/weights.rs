//! A column of weights as people write amounts, read exactly and scaled to whole points.
//!
//! `1,250` reads two ways, so each cell is read with both decimal marks, and the other cells of the
//! column rule one out.

use crate::error::{Reason, quote};
use crate::formats::text::{number, number::Amount, number::amount, word};
use crate::formats::{Input, Result};

const MARKS: [char; 2] = ['.', ','];
const SYMBOLS: &str = "$€£¥₹₩₽₺₪₫₴₦₱฿¢￥元円원%";
const CURRENCIES: [&str; 8] = ["kr", "kr.", "zł", "Kč", "Ft", "lei", "Rs", "Rs."];

#[derive(Default)]
pub(crate) struct Weights {
    /// A node, and its amount with each of the marks.
    cells: Vec<(usize, [Amount; 2])>,
    /// For each mark, the first cell that cannot be read with it.
    ruled_out: [Option<usize>; 2],
    /// The first cell that reads two ways.
    doubt: Option<(usize, String)>,
    currency: Option<String>,
    /// JSON has one way to write a fraction.
    pub(crate) are_json: bool,
}

/// Whole points for each node that has a weight.
pub(crate) struct Points {
    pub(crate) by_node: Vec<Option<i64>>,
    pub(crate) decimals: u32,
}

impl Weights {
    /// Adds the weight in `cell` to that of `node`, unless it is blank.
    pub(crate) fn add(&mut self, input: &Input, node: usize, cell: &str, at: usize) -> Result<()> {
        if word::is_blank(cell) {
            return Ok(());
        }
        let refuse = |message: String| Err(input.error(Reason::InvalidWeight, at, message));
        let (number, currency) = split_currency(cell);
        if let Some(currency) = currency {
            let usual = self.currency.get_or_insert_with(|| currency.into());
            if usual != currency {
                return refuse(format!(
                    "{} is not in {usual}, as the weights above are",
                    quote(cell)
                ));
            }
        }
        let is_allowed = |mark| input.options.decimal_mark.chars().all(|given| given == mark);
        let amounts = MARKS.map(|mark| amount(number, mark).filter(|_| is_allowed(mark)));
        match amounts {
            [None, None] => {
                let hint = ": write it in full, or list with du again without -h";
                let advice = if number::has_unit(cell) { hint } else { "" };
                let cell = quote(cell);
                return refuse(format!("expected a weight of 0 or more but found {cell}{advice}"));
            }
            [Some(a), Some(b)] if a != b => _ = self.doubt.get_or_insert_with(|| (at, quote(cell))),
            [None, _] => _ = self.ruled_out[0].get_or_insert(at),
            [_, None] => _ = self.ruled_out[1].get_or_insert(at),
            _ => {}
        }
        if let [Some(a), Some(b)] = self.ruled_out {
            let (cell, other) = (quote(cell), input.place(a.min(b)));
            return refuse(format!("{cell} has another decimal mark than the weight on {other}"));
        }
        input.push(&mut self.cells, (node, amounts.map(Option::unwrap_or_default)))
    }

    /// Moves each weight to the node's new place, or drops it where there is none.
    pub(crate) fn renumber(&mut self, places: &[Option<usize>]) {
        self.cells.retain_mut(|(node, _)| places[*node].map(|place| *node = place).is_some());
    }

    /// `place_of` is the offset of a node's row.
    pub(crate) fn scale(
        self,
        input: &Input,
        nodes: usize,
        place_of: impl Fn(usize) -> usize,
    ) -> Result<Points> {
        if let ([None, None], Some((at, cell))) = (self.ruled_out, &self.doubt)
            && !(self.are_json && cell.contains('.'))
        {
            let message = format!(
                "{cell} reads two ways: pass --decimal-mark . if a comma separates thousands, \
                 or --decimal-mark , if a point does"
            );
            return Err(input.error(Reason::InvalidWeight, *at, message));
        }
        let mark = usize::from(self.ruled_out[0].is_some());
        let amounts = self.cells.iter().map(|(node, amounts)| (*node, amounts[mark]));
        let decimals = amounts.clone().map(|(_, amount)| amount.decimals).max().unwrap_or(0);
        let overflow = |node| {
            let advice = if decimals > 0 { ": round them to fewer decimals" } else { "" };
            let message = format!("the weights add up to more than int64 holds{advice}");
            input.error(Reason::InvalidWeight, place_of(node), message)
        };
        input.meter.pass(nodes, size_of::<Option<i64>>())?;
        let (mut by_node, mut total) = (vec![None; nodes], 0i64);
        let mut add = |sum: &mut Option<i64>, amount: Amount| {
            let points =
                amount.digits.checked_mul(10i64.checked_pow(decimals - amount.decimals)?)?;
            total = total.checked_add(points)?;
            *sum.get_or_insert(0) += points;
            Some(())
        };
        for (node, amount) in amounts {
            add(&mut by_node[node], amount).ok_or_else(|| overflow(node))?;
        }
        // A node without a weight is worth one of the file's units, which is then not one point.
        for (node, sum) in by_node.iter_mut().enumerate() {
            if decimals > 0 && sum.is_none() {
                add(sum, Amount { digits: 1, decimals: 0 }).ok_or_else(|| overflow(node))?;
            }
        }
        Ok(Points { by_node, decimals })
    }

    /// How many of `nodes` have no weight.
    pub(crate) fn missing(&self, nodes: usize) -> usize {
        let mut is_weighed = vec![false; nodes];
        self.cells.iter().for_each(|&(node, _)| is_weighed[node] = true);
        is_weighed.iter().filter(|&&is_weighed| !is_weighed).count()
    }
}

/// The number in `$5`, `US$ 5`, `5 €` or `5 CHF`, and its currency.
fn split_currency(cell: &str) -> (&str, Option<&str>) {
    let is_sign = |c: char| c.is_alphabetic() || c.is_whitespace() || SYMBOLS.contains(c);
    let is_currency = |sign: &str| {
        let code = sign.trim_end_matches(|c| SYMBOLS.contains(c));
        let is_code = code.len() <= 3 && code.bytes().all(|letter| letter.is_ascii_uppercase());
        CURRENCIES.contains(&sign) || (is_code && (code.len() == 3 || sign.len() > code.len()))
    };
    let after = cell.trim_start_matches(is_sign);
    let before = cell.trim_end_matches(is_sign);
    let signs = [(after, &cell[..cell.len() - after.len()]), (before, &cell[before.len()..])];
    match signs.into_iter().find(|(_, sign)| sign.len() < 12 && is_currency(sign.trim())) {
        // Accountants write a dash for nothing.
        Some(("-", sign)) => ("0", Some(sign.trim())),
        Some((number, sign)) => (number, Some(sign.trim())),
        None => (cell, None),
    }
}
