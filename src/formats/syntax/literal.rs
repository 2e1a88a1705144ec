//! Bracketed text: JSON, and its kin as Python prints it and LeetCode shows it.
//!
//! The whole text is a list without brackets. `[]`, `{}` and `()` all make lists, and an item may
//! have a key, ended by `:` or `=`. Tokens lie in one flat array, so depth costs no stack; that
//! and the looser syntax are why this is not `serde_json`.

use std::{borrow::Cow, ops::Range};

use crate::formats::text::{number, word};
use crate::formats::{Input, Result, large};
use crate::{Error, error::quote};

struct Token {
    start: u32,
    end: u32,
    /// The index of the token after this one and all that it holds.
    next: u32,
    kind: Kind,
    is_key: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Word,
    Quoted,
    List,
}

pub(crate) struct Literal<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

pub(crate) const COMMAS: [char; 3] = [',', ';', '，'];
pub(crate) const KEY_ENDS: [char; 3] = [':', '=', '：'];

impl<'a> Literal<'a> {
    /// Only the inside of a string ends before the text does.
    pub(crate) fn parse(input: &Input<'a>, span: Range<usize>) -> Result<Self> {
        let (text, mut at) = (&input.text[..span.end], span.start);
        let (start, end) = (at as u32, span.end as u32);
        let mut tokens = vec![Token { start, end, next: 0, kind: Kind::List, is_key: false }];
        // Until a list closes, its `next` holds the list around it.
        let mut open = 0;
        // Each number or row of a list that is the whole text is a node, unless flags choose among them.
        let options = &input.options;
        let is_all_nodes =
            text[at..].starts_with('[') && options.null.is_empty() && options.tree_number.is_none();
        let (mut nodes, is_in_string) = (0, text.len() < input.text.len());
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let (length, kind) = match first {
                ' ' | '\n' | '\t' => (rest.len() - rest.trim_ascii_start().len(), None),
                '[' | '{' | '(' => (1, Some(Kind::List)),
                ']' | '}' | ')' => {
                    let opener = text[tokens[open].start as usize..].chars().next();
                    let pair = (opener.filter(|_| open > 0), first);
                    if !matches!(pair, (Some('['), ']') | (Some('{'), '}') | (Some('('), ')')) {
                        return Err(input.unreadable(at, format!("this {first} closes nothing")));
                    }
                    let count = tokens.len() as u32;
                    let list = &mut tokens[open];
                    (open, list.next, list.end) = (list.next as usize, count, at as u32 + 1);
                    (1, None)
                }
                '"' | '\'' | '“' | '‘' => match quoted_length(rest, first) {
                    Some(length) => (length, Some(Kind::Quoted)),
                    None => return Err(input.unreadable(at, "this quote is never closed")),
                },
                '\\' if is_in_string && rest[1..].starts_with(['n', 'r', 't']) => (2, None),
                '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), None),
                _ if KEY_ENDS.contains(&first) => {
                    if let Some(key) = tokens.last_mut().filter(|last| last.kind != Kind::List) {
                        key.is_key = true;
                    }
                    (first.len_utf8(), None)
                }
                _ if ends_word(first) => (first.len_utf8(), None),
                _ => {
                    let (word, after) = rest.split_at(rest.find(ends_word).unwrap_or(rest.len()));
                    let is_type = is_type(word) && after.trim_start().starts_with(['{', '(']);
                    (word.len(), (!is_type).then_some(Kind::Word))
                }
            };
            if is_all_nodes && open == 1 && (first.is_ascii_digit() || kind == Some(Kind::List)) {
                // One row may be a header.
                input.check_rows(nodes)?;
                nodes += 1;
            }
            if let Some(kind) = kind {
                let (index, start, end) = (tokens.len(), at as u32, (at + length) as u32);
                let next = if kind == Kind::List {
                    std::mem::replace(&mut open, index)
                } else {
                    index + 1
                };
                let token = Token { start, end, next: next as u32, kind, is_key: false };
                large::push(input, &mut tokens, token, at)?;
            }
            input.spend(length)?;
            at += length;
        }
        if open > 0 {
            let message = "this bracket is never closed: is the text cut short?";
            return Err(input.unreadable(tokens[open].start as usize, message));
        }
        tokens[0].next = tokens.len() as u32;
        Ok(Self { text, tokens })
    }

    pub(crate) fn top(&self) -> Value<'_> {
        Value { literal: self, index: 0 }
    }
}

/// Whether `text` ends in a name that a program prints before a bracket: `array(`, `TreeNode{`.
pub(crate) fn is_type(text: &str) -> bool {
    text.ends_with("array") || text.ends_with("Node")
}

/// Backslashes and backticks are left over from Markdown.
#[inline]
fn ends_word(c: char) -> bool {
    !c.is_ascii_alphanumeric()
        && (c.is_whitespace()
            || matches!(c, '[' | ']' | '{' | '}' | '(' | ')' | '\\' | '`' | '\u{FEFF}')
            || COMMAS.contains(&c)
            || KEY_ENDS.contains(&c))
}

