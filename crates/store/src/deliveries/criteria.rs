//! Picks deliveries by what happened to them: when they were attempted, what the receiver answered, and what sent them.
//!
//! No index holds the times of attempts, since every event would pay for one. Callers read deliveries in batches, and
//! narrow each batch here.

use std::collections::HashSet;

use domain::{AccountScope, DeliveryId, DestinationId, EventId, JobId, Moment, ResponseStatus, Timestamp};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{column, job_deliveries};

/// A delivery must meet all that is given, and one and the same attempt must meet the first three.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Criteria {
    pub attempted_since: Option<Moment>,
    pub attempted_until: Option<Moment>,
    pub response_status: Option<ResponseStatus>,
    pub job_id: Option<JobId>,
    pub webhook_id: Option<EventId>,
}

/// As much of a delivery as is needed to pick it.
pub struct Candidate {
    pub id: DeliveryId,
    pub event_id: EventId,
    pub destination_id: DestinationId,
    pub(super) webhook_id: Option<Uuid>,
    /// `None` while it is pending.
    pub finished_at: Option<Timestamp>,
}

impl Criteria {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// An event and its delivery are older than their attempts, so no id from here on can match.
    pub(crate) fn ids_end_at(&self) -> Uuid {
        self.attempted_until.map_or(Uuid::max(), |Moment(until)| DeliveryId::first_at(until).uuid())
    }

    /// The deliveries of these events that match, to one destination or to any.
    pub async fn among_deliveries_of(
        &self,
        db: &mut PgConnection,
        scope: AccountScope,
        events: &[EventId],
        destination: Option<DestinationId>,
    ) -> sqlx::Result<Vec<Candidate>> {
        let candidates = sqlx::query_as!(
            Candidate,
            r#"
            SELECT id AS "id!", event_id AS "event_id!", destination_id AS "destination_id!", webhook_id, finished_at
            FROM unnest($2::uuid[]) AS event,
                LATERAL (SELECT * FROM all_deliveries WHERE account_id = $1 AND event_id = event OFFSET 0) AS delivery
            WHERE $3::uuid IS NULL OR destination_id = $3
            "#,
            scope.uuid(),
            &column(events, |id| id.uuid()),
            destination.map(DestinationId::uuid),
        );
        let candidates = candidates.fetch_all(&mut *db).await?;
        self.narrow(db, scope, candidates).await
    }

    pub(super) async fn narrow(
        &self,
        db: &mut PgConnection,
        scope: AccountScope,
        mut candidates: Vec<Candidate>,
    ) -> sqlx::Result<Vec<Candidate>> {
        if let Some(id) = self.webhook_id {
            let renamed = job_deliveries::renamed(db, scope, &[id]).await?.remove(&id);
            candidates.retain(|it| match &renamed {
                Some(renamed) => renamed.deliveries.contains(&it.id.uuid()),
                // A first delivery has its event's time in its id, and had the event's id even if it was renamed later.
                None => it.event_id == id && (it.webhook_id.is_none() || it.is_first()),
            });
        }
        if let Some(job) = self.job_id {
            let sent = job_deliveries::among(db, scope, job, &ids(&candidates)).await?;
            keep(&mut candidates, sent);
        }
        if let Some(Moment(since)) = self.attempted_since {
            candidates.retain(|it| it.finished_at.is_none_or(|finished_at| finished_at >= since));
        }
        if self.attempted_since.or(self.attempted_until).is_some() || self.response_status.is_some() {
            let attempted = self.with_such_an_attempt(db, scope, &ids(&candidates)).await?;
            keep(&mut candidates, attempted);
        }
        Ok(candidates)
    }

    async fn with_such_an_attempt(
        &self,
        db: &mut PgConnection,
        scope: AccountScope,
        deliveries: &[Uuid],
    ) -> sqlx::Result<Vec<Uuid>> {
        sqlx::query_scalar!(
            r#"
            SELECT delivery AS "delivery!" FROM unnest($2::uuid[]) AS delivery,
                LATERAL (SELECT started_at, response_status FROM all_attempts WHERE account_id = $1 AND delivery_id = delivery OFFSET 0) AS attempt
            WHERE ($3::timestamptz IS NULL OR started_at >= $3) AND ($4::timestamptz IS NULL OR started_at < $4)
                AND ($5::integer IS NULL OR response_status BETWEEN $5 AND $6)
            "#,
            scope.uuid(),
            deliveries,
            self.attempted_since.map(|Moment(time)| time),
            self.attempted_until.map(|Moment(time)| time),
            self.response_status.map(|status| i32::from(status.first)),
            self.response_status.map(|status| i32::from(status.last)),
        )
        .fetch_all(db)
        .await
    }
}

impl Candidate {
    fn is_first(&self) -> bool {
        domain::time_of(self.id.uuid()) == domain::time_of(self.event_id.uuid())
    }
}

fn ids(candidates: &[Candidate]) -> Vec<Uuid> {
    column(candidates, |candidate| candidate.id.uuid())
}

fn keep(candidates: &mut Vec<Candidate>, ids: Vec<Uuid>) {
    let ids: HashSet<_> = ids.into_iter().collect();
    candidates.retain(|candidate| ids.contains(&candidate.id.uuid()));
}
