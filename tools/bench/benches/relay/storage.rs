//! What packed bodies take on disk, and what it costs to read and to search them.

use std::{
    cell::RefCell,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde_json::json;
use tokio::time::{sleep, sleep_until};

use crate::{
    figures::spread,
    github::Pushes,
    http::Wire,
    load::{self, LARGE},
    rig::Rig,
    server::Server,
};

const EVENTS: u32 = 100_000;
const SEARCHED_EVENTS: u32 = 30_000;
/// At this rate, 3,600 events arrive within `PACK_AFTER`. So do those of an account with one a second, within the default hour.
const RATE: u32 = 1800;
const PACK_AFTER: &str = "--pack-after=2s";
/// Usage is rolled up this often. With the default, that table would hold a minute of these events, and not of one a second.
const RETENTION_INTERVAL: &str = "--retention-interval=1s";
const SIZES: &str = "SELECT relname, pg_total_relation_size(oid) AS bytes FROM pg_class
    WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace";

/// Has the events relayed at a steady rate, and gives the size of their bodies.
async fn fill(rig: &Rig, events: u32, rate: u32) -> Result<usize> {
    let (state, started) = (RefCell::new((Pushes::new(), 0, 0)), Instant::now());
    let next = || {
        let (pushes, sent, bytes) = &mut *state.borrow_mut();
        let body = pushes.next();
        (*sent < events).then(|| {
            (*sent, *bytes) = (*sent + 1, *bytes + body.len());
            (body, started + Duration::from_secs(1) * *sent / rate)
        })
    };
    let send = async || {
        let mut wire = Wire::connect(&rig.server.address).await?;
        while let Some((body, due)) = next() {
            sleep_until(due.into()).await;
            wire.exchange(load::webhook(rig.load.any_path(), &body)?.as_bytes()).await?;
        }
        anyhow::Ok(())
    };
    tokio::try_join!(send(), send(), send(), send(), send(), send(), send(), send())?;
    rig.sink.gets(events as usize).await?;
    Ok(state.into_inner().2)
}

async fn packed(rig: &Rig) -> Result<()> {
    let started = Instant::now();
    while rig.server.sql("SELECT EXISTS (TABLE fresh_bodies) OR EXISTS (TABLE queue)").await? == "t" {
        ensure!(started.elapsed() < Duration::from_secs(120), "the bodies were not packed");
        sleep(Duration::from_millis(200)).await;
    }
    Ok(())
}

async fn total_bytes(rig: &Rig) -> Result<usize> {
    Ok(rig.server.sql(&format!("SELECT sum(bytes) FROM ({SIZES}) AS sizes")).await?.parse()?)
}

/// Fills a new store, and says what an event takes in it.
async fn filled(accounts: usize) -> Result<(Rig, String)> {
    let rig = Rig::new(LARGE, accounts, json!({}), &[PACK_AFTER, RETENTION_INTERVAL]).await?;
    let (empty, body_bytes) = (total_bytes(&rig).await?, fill(&rig, EVENTS, RATE).await?);
    packed(&rig).await?;
    rig.server.sql("VACUUM").await?;
    let [each, body] = [total_bytes(&rig).await? - empty, body_bytes].map(|bytes| bytes / EVENTS as usize);
    let by_table = format!(
        "SELECT string_agg(relname || ' ' || bytes / {EVENTS}, ', ' ORDER BY bytes DESC) FROM ({SIZES}) AS sizes WHERE bytes > 2 * {EVENTS}"
    );
    let by_table = rig.server.sql(&by_table).await?;
    Ok((rig, format!("{each} B for each event with a body of {body} B: {by_table}")))
}

/// PostgreSQL fills an index's pages only where rows arrive at its very end, which is true for one account alone.
pub(crate) async fn disk_of_ten_accounts() -> Result<String> {
    Ok(filled(10).await?.1)
}

pub(crate) async fn disk() -> Result<String> {
    let (mut rig, sizes) = filled(1).await?;

    // The node's cache holds about one block in fifty of these.
    let (ids, mut reads) =
        (rig.server.sql("SELECT replace(id::text, '-', '') FROM events ORDER BY random() LIMIT 500").await?, vec![]);
    for id in ids.lines() {
        reads.push(rig.server.time(&rig.account.key, &format!("/v1/events/msg_{id}/body")).await?);
    }
    Ok(format!("{sizes}\nreading one: {}", spread(reads)))
}

/// Looks through all events for a text that none has, here and in the baseline.
pub(crate) async fn search() -> Result<String> {
    let baseline = Rig::around(Server::baseline().await?, LARGE, 1, json!({})).await?;
    let (mut rigs, mut times) = ([Rig::new(LARGE, 1, json!({}), &[PACK_AFTER]).await?, baseline], [Duration::ZERO; 2]);
    for rig in &rigs {
        fill(rig, SEARCHED_EVENTS, 2 * RATE).await?;
    }
    packed(&rigs[0]).await?;
    for turn in [0, 1, 1, 0, 0, 1] {
        let (Rig { server, account, .. }, started, mut cursor) = (&mut rigs[turn], Instant::now(), Some(String::new()));
        while let Some(after) = cursor {
            let path = format!("/v1/events?q=nobody@example.org&cursor={after}");
            cursor =
                server.call(&account.key, "GET", &path, json!({})).await?["next_cursor"].as_str().map(String::from);
        }
        times[turn] += started.elapsed() / 3;
    }
    Ok(format!("{SEARCHED_EVENTS} events in {:.2?}, beside {:.2?}", times[0], times[1]))
}
