use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::json;
use tokio::time::sleep;

use crate::{
    load::Load,
    server::{Account, OPERATOR, Server},
    sink::Sink,
};

pub(crate) const NAMES: [&str; 12] = [
    "relay", "small", "limits", "accounts", "idle", "steady", "hanging", "flood", "backlog", "sweep", "sweeping",
    "at-rest",
];

const LENGTH: Duration = Duration::from_secs(10);
const CONNECTIONS: u32 = 64;
const USUAL_BYTES: usize = 7400;
const SWEEP_AT_ONCE: &[&str] = &["--retention-interval=1s", "--retention-grace=0s"];

pub(crate) async fn run(name: &str) -> Result<String> {
    match name {
        "relay" => throughput(USUAL_BYTES, 1, json!({}), &[]).await,
        "small" => throughput(1400, 1, json!({}), &[]).await,
        "limits" => {
            throughput(USUAL_BYTES, 1, json!({"ingest_rate": 1e6, "monthly_events": 1000, "max_body_bytes": 1e6}), &[])
                .await
        }
        "accounts" => throughput(USUAL_BYTES, 1000, json!({}), &[]).await,
        "sweeping" => {
            throughput(USUAL_BYTES, 1, json!({"event_retention": "2s", "dedup_retention": "2s"}), SWEEP_AT_ONCE).await
        }
        "idle" => idle().await,
        "steady" => at_fixed_rate(3000, 0).await,
        "hanging" => at_fixed_rate(200, 1000).await,
        "flood" => flood().await,
        "backlog" => backlog().await,
        "sweep" => sweep().await,
        "at-rest" => at_rest().await,
        _ => bail!("the scenarios are {}", NAMES.join(", ")),
    }
}

fn spread(mut delays: Vec<Duration>) -> String {
    delays.sort();
    let at = |part: f64| {
        delays
            .get((delays.len().saturating_sub(1) as f64 * part) as usize)
            .map_or(f64::NAN, |it| it.as_secs_f64() * 1000.0)
    };
    format!("median {:.1} ms, p99 {:.1} ms, most {:.0} ms", at(0.5), at(0.99), at(1.0))
}

fn per_second(count: usize, since: Instant) -> String {
    format!("{:.0}/s", count as f64 / since.elapsed().as_secs_f64())
}

async fn one_account(flags: &[&str], bytes: usize) -> Result<(Server, Sink, Account, Load)> {
    let (mut server, sink) = (Server::start(flags).await?, Sink::start(true)?);
    let account = server.account("business", json!({"url": sink.url})).await?;
    let load = Load::new(&server.address, vec![account.in_path.clone()], bytes)?;
    Ok((server, sink, account, load))
}

/// An event counts once it is both acknowledged and received.
async fn throughput(bytes: usize, accounts: usize, mut plan: serde_json::Value, flags: &[&str]) -> Result<String> {
    let (mut server, sink, mut paths) = (Server::start(flags).await?, Sink::start(true)?, Vec::new());
    plan["name"] = json!("bench");
    plan["event_retention"] = plan.get("event_retention").cloned().unwrap_or(json!("90d"));
    server.call(OPERATOR, "POST", "/v1/admin/plans", plan).await?;
    for _ in 0..accounts {
        paths.push(server.account("bench", json!({"url": sink.url})).await?.in_path);
    }
    let (load, cpu, started) = (Load::new(&server.address, paths, bytes)?, server.cpu_time()?, Instant::now());
    let count = load.run(CONNECTIONS, None, LENGTH).await?.len();
    let accepted = per_second(count, started);
    sink.gets(count).await?;
    let (delivered, [ours, theirs]) =
        (per_second(count, started), server.cpu_seconds_since(cpu)?.map(|it| it * 1e6 / count as f64));
    let kept = server.sql("SELECT count(*) FROM events").await?;
    Ok(format!(
        "{delivered} accepted and delivered ({accepted} accepted), {} B bodies, {kept} of {count} kept, {} MB, CPU for each {ours:.0} µs and {theirs:.0} µs in PostgreSQL",
        load.body_bytes,
        server.peak_mb()?
    ))
}

/// Each event finds its lane released, as a quiet account's does.
async fn idle() -> Result<String> {
    let (mut server, sink, account, load) = one_account(&[], USUAL_BYTES).await?;
    let warm = load.run(1, Some(50), Duration::from_secs(3)).await?;
    sink.gets(warm.len()).await?;
    let warm_delivery = std::mem::take(&mut sink.tally().delays);
    for _ in 0..3 {
        sleep(Duration::from_secs(3)).await;
        load.run(1, Some(1), Duration::from_millis(100)).await?;
    }
    sink.gets(warm.len() + 3).await?;
    let mut lists = Vec::new();
    for _ in 0..200 {
        let started = Instant::now();
        server.call(&account.key, "GET", "/v1/events", json!({})).await?;
        lists.push(started.elapsed());
    }
    let cold = spread(std::mem::take(&mut sink.tally().delays));
    Ok(format!(
        "reply {}; to receiver {}; to receiver on a released lane {cold}; list {}; {} MB",
        spread(warm),
        spread(warm_delivery),
        spread(lists),
        server.peak_mb()?
    ))
}

