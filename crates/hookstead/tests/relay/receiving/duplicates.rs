//! A provider's id is only a guess at what makes an event one, so no request is dropped on that alone.

use domain::{Clock, Span};

use super::account_with_app;
use crate::{retention::swept, support::*};

/// The body with the signature that Mailgun or Adyen puts inside it.
fn signed_inside(endpoint: &Endpoint, body: &Value) -> Value {
    let sample = endpoint.try_sample(Some(body.to_string().into()), Clock::default().now()).unwrap();
    serde_json::from_slice(&sample.body).unwrap()
}

async fn post_signed_inside(endpoint: &Endpoint, body: &Value) -> Reply {
    Client::new(&endpoint.url).post("", signed_inside(endpoint, body)).await
}

fn mailgun(event: &str) -> Value {
    json!({"event-data": {"id": "a1", "event": event}})
}

fn adyen(original: &str) -> Value {
    json!({"notificationItems": [{"NotificationRequestItem": {
        "pspReference": "1", "originalReference": original, "eventCode": "RECURRING_CONTRACT", "success": "true",
        "merchantAccountCode": "Shop",
    }}]})
}

async fn from_hook(endpoint: &Endpoint, hook: &str) -> Reply {
    endpoint.signer("{}").with("x-github-delivery", "one").with("x-github-hook-id", hook).send("POST", "", "{}").await
}

#[tokio::test]
async fn two_events_that_share_a_key_are_both_delivered_and_each_knows_its_resends() {
    let relay = Relay::start().await;
    let (account, app) = account_with_app(&relay).await;
    for (provider, bodies) in
        [("mailgun", [mailgun("opened"), mailgun("clicked")]), ("adyen", [adyen("a"), adyen("b")])]
    {
        let endpoint = account.endpoint_with(json!({"provider": provider})).await;
        for expected in ["accepted", "duplicate"] {
            for body in &bodies {
                assert_eq!(post_signed_inside(&endpoint, body).await.header("hookstead-status"), expected, "{body}");
            }
        }
    }
    let github = account.endpoint().await;
    let events = [from_hook(&github, "1").await.event("accepted"), from_hook(&github, "2").await.event("accepted")];
    assert_eq!(
        [from_hook(&github, "1").await.event("duplicate"), from_hook(&github, "2").await.event("duplicate")],
        events
    );
    account.drained().await;
    assert_eq!((app.count(), account.list("/v1/events").await.len()), (6, 6));
}

#[tokio::test]
async fn endpoints_that_share_their_keys_take_one_event_from_two_hooks() {
    let relay = Relay::start().await;
    let (account, shared) = (relay.account().await, json!({"dedup": {"scope": "account"}}));
    let (first, second) = (account.endpoint_with(shared.clone()).await, account.endpoint_with(shared).await);
    assert_eq!(from_hook(&first, "1").await.event("accepted"), from_hook(&second, "2").await.event("duplicate"));
}

#[tokio::test]
async fn a_captured_request_with_a_path_or_a_query_appended_is_kept_and_not_delivered() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let body = r#"{"id":"evt_1"}"#;
    let captured = account.endpoint_with(json!({"provider": "stripe"})).await.signer(body);
    let event = captured.send("POST", "", body).await.event("accepted");
    for tail in ["/", "/again", "?again=1"] {
        assert_eq!(captured.send("POST", tail, body).await.event("duplicate"), event);
    }
    assert_eq!(account.list("/v1/duplicates").await.len(), 2);
}

#[tokio::test]
async fn a_custom_key_whose_hash_covers_the_body_alone_still_stops_a_resend_with_a_query() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let endpoint = account.endpoint_with(json!({"dedup": {"key": [{"header": "x-id"}]}})).await;
    let send = async |query| endpoint.signer("{}").with("x-id", "1").send("POST", query, "{}").await;
    let event = send("?shop=1").await.event("accepted");
    // Storage format 1 has such keys.
    let body_alone = store::dedup::hash(&[b"{}"]);
    relay.db.execute(&format!("UPDATE dedup_keys SET distinction = NULL, body_hash = '{body_alone}'")).await;
    assert_eq!(send("?shop=1").await.event("duplicate"), event);
    send("?shop=2").await.event("accepted");
    account.job("/v1/erasures", json!({"select": {"event_ids": [event]}})).await;
    assert_eq!(send("?shop=1").await.event("duplicate"), event);
}

#[tokio::test]
async fn an_own_type_tells_events_apart_after_an_erasure_and_changing_its_place_makes_none() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let endpoint = account.endpoint_with(json!({"type_from": {"header": "x-kind"}})).await;
    let sender = endpoint.signer("{}").with("x-github-delivery", "one").with("x-other", "other");
    let post = async |kind| sender.with("x-kind", kind).send("POST", "", "{}").await;
    let created = post("created").await.event("accepted");
    account.job("/v1/erasures", json!({"select": {"event_ids": [created]}})).await;
    assert_eq!(post("paid").await.event("accepted"), post("paid").await.event("duplicate"));
    for place in [json!({"header": "x-other"}), Value::Null] {
        account.patch(&endpoint.path, json!({"type_from": place})).await.expect(200);
        assert_eq!(post("created").await.event("duplicate"), created);
    }
}

