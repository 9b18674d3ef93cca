//! Deletes an account's rows a batch at a time, each in a transaction of its own, so progress survives a kill.
//!
//! A batch share-locks the account before it reads the policy, and locks its events before it asks whether they are
//! still to be delivered. It therefore sees every change that the API acknowledged before either lock.

use std::collections::HashSet;

use domain::{AccountScope, EventId, Span, SystemScope, Timestamp, time_of};
use sqlx::{Connection, Executor, PgConnection};
use store::{
    alerts::{self, AlertKind, Occurrence},
    blocks::{self, Trim},
    deliveries::Reason,
    locks::{self, Lock},
    queue, sweeping,
};
use tenant_config::{
    Installation, accounts,
    audit::{self, Act, Actor},
};
use uuid::Uuid;

use crate::{Cutoffs, Policy, purge};

const ROWS_PER_BATCH: i64 = 2000;

/// How far a pass has come with one account.
#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    system: SystemScope,
    pub(crate) scope: AccountScope,
    pub(crate) stage: Stage,
    last_event: Uuid,
    last_key: Uuid,
    /// Events that are past their window and still to be delivered.
    overdue: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Events,
    Keys { of_events_before: Uuid },
    Leftovers,
    Purge,
    Done,
}

impl Stage {
    fn locks(self) -> &'static [Lock] {
        match self {
            Self::Keys { .. } => &[Lock::SweepKeys],
            Self::Purge => &[Lock::SweepEvents, Lock::SweepKeys, Lock::Pack],
            _ => &[Lock::SweepEvents],
        }
    }
}

impl Sweep {
    pub(crate) fn new(system: SystemScope, scope: AccountScope, stage: Stage) -> Self {
        Self { system, scope, stage, last_event: Uuid::nil(), last_key: Uuid::nil(), overdue: 0 }
    }

    /// A second sweep, for the keys of the events that have just been deleted, whose pages are still in memory. Its
    /// step can run at the same time as this sweep's next.
    pub(crate) fn follower(&self) -> Option<Self> {
        let stage = Stage::Keys { of_events_before: self.last_event };
        (self.stage == Stage::Events && !self.last_event.is_nil()).then_some(Self { stage, ..*self })
    }

    pub(crate) fn catch_up_with(&mut self, follower: &Self) {
        self.last_key = follower.last_key;
    }

    /// Sweeps one batch. The cutoffs are those of `began_at`, because a pass could otherwise chase live traffic for
    /// ever.
    pub(crate) async fn step(
        mut self,
        db: &mut PgConnection,
        installation: &Installation,
        began_at: Timestamp,
    ) -> database::Result<Self> {
        let (scope, now) = (self.scope, installation.clock.now());
        if self.stage == Stage::Purge && !purge::begin(db, scope, now - installation.graces.retention).await? {
            return Ok(Self { stage: Stage::Done, ..self });
        }
        let mut tx = db.begin().await?;
        // A batch that a crash undoes is simply swept again, so its commit need not wait for the disk.
        tx.execute("SET LOCAL synchronous_commit = off").await?;
        let stage = if locks::try_take(&mut tx, scope, self.stage.locks()).await? {
            let account = accounts::lock_shared(&mut tx, scope).await?;
            match Policy::of(&account, installation.graces).cutoffs(began_at) {
                Some(cutoffs) => self.batch(&mut tx, cutoffs, now).await?,
                None => Stage::Done,
            }
        } else {
            Stage::Done
        };
        Ok(tx.commit().await.map(|()| Self { stage, ..self })?)
    }

    async fn batch(&mut self, db: &mut PgConnection, cutoffs: Cutoffs, now: Timestamp) -> database::Result<Stage> {
        let (scope, stage) = (self.scope, self.stage);
        let key_cutoff = cutoffs.keys.map_or(Uuid::nil(), |cutoff| EventId::first_at(cutoff).uuid());
        Ok(match stage {
            Stage::Events if self.sweep_events(db, cutoffs, now).await? => stage,
            Stage::Events => Stage::Keys { of_events_before: Uuid::max() },
            Stage::Keys { of_events_before } if self.sweep_keys(db, key_cutoff.min(of_events_before)).await? => stage,
            Stage::Keys { .. } => Stage::Leftovers,
            Stage::Leftovers => {
                let has_more =
                    sweeping::delete_leftovers(db, scope, cutoffs.events, cutoffs.rejections, ROWS_PER_BATCH).await?;
                if has_more { Stage::Leftovers } else { Stage::Done }
            }
            Stage::Purge if !purge::step(db, self.system, scope).await? => Stage::Purge,
            Stage::Purge | Stage::Done => {
                audit::record(db, None, &Actor::SYSTEM, None, &Act::new("account.purged", scope.account_id()), now)
                    .await?;
                Stage::Done
            }
        })
    }

    /// Sweeps a batch of keys, and returns whether it found any.
    async fn sweep_keys(&mut self, db: &mut PgConnection, before: Uuid) -> database::Result<bool> {
        let last = sweeping::delete_keys(db, self.scope, self.last_key, before, 5 * ROWS_PER_BATCH).await?;
        self.last_key = last.unwrap_or(self.last_key);
        Ok(last.is_some())
    }

    /// Sweeps a batch of events, and returns whether it found any. An event whose delivery expires here is deleted in
    /// the next pass.
    async fn sweep_events(
        &mut self,
        db: &mut PgConnection,
        cutoffs: Cutoffs,
        now: Timestamp,
    ) -> database::Result<bool> {
        let scope = self.scope;
        let occurrence = |count| [Occurrence { scope, subject: scope.uuid(), count }];
        let mut events = sweeping::lock_events(db, scope, self.last_event, cutoffs.events, ROWS_PER_BATCH).await?;
        let (Some(&first), Some(&last)) = (events.first(), events.last()) else {
            if self.overdue == 0 {
                alerts::resolve(db, scope, AlertKind::EventsExpiring, scope.uuid(), now).await?;
            } else {
                alerts::raise_or_set(db, AlertKind::EventsExpiring, &occurrence(self.overdue), now).await?;
            }
            return Ok(false);
        };
        let undelivered: HashSet<_> = sweeping::undelivered(db, scope, first, last).await?.into_iter().collect();
        let (mut expired, mut waiting) = (Vec::new(), 0);
        for event in events.extract_if(.., |event| undelivered.contains(event)) {
            if time_of(event.uuid()) < cutoffs.undelivered_events { expired.push(event) } else { waiting += 1 }
        }
        let later = now + blocks::longest_span((now - cutoffs.events).num_milliseconds().into());
        sweeping::delete_events(db, scope, &events, Trim::AfterSweep { now, later }).await?;
        if !expired.is_empty() {
            // Adding zero opens the warning, in case no pass ran between the end of the window and the end of the
            // grace.
            alerts::raise_or_add(db, AlertKind::EventsExpiring, &occurrence(0), now).await?;
            queue::end_for_events(db, scope, &expired, Reason::RetentionEnded, now).await?;
            alerts::raise_or_add(
                db,
                AlertKind::EventsExpired,
                &occurrence(expired.len() as i64),
                now + Span::millis(1),
            )
            .await?;
        }
        self.overdue += waiting;
        self.last_event = last.uuid();
        Ok(true)
    }
}
