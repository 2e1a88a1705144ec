//! A line for each node, under the nearest line above that is less indented: plain, with bullets, or
//! drawn as `tree` and `cargo tree` draw.

use super::{
    Format, Parsed,
    claim::{Claim, Evidence},
    delimited::{Lines, is_box_drawing, is_padding},
    draft::Draft,
    input::Input,
    links::Links,
    sheet::SAMPLE,
    shell, word,
};
use crate::Error;

const BULLETS: &str = "-*+•◦▪‣–·●○■";
const TAB_WIDTH: usize = 4;

pub(super) fn claim<'a>(input: &'a Input<'a>) -> Result<Option<Claim<'a>>, Error> {
    let options = &input.options;
    if options.format.is_some() {
        return Ok(None);
    }
    let lines = input.sample()?;
    let style = Style::of(lines);
    let bullets = lines.iter().take(SAMPLE).filter(|line| has_bullet(line)).count();
    if style == Style::Drawn || bullets > 1 {
        return Ok(Some(Claim::marked(|| read(input))));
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
    let rows = Lines::bare(input)?;
    let may_be_rows = top.name.starts_with(|c: char| c.is_ascii_digit())
        || rows.as_ref().is_some_and(|lines| !lines.splits_names());
    let describes_rows =
        rows.is_some() && (options.header.is_some() || options.columns().next().is_some());
    let is_weak = (is_flat && may_be_rows) || describes_rows;
    let evidence = if is_weak { Evidence::Fit } else { Evidence::Shape };
    let claim = Claim::new(evidence, "an outline", "pass --format outline").reading(|| read(input));
    Ok(Some(match Links::of(input)? {
        Links::Few if is_flat => claim.despite(Links::Most),
        links => claim.despite(links),
    }))
}

/// Whether the lines are code, edges or numbers in columns, whose indentation means nothing.
fn is_indented_for_show(items: &[Item]) -> bool {
    let most = |is_such: fn(&str) -> bool| {
        2 * items.iter().filter(|item| is_such(item.name)).count() >= items.len()
    };
    let is_numbers =
        |name: &str| name.split([' ', '\t', ',']).all(|it| it.is_empty() || word::is_number(it));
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
            && most(|name| word::integer(name).is_none() && name.contains([' ', '\t', ','])))
        || items
            .iter()
            .all(|item| number_end(item).is_some() && number_end(item) == number_end(&items[0]))
}

pub(super) fn read<'a>(input: &'a Input<'a>) -> Result<Parsed, Error> {
    let sample = input.sample()?;
    let (style, mut draft) = (Style::of(sample), Draft::new(input));
    // The ancestors of the next line, with their depths.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let (mut doubts, end) = (Doubts::default(), input.text.trim_end().len());
    let start = sample.get(banner(sample, style)).map_or(0, |line| input.offset(line));
    for line in input.lines() {
        let line = line?;
        let at = input.offset(line);
        if at < start {
            continue;
        }
        let is_last = at + line.len() >= end;
        let Some(item) = Item::of(line, style).filter(|_| !(is_last && is_summary(line))) else {
            let first = if open.is_empty() { &mut doubts.title } else { &mut doubts.comment };
            *first = first.or(is_comment(line).then_some(at));
            continue;
        };
        if style == Style::Drawn && ["─┬─", "───", "-+-"].iter().any(|it| item.name.contains(it))
        {
            let message = "this drawing has several nodes on a line: only one on each is read";
            return Err(input.unreadable(at, message));
        }
        let kept = open.partition_point(|&(depth, _)| depth < item.depth);
        doubts.watch(line, at, open.get(kept).is_some_and(|&(depth, _)| depth != item.depth));
        if style == Style::Listed && !item.is_marked && !open.is_empty() {
            doubts.unmarked.get_or_insert(at);
        }
        open.truncate(kept);
        let name =
            if style == Style::Drawn { shell::uncolored(item.name) } else { item.name.into() };
        let node = draft.add(name, at, open.last().map(|&(_, parent)| parent))?;
        input.push(&mut open, (item.depth, node))?;
    }
    draft.notes.extend(doubts.notes(input));
    draft.finish_listing(Format::Outline)
}

