//! Requests that failed verification. Strangers can make these, so each endpoint keeps only so many. It keeps the
//! earliest, so that a flood cannot push out real events that are waiting for the right secret.

use std::collections::HashMap;

use bytes::Bytes;
use database::Place;
use domain::{AccountScope, EndpointId, Page, Paging, RejectionId, Span, Timestamp};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{column, distribution::sole_account};

pub const MOST_PER_ENDPOINT: i64 = 10_000;
pub const MOST_BYTES_PER_ENDPOINT: i64 = 128 << 20;
/// A gap this long ends a run of rejections.
pub const END_OF_RUN: Span = Span::minutes(15);

pub fn place(owner: Uuid, id: Uuid) -> Place {
    Place { table: "rejections", owner, id }
}

pub struct NewRejection {
    pub scope: AccountScope,
    pub config_version: i64,
    pub id: RejectionId,
    pub endpoint_id: EndpointId,
    pub received_at: Timestamp,
    pub reason: &'static str,
    pub detail: String,
    pub address: Option<String>,
    /// The sealed head and the body. `None` when the endpoint is known to be at a cap: it is then only counted.
    pub request: Option<(Vec<u8>, Bytes)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filing {
    Kept,
    /// `at_cap` is false when there is room for smaller ones.
    Dropped {
        at_cap: bool,
    },
    /// Nothing was written: the request must be judged again.
    ConfigChanged,
}

pub async fn file(db: &mut PgConnection, rejections: &[&NewRejection]) -> sqlx::Result<Vec<Filing>> {
    let requests = column(rejections, |rejection| rejection.request.as_ref());
    let rows = sqlx::query!(
        r#"
        WITH current AS (
            SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::timestamptz[], $5::bigint[], $6::integer[])
                AS request (account_id, id, endpoint_id, received_at, version, bytes)
            WHERE version = (SELECT config_version FROM accounts WHERE accounts.id = request.account_id)
        ), held AS MATERIALIZED (
            SELECT endpoint_id, totals.*
            FROM (SELECT DISTINCT account_id, endpoint_id FROM current WHERE bytes IS NOT NULL) AS endpoint, LATERAL (
                SELECT count(*) AS count, coalesce(sum(body_bytes), 0) AS total FROM rejections
                WHERE account_id = endpoint.account_id AND endpoint_id = endpoint.endpoint_id AND on_shard(account_id, $15)
            ) AS totals
        ), judged AS (
            SELECT current.*, (held.count >= $12 OR held.total >= $13::bigint - 65536) IS TRUE AS at_cap,
                (held.count + count(bytes) OVER turn <= $12 AND held.total + sum(bytes) OVER turn <= $13
                    AND bytes IS NOT NULL) IS TRUE AS fits
            FROM current LEFT JOIN held USING (endpoint_id)
            WINDOW turn AS (PARTITION BY endpoint_id ORDER BY id)
        ), kept AS (
            INSERT INTO rejections (account_id, id, endpoint_id, received_at, body_bytes, reason, detail, address, sealed, body)
            SELECT * FROM (
                SELECT unnest($1), unnest($2) AS id, unnest($3), unnest($4), unnest($6), unnest($7::text[]),
                    unnest($8::text[]), unnest($9::text[]), unnest($10::bytea[]), unnest($11::bytea[])
            ) AS rejection
            WHERE (id IN (SELECT id FROM judged WHERE fits)) IS TRUE
            ON CONFLICT DO NOTHING
            RETURNING id
        ), counted AS (
            INSERT INTO rejection_counts AS so_far (account_id, endpoint_id, dropped, run, last_at)
            SELECT account_id, endpoint_id, count(*) FILTER (WHERE NOT fits), count(*), max(received_at)
            FROM judged GROUP BY 1, 2 ORDER BY 1, 2
            ON CONFLICT (account_id, endpoint_id) DO UPDATE SET
                dropped = so_far.dropped + excluded.dropped, last_at = excluded.last_at,
                run = excluded.run + so_far.run * (so_far.last_at > excluded.last_at - $14::bigint * interval '1 ms')::integer
        ), metered AS (
            INSERT INTO usage_deltas (account_id, day, rejections)
            SELECT account_id, (received_at AT TIME ZONE 'UTC')::date, count(*)
            FROM judged WHERE NOT fits OR id IN (SELECT id FROM kept) GROUP BY 1, 2
        )
        SELECT id AS "id!", fits AS "fits!", at_cap AS "at_cap!" FROM judged
        "#,
        &column(rejections, |rejection| rejection.scope.uuid()),
        &column(rejections, |rejection| rejection.id.uuid()),
        &column(rejections, |rejection| rejection.endpoint_id.uuid()),
        &column(rejections, |rejection| rejection.received_at),
        &column(rejections, |rejection| rejection.config_version),
        column(&requests, |&request| Some(request?.1.len() as i32)) as _,
        column(rejections, |rejection| rejection.reason) as _,
        column(rejections, |rejection| rejection.detail.as_str()) as _,
        column(rejections, |rejection| rejection.address.as_deref()) as _,
        column(&requests, |&request| Some(request?.0.as_slice())) as _,
        column(&requests, |&request| Some(&*request?.1)) as _,
        MOST_PER_ENDPOINT,
        MOST_BYTES_PER_ENDPOINT,
        END_OF_RUN.as_millis(),
        sole_account(rejections, |rejection| rejection.scope),
    );
    let filed = rows.fetch_all(db).await?.into_iter();
    let filed: HashMap<_, _> = filed
        .map(|row| (row.id, if row.fits { Filing::Kept } else { Filing::Dropped { at_cap: row.at_cap } }))
        .collect();
    Ok(column(rejections, |rejection| filed.get(&rejection.id.uuid()).copied().unwrap_or(Filing::ConfigChanged)))
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Rejection {
    pub id: RejectionId,
    pub endpoint_id: EndpointId,
    pub received_at: Timestamp,
    #[schema(example = "signature_mismatch")]
    pub reason: String,
    /// What to do about it.
    pub detail: String,
    /// Where the request came from.
    pub address: Option<String>,
    pub body_bytes: i32,
}

pub async fn list(
    db: &mut PgConnection,
    scope: AccountScope,
    endpoint: Option<EndpointId>,
    paging: Paging,
) -> sqlx::Result<Page<Rejection>> {
    Ok(paging.page(select(db, scope, None, endpoint, paging).await?, |rejection| rejection.id.uuid()))
}

pub async fn find(db: &mut PgConnection, scope: AccountScope, id: RejectionId) -> sqlx::Result<Option<Rejection>> {
    Ok(select(db, scope, Some(id), None, Paging::default()).await?.pop())
}

async fn select(
    db: &mut PgConnection,
    scope: AccountScope,
    id: Option<RejectionId>,
    endpoint: Option<EndpointId>,
    paging: Paging,
) -> sqlx::Result<Vec<Rejection>> {
    sqlx::query_as!(
        Rejection,
        "
        SELECT id, endpoint_id, received_at, reason, detail, address, body_bytes FROM rejections
        WHERE account_id = $1 AND id < $2 AND ($4::uuid IS NULL OR id = $4) AND ($5::uuid IS NULL OR endpoint_id = $5)
        ORDER BY id DESC LIMIT $3
        ",
        scope.uuid(),
        paging.below(),
        paging.rows(),
        id.map(RejectionId::uuid),
        endpoint.map(EndpointId::uuid),
    )
    .fetch_all(db)
    .await
}

pub async fn count_dropped(
    db: &mut PgConnection,
    scope: AccountScope,
    endpoint: Option<EndpointId>,
) -> sqlx::Result<i64> {
    sqlx::query_scalar!(
        r#"
        SELECT coalesce(sum(dropped), 0)::bigint AS "count!" FROM rejection_counts
        WHERE account_id = $1 AND ($2::uuid IS NULL OR endpoint_id = $2)
        "#,
        scope.uuid(),
        endpoint.map(EndpointId::uuid),
    )
    .fetch_one(db)
    .await
}

/// Makes room at an endpoint that junk has filled.
pub async fn clear(db: &mut PgConnection, scope: AccountScope, endpoint: EndpointId) -> sqlx::Result<()> {
    sqlx::query!(
        "
        WITH forgotten AS (DELETE FROM rejection_counts WHERE account_id = $1 AND endpoint_id = $2)
        DELETE FROM rejections WHERE account_id = $1 AND endpoint_id = $2
        ",
        scope.uuid(),
        endpoint.uuid(),
    )
    .execute(db)
    .await
    .map(drop)
}

pub struct KeptRequest {
    pub id: RejectionId,
    pub received_at: Timestamp,
    pub address: Option<String>,
    pub sealed: Vec<u8>,
    pub body: Vec<u8>,
}

/// Locks an endpoint's next rejections in the order of their arrival: up to 200, or a few megabytes.
pub async fn lock_next(
    db: &mut PgConnection,
    scope: AccountScope,
    endpoint: EndpointId,
    after: Uuid,
    before: Timestamp,
) -> sqlx::Result<Vec<KeptRequest>> {
    sqlx::query_as!(
        KeptRequest,
        "
        SELECT id, received_at, address, sealed, body FROM rejections
        WHERE account_id = $1 AND id = ANY (ARRAY(
            SELECT id FROM (
                SELECT id, sum(body_bytes) OVER (ORDER BY id) - body_bytes AS bytes_ahead FROM rejections
                WHERE account_id = $1 AND endpoint_id = $2 AND id > $3 AND id < $4 ORDER BY id LIMIT 200
            ) AS next
            WHERE bytes_ahead < 4000000
        ))
        ORDER BY id FOR UPDATE
        ",
        scope.uuid(),
        endpoint.uuid(),
        after,
        RejectionId::first_at(before).uuid(),
    )
    .fetch_all(db)
    .await
}

pub async fn delete(db: &mut PgConnection, scope: AccountScope, ids: &[RejectionId]) -> sqlx::Result<()> {
    sqlx::query!(
        "DELETE FROM rejections WHERE account_id = $1 AND id = ANY ($2)",
        scope.uuid(),
        &column(ids, |id| id.uuid())
    )
    .execute(db)
    .await
    .map(drop)
}
