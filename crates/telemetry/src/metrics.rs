use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use prometheus_client::{
    encoding::text,
    metrics::{counter::Counter, family::Family, gauge::ConstGauge, histogram::Histogram},
    registry::Registry,
};

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

const PREFIX: &str = "hookstead";
const REQUEST_SECONDS: [f64; 13] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0];
const DELIVERY_SECONDS: [f64; 13] =
    [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0, 120.0, 600.0, 3600.0, 86400.0];

/// These start at zero, so that a Prometheus rule sees the first one as an increase.
const REQUEST_OUTCOMES: [&str; 7] =
    ["accepted", "duplicate", "spooled", "rejected", "rate_limited", "unavailable", "malformed"];
const STATUS_CLASSES: [&str; 5] = ["1xx", "2xx", "3xx", "4xx", "5xx"];

type Counts = Family<[(&'static str, &'static str); 1], Counter>;

struct Metrics {
    requests: Counts,
    replies: Histogram,
    published_events: Counts,
    key_fetches: Counts,
    sign_ons: Counts,
    spool_refusals: Counts,
    spool_drained: Counts,
    recovery_requests: Counts,
    recovered_events: Counter,
    api_requests: Counts,
    attempts: Counts,
    attempt_times: Histogram,
    delivery_times: Histogram,
    script_runs: Counts,
    script_processes: Counter,
    blocks: Counts,
    damaged_reads: Counter,
    malformed_requests: Counts,
    task_restarts: Counts,
    panics: Counter,
    swept_until: Mutex<Option<Instant>>,
}

static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    requests: counts("outcome", &REQUEST_OUTCOMES),
    replies: Histogram::new(REQUEST_SECONDS),
    published_events: counts("outcome", &["accepted", "duplicate"]),
    sign_ons: counts("outcome", &["accepted", "refused"]),
    key_fetches: counts("outcome", &["fetched", "failed", "rate_limited"]),
    spool_refusals: counts("cause", &["full", "disk"]),
    spool_drained: counts("outcome", &["admitted", "rejected", "dropped"]),
    recovery_requests: counts("outcome", &["answered", "failed"]),
    recovered_events: Counter::default(),
    api_requests: counts("status", &STATUS_CLASSES[1..]),
    attempts: counts("outcome", &["delivered", "failed"]),
    attempt_times: Histogram::new(REQUEST_SECONDS),
    delivery_times: Histogram::new(DELIVERY_SECONDS),
    script_runs: counts("outcome", &["changed", "skipped", "failed"]),
    script_processes: Counter::default(),
    blocks: counts("action", &["written", "archived", "deleted"]),
    damaged_reads: Counter::default(),
    malformed_requests: counts("cause", &["other"]),
    task_restarts: Counts::default(),
    panics: Counter::default(),
    swept_until: Mutex::default(),
});

fn counts(label: &'static str, values: &[&'static str]) -> Counts {
    let counts = Counts::default();
    values.iter().for_each(|&value| drop(counts.get_or_create(&[(label, value)])));
    counts
}

pub fn webhook_answered(outcome: &'static str, took: Duration) {
    METRICS.requests.get_or_create(&[("outcome", outcome)]).inc();
    METRICS.replies.observe(took.as_secs_f64());
}

/// A request to `/in/` could not be read as HTTP.
pub fn webhook_malformed() {
    METRICS.requests.get_or_create(&[("outcome", "malformed")]).inc();
}

/// A request to any path could not be read as HTTP.
pub fn request_malformed(cause: &'static str) {
    METRICS.malformed_requests.get_or_create(&[("cause", cause)]).inc();
}

/// Starts the task's count at zero, so that a Prometheus rule sees its first restart as an increase.
pub fn task_started(name: &'static str) {
    drop(METRICS.task_restarts.get_or_create(&[("task", name)]));
}

pub fn task_restarted(name: &'static str) {
    METRICS.task_restarts.get_or_create(&[("task", name)]).inc();
}

pub fn panicked() {
    METRICS.panics.inc();
}

pub fn event_published(outcome: &'static str) {
    METRICS.published_events.get_or_create(&[("outcome", outcome)]).inc();
}

pub fn key_fetched(outcome: &'static str) {
    METRICS.key_fetches.get_or_create(&[("outcome", outcome)]).inc();
}

pub fn signed_on(outcome: &'static str) {
    METRICS.sign_ons.get_or_create(&[("outcome", outcome)]).inc();
}

pub fn spool_refused(cause: &'static str) {
    METRICS.spool_refusals.get_or_create(&[("cause", cause)]).inc();
}

pub fn spool_drained(outcome: &'static str, requests: u64) {
    METRICS.spool_drained.get_or_create(&[("outcome", outcome)]).inc_by(requests);
}

pub fn provider_asked(is_answered: bool) {
    METRICS.recovery_requests.get_or_create(&[("outcome", if is_answered { "answered" } else { "failed" })]).inc();
}

pub fn events_recovered(count: u64) {
    METRICS.recovered_events.inc_by(count);
}

pub fn api_answered(status: u16) {
    let class = STATUS_CLASSES[usize::from(status / 100).clamp(1, 5) - 1];
    METRICS.api_requests.get_or_create(&[("status", class)]).inc();
}

pub fn attempted(is_delivered: bool, took: Duration) {
    METRICS.attempts.get_or_create(&[("outcome", if is_delivered { "delivered" } else { "failed" })]).inc();
    METRICS.attempt_times.observe(took.as_secs_f64());
}

pub fn delivered_after(since_arrival: Duration) {
    METRICS.delivery_times.observe(since_arrival.as_secs_f64());
}

