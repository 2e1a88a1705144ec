//! The only protobuf decoding written by hand.
//!
//! prost would make a 64-byte struct of every node, even of an empty one of two bytes, and could not
//! be stopped on the way. This counts first, asks for the memory, and fills columns. It accepts and
//! refuses the same bytes as prost, which `agreement` checks.

#[cfg(any(test, fuzzing))]
pub(crate) mod agreement;

use std::hint::select_unpredictable;

use super::{
    Limits,
    question::{Description, Kind, Question},
};
use crate::{
    error::{Error, Reason},
    meter::{Meter, make_room},
    tree::Links,
};

const VARINT: u32 = 0;
const FIXED_64: u32 = 1;
const SIZED: u32 = 2;
const GROUP: u32 = 3;
const GROUP_END: u32 = 4;
const FIXED_32: u32 = 5;
/// In each byte of a number, the bit that says that another follows.
const MORE: u32 = 0x8080_8080;

/// The fields of a `BatchAnalyzeRequest` but for its question, which can be read with no memory.
#[derive(Debug, Default)]
pub(super) struct Envelope<'a> {
    pub(super) id: &'a str,
    pub(super) reuse_tree: bool,
}

impl<'a> Envelope<'a> {
    pub(super) fn of(bytes: &'a [u8]) -> Result<Self, Error> {
        let (mut envelope, mut reader) = (Self::default(), Reader::new(bytes));
        while let Some(key) = reader.key()? {
            match key.field {
                1 => envelope.id = reader.text(key)?,
                5 => envelope.reuse_tree = reader.number(key)? != 0,
                _ => reader.skip(key)?,
            }
        }
        Ok(envelope)
    }
}

/// The item of an `AnalyzeManyRequest` that is next from `at` on, as a range of `bytes`.
pub(crate) fn next_item(bytes: &[u8], at: usize) -> Result<Option<std::ops::Range<usize>>, Error> {
    let mut reader = Reader { at, ..Reader::new(bytes) };
    while let Some(key) = reader.key()? {
        if key.field == 1 {
            return reader.nested(key).map(|item| Some(item.at..item.end));
        }
        reader.skip(key)?;
    }
    Ok(None)
}

pub(super) struct Decoder<'a> {
    pub(super) limits: &'a Limits,
    pub(super) meter: &'a dyn Meter,
}