fn quoted_length(text: &str, opener: char) -> Option<usize> {
    let closer = match opener {
        '“' => '”',
        '‘' => '’',
        straight => straight,
    };
    let mut chars = text.char_indices().skip(1);
    loop {
        match chars.next()? {
            (_, '\n') => return None,
            (_, '\\') => _ = chars.next(),
            (at, c) if c == closer => return Some(at + c.len_utf8()),
            _ => {}
        }
    }
}

/// Escapes that JSON does not know stay as they are written.
fn unescaped(inside: &str) -> Cow<'_, str> {
    let json = format!("\"{}\"", inside.replace("\\'", "'"));
    serde_json::from_str(&json).map_or(inside.into(), |text: String| text.trim().to_owned().into())
}

#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    literal: &'a Literal<'a>,
    index: usize,
}

impl<'a> Value<'a> {
    fn token(self) -> &'a Token {
        &self.literal.tokens[self.index]
    }

    pub(crate) fn span(self) -> Range<usize> {
        self.token().start as usize..self.token().end as usize
    }

    pub(crate) fn at(self) -> usize {
        self.span().start
    }

    /// As written, with its quotes or brackets.
    #[inline]
    pub(crate) fn source(self) -> &'a str {
        &self.literal.text[self.span()]
    }

    /// What stands between its quotes or brackets.
    #[inline]
    pub(crate) fn inside(self) -> &'a str {
        let mut chars = self.source().chars();
        _ = (chars.next(), chars.next_back());
        chars.as_str()
    }

    pub(crate) fn is_list(self) -> bool {
        self.token().kind == Kind::List
    }

    pub(crate) fn has_braces(self) -> bool {
        self.is_list() && self.source().starts_with('{')
    }

    pub(crate) fn is_quoted(self) -> bool {
        self.token().kind == Kind::Quoted
    }

    pub(crate) fn is_null(self) -> bool {
        self.token().kind == Kind::Word && word::is_null(self.source())
    }

    pub(crate) fn is_empty_list(self) -> bool {
        self.is_list() && self.items().next().is_none()
    }

    /// Whether this is a list whose items have keys.
    pub(crate) fn is_object(self) -> bool {
        self.entries().next().is_some_and(|(key, _)| key.is_some())
    }

    pub(crate) fn entries(self) -> Entries<'a> {
        Entries { next: Self { index: self.index + 1, ..self }, end: self.token().next as usize }
    }

    /// As the only entry of a list.
    pub(crate) fn alone(self) -> Entries<'a> {
        Entries { next: self, end: self.token().next as usize }
    }

    pub(crate) fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.entries().map(|(_, item)| item)
    }

    pub(crate) fn len(self) -> usize {
        self.items().count()
    }

    /// The items that have keys, by the text of the key.
    pub(crate) fn fields(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> + Clone {
        self.entries().filter_map(|(key, item)| Some((key?.text(), item)))
    }

    /// Refuses an item that `fields` would pass over.
    pub(crate) fn check_keys(self, input: &Input) -> Result<()> {
        let stray = self.entries().find(|(key, _)| key.is_none());
        stray.map_or(Ok(()), |(_, item)| Err(item.unexpected(input, "a key")))
    }

    pub(crate) fn get(self, key: &str) -> Option<Self> {
        self.fields().find(|(name, _)| word::same_key(name, key)).map(|(_, item)| item)
    }

    /// Without quotes, escapes or padding. Empty for null.
    #[inline]
    pub(crate) fn text(self) -> Cow<'a, str> {
        let source = self.source();
        if !self.is_quoted() {
            return if self.is_null() { "" } else { source }.into();
        }
        let inside = self.inside();
        if inside.bytes().any(|byte| byte == b'\\') {
            unescaped(inside)
        } else {
            inside.trim().into()
        }
    }

    /// The text of a value that must name a node.
    pub(crate) fn name(self, input: &Input) -> Result<Cow<'a, str>> {
        if self.is_list() {
            Err(self.unexpected(input, "a number or a name"))
        } else {
            Ok(self.text())
        }
    }

    pub(crate) fn gap_or_node(self, input: &Input) -> Error {
        let word = number::integer(self.source()).map_or("N".into(), |number| number.to_string());
        input.node_or_none(self.at(), &word, "")
    }

    pub(crate) fn unexpected(self, input: &Input, expected: &str) -> Error {
        input.unreadable(
            self.at(),
            format!("expected {expected} but found {}", quote(self.source())),
        )
    }
}

/// Each item of a list with its key. Of two keys in a row, as in `Input: root =`, the last counts.
#[derive(Clone)]
pub(crate) struct Entries<'a> {
    next: Value<'a>,
    end: usize,
}

impl<'a> Iterator for Entries<'a> {
    type Item = (Option<Value<'a>>, Value<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let mut key = None;
        while self.next.index < self.end {
            let item = self.next;
            self.next.index = item.token().next as usize;
            if !item.token().is_key || self.next.index == self.end {
                return Some((key, item));
            }
            key = Some(item);
        }
        None
    }
}
