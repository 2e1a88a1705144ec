//! The lines of an outline: plain, with bullets, or drawn as `tree` and `cargo tree` draw.

use std::borrow::Cow;

use crate::formats::text::line::{self, is_box_drawing, is_padding};

const BULLETS: &str = "-*+•◦▪‣–·●○■";
const TAB_WIDTH: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    /// With bullets or numbers.
    Listed,
    Drawn,
}

pub(crate) struct Item<'a> {
    pub(crate) name: &'a str,
    /// Twice its column, so that a bullet can lie just under a line that has none.
    pub(crate) depth: usize,
    /// Whether it has a bullet, a number or a twig.
    pub(crate) is_marked: bool,
}

impl<'a> Item<'a> {
    /// `None` for a line that holds no node.
    pub(crate) fn of(line: &'a str, style: Style) -> Option<Self> {
        let line = without_log_level(if style == Style::Drawn { without_time(line) } else { line });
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
        let is_aside = line::is_sure_comment(item.name)
            || item.name.starts_with("```")
            || is_heading
            || is_rule;
        (!item.name.is_empty() && (item.is_marked || !is_aside)).then_some(item)
    }
}

fn width(margin: &str) -> usize {
    margin.chars().fold(0, |column, c| match c {
        '\t' => (column / TAB_WIDTH + 1) * TAB_WIDTH,
        _ => column + 1,
    })
}

pub(crate) fn has_number(line: &str) -> bool {
    after_number(line.trim_start()).is_some()
}

/// Whether `line` begins with a vertical stroke.
pub(crate) fn has_trunk(line: &str) -> bool {
    let line = without_log_level(without_time(line)).trim_start_matches(is_padding);
    after_trunks(line).len() < line.len()
}

pub(crate) fn has_bullet(line: &str) -> bool {
    after_bullet(line.trim_start_matches(is_padding)).is_some()
}

/// A table's borders begin as a twig does, but hold no name or close at the end of the line.
pub(crate) fn has_twig(line: &str) -> bool {
    let is_border = |c| is_box_drawing(c) || matches!(c, '|' | '+');
    let name = after_twig(without_log_level(without_time(line))).unwrap_or_default().trim_end();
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
    let levels = ["[INFO] ", "[\x1B[1;34mINFO\x1B[m] "];
    levels.iter().find_map(|level| line.strip_prefix(level)).unwrap_or(line)
}

/// And the log of a build server with `2024-01-05T10:00:00.123Z`.
fn without_time(line: &str) -> &str {
    let rest = line.trim_start_matches(|c| matches!(c, '0'..='9' | '-' | 'T' | ':' | '.'));
    rest.strip_prefix("Z ").filter(|_| line.as_bytes().get(10) == Some(&b'T')).unwrap_or(line)
}

/// Drops the colors of `tree -C`.
pub(crate) fn uncolored(name: &str) -> Cow<'_, str> {
    fn after_code(piece: &str) -> &str {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        rest.strip_prefix('m').unwrap_or(piece)
    }
    match name.split_once("\x1B[") {
        Some((start, rest)) => {
            String::from_iter([start].into_iter().chain(rest.split("\x1B[").map(after_code))).into()
        }
        None => name.into(),
    }
}
