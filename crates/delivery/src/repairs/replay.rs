//! Sends stored events again. A step first plans where each event goes, which is all that a dry run does.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use bodies::{Bodies, Payload};
use domain::{AccountScope, DeliveryId, DestinationId, EventId, Rate, Span, Timestamp};
use jobs::{JobKind, Progress, Runner, Step, Task, nodes::Feature};
use routing::Snapshot;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use store::{
    deliveries::{self, Latest, Reason, Status},
    lanes,
    payloads::{self, Stored},
    queue::{Resend, Trigger},
    selection::{Selection, Walk},
};
use tenant_config::Installation;

use super::resending::Plan;
use crate::LaneState;

/// A delivery that has been pending for longer than this is in a backlog, and not merely under way.
const BACKLOG_AGE: Span = Span::seconds(5);
/// An account's filters can be slow, and the step's transaction must not sit idle for long.
const MOST_ROUTING_TIME: Duration = Duration::from_secs(1);
/// Under a rate, a step queues the events of this much time, each due at its own moment. The next step is due halfway
/// through, so that the pace has no gaps, and a cancel leaves little behind.
const QUEUED_AHEAD: Duration = Duration::from_secs(2);

#[derive(Clone, Serialize, Deserialize)]
pub struct Replay {
    pub select: Selection,
    pub destination_id: Option<DestinationId>,
    pub new_id: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate: Option<Rate>,
    pub dry_run: bool,
}

impl Task for Replay {
    const KIND: JobKind = JobKind::Replay;

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    fn feature(&self) -> Option<Feature> {
        self.select.feature().or(self.rate.map(|_| Feature::since_0_2("A replay's rate")))
    }
}

/// An event's deliveries so far.
#[derive(Default)]
struct History {
    latest: HashMap<DestinationId, Latest>,
    /// Where it has a delivery that meets the selection's criteria, if there are any criteria.
    selected: HashSet<DestinationId>,
}

impl Replay {
    /// Where an event goes, or else why it goes nowhere.
    fn destinations(
        &self,
        payload: &Payload,
        snapshot: &Snapshot,
        History { latest, selected }: &History,
    ) -> Result<Vec<DestinationId>, &'static str> {
        let status_at = |destination: &DestinationId| latest.get(destination).map(|delivery| delivery.status);
        let is_asked_for = |id| {
            self.destination_id.is_none_or(|only| only == id)
                && self.select.takes(latest.get(&id))
                && (selected.is_empty() || selected.contains(&id))
        };
        let (mut wanting, mut objections) = (Vec::new(), Vec::new());
        for (subscriber, objection) in snapshot.objections(payload, is_asked_for) {
            match objection {
                Some(objection) => objections.push(objection),
                None => wanting.push(subscriber.id),
            }
        }
        // A replay of named events repairs the destinations that missed one, and does not repeat it at those that have
        // it.
        if self.select.event_ids.is_some() && wanting.iter().filter_map(status_at).any(Status::is_undelivered) {
            wanting.retain(|destination| status_at(destination).is_none_or(Status::is_undelivered));
        }
        // The objection that is checked last comes from the destination that came closest to taking the event.
        match objections.into_iter().max_by_key(|&objection| objection as u8) {
            _ if !wanting.is_empty() => Ok(wanting),
            Some(objection) => Err(objection.as_str()),
            None if self.select.delivery_status.is_some() || !selected.is_empty() => {
                Err(Reason::DestinationDeleted.as_str())
            }
            None => Err("no_destination"),
        }
    }

    /// Whether to make this pending delivery due now instead of adding a new one, which would send the event twice.
    fn brings_forward(&self, latest: &Latest, stopped: &HashSet<DestinationId>, asked_at: Timestamp) -> bool {
        match latest.trigger {
            None => false,
            Some(_) if self.select.delivery_status == Some(Status::Pending) => true,
            // Naming both the event and the destination always asks for one more request.
            Some(_) if self.select.event_ids.is_some() && self.destination_id.is_some() => false,
            Some(Trigger::Retry) => true,
            Some(_) => stopped.contains(&latest.destination_id) || latest.created_at + BACKLOG_AGE < asked_at,
        }
    }
}

pub struct ReplayRunner(pub Installation);

impl Runner for ReplayRunner {
    type Task = Replay;

    async fn step(&self, db: &mut PgConnection, step: Step<Replay>) -> database::Result<Progress> {
        if step.task.dry_run {
            return Ok(plan(db, &self.0.bodies, &step, self.0.clock.now()).await?.1);
        }
        // Without the lock, two replays at once could both find an event failed, and both send it.
        jobs::lock_account(db, step.scope).await?;
        let now = self.0.clock.now();
        let (plan, progress) = plan(db, &self.0.bodies, &step, now).await?;
        Ok(Progress { processed: plan.carry_out(db, step.scope, step.id, now).await?, ..progress })
    }
}

