//! Flat lists of a binary tree's values: LeetCode's level order, and heap arrays.

use crate::error::{Reason, quote};
use crate::formats::build::{Array, Draft, Entry, Pieces, Side};
use crate::formats::syntax::{Value, literal::COMMAS};
use crate::formats::text::number;
use crate::formats::{Format, Input, Parsed, Result};

/// Reads the first `count` values of `list`.
pub(super) fn read<'a>(mut draft: Draft<'a>, list: Value<'a>, count: usize) -> Result<Parsed> {
    let (input, mut census) = (draft.input, Census::default());
    let heap = input.wants(Format::Heap);
    // Whatever has two child slots, in order: the nodes, and in a heap the gaps too.
    let mut slots = Vec::new();
    let (mut first_slot, mut separator, mut end) = (0, None, list.at());
    for (index, (key, value)) in list.entries().take(count).enumerate() {
        input.spend(8)?;
        if let Some(key) = key.filter(|_| index > 0) {
            return Err(key.unexpected(input, "a value without a key"));
        }
        let before = &input.text[end..value.at()];
        check_separator(input, before, value, (index > 0).then_some(&mut separator))?;
        end = value.span().end;
        let source = value.source();
        let name = if input.is_given_name(source) { source.into() } else { value.name(input)? };
        let is_gap = matches!(&*name, "" | "null" | "#")
            || input.is_given_null(&name)
            || (input.options.null.is_empty() && source == "N");
        if is_gap {
            draft.took_for_null(source, value.at());
        }
        census.count(value, is_gap);
        // A heap that counts from 1 leaves its first slot empty.
        if heap && is_gap && index == 0 {
            first_slot = 1;
            continue;
        }
        let slot = index - first_slot;
        let parent = slot.checked_sub(1).and_then(|slot| *slots.get(slot / 2)?);
        if !is_gap && slot > 0 && parent.is_none() {
            let advice = if heap { "" } else { "; if gaps have child slots, pass --format heap" };
            let message = format!("{} has no parent{advice}", quote(source));
            return Err(input.error(Reason::InvalidLevelOrder, value.at(), message));
        } else if !is_gap {
            let side = parent.map(|_| if slot % 2 == 1 { Side::Left } else { Side::Right });
            let node = draft.add(name, value.at(), parent)?;
            draft.nodes[node].side = side;
            input.push(&mut slots, Some(node))?;
        } else if heap {
            input.push(&mut slots, None)?;
        }
    }
    if input.options.format.is_none() {
        let others = other_readings(input, &draft.nodes, list)?;
        draft.notes.extend(others.iter().map(|other| format!("this may instead be {other}")));
    }
    draft.notes.extend(census.check(input)?);
    let mut parsed = draft.finish(if heap { Format::Heap } else { Format::LevelOrder })?;
    if !census.has_names && !parsed.labels.is_empty() {
        parsed.notes.push("some values repeat, so they are names and not ids".into());
    }
    Ok(parsed)
}

/// What else the list may be, each with what to do then. Refuses it where that is as likely.
fn other_readings(input: &Input, nodes: &[Entry], list: Value) -> Result<Vec<&'static str>> {
    let has_no_gaps = nodes.len() == list.len();
    if has_no_gaps && is_marked_as_parents(nodes) {
        let message = "this may be an array of parents or a level order: \
                       pass --format parents or --format level-order";
        return Err(input.ambiguous(list.at(), message));
    }
    // A key such as `root =` or `levelOrder` says what the list is.
    let is_alone = list.source().trim().len() == input.body().len();
    let is_parents = has_no_gaps && is_tree_of_parents(input, nodes)?;
    let is_heap = is_alone && is_other_as_heap(input, nodes)?;
    let is_preorder = is_alone && is_other_as_preorder(input, nodes, list)?;
    let is_paths = 2 * nodes.iter().filter(|node| node.name.contains('/')).count() > nodes.len();
    let others = [
        (is_parents, "an array of parents: pass --format parents"),
        (is_heap, "a heap array: pass --format heap"),
        (is_preorder, "a preorder listing: that is not read, so save it as nested JSON"),
        (is_paths, "a list of paths: put each on a line of its own, as `jq -r '.[]'` does"),
    ];
    Ok(others.into_iter().filter_map(|(fits, other)| fits.then_some(other)).collect())
}

/// `[-1,0,0,1]` or `[0,1,1,2]`: the mark of a root, then positions in the list.
fn is_marked_as_parents(nodes: &[Entry]) -> bool {
    let values = || nodes.iter().map(|node| number::integer(&node.name));
    let has_siblings = || values().zip(values().skip(1)).any(|(a, b)| a == b);
    let first = match values().next().flatten() {
        Some(-1) if nodes.len() > 2 => 0,
        Some(0) if has_siblings() => 1,
        _ => return false,
    };
    let positions = first..first + nodes.len() as i64;
    values().skip(1).all(|value| value.is_some_and(|value| positions.contains(&value)))
}

fn is_tree_of_parents(input: &Input, nodes: &[Entry]) -> Result<bool> {
    let mut array = Array::default();
    for entry in nodes {
        if !array.push(input, &entry.name, entry.at())? {
            return Ok(false);
        }
    }
    Ok(nodes.len() > 2 && array.is_tree(input, &mut Pieces::default())?)
}

