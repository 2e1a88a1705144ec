//! What one cell or token means: a header's name, or "nothing here".

/// How programming languages spell a missing value.
pub(crate) fn is_null(word: &str) -> bool {
    is_any(word, &["null", "none", "nil", "nan", "nullptr", "undefined", "#"])
}

/// How tables do, too.
pub(crate) fn is_blank(word: &str) -> bool {
    is_null(word)
        || is_any(word, &["", "na", "n/a", "#n/a", "<na>", "\\n", "(null)", "false", "-", "–", "—"])
}

/// Whether `word` may stand for a blank, also in brackets as a pivot table's `(blank)` does.
pub(crate) fn may_be_blank(word: &str) -> bool {
    let inside = word.trim_start_matches(['(', '<', '[']).trim_end_matches([')', '>', ']']);
    let is_bracketed = inside.len() < word.len();
    // A pivot table may well group its rows by `TRUE` and `FALSE`.
    (is_blank(inside) && !is_any(word, &["false"]))
        || (is_bracketed && is_any(inside, &["blank", "empty"]))
}

/// Whether a parent may be no node, as `N/A`, `(none)`, `TBD` and `No Manager` may.
pub(crate) fn is_placeholder(name: &str) -> bool {
    let words = ["no", "not", "tbd", "tba", "tbc", "unknown", "unassigned", "vacant", "?"];
    let first = &name[..name.bytes().position(|byte| byte == b' ').unwrap_or(name.len())];
    is_blank(name) || name.starts_with(['(', '<']) || is_any(first, &words)
}

/// Whether a word for a missing value is spelled as people and places are, and as no program prints it.
pub(crate) fn is_also_name(word: &str) -> bool {
    matches!(word, "Nan" | "Nil" | "Na")
}

pub(crate) fn is_any(word: &str, spellings: &[&str]) -> bool {
    spellings.iter().any(|spelling| word.eq_ignore_ascii_case(spelling))
}

/// A header or key without its case and punctuation: `Parent ID` is `parent_id` is `parentId`.
pub(crate) fn key(name: &str) -> impl Iterator<Item = char> {
    name.chars().take(200).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

#[inline]
pub(crate) fn same_key(a: &str, b: &str) -> bool {
    // JSON rows ask this for every field, and two keys mostly differ in their first letters.
    let differ = |(a, b): (u8, u8)| !a.eq_ignore_ascii_case(&b);
    let letters = a.bytes().zip(b.bytes());
    if letters
        .take_while(|(a, b)| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric())
        .take(200)
        .any(differ)
    {
        return false;
    }
    a == b || (key(a).eq(key(b)) && key(a).next().is_some())
}

/// Whether `name` can stand in quotes in a command that a message offers.
pub(crate) fn is_safe(name: &str) -> bool {
    (1..=40).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || " _-".contains(c))
}