/// The first line of each kind that may not mean what it was taken for.
#[derive(Default)]
struct Doubts {
    title: Option<usize>,
    comment: Option<usize>,
    uneven: Option<usize>,
    unmarked: Option<usize>,
    tab: Option<usize>,
    space: Option<usize>,
}

impl Doubts {
    fn watch(&mut self, line: &str, at: usize, is_uneven: bool) {
        let margin = &line[..line.len() - line.trim_start().len()];
        self.uneven = self.uneven.or(is_uneven.then_some(at));
        self.tab = self.tab.or(margin.contains('\t').then_some(at));
        self.space = self.space.or(margin.contains(' ').then_some(at));
    }

    fn notes(self, input: &Input) -> impl Iterator<Item = String> {
        let mixed = self.tab.zip(self.space).map(|(tab, space)| tab.max(space));
        [
            (self.title, "is skipped as a comment; without its # it is a node"),
            (self.comment, "is skipped as a comment"),
            (
                self.uneven,
                "lines up with no line above: it goes under the nearest that is less indented",
            ),
            (self.unmarked, "has no bullet, and is read as a node all the same"),
            (mixed, "mixes tabs with spaces above: a tab counts as 4"),
        ]
        .into_iter()
        .filter_map(|(at, doubt)| Some(format!("{} {doubt}", input.place(at?))))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Plain,
    /// With bullets or numbers.
    Listed,
    Drawn,
}

impl Style {
    fn of(lines: &[&str]) -> Self {
        let count = |has: fn(&str) -> bool| lines.iter().filter(|line| has(line)).count();
        let numbered = count(|line| after_number(line.trim_start()).is_some());
        if count(has_twig) > 0 {
            Self::Drawn
        } else if count(has_bullet) > 0 || 2 * numbered >= lines.len() {
            Self::Listed
        } else {
            Self::Plain
        }
    }
}

struct Item<'a> {
    name: &'a str,
    /// Twice its column, so that a bullet can lie just under a line that has none.
    depth: usize,
    is_marked: bool,
}

impl<'a> Item<'a> {
    /// `None` for a line that holds no node.
    fn of(line: &'a str, style: Style) -> Option<Self> {
        let line = without_log_level(line);
        let text = line.trim_start_matches(is_padding);
        let item = |after_margin: &'a str, extra: usize, name: Option<&'a str>| Self {
            name: name.unwrap_or(after_margin).trim_matches(is_padding),
            depth: 2 * width(&line[..line.len() - after_margin.len()]) + extra,
            is_marked: name.is_some(),
        };
        let item = match style {
            Style::Plain => item(text, 0, None),
            Style::Listed => match after_bullet(text) {
                Some((marks, name)) => item(text, 2 * marks - 1, Some(name)),
                None => item(text, 0, after_number(text)),
            },
            Style::Drawn => match after_twig(line) {
                Some(name) => item(name, 0, Some(name)),
                None => item(after_trunks(line), 0, None),
            },
        };
        // `cargo tree` has headings such as `[dev-dependencies]` among a node's children.
        let is_heading = style == Style::Drawn && item.name.ends_with("dependencies]");
        let is_rule = item.name.len() > 2 && item.name.chars().all(|c| matches!(c, '-' | '='));
        let is_aside =
            is_comment(item.name) || item.name.starts_with("```") || is_heading || is_rule;
        (!item.name.is_empty() && (item.is_marked || !is_aside)).then_some(item)
    }
}

fn width(margin: &str) -> usize {
    margin.chars().fold(0, |column, c| match c {
        '\t' => (column / TAB_WIDTH + 1) * TAB_WIDTH,
        _ => column + 1,
    })
}

pub(super) fn is_comment(line: &str) -> bool {
    let remark = line.trim_start().strip_prefix('#');
    remark.is_some_and(|remark| remark.trim_start_matches('#').starts_with(' '))
}

pub(super) fn has_bullet(line: &str) -> bool {
    after_bullet(line.trim_start_matches(is_padding)).is_some()
}

