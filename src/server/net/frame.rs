//! The header of an HTTP/2 frame (RFC 9113, section 4.1).

use std::ops::Range;

pub(super) const HEADER_LEN: usize = 9;
/// The lengths of DATA frames that are not worth the slot that h2 keeps for each.
pub(super) const SMALL_FRAME: Range<usize> = 1..1024;

pub(super) const DATA: u8 = 0;
pub(super) const HEADERS: u8 = 1;
pub(super) const WINDOW_UPDATE: u8 = 8;
const CONTINUATION: u8 = 9;
const END_HEADERS: u8 = 4;
const RESERVED_BIT: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) len: usize,
    pub(super) kind: u8,
    pub(super) flags: u8,
    pub(super) stream: u32,
}

impl Header {
    pub(super) fn from_bytes(bytes: [u8; HEADER_LEN]) -> Self {
        let [high, middle, low, kind, flags, stream @ ..] = bytes;
        let len = u32::from_be_bytes([0, high, middle, low]) as usize;
        Self { len, kind, flags, stream: u32::from_be_bytes(stream) & !RESERVED_BIT }
    }

    pub(super) fn to_bytes(self) -> [u8; HEADER_LEN] {
        let [_, high, middle, low] = (self.len as u32).to_be_bytes();
        let [a, b, c, d] = self.stream.to_be_bytes();
        [high, middle, low, self.kind, self.flags, a, b, c, d]
    }

    pub(super) fn is_small_data(self) -> bool {
        self.kind == DATA && SMALL_FRAME.contains(&self.len)
    }

    /// Whether nothing but the rest of a request's headers may come next.
    pub(super) fn is_continued(self) -> bool {
        matches!(self.kind, HEADERS | CONTINUATION) && self.flags & END_HEADERS == 0
    }
}
