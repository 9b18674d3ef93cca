//! What waits in the lanes, for the breaker, for a destination's health and for alerts.

use std::collections::HashMap;

use domain::{AccountScope, DeliveryId, DestinationId, Timestamp};
use serde_json::Value;
use sqlx::PgConnection;

use crate::{column, distribution::sole_account, lanes::LaneLease};

pub struct Backlog {
    pub pending: i64,
    pub oldest_at: Option<Timestamp>,
    /// The lane's state as it was last saved.
    pub state: Option<Value>,
}

/// Measures each lane's backlog, in the order asked for. It reads at most `most` rows of each trigger in each lane.
pub async fn measure(
    db: &mut PgConnection,
    lanes: &[(AccountScope, DestinationId)],
    most: i64,
) -> sqlx::Result<Vec<Backlog>> {
    sqlx::query_as!(
        Backlog,
        r#"
        -- Citus runs a subquery with a limit on the shards only as a single value, so its two results share an array.
        WITH samples AS MATERIALIZED (
            SELECT position, (
                SELECT ARRAY[count(*), extract(epoch FROM min(created_at))] FROM (
                    SELECT created_at FROM queue WHERE account_id = anchors.account_id AND destination_id = lane.id AND trigger = kind
                    ORDER BY due_at LIMIT $3
                ) AS waiting
            ) AS sample
            FROM anchors, unnest($1::uuid[], $2::uuid[]) WITH ORDINALITY AS lane (account, id, position),
                unnest(ARRAY['first', 'retry', 'replay']) AS kind
            WHERE account_id = account AND account_id = ANY ($1)
        ), totals AS (
            SELECT position, sum(sample[1])::bigint AS pending, to_timestamp(min(sample[2])) AS oldest_at FROM samples GROUP BY 1
        )
        SELECT coalesce(pending, 0) AS "pending!", oldest_at,
            (SELECT memory FROM lanes WHERE account_id = lane.account AND destination_id = lane.id) AS state
        FROM unnest($1, $2) WITH ORDINALITY AS lane (account, id, position) LEFT JOIN totals USING (position) ORDER BY position
        "#,
        &column(lanes, |(scope, _)| scope.uuid()),
        &column(lanes, |(_, id)| id.uuid()),
        most,
    )
    .fetch_all(db)
    .await
}

/// For each lane in the order asked for, when its last delivery failed, unless one has been delivered since. Only the
/// newest 100 that have ended count.
///
/// Reading those for a thousand lanes is slow, so the account's failures of that time are read first. If there are under 20,
/// and none is the lane's own and later than its newest success, the lane has not failed.
pub async fn last_failures(
    db: &mut PgConnection,
    lanes: &[(AccountScope, DestinationId)],
) -> sqlx::Result<Vec<Option<Timestamp>>> {
    let rows = sqlx::query!(
        r#"
        SELECT lane.id AS "id!", CASE WHEN (
            SELECT count(*) = 20 OR max(finished_at) FILTER (WHERE destination_id = lane.id) >= coalesce((
                SELECT CASE WHEN status = 'delivered' THEN finished_at END FROM deliveries
                WHERE account_id = anchors.account_id AND destination_id = lane.id ORDER BY id DESC LIMIT 1
            ), '-infinity') FROM (
                SELECT destination_id, finished_at FROM deliveries
                WHERE account_id = anchors.account_id AND status <> 'delivered' AND status = ending AND id >= coalesce((
                    SELECT id FROM deliveries WHERE account_id = anchors.account_id AND destination_id = lane.id
                    ORDER BY id DESC OFFSET 99 LIMIT 1
                ), '00000000-0000-0000-0000-000000000000')
                ORDER BY id LIMIT 20
            ) AS failure
        ) THEN (
            SELECT CASE WHEN status <> 'delivered' THEN finished_at END FROM (
                SELECT status, finished_at FROM deliveries WHERE account_id = anchors.account_id AND destination_id = lane.id
                ORDER BY id DESC LIMIT 100
            ) AS recent
            WHERE status IN ('delivered', 'failed', 'expired') ORDER BY finished_at DESC, status = 'delivered' DESC LIMIT 1
        ) END AS failed_at
        FROM unnest($1::uuid[], $2::uuid[]) AS lane (account, id) JOIN anchors ON account_id = account,
            unnest(ARRAY['failed', 'expired']) AS ending
        WHERE on_shard(account_id, $3)
        "#,
        &column(lanes, |(scope, _)| scope.uuid()),
        &column(lanes, |(_, id)| id.uuid()),
        sole_account(lanes, |(scope, _)| *scope),
    );
    let failures: HashMap<_, _> =
        rows.fetch_all(db).await?.into_iter().filter_map(|row| Some((row.id, row.failed_at?))).collect();
    Ok(column(lanes, |(_, id)| failures.get(&id.uuid()).copied()))
}

