//! A call's compression: gzip, within a limit and under a meter.

use std::{
    borrow::Cow,
    io::{self, Read, Write},
};

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use http::{HeaderMap, HeaderName, HeaderValue, header};

use super::refusals::{check_size, malformed, unsupported};
use crate::{
    error::{Error, quote},
    meter::Meter,
};

pub(crate) const GRPC_ENCODING: HeaderName = HeaderName::from_static("grpc-encoding");
pub(crate) const GRPC_ACCEPT_ENCODING: HeaderName = HeaderName::from_static("grpc-accept-encoding");
/// The meter hears of each block that is inflated, and of each that is read.
const OUTPUT_BLOCK: u64 = 64 << 10;
const INPUT_BLOCK: usize = 4 << 10;
/// What it costs to set up a compressor.
const STEPS_TO_BEGIN: usize = 2048;
/// No gzip inflates to more than this many times its length.
const GREATEST_RATIO: usize = 1032;
/// A shorter gRPC message would gain too little, and is sent as it is.
const WORTH_COMPRESSING: usize = 256;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gzip {
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    /// The header that names another encoding, if one does.
    unknown: Option<&'static str>,
    /// The shortest answer that is compressed.
    least: usize,
    /// The largest message, once inflated.
    limit: usize,
}

impl Gzip {
    /// What a request asks for.
    pub(crate) fn of(headers: &HeaderMap, is_grpc: bool, limit: usize) -> Self {
        let (used, accepted, name, least) = match is_grpc {
            true => (GRPC_ENCODING, GRPC_ACCEPT_ENCODING, "grpc-encoding", WORTH_COMPRESSING),
            false => (header::CONTENT_ENCODING, header::ACCEPT_ENCODING, "content-encoding", 0),
        };
        let encoding = headers.get(used).map_or(&b"identity"[..], HeaderValue::as_bytes);
        let reads = encoding.eq_ignore_ascii_case(b"gzip");
        let unknown = (!reads && !encoding.eq_ignore_ascii_case(b"identity")).then_some(name);
        // Most clients offer gzip on every call. Only those that use it are asking for it.
        let writes = reads && headers.get_all(accepted).iter().any(lists_gzip);
        Self { reads, writes, unknown, least, limit }
    }

    /// Refuses any other encoding.
    pub(super) fn check(self, headers: &HeaderMap) -> Result<(), Error> {
        let Some(name) = self.unknown else { return Ok(()) };
        let encoding = quote(headers[name].to_str().unwrap_or("?"));
        Err(unsupported(format!("{name} {encoding} is not supported: use gzip or identity")))
    }

    /// A gRPC call in gzip may leave any of its messages plain.
    pub(crate) fn is_used_in(self, message: &[u8]) -> bool {
        self.reads && is_gzip(message)
    }

    #[inline]
    pub(crate) fn open<'a>(
        self,
        message: &'a [u8],
        meter: &dyn Meter,
    ) -> Result<Cow<'a, [u8]>, Error> {
        if self.is_used_in(message) {
            inflate(message, self.limit, meter).map(Cow::Owned)
        } else {
            Ok(message.into())
        }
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

/// Whether a message is compressed. Neither protobuf nor JSON can begin as gzip does.
pub(crate) fn is_gzip(message: &[u8]) -> bool {
    message.starts_with(&[0x1f, 0x8b])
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

fn inflate(gzip: &[u8], limit: usize, meter: &dyn Meter) -> Result<Vec<u8>, Error> {
    // gzip ends with its inflated size. If that is wrong, room never written to takes no memory.
    let stated = gzip.last_chunk().map_or(0, |size| u32::from_le_bytes(*size) as usize);
    let mut message = Vec::with_capacity(stated.min(limit).min(gzip.len() * GREATEST_RATIO));
    let mut decoder = MultiGzDecoder::new(Metered { rest: gzip, meter });
    loop {
        let block = decoder.by_ref().take(OUTPUT_BLOCK).read_to_end(&mut message);
        let len =
            block.map_err(|error| error.downcast().unwrap_or(malformed("is not valid gzip")))?;
        if len == 0 {
            return Ok(message);
        }
        check_size(message.len(), limit)?;
        meter.spend(len / 2)?;
        meter.reserve(len)?;
    }
}

/// Input that counts as work, since any amount of gzip may inflate to nothing.
struct Metered<'a> {
    rest: &'a [u8],
    meter: &'a dyn Meter,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(INPUT_BLOCK);
        let len = self.rest.read(&mut buffer[..most])?;
        self.meter.spend(2 * len).map_err(io::Error::other)?;
        Ok(len)
    }
}
