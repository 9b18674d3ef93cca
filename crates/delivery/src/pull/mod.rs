//! Serves pull destinations, whose lanes no node holds. A pull leases rows and gives a receipt for each. A lease that
//! ends unacknowledged is a failed attempt, which the next pull records.
//!
//! A pull or an acknowledgement must run in a transaction. The events that a pull has leased become messages after that has
//! committed, in `leased`.

mod leased;
mod receipt;

use std::{collections::HashMap, sync::Arc};

use domain::{DestinationId, Span, Timestamp};
use serde::Deserialize;
use sqlx::PgConnection;
use store::{
    attempts::{Attempt, AttemptError},
    budgets,
    deliveries::Reason,
    lanes::{
        self, LaneLease,
        rounds::{self, Due, Round},
        runs,
    },
    outcomes::{self, Next, Outcome},
    payloads::{self, Stored},
    pulls,
    queue::Trigger,
};
use tenant_config::{
    ConfigError, Installation, Result, Tenant,
    destinations::{sending::State, target::Target},
    input::Count,
};
use transports::KEPT_BYTES;
use utoipa::ToSchema;

use self::leased::BYTES_PER_PULL;
pub use self::{
    leased::{Leased, Pulled},
    receipt::Receipt,
};
use crate::{
    message::{Composer, Envelope},
    retry,
};

const ROWS_TO_LOOK_PAST: usize = 1000;

/// Under the plan's rate, one pull may use all the sending times that fall within this span from now.
const BURST: Span = Span::seconds(1);

/// What an app answered to a client that pulls events and forwards them.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AppReply {
    /// Null if it gave no answer.
    #[schema(value_type = Option<u16>, minimum = 100, maximum = 999)]
    status: Option<Count<100, 999>>,
    /// Its first 1,024 bytes are kept.
    body: Option<String>,
}

impl AppReply {
    fn put_into(&self, attempt: &mut Attempt) {
        attempt.response_status = self.status.map(|status| status.0 as i32);
        attempt.response_body = self.body.as_ref().map(|body| body.bytes().take(KEPT_BYTES).collect());
    }
}

/// What one pull found.
pub struct PullResult {
    pub leased: Leased,
    /// Whether the pull ended deliveries or stopped short of the end of the queue, so that another may find more at
    /// once.
    pub has_cleared: bool,
    /// If the plan's rate held all events back, the time that the pull has booked for one of them.
    pub booked_at: Option<Timestamp>,
}

pub struct Puller<'a> {
    installation: &'a Installation,
    lease: LaneLease,
    composer: Arc<Composer>,
}

impl<'a> Puller<'a> {
    pub async fn lock(db: &mut PgConnection, tenant: Tenant<'a>, id: DestinationId) -> Result<Self> {
        let composer = Composer::load(db, tenant, id).await?;
        if composer.config.state == State::Deleted {
            return Err(ConfigError::NotFound("destination"));
        }
        if !matches!(composer.config.target, Target::Pull) {
            return Err(ConfigError::conflict(
                "not_a_pull_destination",
                "Events are posted to this destination's URL.",
            ));
        }
        Ok(Self { installation: tenant.installation, lease: lanes::lock(db, tenant.scope, id).await?, composer })
    }

    /// Leases up to `most` events. `has_booked` means that the caller has waited for the time that its last pull
    /// booked. No time after `waits_until` is booked.
    ///
    /// Returns `None` if the configuration changed meanwhile. The transaction must then be rolled back.
    pub async fn pull(
        &self,
        db: &mut PgConnection,
        most: usize,
        lease: Span,
        has_booked: bool,
        waits_until: Timestamp,
    ) -> Result<Option<PullResult>> {
        let (now, wanted) =
            (self.installation.clock.now(), if self.composer.config.state == State::Running { most } else { 0 });
        // Rows behind the head of an order key are parked as they are read, so more must be read than are wanted.
        let wanted =
            if wanted > 0 && self.composer.config.settings.ordering.is_some() { ROWS_TO_LOOK_PAST } else { wanted };
        let round = Round { lease: self.lease, wanted: [wanted; 3], known: Vec::new(), due_since: None };
        let reading = rounds::read(db, &[&round], now).await?.pop().flatten();
        let Some(mut reading) = reading.filter(|it| it.config_version == self.composer.config.config_version) else {
            return Ok(None);
        };

        reading.due.sort_by_key(|due| due.due_at);
        let (mut ended, mut chosen, mut bytes) = (Vec::new(), Vec::new(), 0);
        for due in reading.due {
            if due.leased_at.is_some() {
                let deadline = due.due_at;
                ended.push(self.outcome(due, Some(AttemptError::PullLeaseExpired), deadline));
            } else if due.is_superseded {
                ended.push(self.unsent(due, Reason::Superseded));
            } else if chosen.len() < most && bytes < BYTES_PER_PULL {
                bytes += due.body_bytes as usize;
                chosen.push(due);
            }
        }
        let superseded = ended.iter().filter(|it| it.next == Next::Ended(Reason::Superseded));
        let keys: Vec<_> = superseded.filter_map(|it| Some((self.lease, it.delivery.order_key?))).collect();
        for run in runs::read(db, &keys).await? {
            let behind_head =
                run.into_iter().skip(1).take_while(|due| due.is_superseded && due.trigger == Trigger::First);
            ended.extend(behind_head.map(|due| self.unsent(due, Reason::Superseded)));
        }
        let (allowed, booked_at) = self.spend_budget(db, chosen.len() as u32, has_booked, waits_until).await?;
        chosen.truncate(allowed as usize);
        let ids: Vec<_> = chosen.iter().map(|due| due.id).collect();
        let generations: HashMap<_, _> =
            pulls::lease(db, self.lease, &ids, now, now + lease).await?.into_iter().collect();
        let events: Vec<_> = chosen.iter().map(|due| due.event_id).collect();
        let payloads = payloads::try_load_each(db, &self.installation.bodies, self.lease.scope, &events).await?;

        let mut leased = Vec::new();
        for (due, payload) in chosen.into_iter().zip(payloads) {
            let Some(&generation) = generations.get(&due.id) else { continue };
            let delivery = Due { generation, ..due };
            match payload.map(Stored::whole) {
                Ok(Some(payload)) => {
                    self.composer.load_signer(db, payload.endpoint_id).await?;
                    leased.push((delivery, payload));
                }
                Ok(None) => ended.push(self.unsent(delivery, Reason::EventUnreadable)),
                Err(database::Error::ArchiveUnavailable(_)) => {
                    let next = retry::waiting_for_archive(&delivery, now);
                    ended.push(Outcome { lease: self.lease, delivery, attempt: None, next });
                }
                Err(error) => return Err(error.into()),
            }
        }
        self.record(db, &ended).await?;
        Ok(Some(PullResult {
            leased: Leased::new(self.lease, self.composer.clone(), leased, now),
            has_cleared: !ended.is_empty() || reading.has_more.contains(&true),
            booked_at,
        }))
    }

