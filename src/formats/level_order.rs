//! Flat lists of a binary tree's values: LeetCode's level order, and heap arrays.

use super::{
    Format, Parsed,
    draft::{Draft, Entry, Side},
    input::Input,
    literal::{COMMAS, Value},
    word,
};
use crate::{
    Error,
    error::{Reason, quote},
};

pub(super) fn read<'a>(input: &'a Input<'a>, list: Value<'a>) -> Result<Parsed, Error> {
    check_separators(input, list)?;
    let mut draft = Draft::new(input);
    let heap = input.wants(Format::Heap);
    let mut values = list.items().peekable();
    // A heap that counts from 1 leaves its first slot empty.
    values.next_if(|&first| heap && is_gap(input, first));
    // Whatever has two child slots, in order: the nodes, and in a heap the gaps too.
    let mut parents = Vec::new();
    for (slot, value) in values.enumerate() {
        let parent = slot.checked_sub(1).and_then(|slot| *parents.get(slot / 2)?);
        if is_gap(input, value) {
            if heap {
                input.push(&mut parents, None)?;
            }
            continue;
        }
        if slot > 0 && parent.is_none() {
            let advice = if heap { "" } else { "; if gaps have child slots, pass --format heap" };
            let message = format!("{} has no parent{advice}", quote(value.source()));
            return Err(input.error(Reason::InvalidLevelOrder, value.at(), message));
        }
        let side = parent.map(|_| if slot % 2 == 1 { Side::Left } else { Side::Right });
        let node = draft.add(Entry { name: value.name(input)?, at: value.at(), parent, side })?;
        input.push(&mut parents, Some(node))?;
    }
    check_names(input, list)?;
    draft.notes.extend(doubt_gaps(input, list)?);
    let numbered = draft.nodes.iter().all(|node| word::integer(&node.name).is_some());
    let mut parsed = draft.finish(if heap { Format::Heap } else { Format::LevelOrder })?;
    if numbered && !parsed.labels.is_empty() {
        parsed.notes.push("some values repeat, so they are names and not ids".into());
    }
    Ok(parsed)
}

fn is_gap(input: &Input, value: Value) -> bool {
    let (text, null) = (value.text(), input.options.null);
    text.is_empty()
        || text == null
        || word::integer(null).is_some_and(|null| word::integer(&text) == Some(null))
        || (null.is_empty() && value.source() == "N")
        || matches!(&*text, "null" | "#")
}

/// A lost or doubled comma would shift every later value to another parent.
fn check_separators(input: &Input, list: Value) -> Result<(), Error> {
    if let Some(key) = list.entries().find_map(|(key, _)| key) {
        return Err(key.unexpected(input, "a value without a key"));
    }
    let pairs = list.items().zip(list.items().skip(1));
    let gaps = pairs.map(|(a, b)| (b, &input.text[a.span().end..b.at()]));
    let has_commas = gaps.clone().any(|(_, between)| between.contains(COMMAS));
    for (value, between) in gaps.filter(|(_, between)| !between.contains("//")) {
        match between.matches(COMMAS).count() {
            0 if has_commas && !between.contains('\n') => {
                return Err(value.unexpected(input, "a comma"));
            }
            0 | 1 => {}
            _ => {
                return Err(
                    input.unreadable(value.at(), "a value is missing: write null for a gap")
                );
            }
        }
    }
    match list.items().next().map(|first| (first.at(), &input.text[list.at()..first.at()])) {
        Some((at, before)) if before.contains(COMMAS) && !before.contains("//") => {
            Err(input.unreadable(at, "the first value is missing"))
        }
        _ => Ok(()),
    }
}

/// Bare values are all integers or all words, so that a typo or numpy's `...` is not a node.
fn check_names(input: &Input, list: Value) -> Result<(), Error> {
    let mut bare = list.items().filter(|&value| !value.is_quoted() && !is_gap(input, value));
    let is_integer = |value: &Value| word::integer(value.source()).is_some();
    let is_word = |value: &Value| {
        value.source().starts_with(char::is_alphabetic) && !value.source().contains(['>', '|'])
    };
    let numbered = bare.clone().any(|value| is_integer(&value));
    match bare.find(|value| if numbered { !is_integer(value) } else { !is_word(value) }) {
        Some(odd) => Err(odd.unexpected(input, "a 64-bit integer, null or a name in quotes")),
        None => Ok(()),
    }
}

/// Some write -1 or 0 for a gap, and among letters `N` may be a node. Returns a note.
fn doubt_gaps(input: &Input, list: Value) -> Result<Option<String>, Error> {
    if !input.options.null.is_empty() {
        return Ok(None);
    }
    let uses = |word| list.items().filter(move |value| word::integer(value.source()) == Some(word));
    let doubt = |value: Value| {
        let word = value.source();
        let message = format!(
            "{word} may be a gap or a node: pass --null {word} for a gap, or --null null for a node"
        );
        Err(input.ambiguous(value.at(), message))
    };
    let has_gaps = list.items().any(Value::is_null);
    if let Some(repeated) = uses(-1).nth(1).or_else(|| uses(0).nth(1).filter(|_| !has_gaps)) {
        return doubt(repeated);
    }
    let is_name = |value: Value| !is_gap(input, value) && word::integer(&value.text()).is_none();
    let mut letter_n = list.items().filter(|value| value.source() == "N");
    if let (Some(only), None) = (letter_n.next(), letter_n.next())
        && list.items().any(is_name)
    {
        return doubt(only);
    }
    let note = "-1 is read as a node; --null -1 makes it a gap";
    Ok(uses(-1).next().filter(|_| !has_gaps).map(|_| note.into()))
}
