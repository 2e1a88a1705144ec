//! Newick, as phylogenetics writes it: `((a:0.1,b:0.2)c,d)root;`. Lengths are checked and dropped.

use std::borrow::Cow;

use super::{Format, Parsed, draft::Draft, input::Input};
use crate::{Error, error::quote};

pub(super) fn read<'a>(input: &'a Input<'a>, start: usize) -> Result<Parsed, Error> {
    let mut cursor = Cursor { input, at: start };
    let mut draft = Draft::new(input);
    let mut parent = None;
    loop {
        let mut node = draft.add("".into(), cursor.at, parent)?;
        if cursor.eat('(')? {
            parent = Some(node);
            continue;
        }
        // A leaf's label, then that of each node whose bracket closes.
        loop {
            draft.nodes[node].name = cursor.label()?;
            parent = draft.nodes[node].parent();
            match parent {
                Some(_) if cursor.eat(',')? => break,
                Some(outer) if cursor.eat(')')? => node = outer,
                Some(_) => return Err(cursor.unexpected("a comma or a closing bracket")),
                None => {
                    cursor.eat(';')?;
                    cursor.skip_blanks()?;
                    return match cursor.rest() {
                        "" => draft.finish(Format::Newick),
                        _ => Err(cursor.unexpected("the end of the file's one tree")),
                    };
                }
            }
        }
    }
}

/// Whether the text opens a bracket after any `[comments]`.
pub(super) fn begins(input: &Input, start: usize) -> Result<bool, Error> {
    Ok(input.attempt(Cursor { input, at: start }.eat('('))? == Some(true))
}

struct Cursor<'a> {
    input: &'a Input<'a>,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        &self.input.text[self.at..]
    }

    fn skip_blanks(&mut self) -> Result<(), Error> {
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

    fn eat(&mut self, mark: char) -> Result<bool, Error> {
        self.skip_blanks()?;
        let found = self.rest().starts_with(mark);
        self.at += usize::from(found);
        Ok(found)
    }

    fn word(&mut self) -> Result<&'a str, Error> {
        self.skip_blanks()?;
        let rest = self.rest();
        let length = rest.find(['(', ')', '[', ']', ',', ':', ';', '\n']).unwrap_or(rest.len());
        self.at += length;
        Ok(rest[..length].trim_end())
    }

    /// A name, which may be empty, and any `:length` after it.
    fn label(&mut self) -> Result<Cow<'a, str>, Error> {
        self.skip_blanks()?;
        let name = match self.rest().chars().next() {
            Some(mark @ ('\'' | '"')) => {
                let unclosed = || self.input.unreadable(self.at, "this quote is never closed");
                let (name, length) =
                    super::delimited::unquote(self.rest(), mark).ok_or_else(unclosed)?;
                if let Cow::Owned(name) = &name {
                    self.input.meter.reserve(name.capacity() + 16)?;
                }
                self.at += length;
                name
            }
            _ => self.word()?.into(),
        };
        while self.eat(':')? {
            let (at, length) = (self.at, self.word()?);
            if !length.is_empty() && length.parse::<f64>().is_err() {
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
