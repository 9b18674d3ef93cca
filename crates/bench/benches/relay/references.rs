//! The two halves of a relay's work, each done alone by a tool that is known to be fast.

use std::{
    fs,
    net::TcpListener,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use tokio::{net::TcpStream, process::Command, time::sleep};

use crate::{
    figures::per_second,
    load::{self, Load},
    rig::{CONNECTIONS, LENGTH},
    server::{Process, Server},
    sink::Sink,
};

const EVENTS_PER_TRANSACTION: f64 = 64.0;

/// Forwards the same requests to the same sink, and stores nothing.
pub(crate) async fn nginx(load: &Load) -> Result<f64> {
    let (folder, sink) = (tempfile::tempdir()?, Sink::start(true)?);
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?.to_string();
    let upstream = sink.url.trim_start_matches("http://").trim_end_matches('/');
    let settings = include_str!("nginx.conf").replace("$listen", &address).replace("$sink", upstream);
    fs::write(folder.path().join("nginx.conf"), settings)?;
    let mut nginx = std::process::Command::new("nginx");
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path());
    let (_nginx, started) = (Process(nginx.spawn().context("install nginx")?), Instant::now());
    while TcpStream::connect(&address).await.is_err() {
        ensure!(started.elapsed() < LENGTH, "nginx did not start");
        sleep(Duration::from_millis(10)).await;
    }
    let started = Instant::now();
    let count = load.to(&address).run(CONNECTIONS, None, LENGTH).await?.len();
    sink.gets(count).await?;
    Ok(per_second(count, started))
}

/// Writes each event's five rows to the relay's own tables, under pgbench.
pub(crate) async fn sql(body_bytes: usize) -> Result<f64> {
    let (server, script) = (Server::start(&["--roles=api"]).await?, tempfile::NamedTempFile::new()?);
    fs::write(&script, include_str!("five_rows.sql"))?;
    let body = load::unfinished_body(&mut fastrand::Rng::with_seed(1), body_bytes);
    let mut pgbench = Command::new("pgbench");
    pgbench.args(["--no-vacuum", "--protocol=prepared", "--client=4", &format!("--time={}", LENGTH.as_secs())]);
    pgbench.arg(format!("--define=body={body}")).arg("--file").arg(script.path()).envs(server.libpq_variables());
    pgbench.env("PGOPTIONS", "-c enable_seqscan=off -c plan_cache_mode=force_generic_plan");
    let output = pgbench.output().await.context("install pgbench")?;
    let report = String::from_utf8(output.stdout)?;
    let rate = report.split_once("tps = ").filter(|_| output.status.success());
    let rate = rate.with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?.1;
    Ok(rate.split(' ').next().unwrap_or_default().parse::<f64>()? * EVENTS_PER_TRANSACTION)
}
