use super::{manual::Manual, *};

const REPLY: &str = "HTTP/1.1 500 X\r\nx-request-id: 7f3a\r\nset-cookie: session=cookie-marker\r\nx-echo: header-marker\r\n\
    content-security-policy: default-src 'none'\r\ncontent-length: 18\r\n\r\ndatabase is locked";

/// The attempt shows each header that the app got, and no other, with these as `***`.
#[track_caller]
fn assert_proves(attempt: &Value, request: &Received, masked: &[&str]) {
    let sent = request
        .headers
        .iter()
        .filter(|(name, _)| !["host", "content-length", "user-agent", "accept"].contains(&&name[..]));
    let shown = sent.map(|(name, value)| {
        (name.clone(), json!(if masked.contains(&&name[..]) { "***" } else { str::from_utf8(value).unwrap() }))
    });
    assert_eq!(
        (&attempt["method"], &attempt["request_headers"]),
        (&json!(request.method), &Value::Object(shown.collect()))
    );
}

#[tokio::test]
async fn a_customers_question_is_answered_as_the_manual_says() {
    let (relay, mut manual) = (Relay::start().await, Manual::page("tracing-an-event.md"));
    let app =
        Receiver::behaving(|_, before| if before == 0 { Answer::Raw(REPLY.into()) } else { Answer::Status(200) }).await;
    let account = relay.account().await;
    let settings = json!({"name": "Billing", "retry_schedule": ["10ms"], "headers": {"x-tenant": "header-marker"},
        "auth": {"type": "basic", "username": "relay", "password": "password-marker"}});
    let billing = account.destination_with(&format!("{}/Tk9x7marker?key=query-marker", app.url), settings).await;
    let endpoint = account.endpoint().await;
    let body = r#"{"order": "A-1815", "to": "ada@example.com"}"#;
    let event = endpoint.try_post_as("provider-id", "push", body).await.unwrap().event("accepted");
    account.drained().await;
    account.patch(&billing.path, json!({"url": format!("{}/v2", app.url)})).await.expect(200);
    account.job("/v1/replays", json!({"select": {}, "new_id": true})).await;
    account.drained().await;
    let requests = app.requests();

    let printed = manual.next(&account, &[("WEBHOOK_ID", &requests[2].id())]).await;
    let first_url = format!("> POST {}/***?key=***", app.url);
    assert_says(
        &printed,
        &[&event, body, &first_url, "< 500", "< x-request-id: 7f3a", "< database is locked", "/hook/v2", "\"Billing\""],
    );
    let trace = account.run("trace provider-id").await;
    let attempts = trace["attempts"].as_array().unwrap();
    assert_eq!((attempts.len(), text(&trace["body"])), (3, body));
    for (attempt, request) in attempts.iter().zip(&requests) {
        assert_proves(attempt, request, &["webhook-signature", "authorization", "x-tenant"]);
        assert_eq!(request.body, body.as_bytes());
    }
    let answered =
        json!({"x-request-id": "7f3a", "set-cookie": "***", "x-echo": "*************", "content-length": "18"});
    assert_eq!((&attempts[0]["response_headers"], &attempts[0]["body_sha256"]), (&answered, &Value::Null));
    assert!(!trace.to_string().contains("marker"), "{trace}");
    assert_eq!(relay.db.tables_showing("7f3a\n").await, [""; 0]);
    let path = format!("/v1/deliveries/{}/attempts", text(&attempts[0]["delivery_id"]));
    let seen = account.key_with("viewer").await.list(&path).await.pop().unwrap();
    assert_eq!(seen["url"], format!("http://127.0.0.1:{}/", app.port));
    assert_eq!([&seen["request_headers"], &seen["response_headers"]], [&Value::Null; 2]);

    assert_says(&manual.next(&account, &[("ORDER", "a-1815")]).await, &[&event, text(&attempts[0]["delivery_id"])]);
    let by_number = endpoint.post(b"\xff cus_1815").await.event("accepted");
    let unrelated = endpoint.post("cus_1816").await.event("accepted");
    account.drained().await;
    manual.next(&account, &[]).await;
    let lines: Vec<Value> = manual.file("ada.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(each(&lines, "id"), [&*event, &*by_number]);
    assert_eq!(
        [&lines[0]["body"], &lines[1]["body"], &lines[0]["attempts"]],
        [&json!(body), &Value::Null, &trace["attempts"]]
    );

    manual.next(&account, &[]).await;
    let receipt: Value = manual.file("GDPR-77.json").parse().unwrap();
    assert_eq!((&receipt["processed"], &receipt["selection"]), (&json!(2), &json!({"texts_not_kept": 2})));
    assert_eq!(account.run(&format!("trace {event}")).await["attempts"][0]["url"], Value::Null);
    assert_eq!(account.get(&format!("/v1/events/{unrelated}/body")).await.text(), "cus_1816");
    assert_eq!(each(&account.list("/v1/audit-log?q=GDPR-77").await, "action"), ["erasure.started", "events.exported"]);
    assert_eq!(relay.db.tables_showing("cus_1815").await, [""; 0]);
}

#[tokio::test]
async fn an_attempt_shows_what_a_script_and_a_providers_signature_changed() {
    let relay = Relay::start().await;
    let echo = "HTTP/1.1 200 OK\r\nx-seen: abcdef\r\nserver: Ada\r\ncontent-length: 6\r\n\r\nabcdef";
    let (account, app) = (relay.account().await, Receiver::behaving(|_, _| Answer::Raw(echo.into())).await);
    let endpoint = account.endpoint().await;
    let script = "function transform(event, env) {
        return {body: 'reshaped', method: 'PUT', path: '/orders', query: {user: 'zoe'},
            headers: {'x-long': 'x'.repeat(2000), 'x-github-event': null, 'x-order': 'zoe', 'x-team': env.TEAM}};
    }";
    let settings = json!({"signing": "provider", "endpoint_ids": [endpoint.id], "transform": {"script": script, "env": {"TEAM": "abcdef"}}});
    account.destination_with(&app.url, settings).await;
    let delivery = account.delivery_becomes(&endpoint.publish().await, "delivered").await;

    let mut attempt = account.attempts(&delivery).await.remove(0);
    assert_eq!(std::mem::replace(&mut attempt["request_headers"]["x-team"], json!("abcdef")), "******");
    assert_eq!([&attempt["response_headers"]["x-seen"], &attempt["response_body"]], ["******"; 2]);
    assert!(
        text(&std::mem::replace(&mut attempt["request_headers"]["x-long"], json!("x".repeat(2000))))
            .ends_with("xx[...]")
    );
    assert_proves(&attempt, &app.requests()[0], &["webhook-signature", "x-hub-signature-256", "x-hub-signature"]);
    let hash = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, &app.requests()[0].body);
    assert_eq!(attempt["body_sha256"], hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>());
    assert_eq!(attempt["url"], format!("{}/orders?user=***", app.url));

    for common in ["127.0.0.1", "Ada"] {
        assert_eq!(account.job("/v1/erasures", json!({"select": {"q": common}})).await["replies"], 0, "{common}");
    }
    // The text is in no event, and only in what the script made of one.
    assert_eq!(account.job("/v1/erasures", json!({"select": {"q": "zoe"}})).await["replies"], 1);
    assert_eq!(account.attempts(&delivery).await[0]["request_headers"], Value::Null);
}

