//! Flat lists of a binary tree's values: LeetCode's level order, and heap arrays.

use crate::error::{Reason, quote};
use crate::formats::build::{Array, Draft, Entry, Pieces, Side};
use crate::formats::syntax::{Value, literal::COMMAS};
use crate::formats::text::{number, word};
use crate::formats::{Format, Input, Parsed, Result};

/// Reads the first `count` values of `list`.
pub(crate) fn read<'a>(input: &'a Input<'a>, list: Value<'a>, count: usize) -> Result<Parsed> {
    let (mut draft, mut census) = (Draft::new(input), Census::default());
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
            let message = format!("{} has no parent", quote(source));
            let error = input.error(Reason::InvalidLevelOrder, value.at(), message);
            return Err(error.offering([("format", "heap")]));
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
        check_no_other_tree(input, &draft.nodes, list)?;
    }
    census.check(input)?;
    let mut parsed = draft.finish(if heap { Format::Heap } else { Format::LevelOrder })?;
    if !census.has_names && !parsed.labels.is_empty() {
        parsed.notes.push("some values repeat, so they are names and not ids".into());
    }
    Ok(parsed)
}

/// A list is a level order by definition, unless it plainly shows another tree and no key such as
/// `root =` says what it is.
fn check_no_other_tree(input: &Input, nodes: &[Entry], list: Value) -> Result<()> {
    let mut words = input.text[input.start..list.at()].rsplit(|c: char| !c.is_alphabetic());
    let is_trees = |key| word::is_any(key, &["root", "tree", "levelOrder", "order"]);
    let has_key = words.find(|it| !it.is_empty()).is_some_and(is_trees) || list.is_object();
    let is_bare = !list.source().starts_with(['[', '{', '(']);
    let message = if has_key || nodes.is_empty() {
        return Ok(());
    } else if nodes.len() == list.len() && are_parents(input, nodes)? {
        "this may be a level order or an array of parents"
    } else if is_bare && is_other_as_preorder(input, nodes, list)? {
        "this may be a level order or a preorder listing: save a preorder as nested JSON"
    } else if nodes[1..].iter().all(|node| node.name.contains('/')) && nodes.len() > 2 {
        "this may be a list of paths: put each on a line of its own, as `jq -r '.[]'` does"
    } else {
        return Ok(());
    };
    let error = input.ambiguous(list.at(), message).offering([("format", "parents")]);
    Err(error.offering([("format", "level-order")]))
}

/// Whether the values make a tree as parents, and either repeat or have a root's -1 first.
fn are_parents(input: &Input, nodes: &[Entry]) -> Result<bool> {
    let mut array = Array::default();
    for entry in nodes {
        if !array.push(input, &entry.name, entry.at())? {
            return Ok(false);
        }
    }
    if nodes.len() < 3 || !array.is_tree(input, &mut Pieces::default())? {
        return Ok(false);
    }
    let is_marked = array.cells[0].0.is_none();
    array.cells.sort_unstable();
    Ok(is_marked || !array.cells.is_sorted_by(|a, b| a.0 < b.0))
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

    fn check(&self, input: &Input) -> Result<()> {
        // Bare values are all integers or all words, so that a typo or numpy's `...` is no node.
        if let Some(odd) = self.oddity.or(self.word.filter(|_| self.has_numbers)) {
            return Err(odd.unexpected(input, "a 64-bit integer, null or a name in quotes"));
        }
        // Some write -1 or 0 for a gap, and among letters `N` may be a node.
        let [[_, minus_one_again], [_, zero_again], [n, n_again]] = self.suspects;
        let doubt = (minus_one_again.or(zero_again.filter(|_| !self.has_nulls)))
            .or(n.filter(|_| n_again.is_none() && self.has_names));
        let doubt = doubt.filter(|_| input.options.null.is_empty());
        doubt.map_or(Ok(()), |doubt| Err(doubt.gap_or_node(input)))
    }
}