impl Decoder<'_> {
    pub(super) fn request<'a>(
        &self,
        kind: Kind,
        bytes: &'a [u8],
    ) -> Result<(Description<'a>, Question), Error> {
        let mut request = (Description::default(), Question { kind, ..Question::default() });
        self.question(Reader::new(bytes), &mut request)?;
        Ok(request)
    }

    /// The question in a `BatchAnalyzeRequest`.
    pub(super) fn item<'a>(
        &self,
        bytes: &'a [u8],
    ) -> Result<Option<(Description<'a>, Question)>, Error> {
        let (mut item, mut reader) = (None::<(_, Question)>, Reader::new(bytes));
        while let Some(key) = reader.key()? {
            let kind = match key.field {
                2 => Kind::Respond,
                3 => Kind::Open,
                4 => Kind::Evaluate,
                6 => Kind::Review,
                _ => {
                    reader.skip(key)?;
                    continue;
                }
            };
            // The same member of a oneof merges; another replaces it.
            item.take_if(|(_, question)| question.kind != kind);
            let blank = || (Description::default(), Question { kind, ..Question::default() });
            self.question(reader.nested(key)?, item.get_or_insert_with(blank))?;
        }
        Ok(item)
    }

    fn question<'a>(
        &self,
        mut reader: Reader<'a>,
        (tree, question): &mut (Description<'a>, Question),
    ) -> Result<(), Error> {
        use Kind::{Evaluate, Open, Respond, Review};
        while let Some(key) = reader.key()? {
            match (question.kind, key.field) {
                (_, 1) => self.tree(reader.nested(key)?, tree)?,
                (Respond, 2) => question.opponent_move = Some(reader.number(key)? as i64),
                (Open, 2) | (Respond | Evaluate | Review, 3) => {
                    question.max_moves = reader.number(key)? as u32
                }
                (Open, 3) | (Respond, 4) | (Evaluate, 7) => {
                    self.list(&mut reader, key, &mut question.candidates)?
                }
                (Evaluate | Review, 2) => self.list(&mut reader, key, &mut question.history)?,
                (Evaluate, 4) => question.max_line = reader.number(key)? as u32,
                (Evaluate, 5) | (Review, 4) => question.players = Some(reader.number(key)? as u32),
                (Evaluate, 6) => question.include_nodes = reader.number(key)? != 0,
                (Review, 5) => question.only_mistakes = reader.number(key)? != 0,
                (Review, 6) => question.first_turn = reader.number(key)? as u32,
                (Review, 7) => question.max_turns = reader.number(key)? as u32,
                _ => reader.skip(key)?,
            }
        }
        Ok(())
    }

    fn tree<'a>(&self, mut reader: Reader<'a>, tree: &mut Description<'a>) -> Result<(), Error> {
        let (mut counter, mut nodes) = (reader, 0);
        loop {
            nodes += counter.usual_nodes(|_, _| Some(()));
            let Some(key) = counter.key()? else { break };
            counter.skip(key)?;
            nodes += usize::from(key.field == 1);
        }
        self.limits.check_nodes(tree.nodes.len() + nodes)?;
        self.meter.spend(nodes)?;
        tree.nodes.reserve(nodes, self.meter)?;

        let mut is_usual = true;
        loop {
            is_usual = is_usual && reader.read_usual_nodes(&mut tree.nodes);
            let Some(key) = reader.key()? else { return Ok(()) };
            match key.field {
                1 => tree.nodes.push(reader.nested(key)?.numbers()?),
                2 => tree.level_order = reader.text(key)?,
                3 => self.edges(reader.nested(key)?, tree)?,
                4 => {
                    let [id, weight] = reader.nested(key)?.numbers()?;
                    make_room(&mut tree.weights, 1, self.meter)?;
                    tree.weights.push((id.unwrap_or(0), weight.unwrap_or(0)));
                }
                5 => self.list(&mut reader, key, &mut tree.blocked)?,
                _ => reader.skip(key)?,
            }
        }
    }

    fn edges(&self, mut reader: Reader, tree: &mut Description) -> Result<(), Error> {
        while let Some(key) = reader.key()? {
            let ends = match key.field {
                1 => &mut tree.sources,
                2 => &mut tree.targets,
                _ => {
                    reader.skip(key)?;
                    continue;
                }
            };
            self.limits.check_nodes(ends.len() + reader.count(key)? + 1)?;
            self.list(&mut reader, key, ends)?;
        }
        Ok(())
    }

    /// A repeated int64, packed or not.
    fn list(&self, reader: &mut Reader, key: Key, list: &mut Vec<i64>) -> Result<(), Error> {
        make_room(list, reader.count(key)?, self.meter)?;
        if key.kind != SIZED {
            list.push(reader.number(key)? as i64);
            return Ok(());
        }
        let mut packed = reader.nested(key)?;
        while packed.at < packed.end {
            list.push(packed.varint()? as i64);
        }
        Ok(())
    }
}

/// The first four bytes of each number in the `Node` in the first `len` bytes, and how many it has,
/// if it is of the usual kind: an id, fields in order, and no number longer than that.
/// An absent link repeats the id.
///
/// Which fields are there and how long they are cannot be predicted, so nothing here branches on that.
#[inline(always)]
fn words(bytes: &[u8], len: usize) -> Option<([u32; 4], usize)> {
    let mut padded;
    let window = match bytes.first_chunk::<20>() {
        Some(window) => window,
        None => {
            padded = [0; 20];
            padded[..bytes.len()].copy_from_slice(bytes);
            &padded
        }
    };
    let (mut words, mut count, mut at) = ([0; 4], 0, 0);
    for column in 0..4 {
        let [key, word @ ..] = *window[at..].first_chunk::<5>()?;
        let (word, is_there) = (u32::from_le_bytes(word), key == (column as u8 + 1) << 3);
        (is_there || column > 0).then_some(())?;
        let next = at + 2 + (!word & MORE | 1 << 31).trailing_zeros() as usize / 8;
        words[column] = select_unpredictable(is_there, word, words[0]);
        at = select_unpredictable(is_there, next, at);
        count += usize::from(is_there);
    }
    (at == len).then_some((words, count))
}

