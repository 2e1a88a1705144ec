//! Outlines: drawn, with bullets, or only indented.

use std::ops::Range;

use super::readings::Readings;
use crate::formats::read::outline;
use crate::formats::syntax::outline::{Item, Style, has_bullet, has_number, has_trunk, has_twig};
use crate::formats::text::{line, line::is_padding, number};
use crate::formats::{Format, Input, Parsed, Result};

pub(super) fn is_drawn(input: &Input) -> Result<bool> {
    Ok(input.sample()?.iter().any(|line| has_twig(line)))
}

/// A dash may also be the first cell of a row, as in `-  4  1`.
pub(super) fn has_bullets(input: &Input) -> Result<bool> {
    let is_row = |line: &str| {
        let cells = line.split(['\t', '|']).flat_map(|it| it.split("  ")).map(str::trim);
        let mut cells = cells.filter(|cell| !cell.is_empty());
        cells.next().is_some_and(|first| first.chars().count() == 1) && cells.count() > 1
    };
    Ok(input.sample()?.iter().any(|line| has_bullet(line) && !is_row(line)))
}

/// Tries lines of which some are indented below the first.
pub(super) fn try_indents(readings: &mut Readings) -> Result<()> {
    let input = readings.input;
    let items = Vec::from_iter(input.sample()?.iter().filter_map(|it| Item::of(it, Style::Plain)));
    let depths = || items.iter().map(|item| item.depth);
    let is_nested = depths().min() == depths().next() && depths().max() > depths().next();
    if (is_nested || has_bullets(input)?) && input.options.format.is_none() {
        if is_indented_for_show(&items) || has_header(&items) {
            readings.offer([("format", "outline")]);
        } else {
            readings.add(read(input))?;
        }
    }
    Ok(())
}

/// As `Account,Amount` above `Assets,100`, which would be one more root.
fn has_header(items: &[Item]) -> bool {
    let has_figure = |item: &Item| {
        let (_, last) = item.name.rsplit_once([',', ';', '\t'])?;
        Some(last.contains(char::is_numeric))
    };
    matches!(items, [first, rest @ ..] if has_figure(first) == Some(false) && rest.iter().all(|it| has_figure(it) == Some(true)))
}

/// Whether the lines are code, edges or a picture, or begin with numbers that line up on the right.
fn is_indented_for_show(items: &[Item]) -> bool {
    let is_picture = |name: &str| name.contains('\\') && name.chars().all(|c| "/\\_ ".contains(c));
    let is_edge = |name: &str| {
        let mut words = name.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        name.contains("->")
            || name.contains(" -- ")
            || (words.clone().count() > 1 && words.all(number::is_number))
    };
    let number_end = |item: &Item| {
        let number = item.name.split(is_padding).next().unwrap_or_default();
        let is_number =
            number.contains(char::is_numeric) && !number.starts_with(char::is_alphabetic);
        is_number.then_some(item.depth / 2 + number.chars().count())
    };
    items.iter().any(|item| matches!(item.name, "]" | "}" | "};" | "},") || is_picture(item.name))
        || items[1..].iter().all(|item| is_edge(item.name))
        || items
            .iter()
            .all(|it| number_end(it).is_some() && number_end(it) == number_end(&items[0]))
}

pub(super) fn read<'a>(input: &'a Input<'a>) -> Result<Parsed> {
    if is_drawn(input)? {
        return read_drawings(input);
    }
    let lines = input.sample()?;
    let is_listed =
        lines.iter().any(|it| has_bullet(it)) || lines.iter().skip(1).all(|it| has_number(it));
    let (above, last) = line::trim_end(input.text).rsplit_once('\n').unwrap_or_default();
    let end = if is_count_of_files(last) { above.len() } else { input.text.len() };
    let span = input.top..end.max(input.top);
    outline::read(input, if is_listed { Style::Listed } else { Style::Plain }, &[span])
}

