//! A path's parts, and the number that may stand before it.

use std::ops::Range;

use crate::formats::text::{line, number};

pub(crate) const SLASHES: [char; 2] = ['/', '\\'];

/// What precedes the first slash.
pub(crate) fn top(line: &str) -> &str {
    line.trim().split(SLASHES).next().unwrap_or_default()
}

/// As `My Docs/a` is, and `Files in /srv` is not.
pub(crate) fn is_nested(line: &str) -> bool {
    line.split_once(SLASHES).is_some_and(|(top, _)| !top.trim_start().ends_with(' '))
}

/// Whether a line among paths is none of them.
pub(crate) fn is_aside(line: &str) -> bool {
    line::is_sure_comment(line) || line::is_from_shell(line)
}

/// The size or the id that begins a line, the gap after it, and the rest.
pub(crate) fn split_number(line: &str) -> Option<[&str; 3]> {
    let line = line.trim_matches(line::is_padding);
    let (first, after) = line.split_at(line.find([' ', '\t'])?);
    let rest = after.strip_prefix(" - ").unwrap_or(after).trim_start();
    number::is_size(first).then_some([first, &after[..after.len() - rest.len()], rest])
}

/// Where the parts of `path` are, without the spaces around them. Empty ones are left out.
pub(crate) fn parts(path: &str, separator: &str) -> impl Iterator<Item = Range<usize>> {
    // A URL's scheme goes with its host.
    let scheme = path.bytes().take_while(u8::is_ascii_lowercase).count();
    let mut rest = Some(path[scheme..].strip_prefix("://").unwrap_or(path));
    let pieces = std::iter::from_fn(move || {
        let text = rest?;
        // A search for a string takes longer to set up than a part does to pass.
        let end = match *separator.as_bytes() {
            [] => None,
            [byte] => text.bytes().position(|other| other == byte),
            _ => text.find(separator),
        };
        rest = end.map(|end| &text[end + separator.len()..]);
        Some(&text[..end.unwrap_or(text.len())])
    });
    let parts = pieces.map(str::trim).filter(|part| !part.is_empty());
    parts.map(move |part| {
        let start = part.as_ptr().addr() - path.as_ptr().addr();
        start..start + part.len()
    })
}
