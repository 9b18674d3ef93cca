//! How long a sender and a receiver wait, alone and beside bad neighbours.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde_json::json;
use tokio::{runtime, task::JoinSet, time::sleep};

use crate::{
    figures::spread,
    http::Wire,
    load::{self, LARGE, Load},
    rig::{CONNECTIONS, LENGTH, Rig},
    sink::Sink,
};

const UPLOADS: usize = 100;
const UPLOAD_BYTES: usize = 25 << 20;

pub(crate) async fn idle() -> Result<String> {
    let Rig { mut server, sink, account, load, .. } = Rig::plain(LARGE).await?;
    let idle_mb = server.resident_mb()?;
    let warm = load.run(1, Some(100), Duration::from_secs(3)).await?;
    sink.gets(warm.len()).await?;
    let warm_delivery = sink.take_delays();
    // Each of these finds its lane released, as a quiet account's event does.
    for _ in 0..3 {
        sleep(Duration::from_secs(3)).await;
        load.run(1, Some(1), Duration::from_millis(100)).await?;
    }
    sink.gets(warm.len() + 3).await?;
    let (cold_delivery, mut lists) = (sink.take_delays(), Vec::new());
    for _ in 0..200 {
        lists.push(server.time(&account.key, "/v1/events").await?);
    }
    let unbroken = load.run(1, None, Duration::from_secs(3)).await?;
    Ok(format!(
        "reply {}; at 100/s {}\nto receiver {}; after a quiet spell {}\nlist {}; {idle_mb} MB before the first event, {} MB after",
        spread(unbroken),
        spread(warm),
        spread(warm_delivery),
        spread(cold_delivery),
        spread(lists),
        server.peak_mb()?
    ))
}

/// Beside `hanging` requests of other accounts.
pub(crate) async fn at_fixed_rate(rate: u32, hanging: usize) -> Result<String> {
    let (Rig { mut server, sink, load, .. }, silent) = (Rig::plain(LARGE).await?, Sink::start(false)?);
    for _ in 0..hanging / 500 {
        let destination = json!({"url": silent.url, "max_concurrency": 500, "timeout": "20s"});
        let path = server.account("business", destination).await?.in_path;
        let other = Load::new(&server.address, vec![path], LARGE)?;
        other.run(CONNECTIONS, Some(2000), Duration::from_secs(1)).await?;
    }
    silent.gets(hanging).await?;
    let replies = load.run(CONNECTIONS, Some(rate), LENGTH).await?;
    sink.gets(replies.len()).await?;
    Ok(format!(
        "at {rate}/s beside {hanging} hanging: reply {}; to receiver {}; {} MB",
        spread(replies),
        spread(sink.take_delays()),
        server.peak_mb()?
    ))
}

/// Real events beside 64 connections of forged ones and 64 of unknown tokens.
pub(crate) async fn flood() -> Result<String> {
    let (rig, mut strangers) = (Rig::plain(LARGE).await?, JoinSet::new());
    for index in 0..2 * CONNECTIONS {
        let (mut wire, path) = (Wire::connect(&rig.server.address).await?, rig.account.in_path.clone());
        strangers.spawn(async move {
            let (started, mut count) = (Instant::now(), 0);
            while started.elapsed() < LENGTH {
                let path = if index % 2 == 0 { path.clone() } else { format!("/in/{:032x}", fastrand::u128(..)) };
                let request = format!("POST {path} HTTP/1.1\r\nHost: bench\r\nContent-Length: 1000\r\n\r\n{:1000}", "");
                wire.write(request.as_bytes()).await?;
                count += usize::from(wire.read().await?.head.starts_with("HTTP/1.1 40"));
            }
            anyhow::Ok(count)
        });
    }
    let replies = rig.load.run(8, Some(200), LENGTH).await?;
    let refused = strangers.join_all().await.into_iter().sum::<Result<usize>>()?;
    Ok(format!("at 200/s beside {refused} refused: reply {}; {} MB", spread(replies), rig.server.peak_mb()?))
}

/// A hundred of the largest bodies at once, beside another account's ordinary events.
pub(crate) async fn uploads(accounts: usize) -> Result<String> {
    // Moving these bodies would hold up the thread that times the others.
    let apart = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let (mut rig, big_sink) = (Rig::plain(LARGE).await?, apart.spawn(async { Sink::start(true) }).await??);
    let (tail, mut paths) = (Arc::new(load::signed_upload(UPLOAD_BYTES)?), Vec::new());
    for _ in 0..accounts {
        paths.push(rig.server.account("business", json!({"url": big_sink.url})).await?.in_path);
    }
    let (started, mut senders) = (Instant::now(), JoinSet::new());
    for path in paths.iter().cycle().take(UPLOADS) {
        senders.spawn_on(upload(rig.server.address.clone(), load::head(path, started), tail.clone()), apart.handle());
    }
    let replies = rig.load.run(8, Some(200), LENGTH).await?;
    let refusals = senders.join_all().await.into_iter().sum::<Result<usize>>()?;
    big_sink.gets(UPLOADS).await?;
    apart.shutdown_background();
    Ok(format!(
        "{UPLOADS} of 25 MiB from {accounts} accounts delivered in {:.0?}, after {refusals} refusals; {} MB\n\
         another account's reply {}; to receiver {}",
        started.elapsed(),
        rig.server.peak_mb()?,
        spread(replies),
        spread(rig.sink.take_delays()),
    ))
}

/// Is sent again after a 503, as a provider would. Says how often.
async fn upload(address: String, head: String, tail: Arc<String>) -> Result<usize> {
    for refusals in 0..200 {
        let mut wire = Wire::connect(&address).await?;
        wire.write(head.as_bytes()).await?;
        if wire.exchange(tail.as_bytes()).await.is_ok() {
            return Ok(refusals);
        }
        sleep(Duration::from_secs(1)).await;
    }
    anyhow::bail!("an upload was never taken")
}
