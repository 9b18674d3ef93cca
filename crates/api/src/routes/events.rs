use actix_web::http::header;
use actix_web::{HttpResponse, get};
use domain::{EndpointId, EventId, Label, Page, Paging, Timestamp};
use serde::Serialize;
use std::collections::BTreeMap;
use store::events::{self, Event, EventFilter};
use tenant_config::{accounts::Account, endpoints};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::{Developer, Viewer},
    error::{ApiError, Reply},
    input::{Id, Listing},
    routes::ok,
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(list).service(show).service(download_body);
}

#[derive(Serialize, ToSchema)]
#[schema(as = Event)]
struct ShownEvent {
    id: EventId,
    endpoint_id: EndpointId,
    provider: String,
    #[serde(rename = "type")]
    event_type: Option<Label>,
    provider_event_id: Option<Label>,
    received_at: Timestamp,
    /// When the plan's `event_retention` ends for it.
    expires_at: Timestamp,
    /// How many times it came again.
    duplicates: i64,
    method: Label,
    /// Those that are relayed.
    headers: BTreeMap<String, String>,
    body_bytes: i32,
}

impl ShownEvent {
    fn new(event: Event, account: &Account) -> Self {
        let as_text = |(name, value): (&str, &[u8])| (name.to_owned(), String::from_utf8_lossy(value).into_owned());
        Self {
            id: event.id,
            endpoint_id: event.endpoint_id,
            provider: event.provider,
            event_type: event.event_type.map(Label::from),
            provider_event_id: event.provider_event_id.map(Label::from),
            received_at: event.received_at,
            expires_at: event.received_at + account.limits.event_retention,
            duplicates: event.duplicates,
            method: event.method.into(),
            headers: event.headers.iter().map(as_text).collect(),
            body_bytes: event.body_bytes,
        }
    }
}

/// List events
#[utoipa::path(params(EventFilter, Paging), responses((status = 200, body = Page<ShownEvent>)))]
#[get("/v1/events")]
async fn list(tenant: Viewer, Listing(filter, paging): Listing<EventFilter>) -> Reply {
    let db = &mut *tenant.db().await?;
    if let Some(endpoint) = filter.endpoint_id {
        endpoints::must_have_existed(db, tenant.scope, endpoint).await?;
    }
    ok(events::list(db, tenant.scope, &filter, paging).await?.map(|event| ShownEvent::new(event, &tenant.account)))
}

/// Show an event
#[utoipa::path(params(("id" = EventId, Path)), responses((status = 200, body = ShownEvent)))]
#[get("/v1/events/{id}")]
async fn show(tenant: Viewer, Id(id): Id<EventId>) -> Reply {
    let event = events::find(&mut *tenant.db().await?, tenant.scope, id).await?;
    ok(ShownEvent::new(event.ok_or(ApiError::not_found("event"))?, &tenant.account))
}

/// Download an event's exact bytes
#[utoipa::path(
    params(("id" = EventId, Path)),
    responses((status = 200, content_type = "application/octet-stream"))
)]
#[get("/v1/events/{id}/body")]
async fn download_body(tenant: Developer, Id(id): Id<EventId>) -> Reply {
    let body = events::body(&mut *tenant.db().await?, tenant.scope, id).await?.ok_or(ApiError::not_found("event"))?;
    // Never under the sender's content type: a browser must not render a stranger's bytes on this origin.
    Ok(HttpResponse::Ok()
        .content_type(header::ContentType::octet_stream())
        .insert_header(header::ContentDisposition::attachment(id.to_string()))
        .insert_header((header::CONTENT_SECURITY_POLICY, "sandbox"))
        .body(body))
}