/// Beside `hanging` requests of another account.
async fn at_fixed_rate(rate: u32, hanging: usize) -> Result<String> {
    let ((mut server, sink, _, load), silent) = (one_account(&[], USUAL_BYTES).await?, Sink::start(false)?);
    for _ in 0..hanging / 500 {
        let other =
            server.account("business", json!({"url": silent.url, "max_concurrency": 500, "timeout": "20s"})).await?;
        Load::new(&server.address, vec![other.in_path], USUAL_BYTES)?
            .run(CONNECTIONS, Some(5000), Duration::from_secs(1))
            .await?;
    }
    silent.gets(hanging).await?;
    let replies = load.run(CONNECTIONS, Some(rate), LENGTH).await?;
    sink.gets(replies.len()).await?;
    let delivery = spread(std::mem::take(&mut sink.tally().delays));
    Ok(format!(
        "at {rate}/s beside {hanging} hanging: reply {}; to receiver {delivery}; {} MB",
        spread(replies),
        server.peak_mb()?
    ))
}

/// Real events beside 64 connections of forged ones and 64 of unknown tokens.
async fn flood() -> Result<String> {
    let (server, _sink, account, load) = one_account(&[], USUAL_BYTES).await?;
    let mut strangers = tokio::task::JoinSet::new();
    for index in 0..2 * CONNECTIONS {
        let (mut wire, path) = (crate::http::Wire::connect(&server.address).await?, account.in_path.clone());
        strangers.spawn(async move {
            let (started, mut count) = (Instant::now(), 0);
            while started.elapsed() < LENGTH {
                let path = if index % 2 == 0 { path.clone() } else { format!("/in/{:032x}", fastrand::u128(..)) };
                wire.write(
                    format!("POST {path} HTTP/1.1\r\nHost: bench\r\nContent-Length: 1000\r\n\r\n{:1000}", "")
                        .as_bytes(),
                )
                .await?;
                count += usize::from(wire.read().await?.head.starts_with("HTTP/1.1 40"));
            }
            anyhow::Ok(count)
        });
    }
    let replies = load.run(8, Some(200), LENGTH).await?;
    let refused = strangers.join_all().await.into_iter().sum::<Result<usize>>()?;
    Ok(format!("at 200/s beside {refused} refused: reply {}; {} MB", spread(replies), server.peak_mb()?))
}

async fn fill(load: &Load, at_least: usize) -> Result<usize> {
    let mut count = 0;
    while count < at_least {
        count += load.run(CONNECTIONS * 2, None, Duration::from_secs(1)).await?.len();
    }
    Ok(count)
}

async fn backlog() -> Result<String> {
    let (mut server, sink, account, load) = one_account(&[], USUAL_BYTES).await?;
    let path = format!("/v1/destinations/{}", account.destination);
    server.call(&account.key, "PATCH", &path, json!({"paused": true})).await?;
    let (count, started) = (fill(&load, 500_000).await?, Instant::now());
    server.call(&account.key, "PATCH", &path, json!({"paused": false})).await?;
    sink.gets(count).await?;
    let (drained, mut slowest) = (per_second(count, started), (Duration::ZERO, ""));
    for list in [
        "events",
        "events?type=none",
        "deliveries",
        "deliveries?status=failed",
        "deliveries?status=pending",
        "destinations",
    ] {
        let started = Instant::now();
        server.call(&account.key, "GET", &format!("/v1/{list}"), json!({})).await?;
        slowest = slowest.max((started.elapsed(), list));
    }
    let bytes = server.sql("SELECT pg_database_size('postgres') / (SELECT count(*) FROM events)").await?;
    Ok(format!(
        "{count} drained at {drained}, {} MB; slowest list {slowest:.0?}; {bytes} B on disk for each event",
        server.peak_mb()?
    ))
}

/// Delivered events, each with its key, its delivery and its attempt.
async fn sweep() -> Result<String> {
    let (mut server, sink, account, load) = one_account(&["--roles=ingest,api,delivery"], USUAL_BYTES).await?;
    let count = fill(&load, 150_000).await?;
    sink.gets(count).await?;
    let windows = json!({"overrides": {"event_retention": "1s", "dedup_retention": "1s"}});
    server.call(OPERATOR, "PATCH", &format!("/v1/admin/accounts/{}", account.id), windows).await?;
    sleep(Duration::from_secs(1)).await;
    let (server, started) = (server.restart(SWEEP_AT_ONCE).await?, Instant::now());
    while server.sql("SELECT EXISTS (SELECT FROM sweeps WHERE keys_swept_until IS NOT NULL) AND NOT EXISTS (SELECT FROM dedup_keys)").await? != "t" {
        sleep(Duration::from_millis(100)).await;
    }
    Ok(format!("{count} events and keys swept at {}", per_second(count, started)))
}

/// 10,000 accounts with a destination and an event each, and nothing to do.
async fn at_rest() -> Result<String> {
    let (mut server, sink, mut paths) = (Server::start(&[]).await?, Sink::start(true)?, Vec::new());
    for _ in 0..10_000 {
        paths.push(server.account("business", json!({"url": sink.url})).await?.in_path);
    }
    sink.gets(Load::new(&server.address, paths, 1400)?.run(CONNECTIONS, Some(3000), LENGTH).await?.len()).await?;
    let mut shares = Vec::new();
    for interval in ["--retention-interval=1h", "--retention-interval=2s"] {
        server = server.restart(&[interval]).await?;
        server.sql("VACUUM ANALYZE").await?;
        sleep(Duration::from_secs(5)).await;
        let before = server.cpu_time()?;
        sleep(LENGTH).await;
        shares.push(server.cpu_seconds_since(before)?.iter().sum::<f64>() / LENGTH.as_secs_f64());
    }
    Ok(format!(
        "{:.1}% of a core with PostgreSQL; a retention pass takes {:.2} s of CPU",
        shares[0] * 100.0,
        (shares[1] - shares[0]) * 2.0
    ))
}