pub fn script_ran(outcome: &'static str) {
    METRICS.script_runs.get_or_create(&[("outcome", outcome)]).inc();
}

pub fn script_process_started() {
    METRICS.script_processes.inc();
}

pub fn blocks_changed(action: &'static str, count: usize) {
    METRICS.blocks.get_or_create(&[("action", action)]).inc_by(count as u64);
}

pub fn damage_found() {
    METRICS.damaged_reads.inc();
}

/// All that was due at `moment` has been swept.
pub fn swept_until(moment: Instant) {
    *METRICS.swept_until.lock() = Some(moment);
}

/// What is read at the moment of a scrape.
pub struct Gauges {
    pub pool_in_use: usize,
    pub pool_limit: usize,
    pub is_database_up: bool,
    /// `None` if it could not be read.
    pub installation: Option<Installation>,
    pub spool: Option<Spool>,
    /// `None` if the node has no archive.
    pub is_archive_up: Option<bool>,
}

pub struct Spool {
    pub requests: u64,
    pub age: Duration,
    pub bytes: u64,
    pub limit_bytes: u64,
    pub damaged: u64,
}

/// Gauges of the whole installation, which every node reports alike.
pub struct Installation {
    pub backlog: i64,
    pub backlog_age: Duration,
    pub open_breakers: i64,
    pub delivery_nodes: i64,
    pub body_bytes: i64,
    pub stored_bytes: i64,
    pub archived_bytes: i64,
    pub unpacked_events: i64,
}

pub fn render(gauges: &Gauges) -> String {
    let (metrics, mut registry) = (&*METRICS, Registry::with_prefix(PREFIX));
    registry.register("requests", "Webhooks answered", metrics.requests.clone());
    registry.register("reply_seconds", "From a webhook's first line to its answer", metrics.replies.clone());
    registry.register("published_events", "Events that accounts published", metrics.published_events.clone());
    registry.register("sign_ons", "Answers of identity providers", metrics.sign_ons.clone());
    registry.register("key_fetches", "Requests for providers' keys", metrics.key_fetches.clone());
    registry.register("spool_refusals", "Requests that the spool could not take", metrics.spool_refusals.clone());
    registry.register("spool_drained", "Requests that have left the spool", metrics.spool_drained.clone());
    registry.register("recovery_requests", "Requests to providers' APIs", metrics.recovery_requests.clone());
    registry.register("recovered_events", "Events that came only by recovery", metrics.recovered_events.clone());
    registry.register("api_requests", "API requests answered", metrics.api_requests.clone());
    registry.register("attempts", "Requests sent to destinations", metrics.attempts.clone());
    registry.register("attempt_seconds", "How long destinations took to answer", metrics.attempt_times.clone());
    registry.register("delivery_seconds", "From a delivery's making to its 2xx", metrics.delivery_times.clone());
    registry.register("script_runs", "Events that scripts ran on", metrics.script_runs.clone());
    registry.register("script_processes", "Processes started for scripts", metrics.script_processes.clone());
    registry.register("blocks", "Blocks of bodies that this node changed", metrics.blocks.clone());
    registry.register("damaged_reads", "Reads of a body or block that was damaged", metrics.damaged_reads.clone());
    registry.register("malformed_requests", "Requests that were not valid HTTP", metrics.malformed_requests.clone());
    registry.register("task_restarts", "Background tasks that were started again", metrics.task_restarts.clone());
    registry.register("panics", "Panics anywhere in the node", metrics.panics.clone());

    let mut gauge = |name, help, value: f64| registry.register(name, help, ConstGauge::new(value));
    gauge("pool_connections_in_use", "Of the pool that the API and jobs share", gauges.pool_in_use as f64);
    gauge("pool_connections_limit", "The size of that pool", gauges.pool_limit as f64);
    gauge("database_up", "Whether the database takes writes", f64::from(gauges.is_database_up));
    if let Some(all) = &gauges.installation {
        gauge("backlog_deliveries", "Pending deliveries", all.backlog as f64);
        gauge("backlog_age_seconds", "The age of the oldest pending delivery", all.backlog_age.as_secs_f64());
        gauge("open_breakers", "Destinations that are down", all.open_breakers as f64);
        gauge("delivery_nodes", "Nodes that hold a lease to deliver", all.delivery_nodes as f64);
        gauge("body_bytes", "The size of the bodies that are kept", all.body_bytes as f64);
        gauge("stored_bytes", "What they take, in the database and the archive", all.stored_bytes as f64);
        gauge("archived_bytes", "What they take in the archive", all.archived_bytes as f64);
        gauge("unpacked_events", "Events whose bodies are not yet in a block", all.unpacked_events as f64);
    }
    if let Some(is_up) = gauges.is_archive_up {
        gauge("archive_up", "Whether the archive answered this node's last request", f64::from(is_up));
    }
    if let Some(spool) = &gauges.spool {
        gauge("spool_requests", "Requests that wait in the spool", spool.requests as f64);
        gauge("spool_age_seconds", "The age of the oldest of them", spool.age.as_secs_f64());
        gauge("spool_bytes", "What the spool takes on disk", spool.bytes as f64);
        gauge("spool_limit_bytes", "What it may take", spool.limit_bytes as f64);
        gauge("spool_damaged", "Stretches of its files that could not be read", spool.damaged as f64);
    }
    if let Some(moment) = *metrics.swept_until.lock() {
        gauge("sweeper_lag_seconds", "Since the last whole retention pass began", moment.elapsed().as_secs_f64());
    }
    let mut page = String::new();
    text::encode(&mut page, &registry).expect("a string takes any text");
    page
}
