//! Makes the plan for reading a text, or refuses it.
//!
//! Each format has a sniffer, which says what evidence of the format it sees, and `decide` weighs it.

mod adjacency;
mod brackets;
mod candidate;
mod columns;
mod contest;
mod document;
mod foreign;
mod grid;
mod keyed;
mod label;
mod levels;
mod links;
mod outline;
mod parents;
mod paths;
mod positional;
mod records;
mod sample;
mod shell;
mod swc;
mod table;
mod unlinked;
mod unmarked;
mod yaml;

use self::candidate::{Candidate, Evidence, Sniffed};
pub(super) use self::sample::Sample;
use super::read::{Layout, Plan};
use super::{Format, Input, Result};
use crate::error::Reason;

/// Where two of them see a mark, the earlier one wins.
const SNIFFERS: [for<'a> fn(&'a Sample<'a>) -> Sniffed<'a>; 11] = [
    foreign::sniff,
    brackets::sniff,
    levels::sniff_asked,
    table::sniff,
    swc::sniff,
    levels::sniff,
    foreign::sniff_headings,
    outline::sniff,
    paths::sniff,
    contest::sniff,
    adjacency::sniff,
];

pub(super) fn plan<'a>(sample: &'a Sample<'a>) -> Result<Plan<'a>> {
    let input = sample.input;
    let Some(wanted) = input.options.format else { return decide(sample) };
    let plan = match wanted {
        Format::Table | Format::Edges => decide(sample),
        _ if input.body().is_empty() => Err(input.empty()),
        Format::Newick => Ok(Plan::new(Layout::Newick)),
        Format::Outline => outline::plan(input),
        Format::Paths => paths::plan(sample),
        Format::Parents => contest::plan_parents(sample),
        Format::LevelOrder | Format::Heap | Format::Nested | Format::Proto => {
            document::plan(sample)
        }
    };
    let mut plan = match plan.and_then(|plan| plan.checked(input)) {
        Err(error) if input.is_misreading(&error) => {
            return Err(foreign::recognize(input)?.map_or(error, |named| named.refusal(input)));
        }
        plan => plan?,
    };
    let found = plan.trial(input)?.format;
    if found != wanted && found != Format::Proto {
        let message =
            format!("--format is {}, but the text reads as {}", wanted.name(), found.name());
        return Err(input.unreadable(input.start, message));
    }
    Ok(plan)
}

/// Rows without a header and bare lists show nothing of themselves, and most text reads as one.
/// So they yield to any format that shows its shape, but not to one that merely fits.
fn decide<'a>(sample: &'a Sample<'a>) -> Result<Plan<'a>> {
    let (input, mut candidates) = (sample.input, Vec::new());
    for sniff in SNIFFERS {
        match sniff(sample)? {
            Some(marked) if marked.evidence == Evidence::Mark => return marked.into_plan(input),
            candidate => candidates.extend(candidate),
        }
    }
    let strongest = candidates.iter().map(|it| it.evidence).max();
    let fits = candidates.iter().filter(|it| it.evidence == Evidence::Fit);
    let notes = Vec::from_iter(fits.map(Candidate::note));
    candidates.retain(|it| Some(it.evidence) == strongest);
    if strongest > Some(Evidence::Fit) {
        return Ok(the_one(input, candidates)?.with_notes(notes));
    }
    let error = match unmarked::plan(sample) {
        Ok(plan) => return Ok(plan.with_notes(notes)),
        Err(error) if input.is_misreading(&error) => error,
        Err(error) => return Err(error),
    };
    let rows = sample.grid()?.map(|grid| grid.rows.clone());
    let is_ambiguous = error.kind() == Reason::AmbiguousTree;
    if is_ambiguous && candidates.is_empty() {
        Err(error)
    } else if is_ambiguous {
        Err(input.reword(&error, format!("{error}. It may also be {}", list(&candidates[..1]))))
    } else if candidates.is_empty() {
        let error = unlinked::advise(input, sample.bare()?, error)?;
        Err(unlinked::explain(input, rows.or(sample.bare()?), error)?)
    } else {
        the_one(input, candidates).or_else(|error| Err(unlinked::explain(input, rows, error)?))
    }
}

/// Takes the only candidate, or refuses the text and names them.
fn the_one<'a>(input: &Input, candidates: Vec<Candidate<'a>>) -> Result<Plan<'a>> {
    match <[_; 1]>::try_from(candidates) {
        Ok([candidate]) => candidate.into_plan(input),
        Err(all) => Err(input.ambiguous(input.start, format!("this may be {}", list(&all[..2])))),
    }
}

fn list(candidates: &[Candidate]) -> String {
    Vec::from_iter(candidates.iter().map(Candidate::to_string)).join("; or ")
}
