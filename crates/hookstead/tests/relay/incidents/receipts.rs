use std::fs;

use super::*;
use crate::operating::support::{name, on_database, succeeds};

#[tokio::test]
async fn after_a_restore_the_receipts_erase_again_what_was_erased_since_the_backup() {
    let (relay, app, folder) = (Relay::start().await, Receiver::accepting().await, tempfile::tempdir().unwrap());
    let [backup, cut, own, all] = ["backup", "cut", "own.json", "all.json"].map(|file| folder.path().join(file));
    let (account, other) = (relay.account().await, relay.account().await);
    let destination = account.destination_with(&app.url, json!({"paused": true})).await;
    let endpoint = account.endpoint().await;
    for body in [r#"{"to": "Zo\u00eb@example.com"}"#, "phone=%2B44+20+7946", "kept: mzoë@example.com"] {
        endpoint.post(body).await.event("accepted");
    }
    endpoint.signing_with("wrong").post("zoë@example.com").await.expect(401);
    let theirs = other.endpoint().await.post("zoë@example.com").await.event("accepted");
    let search = account.job("/v1/replays", json!({"select": {"q": "zoë@example.com"}, "dry_run": true})).await;
    assert_eq!(search["selection"]["q"], "zoë@example.com");
    assert_eq!(account.key_with("viewer").await.list("/v1/jobs").await[0]["selection"], json!({"texts_not_kept": 1}));
    succeeds(on_database(&relay.db, &["backup", name(&backup)])).await;

    let verify = |file| Launch::command(&["backup", "verify", name(file)]);
    assert_says(&succeeds(verify(&backup)).await, &["The backup is whole", "--master-key-file"]);
    assert_says(&succeeds(verify(&backup).env("HOOKSTEAD_MASTER_KEY", MASTER_KEY)).await, &["opens it"]);
    let wrong_key = database::MasterKeys::generate().to_string();
    assert_says(&verify(&backup).env("HOOKSTEAD_MASTER_KEY", &wrong_key).failure().await, &["does not open it"]);
    fs::write(&cut, fs::read(&backup).unwrap().split_last().unwrap().1).unwrap();
    assert_says(&verify(&cut).failure().await, &["cut short"]);

    let mut erasure =
        json!({"select": {"texts": ["zoë@example.com", "+44 20 7946"]}, "reference": "Mail of Zoë@example.com"});
    assert_eq!(account.post("/v1/erasures", erasure.clone()).await.invalid_field(), "reference");
    erasure["reference"] = json!("GDPR-1");
    let job = account.job("/v1/erasures", erasure).await;
    assert_eq!([&job["processed"], &job["rejections"]], [2, 1]);
    assert_eq!(relay.db.tables_showing("zoë@").await, [""; 0]);
    other.job("/v1/erasures", json!({"select": {"event_ids": [theirs]}})).await;
    fs::write(&own, format!("\u{feff}{job:#}\r\n")).unwrap();
    fs::write(&all, relay.operator().run("receipts list --since 1h").await.to_string()).unwrap();
    drop(relay);

    let db = Db::empty().await;
    assert_says(&succeeds(on_database(&db, &["restore", name(&backup)])).await, &["hookstead receipts apply"]);
    let node = Launch::on(&db.url).start().await;
    let (account, other) = (account.via(&node), other.via(&node));
    let entry = account.list("/v1/audit-log").await.remove(0);
    assert_eq!(
        (&entry["action"], entry["after"]["backup_taken_at"].is_string()),
        (&json!("installation.restored"), true)
    );
    assert_eq!(node.operator().list("/v1/admin/audit-log?action=installation").await.len(), 3);
    endpoint.via(&node).post("new from zoë@example.com").await.event("accepted");

    assert_says(
        &other.command(&format!("receipts apply {}", name(&own))).failure().await,
        &["not a whole receipt of this account"],
    );
    assert_eq!(account.run(&format!("receipts apply {} --dry-run", name(&own))).await[0]["matched"], 2);
    let again = account.run(&format!("receipts apply {}", name(&own))).await;
    assert_eq!(
        [&again[0]["processed"], &again[0]["rejections"], &again[0]["reference"]],
        [&json!(2), &json!(1), &json!("GDPR-1")]
    );
    assert_eq!(node.operator().run(&format!("receipts apply {}", name(&all))).await.as_array().unwrap().len(), 2);
    other.get(&format!("/v1/events/{theirs}/body")).await.expect(410);

    account.patch(&destination.path, json!({"paused": false})).await.expect(200);
    account.drained().await;
    let bodies = app.requests().into_iter().map(|request| String::from_utf8(request.body).unwrap());
    assert_eq!(sorted(bodies.collect()), ["kept: mzoë@example.com", "new from zoë@example.com"]);
    assert_eq!(db.tables_showing("zoë@").await, [""; 0]);
}

#[tokio::test]
async fn an_erasure_and_its_receipt_reach_no_further_than_was_asked() {
    let (relay, app) = (Relay::start().await, Receiver::accepting().await);
    let (account, operator) = (relay.account().await, relay.operator());
    account.destination(&app).await;
    let endpoint = account.endpoint().await;
    let event = endpoint.try_post_as("ada@example.com", "push", "ada@example.com").await.unwrap().event("accepted");
    endpoint.signing_with("wrong").post("ada@example.com").await.expect(401);
    account.drained().await;
    let replay = account.job("/v1/replays", json!({"select": {}, "new_id": true})).await;
    account.drained().await;

    let by_job = account.job("/v1/erasures", json!({"select": {"job_id": replay["id"], "q": "nobody"}})).await;
    assert_eq!(by_job["receipt"], Value::Null);
    let select = json!({"job_id": replay["id"], "q": "ada@example.com"});
    let by_job = account.job("/v1/erasures", json!({"select": select, "dry_run": true})).await;
    let select = json!({"webhook_id": app.ids()[1], "provider_event_id": "ada@example.com", "q": "ada@example.com"});
    let by_id = account.job("/v1/erasures", json!({"select": select})).await;
    assert_eq!([&by_job["matched"], &by_job["rejections"], &by_id["matched"], &by_id["rejections"]], [1, 0, 1, 0]);
    assert_eq!((&by_id["selection"]["event_ids"], by_id["receipt"].is_string()), (&json!([event]), true));
    assert!(!json!([by_id, account.list("/v1/audit-log").await]).to_string().contains("ada@"));

    operator.run("erase --all-accounts -q bob@example.com").await;
    let receipt = operator.list("/v1/admin/receipts").await.remove(0);
    let request = json!({"receipt": receipt["receipt"]});
    let again = operator.with("hookstead-account", &account.id).post("/v1/erasures/reapply", request).await.expect(202);
    let seen = account.get(&format!("/v1/jobs/{}", text(&again["id"]))).await.expect(200);
    assert_eq!((again["receipt"].is_string(), &seen["receipt"]), (true, &Value::Null));
}
