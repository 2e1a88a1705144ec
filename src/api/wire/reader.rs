//! Protobuf's keys, numbers and nested fields, whatever the message.

use crate::error::{Error, Reason};

const VARINT: u32 = 0;
const FIXED_64: u32 = 1;
pub(super) const SIZED: u32 = 2;
const GROUP: u32 = 3;
const GROUP_END: u32 = 4;
const FIXED_32: u32 = 5;

#[derive(Clone, Copy)]
pub(super) struct Key {
    pub(super) field: u32,
    pub(super) kind: u32,
}

/// The part `at..end` of a request.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) at: usize,
    pub(super) end: usize,
    /// How much deeper messages and groups may nest.
    depth: u8,
}

impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, end: bytes.len(), depth: 100 }
    }

    /// The same request from `at` on.
    pub(super) fn from(self, at: usize) -> Self {
        Self { at, ..self }
    }

    #[cold]
    fn malformed(self, fault: &str) -> Error {
        let message = format!("the request is not valid protobuf: {fault} at byte {}", self.at);
        Error::new(Reason::MalformedMessage, "", message)
    }

    #[inline(always)]
    pub(super) fn varint(&mut self) -> Result<u64, Error> {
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
    pub(super) fn key(&mut self) -> Result<Option<Key>, Error> {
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
    pub(super) fn number(&mut self, key: Key) -> Result<u64, Error> {
        self.expect(key, VARINT)?;
        self.varint()
    }

    #[inline(always)]
    pub(super) fn nested(&mut self, key: Key) -> Result<Self, Error> {
        self.expect(key, SIZED)?;
        let len = self.varint()?;
        self.take(len)
    }

    pub(super) fn text(&mut self, key: Key) -> Result<&'a str, Error> {
        let text = self.nested(key)?;
        str::from_utf8(&self.bytes[text.at..text.end])
            .map_err(|_| text.malformed("text is not UTF-8"))
    }

    /// The sfixed64s of a repeated field, packed or not.
    pub(super) fn fixed(&mut self, key: Key) -> Result<&'a [[u8; 8]], Error> {
        let field = if key.kind == FIXED_64 { self.take(8)? } else { self.nested(key)? };
        match self.bytes[field.at..field.end].as_chunks() {
            (numbers, []) => Ok(numbers),
            _ => Err(field.malformed("a number is cut short")),
        }
    }

    /// A message whose fields are int64s numbered from 1.
    #[inline(always)]
    pub(super) fn numbers<const N: usize>(mut self) -> Result<[Option<i64>; N], Error> {
        let mut numbers = [None; N];
        while let Some(key) = self.key()? {
            match numbers.get_mut(key.field as usize - 1) {
                Some(number) => *number = Some(self.number(key)? as i64),
                None => self.skip(key)?,
            }
        }
        Ok(numbers)
    }

    /// How many int64s the field ahead holds.
    pub(super) fn count(mut self, key: Key) -> Result<usize, Error> {
        if key.kind != SIZED {
            return Ok(1);
        }
        let packed = self.nested(key)?;
        let ends = |block: &[u8]| block.iter().map(|&byte| u8::from(byte < 0x80)).sum::<u8>();
        Ok(self.bytes[packed.at..packed.end].chunks(128).map(ends).map(usize::from).sum())
    }

    #[inline(always)]
    pub(super) fn skip(&mut self, key: Key) -> Result<(), Error> {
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
