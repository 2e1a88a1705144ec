//! The types and functions that a file defines, and what each of them is inside.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::tokens::{Syntax, Token, is_word, tokens};

const MAX_DEPTH: usize = 256;
/// The most parts in a qualified name, or tokens between a function's name, parameters and body.
const NEAR: usize = 16;
const TYPE_KEYWORDS: [&str; 6] = ["class", "struct", "interface", "enum", "impl", "trait"];
const NAMESPACE_KEYWORDS: [&str; 2] = ["namespace", "mod"];
/// These stand before brackets as a function's name does.
const NOT_NAMES: [&str; 7] = ["if", "for", "while", "switch", "catch", "function", "func"];

/// A class, an object or a namespace, by its name.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub(super) name: &'a str,
    pub(super) is_namespace: bool,
}

/// Ranges are of the outline's tokens.
pub(super) struct Type<'a> {
    pub(super) name: &'a str,
    /// Those that it is inside, outermost first, and then itself.
    pub(super) path: Vec<Owner<'a>>,
    pub(super) header: Range<usize>,
    pub(super) body: Range<usize>,
}

#[derive(Clone)]
pub(super) struct Function<'a> {
    pub(super) name: &'a str,
    /// Outermost first.
    pub(super) owners: Vec<Owner<'a>>,
    /// Without `self`. Absent where the name is given a value that may or may not be a function.
    pub(super) parameters: Option<Vec<Range<usize>>>,
    pub(super) takes_self: bool,
    /// It is inside another function, where nothing else can call it.
    pub(super) is_local: bool,
    /// It is left for others to write, as in an abstract class.
    pub(super) is_stub: bool,
}

pub(super) struct Call<'a> {
    pub(super) name: &'a str,
    /// The header of the outermost function that makes it.
    pub(super) caller: Range<usize>,
}

pub(super) struct Outline<'a> {
    pub(super) source: &'a str,
    pub(super) syntax: Syntax,
    pub(super) tokens: Vec<Token<'a>>,
    /// For each bracket, the place of its partner.
    partners: Vec<usize>,
    pub(super) types: Vec<Type<'a>>,
    pub(super) functions: Vec<Function<'a>>,
    pub(super) calls: Vec<Call<'a>>,
}

/// What a pair of brackets holds.
enum Scope<'a> {
    Members(Owner<'a>),
    /// The body of a function, with its header.
    Code(Range<usize>),
    Other,
}

impl<'a> Outline<'a> {
    pub(super) fn new(source: &'a str, syntax: Syntax) -> Result<Self> {
        let tokens = tokens(source, syntax);
        let partners = partners(&tokens)?;
        let (types, functions, calls) = Default::default();
        let mut outline = Self { source, syntax, tokens, partners, types, functions, calls };
        outline.read();
        Ok(outline)
    }

