//! As much of gRPC's framing as it takes to see a message before tonic does, or after.

use bytes::Bytes;

use crate::server::call::is_gzip;

/// A flag that says whether the message is compressed, then its length.
pub(super) const PREFIX: usize = 5;

/// The length of the frame that `bytes` start with, prefix included, once the prefix is there.
pub(super) fn declared_len(bytes: &[u8]) -> Option<usize> {
    let [_, len @ ..] = *bytes.first_chunk::<PREFIX>()?;
    Some(PREFIX.saturating_add(u32::from_be_bytes(len) as usize))
}

/// What comes before a plain message of `len` bytes.
pub(super) fn prefix(len: usize) -> Bytes {
    [&[0][..], &(len as u32).to_be_bytes()].concat().into()
}

/// Sets the flag of each frame whose message a worker has compressed.
pub(crate) fn mark_compressed(frames: &[u8]) -> Bytes {
    let mut marked = frames.to_vec();
    let mut rest = &mut marked[..];
    while let Some(frame) = declared_len(rest).and_then(|len| rest.split_off_mut(..len)) {
        frame[0] = is_gzip(&frame[PREFIX..]).into();
    }
    marked.into()
}
