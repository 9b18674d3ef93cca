//! A specimen has a row in every table. `scripts/freeze-release` saves this release's, with what its users knew.

mod releases;

use std::{env, fs, path::Path};

use domain::Clock;

use super::support::*;
use crate::{relaying::is_signed, support::*};

const RELEASES: &str = "crates/hookstead/tests/relay/operating/releases";

pub(super) async fn rows(db: &Db) -> Vec<String> {
    let mut all = Vec::new();
    for table in db.tables().await {
        all.extend(db.texts(&format!("SELECT '{table} ' || t::text FROM {table} t ORDER BY 1")).await);
    }
    all
}

/// Every row, every sequence's place and every rule.
async fn contents(db: &Db) -> Vec<String> {
    let mut all = rows(db).await;
    for catalogue in [
        "SELECT concat_ws(' ', sequencename, last_value) FROM pg_sequences WHERE schemaname = 'public'",
        "SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace",
        "SELECT concat_ws(' ', tgname, tgenabled) FROM pg_trigger WHERE NOT tgisinternal",
    ] {
        all.extend(db.texts(&format!("{catalogue} ORDER BY 1")).await);
    }
    all
}

async fn restored(file: &Path) -> Db {
    let db = Db::empty().await;
    succeeds(on_database(&db, &["restore", name(file)])).await;
    // A restored installation has no archive yet, and so nothing to delete from one.
    for table in db.tables().await.into_iter().filter(|table| table != "discarded_blocks") {
        assert!(db.count(&table).await > 0, "{table} has no row. Give it one in support/specimen.rs");
    }
    db
}

#[tokio::test]
async fn every_kind_of_row_comes_back_the_same() {
    let (specimen, db) = Specimen::make(Db::create().await).await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("backup");
    db.loses_its_nodes().await;
    succeeds(on_database(&db, &["backup", name(&file)])).await;
    let before = contents(&db).await;
    drop(db);

    let db = restored(&file).await;
    db.execute("DELETE FROM audit_log WHERE action = 'installation.restored'").await;
    assert_eq!(contents(&db).await, before);
    check_whole(&db, &specimen).await;
    if env::var_os("HOOKSTEAD_FREEZE").is_some() {
        let frozen = |ending| in_project(&format!("{RELEASES}/{}.{ending}", env!("CARGO_PKG_VERSION")));
        fs::write(frozen("backup"), fs::read(file).unwrap()).unwrap();
        fs::write(frozen("json"), format!("{}\n", json!(specimen))).unwrap();
    }
}

pub(super) async fn check_whole(db: &Db, specimen: &Specimen) {
    let node = quiet_node(db).start().await;
    let account = node.visitor().bearing(&specimen.api_key);
    for (path, known) in &specimen.lists {
        let mut shown = account.list(path).await;
        shown.retain(|row| row["action"] != "installation.restored");
        let (known, shown) = (json!(known), json!(shown));
        assert!(still_shows(&shown, &known), "{path} was {known:#} and is {shown:#}");
    }
    sign_in(&account, &specimen.email, PASSWORD).await.expect(201);

    let verifier = providers::Verifier::new("github".parse().unwrap(), &Default::default()).unwrap();
    let (url, key) = (node.url.clone() + &specimen.endpoint_path, verifier.key(&SECRET.parse().unwrap()).unwrap());
    for (event, (id, body)) in &specimen.events {
        assert_eq!(&account.get(&format!("/v1/events/{event}/body")).await.bytes, body);
        let sample = verifier.sample(&url, Some(&key), Some(body.clone()), Clock::default().now()).unwrap();
        let resent = Endpoint::client_for(&sample).with("x-github-delivery", id).send("POST", "", body.clone()).await;
        assert_eq!(&resent.event("duplicate"), event);
    }
    check_pending_deliveries(db, &account, specimen).await;

    // To reseal a value is to open it.
    let keys = format!("{},{MASTER_KEY}", database::MasterKeys::generate());
    succeeds(on_database(db, &["reseal"]).env("HOOKSTEAD_MASTER_KEY", &keys)).await;
}

/// The receivers of that day are gone, so every URL is changed before a node may deliver.
async fn check_pending_deliveries(db: &Db, account: &Client, specimen: &Specimen) {
    let app = Receiver::accepting().await;
    for channel in &specimen.lists["/v1/alert-channels"] {
        account
            .patch(&format!("/v1/alert-channels/{}", text(&channel["id"])), json!({"url": app.url}))
            .await
            .expect(200);
    }
    for id in specimen.secrets.keys() {
        let changes = json!({"url": format!("{}/{id}", app.url), "paused": false});
        account.patch(&format!("/v1/destinations/{id}"), changes).await.expect(200);
    }
    let _delivering = Launch::on(&db.url).flags(&["--roles", "delivery"]).start().await;
    let pending: Vec<_> = specimen.lists["/v1/deliveries"].iter().filter(|it| it["status"] == "pending").collect();
    assert!(!pending.is_empty());
    for delivery in pending {
        let (event, destination) = (text(&delivery["event_id"]), text(&delivery["destination_id"]));
        let is_it =
            |request: &Received| request.target.ends_with(destination) && request.id() == delivery["webhook_id"];
        let request = eventually("a pending delivery", async || app.requests().into_iter().find(is_it)).await;
        assert_eq!(request.body, specimen.events[event].1);
        assert!(is_signed(&request, "standard_webhooks", &specimen.secrets[destination], Clock::default().now()));
    }
    until("the replay to end", async || account.list("/v1/jobs").await.iter().all(|job| job["status"] == "done")).await;
}

/// A later release may add fields.
fn still_shows(shown: &Value, known: &Value) -> bool {
    match (shown, known) {
        (Value::Object(shown), Value::Object(known)) => {
            known.iter().all(|(field, known)| shown.get(field).is_some_and(|shown| still_shows(shown, known)))
        }
        (Value::Array(shown), Value::Array(known)) => {
            shown.len() == known.len() && shown.iter().zip(known).all(|(shown, known)| still_shows(shown, known))
        }
        _ => shown == known,
    }
}
