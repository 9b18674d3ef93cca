//! Listening by reading the event list. Nothing is created on the relay, so nothing is left there even after a kill.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant},
};

use anyhow::Context;
use delivery::Forwarder;
use domain::{Clock, EventId, Moment, RetrySchedule, Span, time_of};
use serde_json::json;

use super::app::{App, Message};
use crate::{
    client::{
        api::{Api, RECONNECT_PAUSE, Refusal, is_worth_retrying},
        table::plain,
    },
    terminal::remark,
};

const POLL: Duration = Duration::from_millis(500);
/// Events commit out of the order of their ids by up to this, so each poll reads this far back.
const OVERLAP: Span = Span::seconds(20);
const MOST_IN_A_POLL: usize = 10_000;

pub(super) async fn run(api: &Api, app: &App) -> anyhow::Result<()> {
    let forwarder = Forwarder::for_api_key(api.key())?;
    let mut feed = Feed::from_now(api).await?;
    eprintln!("Events are signed with {}", forwarder.secret.expose());
    eprintln!("Forwarding new events to {:?} until this is stopped. --stay keeps them while you are away.", app.url);

    // How many retries each event has used, in the order in which they are due.
    let (mut waiting, schedule) = (BTreeMap::<(Instant, EventId), usize>::new(), RetrySchedule::default());
    loop {
        let arrived = match feed.poll(api).await {
            Err(error) if is_worth_retrying(&error) => Vec::new(),
            arrived => arrived?,
        };
        let now = Instant::now();
        waiting.extend(arrived.into_iter().map(|id| ((now, id), 0)));
        while let Some(next) = waiting.first_entry().filter(|next| next.key().0 <= now) {
            let ((_, id), retries_used) = next.remove_entry();
            let again = match forward(api, app, &forwarder, id, retries_used).await {
                Ok(true) => None,
                Ok(false) => schedule.wait_after(retries_used).map(|wait| (wait.as_duration(), retries_used + 1)),
                Err(error) if is_worth_retrying(&error) => Some((RECONNECT_PAUSE, retries_used)),
                Err(error) if is_gone(&error) => {
                    remark(format!("{id} was not forwarded: {error}"));
                    None
                }
                Err(error) => return Err(error),
            };
            waiting.extend(again.map(|(wait, retries_used)| ((Instant::now() + wait, id), retries_used)));
        }
        tokio::time::sleep(POLL).await;
    }
}

/// Returns whether the app accepted the event.
async fn forward(
    api: &Api,
    app: &App,
    forwarder: &Forwarder,
    id: EventId,
    retries_used: usize,
) -> anyhow::Result<bool> {
    let Message { headers, body } = Message::read(&api.get(&format!("/v1/events/{id}/message")).await?)?;
    let headers = forwarder.sign(id, headers, &body, retries_used, Clock::default().now());
    Ok(app.forward(api, Message { headers, body }).await.is_success())
}

fn is_gone(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(|Refusal(problem)| matches!(problem.status, 404 | 410))
}

/// Returns each new event once. It uses the times in the events' ids, so it works even if this machine's clock is
/// wrong.
struct Feed {
    /// The events that the next poll will list again.
    seen: BTreeSet<EventId>,
}

impl Feed {
    async fn from_now(api: &Api) -> anyhow::Result<Self> {
        let mut feed = Self { seen: list(api, None, 1).await?.into_iter().collect() };
        feed.seen.extend(list(api, feed.since(), MOST_IN_A_POLL).await?);
        Ok(feed)
    }

    fn since(&self) -> Option<Moment> {
        self.seen.last().map(|newest| Moment(time_of(newest.uuid()) - OVERLAP))
    }

    async fn poll(&mut self, api: &Api) -> anyhow::Result<Vec<EventId>> {
        let mut listed = list(api, self.since(), MOST_IN_A_POLL).await?;
        listed.retain(|&id| self.seen.insert(id));
        if listed.len() == MOST_IN_A_POLL {
            remark(format!(
                "Only the newest {MOST_IN_A_POLL} of the events that came at once are forwarded. Use --stay."
            ));
        }
        if let Some(Moment(since)) = self.since() {
            self.seen = self.seen.split_off(&EventId::first_at(since));
        }
        Ok(listed)
    }
}

async fn list(api: &Api, since: Option<Moment>, most: usize) -> anyhow::Result<Vec<EventId>> {
    let events = api.list("/v1/events", json!({"since": since}), most).await?;
    events.iter().map(|event| plain(&event["id"]).parse().context("the answer is not a list of events")).collect()
}
