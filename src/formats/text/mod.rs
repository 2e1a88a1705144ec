//! Bytes, lines, words and numbers, whatever the format.

pub(crate) mod decode;
pub(crate) mod line;
pub(crate) mod number;
pub(crate) mod word;
