use actix_web::{delete, get, post};
use domain::{DuplicateId, EventId, Page, Paging};
use serde::Serialize;
use store::duplicates::{self, Duplicate, KeptDuplicate};
use tenant_config::{accounts, audit::Act, endpoints};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::{
    erasures,
    events::{download, must_exist},
    rejections::EndpointFilter,
};
use crate::{
    access::{Developer, Viewer},
    input::{Id, Listing, Paged},
    reply::{ApiError, Reply, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(list_of_event).service(list).service(show).service(download_body).service(release).service(remove);
}

#[derive(Serialize, ToSchema)]
struct Release {
    event_id: EventId,
}

fn not_kept() -> ApiError {
    ApiError::not_found("kept duplicate")
}

/// List the times that an event came again
#[utoipa::path(params(("id" = EventId, Path), Paging), responses((status = 200, body = Page<Duplicate>)))]
#[get("/v1/events/{id}/duplicates")]
async fn list_of_event(tenant: Viewer, Id(id): Id<EventId>, Paged(paging): Paged) -> Reply {
    let db = &mut *tenant.db().await?;
    must_exist(db, tenant.scope, id).await?;
    ok(duplicates::of_event(db, tenant.scope, id, paging).await?)
}

/// List the duplicates that were kept
///
/// These had the id of an earlier event, and another body.
#[utoipa::path(params(EndpointFilter, Paging), responses((status = 200, body = Page<KeptDuplicate>)))]
#[get("/v1/duplicates")]
async fn list(tenant: Viewer, Listing(filter, paging): Listing<EndpointFilter>) -> Reply {
    let db = &mut *tenant.db().await?;
    if let Some(endpoint) = filter.endpoint_id {
        endpoints::must_have_existed(db, tenant.scope, endpoint).await?;
    }
    ok(duplicates::list(db, tenant.bodies(), tenant.scope, filter.endpoint_id, paging).await?)
}

/// Show a kept duplicate
#[utoipa::path(params(("id" = DuplicateId, Path)), responses((status = 200, body = KeptDuplicate)))]
#[get("/v1/duplicates/{id}")]
async fn show(tenant: Viewer, Id(id): Id<DuplicateId>) -> Reply {
    ok(duplicates::find(&mut *tenant.db().await?, tenant.bodies(), tenant.scope, id).await?.ok_or_else(not_kept)?)
}

/// Download a kept duplicate's exact bytes
#[utoipa::path(
    params(("id" = DuplicateId, Path)),
    responses((status = 200, content_type = "application/octet-stream"))
)]
#[get("/v1/duplicates/{id}/body")]
async fn download_body(tenant: Developer, Id(id): Id<DuplicateId>) -> Reply {
    let (_slot, mut db) = (tenant.heavy_slot().await, tenant.db().await?);
    let payload = duplicates::load(&mut db, tenant.bodies(), tenant.scope, id).await?.ok_or_else(not_kept)?;
    download(&mut db, id, payload.body)
}

/// Release a kept duplicate
///
/// It becomes an event of its own, once, and goes to the destinations that want it now.
#[utoipa::path(params(("id" = DuplicateId, Path)), responses((status = 201, body = Release)))]
#[post("/v1/duplicates/{id}/release")]
async fn release(tenant: Developer, Id(id): Id<DuplicateId>) -> Reply {
    let (_slot, mut change) = (tenant.heavy_slot().await, tenant.begin().await?);
    let made =
        Release { event_id: admission::release(&mut change, tenant.bodies(), tenant.scope, id, tenant.now()).await? };
    change.created(Act::new("duplicate.released", id).after(&made), &made).await
}

/// Delete a kept duplicate
#[utoipa::path(params(("id" = DuplicateId, Path)), responses((status = 204)))]
#[delete("/v1/duplicates/{id}")]
async fn remove(tenant: Developer, Id(id): Id<DuplicateId>) -> Reply {
    let mut change = tenant.begin().await?;
    duplicates::find(&mut change, tenant.bodies(), tenant.scope, id).await?.ok_or_else(not_kept)?;
    if accounts::lock_shared(&mut change, tenant.scope).await?.legal_hold {
        return Err(erasures::held());
    }
    duplicates::delete(&mut change, tenant.scope, &[id]).await?;
    change.no_content(Act::new("duplicate.deleted", id)).await
}
