//! `POST /v1/events`: an account's own events.

use domain::{Clock, Span};
use hookstead_receiver::publish::{NewEvent, PublishError, Publisher};

use crate::{relaying::is_signed, support::*};

async fn publish(client: &Client, event: Value) -> (String, String) {
    let reply = client.post("/v1/events", event).await.expect(202);
    (text(&reply["event_id"]).to_owned(), text(&reply["status"]).to_owned())
}

fn paid() -> Value {
    json!({"type": "invoice.paid", "data": {}})
}

fn paid_with(field: &str, value: Value) -> Value {
    let mut event = paid();
    event[field] = value;
    event
}

#[tokio::test]
async fn an_event_keeps_its_data_and_is_signed_and_retried_like_any_other() {
    let relay = Pair::start().await;
    let (account, app) = (relay.account().await, Receiver::answering(&[500, 200]).await);
    let destination = account.destination_with(&app.url, json!({"retry_schedule": ["1s"]})).await;
    let data = format!(
        "{{ \"n\" : 12345678901234567890123, \"s\": \"\\u0000é\", \"deep\": {}{} }}",
        "[".repeat(500),
        "]".repeat(500)
    );
    let body = format!("\u{feff}{{\"data\": {data}, \"type\": \" invoice.paid\", \"id\": 42}}\r\n");
    let event = account.send("POST", "/v1/events", body).await.expect(202)["event_id"].clone();

    let shown = account.read(&format!("/v1/events/{}", text(&event))).await;
    assert_eq!(
        json!([shown["source"], shown["type"], shown["provider_event_id"]]),
        json!(["published", "invoice.paid", "42"])
    );
    for request in app.gets(2).await {
        let (start, rest) = str::from_utf8(&request.body).unwrap().split_once(r#"Z","data":"#).unwrap();
        assert!(
            start.starts_with(r#"{"type":"invoice.paid","timestamp":"20"#) && rest == format!("{data}}}"),
            "{start}"
        );
        assert!(
            request.id() == event
                && is_signed(&request, "standard_webhooks", &destination.secret, Clock::default().now())
        );
    }
    assert_eq!(account.list(&format!("/v1/events?endpoint_id={}", text(&shown["endpoint_id"]))).await.len(), 1);
}

#[tokio::test]
async fn an_id_or_an_idempotency_key_makes_a_resend_a_duplicate_within_its_account() {
    let relay = Pair::start().await;
    let (account, other) = (relay.account().await, relay.account().await);
    let replies = join_all((0..20).map(|_| publish(&account, paid_with("id", json!("in_1"))))).await;
    let first = &replies[0].0;
    assert!(replies.iter().all(|(id, _)| id == first));
    assert_eq!(replies.iter().filter(|(_, status)| status == "accepted").count(), 1);
    assert_eq!(&publish(&account.with("idempotency-key", "in_1"), paid()).await.0, first);
    assert!(account.list("/v1/duplicates").await.is_empty());

    for (client, event) in [(&other, paid_with("id", json!("in_1"))), (&account, paid()), (&account, paid())] {
        assert_eq!(publish(client, event).await.1, "accepted");
    }
    let alert = account.alert("events_unrouted", true).await;
    assert!(alert["endpoint_id"].is_null() && text(&alert["message"]).contains("published by the API"), "{alert}");
}

#[tokio::test]
async fn an_addressed_event_reaches_no_other_destination_even_in_a_replay_or_a_release() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let endpoint = account.endpoint().await;
    let apps = join_all((0..4).map(|_| Receiver::accepting())).await;
    let settings = [
        json!({}),
        json!({"event_types": ["order.*"]}),
        json!({"endpoint_ids": []}),
        json!({"endpoint_ids": [endpoint.id], "signing": "provider"}),
    ];
    let destinations =
        join_all(apps.iter().zip(settings).map(|(app, it)| account.destination_with(&app.url, it))).await;
    let counts = async || {
        account.drained().await;
        apps.iter().map(Receiver::count).collect::<Vec<_>>()
    };
    publish(&account, paid()).await;
    assert_eq!(counts().await, [1, 0, 0, 0]);

    let ids: Vec<_> = [1, 2, 3, 2].map(|at| &destinations[at].id).into();
    let addressed = |total| json!({"type": "invoice.paid", "data": total, "id": "in_1", "destination_ids": ids});
    let (event, _) = publish(&account, addressed(1)).await;
    assert_eq!(counts().await, [1, 1, 1, 1]);
    account.job("/v1/replays", json!({"select": {"event_ids": [event]}})).await;
    assert_eq!(counts().await, [1, 2, 2, 2]);
    let routing = account.list(&format!("/v1/events/{event}/routing")).await;
    assert_eq!(routing.iter().filter(|it| it["reason"] == "not_addressed").count(), 1);

    assert_eq!(publish(&account, addressed(2)).await, (event, "duplicate".into()));
    let kept = account.list("/v1/duplicates").await.remove(0);
    account.create(&format!("/v1/duplicates/{}/release", text(&kept["id"])), json!({})).await;
    assert_eq!(counts().await, [1, 3, 3, 3]);
    assert_eq!(apps[2].requests()[2].json()["data"], 2);

    account.delete(&destinations[1].path).await.expect(204);
    account.post("/v1/events", paid_with("destination_ids", json!(ids))).await.expect(404);
}

#[tokio::test]
async fn events_that_share_an_order_key_wait_for_each_other_and_no_others_do() {
    let relay = Relay::start().await;
    let (account, gate) = (relay.account().await, Gate::default());
    let held = gate.clone();
    let app = Receiver::behaving(
        move |_, before| if before == 0 { Answer::After(held.clone(), 200) } else { Answer::Status(200) },
    )
    .await;
    account.destination(&app).await;
    let mut events = Vec::new();
    for key in ["a", "a", "a", "b"] {
        events.push(publish(&account, paid_with("order_key", json!(key))).await.0);
        app.gets(1).await;
    }
    account.delivery_becomes(&events[3], "delivered").await;
    gate.open();
    account.drained().await;
    assert_eq!(app.ids(), [0, 3, 1, 2].map(|at| events[at].clone()));
}

#[tokio::test]
async fn a_publishers_key_can_do_nothing_else() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let key = account.create("/v1/api-keys", json!({"name": "App", "role": "publisher"})).await;
    let publisher = account.bearing(text(&key["key"]));
    publish(&publisher, paid()).await;
    let mut tried = 0;
    for (path, operations) in api::document()["paths"].as_object().unwrap() {
        let needs_key = operations.as_object().unwrap().iter().filter(|(_, it)| it["security"].is_null());
        for (method, _) in needs_key.filter(|(method, _)| (method.as_str(), path.as_str()) != ("post", "/v1/events")) {
            assert_eq!(publisher.send(method, &path.replace(['{', '}'], ""), "").await.status, 403, "{method} {path}");
            tried += 1;
        }
    }
    assert!(tried > 90);
    let invitation = json!({"email": "ada@example.com", "role": "publisher"});
    assert_eq!(account.post("/v1/invitations", invitation).await.invalid_field(), "role");
}

