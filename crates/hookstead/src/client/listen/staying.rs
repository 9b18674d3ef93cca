//! Listening through a pull destination, where events wait while the command is not running.

use serde_json::json;

use super::app::{App, Message};
use crate::client::{
    api::{Api, RECONNECT_PAUSE, is_worth_retrying},
    table::plain,
};

pub(super) async fn find_or_create(api: &Api, name: &str) -> anyhow::Result<String> {
    let existing = api.list("/v1/destinations", json!({}), usize::MAX).await?;
    if let Some(found) = existing.iter().find(|it| it["kind"] == "pull" && it["name"] == name) {
        return Ok(plain(&found["id"]));
    }
    // A laptop sleeps for nights on end, which is no cause for an alert.
    let created =
        api.post("/v1/destinations", &json!({"name": name, "kind": "pull", "backlog_alert_after": null})).await?;
    eprintln!("Created a pull destination. Its events are signed with {}", plain(&created["secret"]));
    Ok(plain(&created["id"]))
}

pub(super) async fn run(api: &Api, app: &App, id: &str) -> anyhow::Result<()> {
    eprintln!("Forwarding the events of {id} to {:?}", app.url);
    eprintln!("They wait for you while this is stopped. To end that, run: hookstead destinations delete {id}");
    loop {
        match forward_next(api, app, id).await {
            Err(error) if is_worth_retrying(&error) => tokio::time::sleep(RECONNECT_PAUSE).await,
            result => result?,
        }
    }
}

/// One at a time, so that an app that is stopped in a debugger lets no other event's lease run out.
async fn forward_next(api: &Api, app: &App, id: &str) -> anyhow::Result<()> {
    let pulled = api.post(&format!("/v1/destinations/{id}/pull"), &json!({"max": 1, "wait": "25s"})).await?;
    let Some(event) = pulled["data"].get(0) else { return Ok(()) };
    let reply = app.forward(api, Message::read(event)?).await;
    let acknowledgement = json!({"receipts": [event["receipt"]], "failed": !reply.is_success(), "response": reply});
    api.post(&format!("/v1/destinations/{id}/ack"), &acknowledgement).await.map(drop)
}
