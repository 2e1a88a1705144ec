//! A path on each line, as `find` and `du` print them, or in a column of a table.

mod listing;

use std::{borrow::Cow, ops::Range};

use self::listing::{Layout, Listing, claim_flat, is_aside};
use super::{
    Parsed,
    claim::{Claim, Evidence},
    columns::Columns,
    delimited::Lines,
    input::Input,
    levels,
    links::Links,
    sheet::Rows,
    trie::Trie,
};
use crate::Error;

pub(super) fn claim<'a>(input: &'a Input<'a>) -> Result<Option<Claim<'a>>, Error> {
    if input.options.format.is_some() || input.options.names_links() {
        return Ok(None);
    }
    if !input.options.path_separator.is_empty() {
        return Ok(Some(Claim::marked(|| read_lines(input))));
    }
    let Some(listing) = Listing::find(input)?.filter(Listing::is_evident) else {
        return Ok(claim_flat(input.sample()?));
    };
    let nesting = listing.nesting;
    // No edge list has lines that continue one another.
    let is_proven = !matches!(listing.layout, Layout::Cells(_))
        && nesting.is_mostly_listed()
        && listing.column == usize::from(listing.layout == Layout::Numbered);
    let links = if is_proven { Links::None } else { Links::of(input)? };
    let rows = Lines::bare(input)?;
    let may_be_rows = match listing.layout {
        _ if nesting.listed > 0 || listing.header.is_some() => false,
        Layout::Numbered => false,
        _ if listing.separator.contains('>') => nesting.deep == 0,
        _ if nesting.paths == 1 => nesting.deep == 0 || nesting.spaced == 1,
        _ => rows.is_some_and(|rows| !rows.splits_names()),
    };
    if 2 * nesting.arrows > nesting.paths && !is_proven {
        return Ok((links == Links::None)
            .then(|| Claim::new(Evidence::Fit, "paths", "pass --format paths")));
    }
    let evidence = if may_be_rows { Evidence::Fit } else { Evidence::Shape };
    let is_refused_as_rows = listing.separator.contains('>') && nesting.deep > 0;
    let claim =
        Claim::new(evidence, "paths", "pass --format paths").reading(move || listing.read(input));
    Ok((links != Links::Most || is_refused_as_rows).then(|| claim.despite(links)))
}

/// Reads a text that is said to be paths.
pub(super) fn read<'a>(input: &'a Input<'a>) -> Result<Parsed, Error> {
    let levels = match levels::claim_asked(input)? {
        None => levels::claim(input)?.filter(|claim| claim.evidence == Evidence::Mark),
        asked => asked,
    };
    levels.map_or_else(|| read_lines(input), |levels| levels.read(input))
}

fn read_lines<'a>(input: &'a Input<'a>) -> Result<Parsed, Error> {
    match Listing::find(input)? {
        Some(listing) => listing.read(input),
        None => {
            let message = "found no paths: --path-separator says what is between their parts, \
                           --id-column where they are, and --level-columns reads a column for each level";
            Err(input.unreadable(input.start, message))
        }
    }
}

impl<'a> Listing<'a> {
    fn read(self, input: &'a Input<'a>) -> Result<Parsed, Error> {
        let rows = self.layout.rows(input);
        let Some((index, header)) = &self.header else {
            let extras = Columns::numbered(&input.options);
            return match extras.missing(&input.options) {
                Some(_) => {
                    Err(input.unreadable(input.start, "with no header, columns go by number"))
                }
                None => self.read_rows(input, rows, &extras),
            };
        };
        let extras = Columns { id: self.column, ..Columns::default() };
        let extras = extras.with_extras(&input.options, &header.cells);
        header.check_columns(input, &extras)?;
        let body = header.body(input, rows.clone().skip(index + 1))?;
        let mut parsed = self.read_rows(input, body, &extras)?;
        header.describe(input, rows, &mut parsed)?;
        if self.layout == Layout::Whole && input.options.header.is_none() {
            let place = input.place(header.at);
            parsed
                .notes
                .push(format!("{place} is taken for a header; --header no makes it a path"));
        }
        Ok(parsed)
    }

