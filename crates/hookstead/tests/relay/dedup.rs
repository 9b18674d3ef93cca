//! Each event is stored once.

use crate::support::*;

#[tokio::test]
async fn fifty_copies_at_once_on_two_nodes_are_one_event() {
    let relay = Relay::start().await;
    let (other, account, app) = (relay.second_node().await, relay.account().await, Receiver::accepting().await);
    account.destination(&app).await;
    let here = account.endpoint().await;
    let nodes = [here.via(&other), here];

    let replies = join_all((0..50).map(|n| nodes[n % 2].post_as("the-one"))).await;
    let event = text(&replies[0].json["event_id"]).to_owned();
    assert!(replies.iter().all(|reply| reply.status == 200 && reply.json["event_id"] == event));
    assert_eq!(replies.iter().filter(|reply| reply.json["status"] == "accepted").count(), 1);
    account.drained().await;
    assert_eq!(account.read(&format!("/v1/events/{event}")).await["duplicates"], 49);
    assert_eq!((app.ids(), account.list("/v1/deliveries").await.len()), (vec![event], 1));
}

#[tokio::test]
async fn a_batch_that_is_repeated_after_a_lost_answer_stores_and_counts_nothing_twice() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let endpoint = account.endpoint().await;
    let scope =
        tenant_config::accounts::find_oldest_by_name(&mut relay.db.connect().await, SYSTEM, &"Acme".parse().unwrap())
            .await;
    let (scope, now) = (scope.unwrap().unwrap(), domain::Clock::default().now());
    let event = |key| store::admission::NewEvent {
        scope,
        config_version: 2,
        id: domain::EventId::at(now),
        received_at: now,
        source: store::events::Source::Webhook,
        key: Some(store::dedup::DedupKey {
            hash: uuid::Uuid::from_u128(key),
            body_hash: uuid::Uuid::nil(),
            distinction: None,
            own_type: None,
            origin: store::dedup::KeyOrigin::Preset,
        }),
        shares_key_of: None,
        order_key: None,
        old_event_time: None,
        is_unrouted: false,
        payload: bodies::Payload::bare(endpoint.id.parse().unwrap(), "{}".into()).into(),
        deliveries: Vec::new(),
        skip: None,
    };
    let mut copies = [event(1), event(1)];
    copies.sort_by_key(|copy| copy.id);
    let batch = [&copies[0], &copies[1], &event(2)];

    // The second time is the repeat that follows a commit whose answer was lost.
    for is_first_try in [true, false] {
        use store::admission::Admission::{Duplicate, Stored};
        let admissions =
            store::admission::store_all(&mut relay.db.connect().await, &relay.db.bodies().await, &batch).await.unwrap();
        let Stored { queued_after } = admissions[0] else { panic!("{admissions:?}") };
        assert_eq!(admissions[1..], [Duplicate(copies[0].id), Stored { queued_after }]);
        // A lane may have sent what the first try queued, so the repeat must not hand it over again.
        assert_eq!(queued_after.is_some(), is_first_try);
        let usage = &account.read("/v1/account").await["usage"];
        assert_eq!((&usage["events"], &usage["duplicates"]), (&json!(2), &json!(1)));
    }
}

#[tokio::test]
async fn a_key_is_the_endpoints_own_unless_the_scope_is_the_account() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    let shared = json!({"dedup": {"scope": "account"}});
    let (first, second) = (account.endpoint_with(shared.clone()).await, account.endpoint_with(shared.clone()).await);
    let (alone, foreign) = (account.endpoint().await, relay.account().await.endpoint_with(shared).await);
    account.destination_with(&app.url, json!({"endpoint_ids": [second.id]})).await;

    let event = first.post_as("one").await.event("accepted");
    assert_eq!(second.post_as("one").await.event("duplicate"), event);
    alone.post_as("one").await.event("accepted");
    foreign.post_as("one").await.event("accepted");
    account.drained().await;
    assert_eq!(app.ids(), [event], "naming one endpoint of the scope selects them all");

    for settings in [
        json!({"provider": "github", "dedup": {"scope": "account", "key": ["body"]}}),
        json!({"provider": "none", "dedup": {"scope": "account"}}),
        json!({"provider": "telegram", "dedup": {"scope": "account"}}),
    ] {
        let mut settings = settings;
        settings["name"] = json!("x");
        assert_eq!(account.post("/v1/endpoints", settings).await.invalid_field(), "dedup.scope");
    }
    assert_eq!(account.patch(&alone.path, json!({"dedup": {"scope": "account"}})).await.invalid_field(), "dedup.scope");
    assert_eq!(account.patch(&alone.path, json!({"provider": "stripe"})).await.invalid_field(), "provider");
}

#[tokio::test]
async fn under_a_custom_key_another_body_is_kept_and_held_back() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    account.destination(&app).await;
    let endpoint = account.endpoint_with(json!({"provider": "token", "dedup": {"key": [{"pointer": "/n"}]}})).await;
    let (first, changed) = (r#"{"n":12345678901234567890123}"#, r#"{"n":12345678901234567890123,"more":1}"#);

    let event = endpoint.post(first).await.event("accepted");
    assert_eq!(endpoint.post(first).await.event("duplicate"), event);
    let held = endpoint.post(changed).await.event("accepted");
    assert_eq!(endpoint.post(changed).await.event("duplicate"), held);
    let skipped = account.delivery_becomes(&held, "skipped").await;
    assert_eq!(skipped["reason"], "dedup_key_reused");
    assert_eq!(account.alert("deliveries_skipped", true).await["count"], 1);

    // A last digit that a float would lose, and twice no key at all.
    for body in [r#"{"n":12345678901234567890124}"#, "{}", "{}"] {
        endpoint.post(body).await.event("accepted");
    }
    account.drained().await;
    assert_eq!(app.count(), 4);
    account.post(&format!("/v1/deliveries/{}/retry", text(&skipped["id"])), json!({})).await.expect(200);
    assert_eq!(app.gets(5).await[4].id(), held);
}

#[tokio::test]
async fn any_id_or_type_is_stored_deduplicated_and_delivered() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    account.destination(&app).await;
    let endpoint = account.endpoint_with(json!({"provider": "stripe"})).await;
    let long = "é".repeat(5000);
    let odd =
        ["a\r\nx-injected: 1".to_owned(), "a\0b".to_owned(), "a\0c".to_owned(), format!("{long}1"), format!("{long}2")];
    for name in &odd {
        let body = json!({"id": name, "type": name}).to_string();
        let event = endpoint.post(&body).await.event("accepted");
        assert_eq!(endpoint.post(&body).await.event("duplicate"), event);
        account.delivery_becomes(&event, "delivered").await;
    }
    assert_eq!(app.requests()[0].header("hookstead-event-type"), Some("a%0D%0Ax-injected: 1"));
    assert_eq!(account.list("/v1/events?provider_event_id=a%00b").await[0]["type"], "a\0b");
    assert_eq!(app.count(), odd.len());
}