/// Turns rows of [`words`] into numbers with vector instructions. Returns how many differ from
/// their row's id, or `None` if a number goes on past its word.
fn unpack(rows: &mut [[u32; 4]]) -> Option<usize> {
    let mut all = 0;
    for word in rows.as_flattened_mut() {
        let ends = !*word & MORE;
        let bytes = *word & (ends ^ ends.wrapping_sub(1));
        let pairs = bytes & 0x007f_007f | bytes >> 1 & 0x3f80_3f80;
        (*word, all) = (pairs & 0x3fff | pairs >> 2 & 0x0fff_c000, all | bytes);
    }
    let add = |sums: [u32; 4], row: &[u32; 4]| {
        std::array::from_fn(|column| sums[column] + u32::from(row[column] != row[0]))
    };
    (all >> 31 == 0).then(|| rows.iter().fold([0; 4], add).iter().sum::<u32>() as usize)
}

#[derive(Clone, Copy)]
struct Key {
    field: u32,
    kind: u32,
}

/// The part `at..end` of a request.
#[derive(Clone, Copy)]
struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
    end: usize,
    /// How much deeper messages and groups may nest.
    depth: u8,
}

impl<'a> Reader<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, end: bytes.len(), depth: 100 }
    }

    #[cold]
    fn malformed(self, fault: &str) -> Error {
        let message = format!("the request is not valid protobuf: {fault} at byte {}", self.at);
        Error::new(Reason::MalformedMessage, "", message)
    }

    #[inline(always)]
    fn varint(&mut self) -> Result<u64, Error> {
        let bytes = &self.bytes[self.at..self.end];
        if let [byte @ ..0x80, ..] = *bytes {
            self.at += 1;
            return Ok(byte.into());
        } else if let Some(&[ref first @ .., ninth @ ..0x80]) = bytes.first_chunk::<9>()
            && let word = u64::from_le_bytes(*first)
            && !word & 0x8080_8080_8080_8080 == 0
        {
            // Nine bytes, as nearly all random ids have.
            let word = word & 0x007f_007f_007f_007f | word >> 1 & 0x3f80_3f80_3f80_3f80;
            let word = word & 0x0000_3fff_0000_3fff | word >> 2 & 0x0fff_c000_0fff_c000;
            self.at += 9;
            return Ok(word & 0x0fff_ffff | word >> 32 << 28 | u64::from(ninth) << 56);
        }
        let mut value = 0;
        for (place, &byte) in bytes.iter().take(10).enumerate() {
            value |= u64::from(byte & 0x7f) << (7 * place);
            if byte < if place < 9 { 0x80 } else { 2 } {
                self.at += place + 1;
                return Ok(value);
            }
        }
        Err(self.malformed("a number is cut short or too long"))
    }

    #[inline(always)]
    fn key(&mut self) -> Result<Option<Key>, Error> {
        if self.at == self.end {
            return Ok(None);
        }
        match u32::try_from(self.varint()?) {
            Ok(key @ 8..) => Ok(Some(Key { field: key >> 3, kind: key & 7 })),
            _ => Err(self.malformed("a field number is out of range")),
        }
    }

    #[inline(always)]
    fn expect(self, key: Key, kind: u32) -> Result<(), Error> {
        if key.kind == kind { Ok(()) } else { Err(self.malformed("a field has the wrong type")) }
    }

    #[inline(always)]
    fn take(&mut self, len: u64) -> Result<Self, Error> {
        if len > (self.end - self.at) as u64 {
            return Err(self.malformed("a field is cut short"));
        }
        let at = self.at;
        self.at += len as usize;
        Ok(Self { at, end: self.at, depth: self.depth - 1, ..*self })
    }

    #[inline(always)]
    fn number(&mut self, key: Key) -> Result<u64, Error> {
        self.expect(key, VARINT)?;
        self.varint()
    }

    #[inline(always)]
    fn nested(&mut self, key: Key) -> Result<Self, Error> {
        self.expect(key, SIZED)?;
        let len = self.varint()?;
        self.take(len)
    }

    fn text(&mut self, key: Key) -> Result<&'a str, Error> {
        let text = self.nested(key)?;
        str::from_utf8(&self.bytes[text.at..text.end])
            .map_err(|_| text.malformed("text is not UTF-8"))
    }

    /// A message whose fields are int64s numbered from 1.
    #[inline(always)]
    fn numbers<const N: usize>(mut self) -> Result<[Option<i64>; N], Error> {
        let mut numbers = [None; N];
        while let Some(key) = self.key()? {
            match numbers.get_mut(key.field as usize - 1) {
                Some(number) => *number = Some(self.number(key)? as i64),
                None => self.skip(key)?,
            }
        }
        Ok(numbers)
    }

    /// Passes over short `Node`s for as long as `take` takes them, and counts them. It gets the
    /// request from each one's first field on, and the node's length.
    #[inline(always)]
    fn usual_nodes(&mut self, mut take: impl FnMut(&[u8], usize) -> Option<()>) -> usize {
        let (mut at, mut count) = (self.at, 0);
        while let Some(&[0x0a, len @ ..0x80]) = self.bytes.get(at..at + 2)
            && let next = at + 2 + usize::from(len)
            && next <= self.end
            && take(&self.bytes[at + 2..], len.into()).is_some()
        {
            (at, count) = (next, count + 1);
        }
        self.at = at;
        count
    }

    /// Reads the usual nodes that lie ahead. Returns false on meeting any other kind.
    fn read_usual_nodes(&mut self, nodes: &mut Links) -> bool {
        let mut block = [[0; 4]; 32];
        loop {
            let (mut ahead, mut len, mut links) = (*self, 0, 0);
            ahead.usual_nodes(|bytes, size| {
                let (row, (words, count)) = (block.get_mut(len)?, words(bytes, size)?);
                (*row, len, links) = (words, len + 1, links + count - 1);
                Some(())
            });
            // A link to itself would pass for an absent one, and so upsets the count.
            if len == 0 || unpack(&mut block[..len]) != Some(links) {
                return self.bytes.get(self.at) != Some(&0x0a);
            }
            nodes.extend(&block[..len]);
            *self = ahead;
        }
    }

    /// How many int64s the field ahead holds.
    fn count(mut self, key: Key) -> Result<usize, Error> {
        if key.kind != SIZED {
            return Ok(1);
        }
        let packed = self.nested(key)?;
        let ends = |block: &[u8]| block.iter().map(|&byte| u8::from(byte < 0x80)).sum::<u8>();
        Ok(self.bytes[packed.at..packed.end].chunks(128).map(ends).map(usize::from).sum())
    }

    #[inline(always)]
    fn skip(&mut self, key: Key) -> Result<(), Error> {
        match key.kind {
            VARINT => self.varint().map(drop),
            FIXED_64 => self.take(8).map(drop),
            SIZED => self.nested(key).map(drop),
            FIXED_32 => self.take(4).map(drop),
            GROUP => self.after_group(key.field).map(|at| self.at = at),
            _ => Err(self.malformed("a field has no known type")),
        }
    }

    #[cold]
    fn after_group(mut self, field: u32) -> Result<usize, Error> {
        self.depth -= 1;
        loop {
            match self.key()? {
                Some(key) if key.kind == GROUP_END && key.field == field => return Ok(self.at),
                Some(key) if self.depth > 0 => self.skip(key)?,
                _ => return Err(self.malformed("a group is too deep or has no end")),
            }
        }
    }
}
