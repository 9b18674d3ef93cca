//! `split`: a batch becomes its events.

use super::account_with_app;
use crate::support::*;

fn mails(ids: &[&str]) -> Option<String> {
    let item = |id| {
        format!(r#"{{ "sg_event_id" : "{id}", "event":"{}" }}"#, if id == &"spam" { "spamreport" } else { "open" })
    };
    Some(format!("[{}]\r\n", ids.iter().map(item).collect::<Vec<_>>().join(",\r\n")))
}

async fn splitting(account: &Account, split: Value) -> Endpoint {
    account.endpoint_with(json!({"provider": "none", "secret": null, "split": split})).await
}

#[tokio::test]
async fn a_batch_that_overlaps_the_first_repeats_nothing() {
    let relay = Pair::start().await;
    let (account, app, abuse) = (relay.account().await, Receiver::accepting().await, Receiver::accepting().await);
    account.destination_with(&app.url, json!({"ordering": {}})).await;
    account.destination_with(&abuse.url, json!({"event_types": ["spamreport"]})).await;
    let sendgrid = account.endpoint_of("sendgrid".parse().unwrap(), json!({"split": true})).await;

    let first = sendgrid.send_sample(mails(&["a", "b", "a"])).await.expect(200);
    let second = sendgrid.send_sample(mails(&["b", "spam", "c"])).await.expect(200);
    let third = sendgrid.send_sample(mails(&["c", "a"])).await.expect(200);
    let ([a, b], [spam, c]) = ([0, 1].map(|at| &first["event_ids"][at]), [1, 2].map(|at| &second["event_ids"][at]));
    assert_eq!(first, json!({"status": "accepted", "event_id": a, "event_ids": [a, b, a]}));
    assert_eq!(second, json!({"status": "accepted", "event_id": spam, "event_ids": [b, spam, c]}));
    assert_eq!(third, json!({"status": "duplicate", "event_id": c, "event_ids": [c, a]}));

    account.drained().await;
    assert_eq!((json!(app.ids()), json!(abuse.ids())), (json!([a, b, spam, c]), json!([spam])));
    let item = &app.requests()[0];
    assert_eq!(item.body, br#"{ "sg_event_id" : "a", "event":"open" }"#);
    assert_eq!(
        ["hookstead-event-type", "hookstead-provider-event-id"].map(|it| item.header(it)),
        [Some("open"), Some("a")]
    );
    let listed = account.list("/v1/events").await;
    assert_eq!(json!(listed.iter().map(|it| &it["id"]).collect::<Vec<_>>()), json!([c, spam, b, a]));
}

#[tokio::test]
async fn every_preset_that_sends_batches_splits_its_sample() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    // The sample of CloudEvents is a single event, as its requests mostly are.
    for provider in providers::Provider::all().filter(|it| it.sends_batches() && it.name() != "cloudevents") {
        let endpoint = account.endpoint_of(provider, json!({"split": true})).await;
        let sample = endpoint.try_sample(None, domain::Clock::default().now()).unwrap();
        let reply = Endpoint::client_for(&sample).send("POST", "", sample.body.clone()).await;
        assert_eq!(reply.header("hookstead-status"), "accepted", "{provider}");
        let event = account.list(&format!("/v1/events?endpoint_id={}", endpoint.id)).await.remove(0);
        assert_eq!(event["headers"]["content-type"], "application/json", "{provider}");
        assert!(event["body_bytes"].as_u64() < Some(sample.body.len() as u64), "{provider}");
    }
}

#[tokio::test]
async fn unwanted_items_are_left_out_and_what_is_no_batch_is_stored_whole() {
    use std::io::Write;
    let relay = Relay::start().await;
    let (account, app) = account_with_app(&relay).await;
    let endpoint = splitting(&account, json!({"pointer": "/events", "id": "/uid", "type": "/kind"})).await;
    endpoint.post(r#"{"events": "none today"}"#).await.event("accepted");
    assert_eq!(endpoint.post(r#"{"events": []}"#).await.header("hookstead-status"), "ignored");

    account.patch(&endpoint.path, json!({"event_types": ["paid"]})).await.expect(200);
    assert_eq!(endpoint.post(r#"{"events": [{"kind": "seen"}]}"#).await.header("hookstead-status"), "ignored");
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(br#"{"events": [{"uid": 1, "kind": "seen"}, {"uid": 2, "kind": "paid"}]}"#).unwrap();
    let packed =
        Client::new(&endpoint.url).with("content-encoding", "gzip").send("POST", "", gzip.finish().unwrap()).await;
    assert_eq!(packed.expect(200)["event_ids"].as_array().unwrap().len(), 1);

    let mut sent: Vec<_> =
        app.gets(2).await.iter().map(|it| (it.json(), it.header("content-encoding").is_some())).collect();
    sent.sort_by_key(|(body, _)| body["uid"].is_null());
    assert_eq!(sent, [(json!({"uid": 2, "kind": "paid"}), false), (json!({"events": "none today"}), false)]);
}

#[tokio::test]
async fn items_commit_together_even_where_one_needs_a_second_key() {
    let relay = Relay::undistributed().await;
    let (account, app) = account_with_app(&relay).await;
    let endpoint = splitting(&account, json!({"pointer": "", "id": "/id"})).await;
    endpoint.post(r#"[{"id": 1, "type": "paid"}]"#).await.event("accepted");

    // The item whose key is taken by another type of event is stored by a later statement than its neighbour.
    relay.db.execute("ALTER TABLE events ADD CONSTRAINT refuses CHECK (event_type <> 'refunded')").await;
    let batch = r#"[{"id": 2, "type": "paid"}, {"id": 1, "type": "refunded"}]"#;
    assert_eq!((endpoint.post(batch).await.status, relay.db.count("events").await), (503, 1));
    relay.db.execute("ALTER TABLE events DROP CONSTRAINT refuses").await;
    endpoint.post(batch).await.event("accepted");
    endpoint.post(batch).await.event("duplicate");
    account.drained().await;
    assert_eq!(app.count(), 3);
}

#[tokio::test]
async fn overlapping_batches_at_once_store_each_item_once_while_the_settings_change() {
    let relay = Pair::start().await;
    let account = relay.account().await;
    let endpoint = splitting(&account, json!({"pointer": "/", "id": "/id"})).await;
    let batch =
        |start: usize| json!((start..start + 20).rev().map(|id| json!({"id": id})).collect::<Vec<_>>()).to_string();
    let renames = async {
        for number in 0..10 {
            account.patch(&endpoint.path, json!({"name": format!("In {number}")})).await.expect(200);
        }
    };
    let send =
        async |start| until("a batch to be taken", async || endpoint.post(batch(start)).await.status == 200).await;
    tokio::join!(join_all((0..40).map(|number| send(5 * number))), renames);
    let mut ids: Vec<usize> =
        account.list("/v1/events").await.iter().map(|it| text(&it["provider_event_id"]).parse().unwrap()).collect();
    ids.sort_unstable();
    assert_eq!(ids, Vec::from_iter(0..215));
}

#[tokio::test]
async fn a_batch_past_a_limit_is_refused_and_kept_until_it_can_be_stored_whole() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let endpoint = splitting(&account, json!({"pointer": ""})).await;
    let batch = |items| json!(vec![0; items]).to_string();
    assert_eq!(endpoint.post(batch(10_001)).await.expect(413)["code"], "batch_too_large");
    let long_head = Client::new(&endpoint.url).with("x-note", "a".repeat(8000));
    assert_eq!(long_head.send("POST", "", batch(5000)).await.expect(413)["code"], "batch_too_large");
    join_all((0..11).map(|_| account.create("/v1/destinations", json!({"name": "Pull", "kind": "pull"})))).await;
    // A request's time limit grows with its size, and an unoptimised build needs that time to route so many items.
    let padded = batch(10_000) + &" ".repeat(2 << 20);
    assert_eq!(endpoint.post(padded).await.expect(413)["code"], "batch_too_large");
    assert_eq!(relay.db.count("events").await, 0);

    assert_eq!(account.patch(&endpoint.path, json!({"split": false})).await.expect(200)["split"], Value::Null);
    let job = account.job("/v1/rejections/retry", json!({"endpoint_id": endpoint.id})).await;
    assert_eq!((&job["processed"], relay.db.count("events").await), (&json!(3), 3));
}

#[tokio::test]
async fn a_rejected_batch_is_split_when_it_is_retried() {
    let relay = Relay::start().await;
    let (account, app) = account_with_app(&relay).await;
    let endpoint = account.endpoint_with(json!({"split": {"pointer": "/commits"}})).await;
    endpoint.signing_with("right").post(r#"{"commits": [1, 2]}"#).await.expect(401);
    account.job("/v1/rejections/retry", json!({"endpoint_id": endpoint.id, "secret": "right"})).await;
    assert_eq!(app.gets(2).await[0].header("hookstead-event-type"), Some("issues"));
}

#[tokio::test]
async fn a_split_that_could_not_work_is_refused() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let endpoint = account.endpoint().await;
    for (settings, field) in [
        (json!({"split": true}), "split"),
        (json!({"split": "yes"}), "split"),
        (json!({"split": {"id": "/id"}}), "split.pointer"),
        (json!({"split": {"pointer": "events"}}), "split.pointer"),
        (json!({"split": {"pointer": "", "key": "/id"}}), "split.key"),
        (json!({"split": {"pointer": ""}, "dedup": {"key": [{"header": "x-id"}]}}), "dedup.key"),
    ] {
        assert_eq!(account.patch(&endpoint.path, settings.clone()).await.invalid_field(), field, "{settings}");
    }
}
