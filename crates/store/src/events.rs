use domain::{AccountScope, EndpointId, EventId, Headers, Label, Moment, Page, Paging, Timestamp};
use serde::Deserialize;
use sqlx::PgConnection;
use utoipa::IntoParams;

/// An event without its body.
#[derive(Debug)]
pub struct Event {
    pub id: EventId,
    pub endpoint_id: EndpointId,
    pub provider: String,
    pub event_type: Option<Vec<u8>>,
    pub provider_event_id: Option<Vec<u8>>,
    pub received_at: Timestamp,
    pub method: Vec<u8>,
    pub headers: Headers,
    pub body_bytes: i32,
    pub duplicates: i64,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EventFilter {
    pub endpoint_id: Option<EndpointId>,
    /// The exact type.
    #[serde(rename = "type")]
    pub event_type: Option<Label>,
    pub provider_event_id: Option<Label>,
    /// Received at this time or later.
    pub since: Option<Moment>,
    /// Received before this time.
    pub until: Option<Moment>,
}

pub async fn list(
    db: &mut PgConnection,
    scope: AccountScope,
    filter: &EventFilter,
    paging: Paging,
) -> sqlx::Result<Page<Event>> {
    Ok(paging.page(select(db, scope, None, filter, paging).await?, |event| event.id.uuid()))
}

pub async fn find(db: &mut PgConnection, scope: AccountScope, id: EventId) -> sqlx::Result<Option<Event>> {
    Ok(select(db, scope, Some(id), &EventFilter::default(), Paging::default()).await?.pop())
}

async fn select(
    db: &mut PgConnection,
    scope: AccountScope,
    id: Option<EventId>,
    filter: &EventFilter,
    paging: Paging,
) -> sqlx::Result<Vec<Event>> {
    let first_id_at = |Moment(time)| EventId::first_at(time).uuid();
    sqlx::query_as!(
        Event,
        r#"
        SELECT id, endpoint_id, provider, event_type, provider_event_id, received_at, method, headers,
            length(body) AS "body_bytes!",
            (SELECT count(*) FROM duplicates WHERE account_id = $1 AND event_id = events.id) AS "duplicates!"
        FROM events
        WHERE account_id = $1 AND id < $2 AND ($4::uuid IS NULL OR id >= $4) AND ($5::uuid IS NULL OR id = $5)
            AND ($6::uuid IS NULL OR endpoint_id = $6) AND ($7::bytea IS NULL OR event_type = $7)
            AND ($8::bytea IS NULL OR provider_event_id = $8)
        ORDER BY id DESC LIMIT $3
        "#,
        scope.uuid(),
        filter.until.map(first_id_at).map_or(paging.below(), |until| until.min(paging.below())),
        paging.rows(),
        filter.since.map(first_id_at),
        id.map(EventId::uuid),
        filter.endpoint_id.map(EndpointId::uuid),
        filter.event_type.as_ref().map(Label::as_bytes),
        filter.provider_event_id.as_ref().map(Label::as_bytes),
    )
    .fetch_all(db)
    .await
}

pub async fn body(db: &mut PgConnection, scope: AccountScope, id: EventId) -> sqlx::Result<Option<Vec<u8>>> {
    sqlx::query_scalar!("SELECT body FROM events WHERE account_id = $1 AND id = $2", scope.uuid(), id.uuid())
        .fetch_optional(db)
        .await
}
