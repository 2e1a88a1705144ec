//! A column of weights as people write amounts, scaled to whole points.
//!
//! `1,250` reads two ways, so each cell is read with both decimal marks, and the other cells of the
//! column rule one out.

use crate::error::{Reason, quote};
use crate::formats::text::number::{self, Amount, MAX_DECIMALS, amount};
use crate::formats::{Input, Result, large, text::word};

const MARKS: [u8; 2] = [b'.', b','];
const SYMBOLS: &str = "$€£¥₹₩₽₺₪₫₴₦₱฿¢￥元円원%";
const CURRENCIES: [&str; 8] = ["kr", "kr.", "zł", "Kč", "Ft", "lei", "Rs", "Rs."];
/// How many digits of a float are free of noise.
pub(super) const SURE_DIGITS: u32 = 15;

#[derive(Default)]
pub(crate) struct Weights {
    /// In the order of the text.
    cells: Vec<Cell>,
    /// For each mark, the first cell that cannot be read with it.
    ruled_out: [Option<usize>; 2],
    /// The first cell that reads two ways.
    doubt: Option<(usize, String)>,
    currency: Option<String>,
    /// JSON has one way to write a fraction.
    pub(crate) are_json: bool,
    /// Whether they stand before paths, as `du` prints its sizes.
    pub(crate) are_sizes: bool,
}

struct Cell {
    node: u32,
    /// `1,250` is kept as 1250.
    amount: Amount,
    /// The mark with which it is a thousand times less.
    doubted_mark: Option<u8>,
}

pub(super) struct Points {
    /// Absent for a node that has no weight.
    pub(super) by_node: Vec<Option<i64>>,
    pub(super) total: i64,
    /// A point is 10 to the minus this of the file's unit.
    pub(super) decimals: u32,
    pub(super) are_rounded: bool,
}

impl Weights {
    /// Adds the weight in `cell` to that of `node`, unless it is blank.
    pub(crate) fn add(&mut self, input: &Input, node: usize, cell: &str, at: usize) -> Result<()> {
        let is_bare = [cell.bytes().next(), cell.bytes().last()]
            .iter()
            .all(|it| matches!(it, Some(b'0'..=b'9')));
        if !is_bare && word::is_blank(cell) {
            return Ok(());
        }
        let refuse = |message: String| Err(input.error(Reason::InvalidWeight, at, message));
        let (number, currency) = if is_bare { (cell, None) } else { split_currency(cell) };
        if let Some(currency) = currency {
            let usual = self.currency.get_or_insert_with(|| currency.into());
            if usual != currency {
                return refuse(format!(
                    "{} is not in {usual}, as the weights above are",
                    quote(cell)
                ));
            }
        }
        let is_allowed = |mark| input.options.decimal_mark.bytes().all(|given| given == mark);
        let amounts = MARKS.map(|mark| amount(number, mark).filter(|_| is_allowed(mark)));
        let (amount, doubted_mark) = match amounts {
            [None, None] => {
                let hint = ": write it in full, or list with du again without -h";
                let advice = if number::has_unit(cell) { hint } else { "" };
                let cell = quote(cell);
                return refuse(format!("expected a weight of 0 or more but found {cell}{advice}"));
            }
            [Some(a), Some(b)] if a == b => (a, None),
            [Some(a), Some(b)] => {
                self.doubt.get_or_insert_with(|| (at, quote(cell)));
                if number.contains('.') { (b, Some(b'.')) } else { (a, Some(b',')) }
            }
            [Some(amount), None] | [None, Some(amount)] => {
                self.ruled_out[usize::from(amounts[0].is_some())].get_or_insert(at);
                (amount, None)
            }
        };
        if let [Some(a), Some(b)] = self.ruled_out {
            let (cell, other) = (quote(cell), input.place(a.min(b)));
            return refuse(format!("{cell} has another decimal mark than the weight on {other}"));
        }
        large::push(input, &mut self.cells, Cell { node: node as u32, amount, doubted_mark }, at)
    }

    /// The nodes that have a weight, in the order of the text.
    pub(super) fn nodes(&self) -> impl Iterator<Item = usize> {
        self.cells.iter().map(|cell| cell.node as usize)
    }

    /// Moves each weight to the node's new place, or drops it where there is none.
    pub(super) fn renumber(&mut self, places: &[Option<usize>]) {
        self.cells.retain_mut(|Cell { node, .. }| {
            places[*node as usize].map(|place| *node = place as u32).is_some()
        });
    }

    /// Scales exactly where the total then fits, and otherwise rounds to the total's sure digits.
    /// `place_of` is the offset of a node's row.
    pub(super) fn scale(
        &mut self,
        input: &Input,
        nodes: usize,
        place_of: impl Fn(usize) -> usize,
    ) -> Result<Points> {
        self.settle_mark(input)?;
        input.meter.pass(nodes, size_of::<Option<i64>>())?;
        input.meter.spend(self.cells.len())?;
        if self.cells.iter().all(|cell| !cell.amount.is_cut)
            && let Ok(points) = self.points(nodes)
        {
            return Ok(points);
        }
        let total: f64 = self.cells.iter().map(|cell| cell.amount.to_float()).sum();
        let decimals = f64::from(SURE_DIGITS - 1) - total.log10().floor();
        let decimals = decimals.clamp(0.0, MAX_DECIMALS.into()) as u16;
        self.cells.iter_mut().for_each(|cell| cell.amount = cell.amount.rounded(decimals));
        let points = self.points(nodes).map_err(|node| {
            let message =
                "the weights add up to more than int64 holds: write them in a larger unit";
            input.error(Reason::InvalidWeight, place_of(node), message)
        })?;
        Ok(Points { are_rounded: true, ..points })
    }

    /// Gives the cells that read two ways their one value.
    fn settle_mark(&mut self, input: &Input) -> Result<()> {
        let Some((at, cell)) = &self.doubt else { return Ok(()) };
        if self.ruled_out == [None, None] && !(self.are_json && cell.contains('.')) {
            let message =
                format!("{cell} reads two ways: --decimal-mark says which mark is decimal");
            let error = input.error(Reason::InvalidWeight, *at, message);
            return Err(error.offering([("decimal-mark", ".")]).offering([("decimal-mark", ",")]));
        }
        let mark = MARKS[usize::from(self.ruled_out[0].is_some())];
        for cell in self.cells.iter_mut().filter(|cell| cell.doubted_mark == Some(mark)) {
            cell.amount = Amount::new(cell.amount.digits, 3);
        }
        Ok(())
    }

    /// Fails with the node at which the total is too large.
    fn points(&self, nodes: usize) -> Result<Points, usize> {
        let decimals = self.cells.iter().map(|cell| cell.amount.decimals).max().unwrap_or(0);
        let (mut by_node, mut total) = (vec![None; nodes], 0i64);
        for &Cell { node, amount, .. } in &self.cells {
            let node = node as usize;
            let points = amount.points(decimals).ok_or(node)?;
            total = total.checked_add(points).ok_or(node)?;
            *by_node[node].get_or_insert(0) += points;
        }
        Ok(Points { by_node, total, decimals: decimals.into(), are_rounded: false })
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
