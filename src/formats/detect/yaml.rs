//! Tells YAML from an outline, and from a case's labels.

use super::{
    candidate::{Candidate, Evidence},
    label,
};
use crate::formats::{Input, convert, text::line};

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

pub(super) fn recognize<'a>(input: &Input, lines: &[&str]) -> Option<Candidate<'a>> {
    let is_content =
        |line: &&&str| line::remark(line).is_none() && !matches!(line.trim(), "---" | "...");
    let lines = lines.iter().filter(is_content).map(|line| YamlLine::of(line));
    if input.body().starts_with(['[', '{', '('])
        || lines.clone().take(3).all(|it| it.entry.is_none())
    {
        return None;
    }
    let lines = Vec::from_iter(lines);
    let pairs = || lines.iter().zip(&lines[1..]);
    let opened = pairs().filter(|(line, next)| line.opens(next)).count();
    // In an outline any line may have others under it. In YAML only a long string's does.
    let strays = pairs().filter(|(line, next)| next.indent > line.indent && !line.opens(next));
    let is_outline =
        strays.clone().any(|(line, next)| line.is_item && line.entry.is_none() && next.is_item)
            || strays.count() > opened;
    let is_flat_map = lines.len() > 1 && lines.iter().all(|line| line.entry.is_some());
    let is_case = label::find(input.body()).is_some_and(label::introduces_tree);
    let has_list = |line: &YamlLine| line.entry.is_some_and(|(_, value)| value.starts_with('['));
    let is_prose = |line: &YamlLine| line.indent == 0 && !line.is_item && line.entry.is_none();
    let is_children = |line: &YamlLine| line.entry.is_some_and(|(key, _)| key == "children");
    let lists = lines.iter().filter(|line| has_list(line));
    let holds_nodes = is_flat_map && (lists.clone().any(is_children) || lists.count() > 1);
    if is_case || is_outline || lines.iter().any(is_prose) || !(opened > 0 || holds_nodes) {
        return None;
    }
    let has_values =
        lines.iter().any(|line| line.entry.is_some_and(|(_, value)| !value.is_empty()));
    if has_values {
        return Some(Candidate::foreign(Evidence::Mark, "YAML", convert::YAML));
    }
    let hint = format!(
        "if each line is a node, pass --format outline, or else convert it with: {}",
        convert::YAML
    );
    Some(Candidate::new(Evidence::Mark, "YAML", hint))
}
