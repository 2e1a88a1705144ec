//! From a file's bytes to text in one spelling, with every line where it was.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::error::{Error, Reason, quote};
use crate::formats::{Result, convert};
use crate::meter::Meter;

/// By the byte-order mark, else the encoding's `label`, else as UTF-8.
pub(crate) fn decode<'a>(data: &'a [u8], label: &str, meter: &dyn Meter) -> Result<Cow<'a, str>> {
    let asked = Encoding::for_label_no_replacement(label.as_bytes());
    if asked.is_none() && !label.is_empty() {
        let label = quote(label);
        let message =
            format!("--encoding takes a label such as shift_jis, gbk or latin1, not {label}");
        return Err(Error::new(Reason::ConflictingOptions, "options.encoding", message));
    }
    let (encoding, mark) = Encoding::for_bom(data).unwrap_or((asked.unwrap_or(UTF_8), 0));
    // UTF-8 is not copied.
    meter.pass(data.len(), if encoding == UTF_8 { 0 } else { 3 })?;
    let text = encoding.decode_without_bom_handling_and_without_replacement(&data[mark..]);
    let is_binary =
        |text: &str| text.trim_end_matches('\0').bytes().take(SNIFFED_BYTES).any(|it| it == 0);
    if let Some(text) = text.filter(|text| !is_binary(text)) {
        return Ok(text);
    }
    meter.pass(data.len(), 4)?;
    let (text, _, _) = encoding.decode(data);
    let refuse = |why: String| Error::new(Reason::UnreadableTree, "data", why);
    if text.contains('\0') {
        return Err(refuse(name_binary(data)));
    }
    let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
    let (line, name) = (1 + before.matches('\n').count(), encoding.name());
    let error = refuse(format!(
        "line {line}: this is not valid {name}: name the file's encoding with --encoding, \
         such as windows-1252, windows-1251 or shift_jis"
    ));
    // Excel saves CSV so in Western Europe and the Americas.
    Err(if asked.is_none() { error.offering([("encoding", "windows-1252")]) } else { error })
}

/// How far into a file a zero byte is looked for. Text has none.
const SNIFFED_BYTES: usize = 8000;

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
        "the file is not text: if it is UTF-16 without a byte-order mark, pass --encoding utf-16le \
         (from Windows) or utf-16be"
            .into()
    }
}

/// Ends lines with `\n` and composes accents, so that names that look alike are alike.
pub(crate) fn normalize<'a>(text: &'a str, meter: &dyn Meter) -> Result<Cow<'a, str>> {
    meter.spend(text.len())?;
    let mut text = Cow::from(text.trim_start_matches('\u{FEFF}').trim_end_matches(['\0', '\x1A']));
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        meter.pass(text.len(), 1)?;
        let mut plain = String::with_capacity(text.len());
        for (place, piece) in text.split('\r').enumerate() {
            plain.extend((place > 0 && !piece.starts_with('\n')).then_some('\n'));
            plain.push_str(piece);
        }
        text = plain.into();
    }
    // Nothing composes below U+0300, whose first byte is 0xCC.
    if text.bytes().fold(0, u8::max) >= 0xCC && is_nfc_quick(text.chars()) != IsNormalized::Yes {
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
