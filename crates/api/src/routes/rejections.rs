use actix_web::{delete, get, post};
use admission::RejectionRetry;
use domain::{EndpointId, Page, Paging, RejectionId, Secret};
use jobs::Job;
use serde::{Deserialize, Serialize};
use serde_json::json;
use store::rejections::{self, Rejection};
use tenant_config::{accounts, audit::Act, endpoints};
use utoipa::{IntoParams, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

use super::{
    erasures,
    jobs::{action_of, request, start_job},
};
use crate::{
    access::{Developer, Viewer},
    input::{Body, Id, Listing, Query},
    reply::{ApiError, Reply, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(list).service(retry).service(show).service(clear);
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct EndpointFilter {
    pub(super) endpoint_id: Option<EndpointId>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct OfEndpoint {
    endpoint_id: EndpointId,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RetryOfRejections {
    endpoint_id: EndpointId,
    /// Tried in place of the endpoint's secret, which stays as it is.
    secret: Option<Secret>,
}

#[derive(Serialize, ToSchema)]
struct Rejections {
    #[serde(flatten)]
    #[schema(inline)]
    page: Page<Rejection>,
    /// How many more were not kept, because their endpoint was at its caps.
    dropped: i64,
}

/// List requests that failed verification
#[utoipa::path(params(EndpointFilter, Paging), responses((status = 200, body = Rejections)))]
#[get("/v1/rejections")]
async fn list(tenant: Viewer, Listing(filter, paging): Listing<EndpointFilter>) -> Reply {
    let db = &mut *tenant.db().await?;
    if let Some(endpoint) = filter.endpoint_id {
        endpoints::must_have_existed(db, tenant.scope, endpoint).await?;
    }
    let page = rejections::list(db, tenant.scope, filter.endpoint_id, paging).await?;
    ok(Rejections { page, dropped: rejections::count_dropped(db, tenant.scope, filter.endpoint_id).await? })
}

/// Verify an endpoint's rejections again
///
/// They are verified under today's secret or the one that is given, and their timestamps as of their arrival. Those that
/// pass become events. The job's `matched` less its `processed` still fail.
#[utoipa::path(request_body = RetryOfRejections, responses((status = 202, body = Job)))]
#[post("/v1/rejections/retry")]
async fn retry(tenant: Developer, Body(RetryOfRejections { endpoint_id, secret }): Body<RetryOfRejections>) -> Reply {
    let mut change = tenant.begin().await?;
    let task = RejectionRetry::new(&tenant.installation().sealer, tenant.scope, endpoint_id, secret.as_ref());
    task.route(&mut change, tenant.config()).await?.ok_or(ApiError::not_found("endpoint"))?;
    let request = request(&tenant, json!({"endpoint_id": endpoint_id}), None);
    let job = start_job(&mut change, tenant.scope, &task, None, &request).await?;
    change.accepted(Act::new(action_of(&task), endpoint_id).after(&job), &job).await
}

/// Show a rejection
#[utoipa::path(params(("id" = RejectionId, Path)), responses((status = 200, body = Rejection)))]
#[get("/v1/rejections/{id}")]
async fn show(tenant: Viewer, Id(id): Id<RejectionId>) -> Reply {
    ok(rejections::find(&mut *tenant.db().await?, tenant.scope, id).await?.ok_or(ApiError::not_found("rejection"))?)
}

/// Delete an endpoint's rejections
///
/// Makes room where junk has filled it.
#[utoipa::path(params(OfEndpoint), responses((status = 204)))]
#[delete("/v1/rejections")]
async fn clear(tenant: Developer, Query(OfEndpoint { endpoint_id }): Query<OfEndpoint>) -> Reply {
    let mut change = tenant.begin().await?;
    endpoints::must_have_existed(&mut change, tenant.scope, endpoint_id).await?;
    if accounts::lock_shared(&mut change, tenant.scope).await?.legal_hold {
        return Err(erasures::held());
    }
    rejections::clear(&mut change, tenant.scope, endpoint_id).await?;
    change.no_content(Act::new("rejections.deleted", endpoint_id)).await
}
