//! Times calls against each other, taking turns so that all meet the same noise.

use std::{fmt, time::Instant};

use bytes::Bytes;

use crate::support::{raw::Connection, server::Server};

/// One call with all of its messages encoded beforehand.
pub struct Job {
    connection: Connection,
    method: &'static str,
    body: Bytes,
}

impl Job {
    pub async fn new(server: &Server, method: &'static str, body: &Bytes) -> Self {
        Self { connection: server.raw().await, method, body: body.clone() }
    }

    /// Seconds from the first byte sent to the call's end.
    pub async fn time(&self) -> f64 {
        let start = Instant::now();
        let (mut sender, mut receiver) = self.connection.call(self.method, &[]).await;
        sender.finish(self.body.clone());
        receiver.drain().await.1.unwrap();
        start.elapsed().as_secs_f64()
    }

    pub async fn answers(&self) -> Vec<Bytes> {
        let (mut sender, mut receiver) = self.connection.call(self.method, &[]).await;
        sender.finish(self.body.clone());
        let mut answers = Vec::new();
        while let Some(answer) = receiver.next().await.unwrap() {
            answers.push(answer);
        }
        answers
    }
}

/// Runs each job `rounds` times, after once to warm up.
pub async fn interleave<const N: usize>(jobs: &[Job; N], rounds: usize) -> [Times; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for round in 0..=rounds {
        for turn in (0..N).map(|turn| (turn + round) % N) {
            times[turn].push(jobs[turn].time().await);
        }
    }
    times.map(|mut times| Times::new(times.split_off(1)))
}

/// Seconds, in order.
pub struct Times(Vec<f64>);

impl Times {
    pub fn new(mut seconds: Vec<f64>) -> Self {
        seconds.sort_by(f64::total_cmp);
        Self(seconds)
    }

    fn quantile(&self, share: f64) -> f64 {
        self.0[((self.0.len() - 1) as f64 * share).round() as usize]
    }

    pub fn median(&self) -> f64 {
        self.quantile(0.5)
    }

    pub fn per(self, count: usize) -> Self {
        Self(self.0.into_iter().map(|seconds| seconds / count as f64).collect())
    }
}

/// The median, give or take half of the interquartile range.
impl fmt::Display for Times {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let spread = (self.quantile(0.75) - self.quantile(0.25)) / 2.0 / self.median();
        write!(out, "{} ±{:.0}%", duration(self.median()), 100.0 * spread)
    }
}

pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    let value = seconds / size;
    format!("{value:.*} {unit}", usize::from(value < 100.0) + usize::from(value < 10.0))
}

/// Starts a Markdown table, from column names separated by `|`.
pub fn table(title: &str, columns: &str) {
    println!("\n### {title}\n\n| {columns} |\n|{}", "---|".repeat(columns.split('|').count()));
}
