//! Only the test's own loopback listener is ever named here. The ranges are tested on the pure classifier.

use crate::support::*;

fn spellings(port: u16) -> [String; 6] {
    ["127.0.0.1", "[::1]", "127.1", "2130706433", "localhost", "[::ffff:127.0.0.1]"]
        .map(|host| format!("http://{host}:{port}/"))
}

#[tokio::test]
async fn loopback_is_refused_however_it_is_spelled() {
    let (db, app) = (Db::create().await, Receiver::accepting().await);
    let node = Launch::guarded_on(&db.url).start().await;
    let account = node.account().await;
    let unresolvable = format!("https://{}.invalid/", "a".repeat(64));
    let destination = account.destination_with(&unresolvable, json!({})).await;
    for url in spellings(app.port) {
        assert_eq!(account.post("/v1/destinations", json!({"name": "x", "url": url})).await.invalid_field(), "url");
        assert_eq!(account.patch(&destination.path, json!({"url": url})).await.invalid_field(), "url");
        let auth = json!({"auth": {"type": "oauth2", "token_url": url, "client_id": "a", "client_secret": "b"}});
        assert_eq!(account.patch(&destination.path, auth).await.invalid_field(), "auth.token_url");
        let channel = json!({"name": "x", "kind": "slack", "url": url});
        assert_eq!(account.post("/v1/alert-channels", channel).await.invalid_field(), "url");
    }
    assert_eq!((&account.list("/v1/destinations").await[0]["url"], app.connections()), (&json!(unresolvable), 0));
}

#[tokio::test]
async fn what_was_allowed_when_it_was_saved_is_judged_again_as_it_connects() {
    let (db, app, proxy) = (Db::create().await, Receiver::accepting().await, Receiver::accepting().await);
    let lenient = Launch::on(&db.url).flags(&["--roles", "api", "--allow-network", "::1"]).start().await;
    let strict = Launch::guarded_on(&db.url).env("http_proxy", &proxy.url).env("ALL_PROXY", &proxy.url).start().await;
    let account = lenient.account().await;
    for url in spellings(app.port) {
        let destination = account.destination_with(&url, json!({"retry_schedule": []})).await;
        let test = account.via(&strict).post(&format!("{}/test", destination.path), json!({})).await;
        assert_eq!(test.expect(200)["error"], "blocked_address", "{url}");
    }
    account.create("/v1/alert-channels", json!({"name": "x", "kind": "webhook", "url": spellings(app.port)[4]})).await;
    account.endpoint().await.via(&strict).publish().await;
    account.job("/v1/replays", json!({"select": {}})).await;
    account.drained().await;
    until("an alert to be refused", async || {
        account.list("/v1/alert-channels").await[0]["last_error"] == "blocked address"
    })
    .await;
    let deliveries = account.list("/v1/deliveries").await;
    assert_eq!(deliveries.iter().filter(|delivery| delivery["last_error"] == "blocked_address").count(), 12);
    assert_eq!((app.connections(), proxy.connections()), (0, 0));
}

#[tokio::test]
async fn a_name_whose_answer_changes_after_it_was_saved_is_refused() {
    let (db, app, hosts) = (Db::create().await, Receiver::accepting().await, tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&hosts, "127.0.0.2 app.test\n").unwrap();
    let launch = Launch::guarded_on(&db.url).flags(&["--allow-network", "127.0.0.2"]);
    let launch = launch.env("LD_PRELOAD", "libnss_wrapper.so").env("NSS_WRAPPER_HOSTS", hosts.path().to_str().unwrap());
    let node = launch.start().await;
    let account = node.account().await;
    account.destination_with(&format!("http://app.test:{}/", app.port), json!({"retry_schedule": []})).await;
    let endpoint = account.endpoint().await;
    let error_of_next =
        async || account.delivery_becomes(&endpoint.publish().await, "failed").await["last_error"].clone();
    assert_eq!(error_of_next().await, "connection_refused");

    // The file is read again only when its time differs, in whole seconds.
    std::fs::write(&hosts, "127.0.0.1 app.test\n").unwrap();
    hosts.as_file().set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1)).unwrap();
    assert_eq!((error_of_next().await, app.connections()), (json!("blocked_address"), 0));
}
