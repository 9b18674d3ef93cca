use std::{collections::HashMap, time::Duration};

use actix_web::post;
use delivery::{AppReply, PullResult, Pulled, Puller, Receipt};
use domain::{DestinationId, Span, Timestamp};
use serde::{Deserialize, Serialize};
use store::pulls;
use tenant_config::input::Count;
use tokio::time::sleep;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::event_message::{self, EventMessage};
use crate::{
    access::Developer,
    input::{Body, Id},
    reply::{ApiError, Reply, Result, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(pull).service(acknowledge).service(event_message::show_message);
}

const LONGEST_WAIT: Span = Span::seconds(30);
const POLL: Duration = Duration::from_millis(100);
const MOST_RECEIPTS: usize = 1000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Pull {
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 1000, default = 10)]
    max: Option<Count<1, 1000>>,
    /// How long to wait for an event: not at all by default. More than 30s counts as 30s.
    wait: Option<Span>,
    /// How long you have to acknowledge: 30s by default, and at most 12h.
    lease: Option<Span>,
}

#[derive(Serialize, ToSchema)]
struct PulledEvents {
    data: Vec<PulledEvent>,
}

#[derive(Serialize, ToSchema)]
struct PulledEvent {
    receipt: Receipt,
    #[serde(flatten)]
    message: EventMessage,
}

#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "must be true, false or a list of receipts")]
enum Failed {
    All(bool),
    These(Vec<Receipt>),
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Acknowledgement {
    #[serde(default)]
    receipts: Vec<Receipt>,
    /// `true` if `receipts` could not be handled, or the receipts that could not. Those follow the retry schedule.
    failed: Option<Failed>,
    /// If you forwarded the events, what the app answered. Their attempts keep it.
    response: Option<AppReply>,
}

#[derive(Serialize, ToSchema)]
struct Acknowledged {
    acknowledged: usize,
    /// Receipts that changed nothing: used before, or their lease ended and the event was offered again.
    stale: Vec<Receipt>,
}

impl From<Pulled> for PulledEvent {
    fn from(Pulled { receipt, headers, body }: Pulled) -> Self {
        Self { receipt, message: EventMessage::new(&headers, &body) }
    }
}

/// Pull events
///
/// Each is yours until its lease ends. One that is not acknowledged by then has failed an attempt.
#[utoipa::path(params(("id" = DestinationId, Path)), request_body = Pull, responses((status = 200, body = PulledEvents)))]
#[post("/v1/destinations/{id}/pull")]
async fn pull(tenant: Developer, Id(id): Id<DestinationId>, Body(asked): Body<Pull>) -> Reply {
    let lease = asked.lease.unwrap_or(Span::seconds(30)).within(Span::millis(100), Span::hours(12));
    let lease = lease.map_err(|why| ApiError::invalid("lease", why))?;
    let most = asked.max.map_or(10, |max| max.0 as usize);
    let waits_until = tenant.now() + asked.wait.unwrap_or(Span::ZERO).min(LONGEST_WAIT);
    let busy = || ApiError::rate_limited("Too many pulls are waiting.", Duration::from_secs(1));
    let _waiting = tenant.api.waiting_slots.try_take(tenant.account.id, id.uuid(), 1).ok_or_else(busy)?;
    let pulled = LongPoll { tenant: &tenant, id, most, lease, waits_until }.run().await?;
    ok(PulledEvents { data: pulled.into_iter().map(PulledEvent::from).collect() })
}

/// A pull that waits for events. It holds no database connection while it waits.
struct LongPoll<'a> {
    tenant: &'a Developer,
    id: DestinationId,
    most: usize,
    lease: Span,
    waits_until: Timestamp,
}

impl LongPoll<'_> {
    async fn run(&self) -> Result<Vec<Pulled>> {
        let tenant = self.tenant;
        let (mut pulled, mut booked_at) = self.pull(true, false).await?;
        let may_wait = || tenant.now() < self.waits_until && !tenant.api.parts.stop.is_cancelled();
        while pulled.is_empty() && may_wait() {
            sleep(POLL).await;
            let is_time = match booked_at {
                Some(at) => at <= tenant.now(),
                None => pulls::has_due(&mut *tenant.db_again().await?, tenant.scope, self.id, tenant.now()).await?,
            };
            if is_time {
                (pulled, booked_at) = self.pull(false, booked_at.is_some()).await?;
            }
        }
        Ok(pulled)
    }

    /// Gives the events, or the time at which the plan's rate will let one go.
    async fn pull(&self, is_first: bool, has_booked: bool) -> Result<(Vec<Pulled>, Option<Timestamp>)> {
        let (tenant, mut has_looked_again) = (self.tenant, false);
        loop {
            let PullResult { mut leased, has_cleared, booked_at } =
                self.lease(is_first && !has_looked_again, has_booked).await?;
            let pulled = leased.compose(&tenant.api.parts.scripts).await?;
            let may_find_more = has_cleared || leased.has_withheld();
            if leased.has_withheld() {
                let mut db = tenant.db_again().await?;
                let mut tx = tenant.api.parts.database.begin_by_index(&mut db).await?;
                leased.record_withheld(&mut tx, tenant.config()).await?;
                tx.commit().await?;
            }
            if !pulled.is_empty() || booked_at.is_some() || !may_find_more || has_looked_again {
                return Ok((pulled, booked_at));
            }
            has_looked_again = true;
        }
    }

    async fn lease(&self, is_first: bool, has_booked: bool) -> Result<PullResult> {
        let (tenant, _slot) = (self.tenant, self.tenant.heavy_slot().await);
        let mut db = if is_first { tenant.db().await? } else { tenant.db_again().await? };
        loop {
            let mut tx = tenant.api.parts.database.begin_by_index(&mut db).await?;
            let puller = Puller::lock(&mut tx, tenant.config(), self.id).await?;
            match puller.pull(&mut tx, self.most, self.lease, has_booked, self.waits_until).await? {
                Some(result) => return Ok(tx.commit().await.map(|()| result)?),
                None => tx.rollback().await?,
            }
        }
    }
}

/// Acknowledge pulled events
#[utoipa::path(params(("id" = DestinationId, Path)), request_body = Acknowledgement, responses((status = 200, body = Acknowledged)))]
#[post("/v1/destinations/{id}/ack")]
async fn acknowledge(tenant: Developer, Id(id): Id<DestinationId>, Body(sent): Body<Acknowledgement>) -> Reply {
    let are_handled = !matches!(sent.failed, Some(Failed::All(true)));
    let mut receipts: HashMap<_, _> = sent.receipts.into_iter().map(|receipt| (receipt, are_handled)).collect();
    if let Some(Failed::These(failed)) = sent.failed {
        receipts.extend(failed.into_iter().map(|receipt| (receipt, false)));
    }
    if receipts.len() > MOST_RECEIPTS {
        return Err(ApiError::invalid("receipts", format!("must have at most {MOST_RECEIPTS}")));
    }
    let (count, mut db) = (receipts.len(), tenant.db().await?);
    let mut tx = tenant.api.parts.database.begin_by_index(&mut db).await?;
    let stale = Puller::lock(&mut tx, tenant.config(), id)
        .await?
        .acknowledge(&mut tx, receipts, sent.response.as_ref())
        .await?;
    tx.commit().await?;
    ok(Acknowledged { acknowledged: count - stale.len(), stale })
}
