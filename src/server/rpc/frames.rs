//! gRPC's message framing.

use std::borrow::Cow;

use http::HeaderMap;
use prost::Message;

use super::{
    gzip,
    refusals::{malformed, unsupported},
};
use crate::{
    error::{Error, quote},
    meter::{Meter, make_room},
};

/// A flag byte, then the message's length.
pub(crate) const PREFIX: usize = 5;
/// A shorter message would gain too little from gzip, and is sent as it is.
const WORTH_COMPRESSING: usize = 256;

/// The length of the frame that `bytes` start with, prefix included, once the prefix is there.
pub(crate) fn declared_len(bytes: &[u8]) -> Option<usize> {
    let [_, len @ ..] = *bytes.first_chunk::<PREFIX>()?;
    Some(PREFIX.saturating_add(u32::from_be_bytes(len) as usize))
}

/// The whole frames that `bytes` start with.
pub(crate) fn split(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || bytes.split_off(..declared_len(bytes)?))
}

/// One message in a frame of its own, uncompressed.
pub(super) fn of(message: &impl Message) -> Vec<u8> {
    [&prefix(false, message.encoded_len())[..], &message.encode_to_vec()].concat()
}

fn prefix(is_compressed: bool, len: usize) -> [u8; PREFIX] {
    let [a, b, c, d] = (len as u32).to_be_bytes();
    [is_compressed.into(), a, b, c, d]
}

/// How one call's messages are compressed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Framing {
    pub(crate) reads_gzip: bool,
    pub(crate) writes_gzip: bool,
    /// The largest message, once inflated.
    pub(crate) limit: usize,
}

impl Framing {
    pub(super) fn of_call(headers: &HeaderMap, limit: usize) -> Result<Self, Error> {
        let reads_gzip = match headers.get("grpc-encoding").map(|it| it.to_str().unwrap_or("?")) {
            None | Some("identity") => false,
            Some("gzip") => true,
            Some(other) => {
                let other = quote(other);
                let message =
                    format!("grpc-encoding {other} is not supported: use gzip or identity");
                return Err(unsupported(message));
            }
        };
        // Most clients offer gzip on every call. Only those that use it are asking for it.
        let writes_gzip = reads_gzip && gzip::is_listed(headers.get("grpc-accept-encoding"));
        Ok(Self { reads_gzip, writes_gzip, limit })
    }

    /// The message in a whole frame.
    pub(crate) fn open<'a>(
        self,
        frame: &'a [u8],
        meter: &dyn Meter,
    ) -> Result<Cow<'a, [u8]>, Error> {
        match frame[0] {
            0 => Ok(frame[PREFIX..].into()),
            1 if self.reads_gzip => {
                gzip::inflate(&frame[PREFIX..], self.limit, meter).map(Cow::Owned)
            }
            flag => Err(malformed(&format!(
                "has compression flag {flag}, which grpc-encoding rules out"
            ))),
        }
    }

    /// Adds a frame to `out` for the `len` bytes that `write` adds. On an error it adds nothing.
    pub(super) fn close(
        self,
        len: usize,
        write: impl FnOnce(&mut Vec<u8>),
        out: &mut Vec<u8>,
        meter: &dyn Meter,
    ) -> Result<(), Error> {
        if !self.writes_gzip || len < WORTH_COMPRESSING {
            make_room(out, PREFIX + len, meter)?;
            out.extend(prefix(false, len));
            write(out);
            return Ok(());
        }
        meter.reserve(len)?;
        let mut message = Vec::with_capacity(len);
        write(&mut message);
        let compressed = gzip::deflate(&message, meter)?;
        make_room(out, PREFIX + compressed.len(), meter)?;
        out.extend(prefix(true, compressed.len()));
        out.extend(compressed);
        Ok(())
    }
}
