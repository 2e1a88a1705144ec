//! Where a listing of files begins and ends among other lines, such as a prompt or a log.

use std::ops::Range;

use crate::formats::syntax::path::{is_aside, split_number};
use crate::formats::text::line;
use crate::formats::{Input, Result};
use crate::tree::HashMap;

const SLASHES: [char; 2] = ['/', '\\'];

/// The text without the lines at either end that are unlike its paths. Those at the top stay from
/// the first that `may_be_header`.
pub(super) fn of(input: &Input, may_be_header: impl Fn(&str) -> bool) -> Result<Range<usize>> {
    let text = &input.text[input.top..];
    let lines = input.sample()?.iter().copied().filter(|line| !is_aside(line));
    let mut tops = HashMap::<_, usize>::default();
    lines
        .clone()
        .filter(|it| it.contains(SLASHES))
        .for_each(|it| *tops.entry(top(it)).or_default() += 1);
    tops.retain(|_, count| *count > 1);
    let paths = Vec::from_iter(lines.filter(|line| tops.contains_key(top(line))));
    let all = |is_such: fn(&str) -> bool| !paths.is_empty() && paths.iter().all(|it| is_such(it));
    let are_numbered = all(|line| split_number(line).is_some());
    let are_sized = all(|line| split_number(line).is_some_and(|[_, gap, _]| gap != " "));
    let (are_anchored, are_unspaced) = (all(is_anchored), all(|line| !path(line).contains(' ')));
    let is_outside = |line: &str| {
        if tops.contains_key(top(line)) || (are_numbered && split_number(line).is_some()) {
            return false;
        }
        let may_be_path = line.contains(SLASHES) && !top(line).contains(' ');
        are_sized || (are_anchored && !may_be_path) || (are_unspaced && is_sentence(line))
    };
    let (mut start, mut end) = (input.top, input.text.len());
    for line in text.split('\n').filter(|line| !line::is_blank(line) && !is_aside(line)) {
        input.spend(line.len())?;
        if may_be_header(line) || !is_outside(line) {
            break;
        }
        start = input.offset(line) + line.len();
    }
    for line in
        input.text[start..].rsplit('\n').filter(|line| !line::is_blank(line) && !is_aside(line))
    {
        input.spend(line.len())?;
        if !is_outside(line) {
            break;
        }
        end = input.offset(line);
    }
    Ok(start..end)
}

/// Drops the last line of `du -c` and `wc`.
pub(super) fn without_total(input: &Input, span: Range<usize>) -> Range<usize> {
    let mut lines = input.text[span.clone()].rsplit('\n');
    let last = lines.find(|line| !line::is_blank(line) && !is_aside(line));
    last.filter(|line| path(line) == "total")
        .map_or(span.clone(), |it| span.start..input.offset(it))
}

fn path(line: &str) -> &str {
    split_number(line).map_or(line.trim(), |[.., path]| path)
}

fn top(line: &str) -> &str {
    path(line).split(SLASHES).next().unwrap_or_default()
}

/// As `./a`, `/usr` and `C:\a` are, beside which no bare name would be listed.
fn is_anchored(line: &str) -> bool {
    matches!(top(line).as_bytes(), [] | [b'.'] | [_, b':'])
}

/// As `Files in /srv` is, and `My Old Notes.txt` and `Getting Started` are not.
fn is_sentence(line: &str) -> bool {
    let ending = line.rsplit_once('.').map_or("", |(_, ending)| ending.trim_end());
    let has_extension = ending.starts_with(char::is_alphabetic) && !ending.contains(' ');
    let is_long =
        line.split_whitespace().nth(2).is_some() || line.ends_with(':') || line.ends_with("...");
    let is_path = line.contains(" > ") || (line.contains(SLASHES) && !top(line).ends_with(' '));
    is_long && !has_extension && !is_path
}
