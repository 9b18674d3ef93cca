//! What all routes of the API have in common: errors, typed input, paging and idempotency.

use domain::Span;

use crate::support::*;

#[tokio::test]
async fn bad_input_names_its_field_and_changes_nothing() {
    let relay = Relay::start().await;
    let (account, operator) = (relay.account().await, relay.operator());
    let endpoint = json!({"name": "x", "provider": "stripe"});
    let destination = json!({"name": "x", "url": "http://127.0.0.1:9/"});
    let plan = json!({"name": "x", "event_retention": "7d"});
    for (path, sound, field, value, words) in [
        ("endpoints", &endpoint, "secret", json!(""), "empty"),
        ("endpoints", &endpoint, "secret", json!(" whsec_\n"), "only the prefix"),
        ("endpoints", &endpoint, "provider", json!("strype"), "must be one of"),
        ("endpoints", &endpoint, "name", json!("a\u{1b}[2J"), "control characters"),
        ("endpoints", &endpoint, "name", Value::Null, "must be a string"),
        ("endpoints", &endpoint, "colour", json!("red"), "not a known field"),
        ("endpoints", &endpoint, "event_types", json!("invoice.*"), "must be a list"),
        ("endpoints", &endpoint, "dedup", json!({"key": [{"pointer": "/a\0"}]}), "NUL"),
        ("destinations", &destination, "url", json!("example.com/hook"), "https://"),
        ("destinations", &destination, "timeout", json!(90), "needs a unit"),
        ("destinations", &destination, "timeout", json!("6m"), "from 10ms to 5m"),
        ("destinations", &destination, "retry_schedule", json!(["5s", "90"]), "needs a unit"),
        ("destinations", &destination, "max_concurrency", json!(513), "from 1 to 512"),
        ("destinations", &destination, "paused", json!("yes"), "true or false"),
        ("admin/plans", &plan, "dedup_retention", json!("6d"), "at least as long"),
        ("admin/plans", &plan, "ingest_rate", json!(-1), "null for no limit"),
        ("admin/plans", &plan, "max_endpionts", json!(1), "not a known field"),
        ("admin/accounts", &json!({"name": "x"}), "plan", json!("gold"), "no plan"),
    ] {
        let (client, path) = (if path.starts_with("admin") { &operator } else { &*account }, format!("/v1/{path}"));
        let (before, mut body) = (client.list(&path).await, sound.clone());
        body[field] = value;
        let reply = client.post(&path, body.clone()).await;
        assert_eq!(reply.header("content-type"), "application/problem+json");
        let problem = reply.expect(422);
        let error = &problem["errors"][0];
        assert!(
            text(&error["field"]).starts_with(field) && text(&error["message"]).contains(words),
            "{body}: {problem}"
        );
        assert_eq!(client.list(&path).await, before);
    }
    assert_eq!(account.post("/v1/endpoints", json!({"name": "x"})).await.invalid_field(), "provider");
    for (query, field) in [
        ("limit=0", "limit"),
        ("limit=251", "limit"),
        ("cursor=x", "cursor"),
        ("since=soon", "since"),
        ("typ=a", "typ"),
    ] {
        assert_eq!(account.get(&format!("/v1/events?{query}")).await.invalid_field(), field);
    }
    for (method, path, body, status) in [
        ("POST", "/v1/endpoints", "{".to_owned(), 400),
        ("POST", "/v1/endpoints", "[".repeat(1000), 400),
        ("POST", "/v1/endpoints", "[]".to_owned(), 422),
        ("POST", "/v1/endpoints", " ".repeat((1 << 20) + 1), 413),
        ("PUT", "/v1/endpoints", String::new(), 405),
        ("GET", "/v1/endpoints/nonsense", String::new(), 404),
        ("GET", "/v1/nonsense", String::new(), 404),
    ] {
        assert_eq!(account.send(method, path, body).await.expect(status)["status"], status);
    }
}

