//! gRPC over bare HTTP/2, to send what generated clients would not, and to send it cheaply.

use std::{collections::BTreeMap, future::poll_fn, io::Write, time::Duration};

use bytes::{Buf, Bytes, BytesMut};
use h2::{
    RecvStream, SendStream,
    client::{ResponseFuture, SendRequest},
};
use prost::Message;
use tokio::net::TcpStream;
use tonic::{Code, Status};

/// A message with its prefix.
pub fn frame(message: &impl Message) -> Bytes {
    frame_bytes(0, &message.encode_to_vec())
}

pub fn frame_bytes(flag: u8, message: &[u8]) -> Bytes {
    [&prefix(flag, message.len())[..], message].concat().into()
}

pub fn prefix(flag: u8, len: usize) -> Bytes {
    [&[flag][..], &(len as u32).to_be_bytes()].concat().into()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[derive(Clone)]
pub struct Connection(SendRequest<Bytes>);

impl Connection {
    pub async fn open(address: &str) -> Self {
        Self::with_window(address, 2 << 20).await
    }

    /// The server may send `window` bytes on a call before any are read.
    pub async fn with_window(address: &str, window: u32) -> Self {
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let mut settings = h2::client::Builder::new();
        settings.initial_window_size(window).initial_connection_window_size(1 << 30);
        let (requests, connection) = settings.handshake(stream).await.unwrap();
        tokio::spawn(connection);
        Self(requests)
    }

    pub async fn call(&self, method: &str, headers: &[(&str, &str)]) -> (Sender, Receiver) {
        self.call_path(&format!("treegame.v1.TreeGameService/{method}"), headers).await
    }

    pub async fn call_path(&self, path: &str, headers: &[(&str, &str)]) -> (Sender, Receiver) {
        let mut request = http::Request::post(format!("http://test/{path}"));
        let usual = [("content-type", "application/grpc"), ("te", "trailers")];
        for (name, value) in BTreeMap::from_iter(usual.iter().chain(headers).copied()) {
            request = request.header(name, value);
        }
        let mut requests = self.0.clone().ready().await.unwrap();
        let (response, body) = requests.send_request(request.body(()).unwrap(), false).unwrap();
        (Sender(body), Receiver { response, body: None, buffer: BytesMut::new(), pause: None })
    }

    pub async fn unary(
        &self,
        method: &str,
        headers: &[(&str, &str)],
        frame: Bytes,
    ) -> Result<Bytes, Status> {
        let (mut sender, mut receiver) = self.call(method, headers).await;
        sender.finish(frame);
        let answer = receiver.next().await?.expect("a call that ends OK has an answer");
        assert_eq!(receiver.next().await?, None);
        Ok(answer)
    }
}

pub struct Sender(pub SendStream<Bytes>);

impl Sender {
    /// Queues bytes, to leave in a DATA frame of their own where they fit in one.
    pub fn queue(&mut self, bytes: Bytes) {
        _ = self.0.send_data(bytes, false);
    }

    /// Queues bytes once the server has room for more. False if the call is over.
    pub async fn send(&mut self, bytes: Bytes) -> bool {
        self.0.reserve_capacity(bytes.len());
        while self.0.capacity() == 0 {
            let Some(Ok(_)) = poll_fn(|context| self.0.poll_capacity(context)).await else {
                return false;
            };
        }
        self.0.send_data(bytes, false).is_ok()
    }

    pub fn finish(&mut self, bytes: Bytes) {
        _ = self.0.send_data(bytes, true);
    }
}

pub struct Receiver {
    response: ResponseFuture,
    body: Option<RecvStream>,
    buffer: BytesMut,
    pause: Option<Duration>,
}

impl Receiver {
    /// Makes it a slow reader, which rests after each DATA frame.
    pub fn pausing(self, pause: Duration) -> Self {
        Self { pause: Some(pause), ..self }
    }

    /// The next message, or `None` once the call has ended OK.
    pub async fn next(&mut self) -> Result<Option<Bytes>, Status> {
        let lost = |error: h2::Error| Status::unavailable(format!("connection lost: {error}"));
        let ended = |status: Status| if status.code() == Code::Ok { Ok(None) } else { Err(status) };
        if self.body.is_none() {
            let response = (&mut self.response).await.map_err(lost)?;
            if let Some(status) = Status::from_header_map(response.headers()) {
                return ended(status);
            }
            self.body = Some(response.into_body());
        }
        let body = self.body.as_mut().unwrap();
        loop {
            if let Some([_, len @ ..]) = self.buffer.first_chunk::<5>()
                && let len = u32::from_be_bytes(*len) as usize
                && self.buffer.len() >= 5 + len
            {
                self.buffer.advance(5);
                return Ok(Some(self.buffer.split_to(len).freeze()));
            }
            let Some(data) = body.data().await.transpose().map_err(lost)? else { break };
            if let Some(pause) = self.pause {
                tokio::time::sleep(pause).await;
            }
            _ = body.flow_control().release_capacity(data.len());
            self.buffer.extend_from_slice(&data);
        }
        let trailers = body.trailers().await.map_err(lost)?.unwrap_or_default();
        ended(Status::from_header_map(&trailers).expect("a call ends with a status"))
    }

    /// How many more messages come, and how the call ends.
    pub async fn drain(&mut self) -> (usize, Result<(), Status>) {
        let mut count = 0;
        loop {
            match self.next().await {
                Ok(Some(_)) => count += 1,
                end => return (count, end.map(drop)),
            }
        }
    }

    pub async fn answer(&mut self) -> Result<Option<treegame::v1::BatchAnalyzeResponse>, Status> {
        Ok(self.next().await?.map(|bytes| Message::decode(bytes).unwrap()))
    }
}