#[tokio::test]
async fn a_shared_key_outlives_its_first_event_for_as_long_as_the_second_needs_it() {
    let (relay, clock) = Relay::with_clock(&["--retention-interval", "20ms"]).await;
    let endpoint =
        relay.account_with(json!({"event_retention": "1d", "dedup_retention": "10d"})).await.endpoint().await;
    from_hook(&endpoint, "1").await.event("accepted");
    clock.advance(Span::days(8));
    swept(&relay.db).await;
    let second = from_hook(&endpoint, "2").await.event("accepted");
    clock.advance(Span::days(8));
    swept(&relay.db).await;
    assert_eq!(from_hook(&endpoint, "2").await.event("duplicate"), second);
    clock.advance(Span::days(3));
    until("both keys to go", async || relay.db.count("dedup_keys").await == 0).await;
}

#[tokio::test]
async fn a_repeat_with_another_body_is_kept_shown_and_released_once() {
    let relay = Relay::start().await;
    let (account, app) = account_with_app(&relay).await;
    let endpoint = account.endpoint_with(json!({"provider": "stripe"})).await;
    let body = |pending| json!({"id": "evt_1", "type": "invoice.paid", "pending_webhooks": pending}).to_string();
    let event = endpoint.post(body(2)).await.event("accepted");
    for pending in [2, 1, 1] {
        assert_eq!(endpoint.post(body(pending)).await.event("duplicate"), event);
    }

    let repeats = account.list(&format!("/v1/events/{event}/duplicates")).await;
    assert_eq!(repeats.iter().map(|it| it["same_body"].as_bool().unwrap()).collect::<Vec<_>>(), [false, false, true]);
    let path = |index: usize| format!("/v1/duplicates/{}", text(&repeats[index]["id"]));
    assert_eq!(account.get(&format!("{}/body", path(0))).await.text(), body(1));
    assert_eq!(account.post(&format!("{}/release", path(2)), json!({})).await.status, 404);
    assert_eq!(account.list(&format!("/v1/duplicates?endpoint_id={}", endpoint.id)).await.len(), 2);
    let alert = account.alert("duplicates_differ", true).await;
    assert_eq!(alert["endpoint_id"], endpoint.id);

    let releases =
        join_all([0, 0, 1].map(async |it| account.post(&format!("{}/release", path(it)), json!({})).await)).await;
    let (done, refused): (Vec<_>, Vec<_>) = releases.into_iter().partition(|reply| reply.status == 201);
    assert_eq!(
        refused.iter().map(|it| (it.status, text(&it.json["code"]))).collect::<Vec<_>>(),
        [(409, "already_released"); 2]
    );
    let released = text(&done[0].json["event_id"]);
    account.drained().await;
    assert_eq!(
        app.requests().iter().map(|it| (it.id(), it.json()["pending_webhooks"].clone())).collect::<Vec<_>>(),
        [(event.clone(), json!(2)), (released.to_owned(), json!(1))]
    );
    assert_eq!(account.read(&format!("/v1/events/{released}")).await["source"], "released");
    assert_eq!(account.read(&format!("/v1/events/{event}")).await["source"], "webhook");
    assert_eq!(account.read(&path(1)).await["released_as"], released);

    account.delete(&path(0)).await.expect(204);
    assert_eq!(account.get(&format!("{}/body", path(0))).await.status, 404);
}

#[tokio::test]
async fn a_kept_duplicate_has_a_whole_window_even_when_its_first_event_has_gone() {
    let (relay, clock) = Relay::with_clock(&["--retention-interval", "20ms"]).await;
    let account = relay.account_with(json!({"event_retention": "2d"})).await;
    let endpoint = account.endpoint().await;
    endpoint.try_post_as("one", "push", "1").await.unwrap().event("accepted");
    clock.advance(Span::days(3));
    until("the event to go", async || relay.db.count("events").await == 0).await;
    for body in ["1", "2"] {
        endpoint.try_post_as("one", "push", body).await.unwrap().event("duplicate");
    }
    clock.advance(Span::days(1));
    swept(&relay.db).await;
    let kept = account.list("/v1/duplicates").await;
    assert_eq!(
        (kept.len(), account.get(&format!("/v1/duplicates/{}/body", text(&kept[0]["id"]))).await.text()),
        (1, "2".into())
    );
    clock.advance(Span::days(2));
    until("the duplicate to go", async || account.list("/v1/duplicates").await.is_empty()).await;
}

