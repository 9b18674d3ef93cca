//! Stores a batch of verified requests: keys, events, deliveries, wakes and usage in one statement, and so in one
//! commit.
//!
//! A request whose key is taken is looked at in a second statement, because the first cannot see a winner that
//! committed while it waited. Both may be repeated after a lost answer: a request keeps its event id, and finding
//! that id stored means that the earlier try committed.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use domain::{AccountScope, DeliveryId, DestinationId, EventId, Label, Timestamp};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{column, deliveries::Reason, distribution::sole_account, packing::Packed, payloads::Payload};

#[derive(Clone)]
pub struct NewEvent {
    pub scope: AccountScope,
    /// The version of the account's configuration by which the request was verified and routed.
    pub config_version: i64,
    pub id: EventId,
    pub received_at: Timestamp,
    pub key: Option<DedupKey>,
    pub payload: Arc<Payload>,
    pub deliveries: Vec<NewDelivery>,
    /// Why the deliveries are stored as skipped and not queued.
    pub skip: Option<Reason>,
}

#[derive(Debug, Clone)]
pub struct NewDelivery {
    pub destination_id: DestinationId,
    /// A hash. Deliveries that share it go one at a time.
    pub order_key: Option<Uuid>,
    /// A decimal number.
    pub version: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DedupKey {
    pub hash: Uuid,
    /// Given when a repeat counts as a duplicate only if its body is the same too.
    pub body_hash: Option<Uuid>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    Stored,
    Duplicate(EventId),
    /// Nothing was written: the key belongs to an event with another body.
    KeyReused,
    /// Nothing was written: the key was taken and has since been swept, so it can be claimed now.
    KeySwept,
    /// Nothing was written: the account's configuration has changed.
    ConfigChanged,
}

pub async fn admit(db: &mut PgConnection, events: &[&NewEvent]) -> sqlx::Result<Vec<Admission>> {
    let stored = match insert(db, events).await {
        Err(error) if events.len() == 1 && database::violates(&error, "events_pkey") => {
            return Ok(vec![Admission::Stored]);
        }
        result => result?,
    };
    let rest: Vec<_> = events.iter().copied().filter(|event| !stored.contains(&event.id.uuid())).collect();
    let settled = if rest.is_empty() { HashMap::new() } else { settle(db, &rest).await? };
    Ok(column(events, |event| settled.get(&event.id).copied().unwrap_or(Admission::Stored)))
}

async fn insert(db: &mut PgConnection, events: &[&NewEvent]) -> sqlx::Result<HashSet<Uuid>> {
    let deliveries: Vec<_> =
        events.iter().flat_map(|event| event.deliveries.iter().map(move |delivery| (*event, delivery))).collect();
    let bodies = column(events, |event| Packed::new(&event.payload.body));
    let stored = sqlx::query_scalar!(
        r#"
        WITH current AS (
            SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::timestamptz[], $4::bigint[], $5::uuid[], $6::uuid[],
                $7::integer[], $8::integer[])
                AS request (account_id, id, received_at, version, key_hash, body_hash, bytes, deliveries)
            WHERE ((account_id, version) IN (SELECT id, config_version FROM accounts WHERE id = ANY ($1))) IS TRUE
        ), claimed AS (
            -- In sorted order, so that two batches cannot wait for each other.
            INSERT INTO dedup_keys (account_id, key_hash, event_id, body_hash)
            SELECT account_id, key_hash, id, body_hash FROM current WHERE key_hash IS NOT NULL
            ORDER BY account_id, key_hash, id
            ON CONFLICT DO NOTHING
            RETURNING event_id
        ), new AS (
            SELECT * FROM current WHERE CASE
                WHEN key_hash IS NULL THEN (
                    SELECT true FROM events WHERE account_id = current.account_id AND id = current.id AND on_shard(account_id, $27)
                ) IS NULL
                ELSE id IN (SELECT event_id FROM claimed)
            END
        ), stored AS (
            -- In a select list `unnest` streams, where in FROM it would first copy every body.
            INSERT INTO events (account_id, id, received_at, endpoint_id, provider, event_type, provider_event_id,
                method, query, headers, body, unpacked_bytes)
            SELECT * FROM (
                SELECT unnest($1), unnest($2) AS id, unnest($3), unnest($9::uuid[]), unnest($10::text[]),
                    unnest($11::bytea[]), unnest($12::bytea[]), unnest($13::bytea[]), unnest($14::bytea[]),
                    unnest($15::bytea[]), unnest($16::bytea[]), unnest($26::integer[])
            ) AS event
            WHERE (id IN (SELECT id FROM new)) IS TRUE
        ), delivery AS (
            SELECT * FROM unnest($17::uuid[], $18::uuid[], $19::uuid[], $20::uuid[], $21::timestamptz[],
                $22::integer[], $23::text[], $24::uuid[], $25::text[])
                AS delivery (account_id, id, event_id, destination_id, at, bytes, skip, order_key, version)
            WHERE (event_id IN (SELECT id FROM new)) IS TRUE
        ), queued AS (
            INSERT INTO queue (account_id, id, event_id, destination_id, created_at, due_at, body_bytes, order_key,
                version, sequence)
            SELECT account_id, id, event_id, destination_id, at, at, bytes, order_key, version::numeric,
                CASE WHEN order_key IS NOT NULL THEN nextval('queue_order') END
            FROM delivery WHERE skip IS NULL
        ), skipped AS (
            INSERT INTO deliveries (account_id, id, event_id, destination_id, created_at, finished_at, status, reason)
            SELECT account_id, id, event_id, destination_id, at, at, 'skipped', skip FROM delivery WHERE skip IS NOT NULL
        ), woken AS (
            INSERT INTO wakes (account_id, destination_id)
            SELECT DISTINCT account_id, destination_id FROM delivery WHERE skip IS NULL
        ), metered AS (
            INSERT INTO usage_deltas (account_id, day, events, deliveries, bytes)
            SELECT account_id, (received_at AT TIME ZONE 'UTC')::date, count(*), sum(deliveries), sum(bytes)
            FROM new GROUP BY 1, 2
        )
        SELECT id AS "id!" FROM new
        "#,
        &column(events, |event| event.scope.uuid()),
        &column(events, |event| event.id.uuid()),
        &column(events, |event| event.received_at),
        &column(events, |event| event.config_version),
        column(events, |event| event.key.map(|key| key.hash)) as _,
        column(events, |event| event.key.and_then(|key| key.body_hash)) as _,
        &column(events, |event| event.payload.body.len() as i32),
        &column(events, |event| event.deliveries.len() as i32),
        &column(events, |event| event.payload.endpoint_id.uuid()),
        column(events, |event| event.payload.provider.as_str()) as _,
        column(events, |event| event.payload.event_type.as_ref().map(Label::as_bytes)) as _,
        column(events, |event| event.payload.provider_event_id.as_ref().map(Label::as_bytes)) as _,
        column(events, |event| event.payload.method.as_slice()) as _,
        column(events, |event| event.payload.query.as_slice()) as _,
        column(events, |event| event.payload.headers.as_bytes()) as _,
        column(&bodies, |body| &*body.bytes) as _,
        &column(&deliveries, |(event, _)| event.scope.uuid()),
        &column(&deliveries, |(event, _)| DeliveryId::at(event.received_at).uuid()),
        &column(&deliveries, |(event, _)| event.id.uuid()),
        &column(&deliveries, |(_, delivery)| delivery.destination_id.uuid()),
        &column(&deliveries, |(event, _)| event.received_at),
        &column(&deliveries, |(event, _)| event.payload.body.len() as i32),
        column(&deliveries, |(event, _)| event.skip.map(Reason::as_str)) as _,
        column(&deliveries, |(_, delivery)| delivery.order_key) as _,
        column(&deliveries, |(_, delivery)| delivery.version.as_deref()) as _,
        column(&bodies, |body| body.unpacked_bytes) as _,
        sole_account(events, |event| event.scope),
    );
    Ok(stored.fetch_all(db).await?.into_iter().collect())
}

