//! A column of weights as people write amounts, read exactly and scaled to whole points.
//!
//! `1,250` reads two ways, so each cell is read with both decimal marks, and the other cells of the
//! column rule one out.

use super::{input::Input, word};
use crate::{
    Error,
    error::{Reason, quote},
};

const MARKS: [char; 2] = ['.', ','];
const SYMBOLS: &str = "$€£¥₹₩₽₺₪₫₴₦₱฿¢￥元円원%";
const CURRENCIES: [&str; 8] = ["kr", "kr.", "zł", "Kč", "Ft", "lei", "Rs", "Rs."];

/// `digits` divided by 10 to the `decimals`, which are as few as can be.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Amount {
    digits: i64,
    decimals: u32,
}

#[derive(Default)]
pub(super) struct Weights {
    /// A node, and its amount with each of the marks.
    cells: Vec<(usize, [Amount; 2])>,
    /// For each mark, the first cell that cannot be read with it.
    ruled_out: [Option<usize>; 2],
    /// The first cell that reads two ways.
    doubt: Option<(usize, String)>,
    currency: Option<String>,
}

/// Whole points for each node that has a weight.
pub(super) struct Points {
    pub(super) by_node: Vec<Option<i64>>,
    pub(super) decimals: u32,
}

impl Weights {
    /// Adds the weight in `cell` to that of `node`, unless it is blank.
    pub(super) fn add(
        &mut self,
        input: &Input,
        node: usize,
        cell: &str,
        at: usize,
    ) -> Result<(), Error> {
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
                let advice = match word::has_unit(cell) {
                    true => ": write it in full, or list with du again without -h",
                    false => "",
                };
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
    pub(super) fn renumber(&mut self, places: &[Option<usize>]) {
        self.cells.retain_mut(|(node, _)| places[*node].map(|place| *node = place).is_some());
    }

    /// `place_of` is the offset of a node's row.
    pub(super) fn scale(
        self,
        input: &Input,
        nodes: usize,
        place_of: impl Fn(usize) -> usize,
    ) -> Result<Points, Error> {
        // JSON has one way to write a fraction.
        let is_json = input.body().starts_with(['[', '{']);
        if let ([None, None], Some((at, cell))) = (self.ruled_out, &self.doubt)
            && !(is_json && cell.contains('.'))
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
    pub(super) fn missing(&self, nodes: usize) -> usize {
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

/// What `number` is if `mark` is its decimal mark.
fn amount(number: &str, mark: char) -> Option<Amount> {
    if let Some(digits) = number.parse().ok().or_else(|| (number == "-0.0").then_some(0)) {
        return (digits >= 0).then_some(Amount { digits, decimals: 0 });
    }
    let number = number.strip_prefix('+').unwrap_or(number);
    let (number, exponent) = match number.split_once(['e', 'E']) {
        Some((number, exponent)) => (number, Some(exponent.parse::<i16>().ok()?)),
        None => (number, None),
    };
    let (whole, fraction) = number.split_once(mark).unwrap_or((number, ""));
    let is_plain = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_digit());
    let is_whole = is_plain(whole) || (exponent.is_none() && is_grouped(whole));
    if !is_whole || !is_plain(fraction) || whole.len() + fraction.len() == 0 {
        return None;
    }
    let fraction = fraction.trim_end_matches('0');
    let mut figures = whole.bytes().chain(fraction.bytes()).filter(u8::is_ascii_digit);
    let mut digits = figures
        .try_fold(0i64, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))?;
    let mut decimals = fraction.len() as i64 - i64::from(exponent.unwrap_or(0));
    if digits == 0 {
        return Some(Amount::default());
    }
    while decimals > 0 && digits % 10 == 0 {
        (digits, decimals) = (digits / 10, decimals - 1);
    }
    let scale = 10i64.checked_pow(u32::try_from(-decimals).unwrap_or(0))?;
    Some(Amount { digits: digits.checked_mul(scale)?, decimals: decimals.try_into().unwrap_or(0) })
}

/// As in `1,250,000`, `1 250 000` or India's `12,50,000`.
fn is_grouped(whole: &str) -> bool {
    let separator = whole.chars().find(|c| !c.is_ascii_digit());
    let Some(separator) = separator.filter(|&c| ".,'’_".contains(c) || c.is_whitespace()) else {
        return false;
    };
    let mut groups = whole.split(separator);
    let (first, last) = (groups.next().unwrap_or_default(), groups.next_back().unwrap_or_default());
    let has = |group: &str, lengths: &[usize]| {
        lengths.contains(&group.len()) && group.bytes().all(|digit| digit.is_ascii_digit())
    };
    let between: &[usize] = if separator == ',' { &[2, 3] } else { &[3] };
    has(first, &[1, 2, 3])
        && !first.starts_with('0')
        && has(last, &[3])
        && groups.all(|group| has(group, between))
}
