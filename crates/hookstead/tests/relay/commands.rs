//! The commands other than `serve`.

use crate::support::*;

#[tokio::test]
async fn the_command_line_manages_the_relay_and_prints_nothing_that_drives_a_terminal() {
    let (relay, app) = (Relay::start().await, Receiver::accepting().await);
    let command = |key: &str, line: &str| relay.node.visitor().bearing(key).command(line);
    let json_of = async |key: &str, line: &str| relay.node.visitor().bearing(key).run(line).await;
    json_of(OPERATOR_KEY, "plans create name=gold event_retention=1d max-endpoints:=5").await;
    let account = json_of(OPERATOR_KEY, "accounts create name=Acme plan=gold").await;
    let key = text(&account["api_key"]);
    let url = json_of(key, "endpoints create name=In provider=stripe secret=whsec_abc").await["url"].clone();
    let destination = json_of(key, &format!("destinations create name=App url={}", app.url)).await["id"].clone();
    assert_eq!(json_of(key, &format!("pause {}", text(&destination))).await["health"]["state"], "paused");

    let (tail, body) =
        (command(key, "events tail --since 2020-01-01").spawn(), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&body, r#"{"id":"evt_1","type":"\u001b]0;x\u0007\u009b"}"#).unwrap();
    let send = |secret| format!("send {} --provider Stripe --secret {secret}", text(&url));
    assert!(command(key, &send("whsec_wrong")).failure().await.contains("401"));
    assert!(command(key, &send("whsec_abc")).finish().await.0);
    assert!(command(key, &format!("{} --body {}", send("whsec_abc"), body.path().display())).finish().await.0);
    tail.prints(r"\u{1b}]0;x").await;
    let event = json_of(key, "events list --text evt_1 --provider-event-id evt_1").await[0]["id"].clone();
    for line in ["events list".to_owned(), "events list --json".into(), format!("events show {}", text(&event))] {
        let output = command(key, &line).finish().await.1 + &tail.output();
        assert!(output.contains(text(&event)) && !output.contains(|c: char| c.is_control() && c != '\n'), "{output:?}");
    }

    json_of(key, &format!("resume {}", text(&destination))).await;
    assert!(command(key, "replay").failure().await.contains("--all"));
    assert_eq!(json_of(key, "replay --all").await["processed"], 2);
    app.gets(4).await;
    assert!(command(key, "erase").failure().await.contains("--all"));
    assert_eq!(json_of(key, "erase --all").await["processed"], 2);
    assert!(command(key, "accounts list").failure().await.contains("Only an operator"));
    assert!(
        command(key, "endpoints create name=x provider=strype").failure().await.contains("`provider` must be one of")
    );
    for (field, advises) in [("max_concurrency=8", true), ("paused=true", true), ("timeout=90", false)] {
        let output = command(key, &format!("destinations update {} {field}", text(&destination))).failure().await;
        assert_eq!(output.contains(":=`"), advises, "{output}");
    }
    assert!(command(key, "completions bash").finish().await.1.contains("destinations"));
}

#[tokio::test]
async fn a_command_on_the_server_makes_an_operator_and_frees_one_who_is_locked_out() {
    let data_dir = tempfile::tempdir().unwrap();
    let mut node = Launch::embedded(data_dir.path()).start().await;
    let reset = async || {
        let (_, output) =
            Launch::command(&["operator", "Root@Example.com", "--data-dir", data_dir.path().to_str().unwrap()])
                .finish()
                .await;
        output.split_once("Password: ").unwrap_or_else(|| panic!("{output}")).1.trim().to_owned()
    };
    let (visitor, first) = (node.visitor(), reset().await);
    let session =
        visitor.bearing(text(&sign_in(&visitor, "root@example.com", &first).await.expect(201)["access_token"]));
    session.read("/v1/admin/accounts").await;
    join_all((0..10).map(|_| sign_in(&visitor, "root@example.com", "a guess"))).await;
    sign_in(&visitor, "root@example.com", &first).await.expect(429);

    sign_in(&visitor, "root@example.com", &reset().await).await.expect(201);
    session.get("/v1/me").await.expect(401);
    node.end_by(Signal::SIGTERM).await;
}

#[tokio::test]
async fn resealing_names_the_row_whose_secret_is_damaged() {
    let relay = Relay::start().await;
    let endpoint = relay.account().await.endpoint().await;
    relay.db.execute("UPDATE endpoints SET sealed = sealed || 'x'::bytea").await;
    let both = format!("{},{MASTER_KEY}", database::MasterKeys::generate());
    let reseal = Launch::command(&["reseal", "--database-url", &relay.db.url]).env("HOOKSTEAD_MASTER_KEY", &both);
    let (said, (_, row)) = (reseal.failure().await, endpoint.id.split_once('_').unwrap());
    assert!(said.contains(&format!("could not reseal endpoints: row {row}: its sealed value is damaged")), "{said}");
}

#[tokio::test]
async fn all_secrets_move_to_a_new_master_key_while_the_service_runs() {
    let (mut relay, app) = (Relay::start().await, Receiver::answering(&[500]).await);
    let (account, user, _) = crate::isolation::furnished(&relay, &app, "dev@example.com").await;
    user.post("/v1/me/totp", json!({"password": PASSWORD})).await.expect(200);
    let (keyed, body) = (account.with("idempotency-key", "k"), json!({"name": "x", "role": "viewer"}));
    let (created, endpoint) = (keyed.create("/v1/api-keys", body.clone()).await, account.endpoint().await);
    let new = database::MasterKeys::generate();
    let both = format!("{new},{MASTER_KEY}");
    let mut running = Launch::on(&relay.db.url).env("HOOKSTEAD_MASTER_KEY", &both).start().await;
    relay.node.end_by(Signal::SIGTERM).await;

    let (reseal, live) = (
        Launch::command(&["reseal", "--database-url", &relay.db.url]).env("HOOKSTEAD_MASTER_KEY", &both),
        endpoint.via(&running),
    );
    let ((succeeded, said), _) = tokio::join!(reseal.finish(), live.publish_many(50));
    assert!(succeeded, "{said}");
    running.end_by(Signal::SIGTERM).await;

    let node = Launch::on(&relay.db.url).env("HOOKSTEAD_MASTER_KEY", &new).start().await;
    account.via(&node).attempted(&endpoint.via(&node).publish().await, 0).await;
    user.at(&node.url).read("/v1/destinations").await;
    assert_eq!(keyed.at(&node.url).create("/v1/api-keys", body).await, created);
    let sealed =
        relay.db.texts("SELECT table_name::text FROM information_schema.columns WHERE column_name = 'sealed'").await;
    for table in sealed {
        assert!(tenant_config::reseal::TABLES.iter().any(|(known, ..)| *known == table), "resealing forgets {table}");
        assert_eq!(
            relay
                .db
                .count(&format!(
                    "{table} WHERE substr(sealed, 1, 5) <> (SELECT substr(sealed, 1, 5) FROM installation)"
                ))
                .await,
            0
        );
    }
    assert!(Launch::on(&relay.db.url).failure().await.contains("master key does not match"));
}