/// A table's borders begin as a twig does, but hold no name or close at the end of the line.
pub(super) fn has_twig(line: &str) -> bool {
    let is_border = |c| is_box_drawing(c) || matches!(c, '|' | '+');
    let name = after_twig(without_log_level(line)).unwrap_or_default().trim_end();
    !name.is_empty() && (!name.ends_with(is_border) || name.ends_with("++"))
}

/// How many marks there are, as in Org mode's `** name`, and the name.
fn after_bullet(text: &str) -> Option<(usize, &str)> {
    let mark = text.chars().next().filter(|&c| BULLETS.contains(c))?;
    let rest = text.trim_start_matches(mark);
    let is_name = |name: &&str| {
        // In `* -> a` and `- > a`, the mark is a node.
        !name.trim_matches([mark, ' ']).is_empty()
            && !name.starts_with("->")
            && !name.starts_with("> ")
    };
    let name = rest.strip_prefix(is_padding).filter(is_name);
    Some(((text.len() - rest.len()) / mark.len_utf8(), name?))
}

fn after_number(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix(['.', ')'])?.strip_prefix(is_padding).filter(|_| rest.len() < text.len())
}

/// What follows the vertical strokes that pass a line on their way to lower nodes.
fn after_trunks(mut line: &str) -> &str {
    loop {
        line = line.trim_start_matches(|c| is_padding(c) || "│┃║┆╎".contains(c));
        match line.strip_prefix('|') {
            Some(rest) if !rest.starts_with(['-', '_', '─']) => line = rest,
            _ => return line,
        }
    }
}

/// What follows `├── `, `|-- `, `\--- ` or the like.
fn after_twig(line: &str) -> Option<&str> {
    let twig = after_trunks(line);
    let name = if twig.trim_start_matches('|').starts_with(is_box_drawing) {
        twig.trim_start_matches('|').trim_start_matches(is_box_drawing)
    } else {
        let stroke = twig.strip_prefix(['|', '`', '+', '\\', '\''])?;
        let mark = stroke.chars().next().filter(|mark| matches!(mark, '-' | '_'))?;
        let name = stroke.trim_start_matches(mark);
        // `|-1` and `\_x` begin cells.
        let is_short = stroke.len() - name.len() == 1 && !name.starts_with(is_padding);
        let is_name =
            mark == '-' && twig.starts_with(['|', '`']) && name.starts_with(char::is_alphabetic);
        Some(name).filter(|_| !is_short || is_name)?
    };
    Some(name.strip_prefix(is_padding).unwrap_or(name))
}

/// Maven begins each line of its drawing with this.
fn without_log_level(line: &str) -> &str {
    line.strip_prefix("[INFO] ").unwrap_or(line)
}

/// How many lines precede a drawing: a shell's prompt, or what Windows says of the volume.
fn banner(lines: &[&str], style: Style) -> usize {
    let is_drive = |line: &&str| matches!(line.as_bytes(), [b'A'..=b'Z', b':', b'.' | b'\\', ..]);
    let has_serial = |line: &str| {
        line.trim_end()
            .rsplit(['-', ':'])
            .next()
            .is_some_and(|end| end.len() == 4 && end.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    let is_prompt = lines.first().is_some_and(|line| shell::is_prompt(line));
    match lines.iter().take(4).rposition(is_drive) {
        _ if style != Style::Drawn => 0,
        Some(root @ 1..) if has_serial(lines[root - 1]) => root,
        _ => usize::from(lines[0].starts_with("$ ") || is_prompt),
    }
}

/// As `3 directories, 5 files` or `12K used in 1 directory`, with which `tree` ends.
fn is_summary(line: &str) -> bool {
    let counts = line.rsplit_once(" used in ").map_or(line, |(_, counts)| counts);
    let is_count = |count: &str| {
        count.split_once(' ').is_some_and(|(number, what)| {
            number.parse::<u64>().is_ok()
                && ["directory", "directories", "file", "files"].contains(&what)
        })
    };
    counts.contains(" director") && counts.trim_end().split(", ").all(is_count)
}
