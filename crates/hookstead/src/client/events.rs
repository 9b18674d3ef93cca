use std::{
    collections::BTreeSet,
    io::{self, IsTerminal, Write},
    time::Duration,
};

use anyhow::Context;
use domain::{Clock, EventId, Moment, Span, time_of};
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    api::{Api, is_worth_retrying},
    selection::Selection,
    table,
};
use crate::terminal::say;

const COLUMNS: [&str; 5] = ["id", "received_at", "provider", "type", "provider_event_id"];
const TAIL_POLL: Duration = Duration::from_millis(500);
/// Events commit out of the order of their ids, by up to this.
const TAIL_OVERLAP: Span = Span::seconds(20);
/// Past this in the overlap, a tail shows only the newest.
const MOST_IN_A_POLL: usize = 2000;

#[derive(clap::Subcommand)]
pub enum Action {
    /// Newest first
    List {
        #[command(flatten)]
        selection: Selection,
        #[arg(long, default_value_t = 50)]
        limit: usize,
    },
    /// One event, and why each destination did or did not get it
    Show { id: EventId },
    /// Its exact bytes, or in a terminal its text
    Body { id: EventId },
    /// Print events as they arrive
    Tail {
        #[command(flatten)]
        selection: Selection,
    },
    /// Say which of the newest events a destination's filter would pass
    TryFilter(FilterTrial),
}

#[derive(clap::Args, serde::Serialize)]
pub struct FilterTrial {
    /// As JSON, such as '{"pointer": "/amount", "gte": 100}'
    #[arg(value_parser = <Value as std::str::FromStr>::from_str)]
    filter: Value,
    #[arg(long = "endpoint", value_name = "ID")]
    endpoint_id: Option<String>,
    /// The exact type
    #[arg(long = "type", value_name = "TYPE")]
    r#type: Option<String>,
    #[arg(long, default_value_t = 50)]
    limit: usize,
}

pub(super) async fn run(api: &Api, action: Action) -> anyhow::Result<()> {
    match action {
        Action::List { selection, limit } => {
            api.print_rows(&COLUMNS, &api.list("/v1/events", json!(selection), limit).await?)
        }
        Action::Show { id } => {
            let mut event = api.get(&format!("/v1/events/{id}")).await?;
            let routing = api.get(&format!("/v1/events/{id}/routing")).await?["data"].take();
            if api.prints_json() {
                event["routing"] = routing;
                table::print_json(&event);
            } else {
                api.print_one(&event);
                say("");
                api.print_rows(
                    &["destination_id", "destination_name", "statuses", "reason"],
                    routing.as_array().context("no routing")?,
                );
            }
        }
        Action::Body { id } => {
            let body = api.send(Method::GET, &format!("/v1/events/{id}/body"), &Value::Null).await?.bytes().await?;
            if io::stdout().is_terminal() {
                String::from_utf8_lossy(&body).lines().for_each(say)
            } else {
                io::stdout().write_all(&body)?
            }
        }
        Action::Tail { selection } => tail(api, selection).await?,
        Action::TryFilter(trial) => {
            let verdicts = api.post("/v1/filters/try", &json!(trial)).await?;
            api.print_rows(&["event_id", "type", "passes"], verdicts["data"].as_array().context("no verdicts")?);
        }
    }
    Ok(())
}

async fn tail(api: &Api, selection: Selection) -> anyhow::Result<()> {
    let start = match &selection.since {
        Some(since) => since.parse::<Moment>().context("--since")?.0,
        None => Clock::default().now(),
    };
    let (mut query, mut shown) = (json!(selection), BTreeSet::<EventId>::new());
    loop {
        let since = shown.last().map_or(start, |newest| start.max(time_of(newest.uuid()) - TAIL_OVERLAP));
        query["since"] = json!(Moment(since));
        shown = shown.split_off(&EventId::first_at(since));
        let events = match api.list("/v1/events", query.clone(), MOST_IN_A_POLL).await {
            Err(error) if is_worth_retrying(&error) => Vec::new(),
            events => events?,
        };
        for event in events.iter().rev() {
            if table::plain(&event["id"]).parse().is_ok_and(|id| shown.insert(id)) {
                api.print_line(&COLUMNS, event);
            }
        }
        tokio::time::sleep(TAIL_POLL).await;
    }
}
