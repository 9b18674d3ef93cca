//! What other accounts, and a backup, cost a good account.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use tokio::{process::Command, task::JoinSet, time::sleep};

use crate::{
    figures::{per_second, share, spread},
    http::Wire,
    load::{self, LARGE, SMALL},
    rig::{CONNECTIONS, LENGTH, Rig},
    server::{Account, OPERATOR},
    sink::Sink,
};

/// Of each of the four kinds.
const BAD_ACCOUNTS: usize = 15;

/// One account at 200 events a second: alone, and then beside 60 that misbehave.
pub(crate) async fn sixty_bad_accounts() -> Result<String> {
    let (mut rig, silent, other) = (Rig::plain(LARGE).await?, Sink::start(false)?, Sink::start(true)?);
    time_to_receiver(&rig).await?;
    let alone = time_to_receiver(&rig).await?;

    let (address, upload) = (rig.server.address.clone(), load::signed_upload(4 << 20)?);
    let values: Vec<_> = (0..1000).map(|_| format!("{:028x}{:028x}", fastrand::u64(..), fastrand::u64(..))).collect();
    let filtered = json!({"name": "Filtered", "url": other.url, "filter": {"pointer": "/push_id", "in": values}});
    let hanging = json!({"url": silent.url, "max_concurrency": 500, "timeout": "5m"});
    let (mut with_filters, mut with_locks) = (Vec::new(), Vec::new());
    for _ in 0..BAD_ACCOUNTS {
        let path = rig.server.account("business", hanging.clone()).await?.in_path;
        for _ in 0..3 {
            post(&address, &path, &upload).await?;
        }
        fill(&mut rig, hanging.clone(), 500).await?;
        with_locks.push(fill(&mut rig, json!({"url": other.url, "paused": true}), 20).await?);
        let account = rig.server.account("business", filtered.clone()).await?;
        for _ in 1..20 {
            rig.server.call(&account.key, "POST", "/v1/destinations", filtered.clone()).await?;
        }
        with_filters.push(account.in_path);
    }
    let ids: Vec<_> = with_locks.iter().map(|it| format!("'{}'", it.destination.trim_start_matches("dst_"))).collect();
    let lock =
        format!("BEGIN; SELECT FROM queue WHERE destination_id IN ({}) FOR UPDATE; SELECT pg_sleep(25)", ids.join(","));
    let mut psql = rig.server.psql(&lock).spawn()?;
    while rig.server.sql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'").await? == "0" {
        sleep(Duration::from_millis(50)).await;
    }
    for account in &with_locks {
        resume(&mut rig, account).await?;
    }
    let mut senders = JoinSet::new();
    for path in with_filters {
        senders.spawn(keep_posting(address.clone(), path));
    }
    sleep(Duration::from_secs(3)).await;
    let beside = time_to_receiver(&rig).await?;
    senders.shutdown().await;
    psql.wait().await?;
    Ok(format!(
        "to receiver alone: {alone}\nbeside {} bad accounts: {beside}; {} MB",
        4 * BAD_ACCOUNTS,
        rig.server.peak_mb()?
    ))
}

/// 20,000 queued events of one order key, with and without a snapshot such as a backup holds.
pub(crate) async fn hot_key() -> Result<String> {
    let mut speeds = Vec::new();
    for hold in ["SELECT 1", "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_sleep(600)"] {
        let (mut rig, sink) = (Rig::plain(SMALL).await?, Sink::start(true)?);
        let account = fill(&mut rig, json!({"url": sink.url, "paused": true, "ordering": {}}), 20_000).await?;
        let _psql = rig.server.psql(hold).spawn()?;
        let started = Instant::now();
        resume(&mut rig, &account).await?;
        sink.gets(20_000).await?;
        speeds.push(per_second(20_000, started));
    }
    Ok(format!("while a snapshot is held {}", share(speeds[1], speeds[0])))
}

/// A new account's first pull from 5,000 events of one order key, when the statistics know only a neighbour's backlog.
pub(crate) async fn pull_beside_backlog() -> Result<String> {
    let mut rig = Rig::plain(SMALL).await?;
    rig.pause(true).await?;
    let mut count = 0;
    while count < 330_000 {
        count += rig.load.run(2 * CONNECTIONS, None, Duration::from_secs(1)).await?.len();
    }
    rig.server.sql("ANALYZE queue; ALTER TABLE queue SET (autovacuum_enabled = false)").await?;
    let (mut overviews, mut pages) = (Vec::new(), Vec::new());
    for _ in 0..10 {
        overviews.push(rig.server.time(OPERATOR, "/v1/admin/overview").await?);
        pages.push(rig.server.time(&rig.account.key, &format!("/v1/destinations/{}", rig.account.destination)).await?);
    }
    let account = fill(&mut rig, json!({"kind": "pull", "ordering": {}}), 5000).await?;
    let (path, started) = (format!("/v1/destinations/{}/pull", account.destination), Instant::now());
    rig.server.call(&account.key, "POST", &path, json!({})).await?;
    let pull = started.elapsed();
    Ok(format!(
        "{count} pending: overview {}; destination {}\nanother account's pull {pull:.0?}",
        spread(overviews),
        spread(pages)
    ))
}

pub(crate) async fn time_to_receiver(rig: &Rig) -> Result<String> {
    // Linux would write out what the set-up has left after 30 s, and commits stall for a fifth of a second while it does.
    Command::new("sync").status().await?;
    let before = rig.sink.tally().count;
    rig.sink.gets(before + rig.load.run(8, Some(200), LENGTH).await?.len()).await?;
    Ok(spread(rig.sink.take_delays()))
}

/// A new account with this destination, and this many events.
pub(crate) async fn fill(rig: &mut Rig, destination: Value, events: u32) -> Result<Account> {
    let account = rig.server.account("business", destination).await?;
    let load = rig.load.for_path(&account.in_path);
    load.run(CONNECTIONS, Some(5000), Duration::from_secs(1) * events / 5000).await?;
    Ok(account)
}

async fn resume(rig: &mut Rig, account: &Account) -> Result<()> {
    let path = format!("/v1/destinations/{}", account.destination);
    rig.server.call(&account.key, "PATCH", &path, json!({"paused": false})).await.map(drop)
}

async fn post(address: &str, path: &str, tail: &str) -> Result<()> {
    let mut wire = Wire::connect(address).await?;
    wire.write(load::head(path, Instant::now()).as_bytes()).await?;
    wire.exchange(tail.as_bytes()).await.map(drop)
}

/// Ten events a second, of 100 kB each. A refusal is the sender's own affair.
async fn keep_posting(address: String, path: String) -> Result<()> {
    let tail = load::signed_upload(100_000)?;
    loop {
        let _ = post(&address, &path, &tail).await;
        sleep(Duration::from_millis(100)).await;
    }
}
