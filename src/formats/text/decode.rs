//! From a file's bytes to text in one spelling, with every line where it was.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::formats::{Result, convert};
use crate::{Error, error::Reason, meter::Meter};

pub(crate) struct Decoded<'a> {
    pub(crate) text: Cow<'a, str>,
    /// Whether nothing but the lack of another showed the encoding.
    pub(crate) is_guess: bool,
}

/// A byte-order mark wins over the encoding's `label`, which may be empty.
pub(crate) fn decode<'a>(data: &'a [u8], label: &str, meter: &dyn Meter) -> Result<Decoded<'a>> {
    meter.spend(data.len())?;
    let asked = Encoding::for_label_no_replacement(label.as_bytes());
    if asked.is_none() && !label.is_empty() {
        let label = crate::error::quote(label);
        let message =
            format!("--encoding takes a label such as shift_jis, gbk or latin1, not {label}");
        return Err(Error::new(Reason::ConflictingOptions, "options.encoding", message));
    }
    let utf8 = str::from_utf8(data).ok();
    let known = Encoding::for_bom(data).map(|(marked, _)| marked).or(asked);
    let encoding = known.unwrap_or(match data {
        [1..=255, 0, 1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, 0, 1..=255, ..] => UTF_16BE,
        _ if utf8.is_some() => UTF_8,
        _ => WINDOWS_1252,
    });
    if let Some(text) = utf8.filter(|_| encoding == UTF_8) {
        return Ok(Decoded { text: text.into(), is_guess: false });
    }
    meter.pass(data.len(), 4)?;
    let refuse = |why: String| Err(Error::new(Reason::UnreadableTree, "data", why));
    let (text, _, is_damaged) = encoding.decode(data);
    let is_utf16 = encoding == UTF_16LE || encoding == UTF_16BE;
    if text.starts_with('\0') || (!is_utf16 && text.contains('\0')) {
        return refuse(name_binary(data));
    }
    if is_damaged {
        let line = text.split(char::REPLACEMENT_CHARACTER).take(1).flat_map(|it| it.split('\n'));
        return refuse(format!("line {}: this is not valid {}", line.count(), encoding.name()));
    }
    Ok(Decoded { text, is_guess: known.is_none() && encoding == WINDOWS_1252 })
}

/// Says what a file is that is no text.
fn name_binary(data: &[u8]) -> String {
    if data.starts_with(b"PAR1") {
        format!("the file is Parquet: convert it with: {}", convert::PARQUET)
    } else if memchr::memmem::find(data, b"xl/workbook.xml").is_some() {
        let hint = "save it as CSV, or convert its first sheet with";
        format!("the file is a workbook: {hint}: {}", convert::WORKBOOK)
    } else if let Some(kind) = infer::get(data) {
        format!("this is a .{} file and not text: unpack it, or save it as CSV", kind.extension())
    } else {
        "the file is not text, or is UTF-32: save it as UTF-8".into()
    }
}

/// Ends lines with `\n` and composes accents, so that names that look alike are alike.
pub(crate) fn normalize<'a>(text: &'a str, meter: &dyn Meter) -> Result<Cow<'a, str>> {
    meter.spend(text.len())?;
    let mut text = Cow::from(text.trim_start_matches('\u{FEFF}').trim_end_matches(['\0', '\x1A']));
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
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
pub(crate) fn unfenced(text: &str) -> &str {
    let fenced = text.strip_prefix("```").and_then(|rest| rest.trim_end().strip_suffix("```"));
    fenced.map_or(text, |inside| &inside[inside.find('\n').unwrap_or(0)..])
}

/// Turns the `\n`s of a test case that was copied as one string into line breaks.
pub(crate) fn with_line_breaks<'a>(text: &'a str, meter: &dyn Meter) -> Result<Cow<'a, str>> {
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
