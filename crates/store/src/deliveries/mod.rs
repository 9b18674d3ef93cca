mod criteria;
mod latest;
mod list;
mod status;

use domain::{AccountScope, DeliveryId, DestinationId, EventId, Timestamp};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

pub use self::{
    criteria::{Candidate, Criteria},
    latest::{Latest, latest},
    list::{DeliveryFilter, list},
    status::{Reason, Status},
};
use crate::{attempts::AttemptError, column, lanes};

#[derive(Debug, Serialize, ToSchema)]
pub struct Delivery {
    pub id: DeliveryId,
    pub event_id: EventId,
    pub destination_id: DestinationId,
    /// What the receiver gets as `webhook-id`.
    pub webhook_id: EventId,
    pub status: Status,
    /// Why it ended, unless it is pending or was delivered.
    pub reason: Option<Reason>,
    /// How many attempts have been made.
    pub attempts: i32,
    pub last_response_status: Option<i32>,
    pub last_error: Option<AttemptError>,
    /// Null too while it waits for an earlier event with its order key, or for its script to be corrected.
    pub next_attempt_at: Option<Timestamp>,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

pub async fn find(db: &mut PgConnection, scope: AccountScope, id: DeliveryId) -> sqlx::Result<Option<Delivery>> {
    Ok(select(db, scope, Wanted { ids: Some(&[id.uuid()]), ..Wanted::default() }).await?.pop())
}

/// All deliveries of these events, newest first.
pub async fn of_events(db: &mut PgConnection, scope: AccountScope, events: &[EventId]) -> sqlx::Result<Vec<Delivery>> {
    select(db, scope, Wanted { events: Some(events), ..Wanted::default() }).await
}

#[derive(Default)]
struct Wanted<'a> {
    ids: Option<&'a [Uuid]>,
    event: Option<EventId>,
    events: Option<&'a [EventId]>,
    destination: Option<DestinationId>,
    status: Option<Status>,
    below: Option<Uuid>,
    most: Option<i64>,
}

async fn select(db: &mut PgConnection, scope: AccountScope, wanted: Wanted<'_>) -> sqlx::Result<Vec<Delivery>> {
    sqlx::query_as!(
        Delivery,
        r#"
        SELECT id AS "id!", event_id AS "event_id!", destination_id AS "destination_id!", status AS "status!: _",
            coalesce(webhook_id, event_id) AS "webhook_id!", reason AS "reason: _", due_at AS next_attempt_at, created_at AS "created_at!", finished_at,
            coalesce(last.number, 0) AS "attempts!", last.response_status AS "last_response_status?",
            last.error AS "last_error?: _"
        FROM (
            SELECT * FROM all_deliveries
            WHERE account_id = $1 AND id < $2 AND ($4::uuid[] IS NULL OR id = ANY ($4)) AND ($5::uuid IS NULL OR event_id = $5)
                AND ($6::uuid IS NULL OR destination_id = $6) AND ($7::text IS NULL OR status = $7)
                AND ($8::uuid[] IS NULL OR event_id = ANY ($8))
            ORDER BY id DESC LIMIT $3
        ) AS delivery
        LEFT JOIN LATERAL (
            SELECT number, response_status, error FROM all_attempts WHERE account_id = $1 AND delivery_id = delivery.id
            ORDER BY number DESC LIMIT 1
        ) AS last ON true
        ORDER BY id DESC
        "#,
        scope.uuid(),
        wanted.below.unwrap_or(Uuid::max()),
        wanted.most,
        wanted.ids,
        wanted.event.map(EventId::uuid),
        wanted.destination.map(DestinationId::uuid),
        wanted.status.map(Status::as_str),
        wanted.events.map(|events| column(events, |id| id.uuid())) as _,
    )
    .fetch_all(db)
    .await
}

/// Makes a delivery due now, which spends no retry. One that has ended goes back to the queue, with its whole retry schedule ahead of it.
/// Only the head of an order key keeps its place in the order. Must run in a transaction that holds the event.
pub async fn retry(
    db: &mut PgConnection,
    scope: AccountScope,
    delivery: &Delivery,
    now: Timestamp,
) -> sqlx::Result<()> {
    let (account, id) = (scope.uuid(), delivery.id.uuid());
    // The row is locked first, so that the next statement sees that a head which has just unparked it has ended.
    sqlx::query!("SELECT id FROM queue WHERE account_id = $1 AND id = $2 FOR NO KEY UPDATE", account, id)
        .fetch_optional(&mut *db)
        .await?;
    sqlx::query!(
        "
        UPDATE queue SET trigger = 'retry', due_at = $3, leased_at = NULL, generation = generation + 1, version = NULL,
            debounced_until = NULL, is_held = NULL,
            scheduled_at = CASE WHEN leased_at IS NULL THEN greatest(scheduled_at, due_at) ELSE scheduled_at END,
            order_key = CASE WHEN NOT EXISTS (
                SELECT FROM queue AS earlier WHERE account_id = $1 AND destination_id = queue.destination_id
                    AND order_key = queue.order_key AND sequence < queue.sequence
            ) THEN order_key END
        WHERE account_id = $1 AND id = $2
        ",
        account,
        id,
        now,
    )
    .execute(&mut *db)
    .await?;
    sqlx::query!(
        "
        WITH reopened AS (DELETE FROM deliveries WHERE account_id = $1 AND id = $2 RETURNING *), first_attempt AS (
            INSERT INTO attempts (account_id, delivery_id, number, trigger, started_at, duration_ms, response_status, sealed_reply)
            SELECT account_id, id, 1, 'first', attempted_at, duration_ms, response_status, sealed_reply
            FROM reopened WHERE attempted_at IS NOT NULL
            ON CONFLICT DO NOTHING
        )
        INSERT INTO queue (account_id, id, event_id, destination_id, webhook_id, created_at, generation, trigger, due_at,
            body_bytes)
        SELECT account_id, id, event_id, destination_id, webhook_id, created_at, generation + 1, 'retry', $3,
            coalesce((SELECT coalesce(unpacked_bytes, length(body)) FROM events WHERE account_id = $1 AND id = event_id), 0)
        FROM reopened
        ",
        account,
        id,
        now,
    )
    .execute(&mut *db)
    .await?;
    lanes::wake(db, scope, delivery.destination_id).await
}
