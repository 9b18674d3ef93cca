//! Deletes a batch at a time, each in a transaction of its own, so progress survives a kill.
//!
//! A batch share-locks the account and only then reads its policy, locks its events and only then asks whether they
//! are still to be delivered. So whatever the API has answered before either lock is seen.

use std::{
    collections::{HashSet, VecDeque},
    time::Duration,
};

use database::{Database, Link};
use domain::{AccountScope, EventId, Span, Timestamp, time_of};
use sqlx::{Connection, PgConnection};
use store::{
    alerts::{self, AlertKind, Trouble},
    deliveries::Reason,
    queue, sweeping, usage,
};
use tenant_config::{
    Installation,
    accounts::{self, Account},
    audit::{self, Act, Actor},
    housekeeping,
};
use tokio::time::{Instant, sleep_until};
use uuid::Uuid;

use crate::{Cutoffs, Policy};

const ROWS_PER_BATCH: i64 = 2000;
const ACCOUNTS_PER_PAGE: i64 = 2500;
const DELTAS_PER_ROLL_UP: i64 = 20_000;
const BATCH_LIMIT: Duration = Duration::from_secs(60);

pub struct Sweeper {
    database: Database,
    link: Link,
    installation: Installation,
}

/// How far a pass has come with one account.
struct Sweep {
    scope: AccountScope,
    stage: Stage,
    /// Events that are past their window and still to be delivered.
    overdue: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Events { after: Uuid },
    Keys { after: Uuid },
    Leftovers,
    Purge,
    Done,
}

impl Sweeper {
    pub fn new(database: Database, installation: Installation) -> Self {
        Self { link: database.link(), database, installation }
    }

    pub async fn run(mut self, interval: Span) {
        loop {
            let next = Instant::now() + interval.as_duration();
            if let Err(error) = self.run_once().await {
                tracing::warn!(%error, "a retention pass stopped early; the next will go on");
            }
            sleep_until(next).await;
        }
    }

    /// Accounts take turns, a batch each, so that one with millions to sweep keeps no other waiting.
    pub async fn run_once(&mut self) -> sqlx::Result<()> {
        while self.link.run(BATCH_LIMIT, async |db| usage::roll_up(db, DELTAS_PER_ROLL_UP).await).await?
            == DELTAS_PER_ROLL_UP
        {}
        let (installation, began_at) = (&self.installation, self.installation.clock.now());
        let mut sweeps = self.link.run(BATCH_LIMIT, async |db| find_due(db, installation).await).await?;
        while let Some(mut sweep) = sweeps.pop_front() {
            match self.link.run(BATCH_LIMIT, async |db| sweep.step(db, installation, began_at).await).await {
                Ok(Stage::Done) => {}
                Ok(stage) => sweeps.push_back(Sweep { stage, ..sweep }),
                Err(error) => tracing::warn!(%error, account = %sweep.scope.account_id(), "could not sweep an account"),
            }
        }
        let db = &mut *self.database.pool().acquire().await?;
        while housekeeping::expire(db, installation.graces, installation.clock.now()).await? {}
        Ok(())
    }
}

async fn find_due(db: &mut PgConnection, installation: &Installation) -> sqlx::Result<VecDeque<Sweep>> {
    let (mut due, mut after, now) = (VecDeque::new(), None, installation.clock.now());
    loop {
        let page = accounts::walk(db, None, after, ACCOUNTS_PER_PAGE).await?;
        let Some((_, last)) = page.last() else { return Ok(due) };
        after = Some(last.id);
        let oldest = sweeping::oldest(db, &page.iter().map(|(_, account)| account.id).collect::<Vec<_>>()).await?;
        for ((scope, account), oldest) in page.into_iter().zip(oldest) {
            let Some(cutoffs) = Policy::of(&account, installation.graces).cutoffs(now) else { continue };
            let is_before =
                |oldest: Option<Timestamp>, cutoff| oldest.zip(cutoff).is_some_and(|(oldest, cutoff)| oldest < cutoff);
            if is_to_be_purged(&account, installation) {
                due.push_back(Sweep { scope, stage: Stage::Purge, overdue: 0 });
            } else if is_before(oldest.event.into_iter().chain(oldest.duplicate).min(), Some(cutoffs.events))
                || is_before(oldest.key, cutoffs.keys)
                || is_before(oldest.rejection, Some(cutoffs.rejections))
            {
                due.push_back(Sweep { scope, stage: Stage::Events { after: Uuid::nil() }, overdue: 0 });
            }
        }
    }
}

