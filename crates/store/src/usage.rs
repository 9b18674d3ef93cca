//! Usage by account and day. Traffic appends deltas, and a roll-up moves them into the days' totals.

use chrono::NaiveDate;
use domain::{AccountId, AccountScope, Month, Span, SystemScope};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::traffic;

#[derive(
    Debug,
    Default,
    Clone,
    Copy,
    PartialEq,
    Serialize,
    Deserialize,
    ToSchema,
    derive_more::Add,
    derive_more::Sub,
    derive_more::Sum,
)]
pub struct Usage {
    pub events: i64,
    pub duplicates: i64,
    pub rejections: i64,
    /// Counted when they are made.
    pub deliveries: i64,
    /// Those of `deliveries` that were made when their events arrived.
    pub first_deliveries: i64,
    /// Those of `deliveries` that were made by replays.
    pub replays: i64,
    pub attempts: i64,
    /// Of the events' bodies.
    pub bytes: i64,
}

#[derive(Debug)]
pub struct DayOfUsage {
    pub account_id: AccountId,
    /// In UTC.
    pub day: NaiveDate,
    pub usage: Usage,
}

/// From `first` to `last`, both included, newest first.
#[derive(Debug, Clone, Copy)]
pub struct Days {
    pub first: NaiveDate,
    pub last: NaiveDate,
}

impl Days {
    pub fn of(month: Month) -> Self {
        Self { first: month.start().date_naive(), last: (month.end() - Span::days(1)).date_naive() }
    }
}

pub async fn by_day(db: &mut PgConnection, scope: AccountScope, days: Days) -> sqlx::Result<Vec<DayOfUsage>> {
    select(db, Some(scope.account_id()), days, i64::MAX).await
}

/// The usage of one account or of all, for operators.
pub async fn by_account_and_day(
    db: &mut PgConnection,
    _: SystemScope,
    account: Option<AccountId>,
    days: Days,
    limit: i64,
) -> sqlx::Result<Vec<DayOfUsage>> {
    select(db, account, days, limit).await
}

/// Totals and deltas are read in one snapshot, so a roll-up can neither hide nor double anything. A day thus comes in up to
/// two rows, which are added up here, since the database takes several times as long over it.
async fn select(
    db: &mut PgConnection,
    account: Option<AccountId>,
    days: Days,
    limit: i64,
) -> sqlx::Result<Vec<DayOfUsage>> {
    let rows = sqlx::query!(
        r#"
        SELECT account_id AS "account_id!", day AS "day!", events AS "events!", duplicates AS "duplicates!",
            rejections AS "rejections!", deliveries AS "deliveries!", replays AS "replays!", attempts AS "attempts!",
            bytes AS "bytes!"
        FROM (
            SELECT account_id, day, events, duplicates, rejections, deliveries, replays, attempts, bytes FROM usage
            WHERE on_shard(account_id, $1)
            UNION ALL
            SELECT account_id, day, sum(events)::bigint, sum(duplicates)::bigint, sum(rejections)::bigint,
                sum(deliveries)::bigint, sum(replays)::bigint, sum(attempts)::bigint, sum(bytes)::bigint
            FROM usage_deltas WHERE on_shard(account_id, $1) GROUP BY 1, 2
        ) AS parts
        -- A delta that only changes storage makes no day of usage.
        WHERE day BETWEEN $2 AND $3 AND events + duplicates + rejections + deliveries + attempts > 0
        ORDER BY day DESC, account_id LIMIT $4
        "#,
        account.map(AccountId::uuid),
        days.first,
        days.last,
        limit.saturating_mul(2),
    );
    let parts = rows.fetch_all(db).await?.into_iter().map(|row| DayOfUsage {
        account_id: row.account_id.into(),
        day: row.day,
        usage: Usage {
            events: row.events,
            duplicates: row.duplicates,
            rejections: row.rejections,
            deliveries: row.deliveries,
            first_deliveries: row.deliveries - row.replays,
            replays: row.replays,
            attempts: row.attempts,
            bytes: row.bytes,
        },
    });
    let mut days: Vec<_> = parts.collect();
    days.dedup_by(|part, first| {
        let is_same_day = (part.account_id, part.day) == (first.account_id, first.day);
        first.usage = if is_same_day { first.usage + part.usage } else { first.usage };
        is_same_day
    });
    days.truncate(limit as usize);
    Ok(days)
}

