use clap::CommandFactory;
use providers::{Request, Verdict};

use super::{manual::Manual, *};
use crate::operating::support::succeeds;

#[tokio::test]
async fn names_and_spans_work_where_ids_and_times_do_and_errors_name_flags() {
    let relay = Relay::start().await;
    let (account, app) = (
        Account::create(&relay.node, json!({"name": "Acme", "external_id": "cus_1"})).await,
        Receiver::accepting().await,
    );
    let endpoint = account.endpoint_with(json!({"name": "GitHub"})).await;
    let destination =
        account.run(&format!(r#"destinations create name=Billing url={} endpoint_ids:=["github"]"#, app.url)).await;
    assert_eq!(destination["endpoint_ids"], json!([endpoint.id]));
    assert_eq!(account.run("pause Billing").await["paused"], true);
    let event = endpoint.publish().await;
    for (line, rows) in [
        ("events list --endpoint GitHub --since 1h", 1),
        ("events list --until 1h", 0),
        ("deliveries list destination_id=Billing status=pending", 1),
        ("audit-log list since=5m action=destination", 2),
        ("usage --since 7d", 1),
    ] {
        assert_eq!(account.run(line).await.as_array().unwrap().len(), rows, "{line}");
    }
    for name in ["acme", "cus_1", &account.id] {
        assert_eq!(relay.operator().run(&format!("events list --account {name}")).await[0]["id"], event);
    }
    assert_says(&account.shown("retry Billing").await, &["It is paused", "1 matched, 1 processed"]);

    let twin = account.endpoint_with(json!({"name": "GitHub"})).await;
    for (line, words) in [
        ("endpoints delete GitHub", &*twin.id),
        ("replay --destination Biling --all", r#"no destination has the name or id "Biling""#),
        ("replay --since soon", "--since must be a time"),
        ("replay --since 1h --until 2h", "--until must not be before --since"),
        ("replay --status failed --reason superseded", "--reason needs the --status skipped"),
        ("replay --event msg_1", "--event must be an id"),
        ("replay --all --rate 0", "--rate must be from"),
        ("export --response-status 9xx", "--response-status must be a status"),
        ("usage --month 12/2026", "--month must be a month"),
    ] {
        assert_says(&account.command(line).failure().await, &[words]);
    }
    let unnamed = relay.operator().command("events list").failure().await;
    assert!(unnamed.contains("--account") && !unnamed.contains("Hookstead-Account"), "{unnamed}");
    let nothing = Manual::page("glossary.md").shell(&account, "true | hookstead replay --event -", &[]).failure().await;
    assert_says(&nothing, &["standard input has no ids"]);
}

#[test]
fn a_resource_offers_the_actions_that_it_has_and_lists_their_fields() {
    let mut all = hookstead::Command::command();
    all.build();
    let help = |resource: &str, action: &str| {
        let action = all.find_subcommand(resource).unwrap().find_subcommand(action);
        action.map(|action| action.clone().render_long_help().to_string())
    };
    for (resource, absent) in
        [("alerts", "create"), ("alerts", "do"), ("deliveries", "delete"), ("jobs", "update"), ("members", "create")]
    {
        assert_eq!((help(resource, "list").is_some(), help(resource, absent)), (true, None), "{resource} {absent}");
    }
    assert!(all.get_subcommands().filter(|it| it.is_subcommand_required_set()).all(|it| it.has_subcommands()));
    assert_says(
        &help("endpoints", "create").unwrap(),
        &["name=TEXT (required)", "stale_events=skip|deliver", "dedup.key"],
    );
    assert_says(
        &help("destinations", "create").unwrap(),
        &["max_concurrency:=NUMBER", "How long the receiver has to answer"],
    );
    assert_says(&help("api-keys", "create").unwrap(), &["role=", "(required)"]);
    assert_says(&help("deliveries", "list").unwrap(), &["response_status=TEXT"]);
    assert_says(&help("endpoints", "do").unwrap(), &["rotate-secret", "overlap=TEXT", "end-overlap"]);
    assert!(help("plans", "update").is_some());
}

#[tokio::test]
async fn send_takes_a_name_a_type_and_headers_and_can_sign_as_the_relay() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    let destination = account.destination(&app).await;
    let senders = ["github", "stripe", "shopify", "svix", "standard_webhooks"];
    for (count, provider) in (1..).zip(senders) {
        account.endpoint_with(json!({"name": provider, "provider": provider, "forward_headers": ["x-trace"]})).await;
        account.shown(&format!("send {provider} --type Order.paid --header X-Trace:abc")).await;
        let request = app.gets(count).await.pop().unwrap();
        assert_eq!(
            [request.header("hookstead-event-type"), request.header("x-trace")],
            [Some("Order.paid"), Some("abc")],
            "{provider}"
        );
    }
    // The relay does not hand out a token, which is all that such a provider's signature is.
    let gitlab = account.endpoint_with(json!({"name": "gitlab", "provider": "gitlab"})).await;
    assert_says(&account.command("send gitlab").failure().await, &["needs --secret"]);
    account.post(&format!("{}/sign", gitlab.path), json!({"url": app.url, "body_base64": ""})).await.expect(422);
    account.shown(&format!("send gitlab --secret {SECRET}")).await;
    assert_says(
        &account.command("send stripe --type a.b --body Cargo.toml").failure().await,
        &["has its type in `/type`"],
    );

    let handler = Receiver::accepting().await;
    succeeds(Launch::command(&[
        "send",
        &handler.url,
        "--secret",
        &destination.secret,
        "--type",
        "a.b",
        "-H",
        "X-Trace: 1",
    ]))
    .await;
    let request = handler.requests().remove(0);
    assert!(is_signed(&request, &destination.secret));
    assert_eq!([request.header("hookstead-event-type"), request.header("x-trace")], [Some("a.b"), Some("1")]);
}

#[tokio::test]
async fn listen_signs_as_the_provider_and_keeps_the_apps_reply() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::answering(&[202]).await);
    let endpoint = account.endpoint_with(json!({"provider": "stripe"})).await;
    let listeners = ["", " --stay"]
        .map(|flag| account.command(&format!("listen --forward {} --signing provider{flag}", app.url)).spawn());
    join_all(listeners.iter().map(|listener| listener.prints("Forwarding"))).await;
    let event = endpoint.send_sample(None).await.event("accepted");

    for Received { headers, body, .. } in app.gets(2).await {
        let headers: Vec<_> = headers.iter().map(|(name, value)| (name.as_str(), &value[..])).collect();
        let request = Request { method: "POST", url: &app.url, headers: &headers, body: &body };
        assert!(matches!(
            endpoint.verifier.check(&request, endpoint.key().iter(), Clock::default().now()),
            Verdict::Event(_)
        ));
    }
    let attempt = account.attempts(&account.delivery_becomes(&event, "delivered").await).await.remove(0);
    assert_eq!((&attempt["response_status"], &attempt["response_body"]), (&json!(202), &json!("ok")));
}
