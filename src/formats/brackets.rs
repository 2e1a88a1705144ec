//! Recognizes a tree in brackets, and tells Newick from the JSON and Python that `document` reads.

use super::{
    Format, Parsed,
    claim::Claim,
    document,
    input::Input,
    literal::{KEY_ENDS, is_type},
    newick, outline,
    sheet::Sheet,
    word,
};
use crate::Error;

pub(super) fn claim<'a>(input: &'a Input<'a>) -> Result<Option<Claim<'a>>, Error> {
    let body = input.body();
    let opens = body.starts_with(['[', '{', '(']);
    if !(opens || label(body).is_some()) || input.sample()?.iter().any(|it| outline::has_twig(it)) {
        return Ok(None);
    }
    let read = move || match input.options.format.is_none() && newick::begins(input)? {
        true => read_round(input),
        false => read_square(input),
    };
    // A path, an outline or a title may begin with a word in brackets.
    let (first, _) = body.split_once('\n').unwrap_or_default();
    let count = |marks: [char; 3]| first.matches(marks).count();
    let is_word = opens
        && !first.is_empty()
        && !first.contains([',', '{'])
        && count(['[', '{', '(']) == count([']', '}', ')'])
        && !body.ends_with([']', '}', ';']);
    Ok(Some(match is_word || outline::has_bullet(first) {
        true => {
            let reading = read();
            let holds = reading.as_ref().is_ok_and(|tree| tree.labels.is_empty());
            Claim::tried(input, "a tree in brackets", reading, holds)?
        }
        false => Claim::marked(read),
    }))
}

/// Without its semicolon, Newick may also be Python's tuples.
fn read_round<'a>(input: &'a Input<'a>) -> Result<Parsed, Error> {
    let newick = newick::read(input);
    let is_refused = newick.as_ref().is_err_and(|error| !input.is_misreading(error));
    if is_refused || input.text.contains(';') || input.text.contains("#H") {
        return newick;
    }
    match (input.attempt(read_square(input))?, newick) {
        (Some(tuples), Ok(_))
            if tuples.labels.is_empty() || tuples.format != Format::LevelOrder =>
        {
            let other = tuples.format.name();
            let message = format!(
                "this reads both as Newick and as {other}: pass --format newick or --format {other}"
            );
            Err(input.ambiguous(input.start, message))
        }
        (Some(tuples), Err(_)) => Ok(tuples),
        (_, newick) => newick,
    }
}

/// A table's title may be in brackets too.
fn read_square<'a>(input: &'a Input<'a>) -> Result<Parsed, Error> {
    let is_json = input.body().starts_with('{') || input.body().ends_with(['}', ']']);
    match document::read(input) {
        Err(error) if input.is_misreading(&error) && !is_json => {
            let table = Sheet::find(input)?.map(|sheet| sheet.read_lines(input));
            input.attempt(table.transpose())?.flatten().ok_or(error)
        }
        other => other,
    }
}

/// What introduces the first bracket, as in `Input: root[] = [`. A table with such a cell has
/// separators before it.
pub(super) fn label(body: &str) -> Option<&str> {
    let mut brackets =
        memchr::memchr2_iter(b'[', b'{', body.as_bytes()).map(|at| body.split_at(at));
    let (label, _) = brackets.find(|(_, list)| !list.starts_with("[]"))?;
    let lines_above = || label.trim_end().rsplit_once('\n').map_or("", |(above, _)| above);
    let is_label = label.lines().nth(6).is_none()
        && is_label(label)
        && !lines_above().contains([',', ';', '\t']);
    is_label.then_some(label)
}

/// Whether `text` may introduce a tree in brackets, as `Input: root =` does in any language.
pub(super) fn is_label(text: &str) -> bool {
    let label = text.trim_end_matches(|c: char| c.is_whitespace() || "\\`*(".contains(c));
    let is_heading = text.ends_with('\n') && label.chars().all(char::is_alphanumeric);
    label.is_empty() || label.ends_with(KEY_ENDS) || is_heading || is_type(label)
}

/// Whether a label says that a tree follows, and not just any list.
pub(super) fn introduces_tree(label: &str) -> bool {
    let key =
        label.rsplit(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty());
    let is_known = |key| {
        document::TREES
            .iter()
            .chain(&["input", "parent", "parents"])
            .any(|it| word::same_key(key, it))
    };
    label.contains('=') || label.trim_end_matches(' ').ends_with('\n') || key.is_some_and(is_known)
}
