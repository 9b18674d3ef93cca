//! `releases/` has a folder for each release, with a database and a backup that its own binary wrote. Both hold that
//! release's specimen, and an account that got one request from each provider. `scripts/record-release` writes them.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use domain::{Clock, Span, Timestamp};
use providers::Provider;
use serde::{Deserialize, Serialize};

use super::{RELEASES, check_whole};
use crate::{operating::support::*, support::*};

/// What senders sent, and could send again.
#[derive(Serialize, Deserialize)]
struct Recording {
    at: Timestamp,
    api_key: String,
    requests: Vec<Recorded>,
}

#[derive(Serialize, Deserialize)]
struct Recorded {
    provider: Provider,
    path: String,
    headers: Vec<(String, String)>,
    body: String,
    event_id: String,
}

impl Recorded {
    async fn send(&self, node: &Node) -> Reply {
        let sender = self.headers.iter().fold(node.visitor(), |client, (name, value)| client.with(name, value));
        sender.send("POST", &self.path, self.body.clone()).await
    }
}

fn run(program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output().unwrap();
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn load(db: &Db, dump: &Path) {
    run("psql", &["--quiet", "--set=ON_ERROR_STOP=1", "--file", name(dump), &db.url]);
}

/// Has `binary` restore a specimen, take the requests, and write its database and a backup into `folder`.
async fn record(binary: &str, specimen: &Path, folder: &Path) {
    let db = Db::empty().await;
    let launch = |arguments: &[&str]| {
        let launch = Launch { command: Command::new(binary) }.flags(arguments).flags(&["--database-url", &db.url]);
        launch.env("HOOKSTEAD_MASTER_KEY", MASTER_KEY).env("HOOKSTEAD_OPERATOR_KEY", OPERATOR_KEY)
    };
    succeeds(launch(&["restore", name(specimen)])).await;
    let mut node = launch(&["serve", "--listen", "127.0.0.1:0", "--roles", "ingest,api", "--public-url", PUBLIC_URL])
        .start()
        .await;
    let recording = send_one_of_each(&node).await;
    node.end_by(Signal::SIGKILL).await;
    db.loses_its_nodes().await;

    succeeds(launch(&["backup", name(&folder.join("backup"))])).await;
    let dump = run("pg_dump", &["--no-owner", "--no-privileges", "--schema=public", &db.url]);
    // Older versions of psql do not know these two commands, and a new database has the schema already.
    let is_portable =
        |line: &&str| !["\\restrict", "\\unrestrict", "CREATE SCHEMA"].iter().any(|it| line.starts_with(it));
    fs::write(folder.join("database.sql"), dump.split_inclusive('\n').filter(is_portable).collect::<String>()).unwrap();
    fs::write(folder.join("requests.json"), format!("{}\n", json!(recording))).unwrap();
}

/// Keeps the requests that this release knows again when they are sent a second time.
async fn send_one_of_each(node: &Node) -> Recording {
    let other_keys =
        [json!({"dedup": {"scope": "account"}}), json!({"dedup": {"key": [{"pointer": "/action"}, "body"]}})];
    let (account, at, mut requests) = (node.account().await, Clock::default().now(), Vec::new());
    let presets = crate::presets::endpoint_of_each_named_provider(&account).await;
    for endpoint in
        presets.into_iter().chain(join_all(other_keys.map(|settings| account.endpoint_with(settings))).await)
    {
        let sample = endpoint.try_sample(None, at).unwrap();
        let mut request = Recorded {
            provider: text(&account.read(&endpoint.path).await["provider"]).parse().unwrap(),
            path: sample.url.replace(PUBLIC_URL, ""),
            headers: sample.headers,
            body: String::from_utf8(sample.body).unwrap(),
            event_id: String::new(),
        };
        assert_eq!(request.send(node).await.header("hookstead-status"), "accepted", "{}", request.provider);
        request.event_id =
            text(&account.list(&format!("/v1/events?endpoint_id={}", endpoint.id)).await[0]["id"]).into();
        if request.send(node).await.header("hookstead-status") == "duplicate" {
            requests.push(request);
        }
    }
    Recording { at, api_key: account.key, requests }
}

/// Opens the database, and then the backup, with this build.
async fn check(folder: &Path, specimen: &Path) {
    let specimen: Specimen = serde_json::from_slice(&fs::read(specimen.with_extension("json")).unwrap()).unwrap();
    let recording: Recording = serde_json::from_slice(&fs::read(folder.join("requests.json")).unwrap()).unwrap();
    assert!(recording.requests.len() >= 29);
    for file in ["database.sql", "backup"] {
        let (db, path) = (Db::empty().await, folder.join(file));
        match file {
            "backup" => drop(succeeds(on_database(&db, &["restore", name(&path)])).await),
            _ => load(&db, &path),
        }
        // Otherwise a new node would first wait to see whether the recorded one is still running.
        db.execute("DELETE FROM nodes").await;
        check_resends(&db, &recording).await;
        if file == "database.sql" {
            check_conversion(&db, &specimen, &recording).await;
        }
        check_whole(&db, &specimen).await;
    }
}

/// The node's clock is set back, so that the plans have not let anything expire.
async fn check_conversion(db: &Db, specimen: &Specimen, recording: &Recording) {
    let clock = Clock::starting_at(recording.at + Span::minutes(1));
    let flags = ["--roles", "api,retention", "--pack-after", "1s"];
    let node = Launch::on(&db.url).flags(&flags).start_in_process(clock).await;
    let is_done = async || db.count("installation WHERE conversion IS NULL").await == 1;
    until("every body to be packed", async || is_done().await && db.count("fresh_bodies").await == 0).await;
    assert_eq!(db.count("events WHERE body <> '' OR headers <> ''").await, 0);
    assert_eq!(db.count("attempts WHERE response_body <> ''").await, 0);
    assert_eq!(db.count("rejections WHERE NOT is_body_sealed").await, 0);

    let account = node.visitor().bearing(&recording.api_key);
    for request in &recording.requests {
        assert_eq!(account.get(&format!("/v1/events/{}/body", request.event_id)).await.text(), request.body);
    }
    let storage = &node.visitor().bearing(&specimen.api_key).read("/v1/account").await["storage"];
    let body_bytes: usize = specimen.events.values().map(|(_, body)| body.len()).sum();
    assert_eq!(json!([storage["body_bytes"], storage["unpacked_events"]]), json!([body_bytes, 0]));
}

/// The node's clock reads the time of the recording, so the very same bytes still verify.
async fn check_resends(db: &Db, recording: &Recording) {
    let node = quiet_node(db).start_in_process(Clock::starting_at(recording.at)).await;
    let account = node.visitor().bearing(&recording.api_key);
    for request in &recording.requests {
        assert_eq!(request.send(&node).await.header("hookstead-status"), "duplicate", "{}", request.provider);
        let duplicates = account.list(&format!("/v1/events/{}/duplicates", request.event_id)).await;
        let compared = duplicates.iter().any(|duplicate| duplicate["same_body"] == true);
        assert!(duplicates.len() == 2 && compared, "{}: {duplicates:?}", request.provider);
    }
    assert!(account.list("/v1/duplicates").await.is_empty());
}

fn specimens() -> Vec<PathBuf> {
    let files = fs::read_dir(in_project(RELEASES)).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|ending| ending == "backup")).collect()
}

