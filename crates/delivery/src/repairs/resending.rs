//! The last step of a replay or a retry, which changes the queue.

use std::collections::{BTreeSet, HashSet};

use domain::{AccountScope, JobId, Timestamp};
use sqlx::PgConnection;
use store::{
    events, job_deliveries, lanes,
    queue::{self, Resend},
};
use tenant_config::{ConfigError, destinations};

#[derive(Default)]
pub(super) struct Plan {
    pub(super) new: Vec<Resend>,
    /// Deliveries that are in the queue already, and are to be sent sooner.
    pub(super) pending: Vec<Resend>,
}

impl Plan {
    /// Returns the number of events, less any that were erased or swept since the plan was made.
    pub(super) async fn carry_out(
        mut self,
        db: &mut PgConnection,
        scope: AccountScope,
        job: JobId,
        now: Timestamp,
    ) -> database::Result<usize> {
        // `raise_revision` locks the account. That must come before locking events, which is the order of the sweeper and of
        // erasures.
        for destination in self.pending.iter().map(|it| it.destination_id).collect::<BTreeSet<_>>() {
            match destinations::raise_revision(db, scope, destination).await {
                // The destination was deleted since the plan, and its lane cancels what is pending.
                Err(ConfigError::Conflict { .. }) => {}
                raised => raised?,
            }
            lanes::wake(db, scope, destination).await?;
        }
        let ids: Vec<_> = self.new.iter().chain(&self.pending).map(|it| it.event_id).collect();
        if ids.is_empty() {
            return Ok(0);
        }
        let held: HashSet<_> = events::lock_for_queueing(db, scope, &ids).await?.into_iter().collect();
        for resends in [&mut self.new, &mut self.pending] {
            resends.retain(|it| held.contains(&it.event_id));
            job_deliveries::add(db, scope, job, resends).await?;
        }
        queue::bring_forward(db, scope, &self.pending).await?;
        queue::add_replays(db, scope, &self.new, now).await?;
        Ok(held.len())
    }
}
