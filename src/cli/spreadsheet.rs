//! Keeps a spreadsheet from taking the text of a CSV cell for a formula.

use std::borrow::Cow;

/// A spreadsheet that expects semicolons ignores our quotes, and starts a new cell after each of these.
const BREAKS: [char; 4] = [';', '\t', '\r', '\n'];
const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Puts an apostrophe wherever a formula could start: `=1;@a` becomes `'=1;'@a`.
///
/// An apostrophe in such a place gets one too. So dropping one from the start of the cell, and one
/// after each break, always gives the text back.
pub(crate) fn as_text(text: &str) -> Cow<'_, str> {
    let is_number = || text.parse().is_ok_and(f64::is_finite) && text.starts_with('-');
    if !text.split(BREAKS).any(needs_apostrophe) || is_number() {
        return text.into();
    }
    let escape = |part| [if needs_apostrophe(part) { "'" } else { "" }, part];
    text.split_inclusive(BREAKS).flat_map(escape).collect()
}

fn needs_apostrophe(part: &str) -> bool {
    let visible = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
    part.starts_with('\'') || visible.starts_with(SIGNS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_starts_a_formula_and_the_text_comes_back() {
        let pieces = ["a", "1", " ", "'", "\"", ";", "\t", "\n", "=", "-", "+", "＠", "－"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String = (0..5).map(|_| *random.choice(&pieces).unwrap()).collect();
            let escaped = as_text(&text);
            let parts = || escaped.split_inclusive(BREAKS);
            let is_formula = |part: &str| part.trim_matches([' ', '"']).starts_with(SIGNS);
            assert!(!parts().any(is_formula) || text.parse::<i64>().is_ok(), "{escaped:?}");
            let undone: String = parts().map(|it| it.strip_prefix('\'').unwrap_or(it)).collect();
            assert_eq!(undone, text);
        }
        assert_eq!(as_text("-2.5"), "-2.5");
        assert_eq!(as_text("it's a-b; fine"), "it's a-b; fine");
    }
}
