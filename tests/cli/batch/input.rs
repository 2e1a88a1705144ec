//! Files that are not plain lines of text.

use std::{fs, io::Write};

use flate2::{Compression, write::GzEncoder};

use super::QUESTION;
use crate::{Run, feed, finish, start};

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn batch(name: &str, bytes: impl AsRef<[u8]>) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    feed(&["batch", path.to_str().unwrap(), "--output-format", "csv"], "")
}

fn cases() -> String {
    (1..5000).map(|n| format!("{{\"root\":[{n},0]}}\n")).collect()
}

#[test]
fn gzip_is_read_to_its_end_or_as_far_as_it_goes() {
    let cases = cases();
    let (plain, (head, tail)) = (batch("a.jsonl", &cases), cases.split_at(1000));
    let packed = [gzip(head), gzip(tail)].concat();
    assert_eq!((plain.code, batch("a.jsonl.gz", &packed).out), (0, plain.out.clone()));

    let cut = batch("a.GZ", &packed[..packed.len() - 100]);
    assert!(cut.code == 1 && cut.err.contains("cannot read"), "{}", cut.err);
    assert!(cut.out.lines().count() > 1000 && plain.out.starts_with(&cut.out));
}

#[test]
fn what_is_no_text_or_is_one_array_gets_one_message() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise = Vec::from_iter((0..50_000).map(|_| random.u8(..)));
    for (bytes, words) in [
        (gzip(&cases()), "end the name with .gz"),
        ([b"PK\x03\x04", &noise[..]].concat(), "it is not text"),
        (noise, "it is not text"),
        (format!("[{QUESTION},{QUESTION}]").into(), "one JSON array"),
        (format!("[ {QUESTION},\n{QUESTION} ]").into(), "one JSON array"),
        ("\u{FEFF}[\r\n  {\r\n    \"root\": [1]\r\n  }\r\n]".into(), "one JSON array"),
    ] {
        let refusal = batch("a.json", bytes);
        assert_eq!((refusal.code, &*refusal.out, refusal.err.lines().count()), (1, "", 1));
        assert!(refusal.err.contains(words), "{refusal:?}");
    }
}

#[test]
fn a_list_with_a_request_on_each_line_and_a_damaged_file_are_still_read() {
    let list = batch("a.json", format!("[\n  {QUESTION},\n  {QUESTION}\n]"));
    assert!(list.err.starts_with("2 answered, 0 failed"), "{list:?}");
    let damaged = batch("a.json", format!("{QUESTION}\n{}\n{QUESTION}", "\0".repeat(99)));
    assert!(damaged.err.contains("2 answered, 1 failed"), "{damaged:?}");
}

#[test]
fn a_line_past_the_limit_fails_alone() {
    let mut child = start(&["batch", "-", "--output-format", "csv"]);
    let (mut input, mebibyte) = (child.stdin.take().unwrap(), "1,".repeat(1 << 19));
    write!(input, "{QUESTION}\n{{\"root\":[").unwrap();
    (0..512).for_each(|_| input.write_all(mebibyte.as_bytes()).unwrap());
    write!(input, "1]}}\n{QUESTION}").unwrap();
    drop(input);
    let run = finish(child);
    assert!(run.err.contains("2 answered, 1 failed"), "{run:?}");
    assert!(run.out.contains("MESSAGE_TOO_LARGE,line 2: a line may have 512 MiB"), "{run:?}");
}
