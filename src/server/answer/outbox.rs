//! Where a stream puts its answers, and learns whether they are being read.

use std::{
    future::ready,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

use bytes::{Buf, Bytes};
use futures_util::{
    FutureExt, StreamExt,
    stream::{self, BoxStream},
};
use prost::encoding::message;
use tokio::{
    sync::{Notify, mpsc},
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Request, Response, Status, Streaming};

use super::items::RESPONSES;
use crate::{
    error::{Error, Reason},
    server::{
        call::refusals::{idle, made_way},
        codec::Encoded,
        layers::{Arrivals, Handover},
        net::SENDING_TIME,
        scheduler::{Activity, Lease},
    },
};

/// What a list of answers takes up beside its bytes, here and in h2.
const BYTES_PER_LIST: usize = 512;

pub(crate) type Answers<T> = BoxStream<'static, Result<Encoded<T>, Status>>;

/// Answers a stream with `task`.
pub(crate) fn stream<In, Out: 'static, F>(
    request: Request<Streaming<Encoded<In>>>,
    task: impl FnOnce(Arrivals<In>, Outbox) -> F,
) -> Response<Answers<Out>>
where
    F: Future<Output = Result<(), Error>> + Send + 'static,
{
    Outbox::stream(Handover::of(&request), |outbox| task(Arrivals::new(request), outbox))
}

pub(crate) struct Outbox {
    handover: Arc<Handover>,
    lists: mpsc::UnboundedSender<Bytes>,
    unsent: Arc<Unsent>,
}

#[derive(Default)]
struct Unsent {
    bytes: AtomicUsize,
    fell: Notify,
}

/// Some answers, until tonic has copied the last of them.
struct List {
    bytes: Vec<u8>,
    handover: Arc<Handover>,
    owed: Option<(Lease, Receipt)>,
}

/// Counts a list as unsent, until tonic's copy has left too.
struct Receipt(usize, Arc<Unsent>);

impl Outbox {
    /// The answers that `task` sends, and then its error. It has a task of its own, so that a caller
    /// who does not read cannot keep it from its deadline or from making way.
    pub(crate) fn stream<T: 'static, F>(
        handover: Arc<Handover>,
        task: impl FnOnce(Self) -> F,
    ) -> Response<Answers<T>>
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let (call, (lists, mut sent)) = (handover.call.clone(), mpsc::unbounded_channel());
        let task = task(Self { handover, lists, unsent: Arc::default() });
        let task = AbortOnDropHandle::new(tokio::spawn({
            let call = call.clone();
            async move { call.in_time(task).await.map_err(|error| call.refuse(error)) }
        }));
        let failure = task.into_stream().filter_map(move |ended| {
            let fault = || Error::new(Reason::Internal, "", "the stream failed in the server");
            ready(ended.unwrap_or_else(|_| Err(call.refuse(fault()))).err())
        });
        let answers = stream::poll_fn(move |context| sent.poll_recv(context))
            .flat_map(|list| stream::iter(split(list)))
            .map(|answer| Ok(Encoded::new(answer)));
        Response::new(answers.chain(failure.map(Err)).boxed())
    }

    /// Queues answers, written as a repeated field. The caller bounds the queue, with `drain_to`.
    pub(super) fn send(&self, bytes: Vec<u8>, lease: Option<Lease>) {
        let (size, handover) = (bytes.capacity() + BYTES_PER_LIST, self.handover.clone());
        self.unsent.bytes.fetch_add(size, SeqCst);
        let lease = lease.unwrap_or_else(|| handover.call.permit.lease());
        let owed = Some((lease, Receipt(size, self.unsent.clone())));
        _ = self.lists.send(Bytes::from_owner(List { bytes, handover, owed }));
    }

    pub(crate) fn send_one(&self, answer: &impl prost::Message, lease: Option<Lease>) {
        let mut list = Vec::with_capacity(message::encoded_len(RESPONSES, answer));
        message::encode(RESPONSES, answer, &mut list);
        self.send(list, lease);
    }

    /// The memory of what has been queued and has not left yet.
    pub(crate) fn unsent(&self) -> usize {
        self.unsent.bytes.load(SeqCst)
    }

    /// Waits until no more than `bytes` are unsent. While none leave, the stream is at rest.
    pub(crate) async fn drain_to(&self, bytes: usize) -> Result<(), Error> {
        let (call, fell) = (&self.handover.call, &self.unsent.fell);
        let (permit, idle_timeout) = (&call.permit, call.idle_timeout());
        while self.unsent() > bytes {
            if timeout(SENDING_TIME, fell.notified()).await.is_ok() {
                continue;
            }
            permit.set_activity(Activity::Resting);
            tokio::select! {
                biased;
                fell = timeout(idle_timeout.saturating_sub(SENDING_TIME), fell.notified()) => {
                    fell.map_err(|_| idle(idle_timeout))?;
                }
                () = permit.evicted() => return Err(made_way()),
            }
            permit.set_activity(Activity::Busy);
        }
        Ok(())
    }
}

/// The messages in a repeated field whose key is one byte.
fn split(mut list: Bytes) -> impl Iterator<Item = Bytes> {
    std::iter::from_fn(move || {
        list.try_get_u8().ok()?;
        let len = prost::decode_length_delimiter(&mut list).expect("it was written here");
        Some(list.split_to(len))
    })
}

impl AsRef<[u8]> for List {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for List {
    fn drop(&mut self) {
        if let Some((lease, receipt)) = self.owed.take() {
            self.handover.hand_on(lease, receipt);
        }
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        let Self(size, unsent) = self;
        unsent.bytes.fetch_sub(*size, SeqCst);
        unsent.fell.notify_one();
    }
}
