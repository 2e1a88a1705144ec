//! What the targets in `fuzz/` call. Each function panics if it finds a fault.

use crate::{
    Analyzer, Error, Tree,
    api::{self, Limits, Session},
    meter::Unmetered,
    server::{
        call::{self, Gzip},
        gate,
    },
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

/// Every reader of tree files, against the analyzer.
pub fn formats(data: &[u8]) {
    api::soundness::check(data);
}

/// The lines of a batch file.
pub fn batch(data: &[u8]) {
    crate::cli::questions::check(data, data.len() / 2);
}

/// gRPC's framing, gzip, and the timeout header.
pub fn framing(data: &[u8]) {
    const LIMIT: usize = 1 << 16;
    assert_eq!(gate::mark_compressed(data).len(), data.len());
    let headers = [("grpc-encoding".parse().unwrap(), "gzip".parse().unwrap())];
    let gzip = Gzip::of(&headers.into_iter().collect(), true, LIMIT);
    assert!(gzip.open(data, &Unmetered).unwrap_or_default().len() <= LIMIT.max(data.len()));
    if let Ok(value) = http::HeaderValue::from_bytes(data) {
        call::timeout(&[("grpc-timeout".parse().unwrap(), value)].into_iter().collect());
    }
}
