//! From a file's bytes to text in one spelling, with every line where it was.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::foreign::{PARQUET, WORKBOOK};
use crate::{Error, error::Reason, meter::Meter};

pub(super) struct Decoded<'a> {
    pub(super) text: Cow<'a, str>,
    /// Says that the encoding is a guess.
    pub(super) note: Option<&'static str>,
}

pub(super) fn decode<'a>(
    data: &'a [u8],
    label: &str,
    meter: &dyn Meter,
) -> Result<Decoded<'a>, Error> {
    meter.spend(data.len())?;
    let asked = Encoding::for_label_no_replacement(label.as_bytes());
    if asked.is_none() && !label.is_empty() {
        let message = "--encoding takes a label such as shift_jis, gbk or windows-1251";
        return Err(Error::new(Reason::ConflictingOptions, "options.encoding", message));
    }
    let refuse = |why: &str| Error::new(Reason::UnreadableTree, "data", why);
    let (encoding, mark) = match (Encoding::for_bom(data), data) {
        (_, [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..]) => {
            return Err(refuse("the file is UTF-32: save it as UTF-8"));
        }
        (_, [b'P', b'A', b'R', b'1', ..]) if data.ends_with(b"PAR1") => {
            return Err(refuse(&format!("the file is Parquet: convert it with: {PARQUET}")));
        }
        (_, [b'P', b'K', 3, 4, ..]) if memchr::memmem::find(data, b"xl/workbook").is_some() => {
            let message = "the file is a workbook: save it as CSV, or convert its first sheet with";
            return Err(refuse(&format!("{message}: {WORKBOOK}")));
        }
        (_, [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] | [0x1F, 0x8B, ..]) => {
            return Err(refuse(
                "the file is a workbook or an archive: save it as CSV or unpack it",
            ));
        }
        (Some(marked), _) => marked,
        (None, _) if let Some(asked) = asked => (asked, 0),
        (None, [1..=255, 0, 1..=255, 0, ..]) => (UTF_16LE, 0),
        (None, [0, 1..=255, 0, 1..=255, ..]) => (UTF_16BE, 0),
        (None, _) if str::from_utf8(data).is_ok() => (UTF_8, 0),
        (None, _) if data.contains(&0) => return Err(refuse("the file is not text")),
        (None, _) => (WINDOWS_1252, 0),
    };
    if encoding != UTF_8 {
        meter.pass(data.len(), 4)?;
    }
    let text = encoding
        .decode_without_bom_handling_and_without_replacement(&data[mark..])
        .ok_or_else(|| refuse(&format!("the file is damaged {}", encoding.name())))?;
    let note = (encoding == WINDOWS_1252).then_some("the file is not UTF-8: read as Windows-1252");
    Ok(Decoded { text, note })
}

/// Ends lines with `\n` and composes accents, so that names that look alike are alike.
pub(crate) fn normalize<'a>(text: &'a str, meter: &dyn Meter) -> Result<Cow<'a, str>, Error> {
    meter.spend(text.len())?;
    let mut text = Cow::from(text.trim_start_matches('\u{FEFF}').trim_end_matches(['\0', '\x1A']));
    if text.contains('\r') {
        meter.pass(text.len(), 2)?;
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if !text.is_ascii() && is_nfc_quick(text.chars()) != IsNormalized::Yes {
        // Text can triple, and a run of accents is buffered and sorted whole.
        meter.pass(text.len(), 24)?;
        text = text.nfc().collect();
    }
    Ok(text)
}

/// Drops the code fence of text copied from Markdown.
pub(super) fn unfenced(text: &str) -> &str {
    let fenced = text.strip_prefix("```").and_then(|rest| rest.trim_end().strip_suffix("```"));
    fenced.map_or(text, |inside| &inside[inside.find('\n').unwrap_or(0)..])
}

/// Turns the `\n`s of a test case that was copied as one string into line breaks.
pub(super) fn with_line_breaks<'a>(
    text: &'a str,
    meter: &dyn Meter,
) -> Result<Cow<'a, str>, Error> {
    let line = text.trim();
    let line = line.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(line);
    // Names in quotes, in Newick and in Windows paths have backslashes of their own.
    let is_escaped = !line.contains('\n')
        && line.contains("\\n")
        && !line.contains(['"', '\''])
        && !line.starts_with('(')
        && line.split('\\').skip(1).all(|after| after.starts_with(['n', 'r', 't']));
    if !is_escaped {
        return Ok(text.into());
    }
    meter.pass(line.len(), 3)?;
    Ok(line.replace("\\r", "").replace("\\n", "\n").replace("\\t", "\t").into())
}
