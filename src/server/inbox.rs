//! Reads a request's body, leasing memory before it allocates.
//!
//! tonic would allocate whatever length a prefix declares, inflate on the I/O thread, and keep a
//! stream's largest buffer to its end. So bodies are read here, and tonic never sees them.

use std::{sync::Arc, time::Duration};

use bytes::{Bytes, BytesMut};
use futures_util::FutureExt;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::{
    sync::OwnedSemaphorePermit,
    time::{Instant, timeout_at},
};

use super::{
    budget::{Lease, ReadAhead},
    call::{Call, caller_gone},
    frames::{self, PREFIX},
};
use crate::error::{Error, Reason};

/// How much of a unary request is read before its lease is taken. A caller who declares much and
/// sends less than this holds nothing.
pub(super) const HEAD: usize = 16 << 10;
/// A large request leases this many times its length, which covers the work on ordinary trees.
const ADVANCE: usize = 8;
/// While others wait for memory, a fifteenth of a message must arrive in each such period.
const PACE_PERIOD: Duration = Duration::from_secs(2);

/// Bytes of a request, and the lease that covers them.
pub(super) struct Parcel {
    pub(super) bytes: Bytes,
    pub(super) lease: Lease,
    /// Its share of what a stream may read ahead.
    pub(super) place: Option<OwnedSemaphorePermit>,
}

pub(super) struct Inbox {
    pub(super) call: Arc<Call>,
    /// Whether the call declared gzip.
    pub(super) gzip: bool,
    /// The largest message.
    pub(super) limit: usize,
    pub(super) read_ahead: Option<Arc<ReadAhead>>,
    /// Taken only on drop.
    body: Option<Incoming>,
    ended: bool,
    /// What is left of the body's latest piece.
    piece: Bytes,
    buffer: BytesMut,
    /// How much of a refused message is yet to be passed over.
    skip: usize,
    last_arrival: Instant,
    period: (Instant, usize),
}

impl Inbox {
    pub(super) fn new(call: Arc<Call>, body: Incoming) -> Self {
        let (now, ended) = (Instant::now(), http_body::Body::is_end_stream(&body));
        let (limit, body) = (call.server.config.max_message_size, Some(body));
        let ((gzip, read_ahead, piece, buffer, skip), period) = (Default::default(), (now, 0));
        Self {
            call,
            gzip,
            limit,
            read_ahead,
            body,
            ended,
            piece,
            buffer,
            skip,
            last_arrival: now,
            period,
        }
    }

    /// The one frame of a unary gRPC call.
    pub(super) async fn only_frame(mut self) -> Result<Parcel, Error> {
        let wrong_count = || frames::malformed("must be exactly one message".into());
        let parcel = self.frames(HEAD, Some(0)).await?.ok_or_else(wrong_count)??;
        let is_alone = frames::declared_len(&parcel.bytes) == Some(parcel.bytes.len());
        if !is_alone || !self.buffer.is_empty() || self.wait(Some(0)).await? {
            return Err(wrong_count());
        }
        Ok(parcel)
    }

    /// The whole frames that have arrived, up to `gather` bytes of them, or else one larger frame.
    /// An inner error is the refusal of one frame, after which the stream can go on.
    /// `between` is the pace asked for between frames.
    pub(super) async fn frames(
        &mut self,
        gather: usize,
        between: Option<usize>,
    ) -> Result<Option<Result<Parcel, Error>>, Error> {
        let limit = self.limit;
        self.restart_clocks();
        loop {
            self.top_up(gather)?;
            let within_limit =
                frames::split(&self.buffer).take_while(|it| it.len() - PREFIX <= limit);
            let whole: usize = within_limit.map(<[u8]>::len).sum();
            if whole > 0 {
                let mut lease = self.call.server.budget.empty_lease();
                lease.grow(whole.saturating_sub(HEAD)).await?;
                let bytes = self.buffer.split_to(whole).freeze();
                return Ok(Some(Ok(Parcel { bytes, lease, place: None })));
            }
            let declared = frames::declared_len(&self.buffer);
            if let Some(len) = declared {
                frames::check_size(len - PREFIX, limit)?;
                if self.buffer.len() >= gather || self.call.server.budget.check(len).is_err() {
                    return Ok(Some(match self.lease(len).await {
                        Ok(parcel) => Ok(self.receive(len, parcel).await?),
                        Err(refusal) => {
                            self.skip = len - std::mem::take(&mut self.buffer).len();
                            Err(refusal)
                        }
                    }));
                }
            }
            let is_between = self.buffer.is_empty() && self.skip == 0;
            if !self.wait(if is_between { between } else { Some(0) }).await? {
                return if is_between { Ok(None) } else { Err(cut_short()) };
            }
        }
    }

    /// A whole body with no framing, whose length may be known.
    pub(super) async fn everything(mut self) -> Result<Parcel, Error> {
        let (limit, budget) = (self.limit, &self.call.server.budget);
        let declared = self.body.as_ref().and_then(|body| http_body::Body::size_hint(body).exact());
        let declared = declared.map(|len| usize::try_from(len).unwrap_or(usize::MAX));
        frames::check_size(declared.unwrap_or(0), limit)?;
        budget.check(declared.unwrap_or(0))?;
        let (mut lease, mut room) = (budget.empty_lease(), HEAD);
        while self.wait(Some(room)).await? {
            frames::check_size(self.buffer.len() + self.piece.len(), limit)?;
            if self.buffer.len() < room {
                self.top_up(room)?;
            } else if let Some(len) = declared {
                let parcel = self.lease(len).await?;
                return self.receive(len, parcel).await;
            } else {
                room *= 2;
                lease.grow(2 * room).await?;
                self.restart_clocks();
            }
        }
        frames::check_size(self.buffer.len(), limit)?;
        Ok(Parcel { bytes: std::mem::take(&mut self.buffer).freeze(), lease, place: None })
    }

