//! What must hold of the readers for any bytes at all. The fuzzer and a test both check it.

use prost::Message;

use super::read_tree;
use crate::{
    api::{Limits, Method, answer},
    formats::{Content, Format},
    meter::Unmetered,
    v1::{OpenRequest, ParseOptions},
};

/// Panics unless the data is refused in few words, or is a tree that the analyzer accepts and that
/// reads back the same from its JSON. Returns whether it is a tree.
///
/// The first byte picks the format or detection, and the second one the other options.
pub(crate) fn check(data: &[u8]) -> bool {
    let Some((&[format, flags], data)) = data.split_first_chunk() else { return false };
    let flag = |bit: u8, value: &str| if flags & bit == 0 { "" } else { value }.to_owned();
    let options = ParseOptions {
        format: Format::ALL.get(usize::from(format % 16)).map_or("", |it| it.name()).into(),
        header: (flags & 1 != 0).then_some(format < 128),
        null: flag(2, "-1"),
        id_column: flag(4, "name"),
        parent_column: flag(8, "2"),
        left_column: flag(16, "2"),
        right_column: flag(32, "3"),
        children_column: flag(64, "kids"),
        weight_column: flag(128, "budget"),
        ..ParseOptions::default()
    };
    let read = |data, options| read_tree(Content::Data(data), options, &Limits::NONE, &Unmetered);
    let shown = || format!("{options:?}, {:?}", String::from_utf8_lossy(data));
    let tree = match read(data, &options) {
        Ok(parsed) => parsed.tree,
        Err(error) => {
            assert!(error.to_string().len() < 2000, "{}: {error}", shown());
            return false;
        }
    };
    let (json, detect) = (serde_json::to_vec(&tree).unwrap(), ParseOptions::default());
    assert_eq!(read(&json, &detect).map(|again| again.tree).as_ref(), Ok(&tree), "{}", shown());
    let request = OpenRequest { tree, ..OpenRequest::default() }.encode_to_vec();
    if let Err(error) = answer(Method::Open, &request, &Limits::NONE, &Unmetered) {
        // The schema's JSON can hold these faults, and they are not the shape's.
        assert!(matches!(error.reason(), "ALL_BLOCKED" | "INVALID_WEIGHT"), "{}: {error}", shown());
    }
    true
}
