//! Prometheus metrics. Every label takes its values from a fixed list.

use std::time::Duration;

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use tonic::Code;

use super::Server;

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(super) struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram>,
    refusals: Family<[(&'static str, String); 1], Counter>,
    batch_items: Counter,
    trees: Histogram,
    budget: Gauge,
    budget_used: Gauge,
    connections: Gauge,
}

impl Metrics {
    pub(super) fn new() -> Self {
        fn add<M: prometheus_client::registry::Metric + Clone>(
            registry: &mut Registry,
            (name, help): (&str, &str),
            metric: M,
        ) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("treegame");
        let to = &mut registry;
        let durations: fn() -> _ = || Histogram::new(exponential_buckets(25e-6, 4.0, 11));
        Self {
            calls: add(to, ("calls", "Calls that have ended"), Family::default()),
            durations: add(
                to,
                ("call_duration_seconds", "Time from a call's headers to its end"),
                Family::new_with_constructor(durations),
            ),
            refusals: add(to, ("refusals", "Calls and batch items that failed"), Family::default()),
            batch_items: add(to, ("batch_items", "Batch items answered"), Counter::default()),
            trees: add(
                to,
                ("tree_nodes", "Sizes of valid trees"),
                Histogram::new(exponential_buckets(10.0, 10.0, 7)),
            ),
            budget: add(to, ("memory_budget_bytes", "The memory budget"), Gauge::default()),
            budget_used: add(
                to,
                ("memory_used_bytes", "How much of it is leased"),
                Gauge::default(),
            ),
            connections: add(to, ("connections", "Open connections"), Gauge::default()),
            registry,
        }
    }

    pub(super) fn call(&self, method: &'static str, code: &'static str, duration: Duration) {
        self.calls.get_or_create(&[("method", method), ("code", code)]).inc();
        self.durations.get_or_create(&[("method", method)]).observe(duration.as_secs_f64());
    }

    pub(super) fn refusal(&self, reason: &str) {
        self.refusals.get_or_create(&[("reason", reason.into())]).inc();
    }

    pub(super) fn batch_items(&self, count: u64) {
        self.batch_items.inc_by(count);
    }

    pub(super) fn tree(&self, nodes: usize) {
        self.trees.observe(nodes as f64);
    }

    pub(super) fn render(&self, server: &Server) -> String {
        self.budget.set(server.budget.total() as i64);
        self.budget_used.set(server.budget.used() as i64);
        self.connections
            .set((server.config.max_connections - server.seats.available_permits()) as i64);
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a String grows");
        text
    }
}

/// A code as the gRPC specification spells it.
pub(super) fn code_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::NotFound => "NOT_FOUND",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        _ => "UNKNOWN",
    }
}
