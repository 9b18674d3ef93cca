use super::{manual::Manual, *};

#[tokio::test]
async fn a_month_is_billed_as_the_manual_says() {
    let flags = ["--retention-interval=50ms", "--retention-grace=0s"];
    let (relay, mut manual) = (Relay::start_with(&flags).await, Manual::page("billing.md"));
    let (operator, app, month) = (relay.operator(), Receiver::accepting().await, now()[..7].to_owned());
    let created = manual.next(&operator, &[]).await;
    let printed = |field: &str| created.lines().find_map(|line| line.strip_prefix(field)).unwrap().trim();
    let (id, key) = (printed("id "), relay.node.visitor().bearing(printed("api_key ")));
    let onboard =
        |name: &'static str| operator.post("/v1/admin/accounts", json!({"name": name, "external_id": " cus_1042"}));
    let repeat = onboard("Acme").await.expect(409);
    assert!(repeat["code"] == "external_id_taken" && text(&repeat["detail"]).contains(id), "{repeat}");
    let found = operator.list("/v1/admin/accounts?external_id=cus_1042").await;
    assert_eq!((found.len(), &found[0]["metadata"]), (1, &json!({"region": "eu"})));
    let racing =
        join_all((0..8).map(|_| operator.post("/v1/admin/accounts", json!({"name": "=Idle", "external_id": "cus_7"}))))
            .await;
    assert_eq!(
        sorted(racing.iter().map(|reply| reply.status.to_string()).collect()).join(" "),
        "201 409 409 409 409 409 409 409"
    );

    key.create("/v1/destinations", json!({"name": "App", "url": app.url})).await;
    let publish = async |times| {
        for _ in 0..times {
            assert!(key.post("/v1/events", json!({"type": "a", "data": 1})).await.status < 300);
        }
        until("their attempts", async || key.list("/v1/deliveries?status=pending").await.is_empty()).await;
    };
    publish(3).await;
    manual.next(&operator, &[]).await;
    publish(2).await;
    assert_eq!(key.run("replay --all").await["processed"], 5);
    publish(0).await;
    assert_eq!(app.count(), 10);

    manual.next(&operator, &[("MONTH", &month)]).await;
    let csv = manual.file("usage.csv");
    let table: Vec<Vec<_>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let columns =
        ["account_name", "external_id", "plan", "events", "first_deliveries", "replays", "deliveries", "attempts"];
    let places = columns.map(|column| table[0].iter().position(|name| *name == column).unwrap());
    let rows: Vec<_> =
        table[1..].iter().map(|row| places.map(|place| row[place].trim_matches('"')).join(" ")).collect();
    assert_eq!(
        rows,
        ["Acme cus_1042 starter 3 3 0 3 3", "Acme cus_1042 team 2 2 5 7 7", "'=Idle cus_7 business 0 0 0 0 0"]
    );
    assert_says(&manual.next(&key, &[("MONTH", &month)]).await, &["starter", "team"]);
    operator.shown("accounts update Acme metadata.note=marker").await;
    for path in ["/v1/account".to_owned(), "/v1/audit-log".to_owned(), format!("/v1/usage?month={month}")] {
        let seen = key.get(&path).await.text();
        assert!(!seen.contains("cus_1042") && !seen.contains("marker"), "{seen}");
    }

    // The last bill outlasts the account, and its external id is free again.
    let bill = async || {
        operator.read(&format!("/v1/admin/usage?month={month}&account_id={id}")).await["data"]
            .as_array()
            .unwrap()
            .clone()
    };
    let without_time = |mut rows: Vec<Value>| {
        rows.iter_mut().map(|row| (row["seconds_on_plan"].take().is_i64(), row.take())).collect::<Vec<_>>()
    };
    let before = bill().await;
    operator.shown("accounts delete cus_1042").await;
    until("the purge", async || relay.db.count("purged_accounts").await == 1).await;
    assert_eq!(without_time(bill().await), without_time(before));
    onboard("Acme again").await.expect(201);
    assert_eq!(operator.read("/v1/admin/usage?month=2020-01").await["data"], json!([]));
    // Release 0.1.0 keeps nothing of a purged account but its usage.
    relay.db.execute("DELETE FROM purged_accounts; DELETE FROM plan_changes").await;
    assert_eq!(each(&bill().await, "plan"), ["unknown"]);
    assert_eq!(operator.get("/v1/admin/usage?month=2020-01&since=2020-01-01").await.invalid_field(), "month");
}
