//! Recognizes a tree in brackets, and a level order that has lost them.

use super::document::{self, KEYS};
use super::{label, readings::Readings};
use crate::formats::read::newick;
use crate::formats::{Format, Input, Parsed, Result, syntax::outline, text::word};

/// Whether the text begins with a bracket, or with a label and a bracket. One word in brackets above
/// other lines, such as `[Draft]`, begins a path, an outline or a header instead.
pub(super) fn begin(input: &Input) -> Result<bool> {
    let (body, first) = (input.body(), input.sample()?.first().copied().unwrap_or_default());
    if !body.starts_with(['[', '{', '(']) {
        return Ok(label::find(body).is_some()
            && !outline::has_bullet(first)
            && !input.wants(Format::Paths));
    }
    let word = body[1..].split([']', '}', ')']).next().unwrap_or_default();
    let is_word =
        word.contains(char::is_alphabetic) && !word.contains([',', ':', '[', '{', '(', '\n', '&']);
    Ok(!is_word || !body.contains('\n') || body.ends_with(';'))
}

/// Without its semicolon, Newick may also be Python's tuples.
pub(super) fn read<'a>(input: &'a Input<'a>) -> Result<Parsed> {
    if input.options.format.is_some() || !newick::begins(input)? {
        return document::read(input);
    }
    let mut readings = Readings::new(input);
    readings.add(newick::read(input))?;
    if !input.text.contains(';') && !input.text.contains("#H") {
        readings.add(document::read(input))?;
    }
    readings.decide()
}

/// Tries a level order without brackets: on one line, after a key, or with a line for each level and
/// no value twice.
pub(super) fn try_bare(readings: &mut Readings) -> Result<()> {
    let (input, body) = (readings.input, readings.input.body());
    let key = body.split_once([':', '=']).map_or("", |(key, _)| key.trim_end());
    let is_one_line =
        !body.contains('\n') && !body.contains(['/', '\\', '>']) && !readings.has_tree();
    if input.options.format.is_some() || !input.options.path_separator.is_empty() {
        return Ok(());
    } else if is_one_line {
        return readings.add(document::read(input));
    } else if word::is_any(key, &KEYS) && (body.contains('=') || word::is_any(key, &["input"])) {
        return try_numbers(readings);
    }
    fn values(line: &str) -> impl Iterator<Item = &str> + Clone {
        line.split([' ', '\t', ',', ';']).filter(|value| !value.is_empty())
    }
    if input.sample()?.iter().all(|line| values(line).count() == 1 && !line.contains(['/', '\\'])) {
        readings.offer([("format", "level-order")]);
    }
    let (mut slots, mut is_cut) = (1, false);
    for line in input.lines(input.start..input.text.len()) {
        let values = values(line?);
        if is_cut || values.clone().count() > slots {
            return Ok(());
        }
        is_cut = values.clone().count() < slots;
        slots = 2 * values.filter(|&value| !word::is_null(value) && value != "N").count();
    }
    try_numbers(readings)
}

/// Several lines of words are hardly a level order.
fn try_numbers(readings: &mut Readings) -> Result<()> {
    let input = readings.input;
    match input.attempt(document::read(input))? {
        Some(tree) if tree.labels.is_empty() => readings.add(Ok(tree)),
        _ => Ok(()),
    }
}
