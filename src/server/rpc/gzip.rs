//! gzip, within a limit and under a meter.

use std::io::{Read, Write};

use flate2::{Compression, bufread::MultiGzDecoder, write::GzEncoder};
use http::HeaderValue;

use super::refusals::{check_size, malformed};
use crate::{
    error::{Error, Reason},
    meter::Meter,
};

/// The meter hears of each block of this size.
const BLOCK: usize = 1 << 20;
/// What it costs to set up a compressor.
const STEPS_TO_BEGIN: usize = 2048;

/// Whether a list of encodings has gzip.
pub(super) fn is_listed(list: Option<&HeaderValue>) -> bool {
    let list = list.and_then(|list| list.to_str().ok()).unwrap_or_default();
    list.split(',').any(|name| name.trim() == "gzip")
}

pub(super) fn deflate(message: &[u8], meter: &dyn Meter) -> Result<Vec<u8>, Error> {
    meter.spend(STEPS_TO_BEGIN + message.len())?;
    // What does not shrink grows by a few bytes for each block, and by gzip's header.
    let most = message.len() + message.len() / 8 + 128;
    meter.reserve(most)?;
    let mut encoder = GzEncoder::new(Vec::with_capacity(most), Compression::fast());
    Ok(encoder.write_all(message).and_then(|()| encoder.finish()).expect("a Vec grows"))
}

/// gzip ends with its inflated size, which spares most messages a first pass to measure them. But that
/// is only the last member's size, and where the end is cut off it is no size at all.
pub(super) fn inflate(gzip: &[u8], limit: usize, meter: &dyn Meter) -> Result<Vec<u8>, Error> {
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