    /// Returns how many events the plan's rate allows now. If it allows none, this books and returns a later time,
    /// because the account's lanes book ahead and could otherwise starve a pull for ever.
    async fn spend_budget(
        &self,
        db: &mut PgConnection,
        wanted: u32,
        has_booked: bool,
        waits_until: Timestamp,
    ) -> sqlx::Result<(u32, Option<Timestamp>)> {
        let Some(rate) = self.composer.config.delivery_rate.filter(|_| wanted > 0) else { return Ok((wanted, None)) };
        let (scope, now, paid) = (self.lease.scope, self.installation.clock.now(), u32::from(has_booked));
        let (_, more) = budgets::book_before(db, scope, rate, wanted - paid, now, now + BURST).await?;
        if paid + more > 0 {
            return Ok((paid + more, None));
        }
        let (at, count) = budgets::book_before(db, scope, rate, 1, now, waits_until).await?;
        Ok((0, (count > 0).then_some(at)))
    }

    /// Records for each receipt whether its event was handled. Returns the receipts that are no longer valid.
    pub async fn acknowledge(
        &self,
        db: &mut PgConnection,
        mut receipts: HashMap<Receipt, bool>,
        reply: Option<&AppReply>,
    ) -> Result<Vec<Receipt>> {
        let (ids, now) = (receipts.keys().map(|receipt| receipt.0).collect::<Vec<_>>(), self.installation.clock.now());
        let leased = rounds::find_all(db, self.lease, &ids).await?.into_iter().filter(|due| due.leased_at.is_some());
        let outcomes = leased.filter_map(|due| {
            let is_handled = receipts.remove(&Receipt(due.id, due.generation))?;
            let mut outcome = self.outcome(due, (!is_handled).then_some(AttemptError::PullFailed), now);
            if let Some((reply, attempt)) = reply.zip(outcome.attempt.as_mut()) {
                reply.put_into(attempt);
            }
            Some(outcome)
        });
        self.record(db, &outcomes.collect::<Vec<_>>()).await?;
        Ok(receipts.into_keys().collect())
    }

    fn outcome(&self, delivery: Due, error: Option<AttemptError>, ended_at: Timestamp) -> Outcome {
        let leased_at = delivery.leased_at.unwrap_or(ended_at);
        let mut attempt =
            Envelope::of(&delivery, leased_at).attempt_taking((ended_at - leased_at).to_std().unwrap_or_default());
        attempt.error = error;
        let schedule = &self.composer.config.settings.retry_schedule;
        let next = match (error, delivery.scheduled_at) {
            (None, _) => Next::Delivered,
            (Some(_), Some(at)) if at > ended_at => Next::TryAgain { at, retries_used: delivery.retries_used },
            (Some(_), _) => retry::after_failure(schedule, delivery.retries_used, None, fastrand::f64(), ended_at),
        };
        Outcome { lease: self.lease, delivery, attempt: Some(attempt), next }
    }

    fn unsent(&self, delivery: Due, reason: Reason) -> Outcome {
        Outcome { lease: self.lease, delivery, attempt: None, next: Next::Ended(reason) }
    }

    async fn record(&self, db: &mut PgConnection, batch: &[Outcome]) -> database::Result<()> {
        if batch.is_empty() {
            Ok(())
        } else {
            outcomes::record(
                db,
                &self.installation.bodies,
                &batch.iter().collect::<Vec<_>>(),
                self.installation.clock.now(),
            )
            .await
        }
    }
}