#[tokio::test]
async fn a_key_that_a_node_remembers_stops_at_once_when_it_is_taken_away() {
    let (relay, clock) = Pair::with_clock(&[]).await;
    let account = relay.account().await;
    let mut keys = Vec::new();
    for expires_at in [None, None, Some(clock.now() + Span::seconds(50))] {
        keys.push(
            account.create("/v1/api-keys", json!({"name": "App", "role": "developer", "expires_at": expires_at})).await,
        );
    }
    let status_of = async |at: usize| {
        let statuses =
            join_all(relay.nodes().map(async |node| {
                node.visitor().bearing(text(&keys[at]["key"])).post("/v1/events", paid()).await.status
            }))
            .await;
        assert_eq!(statuses[0], statuses[1]);
        statuses[0]
    };
    let path_of = |at: usize| format!("/v1/api-keys/{}", text(&keys[at]["id"]));
    assert_eq!(status_of(0).await, 202);
    account.delete(&path_of(0)).await.expect(204);
    assert_eq!([status_of(0).await, status_of(1).await], [401, 202]);
    for suspended in [true, false] {
        relay.operator().patch(&account.admin_path(), json!({"suspended": suspended})).await.expect(200);
        assert_eq!(status_of(1).await, if suspended { 403 } else { 202 });
    }
    account.patch(&path_of(1), json!({"role": "viewer"})).await.expect(200);
    assert_eq!([status_of(1).await, status_of(2).await], [403, 202]);
    clock.advance(Span::seconds(50));
    assert_eq!(status_of(2).await, 401);
    assert_eq!(relay.db.count("events").await, 8);
}

