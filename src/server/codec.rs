//! Lets messages pass through tonic as bytes, so that a worker decodes them, under a lease.

use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes};
use tonic::{
    Status,
    codec::{BufferSettings, Codec, DecodeBuf, Decoder, EncodeBuf, Encoder},
};

/// tonic sends a stream's answers on once it has this many bytes of them. With the short answer that
/// takes it past this, they still fit in one DATA frame of 16 KiB.
const SEND_AT: usize = 16_000;

/// The bytes of a `T`, which may be in gzip.
pub(crate) struct Encoded<T> {
    pub(crate) bytes: Bytes,
    message: PhantomData<fn() -> T>,
}

impl<T> Encoded<T> {
    pub(crate) fn new(bytes: Bytes) -> Self {
        Self { bytes, message: PhantomData }
    }
}

/// Writes an `Encoded<Out>` and reads an `Encoded<In>`.
pub(crate) struct EncodedCodec<Out, In>(PhantomData<fn() -> (Out, In)>);

impl<Out, In> Default for EncodedCodec<Out, In> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Out: 'static, In: 'static> Codec for EncodedCodec<Out, In> {
    type Encode = Encoded<Out>;
    type Decode = Encoded<In>;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<Out, In> Encoder for EncodedCodec<Out, In> {
    type Item = Encoded<Out>;
    type Error = Status;

    fn encode(&mut self, message: Encoded<Out>, buffer: &mut EncodeBuf) -> Result<(), Status> {
        buffer.put_slice(&message.bytes);
        Ok(())
    }

    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(256, SEND_AT)
    }
}

impl<Out, In> Decoder for EncodedCodec<Out, In> {
    type Item = Encoded<In>;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf) -> Result<Option<Encoded<In>>, Status> {
        Ok(Some(Encoded::new(buffer.copy_to_bytes(buffer.remaining()))))
    }

    /// With no room to spare, each buffer is just as long as the messages that were leased for.
    fn buffer_settings(&self) -> BufferSettings {
        BufferSettings::new(0, SEND_AT)
    }
}
