//! Events that arrive when no destination listens to their endpoint.

use domain::Span;

use crate::support::*;

#[tokio::test]
async fn the_owner_hears_of_events_with_nowhere_to_go_and_delivers_them_in_one_step() {
    let (relay, clock) = Relay::with_clock(&[]).await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    let (endpoint, filtered) = (account.endpoint().await, account.endpoint().await);
    account.destination_with(&app.url, json!({"endpoint_ids": [filtered.id], "event_types": ["none"]})).await;
    filtered.publish().await;
    let mut early = endpoint.publish_many(3).await;
    until("all to be counted", async || account.alert("events_unrouted", true).await["count"] == 3).await;

    // An alert of another kind shows that the watcher has looked since the clock moved.
    clock.advance(Span::hours(1));
    filtered.signing_with("wrong").post("{}").await.expect(401);
    account.alert("rejections", true).await;
    let open = account.list("/v1/alerts?kind=events_unrouted&open=true").await;
    assert_eq!(open.iter().map(|alert| text(&alert["endpoint_id"])).collect::<Vec<_>>(), [&endpoint.id]);
    assert!(text(&open[0]["command"]).contains("replay --unrouted"));

    account.destination_with(&app.url, json!({"endpoint_ids": [endpoint.id]})).await;
    early.push(endpoint.publish().await);
    for _ in 0..2 {
        account.run("replay --unrouted").await;
    }
    account.drained().await;
    let mut got = app.ids();
    got.sort();
    early.sort();
    assert_eq!(got, early);
    account.alert("events_unrouted", false).await;
}
