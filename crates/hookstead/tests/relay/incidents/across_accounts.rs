use super::*;

const NOBODY: &str = "acct_00000000000000000000000000000000";

#[tokio::test]
async fn an_operator_sees_every_failure_is_paged_and_mends_all_accounts_at_once() {
    let relay = Relay::start().await;
    let (operator, (app, answer), pager) = (relay.operator(), app_answering(500).await, Receiver::accepting().await);
    operator
        .run(&format!("on-call create name=Pager kind=slack url={} alert_kinds:=[\"delivery_failed\"]", pager.url))
        .await;
    let (mut accounts, mut events) = (Vec::new(), Vec::new());
    for number in 0..12 {
        let plan = if number < 3 { "team" } else { "business" };
        let account = Account::create(&relay.node, json!({"name": format!("Shop-{number}"), "plan": plan})).await;
        account.destination_with(&app.url, json!({"retry_schedule": []})).await;
        events.push(account.endpoint().await.post(format!("ada@example.com {number}")).await.event("accepted"));
        accounts.push(account);
    }
    let calm = relay.account().await;
    calm.destination(&app).await;

    let pages: Vec<_> = pager.gets(12).await.iter().map(|request| text(&request.json()["text"]).to_owned()).collect();
    assert!(
        (0..12).all(|number| pages.iter().any(|page| page.starts_with(&format!("[Shop-{number}] Deliveries to")))),
        "{pages:?}"
    );
    let ids = sorted(accounts.iter().map(|account| account.id.clone()).collect());
    for list in ["alerts?open=true", "destinations?state=failing,down"] {
        let first = operator.read(&format!("/v1/admin/{list}&limit=5")).await;
        let rest = operator.read(&format!("/v1/admin/{list}&cursor={}", text(&first["next_cursor"]))).await;
        assert_eq!([&first["total"], &rest["total"]], [12, 12], "{list}");
        assert_eq!(
            each(&[&first, &rest].map(|page| page["data"].as_array().unwrap().clone()).concat(), "account_id"),
            ids
        );
    }
    assert_eq!(each(&operator.list("/v1/admin/destinations?state=healthy").await, "account_id"), [&*calm.id]);
    assert_says(&operator.shown("all-alerts list --limit 5").await, &["the first 5 of 12"]);
    let overview = operator.read("/v1/admin/overview").await;
    assert_eq!([&overview["troubled_accounts"], &overview["open_alerts"]], [12, 12]);

    answer(200);
    let preview = operator.run("replay --all-accounts --status failed --dry-run").await;
    assert_eq!(
        ([&preview["accounts"], &preview["matched"], &preview["processed"]].map(Value::as_i64), app.count()),
        ([13, 12, 0].map(Some), 12)
    );
    assert_eq!(operator.list(&format!("/v1/admin/job-groups/{}/jobs", text(&preview["id"]))).await.len(), 12);
    assert_says(
        &operator.shown("replay --plan team --status failed --reference INC-7").await,
        &["3 matched, 3 processed", "Shop-2"],
    );
    assert_eq!(sorted(app.gets(15).await[12..].iter().map(Received::id).collect()), sorted(events[..3].to_vec()));
    assert_eq!(operator.run("replay --all-accounts --status failed --reference INC-7").await["processed"], 9);
    assert_eq!(sorted(app.gets(24).await[12..].iter().map(Received::id).collect()), sorted(events.clone()));
    let entries = accounts[5].list("/v1/audit-log?action=replay").await;
    assert_eq!(each(&entries, "action"), ["replay.previewed", "replay.started"]);
    assert_eq!([&entries[0]["actor"]["kind"], &entries[0]["after"]["reference"]], ["operator", "INC-7"]);

    // A hold stops the erasure in its own account alone, and a deleted account can still come back.
    operator.patch(&accounts[0].admin_path(), json!({"legal_hold": true})).await.expect(200);
    operator.delete(&accounts[1].admin_path()).await.expect(204);
    let output = operator.command("erase --all-accounts --text ada@example.com").failure().await;
    assert_says(&output, &["11 matched, 11 processed", "1 of its jobs wait until a legal hold is lifted"]);
    operator.patch(&accounts[0].admin_path(), json!({"legal_hold": false})).await.expect(200);
    until("the last erasure", async || operator.list("/v1/admin/job-groups").await[0]["status"] == "done").await;
    assert_eq!(relay.db.count("events WHERE erased_at IS NULL").await, 0);
    assert_eq!(relay.db.tables_showing("ada@example.com").await, [""; 0]);
    let job = format!("/v1/jobs/{}", text(&calm.list("/v1/jobs").await[0]["id"]));
    assert_eq!(calm.read(&job).await["receipt"], Value::Null);
    assert_eq!(operator.list("/v1/admin/receipts").await.len(), 13);
}

#[tokio::test]
async fn work_across_accounts_refuses_what_would_leak_or_mislead_and_can_be_cancelled() {
    let relay = Relay::start_with(&["--roles", "ingest,api"]).await;
    let (operator, account, pager) = (relay.operator(), relay.account().await, Receiver::accepting().await);
    let endpoint = account.endpoint().await;
    let by_id = operator.post("/v1/admin/replays", json!({"select": {"endpoint_id": endpoint.id}})).await;
    assert_eq!(by_id.invalid_field(), "select.endpoint_id");
    assert_eq!(operator.post("/v1/admin/erasures", json!({"select": {}})).await.invalid_field(), "select");
    assert_eq!(operator.get("/v1/admin/destinations?state=broken").await.invalid_field(), "state");
    operator.post("/v1/admin/retries", json!({"account_ids": []})).await.expect(409);
    operator.post("/v1/admin/retries", json!({"plan": "none"})).await.expect(404);

    // The on-call channels' row is no account.
    operator.create("/v1/admin/alert-channels", json!({"name": "Pager", "kind": "webhook", "url": pager.url})).await;
    assert_eq!(operator.list("/v1/admin/accounts").await.len(), 1);
    assert_eq!(
        operator.read(&format!("/v1/admin/usage?month={}", &now()[..7])).await["data"].as_array().unwrap().len(),
        1
    );
    assert!(account.list("/v1/alert-channels").await.is_empty());
    operator.with("hookstead-account", NOBODY).get("/v1/alert-channels").await.expect(404);
    operator.delete(&format!("/v1/admin/accounts/{NOBODY}")).await.expect(404);
    operator.post("/v1/admin/retries", json!({"account_ids": [account.id, NOBODY]})).await.expect(404);
    operator.shown("on-call do test pager").await;
    assert_eq!(pager.requests()[0].json()["type"], "alert.test");

    // No node runs jobs here.
    let group = operator.post("/v1/admin/replays", json!({"select": {"q": "a secret"}})).await.expect(202);
    assert_eq!(operator.run(&format!("job-groups do cancel {}", text(&group["id"]))).await["status"], "cancelled");
    let job = account.list("/v1/jobs").await.remove(0);
    assert_eq!((&job["status"], &job["selection"]), (&json!("cancelled"), &json!({"texts_not_kept": 1})));
    assert_eq!(account.list("/v1/audit-log?action=job.cancelled").await[0]["target"], job["id"]);
}
