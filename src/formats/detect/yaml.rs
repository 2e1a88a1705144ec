//! Tells YAML from an outline, and from a case's labels.

use super::label;
use crate::formats::{Input, text::line};

/// One line of YAML: how deep its text starts, whether it is an item, and any `key: value`.
struct YamlLine<'a> {
    indent: usize,
    is_item: bool,
    entry: Option<(&'a str, &'a str)>,
}

impl<'a> YamlLine<'a> {
    fn of(line: &'a str) -> Self {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        let item = text.strip_prefix('-').filter(|rest| rest.is_empty() || rest.starts_with(' '));
        let text = item.unwrap_or(text).split(" #").next().unwrap_or_default().trim();
        let opening = text.strip_suffix(':').or(text.is_empty().then_some("")).map(|key| (key, ""));
        Self { indent, is_item: item.is_some(), entry: text.split_once(": ").or(opening) }
    }

    /// Whether YAML lets `next` follow and be part of this line's value.
    fn opens(&self, next: &Self) -> bool {
        let Some((_, value)) = self.entry else { return false };
        let is_open = value.is_empty() || value.starts_with(['&', '!']);
        let is_deeper = next.indent > self.indent;
        match (next.is_item, next.entry) {
            (true, _) => is_open && (is_deeper || (!self.is_item && next.indent == self.indent)),
            (false, Some(_)) => is_deeper && (is_open || self.is_item),
            (false, None) => is_deeper && value.starts_with(['|', '>']),
        }
    }
}

/// Whether the text begins as only YAML does: with keys, one of which holds lines or a list.
pub(super) fn is_yaml(input: &Input, lines: &[&str]) -> bool {
    let is_content =
        |line: &&&str| line::remark(line).is_none() && !matches!(line.trim(), "---" | "...");
    let lines = Vec::from_iter(lines.iter().filter(is_content).map(|line| YamlLine::of(line)));
    let is_case = label::find(input.body()).is_some_and(label::introduces_tree);
    let is_prose = |line: &YamlLine| line.indent == 0 && !line.is_item && line.entry.is_none();
    if input.body().starts_with(['[', '{', '(']) || is_case || lines.iter().any(is_prose) {
        return false;
    }
    for (line, next) in lines.iter().zip(lines.iter().skip(1)) {
        let has_list = next.entry.is_some_and(|(_, value)| value.starts_with('['));
        if line.opens(next) || (line.entry.is_some() && has_list) {
            return true;
        } else if line.entry.is_none() || next.indent > line.indent {
            return false;
        }
    }
    false
}
