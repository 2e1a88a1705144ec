//! What the targets in `fuzz/` call. Each function panics if it finds a fault.

use prost::Message;

use crate::{
    Analyzer, Error, Tree,
    api::{self, Limits, Method, Session},
    formats::{Content, Format},
    meter::Unmetered,
    proto::{OpenRequest, ParseOptions},
    server::{backlog, frames},
};

/// The protobuf decoder against prost, and then everything behind it.
pub fn wire(data: &[u8]) {
    api::agreement::check(data);
    let mut session = Session::default();
    for index in 0..2 {
        session.answer(data, index, &Limits::NONE, &Unmetered);
    }
}

/// Level-order text. Whatever is accepted must hold exactly the numbers that were written.
pub fn level_order(data: &[u8]) {
    let Ok(text) = str::from_utf8(data) else { return };
    let Ok(tree) = Tree::from_level_order(text) else { return };
    let words = text.split([',', '[', ']']).filter_map(|word| word.trim().parse().ok());
    let ids: Vec<i64> = words.collect();
    let rated: Result<_, Error> =
        Analyzer::new(tree.clone()).solve(&[]).and_then(|it| it.rate(&ids));
    assert_eq!(rated.map(|moves| moves.len()), Ok(tree.len()));
}

/// Every reader of tree files. The first byte picks the format, or detection, and some flags.
/// Whatever shape is accepted must be one that the analyzer accepts too.
pub fn formats(data: &[u8]) {
    let Some((&choice, data)) = data.split_first() else { return };
    let flag = |bit: u8, value: &str| if choice & bit == 0 { "" } else { value }.to_owned();
    let options = ParseOptions {
        format: Format::ALL.get(usize::from(choice & 15)).map_or("", |it| it.name()).into(),
        header: (choice & 16 != 0).then_some(true),
        null: flag(32, "-1"),
        parent_column: flag(64, "2"),
        weight_column: flag(128, "w"),
        ..ParseOptions::default()
    };
    let Ok(parsed) = api::read_tree(Content::Data(data), &options, &Limits::NONE, &Unmetered)
    else {
        return;
    };
    let request = OpenRequest { tree: parsed.tree, ..OpenRequest::default() }.encode_to_vec();
    if let Err(error) = api::answer(Method::Open, &request, &Limits::NONE, &Unmetered) {
        assert!(matches!(error.reason(), "ALL_BLOCKED" | "INVALID_WEIGHT"), "{error}");
    }
}

/// HTTP/2's and gRPC's framing, gzip, and the timeout header.
pub fn framing(data: &[u8]) {
    let (mut scanner, backlog) = (backlog::Scanner::new(), Default::default());
    data.chunks(7).for_each(|read| scanner.scan(read, &backlog));
    const LIMIT: usize = 1 << 16;
    for frame in frames::split(data) {
        if let Ok(message) = frames::open(frame, true, LIMIT, &Unmetered) {
            assert!(message.len() <= LIMIT.max(frame.len()));
        }
    }
    if let Ok(value) = http::HeaderValue::from_bytes(data) {
        crate::server::call::timeout(
            &[("grpc-timeout".parse().unwrap(), value)].into_iter().collect(),
        );
    }
}
