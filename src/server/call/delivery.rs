//! Takes answers that hold memory to their caller, for as long as the caller goes on reading.
//!
//! Nothing can be taken back from HTTP, and HTTP stops polling a body that its caller does not read.
//! So a task keeps the answers, and hands them over a piece at a time.

use std::{future::ready, sync::Arc};

use bytes::Bytes;
use futures_util::{FutureExt, Stream, StreamExt, TryStreamExt, stream};
use http::HeaderMap;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, mpsc},
    time::Instant,
};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Status, body::Body};

use super::{Call, peer::Role, refusals::made_way};
use crate::error::{Error, Reason};

/// HTTP holds at most this many pieces of a call's answers, each of at most `PIECE` bytes.
const PIECES: usize = 2;
const PIECE: usize = 32 << 10;

/// The same bytes as `body`. If the caller stops reading them, they end early with `IDLE`.
pub(crate) fn deliver(call: Arc<Call>, body: Body) -> Body {
    let is_grpc = call.is_grpc;
    let frames = from_task(async move |outbox| {
        let _busy = call.peer.busy();
        let sent = send_in_pieces(&call, body, outbox).await;
        call.release();
        sent
    });
    Body::new(StreamBody::new(frames.or_else(move |status| {
        let mut trailers = HeaderMap::new();
        let is_written = is_grpc && status.add_header(&mut trailers).is_ok();
        ready(if is_written { Ok(Frame::trailers(trailers)) } else { Err(status) })
    })))
}

async fn send_in_pieces(
    call: &Call,
    mut body: Body,
    outbox: mpsc::Sender<Frame<Bytes>>,
) -> Result<(), Status> {
    // A layer in someone else's server may keep every piece until it has them all.
    let most = if call.peer.role == Role::Mounted { Semaphore::MAX_PERMITS } else { PIECES };
    let room = Arc::new(Semaphore::new(most));
    // tonic reuses its buffer if nothing else refers to it, and would keep a large one for good.
    let mut _last_large = None;
    while let Some(frame) = body.frame().await.transpose()? {
        let Some(data) = frame.data_ref() else {
            _ = while_read(call, outbox.send(frame)).await?;
            continue;
        };
        _last_large = (data.len() > PIECE).then(|| data.clone());
        for bytes in data.chunks(PIECE) {
            let _room = while_read(call, room.clone().acquire_owned()).await?.expect("it is open");
            let piece = Bytes::from_owner(Piece { bytes: bytes.into(), _room });
            _ = while_read(call, outbox.send(Frame::data(piece))).await?;
        }
    }
    Ok(())
}

/// Waits for something that happens once the caller reads on.
async fn while_read<T>(call: &Call, event: impl Future<Output = T>) -> Result<T, Status> {
    let waited = call.wait_for_caller(Instant::now(), usize::MAX, made_way, event).await;
    waited.map_err(|error| call.refuse(error))
}

/// A copy, since a slice would keep the whole answer alive. HTTP drops it once it is sent.
struct Piece {
    bytes: Box<[u8]>,
    _room: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// Spawns `task`, and yields what it sends and then its error, if any. Dropping this ends the task.
pub(crate) fn from_task<T, F>(
    task: impl FnOnce(mpsc::Sender<T>) -> F,
) -> impl Stream<Item = Result<T, Status>>
where
    F: Future<Output = Result<(), Status>> + Send + 'static,
{
    let (outbox, mut inbox) = mpsc::channel(1);
    let ended = AbortOnDropHandle::new(tokio::spawn(task(outbox))).into_stream();
    let failure = ended.filter_map(|ended| {
        let panic =
            |_| Err(Error::new(Reason::Internal, "", "the call failed in the server").into());
        ready(ended.unwrap_or_else(panic).err().map(Err))
    });
    stream::poll_fn(move |context| inbox.poll_recv(context)).map(Ok).chain(failure)
}
