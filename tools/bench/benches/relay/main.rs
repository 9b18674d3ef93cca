//! Measures the release binary with its embedded PostgreSQL, fsync on, everything on loopback. `scripts/bench` builds
//! both and runs the scenarios that it is given, or all. The load and the sink share this process's one thread.

mod brokers;
mod figures;
mod github;
mod history;
mod http;
mod incident;
mod latency;
mod load;
mod neighbours;
mod references;
mod rig;
mod scripts;
mod server;
mod sink;
mod spool;
mod storage;
mod throughput;

use anyhow::{Result, bail};

const NAMES: &str = "relay small limits accounts packing disk disk-accounts sweeping batches publish spool spool-cost script redis rabbitmq idle steady hanging flood uploads \
    neighbours bad-scripts hot-key pending at-rest backlog sweep stored incident snapshot soak";

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let asked: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let names = if asked.is_empty() { NAMES.split(' ').map(String::from).collect() } else { asked };
    for name in names {
        println!("{name:<10} {}", run(&name).await?.replace('\n', "\n           "));
    }
    Ok(())
}

async fn run(name: &str) -> Result<String> {
    match name {
        "relay" => throughput::beside_references(load::LARGE).await,
        "small" => throughput::beside_references(load::SMALL).await,
        "limits" => throughput::with_limits().await,
        "accounts" => throughput::with_many_accounts().await,
        "packing" => throughput::beside_packer().await,
        "disk" => storage::disk().await,
        "disk-accounts" => storage::disk_of_ten_accounts().await,
        "search" => storage::search().await,
        "sweeping" => throughput::beside_sweeper().await,
        "batches" => throughput::in_batches().await,
        "publish" => throughput::published().await,
        "spool" => spool::fill_and_drain().await,
        "spool-cost" => spool::cost().await,
        "script" => scripts::beside_none().await,
        "redis" => brokers::redis().await,
        "rabbitmq" => brokers::rabbitmq().await,
        "bad-scripts" => scripts::beside_hostile().await,
        "idle" => latency::idle().await,
        "steady" => latency::at_fixed_rate(3000, 0).await,
        "hanging" => latency::at_fixed_rate(200, 1000).await,
        "flood" => latency::flood().await,
        "uploads" => Ok([latency::uploads(1).await?, latency::uploads(10).await?].join("\n")),
        "neighbours" => neighbours::sixty_bad_accounts().await,
        "hot-key" => neighbours::hot_key().await,
        "pending" => neighbours::pull_beside_backlog().await,
        "at-rest" => history::at_rest().await,
        "backlog" => history::backlog().await,
        "sweep" => history::sweep().await,
        "stored" => history::stored().await,
        "incident" => incident::lists().await,
        "snapshot" => history::held_snapshot().await,
        "soak" => history::soak().await,
        "outside" => throughput::outside().await,
        "baseline" => throughput::beside_baseline(load::LARGE).await,
        "baseline-small" => throughput::beside_baseline(load::SMALL).await,
        _ => bail!("the scenarios are: {NAMES}, outside, search, baseline and baseline-small"),
    }
}
