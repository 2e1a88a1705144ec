//! What must hold of the readers for any bytes at all. The fuzzer and a test both check it.

use prost::Message;

use crate::{
    api::{Limits, Method, answer},
    formats::{Content, Format, Options, Roots, parse},
    meter::Unmetered,
    v1::OpenRequest,
};

/// Panics unless the data is refused in few words, or is a tree that the analyzer accepts and that
/// reads back the same from its JSON. Returns whether it is a tree.
///
/// The first byte picks the format or detection, and the next two the other options.
pub(crate) fn check(data: &[u8]) -> bool {
    let Some((&[format, low, high], data)) = data.split_first_chunk() else { return false };
    let has = |bit: u8| u16::from_le_bytes([low, high]) >> bit & 1 == 1;
    let flag = |bit, value| if has(bit) { value } else { "" };
    let options = Options {
        format: Format::ALL.get(usize::from(format % 32)).copied(),
        header: has(0).then_some(format < 128),
        null: flag(1, "-1"),
        id_column: flag(2, "name"),
        parent_column: flag(3, "2"),
        left_column: flag(4, "2"),
        right_column: flag(5, "3"),
        children_column: flag(6, "kids"),
        weight_column: flag(7, "budget"),
        name_column: flag(8, "3"),
        roots: has(9).then_some(if has(10) { Roots::Apart } else { Roots::Join }),
        tree_number: has(11).then_some(1 + u32::from(has(10))),
        level_columns: flag(12, "1,2"),
        path_separator: flag(13, "."),
        decimal_mark: flag(14, ","),
        finds_names: has(15),
        ..Options::default()
    };
    let read = |data, options| {
        let parsed = parse(Content::Data(data), options, usize::MAX, &Unmetered)?;
        Ok::<_, crate::Error>(Some(parsed.message()))
    };
    let shown = || format!("{options:?}, {:?}", String::from_utf8_lossy(data));
    let tree = match read(data, options) {
        Ok(tree) => tree,
        Err(error) => {
            assert!(error.message().len() < 2000, "{}: {error}", shown());
            return false;
        }
    };
    let json = serde_json::to_vec(&tree).unwrap();
    assert_eq!(read(&json, Options::default()).as_ref(), Ok(&tree), "{}", shown());
    let request = OpenRequest { tree, ..OpenRequest::default() }.encode_to_vec();
    if let Err(error) = answer(Method::Open, &request, &Limits::NONE, &Unmetered) {
        // The schema's JSON can hold these faults, and they are not the shape's.
        assert!(matches!(error.reason(), "ALL_BLOCKED" | "INVALID_WEIGHT"), "{}: {error}", shown());
    }
    true
}
