//! What one cell or token means: a number, a header's name, or "nothing here".

/// The integer that `word` spells, also as pandas (`3.0`) and numpy (`3.000e+00`) write it.
/// `007`, `1.10` and `1e5` are names, and so is `1.000`, which may be a thousand.
pub(crate) fn integer(word: &str) -> Option<i64> {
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

/// Whether `word` spells any number, whole or not.
pub(super) fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok()
}

/// Only where a float is exact.
fn whole_float(word: &str) -> Option<i64> {
    let value: f64 = word.parse().ok()?;
    (value.fract() == 0.0 && value.abs() < 2f64.powi(53)).then_some(value as i64)
}

pub(super) fn weight(word: &str) -> Option<i64> {
    let exponent = || whole_float(word).filter(|_| word.contains(['e', 'E']));
    word.parse().ok().or_else(|| integer(word)).or_else(exponent).filter(|&weight| weight >= 0)
}

/// Whether `word` is a size as `du -h` prints it, such as `4.0K`.
pub(super) fn has_unit(word: &str) -> bool {
    let unit = word.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | ','));
    let prefix = unit.trim_end_matches('B').trim_end_matches('i');
    unit.len() < word.len() && matches!(prefix, "k" | "K" | "M" | "G" | "T" | "P")
}

/// How programming languages spell a missing value.
pub(super) fn is_null(word: &str) -> bool {
    is_any(word, &["null", "none", "nil", "nan", "nullptr", "undefined", "#"])
}

/// How tables do, too.
pub(super) fn is_blank(word: &str) -> bool {
    is_null(word)
        || is_any(word, &["", "na", "n/a", "#n/a", "<na>", "\\n", "(null)", "false", "-", "–", "—"])
}

pub(super) fn is_any(word: &str, spellings: &[&str]) -> bool {
    spellings.iter().any(|spelling| word.eq_ignore_ascii_case(spelling))
}

/// A header or key without its case and punctuation: `Parent ID` is `parent_id` is `parentId`.
pub(super) fn key(name: &str) -> impl Iterator<Item = char> {
    name.chars().take(200).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

pub(super) fn same_key(a: &str, b: &str) -> bool {
    a == b || (key(a).eq(key(b)) && key(a).next().is_some())
}