/// Picks a delivery to probe a receiver with. It prefers a type that is not in `tried`, then a delivery that has not
/// failed yet, and otherwise picks at random, so that no bad event or type keeps the breaker open. It never picks a
/// delivery whose delay has not passed.
///
/// The event's type is returned as a hash, because it goes into the lane's state, which erasures do not reach.
pub async fn pick_probe(
    db: &mut PgConnection,
    lease: LaneLease,
    tried: &[Vec<u8>],
    now: Timestamp,
) -> sqlx::Result<Option<(DeliveryId, Vec<u8>)>> {
    let picked = sqlx::query!(
        r#"
        SELECT id AS "id!", event_type AS "event_type!" FROM (
            SELECT row.*, sha256(coalesce((SELECT event_type FROM events WHERE account_id = $1 AND id = event_id), '')) AS event_type
            FROM unnest(ARRAY['first', 'retry', 'replay']) AS kind, LATERAL (
                (SELECT * FROM queue WHERE account_id = $1 AND destination_id = $2 AND trigger = kind
                    AND due_at <= CASE WHEN kind = 'first' THEN $4::timestamptz ELSE 'infinity' END
                    ORDER BY due_at LIMIT 100)
                UNION ALL
                (SELECT * FROM queue WHERE account_id = $1 AND destination_id = $2 AND trigger = kind
                    AND due_at <= CASE WHEN kind = 'first' THEN $4::timestamptz ELSE 'infinity' END
                    ORDER BY due_at DESC LIMIT 100)
            ) AS row
        ) AS candidate
        WHERE order_key IS NULL OR sequence = (
            SELECT min(sequence) FROM queue WHERE account_id = $1 AND destination_id = $2 AND order_key = candidate.order_key
        )
        ORDER BY event_type = ANY ($3), trigger = 'retry', random() LIMIT 1
        "#,
        lease.scope.uuid(),
        lease.destination_id.uuid(),
        tried,
        now,
    );
    Ok(picked.fetch_optional(db).await?.map(|row| (row.id.into(), row.event_type)))
}

/// Makes up to `limit` waiting retries due now, and returns how many. Each keeps its original time in `scheduled_at`.
pub async fn bring_retries_forward(
    db: &mut PgConnection,
    lease: LaneLease,
    limit: i64,
    now: Timestamp,
) -> sqlx::Result<u64> {
    let update = sqlx::query!(
        "
        UPDATE queue SET due_at = $3, scheduled_at = greatest(scheduled_at, due_at)
        WHERE on_shard(account_id, $1) AND ctid = ANY (ARRAY(
            SELECT ctid FROM queue WHERE account_id = $1 AND destination_id = $2 AND trigger = 'retry' AND due_at > $3 LIMIT $4
        ))
        ",
        lease.scope.uuid(),
        lease.destination_id.uuid(),
        now,
        limit,
    );
    Ok(update.execute(db).await?.rows_affected())
}

/// Makes up to `limit` of the deliveries that a failing script has held due again, and returns how many.
pub async fn release_held(db: &mut PgConnection, lease: LaneLease, limit: i64) -> sqlx::Result<u64> {
    let update = sqlx::query!(
        "
        UPDATE queue SET due_at = created_at, is_held = NULL
        WHERE on_shard(account_id, $1) AND ctid = ANY (ARRAY(
            SELECT ctid FROM queue
            WHERE account_id = $1 AND destination_id = $2 AND trigger = 'retry' AND due_at IS NULL AND is_held LIMIT $3
        ))
        ",
        lease.scope.uuid(),
        lease.destination_id.uuid(),
        limit,
    );
    Ok(update.execute(db).await?.rows_affected())
}
