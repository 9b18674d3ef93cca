//! Replays, retries and erasures across accounts. Each account gets a job and an audit entry of its own.

use std::collections::HashSet;

use actix_web::{get, post};
use delivery::{Replay, Retry};
use domain::{AccountId, AccountScope, JobGroupId, Moment, Name, Page, Paging, PlanName, Rate, Timestamp};
use jobs::{
    Job, JobKind, Request, Task,
    groups::{self, ErasureReceipt, JobGroup},
};
use retention_policy::Receipt;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::PgConnection;
use store::selection::{Selection, summary};
use tenant_config::{accounts, audit::Act, names, plans, upgrades};
use utoipa::{IntoParams, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::Operator,
    input::{Body, Id, Listing, Paged},
    reply::{ApiError, Reply, Result, ok},
    routes::{
        erasures,
        jobs::{action_of, request},
        repairs, selections,
    },
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config
        .service(replay)
        .service(retry)
        .service(erase)
        .service(list)
        .service(show)
        .service(list_jobs)
        .service(cancel)
        .service(list_receipts);
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewReplays {
    /// It may name no id. `{}` selects every event.
    select: Selection,
    #[serde(default)]
    new_id: bool,
    /// Events a second, in each account.
    rate: Option<Rate>,
    /// By default all accounts.
    account_ids: Option<Vec<AccountId>>,
    /// Only the accounts on this plan.
    plan: Option<PlanName>,
    #[serde(default)]
    dry_run: bool,
    /// Each of the accounts sees it.
    reference: Option<Name>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewRetries {
    /// By default all accounts.
    account_ids: Option<Vec<AccountId>>,
    /// Only the accounts on this plan.
    plan: Option<PlanName>,
    #[serde(default)]
    dry_run: bool,
    /// Each of the accounts sees it.
    reference: Option<Name>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewErasures {
    /// It may name no id.
    select: Selection,
    #[serde(default)]
    partial_words: bool,
    /// By default all accounts, with those that are deleted and can still be restored.
    account_ids: Option<Vec<AccountId>>,
    /// Only the accounts on this plan.
    plan: Option<PlanName>,
    #[serde(default)]
    dry_run: bool,
    /// Each of the accounts sees it.
    reference: Option<Name>,
}

#[derive(Serialize, ToSchema)]
struct JobOfAccount {
    account_id: AccountId,
    account_name: Option<String>,
    #[serde(flatten)]
    job: Job,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ReceiptFilter {
    /// Started at this time or later.
    since: Option<Moment>,
}

/// Which accounts a group is for.
struct Chosen {
    account_ids: Option<Vec<AccountId>>,
    plan: Option<PlanName>,
}

impl Chosen {
    async fn scopes(self, db: &mut PgConnection, operator: &Operator, kind: JobKind) -> Result<Vec<AccountScope>> {
        let mut accounts = accounts::walk(db, operator.system(), None, None, i64::MAX).await?;
        if let Some(ids) = self.account_ids.map(HashSet::<_>::from_iter) {
            accounts.retain(|(_, account)| ids.contains(&account.id));
            if accounts.len() < ids.len() {
                return Err(ApiError::not_found("account"));
            }
        }
        if let Some(plan) = &self.plan {
            plans::get(db, plan).await?;
            accounts.retain(|(_, account)| account.plan == *plan);
        }
        // A deleted account sends nothing, but until its purge it can come back with all that it holds.
        let purged_if_deleted_by = operator.now() - operator.installation().graces.retention;
        accounts.retain(|(_, account)| {
            account
                .deleted_at
                .is_none_or(|at| kind == JobKind::Erasure && (account.legal_hold || at > purged_if_deleted_by))
        });
        if accounts.is_empty() {
            return Err(ApiError::new(409, "no_accounts", "No account is among those that were chosen."));
        }
        Ok(accounts.into_iter().map(|(scope, _)| scope).collect())
    }
}

/// An id is one account's, and every chosen account is shown the selection.
fn must_suit_any_account(select: &Selection) -> Result<()> {
    let ids = [
        ("select.endpoint_id", select.endpoint_id.is_some()),
        ("select.event_ids", select.event_ids.is_some()),
        ("select.job_id", select.job_id.is_some()),
        ("select.webhook_id", select.webhook_id.is_some()),
        ("select.provider_event_id", select.provider_event_id.is_some()),
    ];
    if let Some((field, _)) = ids.into_iter().find(|(_, is_given)| *is_given) {
        return Err(ApiError::invalid(field, "belongs to one account, so use it in that account alone"));
    }
    selections::must_make_sense(select).and_then(|()| selections::must_run_forwards(select))
}

async fn start<T: Task>(
    operator: &Operator,
    chosen: Chosen,
    task: &T,
    request: Request,
    receipt: Option<Receipt>,
) -> Reply {
    let (mut change, id) = (operator.begin().await?, JobGroupId::at(request.at));
    upgrades::require(&mut change, task.feature()).await?;
    let mut accounts = Vec::new();
    for scope in chosen.scopes(&mut change, operator, T::KIND).await? {
        let key = operator.bodies().key(scope)?;
        accounts.push((scope, receipt.as_ref().map(|receipt| receipt.seal(&key))));
    }
    let jobs = groups::start(&mut change, operator.system(), id, &accounts, task, &request).await?;
    let asked = json!({
        "kind": T::KIND,
        "dry_run": task.is_dry_run(),
        "group_id": id,
        "selection": request.selection,
        "reference": request.reference,
    });
    let acts =
        accounts.iter().zip(jobs).map(|((scope, _), job)| (*scope, Act::new(action_of(task), job).after(&asked)));
    change.record_in_each(&acts.collect::<Vec<_>>()).await?;
    let group = find(&mut change, operator, id).await?;
    change.accepted(Act::new("job_group.started", id).after(&group), &group).await
}

async fn find(db: &mut PgConnection, operator: &Operator, id: JobGroupId) -> Result<JobGroup> {
    groups::find(db, operator.system(), id).await?.ok_or(ApiError::not_found("group of jobs"))
}

/// Replay events across accounts
#[utoipa::path(request_body = NewReplays, responses((status = 202, body = JobGroup)))]
#[post("/v1/admin/replays")]
async fn replay(operator: Operator, Body(new): Body<NewReplays>) -> Reply {
    let NewReplays { select, new_id, rate, account_ids, plan, dry_run, reference } = new;
    must_suit_any_account(&select)?;
    let task = Replay { select, destination_id: None, new_id, rate, dry_run };
    let request = request(&operator, summary::without_texts(repairs::summary_of(&task)), reference);
    start(&operator, Chosen { account_ids, plan }, &task, request, None).await
}

/// Retry every backlog now, across accounts
#[utoipa::path(request_body = NewRetries, responses((status = 202, body = JobGroup)))]
#[post("/v1/admin/retries")]
async fn retry(
    operator: Operator,
    Body(NewRetries { account_ids, plan, dry_run, reference }): Body<NewRetries>,
) -> Reply {
    let task = Retry { destination_id: None, dry_run };
    start(&operator, Chosen { account_ids, plan }, &task, request(&operator, json!({}), reference), None).await
}

/// Erase events across accounts
///
/// In an account that is under a legal hold, the job waits for the hold to be lifted if it finds anything.
#[utoipa::path(request_body = NewErasures, responses((status = 202, body = JobGroup)))]
#[post("/v1/admin/erasures")]
async fn erase(operator: Operator, Body(new): Body<NewErasures>) -> Reply {
    let NewErasures { select, partial_words, account_ids, plan, dry_run, reference } = new;
    must_suit_any_account(&select)?;
    let task = erasures::checked(select, partial_words, dry_run, reference.as_ref())?;
    let request = request(&operator, erasures::summary_of(&task), reference.clone());
    let receipt =
        Receipt::of(&task, reference, request.at).map(|receipt| Receipt { is_for_operators: true, ..receipt });
    start(&operator, Chosen { account_ids, plan }, &task, request, receipt).await
}

/// List what was started across accounts
#[utoipa::path(params(Paging), responses((status = 200, body = Page<JobGroup>)))]
#[get("/v1/admin/job-groups")]
async fn list(operator: Operator, Paged(paging): Paged) -> Reply {
    ok(groups::list(&mut *operator.db().await?, operator.system(), paging).await?)
}

/// Show a group of jobs and its progress
#[utoipa::path(params(("id" = JobGroupId, Path)), responses((status = 200, body = JobGroup)))]
#[get("/v1/admin/job-groups/{id}")]
async fn show(operator: Operator, Id(id): Id<JobGroupId>) -> Reply {
    ok(find(&mut *operator.db().await?, &operator, id).await?)
}

/// List a group's jobs, account by account
///
/// Those that are done and have found nothing are left out.
#[utoipa::path(params(("id" = JobGroupId, Path), Paging), responses((status = 200, body = Page<JobOfAccount>)))]
#[get("/v1/admin/job-groups/{id}/jobs")]
async fn list_jobs(operator: Operator, Id(id): Id<JobGroupId>, Paged(paging): Paged) -> Reply {
    let db = &mut *operator.db().await?;
    find(db, &operator, id).await?;
    let page = groups::jobs(db, operator.system(), id, paging).await?;
    let mut names = names::of_accounts(db, operator.system(), page.data.iter().map(|(account, _)| *account)).await?;
    ok(page.map(|(account_id, job)| JobOfAccount { account_id, account_name: names.remove(&account_id), job }))
}

/// Cancel a group's jobs
///
/// What they have done stays done.
#[utoipa::path(params(("id" = JobGroupId, Path)), responses((status = 200, body = JobGroup)))]
#[post("/v1/admin/job-groups/{id}/cancel")]
async fn cancel(operator: Operator, Id(id): Id<JobGroupId>) -> Reply {
    let mut change = operator.begin().await?;
    let cancelled = groups::cancel(&mut change, operator.system(), id, operator.now()).await?;
    let group = find(&mut change, &operator, id).await?;
    let which = json!({"kind": group.kind, "group_id": id, "reference": group.reference});
    let acts = cancelled.into_iter().map(|(scope, job)| (scope, Act::new("job.cancelled", job).after(&which)));
    change.record_in_each(&acts.collect::<Vec<_>>()).await?;
    change.ok(Act::new("job_group.cancelled", id).after(&group), &group).await
}

/// List the receipts of all accounts' erasures
///
/// Keep them apart from the database. After a restore they apply the erasures that its backup did not have.
#[utoipa::path(params(ReceiptFilter, Paging), responses((status = 200, body = Page<ErasureReceipt>)))]
#[get("/v1/admin/receipts")]
async fn list_receipts(operator: Operator, Listing(filter, paging): Listing<ReceiptFilter>) -> Reply {
    let since = filter.since.map_or(Timestamp::UNIX_EPOCH, |Moment(time)| time);
    ok(groups::receipts(&mut *operator.db().await?, operator.system(), since, paging).await?)
}
