use std::fs;

use super::{manual::Manual, *};

#[tokio::test]
async fn a_bad_deploy_and_a_short_outage_are_mended_as_the_manual_says() {
    let (relay, mut manual) = (Relay::start().await, Manual::page("bad-deploy.md"));
    let (account, (app, answer), bystander) =
        (relay.account().await, app_answering(200).await, Receiver::accepting().await);
    let billing =
        account.destination_with(&app.url, json!({"name": "Billing", "retry_schedule": ["1h"], "breaker": null})).await;
    account.destination(&bystander).await;
    let endpoint = account.endpoint().await;
    endpoint.publish_many(3).await;
    account.drained().await;

    // Four events arrive before the deploy and reach the app only after it.
    account.patch(&billing.path, json!({"paused": true})).await.expect(200);
    let mut dropped = endpoint.publish_many(4).await;
    let deployed_at = now();
    account.patch(&billing.path, json!({"paused": false})).await.expect(200);
    dropped.extend(endpoint.publish_many(8).await);
    account.drained().await;
    answer(500);
    let refused = endpoint.publish().await;
    until("its attempt", async || account.list("/v1/deliveries?response_status=500").await.len() == 1).await;
    let fixed_at = now();
    answer(200);
    let later = endpoint.publish().await;
    app.gets_all(&[later]).await;
    let (times, before) = ([("DEPLOYED_AT", &*deployed_at), ("FIXED_AT", &*fixed_at)], app.count());

    let preview = manual.next(&account, &times).await;
    assert_says(&preview, &["12 matched, 0 processed"]);
    assert_eq!(preview.lines().filter(|line| dropped.iter().any(|id| line.starts_with(id))).count(), 10, "{preview}");
    assert_eq!(app.count(), before);

    manual.next(&account, &times).await;
    let again = app.gets(before + 12).await.split_off(before);
    let mut events = Vec::new();
    for request in &again {
        assert!(!dropped.contains(&request.id()));
        events.push(account.read(&format!("/v1/events/{}", request.id())).await);
    }
    assert_eq!(each(&events, "id"), sorted(dropped.clone()));

    let job = account.list("/v1/jobs").await.remove(0);
    let selection = json!({"attempted_since": deployed_at, "attempted_until": fixed_at, "response_status": "2xx",
        "destination_id": billing.id, "new_id": true, "rate": 50});
    let entry = account.list("/v1/audit-log?action=replay.started").await.remove(0);
    for record in [&job, &entry["after"]] {
        assert_eq!((&record["selection"], &record["reference"]), (&selection, &json!("INC-1234")));
    }
    assert_eq!(job["started_by_name"], entry["actor"]["name"]);
    let listed = manual.next(&account, &[("JOB", text(&job["id"]))]).await;
    assert_eq!(listed.lines().filter(|line| line.starts_with("dlv_")).count(), 12, "{listed}");

    // The app's log has an event's own id, and one that the replay made.
    let other = dropped.iter().find(|id| **id != events[0]["id"]).unwrap();
    fs::write(manual.folder.path().join("app.log"), format!("lost {other}\r\nlost {} too\n", again[0].id())).unwrap();
    manual.next(&account, &[]).await;
    let by_id = app.gets(before + 14).await.split_off(before + 12).iter().map(Received::id).collect();
    assert_eq!(sorted(by_id), sorted(vec![other.clone(), text(&events[0]["id"]).to_owned()]));

    // While the app still fails, retrying by hand uses up nothing of the schedule's only retry.
    answer(500);
    for attempts in [2, 3] {
        assert_eq!(account.job(&format!("{}/retry", billing.path), json!({})).await["processed"], 1);
        let path = format!("/v1/deliveries?event_id={refused}&status=pending");
        until("the retry", async || account.list(&path).await[0]["attempts"] == attempts).await;
    }
    let operator = relay.operator();
    answer(200);
    manual.next(&account, &[]).await;
    account.drained().await;
    assert_eq!((app.ids().last(), app.count(), bystander.count()), (Some(&refused), before + 17, 17));

    answer(501);
    let waiting = endpoint.publish().await;
    until("it to be failing", async || operator.read("/v1/admin/destinations?state=failing").await["total"] == 1).await;
    until("its attempt", async || account.list("/v1/deliveries?response_status=501").await.len() == 1).await;
    assert_says(&manual.next(&operator, &[]).await, &["Acme", "Billing", "failing"]);
    answer(200);
    assert_says(&manual.next(&operator, &[]).await, &["1 matched, 0 processed", "1 matched, 1 processed"]);
    account.drained().await;
    assert_eq!(app.ids().iter().filter(|id| **id == waiting).count(), 2);
}

#[tokio::test]
async fn a_replay_with_a_rate_spaces_its_deliveries_and_can_be_taken_back() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let pulled = account.destination_with("", json!({"kind": "pull", "url": null})).await;
    let endpoint = account.endpoint().await;
    let events = endpoint.publish_many(9).await;
    account.job("/v1/cancellations", json!({"select": {}})).await;

    let job = account.job("/v1/replays", json!({"select": {}, "rate": 3})).await;
    let sent = account.list(&format!("/v1/deliveries?job_id={}&destination_id={}", text(&job["id"]), pulled.id)).await;
    assert_eq!(each(&sent, "event_id"), sorted(events));
    let mut due: Vec<domain::Timestamp> = sent.iter().map(|it| text(&it["next_attempt_at"]).parse().unwrap()).collect();
    due.sort();
    assert!(due.windows(2).all(|pair| (pair[1] - pair[0]).num_milliseconds() >= 333), "{due:?}");

    let unrelated = endpoint.publish().await;
    assert_eq!(account.run(&format!("cancel --job {}", text(&job["id"]))).await["processed"], 9);
    assert_eq!(each(&account.list("/v1/deliveries?status=pending").await, "event_id"), [unrelated]);
}
