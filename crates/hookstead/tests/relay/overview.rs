//! The figures behind the console's charts, and the pages that a browser opens.

use crate::support::*;

async fn totals(client: &Client, path: &str) -> [u64; 6] {
    let reply = client.read(path).await;
    ["accepted", "duplicates", "rejected", "delivered", "pending", "failed"]
        .map(|name| reply["steps"].as_array().unwrap().iter().map(|step| step[name].as_u64().unwrap()).sum())
}

#[tokio::test]
async fn traffic_is_the_same_before_and_after_its_roll_up_and_stays_in_its_account() {
    let relay = Relay::start_with(&["--roles=ingest,api,delivery"]).await;
    let (account, neighbour) = (relay.account().await, relay.account().await);
    let (sound, broken) = (Receiver::accepting().await, Receiver::answering(&[500, 500]).await);
    account.destination(&sound).await;
    account.destination_with(&broken.url, json!({"retry_schedule": []})).await;
    account.destination_with(&sound.url, json!({"paused": true})).await;
    let endpoint = account.endpoint().await;
    for id in ["first", "second", "first"] {
        endpoint.post_as(id).await.expect(200);
    }
    endpoint.signing_with("not the secret").post("{}").await.expect(401);

    let expected = [2, 1, 1, 2, 2, 2];
    until("each outcome is counted", async || totals(&account, "/v1/traffic").await == expected).await;
    let _sweeper = relay.second_node().await;
    until("the roll-up", async || relay.db.count("usage_deltas").await == 0).await;
    for period in ["hour", "day", "week", "month"] {
        assert_eq!(totals(&account, &format!("/v1/traffic?period={period}")).await, expected, "{period}");
    }
    assert_eq!(totals(&neighbour, "/v1/traffic").await, [0; 6]);
    assert_eq!(totals(&relay.operator(), "/v1/admin/overview").await, expected);
    assert_eq!(neighbour.with("hookstead-account", &account.id).get("/v1/traffic").await.status, 404);
    assert_eq!(account.get("/v1/traffic?period=year").await.invalid_field(), "period");

    let has_latency = async |client: &Client| {
        client.read("/v1/traffic").await["latency"].as_array().unwrap().iter().any(|step| step["p95_ms"].is_u64())
    };
    assert_eq!((has_latency(&account).await, has_latency(&neighbour).await), (true, false));
}

#[tokio::test]
async fn traffic_is_forgotten_once_no_chart_reaches_it() {
    let relay = Relay::start_with(&["--retention-interval=1s"]).await;
    relay.account().await.endpoint().await.publish().await;
    until("a minute's row and an hour's", async || relay.db.count("traffic").await == 2).await;
    for (age, grains_left) in [("1 day", vec!["hour"]), ("31 days", vec![])] {
        relay
            .db
            .execute(&format!("UPDATE traffic SET at = timezone('UTC', timezone('UTC', at) - interval '{age}')"))
            .await;
        until(age, async || relay.db.texts("SELECT grain FROM traffic").await == grains_left).await;
    }
}

#[tokio::test]
async fn only_an_operator_sees_nodes_the_sweepers_lag_and_troubled_accounts() {
    let relay = Relay::start_with(&["--roles=ingest,api,delivery"]).await;
    let (account, _idle) = (relay.account_with(json!({"event_retention": "1s"})).await, relay.account().await);
    let broken = Receiver::answering(&[500]).await;
    account.destination_with(&broken.url, json!({"retry_schedule": []})).await;
    account.delivery_becomes(&account.endpoint().await.publish().await, "failed").await;

    let overview = eventually("an overdue event", async || {
        Some(relay.operator().read("/v1/admin/overview").await).filter(|it| it["sweeper"]["accounts_behind"] == 1)
    })
    .await;
    assert_eq!(overview["nodes"][0]["roles"], json!(["ingest", "api", "delivery"]));
    assert!(overview["database_bytes"].as_u64().unwrap() > 1 << 20);
    for list in ["busiest", "troubled"] {
        let ids: Vec<_> = overview[list].as_array().unwrap().iter().map(|it| text(&it["id"])).collect();
        assert_eq!(ids, [&account.id], "{list}");
    }
    assert_eq!(account.get("/v1/admin/overview").await.status, 403);
    for path in ["/v1/admin/overview", "/v1/traffic"] {
        assert_eq!(relay.node.visitor().get(path).await.status, 401);
    }
}

#[tokio::test]
async fn an_events_status_is_that_of_its_newest_delivery_and_no_other_account_sees_it() {
    let relay = Relay::start().await;
    let (account, neighbour) = (relay.account().await, relay.account().await);
    let (endpoint, receiver) = (account.endpoint().await, Receiver::answering(&[500, 200]).await);
    let unrouted = endpoint.publish().await;
    account.destination_with(&receiver.url, json!({"retry_schedule": []})).await;
    let routed = endpoint.publish().await;
    let path = format!("/v1/event-statuses?event_ids={routed},{unrouted}");
    let stands_at = async |status: &str| {
        account.read(&path).await["data"]
            == json!([{"event_id": routed, "statuses": [status]}, {"event_id": unrouted, "statuses": []}])
    };

    until("the failure", async || stands_at("failed").await).await;
    account.job("/v1/replays", json!({"select": {"event_ids": [routed]}})).await;
    until("the replay", async || stands_at("delivered").await).await;
    assert_eq!(neighbour.get(&path).await.status, 404);
    assert_eq!(account.get("/v1/event-statuses?event_ids=7").await.invalid_field(), "event_ids");
}

#[tokio::test]
async fn pages_carry_a_strict_policy_and_hide_no_mistyped_api_path() {
    let relay = Relay::start().await;
    let visitor = relay.node.visitor();
    for path in ["/", "/link", "/operator/plans", "/accounts/any/events"] {
        assert!(visitor.get(path).await.header("content-security-policy").starts_with("default-src 'none'"), "{path}");
    }
    assert!(visitor.get("/accounts/any/events").await.text().contains(r#"<base href="./../../""#));
    for path in ["/v1/event", "/assets/missing.js"] {
        assert_eq!(visitor.get(path).await.status, 404, "{path}");
    }
}
