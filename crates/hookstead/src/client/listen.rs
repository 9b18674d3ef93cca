//! `hookstead listen` pulls events and posts them to a local app. What arrives while it is away waits for it.

use std::time::Duration;

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use domain::{DestinationId, DestinationUrl};
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};

use super::{
    api::{Api, is_worth_retrying},
    table::plain,
};
use crate::commands::send::local_client;

const APP_LIMIT: Duration = Duration::from_secs(25);
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);
const SHOWN_BYTES: usize = 200;

#[derive(clap::Args)]
pub struct Options {
    /// Your app's handler
    #[arg(long, value_name = "URL")]
    forward: DestinationUrl,

    /// The pull destination to use, which is created if it is not there. Give each developer their own
    #[arg(long, default_value = "hookstead listen")]
    name: String,

    /// Or a pull destination by its id
    #[arg(long, value_name = "ID", conflicts_with = "name")]
    destination: Option<DestinationId>,
}

pub(super) async fn run(api: &Api, options: Options) -> anyhow::Result<()> {
    let id = match options.destination {
        Some(id) => id.to_string(),
        None => find_or_create(api, options.name.trim()).await?,
    };
    eprintln!("Forwarding the events of {id} to {:?}", options.forward);
    let app = local_client()?;
    loop {
        match forward_next(api, &id, &app, &options.forward).await {
            Err(error) if is_worth_retrying(&error) => tokio::time::sleep(RECONNECT_PAUSE).await,
            result => result?,
        }
    }
}

async fn find_or_create(api: &Api, name: &str) -> anyhow::Result<String> {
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

/// One at a time, so that an app that is stopped in a debugger lets no other event's lease run out.
async fn forward_next(api: &Api, id: &str, app: &outbound::Client, url: &DestinationUrl) -> anyhow::Result<()> {
    let pulled = api.post(&format!("/v1/destinations/{id}/pull"), &json!({"max": 1, "wait": "25s"})).await?;
    let Some(event) = pulled["data"].get(0) else { return Ok(()) };
    let body = BASE64_STANDARD.decode(plain(&event["body_base64"])).context("the body is not base64")?;
    let answer = app.post(url, headers_of(event), body.into(), APP_LIMIT, SHOWN_BYTES).await;

    let failed = !answer.as_ref().is_ok_and(|answer| answer.status.is_success());
    let line = json!({
        "id": event["headers"]["webhook-id"],
        "type": event["headers"]["hookstead-event-type"],
        "status": answer.as_ref().ok().map(|answer| answer.status.as_u16()),
        "reply": answer.map_or_else(|failure| failure.to_string(), |answer| String::from_utf8_lossy(&answer.body).into_owned()),
    });
    api.print_line(&["id", "type", "status", "reply"], &line);
    let acknowledgement = json!({"receipts": [event["receipt"]], "failed": failed});
    api.post(&format!("/v1/destinations/{id}/ack"), &acknowledgement).await.map(drop)
}

fn headers_of(event: &Value) -> HeaderMap {
    let header = |(name, value): (&String, _)| {
        Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(plain(value)).ok()?))
    };
    event["headers"].as_object().into_iter().flatten().filter_map(header).collect()
}
