//! `hookstead trace` prints all that is known of where an event went, in a form to paste into a ticket.

use anyhow::bail;
use domain::EventId;
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    api::{Api, Refusal},
    selection::not_blank,
    table::plain,
};
use crate::terminal::say;

const MOST_BODY_LINES: usize = 200;

#[derive(clap::Args)]
pub struct Options {
    /// The event's id, any webhook-id that an app got it under, or the provider's id for it
    #[arg(value_parser = not_blank)]
    id: String,
}

pub(super) async fn run(api: &Api, Options { id }: Options) -> anyhow::Result<()> {
    let mut trace = api.get(&format!("/v1/events/{}/trace", event_id(api, &id).await?)).await?;
    trace["body"] = match api.send(Method::GET, &format!("/v1/events/{}/body", plain(&trace["id"])), &Value::Null).await
    {
        Ok(body) => json!(String::from_utf8(body.bytes().await?.into()).ok()),
        Err(error) if error.downcast_ref().is_some_and(|Refusal(problem)| problem.status == 410) => Value::Null,
        Err(error) => return Err(error),
    };
    if api.prints_json() {
        api.print_one(&trace)
    } else {
        print(api, &trace)
    }
    Ok(())
}

/// A sender that follows Standard Webhooks can have ids of the same form as ours, so its ids are looked up first.
async fn event_id(api: &Api, typed: &str) -> anyhow::Result<String> {
    let events = api.list("/v1/events", json!({"provider_event_id": typed.trim()}), 10).await?;
    let ids: Vec<_> = events.iter().map(|event| plain(&event["id"])).collect();
    match (&ids[..], typed.parse::<EventId>()) {
        ([id], _) => Ok(id.clone()),
        ([], Ok(id)) => Ok(id.to_string()),
        ([], Err(_)) => bail!("no event has the id {typed:?}. It may have expired"),
        _ => bail!("several events have this provider's id: {}", ids.join(", ")),
    }
}

fn print(api: &Api, trace: &Value) {
    let list = |field: &str| trace[field].as_array().map_or(&[][..], Vec::as_slice);
    for field in ["id", "provider", "type", "provider_event_id", "received_at", "erased_at", "body_bytes"] {
        if !trace[field].is_null() {
            say(format!("{field:19}{}", plain(&trace[field])));
        }
    }
    say("");
    print_text("| ", &trace["body"]);
    say("");
    if list("deliveries").is_empty() {
        say(format!("It went nowhere. `hookstead events show {}` says why.", plain(&trace["id"])));
        return;
    }
    api.print_rows(
        &["id", "destination_id", "webhook_id", "status", "reason", "attempts", "next_attempt_at"],
        list("deliveries"),
    );
    list("attempts").iter().for_each(print_attempt);
}

fn print_attempt(attempt: &Value) {
    let text = |field: &str| Some(&attempt[field]).filter(|value| !value.is_null()).map(plain);
    let print_headers = |mark: &str, field: &str| {
        attempt[field]
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(name, it)| say(format!("{mark} {name}: {}", plain(it))));
    };
    let [number, delivery, trigger, at, took] =
        ["number", "delivery_id", "trigger", "started_at", "duration_ms"].map(|field| plain(&attempt[field]));
    let destination = text("destination_name").or(text("destination_id")).unwrap_or_default();
    say("");
    say(format!("Attempt {number} of {delivery} to {destination:?} ({trigger}), at {at}, {took} ms"));
    text("url").inspect(|url| say(format!("> {} {url}", text("method").unwrap_or("to".to_owned()))));
    print_headers(">", "request_headers");
    text("body_sha256")
        .inspect(|hash| say(format!("> The script changed the body. What was sent has the SHA-256 {hash}")));
    text("response_status").inspect(|status| say(format!("< {status}")));
    print_headers("<", "response_headers");
    print_text("< ", &attempt["response_body"]);
    text("error_detail").inspect(|error| say(format!("! {error}")));
}

fn print_text(mark: &str, text: &Value) {
    let mut lines = text.as_str().unwrap_or_default().lines();
    lines.by_ref().take(MOST_BODY_LINES).for_each(|line| say(format!("{mark}{line}")));
    if let more @ 1.. = lines.count() {
        say(format!("{mark}({more} more lines, which --json has)"));
    }
}
