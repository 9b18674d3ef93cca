use domain::{AccountScope, DeliveryId, DestinationId, Timestamp};
use sqlx::PgConnection;

use crate::{column, lanes::LaneLease};

/// Whether any row is due. It is one cheap statement, so that a long poll can repeat it.
pub async fn has_due(
    db: &mut PgConnection,
    scope: AccountScope,
    destination: DestinationId,
    now: Timestamp,
) -> sqlx::Result<bool> {
    let found = sqlx::query_scalar!(
        "
        SELECT true FROM unnest(ARRAY['first', 'retry', 'replay']) AS kind, LATERAL (
            SELECT FROM queue WHERE account_id = $1 AND destination_id = $2 AND trigger = kind AND due_at <= $3
            ORDER BY due_at LIMIT 1
        ) AS due
        LIMIT 1
        ",
        scope.uuid(),
        destination.uuid(),
        now,
    );
    Ok(found.fetch_optional(db).await?.is_some())
}

/// Hands rows to a puller until `deadline`. Gives each one's new generation, which is what its receipt must name.
pub async fn lease(
    db: &mut PgConnection,
    lease: LaneLease,
    ids: &[DeliveryId],
    now: Timestamp,
    deadline: Timestamp,
) -> sqlx::Result<Vec<(DeliveryId, i32)>> {
    let leased = sqlx::query!(
        "
        -- With a plain `account_id = $1`, a planner that last saw the queue drained would read all of the account's rows.
        UPDATE queue SET leased_at = $3, due_at = $4, generation = generation + 1
        FROM (SELECT $1::uuid AS account, unnest($2::uuid[]) AS delivery) AS pulled
        WHERE account_id = ANY (ARRAY[account]) AND id = delivery AND on_shard(account_id, $1)
        RETURNING id, generation
        ",
        lease.scope.uuid(),
        &column(ids, |id| id.uuid()),
        now,
        deadline,
    );
    Ok(leased.fetch_all(db).await?.into_iter().map(|row| (row.id.into(), row.generation)).collect())
}
