use actix_web::{get, post};
use domain::{AccountScope, DeliveryId, Page, Paging};
use sqlx::PgConnection;
use store::{
    attempts,
    deliveries::{self, Delivery, DeliveryFilter},
    events,
};
use tenant_config::{audit::Act, destinations};
use utoipa_actix_web::service_config::ServiceConfig;

use super::{attempts::ShownAttempt, events::must_exist, selections};
use crate::{
    access::{Developer, Viewer},
    input::{Id, Listing, Paged},
    reply::{ApiError, Reply, Result, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(list).service(show).service(list_attempts).service(retry);
}

async fn find(db: &mut PgConnection, scope: AccountScope, id: DeliveryId) -> Result<Delivery> {
    deliveries::find(db, scope, id).await?.ok_or(ApiError::not_found("delivery"))
}

/// List deliveries
///
/// With a `status` or a condition on attempts, one request looks through about 10,000. A page may then be short and still have a `next_cursor`.
#[utoipa::path(params(DeliveryFilter, Paging), responses((status = 200, body = Page<Delivery>)))]
#[get("/v1/deliveries")]
async fn list(tenant: Viewer, Listing(filter, paging): Listing<DeliveryFilter>) -> Reply {
    let db = &mut *tenant.db().await?;
    if let Some(event) = filter.event_id {
        must_exist(db, tenant.scope, event).await?;
    }
    if let Some(destination) = filter.destination_id {
        destinations::must_have_existed(db, tenant.scope, destination).await?;
    }
    selections::check_criteria(db, &tenant, filter.criteria()).await?;
    ok(deliveries::list(db, tenant.scope, filter, paging).await?)
}

/// Show a delivery
#[utoipa::path(params(("id" = DeliveryId, Path)), responses((status = 200, body = Delivery)))]
#[get("/v1/deliveries/{id}")]
async fn show(tenant: Viewer, Id(id): Id<DeliveryId>) -> Reply {
    ok(find(&mut *tenant.db().await?, tenant.scope, id).await?)
}

/// List a delivery's attempts
#[utoipa::path(params(("id" = DeliveryId, Path), Paging), responses((status = 200, body = Page<ShownAttempt>)))]
#[get("/v1/deliveries/{id}/attempts")]
async fn list_attempts(tenant: Viewer, Id(id): Id<DeliveryId>, Paged(paging): Paged) -> Reply {
    let db = &mut *tenant.db().await?;
    let event_id = find(db, tenant.scope, id).await?.event_id;
    let payload =
        events::find(db, tenant.bodies(), tenant.scope, event_id).await?.map(|it| it.as_payload_without_body());
    ok(attempts::list(db, tenant.bodies(), tenant.scope, id, paging).await?.map(|attempt| {
        let headers = payload.as_ref().and_then(|payload| delivery::request_headers(event_id, payload, &attempt));
        ShownAttempt::new(attempt, headers, tenant.role)
    }))
}

/// Retry a delivery now
///
/// One that has ended is reopened, with its whole retry schedule ahead of it.
#[utoipa::path(params(("id" = DeliveryId, Path)), responses((status = 200, body = Delivery)))]
#[post("/v1/deliveries/{id}/retry")]
async fn retry(tenant: Developer, Id(id): Id<DeliveryId>) -> Reply {
    let mut change = tenant.begin().await?;
    let before = find(&mut change, tenant.scope, id).await?;
    destinations::raise_revision(&mut change, tenant.scope, before.destination_id).await?;
    if events::lock_for_queueing(&mut change, tenant.scope, &[before.event_id]).await?.is_empty() {
        return Err(ApiError::new(
            410,
            "event_erased",
            "Its event has been erased or has expired, so nothing is left to send.",
        ));
    }
    deliveries::retry(&mut change, tenant.scope, &before, tenant.now()).await?;
    let delivery = find(&mut change, tenant.scope, id).await?;
    change.waking([delivery.destination_id]).ok(Act::new("delivery.retried", id), &delivery).await
}