    /// Leasing the work's memory along with the message's keeps admitted calls from all waiting for
    /// each other. The cap lets a few of the largest in at once.
    async fn lease(&mut self, len: usize) -> Result<Parcel, Error> {
        let budget = &self.call.server.budget;
        let (mut lease, mut place) = (budget.empty_lease(), None);
        let mut advance = len.saturating_mul(ADVANCE).min(budget.largest_lease() / 3);
        if let Some(ahead) = &self.read_ahead {
            (place, advance) = ahead.admit(advance).await;
        }
        lease.grow(advance.max(len)).await?;
        self.restart_clocks();
        Ok(Parcel { bytes: Bytes::new(), lease, place })
    }

    /// Fills an empty parcel with the `len` bytes that the buffer begins.
    async fn receive(&mut self, len: usize, parcel: Parcel) -> Result<Parcel, Error> {
        let mut bytes = Vec::with_capacity(len);
        bytes.extend_from_slice(&std::mem::take(&mut self.buffer));
        while bytes.len() < len {
            if !self.wait(Some(len)).await? {
                return Err(cut_short());
            }
            bytes.extend_from_slice(&self.piece.split_to(self.piece.len().min(len - bytes.len())));
        }
        Ok(Parcel { bytes: bytes.into(), ..parcel })
    }

    /// Moves what has already arrived into the buffer, until that holds `len` bytes.
    fn top_up(&mut self, len: usize) -> Result<(), Error> {
        while self.buffer.len() < len && self.fetch().now_or_never().transpose()? == Some(true) {
            self.skip -= self.piece.split_to(self.skip.min(self.piece.len())).len();
            let taken = self.piece.split_to(self.piece.len().min(len - self.buffer.len()));
            self.buffer.extend_from_slice(&taken);
        }
        Ok(())
    }

    /// Waits for a piece, or returns false at the body's end. With `paced`, the caller is in the
    /// middle of that many bytes, and must keep up.
    async fn wait(&mut self, paced: Option<usize>) -> Result<bool, Error> {
        let server = self.call.server.clone();
        loop {
            if let Some(len) = paced
                && self.period.0.elapsed() >= PACE_PERIOD
            {
                if self.period.1 <= len / 15 && server.budget.is_contended() {
                    let message = "the request was arriving too slowly while others waited for \
                                   memory (--memory-budget): send it again, in one go";
                    return Err(Error::new(Reason::SlowSender, "", message));
                }
                self.period = (Instant::now(), 0);
            }
            let check = paced.map_or_else(Instant::now, |_| self.period.0) + PACE_PERIOD;
            if let Ok(more) = timeout_at(check, self.fetch()).await {
                return more;
            } else if self.call.is_working() {
                self.restart_clocks();
            } else if self.last_arrival.elapsed() >= server.patience() {
                return Err(idle_for(server.patience()));
            }
        }
    }

    async fn fetch(&mut self) -> Result<bool, Error> {
        while self.piece.is_empty() && !self.ended {
            match self.body.as_mut().expect("it is not dropped").frame().await {
                Some(Ok(frame)) => self.piece = frame.into_data().unwrap_or_default(),
                Some(Err(_)) => return Err(caller_gone()),
                None => self.ended = true,
            }
            self.last_arrival = self.call.peer.touch();
            self.call.peer.backlog.take_frame(self.piece.len());
            self.period.1 += self.piece.len();
        }
        Ok(!self.piece.is_empty())
    }

    /// Time that the server took is not held against the caller.
    fn restart_clocks(&mut self) {
        self.last_arrival = Instant::now();
        self.period = (self.last_arrival, 0);
    }
}

/// Dropping an unfinished body resets its stream, and a proxy may then lose the status that came
/// just before. So the rest is read and thrown away, for a second at most.
impl Drop for Inbox {
    fn drop(&mut self) {
        let peer = self.call.peer.clone();
        let Some(mut body) = self.body.take().filter(|_| !self.ended) else {
            return peer.backlog.end_request();
        };
        tokio::spawn(async move {
            let discard = async {
                while let Some(Ok(frame)) = body.frame().await {
                    peer.backlog.take_frame(frame.data_ref().map_or(0, Bytes::len));
                }
            };
            _ = tokio::time::timeout(Duration::from_secs(1), discard).await;
            peer.backlog.end_request();
        });
    }
}

fn cut_short() -> Error {
    frames::malformed("ended in the middle of a message".into())
}

pub(super) fn idle_for(time: Duration) -> Error {
    let message = format!(
        "nothing was sent or read on this call for {} (--idle-timeout, or --keepalive while \
         memory is short): \
         send whatever has no answer again, and read answers while sending",
        humantime::format_duration(time)
    );
    Error::new(Reason::Idle, "", message)
}
