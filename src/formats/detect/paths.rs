//! Recognizes paths, as `find` and `du` print them or in a column of a table.

mod listing;
mod span;

use self::listing::Listing;
use super::candidate::{Candidate, Evidence, Sniffed};
use super::{columns::Choice, levels, links::Links, sample::Sample};
use crate::formats::read::{Layout, Plan};
use crate::formats::syntax::{path::is_aside, path::split_number, rows::Cut};
use crate::formats::text::{line::is_padding, number, word};
use crate::formats::{Input, Result};
use crate::tree::HashSet;

pub(super) fn sniff<'a>(sample: &'a Sample<'a>) -> Sniffed<'a> {
    let input = sample.input;
    if input.options.format.is_some() || input.options.names_links() {
        return Ok(None);
    }
    if !input.options.path_separator.is_empty() {
        return Candidate::marked(plan_lines(sample)?);
    }
    let Some(listing) = Listing::find(sample)?.filter(Listing::is_evident) else {
        return Ok(sniff_flat(input.sample()?));
    };
    let (nesting, is_numbered) = (listing.nesting, listing.cut == Some(Cut::Numbered));
    // No edge list has lines that continue one another.
    let is_proven = listing.cut.is_some()
        && nesting.is_mostly_listed()
        && listing.column == usize::from(is_numbered);
    let links = if is_proven { Links::None } else { sample.links()? };
    let candidate = |evidence| Candidate::new(evidence, "paths", "pass --format paths");
    if 2 * nesting.arrows > nesting.paths && !is_proven {
        return Ok((links == Links::None).then(|| candidate(Evidence::Fit)));
    }
    let is_refused_as_rows = listing.separator.contains('>') && nesting.deep > 0;
    if links == Links::Most && !is_refused_as_rows {
        return Ok(None);
    }
    let may_be_rows = if nesting.listed > 0 || listing.header.is_some() || is_numbered {
        false
    } else if listing.separator.contains('>') {
        nesting.deep == 0
    } else if nesting.paths == 1 {
        nesting.deep == 0 || nesting.spaced == 1
    } else {
        sample.has_clear_rows()?
    };
    let candidate = candidate(if may_be_rows { Evidence::Fit } else { Evidence::Shape });
    Ok(Some(candidate.with_plan(input, plan_listing(input, &listing))?.despite(links)))
}

/// Sizes beside distinct names, which would pass for edges wherever the sizes are equal.
fn sniff_flat<'a>(lines: &[&str]) -> Option<Candidate<'a>> {
    let lines = lines.iter().filter(|line| !is_aside(line));
    let rows: Vec<_> = lines.clone().map(|line| split_number(line)).collect::<Option<_>>()?;
    let has_units = rows.iter().any(|[size, ..]| number::has_unit(size));
    let mut names = HashSet::default();
    let is_entry = |&[size, gap, name]: &[_; 3]| {
        (number::has_unit(size) || number::integer(size.trim_end_matches('B')).is_some())
            && !matches!(gap, " " | " - ")
            && !number::has_unit(name)
            && (has_units || !(number::is_number(name) || word::is_blank(name)))
            && !name.contains('\t')
            && names.insert(name)
    };
    let is_indented = !has_units && lines.clone().any(|line| line.starts_with(is_padding));
    // Plain numbers may well be nodes.
    let evidence = if has_units { Evidence::Shape } else { Evidence::Fit };
    let what = "a listing of sizes with nothing nested";
    let hint =
        "that is no tree, so list with `du -a`; if the numbers are nodes, pass --format edges";
    (rows.len() > 1 && !is_indented && rows.iter().all(is_entry))
        .then(|| Candidate::new(evidence, what, hint))
}

/// For a text that is said to be paths.
pub(super) fn plan<'a>(sample: &'a Sample<'a>) -> Result<Plan<'a>> {
    let levels = match levels::sniff_asked(sample)? {
        None => levels::sniff(sample)?.filter(|levels| levels.evidence == Evidence::Mark),
        asked => asked,
    };
    levels.map_or_else(|| plan_lines(sample), |levels| levels.into_plan(sample.input))
}

fn plan_lines<'a>(sample: &'a Sample<'a>) -> Result<Plan<'a>> {
    let input = sample.input;
    let message = "found no paths: --path-separator says what is between their parts, \
                   and --id-column where they are";
    let listing = Listing::find(sample)?.ok_or_else(|| input.unreadable(input.start, message))?;
    plan_listing(input, &listing)
}

fn plan_listing<'a>(input: &Input, listing: &Listing<'a>) -> Result<Plan<'a>> {
    let (options, &Listing { ref grid, cut, column, separator, .. }) = (&input.options, listing);
    let mut choice = Choice::numbered(options);
    choice.columns.id = column;
    let mut plan = if let Some(header) = &listing.header {
        let mut choice = choice.with_extras(options, &header.cells);
        let body = grid.body(input, header, &mut choice)?;
        let plan = grid.plan(input, header, Layout::Paths(body, separator, choice.columns.clone()));
        let is_doubtful = cut == Some(Cut::Whole) && options.header.is_none();
        let doubt = "is taken for a header; --header no makes it a path";
        plan.with_notes(
            choice.into_notes().chain(is_doubtful.then(|| input.note(header.at, doubt))),
        )
    } else if choice.missing(options).is_some() {
        return Err(input.unreadable(input.start, "with no header, columns go by number"));
    } else {
        Plan::new(Layout::Paths(grid.rows.clone(), separator, choice.columns))
    };
    plan.notes.extend(listing.rival.map(|rival| {
        format!("the paths are split at '{separator}'; --path-separator '{rival}' fits too")
    }));
    Ok(plan)
}
