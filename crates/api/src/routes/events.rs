use std::collections::BTreeMap;

use actix_web::{HttpResponse, get, http::header};
use bodies::Payload;
use bytes::Bytes;
use domain::{AccountScope, EndpointId, EventId, Label, Page, Paging, Timestamp};
use identity::Role;
use retention_policy::Policy;
use serde::Serialize;
use sqlx::{Connection, PgConnection};
use store::{
    events::{self, Event, Source},
    job_deliveries,
    payloads::{self, Stored},
    selection::Selection,
};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::selections;
use crate::{
    access::{Caller, Developer, Viewer},
    input::{Id, Listing},
    reply::{ApiError, Reply, Result, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(list).service(show).service(download_body);
}

#[derive(Serialize, ToSchema)]
#[schema(as = Event)]
pub(super) struct ShownEvent {
    id: EventId,
    /// All zeros for an event that was published.
    endpoint_id: EndpointId,
    /// `hookstead` for an event that was published.
    provider: String,
    #[serde(rename = "type")]
    event_type: Option<Label>,
    provider_event_id: Option<Label>,
    received_at: Timestamp,
    /// When it is due to go, if it has been delivered by then. Null under a legal hold.
    expires_at: Option<Timestamp>,
    /// From then on it has no body or headers.
    erased_at: Option<Timestamp>,
    /// How many times it came again.
    duplicates: i64,
    source: Source,
    method: Label,
    /// What the sender appended to the endpoint's URL, such as `/v1/traces`. Null for a viewer, as it may hold a secret.
    path: Option<String>,
    /// Those that are relayed.
    headers: BTreeMap<String, String>,
    body_bytes: i32,
}

impl ShownEvent {
    pub(super) fn new(event: Event, policy: Policy) -> Self {
        let as_text = |(name, value): (&str, &[u8])| (name.to_owned(), String::from_utf8_lossy(value).into_owned());
        Self {
            id: event.id,
            endpoint_id: event.endpoint_id,
            provider: event.provider,
            event_type: event.event_type.map(Label::from),
            provider_event_id: event.provider_event_id.map(Label::from),
            received_at: event.received_at,
            expires_at: policy.expires_at(event.received_at),
            erased_at: event.erased_at,
            duplicates: event.duplicates,
            source: event.source,
            method: event.method.into(),
            path: event.path.map(|path| String::from_utf8_lossy(&path).into_owned()),
            headers: event.headers.iter().map(as_text).collect(),
            body_bytes: event.body_bytes,
        }
    }

    fn seen_by(self, role: Role) -> Self {
        Self { path: self.path.filter(|_| role > Role::Viewer), ..self }
    }
}

/// List or search events
///
/// With a text, or a condition on deliveries or attempts, one request looks through a bounded batch. A page may then be short or empty and
/// still have a `next_cursor`.
#[utoipa::path(params(Selection, Paging), responses((status = 200, body = Page<ShownEvent>)))]
#[get("/v1/events")]
async fn list(tenant: Viewer, Listing(mut selection, paging): Listing<Selection>) -> Reply {
    let _slot = if selection.has_text() { Some(tenant.heavy_slot().await) } else { None };
    let db = &mut *tenant.db().await?;
    selections::check(db, &tenant, &mut selection).await?;
    let found = selection.page(db, tenant.bodies(), tenant.scope, paging).await?;
    let (events, policy) = (events::find_all(db, tenant.bodies(), tenant.scope, &found.data).await?, tenant.policy());
    ok(Page {
        data: events.into_iter().map(|event| ShownEvent::new(event, policy).seen_by(tenant.role)).collect(),
        next_cursor: found.next_cursor,
    })
}

/// Show an event
///
/// The id may also be a `webhook-id` that a replay has made for it.
#[utoipa::path(params(("id" = EventId, Path)), responses((status = 200, body = ShownEvent)))]
#[get("/v1/events/{id}")]
async fn show(tenant: Viewer, Id(id): Id<EventId>) -> Reply {
    let event = find_by_webhook_id(&mut *tenant.db().await?, &tenant, id).await?;
    ok(ShownEvent::new(event, tenant.policy()).seen_by(tenant.role))
}

pub(super) async fn find_by_webhook_id<const ROLE: u8>(
    db: &mut PgConnection,
    tenant: &Caller<ROLE>,
    id: EventId,
) -> Result<Event> {
    let id = job_deliveries::event_of(db, tenant.scope, id).await?;
    events::find(db, tenant.bodies(), tenant.scope, id).await?.ok_or(ApiError::not_found("event"))
}

/// Download an event's exact bytes
#[utoipa::path(
    params(("id" = EventId, Path)),
    responses((status = 200, content_type = "application/octet-stream"))
)]
#[get("/v1/events/{id}/body")]
async fn download_body(tenant: Developer, Id(id): Id<EventId>) -> Reply {
    let (_slot, mut db) = (tenant.heavy_slot().await, tenant.db().await?);
    let body = read_payload(&mut db, &tenant, id).await?.body;
    download(&mut db, id, body)
}

pub(super) async fn must_exist(db: &mut PgConnection, scope: AccountScope, id: EventId) -> Result<()> {
    events::exists(db, scope, id).await?.then_some(()).ok_or(ApiError::not_found("event"))
}

pub(super) async fn read_payload(db: &mut PgConnection, tenant: &Developer, id: EventId) -> Result<Payload> {
    match payloads::load(db, tenant.bodies(), tenant.scope, id).await? {
        Stored::Whole(payload) => Ok(*payload),
        Stored::Damaged => Err(ApiError::new(410, "event_unreadable", "The stored body is damaged.")),
        Stored::Erased => {
            must_exist(db, tenant.scope, id).await?;
            Err(ApiError::new(410, "event_erased", "The body has been erased."))
        }
    }
}

/// Serves a body as a download, never under the sender's content type: a browser must not render a stranger's bytes on
/// this origin.
pub(super) fn download(db: &mut PgConnection, name: impl ToString, body: Bytes) -> Reply {
    if body.len() > 1 << 20 {
        db.shrink_buffers();
    }
    Ok(HttpResponse::Ok()
        .content_type(header::ContentType::octet_stream())
        .insert_header(header::ContentDisposition::attachment(name.to_string()))
        .insert_header((header::CONTENT_SECURITY_POLICY, "sandbox"))
        .body(body))
}
