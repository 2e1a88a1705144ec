//! Newick, as phylogenetics writes it: `((a:0.1,b:0.2)c,d)root;`. Lengths are checked and dropped.

use std::borrow::Cow;

use crate::formats::text::{line, number};
use crate::formats::{
    Format, Input, Parsed, Result, build::Draft, convert, syntax::cells::unquote,
};
use crate::{Error, error::quote, tree::HashSet};

pub(crate) fn read<'a>(input: &'a Input<'a>) -> Result<Parsed> {
    let (mut draft, mut start) = (Draft::new(input), input.start);
    let mut cursor = Cursor { input, at: input.start, hybrids: HashSet::default() };
    let wanted = input.options.tree_number;
    for number in 1.. {
        cursor.tree(&mut draft)?;
        let is_ended = cursor.eat(';')?;
        cursor.skip_blanks()?;
        let is_last = cursor.rest().is_empty();
        let has_next = is_ended && cursor.rest().starts_with('(');
        if !is_last && !has_next {
            return Err(cursor.unexpected("the end of the tree"));
        }
        match wanted {
            Some(wanted) if wanted == number => break,
            Some(_) if is_last => return Err(input.no_such_tree(number as usize)),
            Some(_) => {
                draft.clear();
                start = cursor.at;
            }
            None if is_last => break,
            None if draft.takes_forest() => {}
            None => {
                let error = input.unreadable(cursor.at, "a second tree begins here");
                return Err(error
                    .offering([("tree-number", "1")])
                    .offering([("tree-number", "2")]));
            }
        }
    }
    draft.tree_number = None;
    let mut parsed = draft.finish(Format::Newick)?;
    parsed.lines_read = line::count(&input.text[start..cursor.at]);
    Ok(parsed)
}

/// Whether the text opens a bracket after any `[comments]`.
pub(crate) fn begins<'a>(input: &'a Input<'a>) -> Result<bool> {
    let mut cursor = Cursor { input, at: input.start, hybrids: HashSet::default() };
    Ok(input.attempt(cursor.eat('('))? == Some(true))
}

struct Cursor<'a> {
    input: &'a Input<'a>,
    at: usize,
    /// The tags such as `#H1` in this tree so far.
    hybrids: HashSet<&'a str>,
}

impl<'a> Cursor<'a> {
    fn tree(&mut self, draft: &mut Draft<'a>) -> Result<()> {
        self.hybrids = HashSet::default();
        let mut parent = None;
        loop {
            let mut node = draft.add("".into(), self.at, parent)?;
            if self.eat('(')? {
                parent = Some(node);
                continue;
            }
            // A leaf's label, then that of each node whose bracket closes.
            loop {
                draft.rename(node, self.label()?)?;
                parent = draft.nodes[node].parent();
                match parent {
                    Some(_) if self.eat(',')? => break,
                    Some(outer) if self.eat(')')? => node = outer,
                    Some(_) => return Err(self.unexpected("a comma or a closing bracket")),
                    None => return Ok(()),
                }
            }
        }
    }

    /// Extended Newick writes a node with two parents twice, with the same tag.
    fn check_hybrid(&mut self, name: &'a str) -> Result<()> {
        let Some((_, tag)) = name.rsplit_once('#') else { return Ok(()) };
        let kind = tag.trim_end_matches(|c: char| c.is_ascii_digit());
        if kind.len() == tag.len() || !matches!(kind, "H" | "R" | "LGT") {
            return Ok(());
        }
        self.input.grow(self.hybrids.len(), 3 * size_of::<&str>())?;
        if self.hybrids.insert(tag) {
            return Ok(());
        }
        let hint = "that is no tree, but this keeps one parent of each node";
        let hint = format!("{hint}: {}", convert::NETWORK);
        Err(self.input.looks_like("a network in extended Newick", &hint))
    }

    fn rest(&self) -> &'a str {
        &self.input.text[self.at..]
    }

    fn skip_blanks(&mut self) -> Result<()> {
        loop {
            self.input.spend(1)?;
            self.at = self.input.text.len() - self.rest().trim_start().len();
            if !self.rest().starts_with('[') {
                return Ok(());
            }
            let unclosed = || self.input.unreadable(self.at, "this comment is never closed");
            self.at += self.rest().find(']').ok_or_else(unclosed)? + 1;
        }
    }

    fn eat(&mut self, mark: char) -> Result<bool> {
        self.skip_blanks()?;
        let found = self.rest().starts_with(mark);
        self.at += usize::from(found);
        Ok(found)
    }

    fn word(&mut self) -> Result<&'a str> {
        self.skip_blanks()?;
        let rest = self.rest();
        let length = rest.find(['(', ')', '[', ']', ',', ':', ';', '\n']).unwrap_or(rest.len());
        self.input.spend(length)?;
        self.at += length;
        Ok(rest[..length].trim_end())
    }

    /// A name, which may be empty, and any `:length` after it.
    fn label(&mut self) -> Result<Cow<'a, str>> {
        self.skip_blanks()?;
        let name = match self.rest().chars().next() {
            Some(mark @ ('\'' | '"')) => {
                let unclosed = || self.input.unreadable(self.at, "this quote is never closed");
                let (name, length) = unquote(self.rest(), mark).ok_or_else(unclosed)?;
                self.at += length;
                name
            }
            _ => {
                let name = self.word()?;
                self.check_hybrid(name)?;
                name.into()
            }
        };
        while self.eat(':')? {
            let (at, length) = (self.at, self.word()?);
            if !length.is_empty() && !number::is_number(length) {
                let message = format!("expected a branch length but found {}", quote(length));
                return Err(self.input.unreadable(at, message));
            }
        }
        Ok(name)
    }

    fn unexpected(&self, expected: &str) -> Error {
        let found = if self.rest().is_empty() { "the end".into() } else { quote(self.rest()) };
        self.input.unreadable(self.at, format!("expected {expected} but found {found}"))
    }
}
