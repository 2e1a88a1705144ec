//! Reads trees as people keep them. `docs/formats.md` describes the formats.
//!
//! ```
//! use treegame::{Analyzer, formats};
//!
//! let csv = "name,reports_to,budget\nAda,,1.5\nAlan,Ada,4\nGrace,Ada,2\n";
//! let mut options = formats::Options::default();
//! options.weight_column = "budget";
//! let file = formats::read(csv, options)?;
//!
//! let analyzer = Analyzer::new(file.tree().clone());
//! let opening = analyzer.solve(&[])?.best().expect("a node is free");
//! assert_eq!(file.label(opening.node), Some("Alan"));
//! assert_eq!((opening.score, file.weight_decimals()), (40, 1));
//! assert_eq!(file.id("Grace"), Some(3));
//! # Ok::<(), treegame::Error>(())
//! ```

// Each of `detect`, `read`, `build`, `syntax` and `text` imports only those after it. `detect` finds
// each `Layout` that the text may have, and `read` reads it. Nothing recurses on the input's depth.

mod build;
mod convert;
mod detect;
mod file;
mod input;
mod labels;
mod large;
mod offers;
mod options;
mod parsed;
mod read;
mod syntax;
mod text;

#[cfg(test)]
mod tests;

pub use self::{
    file::{TreeFile, read},
    options::{Format, Options, Roots},
};
use self::{input::Input, text::decode, text::line};
pub(crate) use self::{
    input::{MAX_LENGTH, check_length},
    labels::Labels,
    parsed::Parsed,
    text::{decode::normalize, number::decimal, number::integer},
};
use crate::{Error, error::Reason, meter::Meter};

type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy)]
pub(crate) enum Content<'a> {
    Text(&'a str),
    /// In whatever encoding it was saved.
    Data(&'a [u8]),
}

pub(crate) fn parse(
    content: Content,
    options: Options,
    max_nodes: usize,
    meter: &dyn Meter,
) -> Result<Parsed> {
    options.check()?;
    offers::read_or_offer(options, meter, |options, meter| {
        parse_once(content, options, max_nodes, meter)
    })
}

fn parse_once(
    content: Content,
    options: Options,
    max_nodes: usize,
    meter: &dyn Meter,
) -> Result<Parsed> {
    let (field, decoded) = match content {
        Content::Text(text) => ("text", text.into()),
        Content::Data(data) => ("data", decode::decode(data, options.encoding, meter)?),
    };
    let text = normalize(&decoded, meter)?;
    let text = decode::unfenced(&text);
    let has_backslashes = options.path_separator.contains('\\');
    let text = if has_backslashes { text.into() } else { decode::with_line_breaks(text, meter)? };
    let input = Input::new(&text, field, options, max_nodes, meter)?;
    let mut parsed = detect::read(&input)?;
    // Counting line ends is much quicker, and mostly shows that all lines were read.
    if memchr::memchr_iter(b'\n', text.trim_end().as_bytes()).count() >= parsed.lines_read {
        parsed.passed_over = line::count(&text).saturating_sub(parsed.lines_read);
    }
    let has_columns =
        matches!(parsed.format, Format::Table | Format::Paths | Format::Nested | Format::Proto);
    if !options.weight_column.is_empty() && !has_columns {
        let format = parsed.format.name();
        let message = format!("--weight-column needs a table or nested JSON, but this is {format}");
        return Err(Error::new(Reason::ConflictingOptions, "options.weight_column", message));
    }
    // The schema's JSON has these notes already, for the shape of its tree.
    if parsed.format != Format::Proto {
        parsed.notes.extend(options.unused(parsed.format));
    }
    parsed.flags.extend(parsed.is_rolled_up.then(|| ("rolled-up", "yes".into())));
    if field == "text" && !options.encoding.is_empty() {
        parsed.notes.push("--encoding has no effect: it is for bytes, and this is text".into());
    }
    Ok(parsed)
}
