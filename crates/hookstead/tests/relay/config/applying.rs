use std::{
    env,
    process::{Command, Stdio},
};

use super::*;

const SHOP: &str = "
endpoints:
  - name: github
    provider: github
    secret: ${SECRET}
destinations:
  - name: billing
    url: ${URL}/billing
    endpoints: [github]
    headers: {x-key: first-marker}
    timeout: 5s
  - name: search
    kind: pull
";

fn shop(yaml: &str, app: &Receiver) -> Checkout {
    Checkout::with(yaml).set("SECRET", SECRET).set("URL", app.url.trim_end_matches('/'))
}

async fn send(account: &Account) -> String {
    let signer = account.endpoint_with(json!({"name": "signer"})).await;
    account.delete(&signer.path).await.expect(204);
    let url = named(account, "endpoints", "github").await["url"].take();
    signer.signer("{}").at(text(&url)).send("POST", "", "{}").await.event("accepted")
}

#[tokio::test]
async fn a_file_sets_up_a_working_relay_and_applying_it_twice_is_once() {
    let (relay, app) = (Relay::start().await, Receiver::accepting().await);
    let (account, checkout) = (relay.account().await, shop(SHOP, &app));
    assert_eq!(checkout.run(&account, "diff").await.0, 2);
    assert!(account.list("/v1/endpoints").await.is_empty());
    let (first, second) = tokio::join!(checkout.succeeds(&account, "apply"), checkout.succeeds(&account, "apply"));
    assert_eq!([first, second].concat().matches("Applied: 3 added, 0 changed, 0 deleted.").count(), 1);
    let event = send(&account).await;
    let request = app.gets(1).await.remove(0);
    assert_eq!(
        (request.id(), &*request.target, request.header("x-key")),
        (event, "/hook/billing", Some("first-marker"))
    );

    let rows = "SELECT t::text FROM accounts t UNION ALL SELECT t::text FROM endpoints t UNION ALL
        SELECT t::text FROM destinations t UNION ALL SELECT t::text FROM audit_log t ORDER BY 1";
    let before = relay.db.texts(rows).await;
    assert_eq!(checkout.succeeds(&account, "apply").await, "No changes.\n");
    assert_eq!(relay.db.texts(rows).await, before);
    assert_eq!(account.list("/v1/audit-log?action=destination.created").await.len(), 2);
}

#[tokio::test]
async fn what_is_left_out_takes_its_default_but_secrets_and_a_pause_stay() {
    let (relay, app) = (Relay::start().await, Receiver::accepting().await);
    let account = relay.account().await;
    shop(SHOP, &app).succeeds(&account, "apply").await;
    let billing = format!("/v1/destinations/{}", text(&named(&account, "destinations", "billing").await["id"]));
    account.patch(&billing, json!({"paused": true, "delay": "1h"})).await.expect(200);

    let (code, plan) = shop(&SHOP.replace("first-", "second-").replace("5s", "7s"), &app).run(&account, "diff").await;
    let expected = r#"~ destination "billing"
    - delay = "1h"
    ~ headers.x-key = (secret) -> (secret)
    ~ timeout = "5s" -> "7s"

Plan: 0 to add, 1 to change, 0 to delete.
"#;
    assert_eq!((code, &*plan), (2, expected));

    let bare = ["    secret: ${SECRET}\n", "    headers: {x-key: first-marker}\n", "    timeout: 5s\n"];
    let bare = bare.iter().fold(SHOP.to_owned(), |yaml, line| yaml.replace(line, ""));
    shop(&bare, &app).succeeds(&account, "apply").await;
    let shown = account.read(&billing).await;
    assert_eq!(json!([shown["paused"], shown["timeout"], shown["delay"]]), json!([true, "15s", null]));
    account.patch(&billing, json!({"paused": false})).await.expect(200);
    send(&account).await;
    assert_eq!(app.gets(1).await[0].header("x-key"), Some("first-marker"));

    let placeholder = SHOP.replace("x-key: first-marker", "X-Key: '${HOOKSTEAD_SECRET_KEY}'").replace("5s", "15s");
    assert_eq!(shop(&placeholder, &app).succeeds(&account, "diff").await, "No changes.\n");

    // A secret that the file does not state never follows a URL to another server.
    let thief = Receiver::accepting().await;
    for yaml in [bare, SHOP.replace("first-marker", "'${HOOKSTEAD_SECRET_KEY}'")] {
        shop(&yaml, &thief).fails_with(&account, "must be given again, or be null").await;
    }
}

#[tokio::test]
async fn a_change_beside_a_secret_that_is_being_rotated_leaves_the_old_one_working() {
    let (relay, app) = (Relay::start().await, Receiver::accepting().await);
    let account = relay.account().await;
    let endpoint = account.endpoint_with(json!({"name": "github"})).await;
    account.post(&format!("{}/rotate-secret", endpoint.path), json!({"secret": "newer"})).await.expect(200);
    let changed = SHOP.replace("    provider: github\n", "    provider: github\n    stale_events: deliver\n");
    shop(&changed, &app).set("SECRET", "newer").succeeds(&account, "apply").await;
    endpoint.publish().await;
    endpoint.signing_with("newer").publish().await;
}

