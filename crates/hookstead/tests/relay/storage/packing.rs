use domain::Span;

use super::*;
use crate::retention::swept;

#[tokio::test]
async fn packed_bodies_take_less_and_work_as_fresh_ones_do() {
    let relay = Relay::start().await;
    let (account, other) = (relay.account().await, relay.account().await);
    let (endpoint, others_endpoint) = (account.endpoint().await, other.endpoint().await);
    let (mut sent, others) = tokio::join!(send_orders(&endpoint, 0..300), send_orders(&others_endpoint, 0..5));
    let fresh = storage(&account).await;
    let body_bytes: usize = sent.values().map(String::len).sum();
    assert_eq!(json!([fresh["body_bytes"], fresh["unpacked_events"]]), json!([body_bytes, 300]));

    // The blocks' sizes depend on which bodies are due at the packer's first pass.
    let young = "events WHERE received_at > now() - interval '1s'";
    until("every body to be due", async || relay.db.count(young).await == 0).await;
    let _packer = Launch::on(&relay.db.url).flags(PACK_SOON).start().await;
    tokio::join!(packed(&account), packed(&other));
    assert_eq!(relay.db.texts("SELECT events::text FROM blocks ORDER BY blocks.events").await, ["5", "44", "256"]);
    let now = storage(&account).await;
    assert_eq!(now["body_bytes"], body_bytes);
    assert!(now["stored_bytes"].as_u64().unwrap() * 10 < fresh["stored_bytes"].as_u64().unwrap(), "{fresh} {now}");
    assert_eq!(relay.operator().read(&account.admin_path()).await["storage"], now);
    assert!(relay.operator().shown("accounts list").await.contains("STORED"));
    assert_everything_works(&account, &sent).await;
    let found = account.list("/v1/events?q=5@example.com").await;
    let in_both_blocks = sent.iter().rev().filter(|(_, body)| body.contains("5@")).map(|(id, _)| id);
    assert_eq!(found.iter().map(|event| text(&event["id"])).collect::<Vec<_>>(), in_both_blocks.collect::<Vec<_>>());
    let (first, its_body) = sent.first_key_value().unwrap();
    assert_eq!(&endpoint.try_post_as("order-0", "order", its_body).await.unwrap().event("duplicate"), first);

    erase_customer(&account, &mut sent, 4).await;
    assert_eq!(relay.db.tables_holding("customer-4@").await, ["blocks"], "the other account's stays");
    erase_customer(&other, &mut others.clone(), 4).await;
    assert_eq!(relay.db.tables_holding("customer-4@").await, [""; 0]);
    assert_eq!(account.list("/v1/events?provider_event_id=order-4").await[0]["provider_event_id"], "order-4");
    assert_eq!(relay.db.tables_showing("order-4").await, [""; 0]);
    assert_reads_back(&account, &sent).await;
    assert_eq!(storage(&account).await["body_bytes"], sent.values().map(String::len).sum::<usize>());
}

#[tokio::test]
async fn a_quiet_accounts_bodies_share_a_block_and_leave_it_when_they_expire_unless_they_are_held() {
    let (relay, clock) = Relay::with_clock(&["--retention-interval=20ms"]).await;
    let account = relay.account_with(json!({"event_retention": "100d", "dedup_retention": "100d"})).await;
    let (endpoint, mut days) = (account.endpoint().await, Vec::new());
    for (number, hours) in [(0, 12), (1, 36), (2, 2)] {
        days.push(send_orders(&endpoint, number..number + 1).await);
        clock.advance(Span::hours(hours));
        packed(&account).await;
    }
    // A block spans a hundredth of the window at most.
    assert_eq!(relay.db.texts("SELECT events::text FROM blocks ORDER BY last_id").await, ["2", "1"]);

    let hold =
        async |held| relay.operator().patch(&account.admin_path(), json!({"legal_hold": held})).await.expect(200);
    hold(true).await;
    clock.advance(Span::days(99));
    swept(&relay.db).await;
    for sent in &days {
        assert_reads_back(&account, sent).await;
    }
    hold(false).await;
    until("the first block to go", async || relay.db.tables_holding("customer-1@").await.is_empty()).await;
    assert_eq!(relay.db.tables_holding("customer-0@").await, [""; 0]);
    assert_reads_back(&account, &days[2]).await;

    clock.advance(Span::days(2));
    until("the last block to go", async || relay.db.count("blocks").await == 0).await;
    let left = storage(&account).await;
    assert_eq!(json!([left["body_bytes"], left["stored_bytes"], left["unpacked_events"]]), json!([0, 0, 0]));
}

