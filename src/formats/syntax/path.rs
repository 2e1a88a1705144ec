//! A path's parts, and the number that may stand before it.

use std::ops::Range;

use crate::formats::text::{line, number};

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
    let scheme = path
        .split_once("://")
        .filter(|(scheme, _)| scheme.bytes().all(|it| it.is_ascii_lowercase()));
    let start = scheme.map_or(0, |(scheme, _)| scheme.len() + "://".len());
    let parts = path[start..].split(separator).map(str::trim).filter(|part| !part.is_empty());
    parts.map(move |part| {
        let start = part.as_ptr().addr() - path.as_ptr().addr();
        start..start + part.len()
    })
}
