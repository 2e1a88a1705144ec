//! Answers a unary call, whichever protocol it came by.

use std::borrow::Cow;

use super::items::Items;
use crate::{
    api::{self, Method},
    error::Error,
    server::{
        call::{Call, Leased, Message, Received},
        metrics::Tally,
        scheduler::{Footprint, Job, Lease, Task, Workers},
    },
};

pub(crate) async fn one(method: Method, request: Received) -> Result<Leased, Error> {
    let Received { call, message, lease: _lease, gzip, is_json } = request;
    let limits = call.shared.config.limits();
    let answer = move |message: &Message, job: &Job| {
        let request = gzip.open(message, job)?;
        let answer = if is_json {
            api::answer_json(method, without_mark(&request), &limits, job)?
        } else {
            api::answer(method, &request, &limits, job)?
        };
        drop(request);
        job.release_above(answer.capacity());
        Ok(gzip.close(answer.into(), job)?.into_owned())
    };
    convert(&call, Input { message, _lease }, answer).await
}

/// Its items take turns at the workers as a stream's do, so it is unwrapped and wrapped apart.
pub(crate) async fn many(request: Received) -> Result<Leased, Error> {
    let Received { call, message, lease, gzip, is_json } = request;
    let unwrap = move |message: &Message, job: &Job| {
        let request = gzip.open(message, job)?;
        if is_json { api::many_from_json(without_mark(&request), job) } else { Ok(request.into()) }
    };
    let request = if is_json || message.flag != 0 {
        convert(&call, Input { message, _lease: lease }, unwrap).await?
    } else {
        Leased { bytes: message.bytes, lease }
    };

    let items = Items::of_list(request.bytes, call.shared.config.limits());
    let (mut items, mut job) = run(&call, items, Items::is_done).await?;
    let (answers, tally) = items.take_answers()?;
    let mut answers = Leased { lease: job.split(answers.capacity()), bytes: answers.into() };
    drop((items, job, request.lease));

    let wrap = move |answers: &Message, job: &Job| {
        let answers = if is_json {
            Cow::Owned(api::many_to_json(&answers.bytes, job)?)
        } else {
            Cow::Borrowed(&*answers.bytes)
        };
        Ok(gzip.close(answers, job)?.into_owned())
    };
    if is_json || gzip.writes {
        let message = Message { flag: 0, bytes: answers.bytes };
        answers = convert(&call, Input { message, _lease: answers.lease }, wrap).await?;
    }
    call.count(tally);
    Ok(answers)
}

/// Makes one message from another.
async fn convert<F>(call: &Call, input: Input, convert: F) -> Result<Leased, Error>
where
    F: Fn(&Message, &Job) -> Result<Vec<u8>, Error> + Send + 'static,
{
    let task = Conversion { input, convert, output: None };
    let (task, mut job) = run(call, task, |task| task.output.is_some()).await?;
    if job.tree_size().is_some() {
        let mut tally = Tally::default();
        tally.tree(job.tree_size());
        call.count(tally);
    }
    let output = task.output.expect("it is done")?;
    Ok(Leased { lease: job.split(output.capacity()), bytes: output.into() })
}

async fn run<T: Task>(
    call: &Call,
    mut task: T,
    is_done: fn(&T) -> bool,
) -> Result<(T, Job), Error> {
    let mut job = Job::new(&call.permit);
    while !is_done(&task) {
        // The whole request has been read, so nothing piles up.
        call.wait(job.meet_need(0)).await?;
        if !Workers::run_inline(&mut task, &mut job) {
            (task, job) = call.shared.workers.run(&call.peer().turns, task, job).await;
        }
    }
    Ok((task, job))
}

/// Some editors start a file with a byte order mark, and curl sends it along.
fn without_mark(json: &[u8]) -> &[u8] {
    json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json)
}

/// A message, and its lease, which goes with it to a worker that may outlast the call.
struct Input {
    message: Message,
    _lease: Lease,
}

struct Conversion<F> {
    input: Input,
    convert: F,
    output: Option<Result<Vec<u8>, Error>>,
}

impl<F: Fn(&Message, &Job) -> Result<Vec<u8>, Error> + Send + 'static> Task for Conversion<F> {
    fn unread(&self) -> usize {
        self.input.message.bytes.len()
    }

    fn advance(&mut self, job: &mut Job) {
        let footprint = Footprint { len: self.unread(), input: self.unread(), kept: 0 };
        self.output = job.attempt(footprint, |job| (self.convert)(&self.input.message, job));
        let kept = match &self.output {
            Some(Ok(output)) => output.capacity(),
            _ => 0,
        };
        job.keep(kept);
    }
}
