//! Lets tonic send requests that are already encoded, so that those kept for a retry stay small.

use std::marker::PhantomData;

use bytes::{BufMut, Bytes};
use prost::Message;
use tonic::{
    Status,
    codec::{Codec, EncodeBuf, Encoder},
};
use tonic_prost::ProstDecoder;

#[derive(Default)]
pub(crate) struct EncodedRequests<Answer>(PhantomData<Answer>);

impl<Answer: Message + Default + 'static> Codec for EncodedRequests<Answer> {
    type Encode = Bytes;
    type Decode = Answer;
    type Encoder = Self;
    type Decoder = ProstDecoder<Answer>;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::default()
    }
}

impl<Answer> Encoder for EncodedRequests<Answer> {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, request: Bytes, buffer: &mut EncodeBuf) -> Result<(), Status> {
        buffer.put(request);
        Ok(())
    }
}