/// Says why each request was not stored, and counts those that are duplicates.
async fn settle(db: &mut PgConnection, events: &[&NewEvent]) -> sqlx::Result<HashMap<EventId, Admission>> {
    let rows = sqlx::query!(
        r#"
        WITH request AS MATERIALIZED (
            SELECT *, (version = (SELECT config_version FROM accounts WHERE accounts.id = request.account_id)) IS TRUE AS current
            FROM unnest($1::uuid[], $2::uuid[], $3::timestamptz[], $4::bigint[], $5::uuid[], $6::uuid[])
                AS request (account_id, id, received_at, version, key_hash, body_hash)
        ), found AS (
            SELECT request.*, (taken.body_hash <> request.body_hash) IS TRUE AS reused, coalesce(taken.event_id, (
                SELECT id FROM events WHERE account_id = request.account_id AND id = request.id AND on_shard(account_id, $7)
            )) AS first_id
            FROM request LEFT JOIN LATERAL (
                SELECT event_id, body_hash FROM dedup_keys
                WHERE account_id = request.account_id AND key_hash = request.key_hash AND on_shard(account_id, $7) OFFSET 0
            ) AS taken ON true
        ), counted AS (
            INSERT INTO duplicates (account_id, event_id, id)
            SELECT account_id, first_id, id FROM found WHERE current AND first_id <> id AND NOT reused
            ON CONFLICT DO NOTHING
            RETURNING id
        ), metered AS (
            -- Also with nothing to count. Only a commit that writes waits for a standby, which may lack what was found.
            INSERT INTO usage_deltas (account_id, day, duplicates)
            SELECT account_id, (received_at AT TIME ZONE 'UTC')::date, count(*) FILTER (WHERE id IN (SELECT id FROM counted))
            FROM found WHERE first_id = id OR current AND NOT reused GROUP BY 1, 2
        )
        SELECT id AS "id!", first_id AS "first_id?", reused AS "reused!", current AS "current!" FROM found
        "#,
        &column(events, |event| event.scope.uuid()),
        &column(events, |event| event.id.uuid()),
        &column(events, |event| event.received_at),
        &column(events, |event| event.config_version),
        column(events, |event| event.key.map(|key| key.hash)) as _,
        column(events, |event| event.key.and_then(|key| key.body_hash)) as _,
        sole_account(events, |event| event.scope),
    );
    let admissions = rows.fetch_all(db).await?.into_iter().map(|row| {
        let admission = match row.first_id {
            Some(first) if first == row.id => Admission::Stored,
            _ if !row.current => Admission::ConfigChanged,
            None => Admission::KeySwept,
            Some(_) if row.reused => Admission::KeyReused,
            Some(first) => Admission::Duplicate(first.into()),
        };
        (row.id.into(), admission)
    });
    Ok(admissions.collect())
}
