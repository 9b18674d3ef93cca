//! Selections by what happened to deliveries.

use super::*;

#[tokio::test]
async fn one_and_the_same_attempt_must_meet_the_times_and_the_status() {
    let relay = Relay::start().await;
    let (account, flaky, steady) =
        (relay.account().await, Receiver::answering(&[503, 200]).await, Receiver::accepting().await);
    let retried = account.destination_with(&flaky.url, json!({"retry_schedule": ["1h"]})).await;
    account.destination(&steady).await;
    let event = account.endpoint().await.publish().await;
    until("both attempts", async || account.list("/v1/deliveries?response_status=200-599").await.len() == 2).await;
    let between = now();
    account.job(&format!("{}/retry", retried.path), json!({})).await;
    account.drained().await;

    for (query, deliveries) in [
        ("response_status=5xx".to_owned(), 1),
        ("response_status=200".to_owned(), 2),
        (format!("attempted_since={between}"), 1),
        (format!("attempted_until={between}"), 2),
        (format!("attempted_since={between}&response_status=503"), 0),
        (format!("attempted_until={between}&response_status=2XX"), 1),
        (format!("webhook_id={event}"), 2),
    ] {
        assert_eq!(account.list(&format!("/v1/deliveries?{query}")).await.len(), deliveries, "{query}");
        assert_eq!(account.list(&format!("/v1/events?{query}")).await.len(), deliveries.min(1), "{query}");
    }
    account.job("/v1/replays", json!({"select": {"response_status": 503}})).await;
    account.drained().await;
    assert_eq!((flaky.count(), steady.count()), (3, 1));

    for (select, field) in [
        (json!({"response_status": "6xx"}), "select.response_status"),
        (json!({"attempted_since": between, "attempted_until": "2020-01-01"}), "select.attempted_until"),
        (json!({"unrouted": true, "response_status": 200}), "unrouted"),
        (json!({"texts": []}), "select.texts"),
        (json!({"texts": ["a", " "]}), "select.texts"),
    ] {
        assert_eq!(account.post("/v1/replays", json!({"select": select})).await.invalid_field(), field);
    }
}

#[tokio::test]
async fn pending_and_failed_events_are_on_the_first_page_behind_any_number_of_others() {
    let relay = Relay::start().await;
    let (account, broken) = (relay.account().await, Receiver::answering(&[500]).await);
    let destination = account.destination_with(&broken.url, json!({"retry_schedule": [], "breaker": null})).await;
    let endpoint = account.endpoint().await;
    let failed = endpoint.publish_many(3).await;
    account.drained().await;
    account.patch(&destination.path, json!({"paused": true})).await.expect(200);
    let pending = endpoint.publish_many(8).await;
    let newer = format!(
        "INSERT INTO events (account_id, id, endpoint_id, received_at, provider, method, query, headers, body)
        SELECT '{}', ('{}' || lpad(to_hex(n), 15, '0'))::uuid, '{}', now(), 'github', 'POST', '', '', '' FROM generate_series(1, 10600) AS n",
        &account.id[5..],
        &domain::EventId::at(Clock::default().now()).to_string()[4..21],
        &endpoint.id[3..],
    );
    relay.db.execute(&newer).await;

    for (status, events) in [("pending", pending), ("failed", failed)] {
        let page = account.read(&format!("/v1/events?delivery_status={status}")).await;
        assert_eq!(
            (each(page["data"].as_array().unwrap(), "id"), &page["next_cursor"]),
            (sorted(events.clone()), &Value::Null)
        );
        assert_eq!(account.run(&format!("events list --status {status} --limit 2")).await.as_array().unwrap().len(), 2);
        let job = account.job("/v1/replays", json!({"select": {"delivery_status": status}, "dry_run": true})).await;
        assert_eq!([&job["examined"], &job["matched"]], [events.len(); 2]);
    }
}

/// More have failed than the shortlist reads at once, so a walk has to go on below it.
#[tokio::test]
async fn no_failed_event_is_missed_among_thousands() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let (endpoint, destination) =
        (account.endpoint().await, account.destination_with("", json!({"kind": "pull", "url": null})).await);
    let (owner, id) =
        (&account.id[5..], "(lpad(to_hex(1790000000000 + n * 1000), 12, '0') || '70008000000000000001')::uuid");
    let rows = format!(
        "INSERT INTO events (account_id, id, endpoint_id, received_at, provider, method, query, headers, body)
        SELECT '{owner}', {id}, '{}', now(), 'github', 'POST', '', '', '' FROM generate_series(1, 5300) AS n;
        INSERT INTO deliveries (account_id, id, event_id, destination_id, created_at, finished_at, status, reason)
        SELECT '{owner}', {id}, {id}, '{}', now(), now(), 'failed', 'refused' FROM generate_series(1, 5300) AS n",
        &endpoint.id[3..],
        &destination.id[4..],
    );
    relay.db.execute(&rows).await;
    let mut listed = each(&account.list("/v1/events?delivery_status=failed").await, "id");
    assert_eq!(listed.len(), 5300);
    listed.dedup();
    let job = account.job("/v1/replays", json!({"select": {"delivery_status": "failed"}, "dry_run": true})).await;
    assert_eq!((listed.len(), &job["matched"]), (5300, &json!(5300)));
}