#[tokio::test]
async fn an_event_that_commits_late_joins_the_block_of_its_time() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let sent = send_orders(&account.endpoint().await, 0..5).await;
    // This is what the packer sees of an event that is still in a spool, or in an open transaction.
    let middle = format!("id = '{}'", &sent.keys().nth(2).unwrap()[4..]);
    let set_aside = format!("CREATE TABLE late AS SELECT * FROM fresh_bodies WHERE {middle}");
    relay.db.execute(&format!("{set_aside}; DELETE FROM fresh_bodies WHERE {middle}")).await;
    let _packer = Launch::on(&relay.db.url).flags(PACK_SOON).start().await;
    until("the others to be packed", async || relay.db.count("fresh_bodies").await == 0).await;

    relay.db.execute("INSERT INTO fresh_bodies TABLE late").await;
    assert_reads_back(&account, &sent).await;
    packed(&account).await;
    assert_eq!(relay.db.texts("SELECT events::text FROM blocks").await, ["5"]);
    assert_reads_back(&account, &sent).await;
}

#[tokio::test]
async fn a_damaged_block_harms_only_its_own_events_and_says_so() {
    for part in ["bodies", "heads"] {
        let (relay, clock) = Relay::with_clock(&["--retention-interval=20ms"]).await;
        let account = relay.account().await;
        let (app, endpoint) = (Receiver::accepting().await, account.endpoint().await);
        let destination = account.destination_with(&app.url, json!({"paused": true})).await;
        // A node has the bodies that it has just stored in memory, so these go through one that does not deliver.
        let reader = Launch::on(&relay.db.url).flags(&["--roles=ingest,api"]).start().await;
        let lost = send_orders(&endpoint.via(&reader), 0..2).await;
        clock.advance(Span::days(1));
        packed(&account).await;
        relay.db.execute(&format!("UPDATE blocks SET {part} = set_byte({part}, 9, get_byte({part}, 9) # 1)")).await;
        let whole = send_orders(&endpoint, 2..5).await;
        clock.advance(Span::hours(2));
        packed(&account).await;

        for event in lost.keys() {
            assert_eq!(body(&account.via(&reader), event).await.expect(410)["code"], "event_unreadable");
        }
        reader.prints("a block is damaged").await;
        assert!(!reader.operator().get("/metrics").await.text().contains("hookstead_damaged_reads_total 0"));
        assert_reads_back(&account, &whole).await;
        assert_eq!(account.list("/v1/events").await.len(), 5);
        assert_eq!(account.get("/v1/export").await.text().matches(r#""unreadable":true"#).count(), 2);

        account.patch(&destination.path, json!({"paused": false})).await.expect(200);
        app.gets_all(&Vec::from_iter(whole.into_keys())).await;
        for event in lost.keys() {
            assert_eq!(account.delivery_becomes(event, "failed").await["reason"], "event_unreadable");
        }
        let erasure = account.job("/v1/erasures", json!({"select": {"q": "customer-0@example.com"}})).await;
        assert_eq!(erasure["undecodable"], 2);
    }
}

#[tokio::test]
async fn an_erasure_also_removes_an_expired_body_that_waits_in_its_block() {
    let (relay, clock) = Relay::with_clock(&["--retention-interval=20ms"]).await;
    let account = relay.account_with(json!({"event_retention": "100d"})).await;
    let endpoint = account.endpoint().await;
    for number in 0..2 {
        send_orders(&endpoint, number..number + 1).await;
        clock.advance(Span::hours(12));
        packed(&account).await;
    }
    clock.advance(Span::hours(99 * 24 + 6));
    until("the first event to be swept", async || relay.db.count("events").await == 1).await;
    assert_eq!(relay.db.tables_holding("customer-0@").await, ["blocks"]);
    account.job("/v1/erasures", json!({"select": {"q": "customer-0@example.com"}})).await;
    assert_eq!(relay.db.tables_holding("customer-0@").await, [""; 0]);
}
