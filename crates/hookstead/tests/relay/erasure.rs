//! Erasing, exporting and leaving.

use base64::{Engine, prelude::BASE64_STANDARD};
use domain::Span;

use crate::{isolation::furnished, retention::swept, support::*};

#[tokio::test]
async fn an_erasure_removes_every_mention_keeps_the_keys_and_leaves_a_receipt() {
    let relay = Relay::start().await;
    let app = Receiver::behaving(|request, _| {
        Answer::Raw(
            [format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", request.body.len()).as_bytes(), &request.body]
                .concat(),
        )
    })
    .await;
    let account = relay.account().await;
    account.destination(&app).await;
    account.create("/v1/destinations", json!({"name": "Waiting", "kind": "pull"})).await;
    let endpoint = account.endpoint().await;
    let mut events = Vec::new();
    for (id, body) in [
        ("1", r#"{"to":"Marker@example.com"}"#),
        ("2", "to=marker%40example.com"),
        ("3", r#"{"to":"other@example.com"}"#),
    ] {
        events.push(endpoint.try_post_as(id, "push", body).await.unwrap().event("accepted"));
        account.delivery_becomes(&events[events.len() - 1], "delivered").await;
    }
    endpoint.signer("??").with("content-encoding", "br").send("POST", "", "??").await.event("accepted");
    endpoint.signing_with("wrong").post("marker@example.com").await.expect(401);
    endpoint.signing_with("wrong").post("other@example.com").await.expect(401);

    assert_eq!(account.post("/v1/erasures", json!({"select": {}})).await.invalid_field(), "select");
    let erasure = |dry_run| json!({"select": {"q": "marker@example.com"}, "dry_run": dry_run});
    let hold =
        async |held| relay.operator().patch(&account.admin_path(), json!({"legal_hold": held})).await.expect(200);
    hold(true).await;
    assert_eq!(account.post("/v1/erasures", erasure(false)).await.expect(409)["code"], "legal_hold");
    account.delete(&format!("/v1/rejections?endpoint_id={}", endpoint.id)).await.expect(409);
    hold(false).await;
    for (dry_run, processed) in [(true, 0), (false, 2)] {
        assert_eq!(relay.db.tables_holding("arker").await, ["deliveries", "fresh_bodies", "rejections"]);
        let job = account.job("/v1/erasures", erasure(dry_run)).await;
        assert_eq!(
            json!([job["matched"], job["processed"], job["rejections"], job["undecodable"]]),
            json!([2, processed, 1, 1])
        );
        assert!(text(&job["started_by"]).starts_with("key_") && job["finished_at"].is_string());
    }

    assert_eq!(relay.db.tables_holding("arker").await, [""; 0]);
    assert_eq!(relay.db.tables_holding("other@").await, ["deliveries", "fresh_bodies", "rejections"]);
    assert_eq!(account.get(&format!("/v1/events/{}/body", events[0])).await.status, 410);
    let cancelled = account.delivery_becomes(&events[0], "cancelled").await;
    assert_eq!(cancelled["reason"], "event_erased");
    account.post(&format!("/v1/deliveries/{}/retry", text(&cancelled["id"])), json!({})).await.expect(410);
    assert_eq!(account.job("/v1/replays", json!({"select": {"event_ids": events}})).await["processed"], 1);
    assert_eq!(endpoint.post_as("1").await.event("duplicate"), events[0]);
}

#[tokio::test]
async fn an_export_has_every_event_with_its_exact_body_and_its_deliveries() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    let (_, endpoint) = (account.destination(&app).await, account.endpoint().await);
    let large: Vec<_> = std::iter::repeat_with(|| fastrand::u8(..)).take(9 << 20).collect();
    let first = endpoint.post(&large).await.event("accepted");
    endpoint.publish_many(520).await;
    account.drained().await;

    let file = tempfile::NamedTempFile::new().unwrap();
    let export = Launch::command(&[
        "export",
        "--url",
        &relay.node.url,
        "--key",
        &account.key,
        "--output",
        file.path().to_str().unwrap(),
    ]);
    let (succeeded, said) = export.finish().await;
    assert!(succeeded && said.contains("Exported 521 events"), "{said}");
    let lines: Vec<Value> =
        std::fs::read_to_string(file).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines.is_sorted_by(|a, b| text(&a["id"]) < text(&b["id"]))
            && lines.iter().all(|line| line["deliveries"][0]["status"] == "delivered")
    );
    assert!(lines[0]["id"] == first && BASE64_STANDARD.decode(text(&lines[0]["body_base64"])).unwrap() == large);
}

#[tokio::test]
async fn a_deleted_account_stops_at_once_can_be_restored_and_is_then_purged_whole() {
    let (relay, clock) = Relay::with_clock(&["--retention-interval", "20ms"]).await;
    let (operator, app) = (relay.operator(), Receiver::answering(&[500]).await);
    let ((leaving, user, _), (staying, ..)) =
        (furnished(&relay, &app, "leaving@example.com").await, furnished(&relay, &app, "staying@example.com").await);
    let endpoint = leaving.endpoint().await;
    let statuses = async || {
        [endpoint.post("{}").await.status, leaving.get("/v1/events").await.status, user.get("/v1/events").await.status]
    };

    leaving.delete("/v1/account").await.expect(204);
    assert_eq!(statuses().await, [404, 401, 404]);
    operator.post(&format!("{}/restore", leaving.admin_path()), json!({})).await.expect(200);
    assert_eq!(statuses().await, [200; 3]);

    operator.patch(&leaving.admin_path(), json!({"legal_hold": true})).await.expect(200);
    operator.delete(&leaving.admin_path()).await.expect(204);
    clock.advance(Span::days(4));
    swept(&relay.db).await;
    operator.patch(&leaving.admin_path(), json!({"legal_hold": false})).await.expect(200);
    until("the purge", async || relay.db.count("accounts").await == 1).await;

    let uuid = uuid::Uuid::parse_str(&leaving.id[5..]).unwrap().to_string();
    assert_eq!(
        relay.db.tables_holding(&uuid).await,
        ["audit_log", "purged_accounts", "usage"],
        "only its deletion and its last bill stay"
    );
    assert_eq!(relay.db.count("users").await, 1);
    assert_eq!(staying.list("/v1/events").await.len(), 1);
    let with_accounts = "SELECT table_name::text FROM information_schema.columns JOIN pg_tables ON tablename = table_name WHERE column_name = 'account_id'";
    for table in relay.db.texts(with_accounts).await {
        assert!(retention_policy::ACCOUNT_TABLES.contains(&table.as_str()), "a purge forgets {table}");
    }
}
