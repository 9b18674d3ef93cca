//! Plans, their limits, and usage.

use std::time::Duration;

use crate::support::*;

#[tokio::test]
async fn operators_manage_plans_and_a_change_reaches_their_accounts() {
    let relay = Relay::start().await;
    let operator = relay.operator();
    let windows: Vec<_> = operator
        .list("/v1/admin/plans")
        .await
        .iter()
        .map(|it| json!([it["name"], it["event_retention"], it["dedup_retention"]]))
        .collect();
    assert_eq!(json!(windows), json!([["business", "90d", "90d"], ["team", "30d", "35d"], ["starter", "7d", "35d"]]));

    let account = relay.account().await;
    let endpoint = account.endpoint().await;
    endpoint.post("0123456789").await.event("accepted");
    operator.patch("/v1/admin/plans/business", json!({"max_body_bytes": 5})).await.expect(200);
    endpoint.post("0123456789").await.expect(413);
    operator.patch(&account.admin_path(), json!({"overrides": {"max_body_bytes": null}})).await.expect(200);
    endpoint.post("0123456789").await.event("accepted");

    operator.patch(&account.admin_path(), json!({"plan": "starter"})).await.expect(200);
    assert_eq!(operator.delete("/v1/admin/plans/starter").await.expect(409)["code"], "plan_in_use");
    operator.patch(&account.admin_path(), json!({"plan": "Team"})).await.expect(200);
    operator.delete("/v1/admin/plans/starter").await.expect(204);
    assert_eq!(account.read("/v1/account").await["limits"]["event_retention"], "30d");
    for (query, found) in
        [("q=CM".to_owned(), 1), (format!("q={}", account.id), 1), ("q=%25".into(), 0), ("plan=business".into(), 0)]
    {
        assert_eq!(operator.list(&format!("/v1/admin/accounts?{query}")).await.len(), found, "{query}");
    }
}

#[tokio::test]
async fn counts_hold_under_a_race_and_a_refusal_names_the_limit_and_the_plan() {
    let relay = Relay::start().await;
    let account = relay.account_with(json!({"max_endpoints": 3, "max_destinations": 3})).await;
    let plan = account.read("/v1/account").await["plan"].clone();
    for (kind, body) in [
        ("endpoints", json!({"name": "x", "provider": "none"})),
        ("destinations", json!({"name": "x", "kind": "pull"})),
    ] {
        let path = format!("/v1/{kind}");
        let replies = join_all((0..10).map(|_| account.post(&path, body.clone()))).await;
        let refused: Vec<_> = replies.iter().filter(|reply| reply.status == 403).map(Reply::text).collect();
        assert!(refused.len() == 7 && refused[0].contains(&format!("max_{kind}")) && refused[0].contains(text(&plan)));
        account.delete(&format!("{path}/{}", text(&account.list(&path).await[0]["id"]))).await.expect(204);
        account.create(&path, body).await;
    }
}

#[tokio::test]
async fn rates_refuse_with_retry_after_and_forgeries_spend_none() {
    let relay = Relay::start().await;
    let (account, neighbour) = (relay.account().await, relay.account().await);
    let endpoint = account.endpoint().await;
    relay
        .operator()
        .patch(&account.admin_path(), json!({"overrides": {"ingest_rate": 0.001, "api_rate": 0.001}}))
        .await
        .expect(200);
    for _ in 0..5 {
        endpoint.signing_with("wrong").post("{}").await.expect(401);
    }
    endpoint.publish().await;
    account.read("/v1/account").await;
    for (reply, limit) in [(endpoint.post("{}").await, "ingest_rate"), (account.get("/v1/account").await, "api_rate")] {
        assert!(reply.header("retry-after").parse::<u32>().unwrap() > 900);
        assert!(text(&reply.expect(429)["detail"]).contains(&format!("\"business\" has an `{limit}`")));
    }
    neighbour.endpoint().await.publish_many(3).await;
    relay.operator().patch(&account.admin_path(), json!({"overrides": null})).await.expect(200);
    endpoint.publish().await;
}

#[tokio::test]
async fn the_plans_delivery_rate_holds_over_all_destinations_and_nodes() {
    let relay = Relay::start().await;
    let (other, account, app) = (
        relay.second_node().await,
        relay.account_with(json!({"delivery_rate": 20})).await,
        Receiver::accepting().await,
    );
    let (first, second) = (account.endpoint().await, account.endpoint().await.via(&other));
    for endpoint in [&first, &second] {
        account.destination_with(&app.url, json!({"endpoint_ids": [endpoint.id]})).await;
    }
    let started = std::time::Instant::now();
    tokio::join!(first.publish_many(20), second.publish_many(20));
    // Only a least time is asserted, which a slow machine cannot break.
    assert!(app.gets(40).await[39].at - started >= Duration::from_millis(39 * 50));
}

#[tokio::test]
async fn a_suspended_account_stores_events_waits_and_changes_nothing() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    let (_, endpoint) = (account.destination(&app).await, account.endpoint().await);
    relay.operator().patch(&account.admin_path(), json!({"suspended": true})).await.expect(200);
    let event = endpoint.publish().await;
    assert_eq!(account.delete(&endpoint.path).await.expect(403)["code"], "account_suspended");
    until("the lane to be let go", async || relay.db.count("lanes WHERE term > 0 AND due_at IS NULL").await == 1).await;
    assert_eq!((account.delivery_becomes(&event, "pending").await["attempts"].clone(), app.count()), (json!(0), 0));
    relay.operator().patch(&account.admin_path(), json!({"suspended": false})).await.expect(200);
    app.gets_all(&[event]).await;
}

#[tokio::test]
async fn usage_is_exact_across_a_crash_and_a_roll_up_and_its_csv_runs_no_formula() {
    let mut relay = Relay::start_with(&["--roles", "ingest,api,delivery"]).await;
    let (account, app) =
        (Account::create(&relay.node, json!({"name": "=1+1,\"x\""})).await, Receiver::answering(&[500, 200]).await);
    account.destination_with(&app.url, json!({"retry_schedule": ["1ms"]})).await;
    let endpoint = account.endpoint().await;
    for id in ["a", "b", "c", "a", "a"] {
        endpoint.post_as(id).await.expect(200);
    }
    endpoint.signing_with("wrong").post("{}").await.expect(401);
    account.drained().await;
    relay.node.end_by(Signal::SIGKILL).await;

    let node = relay.second_node().await;
    let expected = json!({"events": 3, "duplicates": 2, "rejections": 1, "deliveries": 3, "first_deliveries": 3, "replays": 0,
        "attempts": 4, "bytes": 6});
    until("the roll-up", async || {
        assert_eq!(account.via(&node).read("/v1/account").await["usage"], expected);
        relay.db.count("usage_deltas").await == 0
    })
    .await;
    let csv = node.operator().get("/v1/admin/usage?format=csv").await.text();
    assert!(csv.ends_with(&format!(",{},\"'=1+1,\"\"x\"\"\",3,2,1,3,4,6\r\n", account.id)), "{csv}");
    assert_eq!(account.via(&node).with("accept", "text/csv").get("/v1/usage").await.text(), csv);
}
