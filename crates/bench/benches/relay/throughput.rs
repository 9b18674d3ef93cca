//! As fast as replies come. The machine drifts, so each figure stands beside another from the same minute.

use std::time::Instant;

use anyhow::Result;
use serde_json::json;

use crate::{
    figures::{per_second, share},
    load::LARGE,
    references,
    rig::{LENGTH, Rig, SWEEP_AT_ONCE},
};

pub(crate) async fn beside_references(body_bytes: usize) -> Result<String> {
    let rig = Rig::plain(body_bytes).await?;
    let (speed, detail) = measure(&rig).await?;
    let forwarded = references::nginx(&rig.load).await?;
    drop(rig);
    let stored = references::sql(body_bytes).await?;
    let limit = 1.0 / (1.0 / forwarded + 1.0 / stored);
    Ok(format!(
        "{speed:.0}/s; {detail}\n{:.2} of nginx's {forwarded:.0}/s; SQL alone {stored:.0}/s; {:.0}% of the limit of {limit:.0}/s",
        speed / forwarded,
        100.0 * speed / limit,
    ))
}

pub(crate) async fn with_limits() -> Result<String> {
    let plan = json!({"ingest_rate": 1e6, "monthly_events": 1000, "max_body_bytes": 1e6});
    beside_plain(async || Rig::new(LARGE, 1, plan, &[]).await).await
}

pub(crate) async fn with_many_accounts() -> Result<String> {
    beside_plain(async || Rig::new(LARGE, 1000, json!({}), &[]).await).await
}

pub(crate) async fn beside_sweeper() -> Result<String> {
    let plan = json!({"event_retention": "2s", "dedup_retention": "2s"});
    beside_plain(async || Rig::new(LARGE, 1, plan, SWEEP_AT_ONCE).await).await
}

async fn beside_plain(set_up: impl AsyncFnOnce() -> Result<Rig>) -> Result<String> {
    let plain = Rig::plain(LARGE).await?.speed(LENGTH).await?;
    let (speed, detail) = measure(&set_up().await?).await?;
    Ok(format!("{}; {detail}", share(speed, plain)))
}

async fn measure(rig: &Rig) -> Result<(f64, String)> {
    let (cpu, started) = (rig.server.cpu_time()?, Instant::now());
    let count = rig.saturate(LENGTH).await?;
    let speed = per_second(count, started);
    let [ours, theirs] = rig.server.cpu_seconds_since(cpu)?.map(|seconds| seconds * 1e6 / count as f64);
    let kept = rig.server.sql("SELECT count(*) FROM events").await?;
    let detail = format!(
        "{} B bodies, {kept} of {count} kept, {} MB; CPU for each {ours:.0} µs, and {theirs:.0} µs in PostgreSQL",
        rig.load.body_bytes,
        rig.server.peak_mb()?,
    );
    Ok((speed, detail))
}