async fn plan(
    db: &mut PgConnection,
    bodies: &Bodies,
    step: &Step<Replay>,
    now: Timestamp,
) -> database::Result<(Plan, Progress)> {
    let (scope, task) = (step.scope, step.task.clone());
    let walk = Walk { loads_bodies: true, destination: task.destination_id, ..Walk::of_job(step) };
    let mut batch = task.select.next(db, bodies, scope, &walk).await?;
    let spacing = task.rate.filter(|_| !task.dry_run).map(Rate::interval);
    if let Some(spacing) = spacing {
        batch.truncate((QUEUED_AHEAD.div_duration_f64(spacing) as usize).max(1));
    }
    let mut progress = Progress { matched: 0, sample: Vec::new(), ..batch.progress() };
    let mut due_at = if spacing.is_some() { now.max(step.due_at + QUEUED_AHEAD / 2) } else { now };
    if batch.found.is_empty() {
        // The next step has to know when the last event that was queued is due.
        return Ok((Plan::default(), Progress { not_before: spacing.map(|_| due_at - QUEUED_AHEAD / 2), ..progress }));
    }

    let ids = batch.ids();
    let mut histories = histories(db, scope, &task, &ids).await?;
    let latest = histories.values().flat_map(|history| history.latest.values());
    let pending_at = latest.filter(|it| it.status == Status::Pending).map(|it| it.destination_id);
    let stopped = paused_or_down(db, scope, pending_at.collect()).await?;
    let (events, snapshot) = (payloads::load_each(db, bodies, scope, &ids).await?, Snapshot::load(db, scope).await?);
    let asked_at = step.created_at;
    let route = move || {
        let (mut plan, started) = (Plan::default(), Instant::now());
        for ((event_id, body_bytes), stored) in batch.found.into_iter().zip(events) {
            let history = histories.remove(&event_id).unwrap_or_default();
            let destinations = match stored {
                Stored::Erased => Err(Reason::EventErased.as_str()),
                Stored::Damaged => Err(Reason::EventUnreadable.as_str()),
                Stored::Whole(payload) => task.destinations(&payload, &snapshot, &history),
            };
            match destinations {
                Err(reason) => *progress.left_out.entry(reason.to_owned()).or_default() += 1,
                Ok(destinations) => {
                    let webhook_id = task.new_id.then(|| EventId::at(now));
                    for destination_id in destinations {
                        let latest = history.latest.get(&destination_id);
                        let (list, id) = match latest.filter(|it| task.brings_forward(it, &stopped, asked_at)) {
                            Some(pending) => (&mut plan.pending, pending.id),
                            None => (&mut plan.new, DeliveryId::at(now)),
                        };
                        list.push(Resend { id, event_id, destination_id, webhook_id, body_bytes, due_at });
                    }
                    progress.matched += 1;
                    progress.sample.push(event_id);
                    due_at += spacing.unwrap_or_default();
                }
            }
            if started.elapsed() > MOST_ROUTING_TIME {
                progress.cursor = Some(event_id.uuid());
                break;
            }
        }
        (plan, Progress { not_before: spacing.map(|_| due_at - QUEUED_AHEAD / 2), ..progress })
    };
    Ok(fairness::compute(scope, route).await?)
}

async fn histories(
    db: &mut PgConnection,
    scope: AccountScope,
    task: &Replay,
    events: &[EventId],
) -> sqlx::Result<HashMap<EventId, History>> {
    let (mut histories, criteria) = (HashMap::<_, History>::new(), task.select.criteria());
    for latest in deliveries::latest(db, scope, events).await? {
        histories.entry(latest.event_id).or_default().latest.insert(latest.destination_id, latest);
    }
    if !criteria.is_empty() {
        for delivery in criteria.among_deliveries_of(db, scope, events, task.destination_id).await? {
            histories.entry(delivery.event_id).or_default().selected.insert(delivery.destination_id);
        }
    }
    Ok(histories)
}

async fn paused_or_down(
    db: &mut PgConnection,
    scope: AccountScope,
    destinations: HashSet<DestinationId>,
) -> database::Result<HashSet<DestinationId>> {
    let states = lanes::states(db, scope, &Vec::from_iter(destinations)).await?.into_iter();
    let stopped = states.filter(|it| it.is_paused || LaneState::from_column(it.state.clone()).is_down());
    Ok(stopped.map(|it| it.destination_id).collect())
}
