//! Acknowledged means stored, whatever dies.

use std::{
    collections::HashMap,
    path::Path,
    sync::Mutex,
    time::{Duration, Instant},
};

use nix::{sys::signal::killpg, unistd::Pid};

use crate::support::*;

/// Posts until the node is gone, and calls `strike` in the middle. Gives each acknowledged event by its sender's id.
async fn burst(endpoint: &Endpoint, strike: impl AsyncFnOnce()) -> HashMap<String, String> {
    let acknowledged = Mutex::new(HashMap::new());
    let sender = async |sender: usize| {
        for id in (0..2000).map(|n| format!("{sender}-{n}")) {
            let Ok(reply) = endpoint.try_post_as(&id, "push", &format!("\"{id}\"")).await else { return };
            if reply.status == 200 {
                acknowledged.lock().unwrap().insert(id, reply.event("accepted"));
            }
        }
        panic!("the node outlived the burst");
    };
    tokio::join!(join_all((0..24).map(sender)), async {
        until("the burst to be under way", async || acknowledged.lock().unwrap().len() > 300).await;
        strike().await;
    });
    acknowledged.into_inner().unwrap()
}

pub(crate) fn postmaster(data_dir: &Path) -> Pid {
    let pid_file = std::fs::read_to_string(data_dir.join("postgres/postmaster.pid")).unwrap();
    Pid::from_raw(pid_file.lines().next().unwrap().parse().unwrap())
}

/// Each of PostgreSQL's processes leads a group of its own.
fn kill_postgres(data_dir: &Path) {
    let postmaster = postmaster(data_dir);
    let children = std::process::Command::new("pgrep").args(["-P", &postmaster.to_string()]).output().unwrap().stdout;
    killpg(postmaster, Signal::SIGKILL).unwrap();
    for child in String::from_utf8(children).unwrap().lines() {
        let _ = killpg(Pid::from_raw(child.parse().unwrap()), Signal::SIGKILL);
    }
}

async fn nothing_acknowledged_is_lost(kills_postgres: bool) {
    let data_dir = tempfile::tempdir().unwrap();
    let mut node = Launch::embedded(data_dir.path()).start().await;
    let (account, app) = (node.account().await, Receiver::accepting().await);
    account.destination_with(&app.url, json!({"max_concurrency": 2})).await;
    let endpoint = account.endpoint().await;
    let acknowledged = burst(&endpoint, async || {
        node.signal(Signal::SIGKILL);
        if kills_postgres {
            kill_postgres(data_dir.path());
        }
        node.exit().await;
    })
    .await;

    let mut node = Launch::embedded(data_dir.path()).start().await;
    account.via(&node).drained().await;
    app.gets_all(&acknowledged.values().cloned().collect::<Vec<_>>()).await;
    for request in app.requests() {
        assert!(acknowledged.get(text(&request.json())).is_none_or(|first| *first == request.id()));
    }
    for (id, event) in acknowledged.iter().take(20) {
        assert_eq!(&endpoint.via(&node).post_as(id).await.event("duplicate"), event);
    }
    assert!(node.end_by(Signal::SIGTERM).await.success());
}

#[tokio::test]
async fn killing_the_server_in_a_burst_loses_nothing() {
    nothing_acknowledged_is_lost(false).await;
}

#[tokio::test]
async fn killing_the_server_and_its_postgresql_in_a_burst_loses_nothing() {
    nothing_acknowledged_is_lost(true).await;
}

#[tokio::test]
async fn an_embedded_postgresql_that_dies_is_started_again() {
    let data_dir = tempfile::tempdir().unwrap();
    let mut node = Launch::embedded(data_dir.path()).start().await;
    let (account, app) = (node.account().await, Receiver::accepting().await);
    account.destination(&app).await;
    let endpoint = account.endpoint().await;
    kill_postgres(data_dir.path());
    let reply =
        eventually("the relay to recover", async || Some(endpoint.post_as("one").await).filter(|it| it.status == 200))
            .await;
    app.gets_all(&[text(&reply.json["event_id"]).to_owned()]).await;
    assert!(node.end_by(Signal::SIGTERM).await.success());
}

async fn an_outage_is_a_quick_503_and_heals_unaided(break_link: fn(&Wire), length: Duration) {
    let (db, up) = (Db::create().await, Gate::default());
    let wire = Wire::to(&db, "marker").await;
    let node = Launch::on(&wire.url).flags(&["--lease", "3s"]).start().await;
    let is_up = up.clone();
    let (account, app) = (
        node.account().await,
        Receiver::behaving(move |_, _| Answer::Status(if is_up.is_open() { 200 } else { 500 })).await,
    );
    account.destination_with(&app.url, json!({"retry_schedule": vec!["100ms"; 500]})).await;
    let (endpoint, unused) = (account.endpoint().await, account.endpoint().await);
    let waiting = endpoint.publish().await;

    break_link(&wire);
    let (forger, broken_at) = (endpoint.signing_with("wrong"), Instant::now());
    for reply in join_all([endpoint.post_as("during"), unused.post_as("during"), forger.post_as("forged")]).await {
        assert_eq!(
            (reply.status, reply.header("retry-after"), reply.header("hookstead-status")),
            (503, "5", "unavailable")
        );
    }
    assert!(broken_at.elapsed() < Duration::from_secs(3));
    assert_eq!(account.get("/v1/events").await.status, 503);
    assert_eq!((node.visitor().get("/readyz").await.status, node.visitor().get("/healthz").await.status), (503, 200));
    node.prints("the lease lapsed").await;
    // Timeouts and pauses run on the monotonic clock, which a test cannot move, so the outage takes real time.
    let (mut probes, sent) = (tokio::time::interval(Duration::from_secs(2)), app.count());
    while broken_at.elapsed() < length {
        probes.tick().await;
        assert_eq!(node.visitor().get("/readyz").await.status, 503);
    }
    assert_eq!(app.count(), sent, "a node without a lease sent something");

    wire.mend();
    up.open();
    node.wait_until_ready().await;
    let retried = eventually("the retry to be taken", async || {
        Some(endpoint.post_as("during").await).filter(|it| it.status != 503)
    })
    .await;
    let retried = retried.event("accepted");
    until("delivery to resume", async || db.count("deliveries WHERE status = 'delivered'").await == 2).await;
    app.gets_all(&[waiting, retried]).await;
    until("the API to recover", async || account.get("/v1/events").await.status == 200).await;
    assert!(!node.output().contains("marker"), "the database's password is in the log");
}

#[tokio::test]
async fn a_cut_database_link_is_a_quick_503_and_heals_unaided() {
    an_outage_is_a_quick_503_and_heals_unaided(Wire::cut, Duration::from_secs(12)).await;
}

#[tokio::test]
async fn a_stalled_database_link_is_a_quick_503_and_heals_unaided() {
    an_outage_is_a_quick_503_and_heals_unaided(Wire::stall, Duration::from_secs(12)).await;
}

/// A minute outlasts every timeout and pause that a node has.
#[tokio::test]
async fn long_trial_of_a_database_link_that_is_cut_or_stalled_for_a_minute() {
    let for_a_minute = |break_link| an_outage_is_a_quick_503_and_heals_unaided(break_link, Duration::from_secs(60));
    join_all([Wire::cut, Wire::stall].map(for_a_minute)).await;
}
