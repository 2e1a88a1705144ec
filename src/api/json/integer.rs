//! The integers that ProtoJSON may write with a point or an exponent.

/// The integer that a JSON value stands for, as a number or in a string.
///
/// It goes by the digits, as a float would round `1e-400` to 0. A number with a point or an exponent
/// is refused where it is so large that its writer may have rounded it.
pub(crate) fn from_json(value: &str) -> Option<i64> {
    if let Ok(integer) = value.parse() {
        return Some(integer);
    }
    match super::text(value) {
        Some(text) => from_text(&text),
        None => from_text(value).filter(|it| it.unsigned_abs() < 1 << f64::MANTISSA_DIGITS),
    }
}

/// The exact value of text such as `100`, `100.0` or `1e2`, if that is a 64-bit integer.
fn from_text(text: &str) -> Option<i64> {
    if let Ok(integer) = text.parse() {
        return Some(integer);
    }
    let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    if whole.is_empty() || fraction.is_empty() {
        return None;
    }
    let mut power = whole.len() as i64 + i64::from(exponent.parse::<i32>().ok()?);
    let mut value = 0_i64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = i64::from(digit.to_digit(10)?);
        power -= 1;
        if digit != 0 {
            // A negative power is a fraction.
            let unit = 10_i64.checked_pow(power.try_into().ok()?)?;
            value = value.checked_add(unit.checked_mul(sign * digit)?)?;
        }
    }
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_exactly_or_not_at_all() {
        for (text, value) in [
            ("1e2", 100),
            ("100.0", 100),
            ("100.000", 100),
            ("-1.25E+2", -125),
            ("1200e-2", 12),
            ("0.0e999", 0),
            ("9007199254740993.0", (1 << 53) + 1),
            ("9.223372036854775807e18", i64::MAX),
            ("-9223372036854775808.0", i64::MIN),
        ] {
            assert_eq!(from_text(text), Some(value), "{text}");
        }
        let others = "|-|1.5|1e-1|1.|.0|1e|e1| 1|1,0|0x1|NaN|--1.0|1e19|9223372036854775808.0";
        for text in others.split('|') {
            assert_eq!(from_text(text), None, "{text}");
        }
    }
}