fn read_drawings<'a>(input: &'a Input<'a>) -> Result<Parsed> {
    let mut spans = drawings(input)?;
    if let Some(span) = spans.first_mut()
        && let Some(line) = more_tops(input, input.text[input.top..span.start].lines().rev())?
    {
        span.start = input.offset(line);
    }
    if let Some(span) = spans.last_mut()
        && let Some(line) = more_tops(input, input.text[span.end..].lines().skip(1))?
    {
        span.end = input.offset(line) + line.len();
    }
    outline::read(input, Style::Drawn, &spans)
}

/// The farthest of the lone words that touch a drawing, if they are nodes: files or packages such as
/// `docs/`, `README.md` and `pip==23.0`. Other words, such as `LICENSE`, are refused.
fn more_tops<'a>(
    input: &Input,
    lines: impl Iterator<Item = &'a str> + Clone,
) -> Result<Option<&'a str>> {
    let is_name = |part: &str| part.chars().all(|c| c.is_alphanumeric() || "._-/@+".contains(c));
    let mut words =
        lines.take_while(|it| it.contains(char::is_alphabetic) && it.split("==").all(is_name));
    let are_files = words.clone().any(|word| word.trim_end_matches('.').contains(['.', '/']));
    if are_files || input.options.roots.is_some() {
        return Ok(words.last());
    }
    let Some(word) = words.next().filter(|_| !input.wants(Format::Outline)) else {
        return Ok(None);
    };
    let error = input
        .ambiguous(input.offset(word), "this word beside the drawing may be a node or a remark");
    Err(error
        .offering([("format", "outline")])
        .offering([("format", "outline"), ("roots", "join")]))
}

/// The spans of the drawings. Each runs from the line that a twig hangs from to the last line under
/// that one, and goes on to the next unless a line without a node is between them.
fn drawings(input: &Input) -> Result<Vec<Range<usize>>> {
    /// A line that is under no other, and so may be the root of a drawing.
    struct Top {
        at: usize,
        /// A line without strokes must be deeper than this to be under it.
        floor: usize,
        has_twigs: bool,
        has_plain_lines: bool,
    }
    let (mut spans, mut top) = (Vec::<Range<usize>>::new(), None::<Top>);
    let (mut is_after_gap, mut touches_span) = (true, false);
    for line in input.text[input.top..].split('\n') {
        input.spend(line.len() + 1)?;
        let Some(item) = Item::of(line, Style::Drawn).filter(|_| !line::is_from_shell(line)) else {
            is_after_gap = true;
            continue;
        };
        let (at, has_strokes) = (input.offset(line), item.is_marked || has_trunk(line));
        let is_under = |top: &Top| has_strokes || (!is_after_gap && item.depth > top.floor);
        let new = Top { at, floor: item.depth, has_twigs: false, has_plain_lines: false };
        top.take_if(|top| !is_under(top));
        let top = top.get_or_insert(new);
        touches_span &= !(is_after_gap && top.at == at);
        is_after_gap = false;
        top.has_plain_lines |= top.at != at && !has_strokes && !top.has_twigs;
        if item.is_marked {
            top.has_twigs = true;
            top.floor = if top.has_plain_lines { top.floor } else { item.depth };
        }
        if top.has_twigs {
            match spans.last_mut().filter(|_| touches_span) {
                Some(span) => span.end = at + line.len(),
                None => input.push(&mut spans, top.at..at + line.len())?,
            }
            touches_span = true;
        }
    }
    Ok(spans)
}

/// As `3 directories, 5 files`, which ends an indented listing too.
fn is_count_of_files(line: &str) -> bool {
    let mut words =
        line.split([' ', ',']).filter(|it| !it.is_empty() && number::integer(it).is_none());
    line.starts_with(|c: char| c.is_ascii_digit())
        && matches!(words.next(), Some("directory" | "directories"))
        && words.all(|word| matches!(word, "file" | "files"))
}
