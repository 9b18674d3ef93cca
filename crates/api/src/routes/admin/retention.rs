use actix_web::get;
use domain::{AccountId, PlanName, Span, Timestamp};
use retention_policy::Loss;
use serde::{Deserialize, Serialize};
use tenant_config::{accounts, plans};
use utoipa::{IntoParams, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::Operator,
    input::{Id, Query},
    reply::{ApiError, Reply, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(preview_account).service(preview_plan);
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct AccountProposal {
    /// The window of an override that is being considered.
    event_retention: Option<Span>,
    /// Or the plan of a move.
    plan: Option<PlanName>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct PlanProposal {
    event_retention: Span,
}

#[derive(Serialize, ToSchema)]
struct RetentionPreview {
    /// How many of today's events would go when it takes effect, beyond those that would have gone by then anyway.
    events: i64,
    /// How many of them are under a legal hold, and would go only once it is lifted. This counts all that are older
    /// than the window, since none goes by itself under a hold.
    held_events: i64,
    /// How many accounts would lose any.
    accounts: usize,
    /// If the change were made now. Until then it can be undone.
    takes_effect_at: Timestamp,
}

fn shown(Loss { events, held_events, accounts, takes_effect_at }: Loss) -> Reply {
    ok(RetentionPreview { events, held_events, accounts, takes_effect_at })
}

/// Count what a shorter window would remove from an account
#[utoipa::path(params(("id" = AccountId, Path), AccountProposal), responses((status = 200, body = RetentionPreview)))]
#[get("/v1/admin/accounts/{id}/retention-preview")]
async fn preview_account(operator: Operator, Id(id): Id<AccountId>, Query(proposal): Query<AccountProposal>) -> Reply {
    let db = &mut *operator.db().await?;
    let account = accounts::get(db, operator.scope_of(id)?).await?;
    operator.record_visit(db, operator.scope_of(id)?).await?;
    let window = match (proposal.event_retention, proposal.plan) {
        (Some(window), _) => window,
        (None, Some(plan)) => {
            account.overrides.over(&plans::settings_to_join(db, &plan).await?).in_force().event_retention
        }
        (None, None) => return Err(ApiError::invalid("event_retention", "is required, unless `plan` is given")),
    };
    shown(retention_policy::preview(db, operator.system(), operator.installation(), &[(account, window)]).await?)
}

/// Count what a shorter window would remove from a plan's accounts
#[utoipa::path(params(("name" = PlanName, Path), PlanProposal), responses((status = 200, body = RetentionPreview)))]
#[get("/v1/admin/plans/{name}/retention-preview")]
async fn preview_plan(operator: Operator, Id(name): Id<PlanName>, Query(proposal): Query<PlanProposal>) -> Reply {
    let db = &mut *operator.db().await?;
    plans::get(db, &name).await?;
    let on_plan = accounts::walk(db, operator.system(), Some(&name), None, i64::MAX)
        .await?
        .into_iter()
        .map(|(_, account)| account);
    let affected: Vec<_> =
        on_plan.filter(|it| it.overrides.event_retention.is_none()).map(|it| (it, proposal.event_retention)).collect();
    shown(retention_policy::preview(db, operator.system(), operator.installation(), &affected).await?)
}
