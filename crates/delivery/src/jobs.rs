//! The jobs that act on the deliveries of selected events.

use std::collections::{HashMap, HashSet, hash_map::Entry};

use domain::{Clock, DestinationId, EventId};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use store::{
    deliveries::{self, Reason, Status},
    events,
    jobs::{JobKind, Progress, Runner, Step, Task},
    payloads, queue,
    selection::{Selection, Stretch, Walk},
};
use tenant_config::{accounts, destinations::subscribers};

#[derive(Serialize, Deserialize)]
pub struct Replay {
    pub select: Selection,
    pub destination_id: Option<DestinationId>,
    pub new_id: bool,
    pub dry_run: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Cancellation {
    pub select: Selection,
    pub destination_id: Option<DestinationId>,
    pub dry_run: bool,
}

impl Task for Replay {
    const KIND: JobKind = JobKind::Replay;

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }
}

impl Task for Cancellation {
    const KIND: JobKind = JobKind::Cancellation;

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }
}

fn progress(stretch: &Stretch, processed: usize) -> Progress {
    Progress {
        cursor: stretch.cursor,
        matched: stretch.found.len(),
        processed,
        undecodable: stretch.undecodable,
        ..Progress::default()
    }
}

/// An event goes to each destination that wants it today. With a `delivery_status`, only to those where it has that.
pub struct ReplayRunner(pub Clock);

impl Runner for ReplayRunner {
    type Task = Replay;

    async fn step(&self, db: &mut PgConnection, step: Step<Replay>) -> sqlx::Result<Progress> {
        let (scope, task, now) = (step.scope, &step.task, self.0.now());
        let walk = Walk { loads_bodies: !task.dry_run, destination: task.destination_id, ..Walk::of_job(&step) };
        let stretch = task.select.next(db, scope, &walk).await?;
        if task.dry_run {
            return Ok(progress(&stretch, 0));
        }
        let held = events::hold(db, scope, &stretch.ids()).await?;
        let payloads = payloads::load(db, &held.iter().map(|&id| (scope, id)).collect::<Vec<_>>()).await?;
        let had_status: Option<HashSet<_>> = match task.select.delivery_status {
            Some(wanted) => {
                let all = deliveries::destinations_of(db, scope, &held).await?.into_iter();
                Some(
                    all.filter(|(.., status)| *status == wanted)
                        .map(|(event, destination, _)| (event, destination))
                        .collect(),
                )
            }
            None => None,
        };
        let (mut by_endpoint, mut replays, mut processed) = (HashMap::new(), Vec::new(), 0);
        for (event_id, payload) in held.into_iter().zip(payloads).filter_map(|(id, payload)| Some((id, payload?))) {
            let subscribers = match by_endpoint.entry(payload.endpoint_id) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert(subscribers::of_endpoint(db, scope, payload.endpoint_id).await?),
            };
            let wanting = subscribers.iter().filter(|subscriber| {
                task.destination_id.is_none_or(|only| only == subscriber.id)
                    && had_status.as_ref().is_none_or(|pairs| pairs.contains(&(event_id, subscriber.id)))
                    && subscriber.objection_to(&payload).is_none()
            });
            let (webhook_id, body_bytes, before) =
                (task.new_id.then(|| EventId::at(now)), payload.body.len() as i32, replays.len());
            replays.extend(wanting.map(|it| queue::Replay { event_id, destination_id: it.id, webhook_id, body_bytes }));
            processed += usize::from(replays.len() > before);
        }
        queue::add_replays(db, scope, &replays, now).await?;
        Ok(progress(&stretch, processed))
    }
}

pub struct CancellationRunner(pub Clock);

impl Runner for CancellationRunner {
    type Task = Cancellation;

    async fn step(&self, db: &mut PgConnection, step: Step<Cancellation>) -> sqlx::Result<Progress> {
        let (scope, task) = (step.scope, &step.task);
        let pending = Selection { delivery_status: Some(Status::Pending), ..task.select.clone() };
        let stretch =
            pending.next(db, scope, &Walk { destination: task.destination_id, ..Walk::of_job(&step) }).await?;
        if task.dry_run || stretch.found.is_empty() {
            return Ok(progress(&stretch, 0));
        }
        // The new version makes lanes drop the rows that they have read ahead.
        accounts::begin_change(db, scope).await?;
        let ended = queue::end_for_events(
            db,
            scope,
            &stretch.ids(),
            task.destination_id,
            Reason::CancelledByRequest,
            self.0.now(),
        )
        .await?;
        Ok(progress(&stretch, ended.into_iter().map(|(event, _)| event).collect::<HashSet<_>>().len()))
    }
}
