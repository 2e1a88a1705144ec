//! Prometheus metrics. Every label takes its values from a fixed list.

use std::{
    fmt,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric, MetricEncoder, NoLabelSet, text},
    metrics::{
        MetricType,
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use super::{budget::Budget, lock, process};

type Labels<const N: usize> = [(&'static str, &'static str); N];

#[derive(Debug)]
pub(crate) struct Metrics {
    pub(super) connections: Gauge,
    in_flight: Family<Labels<1>, Gauge>,
    calls: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram>,
    refusals: Family<[(&'static str, String); 1], Counter>,
    batch_items: Counter,
    tree_nodes: Mutex<TreeSizes>,
    waiting: Family<Labels<1>, Gauge>,
    waits: Family<Labels<1>, Histogram>,
}

/// Questions that have been answered, which count only once their answers are sent.
#[derive(Debug, Default)]
pub(crate) struct Tally {
    pub(super) batch_items: u64,
    /// The reasons of the items that failed.
    pub(super) refusals: Vec<String>,
    pub(super) trees: TreeSizes,
}

/// A histogram that takes no lock for each tree. Its bounds are the powers of ten from 10 on.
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

impl EncodeMetric for TreeSizes {
    fn encode(&self, mut encoder: MetricEncoder) -> fmt::Result {
        let bounds = exponential_buckets(10.0, 10.0, self.counts.len() as u16 - 1);
        let buckets = Vec::from_iter(bounds.chain([f64::INFINITY]).zip(self.counts));
        let (sum, count) = (self.nodes as f64, self.counts.iter().sum());
        encoder.encode_histogram::<NoLabelSet>(sum, count, &buckets, None)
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

impl Metrics {
    pub(super) fn new() -> Arc<Self> {
        let durations: fn() -> _ = || Histogram::new(exponential_buckets(25e-6, 4.0, 11));
        let waits: fn() -> _ = || Histogram::new(exponential_buckets(1e-3, 4.0, 8));
        Arc::new(Self {
            connections: Gauge::default(),
            in_flight: Family::default(),
            calls: Family::default(),
            durations: Family::new_with_constructor(durations),
            refusals: Family::default(),
            batch_items: Counter::default(),
            tree_nodes: Mutex::default(),
            waiting: Family::default(),
            waits: Family::new_with_constructor(waits),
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
        let mut trees = lock(&self.tree_nodes);
        trees.nodes += tally.trees.nodes;
        trees.counts.iter_mut().zip(tally.trees.counts).for_each(|(count, more)| *count += more);
    }

    pub(super) fn render(self: &Arc<Self>, budget: &Arc<Budget>) -> String {
        let (mut registry, mut page) = (Registry::default(), String::new());
        registry.register_collector(Box::new(Page(self.clone(), budget.clone())));
        text::encode(&mut page, &registry).expect("a String grows");
        page
    }
}

#[derive(Debug)]
struct Page(Arc<Metrics>, Arc<Budget>);

impl Collector for Page {
    fn encode(&self, mut page: DescriptorEncoder) -> fmt::Result {
        let Self(metrics, budget) = self;
        let mut add = |name: &str, help: &str, metric: &dyn EncodeMetric| {
            metric.encode(page.encode_descriptor(name, help, None, metric.metric_type())?)
        };
        let gauge = |value: u64| ConstGauge::new(value.min(i64::MAX as u64) as i64);
        let version = Family::<_, Gauge>::default();
        version.get_or_create(&[("version", env!("CARGO_PKG_VERSION"))]).set(1);

        add("treegame_calls", "Calls that have ended", &metrics.calls)?;
        add("treegame_calls_in_flight", "Calls that have begun and not ended", &metrics.in_flight)?;
        add(
            "treegame_call_duration_seconds",
            "From a call's start to its end",
            &metrics.durations,
        )?;
        add("treegame_refusals", "Calls and batch items that failed", &metrics.refusals)?;
        add("treegame_batch_items", "Batch items answered", &metrics.batch_items)?;
        add("treegame_tree_nodes", "Sizes of valid trees", &*lock(&metrics.tree_nodes))?;
        add("treegame_calls_waiting", "Calls that wait now", &metrics.waiting)?;
        add("treegame_wait_seconds", "How long waits took", &metrics.waits)?;
        add("treegame_memory_budget_bytes", "The memory budget", &gauge(budget.bytes as u64))?;
        add("treegame_memory_used_bytes", "What requests hold now", &gauge(budget.used() as u64))?;
        add("treegame_connections", "Open connections", &metrics.connections)?;
        add("treegame_build_info", "The server's version", &version)?;

        let Some((cpu, figures)) = process::figures() else { return Ok(()) };
        add("process_cpu_seconds", "User and system time", &ConstCounter::new(cpu.as_secs_f64()))?;
        for (name, help, value) in figures {
            value.map_or(Ok(()), |value| add(name, help, &gauge(value)))?;
        }
        Ok(())
    }
}
