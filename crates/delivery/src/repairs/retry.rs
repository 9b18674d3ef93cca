//! Makes a backlog due at once. Unlike a replay it reads no body and asks no filter, and it adds no delivery.

use domain::DestinationId;
use jobs::{JobKind, Progress, Runner, Step, Task, nodes::Feature};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use store::{
    queue::Resend,
    selection::{Selection, Walk},
};
use tenant_config::Installation;

use super::resending::Plan;

#[derive(Serialize, Deserialize)]
pub struct Retry {
    /// `None` for all of the account's destinations.
    pub destination_id: Option<DestinationId>,
    pub dry_run: bool,
}

impl Task for Retry {
    const KIND: JobKind = JobKind::Retry;

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    fn feature(&self) -> Option<Feature> {
        Some(Feature::since_0_2("Retrying a backlog"))
    }
}

pub struct RetryRunner(pub Installation);

impl Runner for RetryRunner {
    type Task = Retry;

    async fn step(&self, db: &mut PgConnection, step: Step<Retry>) -> database::Result<Progress> {
        let walk = Walk { destination: step.task.destination_id, ..Walk::of_job(&step) };
        let (batch, pending) = Selection::default().next_pending(db, &self.0.bodies, step.scope, &walk).await?;
        if step.task.dry_run {
            return Ok(batch.progress());
        }
        let now = self.0.clock.now();
        let due_now = pending.into_iter().map(|it| Resend {
            id: it.id,
            event_id: it.event_id,
            destination_id: it.destination_id,
            webhook_id: None,
            body_bytes: 0,
            due_at: now,
        });
        let plan = Plan { pending: due_now.collect(), ..Plan::default() };
        Ok(Progress { processed: plan.carry_out(db, step.scope, step.id, now).await?, ..batch.progress() })
    }
}
