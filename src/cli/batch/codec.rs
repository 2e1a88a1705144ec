//! Lets tonic send requests that are already encoded, so that those kept for a retry stay small.

use bytes::{BufMut, Bytes};
use tonic::{
    Status,
    codec::{Codec, EncodeBuf, Encoder},
};
use tonic_prost::ProstDecoder;

use crate::v1::BatchAnalyzeResponse;

pub(super) struct EncodedRequests;

impl Codec for EncodedRequests {
    type Encode = Bytes;
    type Decode = BatchAnalyzeResponse;
    type Encoder = Self;
    type Decoder = ProstDecoder<BatchAnalyzeResponse>;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstDecoder::default()
    }
}

impl Encoder for EncodedRequests {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, request: Bytes, buffer: &mut EncodeBuf) -> Result<(), Status> {
        buffer.put(request);
        Ok(())
    }
}
