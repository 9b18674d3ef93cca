use std::{collections::BTreeSet, time::Duration};

use anyhow::Context;
use domain::{Clock, EventId, Moment, Span, time_of};
use serde_json::{Value, json};

use super::{
    api::{Api, is_worth_retrying},
    bodies,
    lists::{Length, NO_MATCH, Pages, SCREENFUL},
    selection::{Selection, not_blank},
    table,
};
use crate::terminal::{remark, say};

pub(super) const COLUMNS: [&str; 5] = ["id", "received_at", "provider", "type", "provider_event_id"];
const TAIL_POLL: Duration = Duration::from_millis(500);
/// Events commit out of the order of their ids, by up to this.
const TAIL_OVERLAP: Span = Span::seconds(20);
/// The most events that one poll reads. With more in the overlap, a tail shows only the newest.
const MOST_IN_A_POLL: usize = 2000;

#[derive(clap::Subcommand)]
pub enum Action {
    /// Newest first
    List {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        length: Length,
    },
    /// One event, and why each destination did or did not get it
    Show { id: EventId },
    /// Its exact bytes, or in a terminal its text
    Body { id: EventId },
    /// Each time that it came again, and whether its body was the same
    Duplicates {
        id: EventId,
        #[command(flatten)]
        length: Length,
    },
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
    #[arg(long = "endpoint", value_name = "NAME_OR_ID", value_parser = not_blank)]
    endpoint_id: Option<String>,
    /// A type, or a pattern such as 'invoice.*'
    #[arg(long = "type", value_name = "TYPE", value_parser = not_blank)]
    r#type: Option<String>,
    #[arg(long, default_value_t = 50)]
    limit: usize,
}

pub(super) async fn run(api: &Api, action: Action) -> anyhow::Result<()> {
    match action {
        Action::List { selection, length } => {
            Pages::new(api, "/v1/events", api.resolve(json!(selection)).await?)
                .print(&COLUMNS, length, SCREENFUL)
                .await?
        }
        Action::Duplicates { id, length } => {
            let path = format!("/v1/events/{id}/duplicates");
            Pages::new(api, &path, json!({})).print(&["id", "received_at", "same_body"], length, SCREENFUL).await?
        }
        Action::Show { id } => {
            let mut event = api.get(&format!("/v1/events/{id}")).await?;
            let routing = api.get(&format!("/v1/events/{}/routing", table::plain(&event["id"]))).await?["data"].take();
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
            let event = api.get(&format!("/v1/events/{id}")).await?;
            bodies::print(api, &format!("/v1/events/{}", table::plain(&event["id"]))).await?;
        }
        Action::Tail { selection } => tail(api, selection).await?,
        Action::TryFilter(trial) => {
            let verdicts = api.post("/v1/filters/try", &api.resolve(json!(trial)).await?).await?;
            let verdicts = verdicts["data"].as_array().context("no verdicts")?;
            let passing = verdicts.iter().filter(|verdict| verdict["passes"] == true).count();
            remark(match verdicts.len() {
                0 => format!("{NO_MATCH} The filter was tried on no event."),
                tried => format!("It passes {passing} of the newest {tried} events."),
            });
            api.print_rows(&["event_id", "type", "passes"], verdicts);
        }
    }
    Ok(())
}

async fn tail(api: &Api, selection: Selection) -> anyhow::Result<()> {
    let (mut query, mut shown) = (api.resolve(json!(selection)).await?, BTreeSet::<EventId>::new());
    let start = match query["since"].as_str() {
        Some(since) => since.parse::<Moment>().context("--since")?.0,
        None => Clock::default().now(),
    };
    loop {
        let since = shown.last().map_or(start, |newest| start.max(time_of(newest.uuid()) - TAIL_OVERLAP));
        query["since"] = json!(Moment(since));
        shown = shown.split_off(&EventId::first_at(since));
        let mut pages = Pages::new(api, "/v1/events", query.clone());
        let events = match pages.take(MOST_IN_A_POLL).await {
            Err(error) if is_worth_retrying(&error) => Vec::new(),
            events => events?,
        };
        let id_of = |event: &Value| table::plain(&event["id"]).parse::<EventId>().ok();
        let oldest = events.last().and_then(id_of);
        if pages.has_more && oldest.is_some_and(|oldest| shown.last().is_none_or(|newest| *newest < oldest)) {
            remark("Some events are left out here, because there are too many. `events list` has them all.");
        }
        for event in events.iter().rev() {
            if id_of(event).is_some_and(|id| shown.insert(id)) {
                api.print_line(&COLUMNS, event);
            }
        }
        tokio::time::sleep(TAIL_POLL).await;
    }
}
