//! The words that introduce a tree in brackets: a case's label, or a wrapper's key.

use crate::formats::syntax::literal::{KEY_ENDS, is_type};
use crate::formats::text::word;

/// The keys under which a wrapper holds its tree. In node-link JSON, the links outrank the nodes.
pub(super) const TREES: [&str; 10] = [
    "tree",
    "root",
    "levelOrder",
    "edges",
    "links",
    "nodes",
    "columns",
    "respond",
    "open",
    "evaluate",
];

/// What introduces the first bracket, as `Input: root[] =` does. `None` where the bracket is in a
/// cell of a table, which the separators above it show.
pub(super) fn find(body: &str) -> Option<&str> {
    let start = &body.as_bytes()[..body.len().min(1 << 16)];
    let mut brackets = memchr::memchr2_iter(b'[', b'{', start).map(|at| body.split_at(at));
    let (label, _) = brackets.find(|(_, list)| !list.starts_with("[]"))?;
    let lines_above = || label.trim_end().rsplit_once('\n').map_or("", |(above, _)| above);
    let is_label = label.lines().nth(6).is_none()
        && is_label(label)
        && !lines_above().contains([',', ';', '\t']);
    is_label.then_some(label)
}

/// Whether `text` may introduce a tree in brackets, as `Input: root =` does in any language.
pub(super) fn is_label(text: &str) -> bool {
    let label = text.trim_end_matches(|c: char| c.is_whitespace() || "\\`*(".contains(c));
    let is_heading = text.ends_with('\n') && label.chars().all(char::is_alphanumeric);
    label.is_empty() || label.ends_with(KEY_ENDS) || is_heading || is_type(label)
}

/// Whether a label says that a tree follows, and not just any list.
pub(super) fn introduces_tree(label: &str) -> bool {
    let key =
        label.rsplit(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty());
    let is_known =
        |key| TREES.iter().chain(&["input", "parent", "parents"]).any(|it| word::same_key(key, it));
    label.contains('=') || label.trim_end_matches(' ').ends_with('\n') || key.is_some_and(is_known)
}
