//! What the admission layer and a handler tell each other, beside the messages that tonic carries.

use std::{
    mem,
    pin::pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use futures_util::{FutureExt, StreamExt};
use tonic::{Request, Response, Status, Streaming};

use crate::{
    error::Error,
    server::{
        call::{Call, Gzip, Leased, Message, Received},
        codec::Encoded,
        scheduler::Lease,
    },
};

/// What a handler gets next of its request.
pub(crate) enum Arrival {
    Chunk(Chunk),
    /// A message of this length is about to ask for its lease.
    Large(usize),
    /// That message got none, and is skipped.
    Refused(Error),
    End,
}

/// One large message or some small ones, and the lease that covers them.
pub(crate) struct Chunk {
    /// The layer knows their flags. Their bytes come through tonic.
    pub(crate) messages: Vec<Message>,
    pub(crate) lease: Lease,
    /// More had arrived than one chunk takes.
    pub(crate) is_full: bool,
}

pub(crate) struct Handover {
    pub(crate) call: Arc<Call>,
    pub(crate) gzip: Gzip,
    state: Mutex<State>,
}

struct State {
    /// What tonic is being given.
    arrival: Option<Result<Arrival, Error>>,
    /// How many more bytes the handler would take ahead of their turn, while it works on others.
    room_ahead: Option<usize>,
    /// Covers the answers that tonic has copied.
    answers: Lease,
    receipts: Vec<Box<dyn Send>>,
}

impl Handover {
    pub(super) fn new(call: Arc<Call>, gzip: Gzip) -> Arc<Self> {
        let state = State {
            arrival: None,
            room_ahead: None,
            answers: call.permit.lease(),
            receipts: Vec::new(),
        };
        Arc::new(Self { call, gzip, state: state.into() })
    }

    pub(crate) fn of<T>(request: &Request<T>) -> Arc<Self> {
        request.extensions().get::<Arc<Self>>().expect("the admission layer adds it").clone()
    }

    /// A unary call's message, with its lease.
    pub(crate) fn receive<T>(request: Request<Encoded<T>>) -> Received {
        let handover = Self::of(&request);
        let Some(Ok(Arrival::Chunk(chunk))) = handover.state().arrival.take() else {
            unreachable!("tonic has been given one message")
        };
        let message = Message { flag: chunk.messages[0].flag, bytes: request.into_inner().bytes };
        let (call, gzip) = (handover.call.clone(), handover.gzip);
        Received { call, message, lease: chunk.lease, gzip, is_json: false }
    }

    /// Passes on the lease of answers that tonic copies. `receipt` is dropped once they have left.
    pub(crate) fn hand_on(&self, lease: Lease, receipt: impl Send + 'static) {
        let mut state = self.state();
        state.answers.join(lease);
        state.receipts.push(Box::new(receipt));
    }

    pub(super) fn take_handed_on(&self) -> (Lease, Vec<Box<dyn Send>>) {
        let mut state = self.state();
        (state.answers.split(usize::MAX), mem::take(&mut state.receipts))
    }

    pub(super) fn announce(&self, arrival: Result<Arrival, Error>) {
        self.state().arrival = Some(arrival);
    }

    /// Fails as a unary call's body has, and drops a message that the handler has left.
    pub(super) fn take_failure(&self) -> Result<(), Error> {
        if self.call.route.takes_stream() {
            return Ok(());
        }
        self.state().arrival.take().transpose().map(drop)
    }

    pub(super) fn room_ahead(&self) -> Option<usize> {
        self.state().room_ahead
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Answers a unary call with `answer`, minding the leases of both messages.
pub(crate) async fn unary<In, Out, F: Future<Output = Result<Leased, Error>>>(
    request: Request<Encoded<In>>,
    answer: impl FnOnce(Received) -> F,
) -> Result<Response<Encoded<Out>>, Status> {
    let handover = Handover::of(&request);
    let answer = answer(Handover::receive(request)).await;
    let Leased { bytes, lease } = answer.map_err(|error| handover.call.refuse(error))?;
    handover.hand_on(lease, ());
    Ok(Response::new(Encoded::new(bytes)))
}

/// A stream's messages, as they are admitted. A wait for the next can be dropped and begun again.
pub(crate) struct Arrivals<T> {
    pub(crate) handover: Arc<Handover>,
    messages: Streaming<Encoded<T>>,
    /// What HTTP/2 may buffer, leased for as long as the handler does not keep up with its caller.
    window: Lease,
}

impl<T> Arrivals<T> {
    pub(crate) fn new(request: Request<Streaming<Encoded<T>>>) -> Self {
        let handover = Handover::of(&request);
        Self { window: handover.call.permit.lease(), handover, messages: request.into_inner() }
    }

    /// What comes next, for a handler that has nothing else to do.
    pub(crate) async fn next(&mut self) -> Result<Arrival, Error> {
        self.handover.state().room_ahead = None;
        if let Some(arrival) = pin!(self.read()).now_or_never() {
            return arrival;
        }
        self.window.shrink(0);
        self.read().await
    }

    /// The next chunk, if it takes no more than `room` and no waiting for memory. Whatever else
    /// comes is left for `next`.
    pub(crate) async fn next_ahead(&mut self, room: usize) -> Chunk {
        self.handover.state().room_ahead = Some(room);
        let Ok(Arrival::Chunk(chunk)) = self.read().await else {
            unreachable!("the inbox holds back all else")
        };
        chunk
    }

    pub(crate) async fn lease_window(&mut self) -> Result<(), Error> {
        let (call, unleased) = (&self.handover.call, self.unleased_window());
        call.wait(self.window.grow(call.permit.shares().stream_window(), unleased)).await
    }

    /// What may pile up for the stream while it waits, beyond what it has leased.
    pub(crate) fn unleased_window(&self) -> usize {
        self.handover.call.permit.shares().stream_window() - self.window.bytes()
    }

    /// An arrival is any messages, any filler, and an empty message. Only the first is waited for.
    async fn read(&mut self) -> Result<Arrival, Error> {
        let mut next = self.messages.next().await;
        let mut arrival = self.handover.state().arrival.take().unwrap_or(Ok(Arrival::End))?;
        if let Arrival::Chunk(chunk) = &mut arrival {
            for message in &mut chunk.messages {
                let this = mem::replace(&mut next, self.messages.next().await);
                message.bytes = this.and_then(Result::ok).expect("tonic has all of a chunk").bytes;
            }
        }
        if next.is_some_and(|it| it.is_ok_and(|filler| !filler.bytes.is_empty())) {
            self.messages.next().await;
        }
        Ok(arrival)
    }
}
