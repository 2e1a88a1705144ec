//! Recognizes an outline, and finds the lines that belong to a drawing.

use std::ops::Range;

use super::candidate::{Candidate, Evidence, Sniffed};
use super::{grid::HEADER_ROWS, links::Links, sample::Sample};
use crate::formats::read::{Layout, Plan};
use crate::formats::syntax::outline::{Item, Style, has_bullet, has_number, has_trunk, has_twig};
use crate::formats::text::{line, line::is_padding, number};
use crate::formats::{Input, Result};

pub(super) fn sniff<'a>(sample: &'a Sample<'a>) -> Sniffed<'a> {
    let (input, options) = (sample.input, &sample.input.options);
    let lines = input.sample()?;
    let style = style(lines);
    if options.format.is_some() || (style == Style::Listed && has_dashes_for_cells(lines)) {
        return Ok(None);
    }
    let bullets = lines.iter().take(HEADER_ROWS).filter(|line| has_bullet(line)).count();
    if style == Style::Drawn || bullets > 1 {
        return Candidate::marked(plan(input)?);
    }
    let items = Vec::from_iter(lines.iter().filter_map(|line| Item::of(line, style)));
    let Some(top) = items.first() else { return Ok(None) };
    let depths = || items.iter().map(|item| item.depth);
    let is_nested = depths().min() == Some(top.depth) && depths().max() > Some(top.depth);
    if !is_nested || is_indented_for_show(&items) {
        return Ok(None);
    }
    // Pasted rows often have all lines but the first indented.
    let is_flat = items[1..].iter().all(|item| item.depth == items[1].depth);
    let may_be_rows =
        top.name.starts_with(|c: char| c.is_ascii_digit()) || sample.has_clear_rows()?;
    let describes_rows = sample.bare()?.is_some()
        && (options.header.is_some() || options.columns().next().is_some());
    let is_weak = (is_flat && may_be_rows) || describes_rows;
    let evidence = if is_weak { Evidence::Fit } else { Evidence::Shape };
    let candidate = Candidate::new(evidence, "an outline", "pass --format outline");
    let links = sample.links()?;
    let links = if links == Links::Few && is_flat { Links::Most } else { links };
    Ok(Some(candidate.with_plan(input, plan(input))?.despite(links)))
}

fn style(lines: &[&str]) -> Style {
    let count = |has: fn(&str) -> bool| lines.iter().filter(|line| has(line)).count();
    if count(has_twig) > 0 {
        Style::Drawn
    } else if count(has_bullet) > 0 || 2 * count(has_number) >= lines.len() {
        Style::Listed
    } else {
        Style::Plain
    }
}

/// Whether what looks like bullets is the first cell of rows of three or more, such as `-  4  1`.
fn has_dashes_for_cells(lines: &[&str]) -> bool {
    let is_row = |line: &&str| {
        let cells = line.split(['\t', '|']).flat_map(|it| it.split("  ")).map(str::trim);
        let mut cells = cells.filter(|cell| !cell.is_empty());
        cells.next().is_some_and(|first| first.chars().count() == 1) && cells.count() > 1
    };
    let mut bullets = lines.iter().filter(|line| has_bullet(line)).peekable();
    bullets.peek().is_some()
        && bullets.all(is_row)
        && !lines.iter().any(|it| it.starts_with(is_padding))
}

/// Whether the lines are code, edges or numbers in columns, whose indentation means nothing.
fn is_indented_for_show(items: &[Item]) -> bool {
    let most = |is_such: fn(&str) -> bool| {
        2 * items.iter().filter(|item| is_such(item.name)).count() >= items.len()
    };
    let is_numbers =
        |name: &str| name.split([' ', '\t', ',']).all(|it| it.is_empty() || number::is_number(it));
    let number_end = |item: &Item| {
        let number = item.name.split(is_padding).next().unwrap_or_default();
        number.starts_with(|c: char| c.is_ascii_digit()).then_some(item.depth / 2 + number.len())
    };
    most(|name| name.ends_with([',', ';', '{', '}', '[', '(']))
        || items.iter().any(|item| matches!(item.name, "]" | "}"))
        || most(|name| name.contains("->") || name.contains(" -- "))
        || items
            .iter()
            .any(|item| item.name.contains('\\') && item.name.chars().all(|c| "/\\_ ".contains(c)))
        || (items.iter().all(|item| is_numbers(item.name))
            && most(|name| number::integer(name).is_none() && name.contains([' ', '\t', ','])))
        || items
            .iter()
            .all(|item| number_end(item).is_some() && number_end(item) == number_end(&items[0]))
}

pub(super) fn plan<'a>(input: &'a Input<'a>) -> Result<Plan<'a>> {
    let style = style(input.sample()?);
    if style != Style::Drawn {
        let (above, last) = input.text.trim_end().rsplit_once('\n').unwrap_or_default();
        let end = if is_count_of_files(last) { above.len() } else { input.text.len() };
        let span = input.top..end.max(input.top);
        return Ok(Plan::new(Layout::Outline(style, vec![span])));
    }
    let (mut spans, mut notes) = (drawings(input)?, Vec::new());
    if let Some(span) = spans.first_mut()
        && let Some(line) =
            more_tops(input, input.text[input.top..span.start].lines().rev(), &mut notes)
    {
        span.start = input.offset(line);
    }
    if let Some(span) = spans.last_mut()
        && let Some(line) = more_tops(input, input.text[span.end..].lines().skip(1), &mut notes)
    {
        span.end = input.offset(line) + line.len();
    }
    Ok(Plan::new(Layout::Outline(style, spans)).with_notes(notes))
}

/// The farthest of the lone words that touch a drawing, if they are files or packages as `docs/`,
/// `README.md` and `pip==23.0` are. Other words get a note.
fn more_tops<'a>(
    input: &Input,
    lines: impl Iterator<Item = &'a str> + Clone,
    notes: &mut Vec<String>,
) -> Option<&'a str> {
    let is_name = |part: &str| part.chars().all(|c| c.is_alphanumeric() || "._-/@+".contains(c));
    let mut words =
        lines.take_while(|it| it.contains(char::is_alphabetic) && it.split("==").all(is_name));
    if words.clone().any(|word| word.trim_end_matches('.').contains(['.', '/'])) {
        return words.last();
    }
    let doubt = "is outside the drawing, and is passed over; if it is a node, draw it under a root";
    notes.push(input.note(input.offset(words.next()?), doubt));
    None
}

/// The spans of the drawings. Each runs from the line that a twig hangs from to the last line under
/// that one, and goes on to the next unless a line without a node is between them.
fn drawings(input: &Input) -> Result<Vec<Range<usize>>> {
    /// A line under no other.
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
