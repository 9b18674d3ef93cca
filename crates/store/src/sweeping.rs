//! Deletes what has outlived its window, a batch at a time. An id tells its age, so each batch is an index range.

use std::collections::HashMap;

use domain::{AccountId, AccountScope, EventId, SystemScope, Timestamp, time_of};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{blocks::Trim, column, payloads};

/// When the oldest of each kind of row that an account has arrived.
#[derive(Debug, Default)]
pub struct Oldest {
    pub event: Option<Timestamp>,
    pub key: Option<Timestamp>,
    pub duplicate: Option<Timestamp>,
    pub kept_duplicate: Option<Timestamp>,
    pub rejection: Option<Timestamp>,
}

/// The oldest rows of each account, in the order asked for.
pub async fn oldest(db: &mut PgConnection, _: SystemScope, accounts: &[AccountId]) -> sqlx::Result<Vec<Oldest>> {
    let rows = sqlx::query!(
        "
        SELECT account_id, (SELECT id FROM events WHERE account_id = anchors.account_id ORDER BY id LIMIT 1) AS event,
            (SELECT event_id FROM dedup_keys WHERE account_id = anchors.account_id AND event_id > $2 ORDER BY 1 LIMIT 1) AS key,
            (SELECT event_id FROM duplicates WHERE account_id = anchors.account_id ORDER BY 1 LIMIT 1) AS duplicate,
            (SELECT id FROM kept_duplicates WHERE account_id = anchors.account_id ORDER BY id LIMIT 1) AS kept_duplicate,
            (SELECT id FROM rejections WHERE account_id = anchors.account_id AND NOT is_acknowledged ORDER BY id LIMIT 1)
                AS rejection
        FROM anchors WHERE account_id = ANY ($1)
        ",
        &column(accounts, |id| id.uuid()),
        Uuid::nil(),
    );
    let rows: HashMap<_, _> = rows.fetch_all(db).await?.into_iter().map(|row| (row.account_id, row)).collect();
    Ok(column(accounts, |account| {
        rows.get(&account.uuid()).map_or_else(Oldest::default, |row| Oldest {
            event: row.event.map(time_of),
            key: row.key.map(time_of),
            duplicate: row.duplicate.map(time_of),
            kept_duplicate: row.kept_duplicate.map(time_of),
            rejection: row.rejection.map(time_of),
        })
    }))
}

/// How many events arrived from `since` to before `until`, in each account and in no order.
pub async fn count_events(
    db: &mut PgConnection,
    _: SystemScope,
    accounts: &[(AccountId, Timestamp, Timestamp)],
) -> sqlx::Result<Vec<i64>> {
    sqlx::query_scalar!(
        r#"
        SELECT (SELECT count(*) FROM events WHERE account_id = anchors.account_id AND id >= since AND id < until) AS "count!"
        FROM anchors JOIN unnest($1::uuid[], $2::uuid[], $3::uuid[]) AS range (account, since, until) ON account_id = account
        "#,
        &column(accounts, |(account, ..)| account.uuid()),
        &column(accounts, |(_, since, _)| first_id_at(*since)),
        &column(accounts, |(.., until)| first_id_at(*until)),
    )
    .fetch_all(db)
    .await
}

fn first_id_at(time: Timestamp) -> Uuid {
    EventId::first_at(time).uuid()
}

/// Locks the next events from before `cutoff`, oldest first. It waits for a replay or a retry that holds one.
pub async fn lock_events(
    db: &mut PgConnection,
    scope: AccountScope,
    after: Uuid,
    cutoff: Timestamp,
    limit: i64,
) -> sqlx::Result<Vec<EventId>> {
    let ids = sqlx::query_scalar!(
        "SELECT id FROM events WHERE account_id = $1 AND id > $2 AND id < $3 ORDER BY id LIMIT $4 FOR UPDATE",
        scope.uuid(),
        after,
        first_id_at(cutoff),
        limit,
    );
    Ok(ids.fetch_all(db).await?.into_iter().map(EventId::from).collect())
}

/// The events from `first` to `last` that have a pending delivery. Once the events are locked, no more can gain one.
pub async fn undelivered(
    db: &mut PgConnection,
    scope: AccountScope,
    first: EventId,
    last: EventId,
) -> sqlx::Result<Vec<EventId>> {
    let ids = sqlx::query_scalar!(
        "SELECT DISTINCT event_id FROM queue WHERE account_id = $1 AND event_id BETWEEN $2 AND $3",
        scope.uuid(),
        first.uuid(),
        last.uuid(),
    );
    Ok(ids.fetch_all(db).await?.into_iter().map(EventId::from).collect())
}