#[tokio::test]
async fn the_database_and_the_backup_of_each_release_open_whole_and_still_stop_resends() {
    if let Ok(binary) = env::var("HOOKSTEAD_RECORD_RELEASE") {
        let version = run(&binary, &["--version"]).trim().trim_start_matches("hookstead ").to_owned();
        let releases = in_project(RELEASES);
        fs::create_dir(releases.join(&version)).expect("a release is recorded only once");
        record(&binary, &releases.join(format!("{version}.backup")), &releases.join(version)).await;
    }
    assert!(!specimens().is_empty());
    for specimen in specimens() {
        check(&specimen.with_extension(""), &specimen).await;
    }
}

#[tokio::test]
async fn a_migration_that_must_wait_for_a_table_holds_up_no_running_node() {
    let db = Db::empty().await;
    load(&db, &in_project(RELEASES).join("0.1.0/database.sql"));
    let mut backup = db.connect().await;
    sqlx::raw_sql("BEGIN; SELECT FROM events").execute(&mut backup).await.unwrap();
    let node = quiet_node(&db).spawn();
    db.someone_waits().await;
    db.execute("SET statement_timeout = '30s'; SELECT FROM dedup_keys, events LIMIT 1").await;
    node.prints("is in use").await;
    sqlx::raw_sql("COMMIT").execute(&mut backup).await.unwrap();
    node.prints("is listening on").await;
}
