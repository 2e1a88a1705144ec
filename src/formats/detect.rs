//! Picks the reader, from how the text begins.

use super::{
    Format, Parsed, delimited::Lines, document, edges, input::Input, newick, positional, sheet,
};
use crate::{Error, error::Reason};

pub(super) fn read<'a>(input: &'a Input<'a>) -> Result<Parsed, Error> {
    let (body, start) = (input.body(), input.start);
    if body.is_empty() {
        return Err(input.error(Reason::MissingTree, 0, "there is no tree: the text is empty"));
    }
    let parsed = match input.options.format {
        Some(Format::Newick) => newick::read(input, start),
        Some(Format::LevelOrder | Format::Heap | Format::Nested | Format::Proto) => {
            document::read(input, start)
        }
        Some(Format::Parents | Format::Paths | Format::Outline) => document::read(input, start),
        None if newick::begins(input, start)? => read_round_brackets(input, start),
        _ if body.starts_with(['[', '{', '(']) => read_brackets(input, start),
        _ => read_lines(input, start),
    }?;
    match input.options.format {
        Some(wanted) if wanted != parsed.format && parsed.format != Format::Proto => {
            let (wanted, found) = (wanted.name(), parsed.format.name());
            Err(input
                .unreadable(start, format!("--format is {wanted}, but the text reads as {found}")))
        }
        _ => Ok(parsed),
    }
}

/// Without its semicolon, Newick may also be Python's tuples.
fn read_round_brackets<'a>(input: &'a Input<'a>, start: usize) -> Result<Parsed, Error> {
    let newick = newick::read(input, start);
    let is_refused = newick.as_ref().is_err_and(|error| !input.is_misreading(error));
    if is_refused || input.text.contains(';') {
        return newick;
    }
    match (input.attempt(read_brackets(input, start))?, newick) {
        (Some(tuples), Ok(_))
            if tuples.labels.is_empty() || tuples.format != Format::LevelOrder =>
        {
            let other = tuples.format.name();
            let message = format!(
                "this reads both as Newick and as {other}: pass --format newick or --format {other}"
            );
            Err(input.ambiguous(start, message))
        }
        (Some(tuples), Err(_)) => Ok(tuples),
        (_, newick) => newick,
    }
}

/// A table's title may be in brackets too.
fn read_brackets<'a>(input: &'a Input<'a>, start: usize) -> Result<Parsed, Error> {
    let is_json =
        input.text[start..].starts_with('{') || input.text.trim_end().ends_with(['}', ']']);
    match document::read(input, start) {
        Err(error) if input.is_misreading(&error) && !is_json => {
            input.attempt(read_headed(input))?.flatten().ok_or(error)
        }
        other => other,
    }
}

fn read_headed<'a>(input: &'a Input<'a>) -> Result<Option<Parsed>, Error> {
    sheet::Sheet::find(input)?.map(|sheet| sheet.read_lines(input)).transpose()
}

fn read_lines<'a>(input: &'a Input<'a>, start: usize) -> Result<Parsed, Error> {
    let (body, format) = (input.text[start..].trim_end(), input.options.format);
    if has_label(body) {
        return read_brackets(input, start);
    }
    if let Some(parsed) = read_headed(input)? {
        return Ok(parsed);
    }
    // A bullet would pass for the node that all the others hang from.
    let is_item = |line: &str| {
        ["- ", "* ", "+ ", "• ", "├─", "└─"].iter().any(|mark| line.trim_start().starts_with(mark))
    };
    if format.is_none() && body.lines().take(sheet::SAMPLE).filter(|line| is_item(line)).count() > 1
    {
        let message = "outlines and YAML are not read: write an edge on each line, \
                       or pass --format edges if these marks are nodes";
        return Err(input.unreadable(start, message));
    }
    let is_one_line = !body.contains('\n');
    if is_one_line && let Some(rows) = edges::on_one_line(body, start) {
        return edges::read(input, rows, [0, 1]);
    }
    let is_one_edge = body.contains("->")
        || body.ends_with('}')
        || (start > 0 && body.split_whitespace().count() == 2);
    let is_flat = is_one_line && !is_one_edge && format.is_none();
    let Some(lines) = (if is_flat { None } else { Lines::bare(input)? }) else {
        return document::read(input, start);
    };
    let mut parsed = positional::read(input, lines.clone(), format)?;
    parsed.notes.extend(lines.doubt_comments());
    Ok(parsed)
}

/// As in `Input: root[] = [`. A table with such a cell has separators before it.
fn has_label(body: &str) -> bool {
    let mut brackets = body.match_indices(['[', '{']).map(|(at, _)| body.split_at(at));
    brackets.find(|(_, list)| !list.starts_with("[]")).is_some_and(|(label, _)| {
        let lines_above = label.trim_end().rsplit_once('\n').map_or("", |(above, _)| above);
        document::is_label(label)
            && !lines_above.contains([',', ';', '\t'])
            && label.lines().count() < 7
    })
}