/// Whether the list is also a tree, and another one, if its gaps have child slots too.
fn is_other_as_heap(input: &Input, nodes: &[Entry]) -> Result<bool> {
    let slot = |entry: &Entry| {
        let is_right = entry.side == Some(Side::Right);
        entry.parent().map_or(0, |parent| 2 * parent + 1 + usize::from(is_right))
    };
    let mut is_other = false;
    for parent in nodes.iter().filter_map(Entry::parent) {
        input.spend(1)?;
        // In a heap, the parent is whatever lies in the slot that has the parent's number.
        if slot(&nodes[parent]) != parent {
            if nodes.binary_search_by_key(&parent, slot).is_err() {
                return Ok(false);
            }
            is_other = true;
        }
    }
    Ok(is_other)
}

/// Whether the list has every gap, and would give some node another parent if read depth first.
fn is_other_as_preorder(input: &Input, nodes: &[Entry], list: Value) -> Result<bool> {
    if list.len() != 2 * nodes.len() + 1 {
        return Ok(false);
    }
    // The parent of each slot that is still to be filled, the next one last.
    let (mut slots, mut nodes) = (vec![None], nodes.iter().enumerate().peekable());
    for value in list.items() {
        let parent = slots.pop().flatten();
        if let Some((node, entry)) = nodes.next_if(|(_, entry)| entry.at() == value.at()) {
            if entry.parent() != parent {
                return Ok(true);
            }
            (0..2).try_for_each(|_| input.push(&mut slots, Some(node)))?;
        }
    }
    Ok(false)
}

/// A lost or doubled comma would shift every later value to another parent, and `1,2;1,3` is edges.
/// `usual` is the list's first separator, and is absent for its first value.
fn check_separator(
    input: &Input,
    before: &str,
    value: Value,
    usual: Option<&mut Option<&str>>,
) -> Result<()> {
    let mut marks = before.chars().take_while(|&c| c != '/').filter(|c| COMMAS.contains(c));
    let found = match (marks.next(), marks.next()) {
        (None, _) if usual.is_none() || before.contains('\n') => return Ok(()),
        (None, _) => "a space",
        (Some(';'), None) if usual.is_some() => "a semicolon",
        (_, None) if usual.is_some() => "a comma",
        _ => return Err(input.unreadable(value.at(), "a value is missing: write null for a gap")),
    };
    match usual.map(|usual| *usual.get_or_insert(found)) {
        Some(usual) if usual != found => {
            Err(input.unreadable(value.at(), format!("expected {usual} here, as in the rest")))
        }
        _ => Ok(()),
    }
}

/// What the values are like, which shows a typo, or a gap that passes for a node.
#[derive(Default)]
struct Census<'a> {
    has_nulls: bool,
    has_numbers: bool,
    has_names: bool,
    /// The first bare value that is no integer, and the first that is no word either.
    word: Option<Value<'a>>,
    oddity: Option<Value<'a>>,
    /// The first two uses of `-1`, of `0` and of `N`.
    suspects: [[Option<Value<'a>>; 2]; 3],
}

impl<'a> Census<'a> {
    fn count(&mut self, value: Value<'a>, is_gap: bool) {
        let (source, number) = (value.source(), number::integer(value.source()));
        let suspect = [number == Some(-1), number == Some(0), source == "N"];
        if let Some(suspect) = suspect.iter().position(|&it| it) {
            let uses = &mut self.suspects[suspect];
            uses[usize::from(uses[0].is_some())].get_or_insert(value);
        }
        if is_gap {
            self.has_nulls |= value.is_null();
        } else if number.is_some() {
            self.has_numbers = true;
        } else {
            self.has_names |= number::integer(&value.text()).is_none();
            let is_word = source.starts_with(char::is_alphabetic) && !source.contains(['>', '|']);
            if !value.is_quoted() {
                if is_word { &mut self.word } else { &mut self.oddity }.get_or_insert(value);
            }
        }
    }

    /// Returns a note.
    fn check(&self, input: &Input) -> Result<Option<String>> {
        // Bare values are all integers or all words, so that a typo or numpy's `...` is no node.
        if let Some(odd) = self.oddity.or(self.word.filter(|_| self.has_numbers)) {
            return Err(odd.unexpected(input, "a 64-bit integer, null or a name in quotes"));
        }
        // Some write -1 or 0 for a gap, and among letters `N` may be a node.
        let [[minus_one, minus_one_again], [_, zero_again], [n, n_again]] = self.suspects;
        let doubt = (minus_one_again.or(zero_again.filter(|_| !self.has_nulls)))
            .or(n.filter(|_| n_again.is_none() && self.has_names));
        let note = "-1 is read as a node; --null -1 makes it a gap";
        match doubt {
            _ if !input.options.null.is_empty() => Ok(None),
            Some(doubt) => Err(doubt.gap_or_node(input)),
            None => Ok(minus_one.filter(|_| !self.has_nulls).map(|_| note.into())),
        }
    }
}
