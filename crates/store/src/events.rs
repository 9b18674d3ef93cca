use std::collections::HashMap;

use bodies::{Bodies, Head, Payload, Place};
use domain::{AccountScope, EndpointId, EventId, Headers, Label, Timestamp, words};
use sqlx::PgConnection;

use crate::{blocks, column};

words! {
    /// How an event came to be.
    pub stored enum Source { Webhook = "webhook", Published = "published", Recovered = "recovered", Released = "released" }
}

/// An event without its body.
#[derive(Debug)]
pub struct Event {
    pub id: EventId,
    pub endpoint_id: EndpointId,
    pub provider: String,
    pub event_type: Option<Vec<u8>>,
    pub provider_event_id: Option<Vec<u8>>,
    pub received_at: Timestamp,
    pub erased_at: Option<Timestamp>,
    pub method: Vec<u8>,
    pub path: Option<Vec<u8>>,
    pub query: Vec<u8>,
    pub source: Source,
    pub headers: Headers,
    pub body_bytes: i32,
    pub duplicates: i64,
}

impl Event {
    pub fn as_payload_without_body(&self) -> Payload {
        Payload {
            provider: self.provider.clone(),
            event_type: self.event_type.clone().map(Label::from),
            provider_event_id: self.provider_event_id.clone().map(Label::from),
            method: self.method.clone(),
            path: self.path.clone().unwrap_or_default(),
            query: self.query.clone(),
            headers: self.headers.clone(),
            ..Payload::bare(self.endpoint_id, Default::default())
        }
    }
}

/// Those of these events that the account has, in no order.
pub async fn existing(db: &mut PgConnection, scope: AccountScope, ids: &[EventId]) -> sqlx::Result<Vec<EventId>> {
    let found = sqlx::query_scalar!(
        "SELECT id FROM events WHERE account_id = $1 AND id = ANY ($2)",
        scope.uuid(),
        &column(ids, |id| id.uuid()),
    );
    Ok(found.fetch_all(db).await?.into_iter().map(EventId::from).collect())
}

pub async fn exists(db: &mut PgConnection, scope: AccountScope, id: EventId) -> sqlx::Result<bool> {
    Ok(!existing(db, scope, &[id]).await?.is_empty())
}

pub async fn find(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    id: EventId,
) -> database::Result<Option<Event>> {
    Ok(find_all(db, bodies, scope, &[id]).await?.pop())
}

/// Newest first. An event whose sealed head is damaged has no provider's id, path or headers.
pub async fn find_all(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    ids: &[EventId],
) -> database::Result<Vec<Event>> {
    let rows = sqlx::query!(
        r#"
        SELECT id, endpoint_id, provider, event_type, provider_event_id, received_at, erased_at, method, path, query, headers,
            coalesce(source, 'webhook') AS "source!: Source",
            coalesce(unpacked_bytes, length(body)) AS "body_bytes!",
            (SELECT count(*) FROM duplicates WHERE account_id = $1 AND event_id = events.id) AS "duplicates!",
            body = '' AND unpacked_bytes IS NOT NULL AS "is_sealed!",
            (SELECT head FROM fresh_bodies WHERE account_id = $1 AND id = events.id) AS fresh_head
        FROM events WHERE account_id = $1 AND id = ANY ($2) ORDER BY id DESC
        "#,
        scope.uuid(),
        &column(ids, |id| id.uuid()),
    );
    let (key, rows) = (bodies.key(scope)?, rows.fetch_all(&mut *db).await?);
    let packed: Vec<_> =
        rows.iter().filter(|it| it.is_sealed && it.fresh_head.is_none()).map(|it| it.id.into()).collect();
    let listed = if packed.is_empty() { Vec::new() } else { blocks::read_heads(db, bodies, scope, &packed).await? };
    let mut heads: HashMap<_, _> = listed.into_iter().map(|(_, listed)| (listed.id, listed.head)).collect();
    let events = rows.into_iter().map(|row| {
        let id = row.id.into();
        let head = match row.fresh_head {
            Some(sealed) => key.open_head(Place::Event(id), sealed).unwrap_or_default(),
            None if row.is_sealed => heads.remove(&id).unwrap_or_default(),
            None if row.erased_at.is_some() && !row.headers.is_empty() => {
                key.open_head(Place::Event(id), row.headers).unwrap_or_default()
            }
            None => Head {
                provider_event_id: row.provider_event_id.map(Into::into),
                path: row.path.unwrap_or_default().into(),
                query: row.query.into(),
                headers: row.headers.into(),
            },
        };
        Event {
            id,
            endpoint_id: row.endpoint_id.into(),
            provider: row.provider,
            event_type: row.event_type,
            provider_event_id: head.provider_event_id.map(Vec::from),
            received_at: row.received_at,
            erased_at: row.erased_at,
            method: row.method,
            path: Some(Vec::from(head.path)).filter(|path| !path.is_empty()),
            query: head.query.into(),
            source: row.source,
            headers: Vec::from(head.headers).into(),
            body_bytes: row.body_bytes,
            duplicates: row.duplicates,
        }
    });
    Ok(events.collect())
}

/// Locks these events against the sweeper and erasures until the transaction ends, and returns those that still have
/// their bodies. Call this before queueing a stored event.
pub async fn lock_for_queueing(
    db: &mut PgConnection,
    scope: AccountScope,
    ids: &[EventId],
) -> sqlx::Result<Vec<EventId>> {
    let held = sqlx::query_scalar!(
        "SELECT id FROM events WHERE account_id = $1 AND id = ANY ($2) AND erased_at IS NULL ORDER BY id FOR KEY SHARE",
        scope.uuid(),
        &column(ids, |id| id.uuid()),
    );
    Ok(held.fetch_all(db).await?.into_iter().map(EventId::from).collect())
}

/// How many events the account has stored, counting no further than `most`.
pub async fn count(db: &mut PgConnection, scope: AccountScope, most: i64) -> sqlx::Result<i64> {
    sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM (SELECT FROM events WHERE account_id = $1 LIMIT $2) AS stored"#,
        scope.uuid(),
        most,
    )
    .fetch_one(db)
    .await
}
