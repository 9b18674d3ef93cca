//! Adds pending deliveries to the queue and ends them. A lane reads it through [`crate::lanes::rounds`].

use domain::{AccountScope, DeliveryId, DestinationId, EventId, Timestamp, words};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{column, deliveries::Reason, lanes::LaneLease};

words! {
    /// Why an attempt is made.
    pub stored enum Trigger { First = "first", Retry = "retry", Replay = "replay" }
}

impl Trigger {
    pub const ALL: [Self; 3] = [Self::First, Self::Retry, Self::Replay];
}

/// A delivery that a job makes, or brings forward.
pub struct Resend {
    pub id: DeliveryId,
    pub event_id: EventId,
    pub destination_id: DestinationId,
    /// Takes the place of the event's id.
    pub webhook_id: Option<EventId>,
    pub body_bytes: i32,
    pub due_at: Timestamp,
}

/// Queues new deliveries of stored events. The transaction must have locked them with
/// [`crate::events::lock_for_queueing`].
pub async fn add_replays(
    db: &mut PgConnection,
    scope: AccountScope,
    replays: &[Resend],
    now: Timestamp,
) -> sqlx::Result<()> {
    sqlx::query!(
        "
        WITH queued AS (
            -- A microsecond apart, so that they go in the order given.
            INSERT INTO queue (account_id, id, event_id, destination_id, webhook_id, body_bytes, trigger, created_at, due_at)
            SELECT $1, id, event_id, destination_id, webhook_id, bytes, 'replay', $2, due_at + turn * interval '1 us'
            FROM unnest($3::uuid[], $4::uuid[], $5::uuid[], $6::uuid[], $7::integer[], $8::timestamptz[])
                WITH ORDINALITY AS replay (id, event_id, destination_id, webhook_id, bytes, due_at, turn)
            RETURNING destination_id
        ), woken AS (
            INSERT INTO wakes (account_id, destination_id) SELECT DISTINCT $1::uuid, destination_id FROM queued
        )
        INSERT INTO usage_deltas (account_id, day, deliveries, replays)
        SELECT $1, ($2::timestamptz AT TIME ZONE 'UTC')::date, count(*), count(*) FROM queued HAVING count(*) > 0
        ",
        scope.uuid(),
        now,
        &column(replays, |replay| replay.id.uuid()),
        &column(replays, |replay| replay.event_id.uuid()),
        &column(replays, |replay| replay.destination_id.uuid()),
        column(replays, |replay| replay.webhook_id.map(EventId::uuid)) as _,
        &column(replays, |replay| replay.body_bytes),
        &column(replays, |replay| replay.due_at),
    )
    .execute(db)
    .await
    .map(drop)
}

/// Makes pending deliveries due at their new times, in their order and without spending a retry. One that comes with a new
/// `webhook-id` is sent under that, even if an attempt is under way. The caller wakes their lanes.
pub async fn bring_forward(db: &mut PgConnection, scope: AccountScope, deliveries: &[Resend]) -> sqlx::Result<()> {
    sqlx::query!(
        "
        UPDATE queue SET due_at = CASE WHEN due_at IS NOT NULL THEN new_time END, leased_at = NULL,
            scheduled_at = CASE WHEN leased_at IS NULL THEN greatest(scheduled_at, due_at) ELSE scheduled_at END,
            webhook_id = coalesce(new_id, webhook_id), generation = generation + (new_id IS NOT NULL)::integer
        FROM unnest($2::uuid[], $3::uuid[], $4::timestamptz[]) AS wanted (delivery, new_id, new_time)
        WHERE account_id = $1 AND id = ANY (ARRAY[delivery]) AND (new_id IS NOT NULL OR due_at > new_time AND leased_at IS NULL)
        ",
        scope.uuid(),
        &column(deliveries, |it| it.id.uuid()),
        column(deliveries, |it| it.webhook_id.map(EventId::uuid)) as _,
        &column(deliveries, |it| it.due_at),
    )
    .execute(db)
    .await
    .map(drop)
}

/// Cancels up to `limit` of a deleted destination's pending deliveries, and says how many.
pub async fn cancel_lane(db: &mut PgConnection, lease: LaneLease, limit: i64, now: Timestamp) -> sqlx::Result<usize> {
    let ids = sqlx::query_scalar!(
        "SELECT id FROM queue WHERE account_id = $1 AND destination_id = $2 ORDER BY trigger, due_at LIMIT $3",
        lease.scope.uuid(),
        lease.destination_id.uuid(),
        limit,
    );
    let ids = ids.fetch_all(&mut *db).await?;
    end(db, lease.scope, &ids, Reason::DestinationDeleted, now).await.map(|_| ids.len())
}

/// Ends the pending deliveries of these events, and returns those that it ended.
pub async fn end_for_events(
    db: &mut PgConnection,
    scope: AccountScope,
    events: &[EventId],
    reason: Reason,
    now: Timestamp,
) -> sqlx::Result<Vec<(EventId, DestinationId)>> {
    let ids = sqlx::query_scalar!(
        "
        SELECT row.id FROM unnest($2::uuid[]) AS event,
        LATERAL (SELECT id FROM queue WHERE account_id = $1 AND event_id = event OFFSET 0) AS row
        ",
        scope.uuid(),
        &column(events, |id| id.uuid()),
    );
    let ids = ids.fetch_all(&mut *db).await?;
    end(db, scope, &ids, reason, now).await
}

/// Moves deliveries from the queue to the history. It wakes the lanes of ordered ones, since a row that was parked
/// behind one of them may now be due.
pub async fn end(
    db: &mut PgConnection,
    scope: AccountScope,
    ids: &[Uuid],
    reason: Reason,
    now: Timestamp,
) -> sqlx::Result<Vec<(EventId, DestinationId)>> {
    let ended = sqlx::query!(
        "
        WITH ended AS (
            DELETE FROM queue WHERE account_id = $1 AND id = ANY ($2) RETURNING *
        ), woken AS (
            INSERT INTO wakes (account_id, destination_id)
            SELECT DISTINCT account_id, destination_id FROM ended WHERE order_key IS NOT NULL
        )
        INSERT INTO deliveries (account_id, id, event_id, destination_id, webhook_id, created_at, generation, finished_at,
            status, reason)
        SELECT account_id, id, event_id, destination_id, webhook_id, created_at, generation, $3, $4, $5 FROM ended
        RETURNING event_id, destination_id
        ",
        scope.uuid(),
        ids,
        now,
        reason.status().as_str(),
        reason.as_str(),
    );
    Ok(ended.fetch_all(db).await?.into_iter().map(|row| (row.event_id.into(), row.destination_id.into())).collect())
}

pub async fn count(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<i64> {
    sqlx::query_scalar!(r#"SELECT count(*) AS "count!" FROM queue WHERE account_id = $1"#, scope.uuid())
        .fetch_one(db)
        .await
}
