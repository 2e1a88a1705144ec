//! Every spelling of a number: as an id, as an amount, and as a figure whose value is not needed.

use super::word;

/// The integer that `word` spells, also as pandas (`3.0`) and numpy (`3.000e+00`) write it.
/// `007`, `1.10` and `1e5` are names, and so is `1.000`, which may be a thousand.
pub(crate) fn integer(word: &str) -> Option<i64> {
    // UUIDs and hashes begin with a digit or not at random, so the tests below are slow on them.
    let is_letter = |byte: &u8| (*byte > b'9') & !byte.eq_ignore_ascii_case(&b'e');
    let start = word.as_bytes().first_chunk::<16>();
    if start.is_some_and(|start| start.iter().fold(false, |any, byte| any | is_letter(byte))) {
        return None;
    }
    let digits = word.strip_prefix('-').unwrap_or(word).as_bytes();
    if !matches!(digits, [b'0'] | [b'0', b'.' | b'e' | b'E', ..] | [b'1'..=b'9', ..]) {
        return None;
    }
    if !digits.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-')) {
        return None;
    }
    word.parse().ok().or_else(|| match word.split_once('.') {
        _ if word.contains('+') => whole_float(word),
        Some((whole, zeros)) if zeros.len() != 3 && zeros.bytes().all(|digit| digit == b'0') => {
            whole.parse().ok()
        }
        _ => None,
    })
}

/// Only where a float is exact.
fn whole_float(word: &str) -> Option<i64> {
    let value: f64 = word.parse().ok()?;
    (value.fract() == 0.0 && value.abs() < 2f64.powi(53)).then_some(value as i64)
}

/// Whether `word` spells any number, whole or not.
pub(crate) fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok() && !word::is_also_name(word)
}

/// Whether `word` is a size as `du` prints it: `12`, `12B` or `4,0K`.
pub(crate) fn is_size(word: &str) -> bool {
    let digits = word.trim_end_matches(|c| "kKMGTPiB".contains(c));
    word.starts_with(|c: char| c.is_ascii_digit())
        && digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b','))
}

/// Whether it is one with a unit, as with `du -h`.
pub(crate) fn has_unit(word: &str) -> bool {
    is_size(word) && word.contains(|c| "kKMGTP".contains(c))
}

/// Enough for the smallest float.
pub(crate) const MAX_DECIMALS: u16 = 340;

/// `digits` divided by 10 to the `decimals`, which are as few as can be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Amount {
    pub(crate) digits: i64,
    pub(crate) decimals: u16,
    /// Whether it was written with more decimals than these hold.
    pub(crate) is_cut: bool,
}

impl Amount {
    pub(crate) fn new(mut digits: i64, mut decimals: u16) -> Self {
        while decimals > 0 && digits % 10 == 0 {
            (digits, decimals) = (digits / 10, decimals - 1);
        }
        Self { digits, decimals, is_cut: false }
    }

    /// To at most `decimals`, with a half going to the even neighbor.
    pub(crate) fn rounded(self, decimals: u16) -> Self {
        let dropped = self.decimals.saturating_sub(decimals);
        let unit = 10i128.pow(dropped.min(20).into());
        let (kept, rest) = (i128::from(self.digits) / unit, i128::from(self.digits) % unit);
        let goes_up = 2 * rest + kept % 2 > unit;
        Self::new(kept as i64 + i64::from(goes_up), self.decimals - dropped)
    }

    /// In units of 10 to the minus `decimals`, which are no fewer than its own.
    pub(crate) fn points(self, decimals: u16) -> Option<i64> {
        let scale = 10i64.checked_pow((decimals - self.decimals).into());
        if self.digits == 0 { Some(0) } else { self.digits.checked_mul(scale?) }
    }

    pub(crate) fn to_float(self) -> f64 {
        self.digits as f64 / 10f64.powi(self.decimals.into())
    }
}

/// Points of 10 to the minus `decimals`, in the file's unit.
pub(crate) fn decimal(points: i64, decimals: u32) -> String {
    let mut digits = points.to_string();
    if decimals > 0 {
        digits.insert_str(0, &"0".repeat((decimals as usize + 1).saturating_sub(digits.len())));
        digits.insert(digits.len() - decimals as usize, '.');
    }
    digits
}

/// What `number` is if `mark` is its decimal mark. Never below 0.
pub(crate) fn amount(number: &str, mark: u8) -> Option<Amount> {
    if let Some(zero) = number.strip_prefix('-') {
        return matches!(zero, "0" | "0.0").then_some(Amount::new(0, 0));
    }
    let number = number.strip_prefix('+').unwrap_or(number);
    let (number, exponent) = match split_at_byte(number, |byte| matches!(byte, b'e' | b'E')) {
        Some((number, exponent)) => (number, Some(exponent.parse::<i16>().ok()?)),
        None => (number, None),
    };
    let (whole, fraction) = split_at_byte(number, |byte| byte == mark).unwrap_or((number, ""));
    let is_plain = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_digit());
    let is_whole = is_plain(whole) || (exponent.is_none() && is_grouped(whole));
    if !is_whole || !is_plain(fraction) || whole.len() + fraction.len() == 0 {
        return None;
    }
    let append = |sum: i64, digit: u8| sum.checked_mul(10)?.checked_add((digit - b'0').into());
    let mut digits = whole.bytes().filter(u8::is_ascii_digit).try_fold(0, append)?;
    let (mut decimals, mut is_cut) = (-i64::from(exponent.unwrap_or(0)), false);
    for digit in fraction.trim_end_matches('0').bytes() {
        let Some(longer) = append(digits, digit) else {
            is_cut = true;
            break;
        };
        (digits, decimals) = (longer, decimals + 1);
    }
    if digits == 0 {
        return Some(Amount::new(0, 0));
    }
    let scale = 10i64.checked_pow(u32::try_from(-decimals).unwrap_or(0))?;
    let decimals = u16::try_from(decimals.max(0)).ok().filter(|&it| it <= MAX_DECIMALS)?;
    Some(Amount { is_cut, ..Amount::new(digits.checked_mul(scale)?, decimals) })
}

/// On a few bytes this is much quicker than a search for a character. The byte must be ASCII.
fn split_at_byte(text: &str, is_mark: impl Fn(u8) -> bool) -> Option<(&str, &str)> {
    text.bytes().position(is_mark).map(|at| (&text[..at], &text[at + 1..]))
}

/// As in `1,250,000`, `1 250 000` or India's `12,50,000`.
fn is_grouped(whole: &str) -> bool {
    if whole.bytes().rev().take_while(u8::is_ascii_digit).count() != 3 {
        return false;
    }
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