    fn read_rows(
        &self,
        input: &'a Input<'a>,
        rows: impl Rows<'a>,
        extras: &Columns,
    ) -> Result<Parsed, Error> {
        let mut trie = Trie::new(input);
        let mut rows = rows.peekable();
        while let Some(row) = rows.next().transpose()? {
            let path = row.cells.get(self.column).filter(|path| !path.is_empty());
            let path = path.ok_or_else(|| input.unreadable(row.at, "this row has no path"))?;
            if self.layout == Layout::Numbered && path == "total" && rows.peek().is_none() {
                trie.draft.notes.push(format!("the total on {} is skipped", input.place(row.at)));
                break;
            }
            trie.check_depth(parts(path, self.separator).map(|part| part.end).sum(), row.at)?;
            let mut node = None;
            for part in parts(path, self.separator) {
                // `/usr` is another top than `usr`.
                let key = slice(path, if node.is_none() { 0..part.end } else { part.clone() });
                node = Some(trie.step(node, key, row.at, |_| slice(path, 0..part.end))?);
            }
            let node = match node {
                Some(node) => node,
                None => trie.step(None, path.clone(), row.at, |_| path.clone())?,
            };
            trie.list(node, &row, extras)?;
        }
        self.hang_absolute(input, &mut trie)?;
        if !matches!(self.layout, Layout::Cells(_))
            && let Some(line) =
                input.lines().find(|line| line.as_ref().map_or(true, |it| is_aside(it)))
        {
            let place = input.place(input.offset(line?));
            let note =
                format!("{place} is skipped, as are all comments, prompts and error messages");
            trie.draft.notes.push(note);
        }
        trie.draft.notes.extend(self.rival.map(|rival| {
            format!(
                "the paths are split at '{}'; --path-separator '{rival}' fits too",
                self.separator
            )
        }));
        if !input.options.null.is_empty() {
            trie.draft.notes.push("--null has no effect: every part of a path is a node".into());
        }
        if self.layout == Layout::Numbered && extras.weight == Some(0) && self.nesting.listed > 0 {
            let note =
                "each size is read as a node's own, but du counts a folder's contents in its size";
            trie.draft.notes.push(note.into());
        }
        if let Layout::Cells(_) = self.layout
            && self.header.is_none()
            && input.options.id_column.is_empty()
        {
            let column = self.column + 1;
            trie.draft
                .notes
                .push(format!("there is no known header: the paths are read from column {column}"));
        }
        trie.finish()
    }

    /// `/` is a node where it is listed, or where absolute paths have nothing else in common.
    fn hang_absolute(&self, input: &Input, trie: &mut Trie<'a>) -> Result<(), Error> {
        let (draft, separator) = (&trie.draft, self.separator);
        let is_absolute = |&top: &usize| {
            matches!(separator, "/" | "\\") && draft.nodes[top].name.starts_with(separator)
        };
        input.meter.pass(draft.nodes.len(), 2 * size_of::<usize>())?;
        match *Vec::from_iter(draft.tops().filter(is_absolute)) {
            [] => {}
            [top] if trie.is_listed[top] || self.nesting.listed == 0 => {}
            [top] => {
                let note = format!(
                    "the folders from {} down to the listed ones count too",
                    draft.name(top)
                );
                trie.draft.notes.push(note);
            }
            ref tops => {
                let root = trie.step(None, separator.into(), 0, |_| separator.into())?;
                for &top in tops.iter().filter(|&&top| top != root) {
                    trie.draft.nodes[top].set_parent(Some(root));
                }
            }
        }
        Ok(())
    }
}

/// Where the parts of `path` are, without the spaces around them. Empty ones are left out.
fn parts(path: &str, separator: &str) -> impl Iterator<Item = Range<usize>> {
    // A URL's scheme goes with its host.
    let scheme = path
        .split_once("://")
        .filter(|(scheme, _)| scheme.bytes().all(|it| it.is_ascii_lowercase()));
    let start = scheme.map_or(0, |(scheme, _)| scheme.len() + "://".len());
    let parts = path[start..].split(separator).map(str::trim).filter(|part| !part.is_empty());
    parts.map(move |part| {
        let start = part.as_ptr().addr() - path.as_ptr().addr();
        start..start + part.len()
    })
}

fn slice<'a>(text: &Cow<'a, str>, range: Range<usize>) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => text[range].into(),
        Cow::Owned(text) => text[range].to_owned().into(),
    }
}
