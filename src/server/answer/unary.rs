//! Answers a unary call, whichever protocol it came by.

use std::{borrow::Cow, sync::Arc};

use bytes::Bytes;

use super::{
    items::Items,
    job::{Job, Task},
};
use crate::{
    api::{self, Method},
    error::Error,
    server::{call::Call, metrics::Tally},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Protobuf,
    Json,
}

pub(crate) async fn one(
    call: &Arc<Call>,
    method: Method,
    request: Bytes,
    format: Format,
) -> Result<Bytes, Error> {
    let (limits, gzip) = (call.shared.config.limits(), call.gzip);
    let answer = move |request: &[u8], job: &Job| {
        let request = gzip.open(request, job)?;
        let answer = match format {
            Format::Protobuf => api::answer(method, &request, &limits, job)?,
            Format::Json => api::answer_json(method, without_mark(&request), &limits, job)?,
        };
        drop(request);
        job.release_above(answer.capacity());
        Ok(gzip.close(answer.into(), job)?.into_owned())
    };
    let (job, answer) = convert(call, Job::new(call), request, 0, answer).await?;
    call.keep_answer(job.into_lease());
    Ok(answer.into())
}

/// `AnalyzeMany`. Its items take turns at the workers as a stream's do, so undoing JSON and gzip
/// before them, and redoing them afterwards, are steps of their own.
pub(crate) async fn many(
    call: &Arc<Call>,
    mut request: Bytes,
    format: Format,
) -> Result<Bytes, Error> {
    let (mut job, gzip, mut unwrapped) = (Job::new(call), call.gzip, 0);
    if format == Format::Json || gzip.is_used_in(&request) {
        let unwrap = move |request: &[u8], job: &Job| match (gzip.open(request, job)?, format) {
            (request, Format::Protobuf) => Ok(request.into()),
            (request, Format::Json) => api::many_from_json(without_mark(&request), job),
        };
        let list;
        (job, list) = convert(call, job, request, 0, unwrap).await?;
        (unwrapped, request) = (list.capacity(), list.into());
    }

    let items = Items::of_list(call, request, unwrapped);
    let (mut job, mut items) = run(job, items, Items::is_done).await?;
    let (mut answers, tally) = items.take_answers()?;
    drop(items);

    if format == Format::Json || gzip.writes {
        let wrap = move |answers: &[u8], job: &Job| {
            let answers = match format {
                Format::Protobuf => Cow::Borrowed(answers),
                Format::Json => Cow::Owned(api::many_to_json(answers, job)?),
            };
            Ok(gzip.close(answers, job)?.into_owned())
        };
        let kept = answers.capacity();
        (job, answers) = convert(call, job, answers.into(), kept, wrap).await?;
    }
    call.count(tally);
    call.keep_answer(job.lease().split(answers.capacity()));
    Ok(answers.into())
}

/// Makes one message from another, of which the job's own lease covers `kept` bytes.
async fn convert(
    call: &Call,
    job: Job,
    input: Bytes,
    kept: usize,
    convert: impl Fn(&[u8], &Job) -> Result<Vec<u8>, Error> + Send + 'static,
) -> Result<(Job, Vec<u8>), Error> {
    let task = Conversion { input, kept, convert, output: None };
    let (job, task) = run(job, task, |task| task.output.is_some()).await?;
    if let Some(nodes) = job.tree_size.get() {
        let mut tally = Tally::default();
        tally.trees.add(nodes);
        call.count(tally);
    }
    Ok((job, task.output.expect("it is done")?))
}

async fn run<T: Task>(
    mut job: Job,
    mut task: T,
    is_done: fn(&T) -> bool,
) -> Result<(Job, T), Error> {
    while !is_done(&task) {
        if job.lacks_memory() {
            Box::pin(job.wait_for_memory()).await?;
        }
        (job, task) = job.take_turn(task).await;
    }
    Ok((job, task))
}

/// Some editors start a file with a byte order mark, and curl sends it along.
fn without_mark(json: &[u8]) -> &[u8] {
    json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json)
}

struct Conversion<F> {
    input: Bytes,
    kept: usize,
    convert: F,
    output: Option<Result<Vec<u8>, Error>>,
}

impl<F: Fn(&[u8], &Job) -> Result<Vec<u8>, Error> + Send + 'static> Task for Conversion<F> {
    fn unread(&self) -> usize {
        self.input.len()
    }

    fn advance(&mut self, job: &mut Job) -> usize {
        self.output = job.attempt(self.unread(), self.kept, |job| (self.convert)(&self.input, job));
        match &self.output {
            Some(Ok(output)) => output.capacity(),
            _ => self.kept,
        }
    }
}