#[tokio::test]
async fn past_a_hundred_bodies_for_one_key_each_is_an_event_that_is_held_back() {
    let relay = Relay::start().await;
    let (account, app) = account_with_app(&relay).await;
    let endpoint = account.endpoint().await;
    let post = async |body: usize| endpoint.try_post_as("constant", "push", &body.to_string()).await.unwrap();
    let first = post(0).await.event("accepted");
    for body in 1..=100 {
        assert_eq!(post(body).await.event("duplicate"), first);
    }
    let held = post(101).await.event("accepted");
    assert_eq!(post(101).await.event("duplicate"), held);
    assert_eq!(account.delivery_becomes(&held, "skipped").await["reason"], "dedup_key_reused");
    let alert = account.alert("deliveries_skipped", true).await;
    assert_eq!((&alert["endpoint_id"], &alert["count"]), (&json!(endpoint.id), &json!(1)));
    account.drained().await;
    assert_eq!((app.ids(), account.list("/v1/duplicates").await.len()), (vec![first], 100));

    for command in text(&alert["command"]).split(" && ") {
        account.run(command.strip_prefix("hookstead ").unwrap()).await;
    }
    account.drained().await;
    assert_eq!(app.count(), 2);
}

#[tokio::test]
async fn a_captured_mailgun_signature_carries_no_other_event() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let endpoint = account.endpoint_with(json!({"provider": "mailgun", "event_types": ["opened"]})).await;
    let sibling = account.endpoint_with(json!({"provider": "mailgun"})).await;
    for (event, status, resent) in [("opened", "accepted", "duplicate"), ("clicked", "ignored", "ignored")] {
        let mut captured = signed_inside(&endpoint, &mailgun(event));
        for expected in [status, resent] {
            assert_eq!(Client::new(&endpoint.url).post("", captured.clone()).await.expect(200)["status"], expected);
        }
        captured["event-data"] = json!({"id": "forged", "event": "opened"});
        for target in [&endpoint, &sibling] {
            assert_eq!(Client::new(&target.url).post("", captured.clone()).await.expect(401)["code"], "token_reused");
        }
    }
    let retry = account.job("/v1/rejections/retry", json!({"endpoint_id": endpoint.id})).await;
    assert_eq!((&retry["matched"], &retry["processed"]), (&json!(2), &json!(0)));
    assert_eq!(account.list("/v1/events").await.len(), 1);
}

#[tokio::test]
async fn a_captured_zoom_request_makes_no_second_event() {
    let relay = Relay::start().await;
    let endpoint = relay.account().await.endpoint_with(json!({"provider": "zoom"})).await;
    let body = r#"{"event":"meeting.started","event_ts":1,"payload":{}}"#;
    let captured = endpoint.signer(body);
    assert_eq!(
        captured.send("POST", "", body).await.event("accepted"),
        captured.send("POST", "", body).await.event("duplicate")
    );
}

#[tokio::test]
async fn copies_that_reach_the_database_in_one_statement_are_one_event() {
    let relay = Relay::start_with(&["--roles", "ingest,api"]).await;
    let endpoint = relay.account().await.endpoint().await;
    endpoint.publish().await;
    let mut blocker = relay.db.connect().await;
    // On Citus, `LOCK` does not reach the shards that a node writes to. A truncation does, and is rolled back.
    let lock = if CITUS.is_some() { "BEGIN; TRUNCATE events" } else { "BEGIN; LOCK events" };
    for round in 0..20 {
        // The requests that arrive while a statement waits for this lock all go into the next.
        sqlx::raw_sql(lock).execute(&mut blocker).await.unwrap();
        let ids: Vec<_> = (0..24).map(|n| format!("{round}-{}", if n < 16 { 0 } else { n })).collect();
        let (_, replies) = tokio::join!(endpoint.publish(), async {
            relay.db.someone_waits().await;
            let unlock = async {
                relay.db.someone_waits().await;
                sqlx::raw_sql("ROLLBACK").execute(&mut blocker).await.unwrap();
            };
            tokio::join!(join_all(ids.iter().map(|id| endpoint.post_as(id))), unlock).0
        });
        let statuses: Vec<_> = replies.iter().map(|reply| (reply.status, text(&reply.json["status"]))).collect();
        assert_eq!(statuses[..16].iter().filter(|it| **it == (200, "duplicate")).count(), 15);
        assert_eq!(statuses.iter().filter(|it| **it == (200, "accepted")).count(), 9);
        assert!(replies[..16].iter().all(|reply| reply.json["event_id"] == replies[0].json["event_id"]));
        assert_eq!(relay.db.count("events").await, 1 + 10 * (round + 1));
        if relay.db.count("usage_deltas WHERE duplicates > 1").await > 0
            && relay.db.count("usage_deltas WHERE events > 1").await > 0
        {
            return;
        }
    }
    panic!("no requests ever shared a statement");
}