    /// The token at a place, or nothing beyond either end.
    pub(super) fn at(&self, place: usize) -> &'a str {
        self.tokens.get(place).map_or("", |token| token.text)
    }

    pub(super) fn before(&self, place: usize) -> &'a str {
        place.checked_sub(1).map_or("", |place| self.at(place))
    }

    /// The source from the first of these tokens to the last.
    pub(super) fn text(&self, range: Range<usize>) -> &'a str {
        match &self.tokens[range] {
            [] => "",
            [only] => only.text,
            [first, .., last] => self.source.get(first.start..last.end()).unwrap_or_default(),
        }
    }

    pub(super) fn has(&self, range: Range<usize>, text: &str) -> bool {
        self.tokens[range].iter().any(|token| token.text == text)
    }

    pub(super) fn places_of(&self, text: &str) -> impl Iterator<Item = usize> {
        (0..self.tokens.len()).filter(move |&place| self.at(place) == text)
    }

    pub(super) fn mentions(&self, text: &str) -> bool {
        self.places_of(text).next().is_some()
    }

    pub(super) fn find_type(&self, name: &str) -> Option<&Type<'a>> {
        self.types.iter().find(|it| it.name == name)
    }

    /// The places in a range that are outside all its brackets.
    pub(super) fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |&place: &usize| Some(place.max(*self.partners.get(place)?) + 1);
        std::iter::successors(Some(range.start), next).take_while(move |&place| place < range.end)
    }

    /// Where a name such as `a.b.c` or `a::b::c` starts, given its last word.
    pub(super) fn path_start(&self, last: usize) -> usize {
        let mut start = last;
        while matches!(self.before(start), "." | "::")
            && is_word(self.before(start - 1))
            && last - start < NEAR
        {
            start -= 2;
        }
        start
    }

    fn read(&mut self) {
        // Each with the start of the statement in which it opened.
        let mut scopes: Vec<(Scope, usize)> = Vec::new();
        let mut statement = 0;
        for place in 0..self.tokens.len() {
            match self.at(place) {
                "(" | "[" => {
                    scopes.push((Scope::Other, statement));
                    statement = place + 1;
                }
                ")" | "]" => statement = scopes.pop().map_or(place + 1, |(_, start)| start),
                "{" => {
                    let header = statement..place;
                    scopes.push((self.scope(header.clone()), place + 1));
                    if let Some((Scope::Members(Owner { name, is_namespace: false }), _)) =
                        scopes.last()
                    {
                        let body = place + 1..self.partners[place];
                        self.types.push(Type { name, path: owners(&scopes), header, body });
                    }
                    statement = place + 1;
                }
                "}" => {
                    scopes.pop();
                    statement = place + 1;
                }
                ";" => statement = place + 1,
                word if is_word(word) && !NOT_NAMES.contains(&word) => self.note(place, &scopes),
                _ => {}
            }
        }
    }

    /// Records the definition or the call that a word may be.
    fn note(&mut self, place: usize, scopes: &[(Scope<'a>, usize)]) {
        let name = self.at(place);
        let caller = scopes.iter().find_map(|(scope, _)| match scope {
            Scope::Code(header) => Some(header.clone()),
            _ => None,
        });
        let mut is_stub = false;
        let mut parameters = if self.is_assigned(place) {
            self.assigned_parameters(place + 2)
        } else if let Some(bracket) = self.declared_bracket(place) {
            is_stub = self.is_stub(bracket);
            Some(self.parameters(bracket))
        } else {
            // Outside a function, C++ and Java write a prototype as they do a call.
            if self.at(place + 1) == "(" && (caller.is_some() || self.syntax.is_dynamic) {
                self.calls.push(Call { name, caller: caller.unwrap_or_default() });
            }
            return;
        };
        let is_self =
            |it: &Range<usize>| self.has(it.clone(), "self") || self.at(it.start) == "cls";
        let takes_self = parameters.iter().flatten().next().is_some_and(is_self);
        if takes_self && let Some(parameters) = &mut parameters {
            parameters.remove(0);
        }
        let mut owners = owners(scopes);
        owners.extend(self.qualifiers(place).map(|name| Owner { name, is_namespace: false }));
        let is_local = caller.is_some();
        self.functions.push(Function { name, owners, parameters, takes_self, is_local, is_stub });
    }

    /// `f = ...`, or `f: ...` in a JavaScript object.
    fn is_assigned(&self, name: usize) -> bool {
        let next = self.at(name + 1);
        self.syntax.is_dynamic && (next == "=" || (next == ":" && !self.syntax.is_indented))
    }

    /// The parameters of `function (a, b)`, `function f(a, b)`, `(a, b) =>` or `a =>`.
    fn assigned_parameters(&self, value: usize) -> Option<Vec<Range<usize>>> {
        match [self.at(value), self.at(value + 1), self.at(value + 2)] {
            ["function", "(", _] => Some(self.parameters(value + 1)),
            ["function", _, "("] => Some(self.parameters(value + 2)),
            ["(", ..] if self.at(self.partners[value] + 1) == "=>" => Some(self.parameters(value)),
            [_, "=>", _] => Some(Vec::from_iter(std::iter::once(value..value + 1))),
            _ => None,
        }
    }

    /// The bracket before the parameters, if a function is being defined under this name.
    fn declared_bracket(&self, name: usize) -> Option<usize> {
        if let Some(keyword) = self.syntax.function_keyword {
            if self.before(name) != keyword && self.receiver(name).is_none() {
                return None;
            }
            return (name + 1..name + NEAR).find(|&place| self.at(place) == "(");
        }
        if self.at(name + 1) != "(" || matches!(self.before(name), "." | "new") {
            return None;
        }
        // Such as `const`, `-> bool` and `throws A, B`.
        let is_modifier =
            |text: &str| !self.syntax.is_dynamic && (is_word(text) || "-> * , .".contains(text));
        let end = self.partners[name + 1];
        let next = (end + 1..end + NEAR).map(|it| self.at(it)).find(|text| !is_modifier(text));
        (next == Some("{")).then_some(name + 1)
    }

    /// Whether the parameters are followed by no body, or by one such as `pass`, `...` or `raise`.
    fn is_stub(&self, bracket: usize) -> bool {
        let rest = (1..2 * NEAR).map(|step| self.at(self.partners[bracket] + step));
        let mut body = rest.skip_while(|&text| !matches!(text, "{" | ":" | ";"));
        let is_code = |&text: &&str| !text.starts_with(['{', ';', '"', '\'']);
        body.next() == Some(";")
            || matches!(body.find(is_code), Some("pass" | "." | "raise" | "throw"))
    }

    /// The `T` in Go's `func (t *T) f(`.
    fn receiver(&self, name: usize) -> Option<&'a str> {
        let is_method = self.before(name) == ")"
            && self.before(self.partners[name - 1]) == "func"
            && self.at(name + 1) == "(";
        is_method.then(|| self.before(name - 1))
    }

    /// The owners that a definition names itself, as in `A::f` and `A.prototype.f`.
    fn qualifiers(&self, name: usize) -> impl Iterator<Item = &'a str> {
        let path = (self.path_start(name)..name).step_by(2).map(|place| self.at(place));
        path.filter(|&word| word != "prototype").chain(self.receiver(name))
    }

    fn parameters(&self, bracket: usize) -> Vec<Range<usize>> {
        let inside = bracket + 1..self.partners[bracket];
        let commas = self.outermost(inside.clone()).filter(|&place| self.at(place) == ",");
        let mut parameters = Vec::new();
        let mut start = inside.start;
        for end in commas.chain([inside.end]) {
            if start < end {
                parameters.push(start..end);
            }
            start = end + 1;
        }
        parameters
    }

    /// What the braces after a header hold.
    fn scope(&self, header: Range<usize>) -> Scope<'a> {
        let members = |name| Scope::Members(Owner { name, is_namespace: false });
        if self.syntax.is_indented {
            return match self.at(header.start) {
                "class" => members(self.at(header.start + 1)),
                "def" | "async" => Scope::Code(header),
                _ => Scope::Other,
            };
        }
        let last = header.end.saturating_sub(1);
        let assigned = |word: usize| members(self.text(self.path_start(word)..word + 1));
        match self.tokens[header.clone()] {
            // An object, as in `a.b = {`, and a class, as in `A = class {`.
            [.., _, _] if self.is_assigned(last - 1) => return assigned(last - 1),
            [.., _, _, _] if self.at(last) == "class" && self.is_assigned(last - 2) => {
                return assigned(last - 2);
            }
            // Go's `type T struct {`.
            [.., name, keyword] if keyword.text == "struct" => return members(name.text),
            _ => {}
        }
        match self.declared_owner(header.clone()) {
            Some(owner) => Scope::Members(owner),
            None if self.has(header.clone(), "(") || self.at(last) == "=>" => Scope::Code(header),
            None => Scope::Other,
        }
    }

    /// The `A` in `class A extends B`, `impl B for A` or `namespace A`.
    fn declared_owner(&self, header: Range<usize>) -> Option<Owner<'a>> {
        // A keyword before a bracket is part of a function's header, as in `struct A *f()`.
        let mut tail = header.clone().rev().take_while(|&place| self.at(place) != ")");
        let keyword = tail.find(|&place| {
            let word = self.at(place);
            let is_keyword = TYPE_KEYWORDS.contains(&word) || NAMESPACE_KEYWORDS.contains(&word);
            is_keyword && is_word(self.at(place + 1)) && self.before(place) != "->"
        })?;
        let is_namespace = NAMESPACE_KEYWORDS.contains(&self.at(keyword));
        let name = match (keyword..header.end).find(|&place| self.at(place) == "for") {
            Some(place) => self.at(place + 1),
            None if is_namespace => self.text(keyword + 1..header.end),
            None => self.at(keyword + 1),
        };
        Some(Owner { name, is_namespace })
    }
}

fn owners<'a>(scopes: &[(Scope<'a>, usize)]) -> Vec<Owner<'a>> {
    let owner = |(scope, _): &(Scope<'a>, usize)| match scope {
        Scope::Members(owner) => Some(*owner),
        _ => None,
    };
    scopes.iter().filter_map(owner).take(NEAR).collect()
}

/// Any other token is its own partner. A bracket that is never closed holds all the rest.
fn partners(tokens: &[Token]) -> Result<Vec<usize>> {
    let mut partners = Vec::from_iter(0..tokens.len());
    let mut open = Vec::new();
    for (place, token) in tokens.iter().enumerate() {
        if matches!(token.text, "(" | "[" | "{") {
            ensure!(open.len() < MAX_DEPTH, "its brackets or blocks are over {MAX_DEPTH} deep");
            open.push(place);
            partners[place] = tokens.len();
        } else if matches!(token.text, ")" | "]" | "}")
            && let Some(opener) = open.pop()
        {
            (partners[opener], partners[place]) = (place, opener);
        }
    }
    Ok(partners)
}
