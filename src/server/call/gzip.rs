//! A call's compression: gzip, within a limit and under a meter.

use std::{
    borrow::Cow,
    io::{Read, Write},
};

use bytes::Bytes;
use flate2::{Compression, bufread::MultiGzDecoder, write::GzEncoder};
use http::{HeaderMap, HeaderValue};

use super::refusals::{check_size, malformed, unsupported};
use crate::{
    error::{Error, Reason, quote},
    meter::{Meter, Unmetered},
};

/// The meter hears of each block of this size.
const BLOCK: usize = 1 << 20;
/// What it costs to set up a compressor.
const STEPS_TO_BEGIN: usize = 2048;

/// A message as it was sent.
pub(crate) struct Message {
    /// 1 if it is compressed, and 0 if it is not.
    pub(crate) flag: u8,
    pub(crate) bytes: Bytes,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Gzip {
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    /// The shortest answer that is compressed.
    pub(crate) least: usize,
    /// The largest message, once inflated.
    pub(crate) limit: usize,
}

impl Gzip {
    /// What a request asks for, in the headers that name its encoding and those that it accepts.
    pub(crate) fn of(
        headers: &HeaderMap,
        [used, accepted]: [&str; 2],
        least: usize,
        limit: usize,
    ) -> Result<Self, Error> {
        let encoding = headers.get(used).map_or("identity", |it| it.to_str().unwrap_or("?"));
        let reads = encoding.eq_ignore_ascii_case("gzip");
        if !reads && !encoding.eq_ignore_ascii_case("identity") {
            let encoding = quote(encoding);
            let message = format!("{used} {encoding} is not supported: use gzip or identity");
            return Err(unsupported(message));
        }
        // Most clients offer gzip on every call. Only those that use it are asking for it.
        let writes = reads && headers.get_all(accepted).iter().any(lists_gzip);
        Ok(Self { reads, writes, least, limit })
    }

    #[inline]
    pub(crate) fn open<'a>(
        self,
        message: &'a Message,
        meter: &dyn Meter,
    ) -> Result<Cow<'a, [u8]>, Error> {
        match message.flag {
            0 => Ok(Cow::Borrowed(&message.bytes)),
            1 if self.reads => inflate(&message.bytes, self.limit, meter).map(Cow::Owned),
            flag => Err(malformed(&format!(
                "has compression flag {flag}, which grpc-encoding rules out"
            ))),
        }
    }

    /// Opens and decodes a message whose limit is too small to need a lease.
    pub(crate) fn decode<T: prost::Message + Default>(self, message: &Message) -> Result<T, Error> {
        T::decode(&*self.open(message, &Unmetered)?)
            .map_err(|error| malformed(&format!("is not valid protobuf: {error}")))
    }

    pub(crate) fn compresses(self, len: usize) -> bool {
        self.writes && len >= self.least
    }

    pub(crate) fn close<'a>(
        self,
        answer: Cow<'a, [u8]>,
        meter: &dyn Meter,
    ) -> Result<Cow<'a, [u8]>, Error> {
        if self.compresses(answer.len()) {
            deflate(&answer, meter).map(Cow::Owned)
        } else {
            Ok(answer)
        }
    }
}

/// Whether an answer has been compressed. Neither protobuf nor JSON can begin as gzip does.
pub(crate) fn is_gzip(answer: &[u8]) -> bool {
    answer.starts_with(&[0x1f, 0x8b])
}

/// Whether a list of encodings, such as `br, gzip;q=0.5`, has gzip with a weight above zero.
fn lists_gzip(list: &HeaderValue) -> bool {
    list.to_str().unwrap_or_default().to_ascii_lowercase().split(',').any(|entry| {
        let (name, weight) = entry.split_once(';').unwrap_or((entry, ""));
        let weight = weight.trim().strip_prefix("q=").and_then(|it| it.parse::<f32>().ok());
        name.trim() == "gzip" && weight != Some(0.0)
    })
}

fn deflate(message: &[u8], meter: &dyn Meter) -> Result<Vec<u8>, Error> {
    meter.spend(STEPS_TO_BEGIN + message.len())?;
    // What does not shrink grows by a few bytes for each block, and by gzip's header.
    let most = message.len() + message.len() / 8 + 128;
    meter.reserve(most)?;
    let mut encoder = GzEncoder::new(Vec::with_capacity(most), Compression::fast());
    Ok(encoder.write_all(message).and_then(|()| encoder.finish()).expect("a Vec grows"))
}

/// gzip ends with its inflated size, which spares most messages a first pass to measure them. But that
/// is only the last member's size, and where the end is cut off it is no size at all.
fn inflate(gzip: &[u8], limit: usize, meter: &dyn Meter) -> Result<Vec<u8>, Error> {
    let stated = gzip.last_chunk().map(|size| u32::from_le_bytes(*size) as usize);
    if let Some(stated) = stated.filter(|&stated| stated <= limit) {
        match inflate_exactly(gzip, stated, meter) {
            Err(error) if error.kind() == Reason::ExceedsMemoryBudget => {}
            Err(error) if error.kind() == Reason::MalformedMessage => meter.release(stated),
            done => return done,
        }
    }
    inflate_exactly(gzip, measure(gzip, limit, meter)?, meter)
}

fn inflate_exactly(gzip: &[u8], size: usize, meter: &dyn Meter) -> Result<Vec<u8>, Error> {
    meter.reserve(size)?;
    let (mut decoder, mut message) = (MultiGzDecoder::new(gzip), vec![0; size]);
    for block in message.chunks_mut(BLOCK) {
        meter.spend(block.len() / 2)?;
        decoder.read_exact(block).map_err(|_| invalid())?;
    }
    if matches!(decoder.read(&mut [0]), Ok(0)) { Ok(message) } else { Err(invalid()) }
}

fn measure(gzip: &[u8], limit: usize, meter: &dyn Meter) -> Result<usize, Error> {
    let (mut decoder, mut bin, mut size) = (MultiGzDecoder::new(gzip), [0; 16 << 10], 0);
    while let len @ 1.. = decoder.read(&mut bin).map_err(|_| invalid())? {
        size += len;
        check_size(size, limit)?;
        meter.spend(len / 2)?;
    }
    Ok(size)
}

fn invalid() -> Error {
    malformed("is not valid gzip")
}