/// Moves all of one account's deltas into its totals, before a purge would delete them.
pub async fn roll_up_account(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<()> {
    sqlx::query!(
        "
        WITH moved AS (DELETE FROM usage_deltas WHERE account_id = $1 RETURNING *)
        INSERT INTO usage (account_id, day, events, duplicates, rejections, deliveries, attempts, bytes, replays)
        SELECT account_id, day, sum(events), sum(duplicates), sum(rejections), sum(deliveries), sum(attempts), sum(bytes),
            sum(replays)
        FROM moved GROUP BY account_id, day ORDER BY account_id, day
        ON CONFLICT (account_id, day) DO UPDATE SET
            events = usage.events + excluded.events, duplicates = usage.duplicates + excluded.duplicates,
            rejections = usage.rejections + excluded.rejections, deliveries = usage.deliveries + excluded.deliveries,
            attempts = usage.attempts + excluded.attempts, bytes = usage.bytes + excluded.bytes, replays = usage.replays + excluded.replays
        ",
        scope.uuid(),
    )
    .execute(db)
    .await
    .map(drop)
}

/// Moves about `limit` deltas into the totals of usage and storage, and into the charts, and says how many.
pub async fn roll_up(db: &mut PgConnection, system: SystemScope, limit: i64) -> sqlx::Result<i64> {
    let moved = sqlx::query_scalar!(
        r#"
        WITH last AS MATERIALIZED (
            SELECT * FROM (SELECT account_id, id FROM usage_deltas ORDER BY 1, 2 LIMIT $1) AS next ORDER BY 1 DESC, 2 DESC LIMIT 1
        ), moved AS (
            DELETE FROM usage_deltas WHERE (account_id, id) <= ((SELECT account_id FROM last), (SELECT id FROM last)) RETURNING *
        ), added AS (
            INSERT INTO usage (account_id, day, events, duplicates, rejections, deliveries, attempts, bytes, replays)
            SELECT account_id, day, sum(events), sum(duplicates), sum(rejections), sum(deliveries), sum(attempts), sum(bytes),
                sum(replays)
            FROM moved GROUP BY account_id, day ORDER BY account_id, day
            ON CONFLICT (account_id, day) DO UPDATE SET
                events = usage.events + excluded.events, duplicates = usage.duplicates + excluded.duplicates,
                rejections = usage.rejections + excluded.rejections, deliveries = usage.deliveries + excluded.deliveries,
                attempts = usage.attempts + excluded.attempts, bytes = usage.bytes + excluded.bytes, replays = usage.replays + excluded.replays
        ), charted AS (
            INSERT INTO traffic AS so_far (account_id, grain, at, events, duplicates, rejections, deliveries)
            SELECT account_id, grain, date_trunc(grain, at, 'UTC'), sum(events), sum(duplicates), sum(rejections), sum(deliveries)
            FROM moved, unnest(ARRAY['minute', 'hour']) AS grain GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
            ON CONFLICT (account_id, grain, at) DO UPDATE SET
                events = so_far.events + excluded.events, duplicates = so_far.duplicates + excluded.duplicates,
                rejections = so_far.rejections + excluded.rejections, deliveries = so_far.deliveries + excluded.deliveries
        ), stored AS (
            INSERT INTO storage_totals AS so_far (account_id, fresh_events, body_bytes, stored_bytes, archived_bytes)
            SELECT account_id, sum(fresh_events), sum(body_bytes), sum(stored_bytes), sum(archived_bytes)
            FROM moved GROUP BY 1 ORDER BY 1
            ON CONFLICT (account_id) DO UPDATE SET
                fresh_events = so_far.fresh_events + excluded.fresh_events, body_bytes = so_far.body_bytes + excluded.body_bytes,
                stored_bytes = so_far.stored_bytes + excluded.stored_bytes,
                archived_bytes = so_far.archived_bytes + excluded.archived_bytes
        )
        SELECT count(*) AS "count!" FROM moved
        "#,
        limit,
    );
    let moved = moved.fetch_all(&mut *db).await?.into_iter().sum();
    if moved < limit {
        traffic::forget_old(db, system).await?;
    }
    Ok(moved)
}
