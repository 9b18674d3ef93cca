//! The whole installation at a glance, for operators.

use database::citus;
use domain::{AccountId, SystemScope, Timestamp};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct AccountActivity {
    pub id: AccountId,
    pub name: String,
    /// Accepted in the current hour and the 23 before it.
    pub events: i64,
    /// Pending deliveries.
    pub backlog: i64,
    pub open_alerts: i64,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct SweeperProgress {
    pub accounts: usize,
    /// Those that still have an event past its window. One that awaits delivery is kept for the backlog grace.
    pub accounts_behind: usize,
    /// How far past its window the most overdue event is.
    pub lag_seconds: i64,
}

/// Of each account that has recent events, a backlog or an open alert. The busiest come first.
pub async fn activity(db: &mut PgConnection, _: SystemScope) -> sqlx::Result<Vec<AccountActivity>> {
    sqlx::query_as!(
        AccountActivity,
        r#"
        WITH flows AS MATERIALIZED (
            SELECT account_id, sum(events) AS events, sum(backlog) AS backlog FROM (
                SELECT account_id, events, 0 AS backlog FROM traffic WHERE grain = 'hour' AND at > now() - interval '1 day'
                UNION ALL SELECT account_id, events, 0 FROM usage_deltas WHERE at > now() - interval '1 day'
                UNION ALL SELECT account_id, 0, count(*) FROM queue GROUP BY 1
            ) AS parts GROUP BY 1
        )
        SELECT id, name, sum(events)::bigint AS "events!", sum(backlog)::bigint AS "backlog!",
            sum(open_alerts)::bigint AS "open_alerts!"
        FROM (
            SELECT *, 0 AS open_alerts FROM flows
            UNION ALL SELECT account_id, 0, 0, count(*) FROM alerts WHERE resolved_at IS NULL GROUP BY 1
        ) AS parts JOIN accounts ON id = account_id
        WHERE deleted_at IS NULL AND id <> $1 GROUP BY id ORDER BY 3 DESC, id
        "#,
        AccountId::OPERATORS.uuid(),
    )
    .fetch_all(db)
    .await
}

pub async fn database_bytes(db: &mut PgConnection) -> sqlx::Result<i64> {
    let own = sqlx::query_scalar!(r#"SELECT pg_database_size(current_database()) AS "bytes!""#);
    Ok(own.fetch_one(&mut *db).await? + citus::bytes_on_workers(db).await?)
}

pub struct Vitals {
    pub pending: i64,
    pub oldest_pending_at: Option<Timestamp>,
    pub open_breakers: i64,
    pub delivery_nodes: i64,
}

/// Reads the queue, and no history.
pub async fn vitals(db: &mut PgConnection, _: SystemScope) -> sqlx::Result<Vitals> {
    sqlx::query_as!(
        Vitals,
        r#"
        WITH backlog AS MATERIALIZED (SELECT count(*) AS pending, min(created_at) AS oldest_pending_at FROM queue)
        SELECT pending AS "pending!", oldest_pending_at,
            (SELECT count(*) FROM alerts WHERE resolved_at IS NULL AND kind = 'destination_down') AS "open_breakers!",
            (SELECT count(*) FROM leases WHERE expires_at > now()) AS "delivery_nodes!"
        FROM backlog
        "#
    )
    .fetch_one(db)
    .await
}
