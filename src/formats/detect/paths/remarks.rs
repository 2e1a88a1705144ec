//! Lines among paths that are no paths, such as `Done.`

use std::ops::Range;

use super::{Fit, separators};
use crate::error::quote;
use crate::formats::detect::columns;
use crate::formats::syntax::path::{is_aside, split_number};
use crate::formats::syntax::rows::Cut;
use crate::formats::{Format, Input, Parsed, Result, text::line};
use crate::tree::HashSet;

pub(super) const SLASHES: [char; 2] = ['/', '\\'];
const STOPS: [char; 3] = ['.', ':', '!'];

/// The lines of a listing that are no paths.
pub(super) struct Remarks<'a> {
    input: &'a Input<'a>,
    cut: Cut,
    /// Whether the paths begin as `./a`, `/usr` and `C:\a` do, beside which no bare name is listed.
    /// `None` where they have no slashes, and so any line may be one.
    are_anchored: Option<bool>,
}

impl<'a> Remarks<'a> {
    pub(super) fn of(input: &'a Input<'a>, cut: Cut) -> Result<Self> {
        let lines = Vec::from_iter(input.sample()?.iter().copied().filter(|it| !is_aside(it)));
        let is_slash =
            |&(mark, fit): &(&str, Fit)| mark.starts_with(SLASHES) && fit > Fit::Possible;
        let has_slashes = cut == Cut::Whole && separators(input, &lines)?.iter().any(is_slash);
        let is_anchored = |line: &&str| matches!(top(line).as_bytes(), [] | [b'.'] | [_, b':']);
        let are_anchored = lines.iter().filter(|line| is_nested(line)).all(is_anchored);
        Ok(Self { input, cut, are_anchored: has_slashes.then_some(are_anchored) })
    }

    /// `--roots` makes every line a node.
    fn may_be_one(&self, line: &str) -> bool {
        if self.cut == Cut::Numbered {
            return split_number(line).is_none();
        }
        let is_path = is_nested(line) || matches!(line.trim(), "." | "..");
        let is_header = || columns::heads_paths(line) || line.trim().bytes().all(|it| it == b'-');
        !is_path
            && self.input.options.roots.is_none()
            && !is_header()
            && self.are_anchored.is_some_and(|are_anchored| are_anchored || is_sentence(line))
    }

    /// In the order of the text. A folder is none, whatever its name.
    fn all(&self) -> Result<Vec<&'a str>> {
        let (input, mut remarks, mut folders) = (self.input, Vec::new(), HashSet::default());
        for line in input.lines(input.top..input.text.len()) {
            let line = line?;
            if self.may_be_one(line) && !is_aside(line) {
                input.push(&mut remarks, line)?;
            } else if is_nested(line) && !folders.contains(top(line)) {
                input.grow(folders.len(), 3 * size_of::<&str>())?;
                folders.insert(top(line));
            }
        }
        remarks.retain(|line| !folders.contains(line.trim()));
        Ok(remarks)
    }

    /// The text without the remarks at its ends, nor the total of `du -c` and `wc`.
    pub(super) fn span(&self) -> Result<Range<usize>> {
        let (input, text) = (self.input, self.input.text[self.input.top..].trim_end_matches('\n'));
        let lines = text.split('\n').filter(|line| !line::is_blank(line) && !is_aside(line));
        let mut ends = [lines.clone().next(), lines.clone().next_back()].into_iter().flatten();
        let remarks = if ends.any(|line| self.may_be_one(line)) { self.all()? } else { Vec::new() };
        let is_remark =
            |line| remarks.binary_search_by_key(&input.offset(line), |it| input.offset(it)).is_ok();
        let mut paths = lines.filter(|line| !is_remark(line));
        let Some(first) = paths.next() else { return Ok(input.top..input.top) };
        let is_total = |line: &&str| {
            self.cut == Cut::Numbered && split_number(line).is_some_and(|it| it[2] == "total")
        };
        let last = paths
            .next_back()
            .filter(|last| !is_total(last))
            .or_else(|| paths.next_back())
            .unwrap_or(first);
        Ok(input.offset(first)..input.offset(last) + last.len())
    }

    /// Refuses the `tree` of the lines in `span` if any line is a remark. `--format paths` passes over
    /// those outside it.
    pub(super) fn check(&self, span: &Range<usize>, tree: Parsed) -> Result<Parsed> {
        let input = self.input;
        // A remark inside the span would be one more root.
        let is_whole =
            [&input.text[input.top..span.start], &input.text[span.end..]].map(line::is_blank);
        if tree.added_root.is_none() && is_whole == [true; 2] {
            return Ok(tree);
        }
        let is_refused =
            |line: &&str| !input.wants(Format::Paths) || span.contains(&input.offset(line));
        let Some(line) = self.all()?.into_iter().find(is_refused) else { return Ok(tree) };
        let message =
            format!("{} is unlike the paths: delete it if it is a remark", quote(line.trim()));
        let error = input.ambiguous(input.offset(line), message).offering([("format", "paths")]);
        let may_be_name = !line.trim_end().ends_with(STOPS);
        Err(if may_be_name {
            error.offering([("format", "paths"), ("roots", "join")])
        } else {
            error
        })
    }
}

fn top(line: &str) -> &str {
    line.trim().split(SLASHES).next().unwrap_or_default()
}

/// As `My Docs/a` is, and `Files in /srv` is not.
pub(super) fn is_nested(line: &str) -> bool {
    line.contains(SLASHES) && !top(line).ends_with(' ')
}

/// As `Done.` and `Here they are` are, and `LICENSE` and `My Notes.txt` are not.
fn is_sentence(line: &str) -> bool {
    let line = line.trim();
    let ending = line.rsplit_once('.').map_or("", |(_, ending)| ending);
    let has_extension = ending.starts_with(char::is_alphabetic) && !ending.contains(' ');
    (line.contains(' ') || line.ends_with(STOPS)) && !has_extension
}
