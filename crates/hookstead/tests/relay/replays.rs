//! Finding events, and sending them again.

use crate::support::*;

#[tokio::test]
async fn each_replay_is_one_more_request_under_the_same_id_unless_asked() {
    let relay = Pair::start().await;
    let (account, app, newcomer) = (relay.account().await, Receiver::accepting().await, Receiver::accepting().await);
    let (_, endpoint) = (account.destination(&app).await, account.endpoint().await);
    let event = endpoint.try_post_as("1", "push", "order 1234").await.unwrap().event("accepted");
    let other = endpoint.publish().await;
    account.drained().await;

    let dry = account.run("replay --dry-run").await;
    assert_eq!(
        (&dry["matched"], &dry["processed"], account.list("/v1/deliveries").await.len()),
        (&json!(2), &json!(0), 2)
    );
    account.job("/v1/replays", json!({"select": {"q": "ORDER 1234", "delivery_status": "delivered"}})).await;
    for (flags, processed) in [
        (format!("--type push --endpoint {} --text 1234 --status delivered --until 2100-01-01", endpoint.id), 1),
        (format!("--endpoint {}", account.endpoint().await.id), 0),
        ("--since 2100-01-01".into(), 0),
        ("--status failed".into(), 0),
    ] {
        account.drained().await;
        assert_eq!(account.run(&format!("replay {flags}")).await["processed"], processed, "{flags}");
    }
    account.drained().await;
    assert!(
        app.count() == 4
            && app.requests()[2..]
                .iter()
                .all(|it| it.id() == event && it.header("hookstead-trigger") == Some("replay"))
    );

    let destination = account.destination(&newcomer).await;
    account.run(&format!("replay --all --destination {} --new-id", destination.id)).await;
    account.drained().await;
    let ids = newcomer.ids();
    assert!(app.count() == 4 && ids.len() == 2 && ids[0] != ids[1] && !ids.contains(&event) && !ids.contains(&other));
    let delivery = &account.list(&format!("/v1/deliveries?destination_id={}", destination.id)).await[0];
    account.post(&format!("/v1/deliveries/{}/retry", text(&delivery["id"])), json!({})).await.expect(200);
    assert_eq!(newcomer.gets(3).await[2].id(), delivery["webhook_id"]);
}

#[tokio::test]
async fn replaying_what_failed_spares_the_destinations_that_had_it() {
    let relay = Pair::start().await;
    let (account, healthy, mended) =
        (relay.account().await, Receiver::accepting().await, Receiver::answering(&[500, 200]).await);
    let endpoint = account.endpoint().await;
    for app in [&healthy, &mended] {
        account.destination_with(&app.url, json!({"retry_schedule": [], "endpoint_ids": [endpoint.id]})).await;
    }
    endpoint.publish().await;
    account.drained().await;
    account.delete(&endpoint.path).await.expect(204);
    account.job("/v1/replays", json!({"select": {"delivery_status": "failed"}})).await;
    account.drained().await;
    assert_eq!((healthy.count(), mended.count()), (1, 2));

    let elsewhere = json!({"endpoint_ids": [account.endpoint().await.id]});
    for destination in account.list("/v1/destinations").await {
        account.patch(&format!("/v1/destinations/{}", text(&destination["id"])), elsewhere.clone()).await.expect(200);
    }
    assert_eq!(account.job("/v1/replays", json!({"select": {}})).await["processed"], 0);
}

/// Stores old events with no deliveries. The first has the body `needle`.
async fn store_many(db: &Db, count: usize) {
    let events = format!(
        "INSERT INTO events (account_id, id, endpoint_id, received_at, provider, method, query, headers, body)
        SELECT account_id, (lpad(to_hex(extract(epoch FROM now())::bigint * 1000 - 100000), 12, '0') || '70008000' || lpad(to_hex(n), 12, '0'))::uuid,
            id, now(), 'github', 'POST', '', '', CASE n WHEN 1 THEN 'needle' ELSE 'hay' END::bytea
        FROM endpoints, generate_series(1, {count}) n"
    );
    db.execute(&events).await;
}

#[tokio::test]
async fn a_replay_survives_a_kill_makes_each_delivery_once_and_can_be_cancelled() {
    let relay = Relay::start_with(&["--roles", "ingest,api"]).await;
    let account = relay.account().await;
    account.endpoint().await;
    account.create("/v1/destinations", json!({"name": "x", "kind": "pull"})).await;
    store_many(&relay.db, 20_000).await;
    let mut follower = account.command("replay --all").spawn();
    follower.prints("waiting for its turn").await;
    assert!(!follower.end_by(Signal::SIGINT).await.success());
    assert_eq!(account.run("jobs list").await[0]["status"], "cancelled");
    let path =
        format!("/v1/jobs/{}", text(&account.post("/v1/replays", json!({"select": {}})).await.expect(202)["id"]));

    let mut doomed = relay.second_node().await;
    until("some progress", async || account.read(&path).await["processed"].as_u64() > Some(0)).await;
    doomed.end_by(Signal::SIGKILL).await;
    let _heir = relay.second_node().await;
    until("the job to end", async || account.read(&path).await["status"] == "done").await;
    assert_eq!(
        (relay.db.count("queue").await, relay.db.count("(SELECT DISTINCT event_id FROM queue) AS events").await),
        (20_000, 20_000)
    );
    assert_eq!(account.read(&path).await["processed"], 20_000);

    assert_eq!(account.run("cancel --all").await["processed"], 20_000);
    assert_eq!(relay.db.count("deliveries WHERE reason = 'cancelled_by_request'").await, 20_000);
}

#[tokio::test]
async fn a_text_search_looks_through_a_bounded_batch_and_says_where_to_go_on() {
    let relay = Pair::start().await;
    let account = relay.account().await;
    let endpoint = account.endpoint().await;
    store_many(&relay.db, 12_000).await;
    account.destination(&Receiver::accepting().await).await;
    let event = endpoint.try_post_as("d-7", "push", r#"{"a":"N\u0065edle"}"#).await.unwrap().event("accepted");
    account.drained().await;

    let page = account.read("/v1/events?q=needle").await;
    assert!(page["data"].as_array().unwrap().len() == 1 && page["next_cursor"].is_string());
    assert_eq!(account.list("/v1/events?q=needle").await.len(), 2);
    for (flags, found) in [
        ("--text needle", 2),
        ("--text needle --since 2100-01-01", 0),
        ("--provider-event-id d-7 --type push --status delivered", 1),
        ("--status failed", 0),
    ] {
        assert_eq!(account.run(&format!("events list {flags}")).await.as_array().unwrap().len(), found, "{flags}");
    }
    for query in ["provider_event_id=d-7", "type=push"] {
        assert_eq!(
            account.list(&format!("/v1/events?{query}")).await.iter().map(|it| text(&it["id"])).collect::<Vec<_>>(),
            [&event]
        );
    }
}
