//! What shell commands print that could pass for paths.

use super::candidate::{Candidate, Evidence};
use crate::formats::{Input, text::line};

/// Listings that do not begin each line with a whole path, or with a size and a path.
pub(super) fn recognize<'a>(input: &Input, lines: &[&str]) -> Option<Candidate<'a>> {
    let lines = lines.iter().copied().filter(|line| !line::is_from_shell(line));
    let entries = lines.clone().filter(|line| !line.starts_with("total "));
    let all = |is_such: fn(&str) -> bool| {
        entries.clone().nth(1).is_some() && entries.clone().all(is_such)
    };
    let what = if has_folder_headings(input, lines) {
        "what `ls -R` prints"
    } else if all(has_checksum) {
        "a listing with checksums"
    } else if all(has_mode) {
        "a listing with modes and owners"
    } else {
        return None;
    };
    let hint = "that is not read, so list the paths alone, with `find .` or `tar tf`";
    Some(Candidate::new(Evidence::Mark, what, hint))
}

/// `.:` at the top, or `./src:` below a blank line.
fn has_folder_headings<'a>(
    input: &Input,
    mut lines: impl Iterator<Item = &'a str> + Clone,
) -> bool {
    let first = lines.clone().next().unwrap_or_default();
    let top = first.strip_suffix(':').unwrap_or(".").trim_end_matches('/');
    let is_heading = |line: &str| {
        line.strip_prefix(top).is_some_and(|rest| rest.starts_with('/') && rest.ends_with(':'))
            && input.text[..input.offset(line)].ends_with("\n\n")
    };
    let is_flat =
        !lines.clone().any(|line| line.starts_with([' ', '\t']) || line.starts_with("- "));
    is_flat && (first == ".:" || lines.any(is_heading))
}

/// As `md5sum` and `sha256sum` print it. Two hashes are an edge.
fn has_checksum(line: &str) -> bool {
    let is_hash = |word: &str| word.len() >= 32 && word.bytes().all(|it| it.is_ascii_hexdigit());
    line.trim_start_matches('\\').split_once(' ').is_some_and(|(hash, rest)| {
        is_hash(hash) && rest.starts_with([' ', '*']) && !rest.split_whitespace().any(is_hash)
    })
}

/// As `tar tvf`, `ls -l` and `find -ls` print it, before an owner, a size, a time and a path.
fn has_mode(line: &str) -> bool {
    let mut words = line.split_whitespace().skip_while(|word| word.parse::<u64>().is_ok());
    let mode = words.next().unwrap_or_default().trim_end_matches(['.', '+', '@']).as_bytes();
    mode.len() == 10
        && mode[1..].iter().all(|right| b"-rwxsStT".contains(right))
        && words.nth(4).is_some()
        && !line.contains('\t')
}