#[tokio::test]
async fn input_as_people_type_it_gives_the_clean_result() {
    let relay = Relay::start().await;
    let typed = "\u{feff}{\"name\": \" Gold \", \"event_retention\": \"90 days\", \"dedup_retention\": \"120D\", \"max_endpoints\": 3.0}";
    let plan = relay.operator().send("POST", "/v1/admin/plans", typed).await.expect(201);
    assert_eq!(
        json!([plan["name"], plan["event_retention"], plan["dedup_retention"], plan["max_endpoints"]]),
        json!(["gold", "90d", "120d", 3])
    );

    let account = Account::create(&relay.node, json!({"name": "Acme", "plan": "GOLD"})).await;
    let endpoint = account.endpoint_with(json!({"provider": " GitHub", "secret": format!(" {SECRET}\n")})).await;
    let event = endpoint.signing_with(SECRET).publish().await;
    let destination = account
        .destination_with(" HTTP://127.0.0.1:9/hook\n", json!({"endpoint_ids": [endpoint.id.to_uppercase()]}))
        .await;
    let destination = account.read(&destination.path).await;
    assert_eq!(
        (&destination["url"], &destination["endpoint_ids"]),
        (&json!("http://127.0.0.1:9/hook"), &json!([endpoint.id]))
    );

    let at = text(&account.read(&format!("/v1/events/{event}")).await["received_at"]).to_owned();
    for (query, found) in [
        ("since=2020-01-01", 1),
        ("until=2020-01-01T09:00:00+02:00", 0),
        (&format!("since={at}"), 1),
        (&format!("until={at}"), 0),
    ] {
        assert_eq!(account.list(&format!("/v1/events?{query}")).await.len(), found, "{query}");
    }
}

#[tokio::test]
async fn lists_run_newest_first_in_pages_and_patch_changes_only_what_is_sent() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let endpoint = account.endpoint_with(json!({"event_types": ["issues"]})).await;
    let mut events = Vec::new();
    for _ in 0..52 {
        events.insert(0, json!(endpoint.publish().await));
    }
    let first = account.read("/v1/events").await;
    let second = account.read(&format!("/v1/events?limit=2&cursor={}", text(&first["next_cursor"]))).await;
    let ids =
        |page: &Value| page["data"].as_array().unwrap().iter().map(|event| event["id"].clone()).collect::<Vec<_>>();
    assert_eq!(
        (ids(&first), ids(&second), &second["next_cursor"]),
        (events[..50].to_vec(), events[50..].to_vec(), &Value::Null)
    );

    let mut expected = account.read(&endpoint.path).await;
    expected["name"] = json!("Renamed");
    assert_eq!(account.patch(&endpoint.path, json!({"name": "Renamed"})).await.expect(200), expected);
    assert!(!expected.to_string().contains(SECRET));
}

#[tokio::test]
async fn an_idempotency_key_repeats_the_reply_on_any_node_for_a_day() {
    let (relay, clock) = Relay::with_clock(&[]).await;
    let (other, account) = (relay.second_node().await, relay.account().await);
    let (keyed, body) = (account.with("idempotency-key", "k"), json!({"name": "x", "url": "http://127.0.0.1:9/"}));
    let nodes = [keyed.at(&other.url), keyed.clone()];

    let replies = join_all((0..16).map(|n| nodes[n % 2].post("/v1/destinations", body.clone()))).await;
    let first = nodes[0].create("/v1/destinations", body.clone()).await;
    assert!(replies.iter().all(|reply| (reply.status, &reply.json) == (201, &first) || reply.status == 409));
    assert_eq!(account.list("/v1/destinations").await.len(), 1);
    assert_eq!(relay.db.tables_holding(text(&first["secret"])).await, [""; 0]);

    let changed = json!({"name": "y", "url": "http://127.0.0.1:9/"});
    assert_eq!(keyed.post("/v1/destinations", changed).await.invalid_field(), "Idempotency-Key");
    let second_key = account.create("/v1/api-keys", json!({"name": "x", "role": "admin"})).await;
    for elsewhere in [keyed.bearing(text(&second_key["key"])), keyed.bearing(&relay.account().await.key)] {
        assert_ne!(elsewhere.create("/v1/destinations", body.clone()).await["id"], first["id"]);
    }
    clock.advance(Span::hours(25));
    assert_ne!(keyed.create("/v1/destinations", body).await["id"], first["id"]);
}

#[tokio::test]
async fn a_repeat_while_the_first_is_in_flight_is_a_409() {
    let relay = Relay::start().await;
    let keyed = relay.account().await.with("idempotency-key", "k");
    let create = || keyed.post("/v1/endpoints", json!({"name": "x", "provider": "none"}));
    let mut blocker = relay.db.connect().await;
    sqlx::raw_sql("BEGIN; SELECT FROM accounts FOR UPDATE").execute(&mut blocker).await.unwrap();
    let (first, second) = tokio::join!(create(), async {
        relay.db.someone_waits().await;
        let second = create().await;
        drop(blocker);
        second
    });
    assert_eq!((first.status, &second.expect(409)["code"]), (201, &json!("idempotency_key_in_flight")));
}