#[tokio::test]
async fn every_id_that_an_app_saw_leads_to_its_event() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::answering(&[500, 500, 200]).await);
    account.destination_with(&app.url, json!({"retry_schedule": ["1h"], "breaker": null})).await;
    let event = account.endpoint().await.publish().await;
    // The one pending delivery is renamed twice, and keeps only its last id.
    for attempts in [1, 2] {
        account.attempted(&event, attempts).await;
        account.job("/v1/replays", json!({"select": {}, "new_id": true})).await;
    }
    let delivery = account.delivery_becomes(&event, "delivered").await;
    let attempts = account.attempts(&delivery).await;
    assert_eq!(attempts.iter().map(|it| text(&it["request_headers"]["webhook-id"])).collect::<Vec<_>>(), app.ids());

    // Release 0.1.0 left no record of a replay but its delivery.
    account.job("/v1/replays", json!({"select": {}, "new_id": true})).await;
    account.drained().await;
    relay.db.execute(&format!("DELETE FROM job_deliveries WHERE webhook_id = '{}'", &app.ids()[3][4..])).await;
    let stranger = relay.account().await;
    for id in app.ids() {
        assert_eq!(each(&account.list(&format!("/v1/events?webhook_id={id}")).await, "id"), [&*event]);
        assert_eq!(each(&account.list(&format!("/v1/deliveries?webhook_id={id}")).await, "event_id"), [&*event]);
        for path in
            [format!("/v1/events/{id}"), format!("/v1/events?webhook_id={id}"), format!("/v1/events/{id}/trace")]
        {
            stranger.get(&path).await.expect(404);
        }
    }
}

#[tokio::test]
async fn an_export_is_whole_when_its_events_have_thousands_of_attempts() {
    let (relay, app) = (Relay::start().await, Receiver::accepting().await);
    let account = relay.account().await;
    account.destination(&app).await;
    let endpoint = account.endpoint().await;
    let events = [endpoint.publish().await, endpoint.publish().await, endpoint.publish().await];
    account.drained().await;
    let more = "INSERT INTO attempts (account_id, delivery_id, started_at, number, duration_ms, trigger)
        SELECT account_id, id, now(), generate_series(2, 1100), 0, 'retry' FROM deliveries";
    relay.db.execute(more).await;
    let export = account.get("/v1/export").await.text();
    let lines = export.lines().map(|line| line.parse::<Value>().unwrap());
    let lines = lines.map(|line| (text(&line["id"]).to_owned(), line["attempts"].as_array().unwrap().len()));
    assert_eq!(lines.collect::<Vec<_>>(), events.map(|id| (id, 1100)));
}
