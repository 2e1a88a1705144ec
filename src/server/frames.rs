//! gRPC's message framing, and gzip within a limit.

use std::{borrow::Cow, io::Read};

use bytesize::ByteSize;

use crate::{
    error::{Error, Reason},
    meter::Meter,
};

/// A flag byte, then the message's length.
pub(crate) const PREFIX: usize = 5;

/// The length of the frame that `bytes` start with, prefix included, once the prefix is there.
pub(crate) fn declared_len(bytes: &[u8]) -> Option<usize> {
    let [_, len @ ..] = *bytes.first_chunk::<PREFIX>()?;
    Some(PREFIX.saturating_add(u32::from_be_bytes(len) as usize))
}

/// The whole frames that `bytes` start with.
pub(crate) fn split(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || bytes.split_off(..declared_len(bytes)?))
}

/// The message in a whole frame. `gzip` is whether the call declared that encoding.
pub(crate) fn open<'a>(
    frame: &'a [u8],
    gzip: bool,
    limit: usize,
    meter: &dyn Meter,
) -> Result<Cow<'a, [u8]>, Error> {
    match frame[0] {
        0 => Ok(frame[PREFIX..].into()),
        1 if gzip => inflate(&frame[PREFIX..], limit, meter).map(Cow::Owned),
        flag => {
            Err(malformed(format!("has compression flag {flag}, which grpc-encoding rules out")))
        }
    }
}

/// gzip states its inflated size last. That is checked and charged first, and then held to.
pub(crate) fn inflate(gzip: &[u8], limit: usize, meter: &dyn Meter) -> Result<Vec<u8>, Error> {
    const BLOCK: usize = 1 << 20;
    let broken = || malformed("is not valid gzip".into());
    let size = gzip.last_chunk().filter(|_| gzip.starts_with(&[0x1f, 0x8b])).ok_or_else(broken)?;
    let size = u32::from_le_bytes(*size) as usize;
    check_size(size, limit)?;
    meter.reserve(size)?;
    let (mut decoder, mut message) = (flate2::bufread::GzDecoder::new(gzip), vec![0; size]);
    for block in message.chunks_mut(BLOCK) {
        meter.spend(block.len() / 2)?;
        decoder.read_exact(block).map_err(|_| broken())?;
    }
    let is_whole = matches!(decoder.read(&mut [0]), Ok(0)) && decoder.get_ref().is_empty();
    if is_whole { Ok(message) } else { Err(broken()) }
}

pub(crate) fn check_size(size: usize, limit: usize) -> Result<(), Error> {
    if size <= limit {
        return Ok(());
    }
    let message = format!(
        "the request has {size} bytes or more, and this server takes {} (--max-message-size): \
         edges is the most compact form of a tree",
        ByteSize(limit as u64)
    );
    Err(Error::new(Reason::MessageTooLarge, "", message))
}

pub(crate) fn malformed(fault: String) -> Error {
    Error::new(Reason::MalformedMessage, "", format!("the request {fault}"))
}
