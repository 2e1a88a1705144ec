//! Answers a unary call, whichever protocol it came by.

use std::{borrow::Cow, sync::Arc};

use bytes::Bytes;

use super::{
    call::Call,
    frames::{Framing, PREFIX},
    gzip,
    inbox::Parcel,
    items::{Items, Layout},
    route::Unary,
};
use crate::{
    api::{self, Limits, Method, Session},
    error::Error,
    meter::Meter,
    server::{
        metrics::Tally,
        scheduler::{Footprint, Job, Task, Workers},
    },
};

/// Some editors start a file with this, and curl sends it along.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How a call's request and answer are wrapped.
#[derive(Clone, Copy)]
pub(super) enum Wrapping {
    Grpc(Framing),
    /// The framing gives only the compression and the limit.
    Connect {
        is_json: bool,
        framing: Framing,
    },
}

impl Wrapping {
    fn is_json(self) -> bool {
        matches!(self, Self::Connect { is_json: true, .. })
    }

    /// The request, in protobuf or JSON.
    fn open<'a>(self, body: &'a [u8], meter: &dyn Meter) -> Result<Cow<'a, [u8]>, Error> {
        match self {
            Self::Grpc(framing) => framing.open(body, meter),
            Self::Connect { framing, .. } if framing.reads_gzip && !body.is_empty() => {
                gzip::inflate(body, framing.limit, meter).map(Cow::Owned)
            }
            Self::Connect { .. } => Ok(body.into()),
        }
    }

    /// The request as it is, if that is already plain protobuf.
    fn as_protobuf(self, body: &Bytes) -> Option<Bytes> {
        match self {
            Self::Grpc(_) => (body[0] == 0).then(|| body.slice(PREFIX..)),
            Self::Connect { is_json, framing } => {
                (!is_json && !framing.reads_gzip).then(|| body.clone())
            }
        }
    }

    fn close(self, answer: Cow<[u8]>, meter: &dyn Meter) -> Result<Vec<u8>, Error> {
        match self {
            Self::Grpc(framing) => {
                let mut frame = Vec::new();
                framing.close(
                    answer.len(),
                    |out| out.extend_from_slice(&answer),
                    &mut frame,
                    meter,
                )?;
                Ok(frame)
            }
            Self::Connect { framing, .. } if framing.writes_gzip => gzip::deflate(&answer, meter),
            Self::Connect { .. } => match answer {
                Cow::Owned(answer) => Ok(answer),
                Cow::Borrowed(answer) => meter.reserve(answer.len()).map(|()| answer.into()),
            },
        }
    }
}

/// What it takes to answer a question.
#[derive(Clone)]
pub(super) struct Analyst {
    pub(super) workers: Arc<Workers>,
    pub(super) limits: Limits,
    pub(super) max_message_size: usize,
}

impl Analyst {
    /// The body of the response.
    pub(super) async fn answer(
        &self,
        call: &Arc<Call>,
        rpc: Unary,
        request: Parcel,
        wrapping: Wrapping,
    ) -> Result<Bytes, Error> {
        let answering = Answering { call, workers: &self.workers, limits: self.limits, wrapping };
        let answer = match rpc {
            Unary::One(method) => answering.one(method, request).await?,
            Unary::AnalyzeMany => answering.many(request).await?,
        };
        Ok(call.peer().sending(answer.bytes, &call.permit, (answer.lease, call.clone())))
    }
}

struct Answering<'a> {
    call: &'a Call,
    workers: &'a Workers,
    limits: Limits,
    wrapping: Wrapping,
}

impl Answering<'_> {
    async fn one(&self, method: Method, request: Parcel) -> Result<Parcel, Error> {
        let Self { limits, wrapping, .. } = *self;
        self.convert(request, move |body, job| {
            let request = wrapping.open(body, job)?;
            let answer = match wrapping.is_json() {
                true => api::answer_json(method, without_mark(&request), &limits, job)?,
                false => api::answer(method, &request, &limits, job)?,
            };
            drop(request);
            job.release_above(answer.capacity());
            wrapping.close(answer.into(), job)
        })
        .await
    }

    /// Its items take turns at the workers as a stream's do, so it is unwrapped and wrapped apart.
    async fn many(&self, request: Parcel) -> Result<Parcel, Error> {
        let Self { limits, wrapping, .. } = *self;
        let unwrap = move |body: &[u8], job: &Job| {
            let request = wrapping.open(body, job)?;
            match wrapping.is_json() {
                true => api::many_from_json(without_mark(&request), job),
                false => Ok(request.into_owned()),
            }
        };
        let request = match wrapping.as_protobuf(&request.bytes) {
            Some(bytes) => Parcel { bytes, lease: request.lease },
            None => self.convert(request, unwrap).await?,
        };

        let items = Items::new(request.bytes, Layout::List, limits, 0, Some(Session::default()));
        let (mut items, mut job) = self.run(items, Items::is_done).await?;
        let (answers, tally) = items.take_answers()?;
        let answers = Parcel { lease: job.split(answers.capacity()), bytes: answers.into() };
        drop((items, job, request.lease));

        let wrap = move |answers: &[u8], job: &Job| {
            let answers = match wrapping.is_json() {
                true => api::many_to_json(answers, job)?.into(),
                false => answers.into(),
            };
            wrapping.close(answers, job)
        };
        self.convert(answers, wrap).await.inspect(|_| self.call.count(tally))
    }

    /// Makes one parcel from another, on whichever thread and with whatever memory that takes.
    async fn convert<F>(&self, input: Parcel, convert: F) -> Result<Parcel, Error>
    where
        F: Fn(&[u8], &Job) -> Result<Vec<u8>, Error> + Send + 'static,
    {
        let task = Conversion { input, convert, output: None };
        let (task, mut job) = self.run(task, |task| task.output.is_some()).await?;
        if job.tree_size().is_some() {
            let mut tally = Tally::default();
            tally.tree(job.tree_size());
            self.call.count(tally);
        }
        let output = task.output.expect("it is done")?;
        Ok(Parcel { lease: job.split(output.capacity()), bytes: output.into() })
    }

    async fn run<T: Task>(&self, mut task: T, is_done: fn(&T) -> bool) -> Result<(T, Job), Error> {
        let mut job = Job::new(&self.call.permit);
        while !is_done(&task) {
            // The whole request has been read, so nothing piles up.
            self.call.wait(job.meet_need(0)).await?;
            if !Workers::run_inline(&mut task, &mut job) {
                (task, job) = self.workers.run(&self.call.peer().turns, task, job).await;
            }
        }
        Ok((task, job))
    }
}

fn without_mark(json: &[u8]) -> &[u8] {
    json.strip_prefix(BYTE_ORDER_MARK).unwrap_or(json)
}

struct Conversion<F> {
    input: Parcel,
    convert: F,
    output: Option<Result<Vec<u8>, Error>>,
}

impl<F: Fn(&[u8], &Job) -> Result<Vec<u8>, Error> + Send + 'static> Task for Conversion<F> {
    fn unread(&self) -> usize {
        self.input.bytes.len()
    }

    fn advance(&mut self, job: &mut Job) {
        let footprint = Footprint { len: self.unread(), input: self.unread(), kept: 0 };
        self.output = job.attempt(footprint, |job| (self.convert)(&self.input.bytes, job));
        let kept = match &self.output {
            Some(Ok(output)) => output.capacity(),
            _ => 0,
        };
        job.keep(kept);
    }
}
