//! Source text as words and punctuation, without comments. One lexer serves every language, since
//! it need only be good enough to find definitions: the toolchain judges the code.

/// What sets a language's text apart.
#[derive(Clone, Copy)]
pub(super) struct Syntax {
    /// Blocks are indented and comments start with `#`. Otherwise both are as in C.
    pub(super) is_indented: bool,
    /// Names have no declared types, and a function may be assigned to one.
    pub(super) is_dynamic: bool,
    /// The word that every definition of a function starts with.
    pub(super) function_keyword: Option<&'static str>,
}

impl Syntax {
    pub(super) const C: Self =
        Self { is_indented: false, is_dynamic: false, function_keyword: None };
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    /// Its place in the source, in bytes.
    pub(super) start: usize,
}

impl Token<'_> {
    pub(super) fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

const PAIRS: [&str; 4] = ["::", "==", "=>", "->"];
/// After these, a slash starts a JavaScript pattern and is no division.
const BEFORE_PATTERN: [&str; 10] = ["(", ",", "=", ":", "[", "!", "&", "|", "=>", "return"];

pub(super) fn is_word(text: &str) -> bool {
    text.starts_with(is_letter)
}

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// Indented blocks come out in braces, with a semicolon between statements.
pub(super) fn tokens(source: &str, syntax: Syntax) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut start = 0;
    while start < source.len() {
        let rest = &source[start..];
        if let Some(length) = blank_length(rest, syntax) {
            start += length;
            continue;
        }
        let previous = tokens.last().map_or("", |token| token.text);
        let text = &rest[..token_length(rest, previous, syntax)];
        tokens.push(Token { text, start });
        start += text.len();
    }
    if syntax.is_indented { with_braces(source, &tokens) } else { tokens }
}

/// The length of the space or the comment that `text` starts with.
fn blank_length(text: &str, syntax: Syntax) -> Option<usize> {
    if text.starts_with(if syntax.is_indented { "#" } else { "//" }) {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    if !syntax.is_indented && text.starts_with("/*") {
        return Some(text[2..].find("*/").map_or(text.len(), |inside| inside + 4));
    }
    // C++ that is switched off.
    if !syntax.is_indented && text.starts_with("#if 0") {
        return Some(text.find("\n#e").unwrap_or(text.len()));
    }
    text.chars().next().filter(|letter| letter.is_whitespace()).map(char::len_utf8)
}

fn token_length(text: &str, previous: &str, syntax: Syntax) -> usize {
    if let Some(quote) = opening_quote(text, previous, syntax) {
        return quoted_length(text, quote);
    }
    if is_word(text) {
        return text.find(|letter| !is_letter(letter)).unwrap_or(text.len());
    }
    if PAIRS.iter().any(|pair| text.starts_with(pair)) { 2 } else { text.ceil_char_boundary(1) }
}

fn opening_quote(text: &str, previous: &str, syntax: Syntax) -> Option<&'static str> {
    let quotes = ["\"\"\"", "'''", "\"", "`", "'", "/"];
    let quote = quotes.into_iter().find(|quote| text.starts_with(quote))?;
    let opens = match quote {
        // A lone one marks a lifetime in Rust, and groups digits in C++.
        "'" => syntax.is_dynamic || text.starts_with("'\\") || text.chars().nth(2) == Some('\''),
        "/" => syntax.is_dynamic && !syntax.is_indented && BEFORE_PATTERN.contains(&previous),
        _ => true,
    };
    opens.then_some(quote)
}

/// An ordinary string ends with its line at the latest, so that a stray quote hides little.
fn quoted_length(text: &str, quote: &str) -> usize {
    let spans_lines = quote.len() > 1 || quote == "`";
    let mut letters = text.char_indices().skip(quote.len());
    while let Some((place, letter)) = letters.next() {
        match letter {
            '\\' => _ = letters.next(),
            '\n' if !spans_lines => return place,
            _ if text[place..].starts_with(quote) => return place + quote.len(),
            _ => {}
        }
    }
    text.len()
}

fn with_braces<'a>(source: &str, tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut braced = Vec::new();
    let mut indents = vec![0];
    let mut open_brackets = 0_usize;
    let mut previous = Token { text: "", start: 0 };
    for &token in tokens {
        let mark = |text| Token { text, start: token.start };
        let continues = open_brackets > 0 || previous.text == "\\";
        if let Some((_, indent)) = source[previous.end()..token.start].rsplit_once('\n')
            && !continues
        {
            if indents.last() < Some(&indent.len()) {
                indents.push(indent.len());
                braced.push(mark("{"));
            } else {
                braced.push(mark(";"));
            }
            while indents.pop_if(|open| *open > indent.len()).is_some() {
                braced.push(mark("}"));
            }
        }
        match token.text {
            "(" | "[" | "{" => open_brackets += 1,
            ")" | "]" | "}" => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        braced.push(token);
        previous = token;
    }
    braced
}
