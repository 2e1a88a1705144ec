//! Prometheus metrics. Every label takes its values from a fixed list.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric, NoLabelSet, text},
    metrics::{
        MetricType, TypedMetric,
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use super::{budget::Budget, lock, process};
use crate::{
    error::Reason,
    v1::{BatchAnalyzeResponse, batch_analyze_response::Answer},
};

type Labels<const N: usize> = [(&'static str, &'static str); N];

/// The upper bounds of the histogram of tree sizes are the powers of ten from 10 on, and then none.
const TREE_BUCKETS: usize = 8;

#[derive(Debug)]
pub(crate) struct Metrics {
    pub(super) connections: Gauge,
    in_flight: Family<Labels<1>, Gauge>,
    calls: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram>,
    tally: Mutex<Tally>,
    budget: Arc<Budget>,
    worker_waits: Waits,
}

/// Counts of questions, which a task keeps to itself until it has many.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    batch_items: u64,
    refusals: BTreeMap<String, u64>,
    trees: [u64; TREE_BUCKETS],
    nodes: u64,
    largest_tree: usize,
}

impl Tally {
    /// Counts a batch item, and the reason that it failed for.
    pub(super) fn item(&mut self, response: &BatchAnalyzeResponse) {
        self.batch_items += 1;
        if let Some(Answer::Error(error)) = &response.answer {
            *self.refusals.entry(error.reason.clone()).or_default() += 1;
        }
    }

    pub(super) fn tree(&mut self, nodes: usize) {
        let bucket = nodes.saturating_sub(1).checked_ilog10().unwrap_or(0) as usize;
        self.trees[bucket.min(TREE_BUCKETS - 1)] += 1;
        self.nodes += nodes as u64;
        self.largest_tree = self.largest_tree.max(nodes);
    }

    pub(super) fn largest_tree(&self) -> usize {
        self.largest_tree
    }
}

/// How many calls wait for something now, and how long past waits took.
#[derive(Clone, Debug)]
pub(crate) struct Waits {
    count: Gauge,
    seconds: Histogram,
}

/// Counts as a wait until it is dropped.
pub(super) struct Wait(Waits, Instant);

impl Waits {
    pub(super) fn new() -> Self {
        Self { count: Gauge::default(), seconds: Histogram::new(exponential_buckets(1e-3, 4.0, 8)) }
    }

    pub(super) fn begin(&self) -> Wait {
        self.count.inc();
        Wait(self.clone(), Instant::now())
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        self.0.count.dec();
        self.0.seconds.observe(self.1.elapsed().as_secs_f64());
    }
}

impl Metrics {
    pub(super) fn new(budget: Arc<Budget>, worker_waits: Waits) -> Self {
        let durations: fn() -> _ = || Histogram::new(exponential_buckets(25e-6, 4.0, 11));
        Self {
            connections: Gauge::default(),
            in_flight: Family::default(),
            calls: Family::default(),
            durations: Family::new_with_constructor(durations),
            tally: Mutex::default(),
            budget,
            worker_waits,
        }
    }

    pub(super) fn begin_call(&self, method: &'static str) {
        self.in_flight.get_or_create(&[("method", method)]).inc();
    }

    pub(super) fn end_call(
        &self,
        method: &'static str,
        code: &'static str,
        reason: Option<Reason>,
        duration: Duration,
    ) {
        self.in_flight.get_or_create(&[("method", method)]).dec();
        self.calls.get_or_create(&[("method", method), ("code", code)]).inc();
        self.durations.get_or_create(&[("method", method)]).observe(duration.as_secs_f64());
        if let Some(reason) = reason {
            *lock(&self.tally).refusals.entry(reason.name().into()).or_default() += 1;
        }
    }

    pub(super) fn add(&self, more: Tally) {
        let mut tally = lock(&self.tally);
        tally.batch_items += more.batch_items;
        tally.nodes += more.nodes;
        for (count, more) in tally.trees.iter_mut().zip(more.trees) {
            *count += more;
        }
        for (reason, count) in more.refusals {
            *tally.refusals.entry(reason).or_default() += count;
        }
    }

