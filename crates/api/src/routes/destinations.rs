use std::time::Duration;

use actix_web::{delete, get, patch, post};
use delivery::TestEvent;
use domain::{DestinationId, Page, Paging, Secret};
use serde::{Deserialize, Serialize};
use tenant_config::{
    audit::Act,
    destinations::{self, Destination, DestinationChanges, NewDestination},
    input::Overlap,
};
use url::Url;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::{
    attempts::ShownAttempt,
    destination_health::{DestinationWithHealth, MOST_COUNTED_ALONE, MOST_COUNTED_IN_A_LIST, with_health},
    transforms::must_compile,
};
use crate::{
    access::{Developer, Viewer},
    call::Call,
    input::{Body, Id, Paged},
    reply::{ApiError, Reply, Result, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config
        .service(create)
        .service(list)
        .service(show)
        .service(update)
        .service(remove)
        .service(rotate_secret)
        .service(end_overlap)
        .service(send_test);
}

#[derive(Serialize, ToSchema)]
struct DestinationWithSecret {
    #[serde(flatten)]
    destination: Destination,
    /// Verifies `webhook-signature`. Shown this once.
    secret: Secret,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct DestinationSecretRotation {
    /// `whsec_` and the base64 of 24 to 64 bytes. Without it one is made.
    secret: Option<Secret>,
    overlap: Option<Overlap>,
}

pub(super) async fn refuse_if_blocked(call: &Call, urls: impl IntoIterator<Item = (&str, &Url)>) -> Result<()> {
    for (field, url) in urls {
        if call.api.parts.client.is_blocked(url).await {
            let why = "leads to a blocked address: only public ones may be used, unless the operator admits others with --allow-network";
            return Err(ApiError::invalid(field, why));
        }
    }
    Ok(())
}

/// Create a destination
///
/// It gets the events that arrive from now on.
#[utoipa::path(request_body = NewDestination, responses((status = 201, body = DestinationWithSecret)))]
#[post("/v1/destinations")]
async fn create(tenant: Developer, Body(new): Body<NewDestination>) -> Reply {
    refuse_if_blocked(&tenant, new.0.urls()).await?;
    must_compile(&tenant, "transform.script", new.0.script()).await?;
    let mut change = tenant.begin().await?;
    let (destination, secret) = destinations::create(&mut change, tenant.config(), new).await?;
    let act = Act::new("destination.created", destination.id).after(&destination);
    change.created(act, &DestinationWithSecret { destination, secret }).await
}

/// List destinations
#[utoipa::path(params(Paging), responses((status = 200, body = Page<DestinationWithHealth>)))]
#[get("/v1/destinations")]
async fn list(tenant: Viewer, Paged(paging): Paged) -> Reply {
    let mut connection = tenant.db().await?;
    let db = &mut *tenant.api.parts.database.begin_by_index(&mut connection).await?;
    let Page { data, next_cursor } = destinations::list(db, tenant.config(), paging).await?;
    ok(Page { data: with_health(db, &tenant, data, MOST_COUNTED_IN_A_LIST).await?, next_cursor })
}

/// Show a destination and its health
#[utoipa::path(params(("id" = DestinationId, Path)), responses((status = 200, body = DestinationWithHealth)))]
#[get("/v1/destinations/{id}")]
async fn show(tenant: Viewer, Id(id): Id<DestinationId>) -> Reply {
    let mut connection = tenant.db().await?;
    let db = &mut *tenant.api.parts.database.begin_by_index(&mut connection).await?;
    let destination = destinations::get(db, tenant.config(), id).await?;
    ok(with_health(db, &tenant, vec![destination], MOST_COUNTED_ALONE).await?.pop())
}

/// Change a destination
///
/// The change applies to the deliveries that are waiting too.
#[utoipa::path(
    params(("id" = DestinationId, Path)),
    request_body = DestinationChanges,
    responses((status = 200, body = Destination))
)]
#[patch("/v1/destinations/{id}")]
async fn update(tenant: Developer, Id(id): Id<DestinationId>, Body(changes): Body<DestinationChanges>) -> Reply {
    refuse_if_blocked(&tenant, changes.urls()).await?;
    must_compile(&tenant, "transform.script", changes.script()).await?;
    let mut change = tenant.begin().await?.settling().waking([id]);
    let changed = destinations::update(&mut change, tenant.config(), id, changes).await?;
    change.ok(Act::new("destination.updated", id).changing(&changed), &changed.after).await
}

/// Delete a destination
///
/// Its pending deliveries are cancelled.
#[utoipa::path(params(("id" = DestinationId, Path)), responses((status = 204)))]
#[delete("/v1/destinations/{id}")]
async fn remove(tenant: Developer, Id(id): Id<DestinationId>) -> Reply {
    let mut change = tenant.begin().await?.settling().waking([id]);
    let destination = destinations::delete(&mut change, tenant.config(), id).await?;
    change.no_content(Act::new("destination.deleted", id).before(&destination)).await
}

/// Rotate a destination's secret
///
/// During the overlap, each attempt is signed with both secrets.
#[utoipa::path(
    params(("id" = DestinationId, Path)),
    request_body = DestinationSecretRotation,
    responses((status = 200, body = DestinationWithSecret))
)]
#[post("/v1/destinations/{id}/rotate-secret")]
async fn rotate_secret(
    tenant: Developer,
    Id(id): Id<DestinationId>,
    Body(rotation): Body<DestinationSecretRotation>,
) -> Reply {
    let (mut change, overlap) = (tenant.begin().await?.settling(), rotation.overlap.unwrap_or_default());
    let (destination, secret) =
        destinations::rotate_secret(&mut change, tenant.config(), id, rotation.secret, overlap).await?;
    change.ok(Act::new("destination.secret_rotated", id), &DestinationWithSecret { destination, secret }).await
}

/// End a destination's overlap
///
/// From now on attempts are signed with the present secret alone.
#[utoipa::path(params(("id" = DestinationId, Path)), responses((status = 200, body = Destination)))]
#[post("/v1/destinations/{id}/end-overlap")]
async fn end_overlap(tenant: Developer, Id(id): Id<DestinationId>) -> Reply {
    let mut change = tenant.begin().await?.settling();
    let changed = destinations::end_overlap(&mut change, tenant.config(), id).await?;
    change.ok(Act::new("destination.overlap_ended", id).changing(&changed), &changed.after).await
}

/// Send a test event
///
/// It has the type `hookstead.test` and the header `hookstead-test: true`, and is neither stored nor retried.
/// The destination's script runs on it.
#[utoipa::path(params(("id" = DestinationId, Path)), responses((status = 200, body = ShownAttempt)))]
#[post("/v1/destinations/{id}/test")]
async fn send_test(tenant: Developer, Id(id): Id<DestinationId>) -> Reply {
    let busy = || ApiError::rate_limited("Too many test events are under way.", Duration::from_secs(1));
    let _slot = tenant.api.outbound_slots.try_take(tenant.account.id, id.uuid(), 1).ok_or_else(busy)?;

    let mut change = tenant.begin_without_idempotency().await?;
    let test = TestEvent::prepare(&mut change, tenant.config(), &tenant.api.parts.client, id).await?;
    change.no_content(Act::new("destination.tested", id)).await?;
    let (attempt, headers) = test.send(&tenant.api.parts.scripts).await?;
    ok(ShownAttempt::new(attempt, headers, tenant.role))
}