/// Deletes locked events, which must be sorted, with their bodies, deliveries, attempts and order marks.
pub async fn delete_events(
    db: &mut PgConnection,
    scope: AccountScope,
    events: &[EventId],
    trim: Trim,
) -> sqlx::Result<()> {
    let ids = column(events, |id| id.uuid());
    let (Some(first), Some(last)) = (ids.first(), ids.last()) else { return Ok(()) };
    payloads::remove(db, scope, events, trim).await?;
    sqlx::query!(
        "
        WITH swept AS (
            DELETE FROM events WHERE account_id = $1 AND id BETWEEN $2 AND $3 AND (id IN (SELECT unnest($4::uuid[]))) IS TRUE
            RETURNING endpoint_id, received_at
        ), period AS MATERIALIZED (
            SELECT endpoint_id, min(received_at) AS first, max(received_at) AS last FROM swept GROUP BY endpoint_id
        )
        UPDATE endpoints SET swept_from = least(swept_from, first), swept_until = greatest(swept_until, last)
        FROM period WHERE account_id = $1 AND id = endpoint_id
        ",
        scope.uuid(),
        first,
        last,
        &ids,
    )
    .execute(&mut *db)
    .await?;
    let deliveries = sqlx::query_scalar!(
        "
        WITH unmarked AS (
            DELETE FROM order_marks
            WHERE account_id = $1 AND event_id BETWEEN $2 AND $3 AND (event_id IN (SELECT unnest($4::uuid[]))) IS TRUE
        ), unlisted AS (
            DELETE FROM job_deliveries
            WHERE account_id = $1 AND event_id BETWEEN $2 AND $3 AND (event_id IN (SELECT unnest($4))) IS TRUE
        )
        DELETE FROM deliveries
        WHERE account_id = $1 AND event_id BETWEEN $2 AND $3 AND (event_id IN (SELECT unnest($4))) IS TRUE
        RETURNING id
        ",
        scope.uuid(),
        first,
        last,
        &ids,
    );
    let deliveries = deliveries.fetch_all(&mut *db).await?;
    // This is a separate statement, so that it sees an attempt that was recorded while the one above waited for its
    // delivery.
    sqlx::query!("DELETE FROM attempts WHERE account_id = $1 AND delivery_id = ANY ($2)", scope.uuid(), &deliveries)
        .execute(db)
        .await
        .map(drop)
}

/// Deletes the next dedup keys whose events lie between two ids and have been swept. A key that a later event shares is
/// kept as long as that event. Returns the event id of the last key that it looked at.
pub async fn delete_keys(
    db: &mut PgConnection,
    scope: AccountScope,
    after: Uuid,
    before: Uuid,
    limit: i64,
) -> sqlx::Result<Option<Uuid>> {
    let batch = sqlx::query!(
        "
        WITH next AS MATERIALIZED (
            SELECT ctid, event_id, shared_with FROM dedup_keys WHERE account_id = $1 AND event_id > $2 AND event_id < $3
            ORDER BY event_id LIMIT $4
        ), last AS (
            SELECT event_id FROM next ORDER BY event_id DESC LIMIT 1
        ), swept AS (
            DELETE FROM dedup_keys WHERE on_shard(account_id, $1) AND ctid = ANY (ARRAY(
                SELECT ctid FROM next WHERE event_id NOT IN (
                    SELECT id FROM events WHERE account_id = $1 AND id > $2 AND id <= (SELECT event_id FROM last)
                ) AND (shared_with IS NULL OR shared_with < $3 AND (
                    SELECT true FROM events WHERE account_id = $1 AND id = shared_with
                ) IS NULL)
            ))
            RETURNING event_id
        )
        SELECT (SELECT event_id FROM last) AS last, (SELECT event_id FROM swept ORDER BY event_id DESC LIMIT 1) AS newest_swept
        ",
        scope.uuid(),
        after,
        before,
        limit,
    );
    let batch = batch.fetch_one(&mut *db).await?;
    if let Some(newest) = batch.newest_swept {
        sqlx::query!(
            "
            INSERT INTO sweeps VALUES ($1, $2)
            ON CONFLICT (account_id) DO UPDATE SET keys_swept_until = greatest(sweeps.keys_swept_until, $2)
            ",
            scope.uuid(),
            time_of(newest),
        )
        .execute(db)
        .await?;
    }
    Ok(batch.last)
}

/// Deletes old rejections, kept duplicates, and the duplicate counts of swept events, which keep coming because a key
/// outlives its event. Returns whether more may be left.
pub async fn delete_leftovers(
    db: &mut PgConnection,
    scope: AccountScope,
    event_cutoff: Timestamp,
    rejection_cutoff: Timestamp,
    limit: i64,
) -> sqlx::Result<bool> {
    let most = sqlx::query_scalar!(
        r#"
        WITH uncounted AS (
            DELETE FROM duplicates WHERE on_shard(account_id, $1) AND ctid = ANY (ARRAY(
                SELECT ctid FROM duplicates WHERE account_id = $1 AND event_id < $2
                    AND (SELECT true FROM events WHERE account_id = $1 AND id = event_id) IS NULL
                LIMIT $4
            ))
            RETURNING true
        ), unkept AS (
            DELETE FROM kept_duplicates WHERE on_shard(account_id, $1) AND ctid = ANY (ARRAY(
                SELECT ctid FROM kept_duplicates WHERE account_id = $1 AND id < $2 LIMIT $4
            ))
            RETURNING true
        ), forgotten AS (
            DELETE FROM rejections WHERE on_shard(account_id, $1) AND ctid = ANY (ARRAY(
                SELECT ctid FROM rejections WHERE account_id = $1 AND id < $3 AND NOT is_acknowledged LIMIT $4
            ))
            RETURNING true
        )
        SELECT greatest((SELECT count(*) FROM uncounted), (SELECT count(*) FROM unkept), (SELECT count(*) FROM forgotten)) AS "most!"
        "#,
        scope.uuid(),
        first_id_at(event_cutoff),
        first_id_at(rejection_cutoff),
        limit,
    );
    Ok(most.fetch_one(db).await? == limit)
}
