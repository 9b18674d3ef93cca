use super::{manual::Manual, *};

const APP_SECRET: &str = "whsec_YW4gYXBwJ3Mgb3duIGludmVudGVkIHNlY3JldA==";

#[tokio::test]
async fn secrets_are_rotated_and_watched_as_the_manual_says() {
    let (relay, mut manual) = (Relay::start().await, Manual::page("rotating-secrets.md"));
    let (account, app, moved) = (relay.account().await, Receiver::accepting().await, Receiver::accepting().await);
    let billing = account.destination_with(&app.url, json!({"name": "Billing"})).await;
    let old = account.endpoint_with(json!({"name": "GitHub"})).await;
    let (new, mut events) = (old.signing_with("the new secret"), Vec::new());
    let shown = async |field: &str| account.read(&old.path).await[field].take();
    let used = async |field: &str| {
        eventually(field, async || shown(field).await["last_used_at"].as_str().map(str::to_owned)).await
    };

    manual.next(&account, &[("NEW_SECRET", "the new secret")]).await;
    events.push(new.publish().await);
    app.gets_all(&events).await;
    let overlap = shown("old_secret").await;
    assert!(overlap["last_used_at"].is_null() && text(&overlap["expires_at"]) > now().as_str(), "{overlap}");
    events.push(old.publish().await);
    let last_used_at = used("old_secret").await;
    assert_eq!(last_used_at, account.read(&format!("/v1/events/{}", events[1])).await["received_at"]);
    assert_says(&manual.next(&account, &[]).await, &[&last_used_at]);
    account.post(&format!("{}/rotate-url", old.path), json!({})).await.expect(200);
    manual.next(&account, &[]).await;
    old.post("{}").await.expect(401);
    assert_eq!((shown("old_secret").await, shown("old_url").await["last_used_at"].take()), (Value::Null, Value::Null));

    manual.next(&account, &[]).await;
    events.push(new.publish().await);
    used("old_url").await;
    manual.next(&account, &[]).await;
    new.post("{}").await.expect(404);
    let mut new = new;
    new.url = text(&shown("url").await).to_owned();
    // A later overlap begins with no use.
    let next = account.post(&format!("{}/rotate-secret", old.path), json!({"secret": "a third"})).await.expect(200);
    assert_eq!((&next["old_secret"]["last_used_at"], &next["old_url"]), (&Value::Null, &Value::Null));
    app.gets_all(&events).await;

    let printed = manual.next(&account, &[]).await;
    let secret = printed.split_whitespace().find(|word| word.starts_with("whsec_")).unwrap();
    let passes_under = async || {
        app.gets_all(&[new.publish().await]).await;
        [&*billing.secret, secret].map(|secret| is_signed(app.requests().last().unwrap(), secret))
    };
    assert!(account.read(&billing.path).await["old_secret_expires_at"].is_string());
    assert_eq!(passes_under().await, [true, true]);
    manual.next(&account, &[]).await;
    assert_eq!(passes_under().await, [false, true]);

    manual.next(&account, &[("APP_URL", &moved.url), ("APP_SECRET", APP_SECRET)]).await;
    new.publish().await;
    assert!(is_signed(&moved.gets(1).await[0], APP_SECRET));
    assert_eq!(relay.db.tables_showing(&APP_SECRET[6..30]).await, [""; 0]);
    let rotation = format!("{}/rotate-secret", billing.path);
    assert_eq!(account.post(&rotation, json!({"secret": "whsec_c2hvcnQ="})).await.invalid_field(), "secret");
    assert_eq!(account.patch(&billing.path, json!({"secret": APP_SECRET})).await.invalid_field(), "secret");
    account.post(&rotation, json!({"secret": APP_SECRET, "overlap": "0s"})).await.expect(200);
    app.gets_all(&[new.publish().await]).await;
    assert!(is_signed(app.requests().last().unwrap(), APP_SECRET));
}
