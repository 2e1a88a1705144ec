//! Picks the reader. Each format says what evidence of itself it sees, and `decide` weighs it.

use super::{
    Format, Parsed, adjacency, brackets,
    claim::{Claim, Evidence, Witness},
    contest, document, foreign,
    input::Input,
    levels, newick, outline, paths, positional, sheet, swc,
};
use crate::{Error, error::Reason};

/// Where two of them see a mark, the earlier one wins.
const WITNESSES: [Witness; 11] = [
    foreign::claim,
    brackets::claim,
    levels::claim_asked,
    sheet::claim,
    swc::claim,
    levels::claim,
    foreign::claim_headings,
    outline::claim,
    paths::claim,
    contest::claim,
    adjacency::claim,
];

pub(super) fn read<'a>(input: &'a Input<'a>) -> Result<Parsed, Error> {
    let parsed = match input.options.format {
        None | Some(Format::Table | Format::Edges) => decide(input),
        Some(_) if input.body().is_empty() => Err(input.empty()),
        Some(Format::Newick) => newick::read(input),
        Some(Format::Outline) => outline::read(input),
        Some(Format::Paths) => paths::read(input),
        Some(Format::Parents) => contest::read_parents(input),
        Some(Format::LevelOrder | Format::Heap | Format::Nested | Format::Proto) => {
            document::read(input)
        }
    };
    let Some(wanted) = input.options.format else { return parsed };
    match parsed {
        Ok(parsed) if wanted != parsed.format && parsed.format != Format::Proto => {
            let (wanted, found) = (wanted.name(), parsed.format.name());
            let message = format!("--format is {wanted}, but the text reads as {found}");
            Err(input.unreadable(input.start, message))
        }
        Err(error) if input.is_misreading(&error) => {
            Err(foreign::recognize(input)?.map_or(error, |named| named.refusal(input)))
        }
        parsed => parsed,
    }
}

/// Rows without a header and bare lists show nothing of themselves, and most text reads as one.
/// So they yield to any format that shows its shape, but not to one that merely fits.
fn decide<'a>(input: &'a Input<'a>) -> Result<Parsed, Error> {
    let mut claims = Vec::new();
    for witness in WITNESSES {
        match witness(input)? {
            Some(claim) if claim.evidence == Evidence::Mark => return claim.read(input),
            claim => claims.extend(claim),
        }
    }
    let strongest = claims.iter().map(|claim| claim.evidence).max();
    let fits = claims.iter().filter(|claim| claim.evidence == Evidence::Fit);
    let notes = Vec::from_iter(fits.map(Claim::note));
    let with_notes = |mut parsed: Parsed| {
        parsed.notes.extend(notes);
        parsed
    };
    claims.retain(|claim| Some(claim.evidence) == strongest);
    if strongest > Some(Evidence::Fit) {
        return the_one(input, claims).map(with_notes);
    }
    match positional::read_text(input) {
        Ok(parsed) => Ok(with_notes(parsed)),
        Err(error) if claims.is_empty() || !input.is_misreading(&error) => Err(error),
        Err(error) if error.kind() == Reason::AmbiguousTree => {
            Err(input.reword(&error, format!("{error}. It may also be {}", list(&claims))))
        }
        Err(_) => the_one(input, claims),
    }
}

/// Reads the only claim, or refuses the text and names them all.
fn the_one<'a>(input: &'a Input<'a>, claims: Vec<Claim<'a>>) -> Result<Parsed, Error> {
    match <[_; 1]>::try_from(claims) {
        Ok([claim]) => claim.read(input),
        Err(claims) => Err(input.ambiguous(input.start, format!("this may be {}", list(&claims)))),
    }
}

fn list(claims: &[Claim]) -> String {
    Vec::from_iter(claims.iter().map(Claim::to_string)).join("; or ")
}