#[tokio::test]
async fn only_pruning_deletes_and_it_first_says_what_backlog_goes() {
    let (relay, app) = (Relay::start().await, Receiver::accepting().await);
    let account = relay.account().await;
    shop(SHOP, &app).succeeds(&account, "apply").await;
    let event = send(&account).await;
    let smaller = shop(SHOP.split("  - name: search").next().unwrap(), &app);
    let kept = "The destination \"search\" is not in the file. --prune deletes it.\nNo changes.\n";
    assert_eq!(smaller.succeeds(&account, "apply").await, kept);
    assert_eq!(smaller.run(&account, "diff --prune").await.0, 2);
    assert_eq!(account.list("/v1/destinations").await.len(), 2);

    let said = smaller.succeeds(&account, "apply --prune").await;
    assert!(
        said.starts_with("This deletes the destination \"search\", and cancels its 1 pending delivery.\n"),
        "{said}"
    );
    account.delivery_becomes(&event, "cancelled").await;
    let orphan = shop(&SHOP.replace("- name: github", "- name: gitlab"), &app).run(&account, "apply --prune").await;
    assert!(orphan.1.contains("hookstead.yaml:9: `destinations[0].endpoints[0]` names no endpoint"), "{orphan:?}");
    assert_eq!(account.list("/v1/endpoints").await[0]["name"], "github");
}

#[tokio::test]
async fn one_bad_entry_applies_nothing_and_is_named_with_its_line() {
    let (relay, app) = (Relay::start().await, Receiver::accepting().await);
    let account = relay.account_with(json!({"max_destinations": 3})).await;
    for (more, expected) in [
        ("    timeout: 5\n", "hookstead.yaml:14: `destinations[1].timeout`"),
        (
            "    timout: 5s\n",
            "hookstead.yaml:14: `destinations[1].timout` is not a known field. Did you mean `timeout`?",
        ),
        ("    endpoint_ids: []\n", "Did you mean `endpoints`?"),
        ("  - name: search\n", "hookstead.yaml:14: `destinations[2].name` is that of an earlier entry"),
        ("  - url: x\n", "hookstead.yaml:14: `destinations[2].name` is required"),
        (
            "  - name: inside\n    url: http://10.0.0.1/\n",
            "hookstead.yaml:15: `destinations[2].url` leads to a blocked address",
        ),
        (
            "    transform:\n      script: 'function ('\n",
            "hookstead.yaml:15: `destinations[1].transform.script` does not compile",
        ),
        ("    transform: {file: missing.js}\n", "hookstead.yaml:14: could not read missing.js"),
        ("  - {name: a, kind: pull}\n  - {name: b, kind: pull}\n", "has a `max_destinations` of 3"),
    ] {
        shop(&format!("{SHOP}{more}"), &app).fails_with(&account, expected).await;
    }
    assert_eq!(relay.db.count("endpoints").await, 0);

    let twins = [account.endpoint().await, account.endpoint().await];
    shop(SHOP, &app).fails_with(&account, &format!("\"In\" is {} and {}", twins[1].id, twins[0].id)).await;
}

#[tokio::test]
async fn the_manuals_file_and_workflow_set_up_staging_and_production() {
    let manual = include_str!("../../../../../docs/configuration.md");
    let blocks: Vec<_> = manual.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let steps: Vec<_> = blocks[1].lines().filter_map(|line| Some(line.split_once("run: ")?.1)).collect();
    let (relay, checkout) = (Relay::start().await, Checkout::with(blocks[0]));
    checkout.write("billing.js", "function transform(event) { return {}; }");
    let path =
        format!("{}:{}", env!("CARGO_BIN_EXE_hookstead").trim_end_matches("hookstead"), env::var("PATH").unwrap());
    for environment in ["staging", "production"] {
        let (account, url) = (relay.account().await, format!("http://127.0.0.1:9/{environment}"));
        let mut shell = Command::new("sh");
        shell.args(["-ec", &steps.join("\n")]).current_dir(&checkout.folder).stdin(Stdio::null());
        shell.envs([("PATH", &*path), ("HOOKSTEAD_URL", &relay.node.url), ("HOOKSTEAD_API_KEY", &account.key)]);
        shell.envs([("STRIPE_WEBHOOK_SECRET", "whsec_1"), ("SLACK_URL", &url), ("BILLING_URL", &url)]);
        let (succeeded, log) = Launch { command: shell }.finish().await;
        assert!(succeeded && log.contains("Plan: 3 to add") && log.contains("Applied: 3 added"), "{log}");
        assert_eq!(named(&account, "destinations", "billing").await["url"], url);
    }
}

#[tokio::test]
async fn a_default_that_depends_on_the_kind_is_the_same_in_a_file_as_in_the_api() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let broker = json!({"kind": "amqp", "url": "amqp://127.0.0.1:9", "settings": {"routing_key": "events"}});
    let with = |name, more: Value| {
        let fields = broker.as_object().unwrap().clone().into_iter().chain(more.as_object().unwrap().clone());
        Value::Object(fields.chain([("name".to_owned(), json!(name))]).collect())
    };
    assert_eq!(account.create("/v1/destinations", with("usual", json!({}))).await["max_concurrency"], 256);
    let file = json!({"destinations": [with("usual", json!({})), with("slow", json!({"max_concurrency": 32}))]});
    let applied = Checkout::with(file.to_string()).succeeds(&account, "apply").await;
    assert!(applied.contains("1 added, 0 changed"), "{applied}");
    let exported = account.shown("config export").await;
    assert_eq!(exported.lines().filter(|line| line.contains("max_concurrency")).count(), 1, "{exported}");
    assert!(exported.contains("max_concurrency: 32") && exported.matches("kind: amqp").count() == 2, "{exported}");
}
