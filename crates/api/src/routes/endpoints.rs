use actix_web::{delete, get, patch, post};
use domain::{EndpointId, Page, Paging, Secret};
use identity::Role;
use serde::{Deserialize, Serialize};
use tenant_config::{
    audit::Act,
    endpoints::{self, Endpoint, EndpointChanges, NewEndpoint, overlap::Rotated},
    input::Overlap,
};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::{Developer, Viewer},
    input::{Body, Id, Paged},
    reply::{Reply, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config
        .service(create)
        .service(list)
        .service(show)
        .service(update)
        .service(remove)
        .service(rotate_secret)
        .service(rotate_url)
        .service(end_overlap);
}

#[derive(Serialize, ToSchema)]
struct EndpointWithSecret {
    #[serde(flatten)]
    endpoint: Endpoint,
    /// Shown this once.
    secret: Option<Secret>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct EndpointSecretRotation {
    /// Without it one is made, for a provider that lets the receiver choose.
    secret: Option<Secret>,
    overlap: Option<Overlap>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Rotation {
    overlap: Option<Overlap>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct EndOfOverlap {
    /// By default both end.
    only: Option<Rotated>,
}

/// The URL is a secret: it is all that some senders need, and others sign only a part of what they send.
fn as_seen_by(role: Role, endpoint: Endpoint) -> Endpoint {
    Endpoint { url: endpoint.url.filter(|_| role > Role::Viewer), ..endpoint }
}

/// Create an endpoint
#[utoipa::path(request_body = NewEndpoint, responses((status = 201, body = EndpointWithSecret)))]
#[post("/v1/endpoints")]
async fn create(tenant: Developer, Body(new): Body<NewEndpoint>) -> Reply {
    let (mut change, secret) = (tenant.begin().await?, new.0.secret.clone().flatten());
    let endpoint = endpoints::create(&mut change, tenant.config(), new).await?;
    let act = Act::new("endpoint.created", endpoint.id).after(&endpoint);
    change.created(act, &EndpointWithSecret { endpoint, secret }).await
}

/// List endpoints
#[utoipa::path(params(Paging), responses((status = 200, body = Page<Endpoint>)))]
#[get("/v1/endpoints")]
async fn list(tenant: Viewer, Paged(paging): Paged) -> Reply {
    let page = endpoints::list(&mut *tenant.db().await?, tenant.config(), paging).await?;
    ok(page.map(|endpoint| as_seen_by(tenant.role, endpoint)))
}

/// Show an endpoint
#[utoipa::path(params(("id" = EndpointId, Path)), responses((status = 200, body = Endpoint)))]
#[get("/v1/endpoints/{id}")]
async fn show(tenant: Viewer, Id(id): Id<EndpointId>) -> Reply {
    ok(as_seen_by(tenant.role, endpoints::get(&mut *tenant.db().await?, tenant.config(), id).await?))
}

/// Change an endpoint
#[utoipa::path(params(("id" = EndpointId, Path)), request_body = EndpointChanges, responses((status = 200, body = Endpoint)))]
#[patch("/v1/endpoints/{id}")]
async fn update(tenant: Developer, Id(id): Id<EndpointId>, Body(changes): Body<EndpointChanges>) -> Reply {
    let mut change = tenant.begin().await?.settling();
    let changed = endpoints::update(&mut change, tenant.config(), id, changes).await?;
    change.ok(Act::new("endpoint.updated", id).changing(&changed), &changed.after).await
}

/// Delete an endpoint
///
/// Its URL stops working. Its events stay, and are still delivered.
#[utoipa::path(params(("id" = EndpointId, Path)), responses((status = 204)))]
#[delete("/v1/endpoints/{id}")]
async fn remove(tenant: Developer, Id(id): Id<EndpointId>) -> Reply {
    let mut change = tenant.begin().await?;
    let endpoint = endpoints::delete(&mut change, tenant.config(), id).await?;
    change.no_content(Act::new("endpoint.deleted", id).before(&endpoint)).await
}

/// Rotate an endpoint's secret
///
/// Both secrets pass during the overlap.
#[utoipa::path(
    params(("id" = EndpointId, Path)),
    request_body = EndpointSecretRotation,
    responses((status = 200, body = EndpointWithSecret))
)]
#[post("/v1/endpoints/{id}/rotate-secret")]
async fn rotate_secret(
    tenant: Developer,
    Id(id): Id<EndpointId>,
    Body(rotation): Body<EndpointSecretRotation>,
) -> Reply {
    let (mut change, overlap) = (tenant.begin().await?.settling(), rotation.overlap.unwrap_or_default());
    let (endpoint, secret) =
        endpoints::rotate_secret(&mut change, tenant.config(), id, rotation.secret, overlap).await?;
    change.ok(Act::new("endpoint.secret_rotated", id), &EndpointWithSecret { endpoint, secret: Some(secret) }).await
}

/// Rotate an endpoint's URL
///
/// Both URLs work during the overlap.
#[utoipa::path(params(("id" = EndpointId, Path)), request_body = Rotation, responses((status = 200, body = Endpoint)))]
#[post("/v1/endpoints/{id}/rotate-url")]
async fn rotate_url(tenant: Developer, Id(id): Id<EndpointId>, Body(rotation): Body<Rotation>) -> Reply {
    let (mut change, overlap) = (tenant.begin().await?, rotation.overlap.unwrap_or_default());
    let endpoint = endpoints::rotate_url(&mut change, tenant.config(), id, overlap).await?;
    change.ok(Act::new("endpoint.url_rotated", id), &endpoint).await
}

/// End an endpoint's overlap
///
/// The old secret and the old URL stop working at once.
#[utoipa::path(params(("id" = EndpointId, Path)), request_body = EndOfOverlap, responses((status = 200, body = Endpoint)))]
#[post("/v1/endpoints/{id}/end-overlap")]
async fn end_overlap(tenant: Developer, Id(id): Id<EndpointId>, Body(end): Body<EndOfOverlap>) -> Reply {
    let mut change = tenant.begin().await?.settling();
    let changed = endpoints::end_overlap(&mut change, tenant.config(), id, end.only).await?;
    change.ok(Act::new("endpoint.overlap_ended", id).changing(&changed), &changed.after).await
}
