//! What has been read for a server, kept until it is answered so that it can be sent again.

use std::collections::VecDeque;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::watch;

/// The requests without an answer. The queue of lines that wait to be printed bounds them.
#[derive(Clone, Default)]
pub(super) struct Backlog(watch::Sender<Unanswered>);

#[derive(Default)]
struct Unanswered {
    answered: u64,
    requests: VecDeque<Bytes>,
    is_complete: bool,
}

impl Backlog {
    pub(super) fn extend(&self, requests: impl Iterator<Item = Bytes>) {
        self.0.send_modify(|backlog| backlog.requests.extend(requests));
    }

    /// No more will come.
    pub(super) fn complete(&self) {
        self.0.send_modify(|backlog| backlog.is_complete = true);
    }

    pub(super) fn pop(&self) {
        // The sender waits for more requests, so this need not wake it.
        self.0.send_if_modified(|backlog| {
            backlog.requests.pop_front();
            backlog.answered += 1;
            false
        });
    }

    /// The requests that are unanswered now, and then each new one.
    pub(super) fn follow(&self) -> impl Stream<Item = Bytes> + use<> {
        let start = (self.0.subscribe(), self.0.borrow().answered);
        let chunks = stream::unfold(start, async |(mut watcher, sent)| {
            let end = |it: &Unanswered| it.answered + it.requests.len() as u64;
            let backlog = watcher.wait_for(|it| end(it) > sent || it.is_complete).await.ok()?;
            let unsent = backlog.requests.iter().skip(sent.checked_sub(backlog.answered)? as usize);
            let (unsent, sent) = (Vec::from_iter(unsent.cloned()), end(&backlog));
            drop(backlog);
            if unsent.is_empty() { None } else { Some((unsent, (watcher, sent))) }
        });
        chunks.flat_map(stream::iter)
    }
}
