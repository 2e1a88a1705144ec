//! What the commands ask of a file's name.

use std::path::Path;

use crate::printable::printable;

/// The path as a message gives it.
pub(super) fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy()).into()
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}
