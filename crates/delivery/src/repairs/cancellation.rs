use std::collections::HashSet;

use domain::DestinationId;
use jobs::{JobKind, Progress, Runner, Step, Task, nodes::Feature};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use store::{
    deliveries::Reason,
    queue,
    selection::{Selection, Walk},
};
use tenant_config::{Installation, accounts};

#[derive(Serialize, Deserialize)]
pub struct Cancellation {
    pub select: Selection,
    pub destination_id: Option<DestinationId>,
    pub dry_run: bool,
}

impl Task for Cancellation {
    const KIND: JobKind = JobKind::Cancellation;

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    fn feature(&self) -> Option<Feature> {
        self.select.feature()
    }
}

pub struct CancellationRunner(pub Installation);

impl Runner for CancellationRunner {
    type Task = Cancellation;

    async fn step(&self, db: &mut PgConnection, step: Step<Cancellation>) -> database::Result<Progress> {
        let (scope, task) = (step.scope, &step.task);
        let walk = Walk { destination: task.destination_id, ..Walk::of_job(&step) };
        let (batch, pending) = task.select.next_pending(db, &self.0.bodies, scope, &walk).await?;
        if task.dry_run || pending.is_empty() {
            return Ok(batch.progress());
        }
        // Raising the configuration version makes lanes drop the rows that they have read ahead.
        accounts::begin_change(db, scope).await?;
        let ids: Vec<_> = pending.iter().map(|delivery| delivery.id.uuid()).collect();
        let ended = queue::end(db, scope, &ids, Reason::CancelledByRequest, self.0.clock.now()).await?;
        let events: HashSet<_> = ended.into_iter().map(|(event, _)| event).collect();
        Ok(Progress { processed: events.len(), ..batch.progress() })
    }
}
