//! What must hold of the readers for any bytes at all. The fuzzer and a test both check it.

use prost::Message;

use super::read_tree;
use crate::{
    api::{Limits, Method, answer},
    formats::{Content, Format},
    meter::Unmetered,
    proto::{OpenRequest, ParseOptions},
};

/// Panics unless the data is refused in few words, or is a tree that the analyzer accepts and that
/// reads back the same from its JSON. Returns whether it is a tree.
///
/// The first byte picks the format, or detection, and some flags.
pub(crate) fn check(data: &[u8]) -> bool {
    let Some((&choice, data)) = data.split_first() else { return false };
    let flag = |bit: u8, value: &str| if choice & bit == 0 { "" } else { value }.to_owned();
    let options = ParseOptions {
        format: Format::ALL.get(usize::from(choice & 15)).map_or("", |it| it.name()).into(),
        header: (choice & 16 != 0).then_some(true),
        null: flag(32, "-1"),
        parent_column: flag(64, "2"),
        weight_column: flag(128, "budget"),
        ..ParseOptions::default()
    };
    let read = |data, options| read_tree(Content::Data(data), options, &Limits::NONE, &Unmetered);
    let shown = || format!("{choice}, {:?}", String::from_utf8_lossy(data));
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

#[test]
fn damaged_samples_give_a_tree_or_an_error() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/trees")).unwrap();
    let mut samples: Vec<_> = folder.map(|it| std::fs::read(it.unwrap().path()).unwrap()).collect();
    samples.sort();
    let mut random = fastrand::Rng::with_seed(5);
    let mut trees = 0;
    for _ in 0..30_000 {
        let mut data = random.choice(&samples).unwrap().clone();
        for _ in 0..random.usize(1..4) {
            let donor = random.choice(&samples).unwrap();
            let mut graft: Vec<_> = donor[random.usize(..donor.len())..].to_vec();
            graft.truncate(random.usize(..6));
            graft.extend((random.u8(..8) == 0).then(|| random.u8(..)));
            let start = random.usize(..=data.len());
            data.splice(start..data.len().min(start + random.usize(..4)), graft);
        }
        data.insert(0, if random.bool() { 15 } else { random.u8(..) });
        trees += usize::from(check(&data));
    }
    assert!(trees > 1_000, "only {trees} samples were still trees");
}
