//! What a kind of job has to provide.

use std::collections::BTreeMap;

use domain::{AccountScope, EventId, JobId, Timestamp, words};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::nodes::Feature;

words! {
    pub stored enum JobKind { RejectionRetry = "rejection_retry", Replay = "replay", Cancellation = "cancellation", Erasure = "erasure", Recovery = "recovery", Retry = "retry" }
}

pub type CountsByReason = BTreeMap<String, usize>;

/// What a job of one kind is asked to do.
pub trait Task: Serialize + DeserializeOwned + Send + Sync {
    const KIND: JobKind;

    fn is_dry_run(&self) -> bool {
        false
    }

    /// The feature that this task needs, if a node of an earlier release would misread it.
    fn feature(&self) -> Option<Feature> {
        None
    }
}

/// What a runner needs in order to do the next part of a job.
pub struct Step<T> {
    pub scope: AccountScope,
    pub id: JobId,
    pub task: T,
    pub created_at: Timestamp,
    /// The time from which this step was allowed to run.
    pub due_at: Timestamp,
    /// Nil at the first step.
    pub cursor: Uuid,
}

#[derive(Debug, Default)]
pub struct Progress {
    /// `None` when the job is done.
    pub cursor: Option<Uuid>,
    pub examined: usize,
    pub matched: usize,
    /// The events that matched, of which the job keeps its first few.
    pub sample: Vec<EventId>,
    pub processed: usize,
    pub left_out: CountsByReason,
    pub rejections: usize,
    pub duplicates: usize,
    pub replies: usize,
    pub undecodable: usize,
    /// Puts off the next step.
    pub not_before: Option<Timestamp>,
}

pub trait Runner: Send + Sync + 'static {
    type Task: Task;

    /// An error that is not transient fails the job.
    fn step(
        &self,
        db: &mut PgConnection,
        step: Step<Self::Task>,
    ) -> impl Future<Output = database::Result<Progress>> + Send;
}