#[tokio::test]
async fn bad_input_and_the_plans_limits_are_refused_and_store_nothing() {
    let relay = Relay::start().await;
    let account = relay.account_with(json!({"ingest_rate": 0.001, "max_body_bytes": 2000})).await;
    for (event, field) in [
        (json!({"data": 1}), "type"),
        (json!({"type": "a"}), "data"),
        (paid_with("type", json!("invoice paid")), "type"),
        (paid_with("type", json!("a\r\nb")), "type"),
        (paid_with("id", json!("")), "id"),
        (paid_with("id", json!(1.5)), "id"),
        (paid_with("order_key", json!("k".repeat(256))), "order_key"),
        (paid_with("destination_ids", json!([])), "destination_ids"),
        (paid_with("destination_ids", Value::Null), "destination_ids"),
        (paid_with("payload", json!(1)), "payload"),
        (json!(["invoice.paid", 1, null, null]), "body"),
    ] {
        assert_eq!(account.post("/v1/events", event.clone()).await.invalid_field(), field, "{event}");
    }
    account.send("POST", "/v1/events", r#"{"type": "a", "data": {"#).await.expect(400);
    account.post("/v1/events", paid_with("data", json!("x".repeat(2000)))).await.expect(413);
    publish(&account, paid()).await;
    account.post("/v1/events", paid()).await.expect(429);
    assert_eq!(relay.db.count("events").await, 1);

    relay.db.shut().await;
    let refused = account.post("/v1/events", paid()).await;
    assert_eq!((refused.status, refused.header("retry-after")), (503, "5"));
}

#[tokio::test]
async fn the_command_line_and_the_rust_kit_publish() {
    let relay = Relay::start_with(&["--roles", "api,delivery"]).await;
    let (account, app, file) =
        (relay.account().await, Receiver::accepting().await, tempfile::NamedTempFile::new().unwrap());
    let destination = account.destination_with(&app.url, json!({"endpoint_ids": []})).await;
    std::fs::write(&file, "\u{feff}{ \"total\": 1.50 }\r\n").unwrap();
    let line = format!("publish invoice.paid {} --id in_1 --destination {}", file.path().display(), destination.id);
    let first = account.run(&line).await;
    assert_eq!([&first["status"], &account.run(&line).await["status"]], ["accepted", "duplicate"]);
    assert!(app.gets(1).await[0].body.ends_with(br#""data":{ "total": 1.50 }}"#));
    std::fs::write(&file, "total: 1").unwrap();
    assert!(account.command(&line).failure().await.contains("not JSON"));

    let client = Authority::new().client().build().unwrap();
    let publisher = Publisher::new(client.clone(), &relay.node.url, &account.key);
    let again = NewEvent { id: "in_1".into(), ..NewEvent::new("invoice.paid", json!({})) };
    assert_eq!(publisher.publish(&again).await.unwrap().event_id, first["event_id"]);
    let refused = publisher.publish(&NewEvent::new("two words", 1)).await.unwrap_err();
    assert!(matches!(refused, PublishError::Refused { status, .. } if status == 422), "{refused}");

    let away = Receiver::answering(&[503, 400]).await;
    Publisher::new(client, &away.url, "key").publish(&NewEvent::new("a", 1)).await.unwrap_err();
    let [first_try, second_try] = &away.requests()[..] else { panic!("{} tries", away.count()) };
    assert_eq!(first_try.body, second_try.body);
}
