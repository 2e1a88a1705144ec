//! Prometheus metrics. Every label takes its values from a fixed list.

use std::{
    fmt,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use prometheus_client::{
    encoding::{EncodeMetric, MetricEncoder, NoLabelSet, text},
    metrics::{
        MetricType,
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Metric, Registry},
};

use super::{lock, process::ProcessMetrics};

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(crate) struct Metrics {
    registry: Registry,
    pub(super) connections: Gauge,
    pub(super) memory_budget: Gauge,
    memory_used: Gauge,
    in_flight: Family<Labels<1>, Gauge>,
    calls: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram>,
    refusals: Family<[(&'static str, String); 1], Counter>,
    batch_items: Counter,
    trees: TreeHistogram,
    waiting: Family<Labels<1>, Gauge>,
    waits: Family<Labels<1>, Histogram>,
}

impl Metrics {
    pub(super) fn new() -> Arc<Self> {
        fn add<M: Metric + Clone + Default>(to: &mut Registry, name: &str, help: &str) -> M {
            let metric = M::default();
            to.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::default();
        registry.register_collector(Box::new(ProcessMetrics));
        let own = registry.sub_registry_with_prefix("treegame");

        let version: Family<Labels<1>, Gauge> = add(own, "build_info", "The server's version");
        version.get_or_create(&[("version", env!("CARGO_PKG_VERSION"))]).set(1);
        let [durations, waits] = [
            || Histogram::new(exponential_buckets(25e-6, 4.0, 11)),
            || Histogram::new(exponential_buckets(1e-3, 4.0, 8)),
        ]
        .map(Family::new_with_constructor);
        own.register("call_duration_seconds", "From a call's start to its end", durations.clone());
        own.register("wait_seconds", "How long waits took", waits.clone());
        Arc::new(Self {
            connections: add(own, "connections", "Open connections"),
            memory_budget: add(own, "memory_budget_bytes", "The memory budget"),
            memory_used: add(own, "memory_used_bytes", "What requests hold now"),
            in_flight: add(own, "calls_in_flight", "Calls that have begun and not ended"),
            calls: add(own, "calls", "Calls that have ended"),
            refusals: add(own, "refusals", "Calls and batch items that failed"),
            batch_items: add(own, "batch_items", "Batch items answered"),
            trees: add(own, "tree_nodes", "Sizes of valid trees"),
            waiting: add(own, "calls_waiting", "Calls that wait now"),
            durations,
            waits,
            registry,
        })
    }

    pub(super) fn waits_on(&self, what: &'static str) -> Waits {
        let labels = [("on", what)];
        Waits(self.waiting.get_or_create_owned(&labels), self.waits.get_or_create_owned(&labels))
    }

    pub(super) fn begin_call(&self, method: &'static str) {
        self.in_flight.get_or_create(&[("method", method)]).inc();
    }

    pub(super) fn end_call(&self, method: &'static str, code: &'static str, duration: Duration) {
        self.in_flight.get_or_create(&[("method", method)]).dec();
        self.calls.get_or_create(&[("method", method), ("code", code)]).inc();
        self.durations.get_or_create(&[("method", method)]).observe(duration.as_secs_f64());
    }

    pub(super) fn refusal(&self, reason: impl Into<String>) {
        self.refusals.get_or_create(&[("reason", reason.into())]).inc();
    }

    pub(super) fn add(&self, tally: Tally) {
        self.batch_items.inc_by(tally.batch_items);
        tally.refusals.into_iter().for_each(|reason| self.refusal(reason));
        let mut trees = lock(&self.trees.0);
        trees.nodes += tally.trees.nodes;
        trees.counts.iter_mut().zip(tally.trees.counts).for_each(|(count, more)| *count += more);
    }

    pub(super) fn render(&self, memory_used: usize) -> String {
        self.memory_used.set(memory_used as i64);
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("a String grows");
        page
    }
}

/// What a worker counts of the questions that it answers, to add to the metrics all at once.
#[derive(Default)]
pub(crate) struct Tally {
    pub(super) batch_items: u64,
    /// The reasons of the items that failed.
    pub(super) refusals: Vec<String>,
    pub(super) trees: TreeSizes,
}

/// How many trees had up to 10 nodes, up to 100, and so on.
#[derive(Debug, Default)]
pub(crate) struct TreeSizes {
    counts: [u64; 8],
    nodes: usize,
    pub(super) largest: usize,
}

impl TreeSizes {
    pub(super) fn add(&mut self, nodes: usize) {
        let bucket = nodes.saturating_sub(1).checked_ilog10().unwrap_or(0) as usize;
        self.counts[bucket.min(self.counts.len() - 1)] += 1;
        self.nodes += nodes;
        self.largest = self.largest.max(nodes);
    }
}

/// A `Histogram` would take its lock for each tree of a batch.
#[derive(Clone, Debug, Default)]
struct TreeHistogram(Arc<Mutex<TreeSizes>>);

impl EncodeMetric for TreeHistogram {
    fn encode(&self, mut encoder: MetricEncoder) -> fmt::Result {
        let TreeSizes { counts, nodes, .. } = *lock(&self.0);
        let bounds = exponential_buckets(10.0, 10.0, counts.len() as u16 - 1);
        let buckets = Vec::from_iter(bounds.chain([f64::INFINITY]).zip(counts));
        encoder.encode_histogram::<NoLabelSet>(nodes as f64, counts.iter().sum(), &buckets, None)
    }

    fn metric_type(&self) -> MetricType {
        MetricType::Histogram
    }
}

/// How many calls wait for one thing now, and how long past waits took.
#[derive(Clone, Debug)]
pub(crate) struct Waits(Gauge, Histogram);

/// Counts as a wait until it is dropped.
pub(super) struct Wait(Waits, Instant);

impl Waits {
    pub(super) fn begin(&self) -> Wait {
        self.0.inc();
        Wait(self.clone(), Instant::now())
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        let Self(Waits(count, seconds), since) = self;
        count.dec();
        seconds.observe(since.elapsed().as_secs_f64());
    }
}
