//! Users' text, made safe to print.

use std::{borrow::Cow, fmt::Write};

/// Escapes what a terminal would obey rather than show. The escapes are also JSON's.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let is_command =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if !text.contains(is_command) {
        return text.into();
    }
    let mut escaped = String::new();
    for c in text.chars() {
        if is_command(c) {
            _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}
