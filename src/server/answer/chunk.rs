//! Items of a stream that go to a worker together.

use bytes::Bytes;
use tokio::sync::oneshot;

use crate::server::{
    budget::{FREE, Lease, Purpose},
    call::Call,
};

/// What a message takes up beside its bytes.
const BYTES_PER_MESSAGE: usize = 2 * size_of::<Bytes>();

pub(super) struct Chunk {
    pub(super) messages: Vec<Bytes>,
    pub(super) first_index: u64,
    pub(super) bytes: usize,
    lease: Lease,
    /// Its receiver hears when the chunk is dropped.
    pub(super) answered: Option<oneshot::Sender<()>>,
}

impl Chunk {
    pub(super) fn new(call: &Call, first_index: u64) -> Self {
        let lease = call.shared.budget.lease(Purpose::Upload);
        Self { messages: Vec::new(), first_index, bytes: 0, lease, answered: None }
    }

    /// Returns whether the chunk's lease covers the message. A huge one gets no lease here, or the
    /// stream's next message might find no room beside it, and be too large to wait for some.
    pub(super) fn push(&mut self, message: Bytes, call: &Call) -> bool {
        self.bytes += message.len() + BYTES_PER_MESSAGE;
        self.messages.push(message);
        let is_huge = || self.bytes > call.shared.budget.bytes / 16;
        self.bytes <= self.lease.bytes() || !is_huge() && self.lease.try_grow(self.bytes + 2 * FREE)
    }
}
