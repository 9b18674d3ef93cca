use actix_web::{get, post};
use domain::{EndpointId, Moment};
use jobs::Job;
use recovery::{RecoveryStatus, RecoveryTask};
use serde::Deserialize;
use serde_json::json;
use store::selection::{Selection, summary};
use tenant_config::{audit::Act, endpoints};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::jobs::{action_of, request, start_job};
use crate::{
    access::{Developer, Viewer},
    input::{Body, Id},
    reply::{ApiError, Reply, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(show_recovery).service(recover);
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct RecoveryRequest {
    /// The default is when the endpoint was made. It goes back no further than the provider's list and the dedup keys.
    since: Option<Moment>,
}

fn not_set_up() -> ApiError {
    ApiError::new(
        409,
        "no_recovery",
        "The endpoint has no `recovery`. Give it one, with a credential for its provider.",
    )
}

/// Show whether an endpoint has missed anything
#[utoipa::path(params(("id" = EndpointId, Path)), responses((status = 200, body = RecoveryStatus)))]
#[get("/v1/endpoints/{id}/recovery")]
async fn show_recovery(tenant: Viewer, Id(id): Id<EndpointId>) -> Reply {
    let db = &mut *tenant.db().await?;
    endpoints::get(db, tenant.config(), id).await?.recovery.ok_or_else(not_set_up)?;
    ok(recovery::status(db, tenant.scope, id).await?.ok_or_else(not_set_up)?)
}

/// Ask the provider now for events that never came
///
/// The job's `matched` counts the events that the provider lists, and `processed` those that were missing. If it fails,
/// the endpoint's recovery has the `error`.
#[utoipa::path(params(("id" = EndpointId, Path)), request_body = RecoveryRequest, responses((status = 202, body = Job)))]
#[post("/v1/endpoints/{id}/recover")]
async fn recover(
    tenant: Developer,
    Id(id): Id<EndpointId>,
    Body(RecoveryRequest { since }): Body<RecoveryRequest>,
) -> Reply {
    let (mut change, since) = (tenant.begin().await?, since.map(|Moment(time)| time));
    if since > Some(tenant.now()) {
        return Err(ApiError::invalid("since", "must not be in the future"));
    }
    // This locks the endpoint's row first, so that its recovery cannot be removed between the check and the job.
    recovery::make_due(&mut change, tenant.scope, id, tenant.now()).await?;
    endpoints::get(&mut change, tenant.config(), id).await?.recovery.ok_or_else(not_set_up)?;
    let selection = Selection { endpoint_id: Some(id), since: since.map(Moment), ..Selection::default() };
    let (task, request) =
        (RecoveryTask { endpoint_id: id, since }, request(&tenant, summary::of(&selection, json!({})), None));
    let job = start_job(&mut change, tenant.scope, &task, None, &request).await?;
    change.accepted(Act::new(action_of(&task), id).after(&job), &job).await
}
