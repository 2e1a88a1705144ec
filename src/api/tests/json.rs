//! The reader of requests, against the generated one.

use std::{cell::Cell, fmt::Debug};

use fastrand::Rng;
use prost::Message;
use serde::de::DeserializeOwned;

use crate::{
    api::json::{
        request::{Dialect, Fault, to_protobuf},
        schema::{self, Kind},
    },
    error::{Error, Reason},
    meter::{Meter, Unmetered},
    v1,
};

/// A value of this kind in plain JSON, and in another spelling that ProtoJSON allows.
fn spellings(kind: &Kind, random: &mut Rng) -> (String, String) {
    let same = |text: &str| (text.to_owned(), text.to_owned());
    let joined = |pairs: Vec<(String, String)>, [open, close]: [char; 2]| {
        let (plain, loose): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        let plain = Vec::from_iter(plain.into_iter().filter(|it| !it.is_empty()));
        (format!("{open}{}{close}", plain.join(",")), format!("{open}{}{close}", loose.join(",")))
    };
    match kind {
        Kind::Int64 | Kind::Sfixed64 | Kind::Uint32 => {
            let most = if let Kind::Uint32 = kind { u32::MAX.into() } else { (1 << 53) - 1 };
            let least = if let Kind::Uint32 = kind { 0 } else { -most };
            let number = random.i64(least..=most) >> random.u32(..53);
            let others =
                [format!("{number}.0"), format!("\"{number}\""), format!("\"{number}.00e0\"")];
            (number.to_string(), random.choice(others).unwrap())
        }
        Kind::Bool => same(&random.bool().to_string()),
        Kind::String => same(&format!("\"{}\"", r"1e2\né".repeat(random.usize(..40)))),
        Kind::Bytes => (r#""+/8=""#.into(), r#""-_8""#.into()),
        Kind::List(kind) => {
            joined((0..random.usize(..4)).map(|_| spellings(kind, random)).collect(), ['[', ']'])
        }
        Kind::Map => (r#"{"-1":0,"2":3}"#.into(), r#"{"2":1,"7":1,"-1":0,"2":3,"7":null}"#.into()),
        Kind::Message(fields) => {
            let mut chosen = Vec::from_iter(fields.iter().filter(|_| random.bool()));
            chosen.dedup_by(|a, b| a.oneof.is_some() && a.oneof == b.oneof);
            let mut entries = Vec::new();
            for is_last in [false, true] {
                random.shuffle(&mut chosen);
                for field in &chosen {
                    let (plain, loose) = spellings(&field.kind, random);
                    let name = if random.bool() { &field.name } else { &field.json_name };
                    entries.push(match (is_last, random.u8(..8)) {
                        (_, 0) => (String::new(), format!("\"{name}\":null")),
                        (true, _) => (format!("\"{name}\":{plain}"), format!("\"{name}\":{loose}")),
                        (false, 1 | 2) => (String::new(), format!("\"{name}\":{loose}")),
                        (false, _) => continue,
                    });
                }
            }
            joined(entries, ['{', '}'])
        }
    }
}

fn assert_agreement<Request: Message + Default + DeserializeOwned + PartialEq + Debug>(name: &str) {
    let random = &mut Rng::with_seed(12);
    for _ in 0..300 {
        let (plain, loose) = spellings(schema::request(name), random);
        let expected: Request = serde_json::from_str(&plain).unwrap();
        for json in [plain, loose] {
            let bytes = to_protobuf(name, json.as_bytes(), Dialect::ProtoJson, &Unmetered);
            assert_eq!(Request::decode(&*bytes.unwrap()).unwrap(), expected, "{json}");
        }
    }
}

#[test]
fn every_spelling_of_a_request_reads_as_the_plain_one() {
    assert_agreement::<v1::AnalyzeManyRequest>("AnalyzeManyRequest");
    assert_agreement::<v1::ReviewRequest>("ReviewRequest");
    assert_agreement::<v1::ParseTreeRequest>("ParseTreeRequest");
}

#[test]
fn a_bad_value_is_refused_with_its_field() {
    for (json, words) in [
        ("null", "expected an object, not null"),
        ("{} {}", "trailing characters"),
        (r#"{"open":{},"review":{}}"#, "give `open` or `review`, not both"),
        (r#"{"open":{"maxMove":null}}"#, "unknown field `maxMove`"),
        (r#"{"open":{"maxMoves":-1}}"#, "from 0 to 4294967295 for `max_moves`, not -1"),
        (r#"{"open":{"candidates":[null]}}"#, "`candidates` cannot list null"),
        (r#"{"open":{"candidates":[[1]]}}"#, "64 bits for `candidates`, not a list"),
        (r#"{"open":{"candidates":["1.5"]}}"#, r#"for `candidates`, not "1.5""#),
        (r#"{"open":{"candidates":[9223372036854775808]}}"#, "not 9223372036854775808"),
        (r#"{"open":{"tree":{"weights":{"a":1}}}}"#, r#"for `weights`, not "a""#),
        (r#"{"open":{"tree":{"nodes":[{"id":1e-400}]}}}"#, "for `id`, not 1e-400"),
        (r#"{"open":{"candidates":[1.00000000000000000001]}}"#, "not 1.00000000000000000001"),
        (r#"{"id":1}"#, "a string for `id`, not 1"),
        (r#"{"reuseTree":"true"}"#, "true or false for `reuse_tree`"),
    ] {
        let read =
            to_protobuf("BatchAnalyzeRequest", json.as_bytes(), Dialect::ProtoJson, &Unmetered);
        let Err(Fault::Json(fault)) = read else { panic!("{json} was read") };
        assert!(fault.to_string().contains(words), "{fault}");
    }
}

#[test]
fn base64_may_be_broken_into_lines() {
    for data in [r"WzEs\nMiwz\nXQ==\n", r"WzEsMi\r\nwzXQ=\r\n=", "WzEsMiwzXQ"] {
        let json = format!(r#"{{"data":"{data}"}}"#);
        let bytes =
            to_protobuf("ParseTreeRequest", json.as_bytes(), Dialect::ProtoJson, &Unmetered);
        let content = v1::ParseTreeRequest::decode(&*bytes.unwrap()).unwrap().content;
        assert_eq!(content, Some(v1::parse_tree_request::Content::Data(b"[1,2,3]".into())));
    }
}

/// Has this many bytes left to give.
struct Budget(Cell<usize>);

impl Meter for Budget {
    fn reserve(&self, bytes: usize) -> Result<(), Error> {
        let left = self.0.get().checked_sub(bytes);
        self.0.set(left.ok_or_else(|| Error::new(Reason::ExceedsMemoryBudget, "", ""))?);
        Ok(())
    }

    fn spend(&self, _: usize) -> Result<(), Error> {
        Ok(())
    }
}

#[test]
fn the_bytes_are_charged_before_they_are_written() {
    let json = format!(r#"{{"candidates":[{}-1]}}"#, "-1,".repeat(10_000));
    let read = |budget: usize| {
        to_protobuf("OpenRequest", json.as_bytes(), Dialect::ProtoJson, &Budget(budget.into()))
    };
    let bytes = read(usize::MAX).unwrap();
    let Err(Fault::Refused(refusal)) = read(3 * json.len() + bytes.capacity()) else {
        panic!("it took memory that it had not asked for");
    };
    assert_eq!(refusal.kind(), Reason::ExceedsMemoryBudget);
}
