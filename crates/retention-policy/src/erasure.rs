use domain::Span;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use store::{
    erasure,
    jobs::{JobKind, Progress, Runner, Step, Task},
    rejections,
    selection::{Selection, Walk},
};
use tenant_config::{Installation, accounts};

/// How often a job that a legal hold has stopped looks whether it may go on.
const HOLD_POLL: Span = Span::seconds(5);

#[derive(Serialize, Deserialize)]
pub struct Erasure {
    pub select: Selection,
    pub dry_run: bool,
}

impl Task for Erasure {
    const KIND: JobKind = JobKind::Erasure;

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }
}

pub struct ErasureRunner(pub Installation);

impl Runner for ErasureRunner {
    type Task = Erasure;

    /// Events and rejections both have ids that sort by age, so one cursor walks the two together.
    async fn step(&self, db: &mut PgConnection, step: Step<Erasure>) -> sqlx::Result<Progress> {
        let (scope, select, walk, now) = (step.scope, &step.task.select, Walk::of_job(&step), self.0.clock.now());
        let rejected = erasure::next_rejections(db, scope, select, (walk.after, walk.before)).await?;
        let events = select.next(db, scope, &Walk { before: rejected.cursor.unwrap_or(walk.before), ..walk }).await?;
        let cursor = events.cursor.or(rejected.cursor);
        let is_reached = |id: &domain::RejectionId| cursor.is_none_or(|cursor| id.uuid() <= cursor);
        let found_rejections: Vec<_> = rejected.found.into_iter().filter(is_reached).collect();

        let mut processed = 0;
        if !step.task.dry_run && events.found.len() + found_rejections.len() > 0 {
            // The new version makes lanes drop the rows that they have read ahead.
            if accounts::begin_change(db, scope).await?.legal_hold {
                return Ok(Progress {
                    cursor: Some(step.cursor),
                    not_before: Some(now + HOLD_POLL),
                    ..Progress::default()
                });
            }
            processed = erasure::erase(db, scope, &events.ids(), now).await?;
            rejections::delete(db, scope, &found_rejections).await?;
        }
        Ok(Progress {
            cursor,
            matched: events.found.len(),
            processed,
            rejections: found_rejections.len(),
            undecodable: events.undecodable + rejected.undecodable.into_iter().filter(is_reached).count(),
            not_before: None,
        })
    }
}
