//! No command gives a wrong answer that looks right.

use std::{fs, os::unix::fs::PermissionsExt};

use crate::support::*;

fn rows_of(output: &str, prefix: &str) -> usize {
    output.lines().filter(|line| line.starts_with(prefix)).count()
}

#[tokio::test]
async fn a_list_is_whole_or_says_that_there_is_more() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    for _ in 1..59 {
        relay.account().await;
    }
    let operator = relay.operator();
    assert_eq!(operator.run("accounts list").await.as_array().unwrap().len(), 59);
    assert_eq!(rows_of(&operator.shown("accounts list").await, "acct_"), 59);

    account.endpoint().await.publish_many(260).await;
    assert_eq!(account.run("events list").await.as_array().unwrap().len(), 260);
    for (flags, rows, has_more) in
        [("", 50, true), (" --limit 255", 255, true), (" --limit 260", 260, false), (" --all", 260, false)]
    {
        let output = account.shown(&format!("events list{flags}")).await;
        assert_eq!((rows_of(&output, "msg_"), output.contains("There are more")), (rows, has_more), "{flags}");
    }
    assert!(operator.shown("accounts list --limit 5 --json").await.contains("There are more"));
}

#[tokio::test]
async fn a_filter_that_would_be_ignored_or_that_matches_nothing_is_pointed_out() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    account.endpoint().await.publish().await;
    for (line, complaint) in [
        ("deliveries list status=failed status=expired", "`status` is given twice"),
        ("deliveries list status=", "`status` is empty"),
        ("deliveries list limit=500", "--limit"),
        ("export --endpoint=", "--endpoint"),
        ("endpoints show .", "no endpoint has the name or id"),
    ] {
        let output = account.command(line).failure().await;
        assert!(output.contains(complaint), "{line}: {output}");
    }
    for command in
        ["events list", "replay", "cancel", "erase", "export", r#"events try-filter {"pointer":"/a","gte":1}"#]
    {
        let output = account.shown(&format!("{command} --type invoce.*")).await;
        assert!(output.contains("Nothing matches"), "{command}: {output}");
    }
}

#[tokio::test]
async fn a_redirect_does_not_turn_a_change_into_a_read() {
    let proxy = Receiver::behaving(|_, _| Answer::With(301, "location: /moved".into())).await;
    let output = Client::new(&proxy.url).bearing("key").command("endpoints create name=In").failure().await;
    assert!(output.contains("redirects to /moved"), "{output}");
}

#[tokio::test]
async fn a_test_event_that_fails_exits_non_zero() {
    let relay = Relay::start().await;
    let (account, app) = (relay.account().await, Receiver::answering(&[500, 200]).await);
    let line = format!("destinations do test {}", account.destination(&app).await.id);
    assert!(account.command(&line).failure().await.contains("answered 500"));
    assert_eq!(account.run(&line).await["response_status"], 200);

    let closing = Receiver::behaving(|_, _| Answer::Close).await;
    let line = format!("destinations do test {} --json", account.destination(&closing).await.id);
    assert!(account.command(&line).failure().await.contains("the test failed"));
}

#[tokio::test]
async fn a_test_alert_that_fails_exits_non_zero() {
    let relay = Relay::start().await;
    let (account, chat) = (relay.account().await, Receiver::answering(&[500, 200]).await);
    let channel = account.create("/v1/alert-channels", json!({"name": "Ops", "kind": "slack", "url": chat.url})).await;
    let line = format!("alert-channels do test {}", text(&channel["id"]));
    assert!(account.command(&line).failure().await.contains("500"));
    account.shown(&line).await;
    assert_eq!(chat.count(), 2);
}

#[tokio::test]
async fn an_export_is_private_and_replaces_a_file_only_when_asked() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let event = account.endpoint().await.publish().await;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("events.jsonl");
    let line = format!("export --output {}", file.display());
    let is_a_private_export = || {
        fs::metadata(&file).unwrap().permissions().mode() & 0o777 == 0o600
            && fs::read_to_string(&file).unwrap().contains(&event)
    };
    account.shown(&line).await;
    assert!(is_a_private_export());

    fs::write(&file, "last month").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
    assert!(account.command(&line).failure().await.contains("--force"));
    let cut_off = Receiver::behaving(|_, _| Answer::Close).await;
    account.at(&cut_off.url).command(&format!("{line} --force")).failure().await;
    assert_eq!(fs::read_to_string(&file).unwrap(), "last month");

    account.shown(&format!("{line} --force")).await;
    assert!(is_a_private_export());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[tokio::test]
async fn retrying_rejections_says_how_many_still_fail() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let endpoint = account.endpoint().await;
    for secret in ["earlier", "earlier", "later"] {
        endpoint.signing_with(secret).post("{}").await.expect(401);
    }
    let line = format!("retry-rejections {}", endpoint.id);
    assert!(account.command(&line).failure().await.contains("3 of 3 still fail"));
    assert!(account.command(&format!("{line} --secret earlier")).failure().await.contains("1 of 3 still fail"));
    assert_eq!(account.run(&format!("{line} --secret later")).await["processed"], 1);
    endpoint.publish().await;
    assert_eq!(account.list("/v1/events").await.len(), 4);
}

#[tokio::test]
async fn a_kept_duplicate_is_listed_shown_released_and_deleted() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let endpoint = account.endpoint().await;
    let event = endpoint.try_post_as("1", "push", "first").await.unwrap().event("accepted");
    for body in ["first", "second", "third"] {
        endpoint.try_post_as("1", "push", body).await.unwrap().event("duplicate");
    }
    let repeats = account.run(&format!("events duplicates {event}")).await;
    let same_bodies: Vec<_> = repeats.as_array().unwrap().iter().map(|it| it["same_body"].clone()).collect();
    assert_eq!(same_bodies, [false, false, true]);

    let kept = account.run(&format!("duplicates list endpoint_id={}", endpoint.id)).await;
    let (third, second) = (text(&kept[0]["id"]), text(&kept[1]["id"]));
    assert_eq!(account.shown(&format!("duplicates body {second}")).await, "second");
    let released = account.run(&format!("duplicates do release {second}")).await;
    assert_eq!(account.run(&format!("duplicates show {second}")).await["released_as"], released["event_id"]);
    account.shown(&format!("duplicates delete {third}")).await;
    account.command(&format!("duplicates body {third}")).failure().await;
}