fn is_to_be_purged(account: &Account, installation: &Installation) -> bool {
    !account.legal_hold
        && account.deleted_at.is_some_and(|at| at + installation.graces.retention <= installation.clock.now())
}

impl Sweep {
    /// Cutoffs stay as of `began_at`, or a pass could chase live traffic for ever.
    async fn step(
        &mut self,
        db: &mut PgConnection,
        installation: &Installation,
        began_at: Timestamp,
    ) -> sqlx::Result<Stage> {
        let (scope, now) = (self.scope, installation.clock.now());
        if self.stage == Stage::Purge
            && !housekeeping::begin_purge(db, scope, now - installation.graces.retention).await?
        {
            return Ok(Stage::Done);
        }
        let mut tx = db.begin().await?;
        let next = if sweeping::try_take_turn(&mut tx, scope).await? {
            let account = accounts::hold_still(&mut tx, scope).await?;
            match Policy::of(&account, installation.graces).cutoffs(began_at) {
                Some(cutoffs) => self.batch(&mut tx, cutoffs, now).await?,
                None => Stage::Done,
            }
        } else {
            Stage::Done
        };
        tx.commit().await.map(|()| next)
    }

    async fn batch(&mut self, db: &mut PgConnection, cutoffs: Cutoffs, now: Timestamp) -> sqlx::Result<Stage> {
        let scope = self.scope;
        Ok(match (self.stage, cutoffs.keys) {
            (Stage::Events { after }, _) => match self.sweep_events(db, after, cutoffs, now).await? {
                Some(last) => Stage::Events { after: last.uuid() },
                None => Stage::Keys { after: Uuid::nil() },
            },
            (Stage::Keys { after }, Some(cutoff)) => {
                let last = sweeping::delete_keys(db, scope, after, cutoff, 5 * ROWS_PER_BATCH).await?;
                last.map_or(Stage::Leftovers, |after| Stage::Keys { after })
            }
            (Stage::Keys { .. } | Stage::Leftovers, _) => {
                let has_more =
                    sweeping::delete_leftovers(db, scope, cutoffs.events, cutoffs.rejections, ROWS_PER_BATCH).await?;
                if has_more { Stage::Leftovers } else { Stage::Done }
            }
            (Stage::Purge, _) if !housekeeping::purge(db, scope).await? => Stage::Purge,
            (Stage::Purge | Stage::Done, _) => {
                audit::record(db, None, &Actor::SYSTEM, None, &Act::new("account.purged", scope.account_id()), now)
                    .await?;
                Stage::Done
            }
        })
    }

    /// Gives the last event that it looked at. One whose delivery expires here goes in the next pass.
    async fn sweep_events(
        &mut self,
        db: &mut PgConnection,
        after: Uuid,
        cutoffs: Cutoffs,
        now: Timestamp,
    ) -> sqlx::Result<Option<EventId>> {
        let scope = self.scope;
        let trouble = |count| [Trouble { scope, subject: scope.uuid(), count }];
        let mut events = sweeping::lock_events(db, scope, after, cutoffs.events, ROWS_PER_BATCH).await?;
        let (Some(&first), Some(&last)) = (events.first(), events.last()) else {
            if self.overdue == 0 {
                alerts::resolve(db, scope, AlertKind::EventsExpiring, scope.uuid(), now).await?;
            } else {
                alerts::report(db, AlertKind::EventsExpiring, &trouble(self.overdue), now).await?;
            }
            return Ok(None);
        };
        let undelivered: HashSet<_> = sweeping::undelivered(db, scope, first, last).await?.into_iter().collect();
        let (mut expired, mut waiting) = (Vec::new(), 0);
        for event in events.extract_if(.., |event| undelivered.contains(event)) {
            if time_of(event.uuid()) < cutoffs.undelivered_events { expired.push(event) } else { waiting += 1 }
        }
        sweeping::delete_events(db, scope, &events).await?;
        if !expired.is_empty() {
            // Adding nothing opens the warning, should no pass have come between the window's end and the grace's.
            alerts::raise(db, AlertKind::EventsExpiring, &trouble(0), now).await?;
            queue::end_for_events(db, scope, &expired, None, Reason::RetentionEnded, now).await?;
            alerts::raise(db, AlertKind::EventsExpired, &trouble(expired.len() as i64), now + Span::millis(1)).await?;
        }
        self.overdue += waiting;
        Ok(Some(last))
    }
}
