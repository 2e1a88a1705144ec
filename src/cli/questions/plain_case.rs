//! A quick way through a case exactly as `generate` writes it: `{"root":[1,null,3],"n":2,"x":1}`.
//!
//! For a small tree, reading JSON in general takes longer than answering. This reads one pattern
//! in one pass, and leaves any other line, and any mistake, to the general way.

pub(super) struct PlainCase<'a> {
    pub(super) root: &'a str,
    pub(super) n: i64,
    pub(super) x: Option<i64>,
}

impl<'a> PlainCase<'a> {
    pub(super) fn of(line: &'a str) -> Option<Self> {
        let from_root = line.strip_prefix(r#"{"root":"#)?;
        let (nodes, rest) = list(from_root.as_bytes())?;
        let root = &from_root[..from_root.len() - rest.len()];
        let (n, rest) = number(rest.strip_prefix(br#","n":"#)?)?;
        let (x, rest) = match rest.strip_prefix(br#","x":"#) {
            Some(rest) => number(rest).map(|(x, rest)| (Some(x), rest))?,
            None => (None, rest),
        };
        (n == nodes && rest == b"}").then_some(Self { root, n, x })
    }
}

/// Passes over a list of numbers and nulls, and counts the numbers.
fn list(text: &[u8]) -> Option<(i64, &[u8])> {
    let (mut nodes, mut rest) = (0, text.strip_prefix(b"[")?);
    loop {
        if let Some(after) = rest.strip_prefix(b"null") {
            rest = after;
        } else {
            rest = number(rest)?.1;
            nodes += 1;
        }
        match rest {
            [b',', after @ ..] => rest = after,
            [b']', after @ ..] => return Some((nodes, after)),
            _ => return None,
        }
    }
}

/// A positive integer, and what follows it.
#[inline]
fn number(text: &[u8]) -> Option<(i64, &[u8])> {
    let [first @ b'1'..=b'9', after @ ..] = text else { return None };
    let (mut value, mut rest) = (i64::from(first - b'0'), after);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        value = value.checked_mul(10)?.checked_add((digit - b'0').into())?;
        rest = after;
    }
    Some((value, rest))
}