    pub(super) fn render(self: &Arc<Self>) -> String {
        let mut registry = Registry::default();
        registry.sub_registry_with_prefix("treegame").register_collector(Box::new(self.clone()));
        registry.sub_registry_with_prefix("process").register_collector(Box::new(Process));
        let mut page = String::new();
        text::encode(&mut page, &registry).expect("a String grows");
        page
    }

    fn encode_tally(&self, page: &mut DescriptorEncoder) -> fmt::Result {
        let tally = lock(&self.tally);
        let refusals = tally.refusals.iter().map(|(it, &count)| (&**it, ConstCounter::new(count)));
        family(page, "refusals", "Calls and batch items that failed", "reason", refusals)?;
        single(page, "batch_items", "Batch items answered", &ConstCounter::new(tally.batch_items))?;
        let bounds =
            exponential_buckets(10.0, 10.0, TREE_BUCKETS as u16 - 1).chain([f64::INFINITY]);
        page.encode_descriptor("tree_nodes", "Sizes of valid trees", None, MetricType::Histogram)?
            .encode_histogram::<NoLabelSet>(
            tally.nodes as f64,
            tally.trees.iter().sum(),
            &Vec::from_iter(bounds.zip(tally.trees)),
            None,
        )
    }
}

impl Collector for Metrics {
    fn encode(&self, mut page: DescriptorEncoder) -> fmt::Result {
        let page = &mut page;
        single(page, "calls", "Calls that have ended", &self.calls)?;
        single(page, "calls_in_flight", "Calls that have begun and not ended", &self.in_flight)?;
        single(
            page,
            "call_duration_seconds",
            "Time from a call's headers to its end",
            &self.durations,
        )?;
        self.encode_tally(page)?;

        let waits = [("memory", &self.budget.waits), ("worker", &self.worker_waits)];
        let counts = waits.map(|(on, waits)| (on, waits.count.clone()));
        family(page, "calls_waiting", "Calls that wait now", "on", counts)?;
        let times = waits.map(|(on, waits)| (on, waits.seconds.clone()));
        family(page, "wait_seconds", "How long waits took", "on", times)?;

        let [budget, used] = [self.budget.bytes, self.budget.used()].map(|it| it as i64);
        single(page, "memory_budget_bytes", "The memory budget", &ConstGauge::new(budget))?;
        single(page, "memory_used_bytes", "How much of it is leased", &ConstGauge::new(used))?;
        single(page, "connections", "Open connections", &self.connections)?;
        let version = [(env!("CARGO_PKG_VERSION"), ConstGauge::new(1))];
        family(page, "build_info", "The server's version", "version", version)
    }
}

/// The figures that every Prometheus client gives of its process.
#[derive(Debug)]
struct Process;

impl Collector for Process {
    fn encode(&self, mut page: DescriptorEncoder) -> fmt::Result {
        let Some(figures) = process::figures() else { return Ok(()) };
        let cpu = ConstCounter::new(figures.cpu.as_secs_f64());
        single(&mut page, "cpu_seconds", "User and system time", &cpu)?;
        for (name, help, value) in [
            ("resident_memory_bytes", "Resident memory", Some(figures.resident_bytes)),
            ("virtual_memory_bytes", "Virtual memory", Some(figures.virtual_bytes)),
            ("start_time_seconds", "When it started, in Unix time", Some(figures.start_time)),
            ("open_fds", "Open file descriptors", figures.open_files),
            ("max_fds", "The limit on them", figures.max_files),
            ("threads", "Threads", figures.threads),
        ] {
            if let Some(value) = value {
                single(&mut page, name, help, &ConstGauge::new(value.min(i64::MAX as u64) as i64))?;
            }
        }
        Ok(())
    }
}

fn single(
    page: &mut DescriptorEncoder,
    name: &str,
    help: &str,
    metric: &impl EncodeMetric,
) -> fmt::Result {
    metric.encode(page.encode_descriptor(name, help, None, metric.metric_type())?)
}

/// One metric for each value of a label.
fn family<'a, M: EncodeMetric + TypedMetric>(
    page: &mut DescriptorEncoder,
    name: &str,
    help: &str,
    label: &str,
    members: impl IntoIterator<Item = (&'a str, M)>,
) -> fmt::Result {
    let mut family = page.encode_descriptor(name, help, None, M::TYPE)?;
    for (value, metric) in members {
        metric.encode(family.encode_family(&[(label, value)])?)?;
    }
    Ok(())
}
