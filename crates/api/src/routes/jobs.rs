use actix_web::{get, post};
use domain::{AccountScope, JobId, Name, Page, Paging};
use identity::Role;
use jobs::{Job, JobKind, JobStatus, MOST_RUNNING_PER_ACCOUNT, Request, Task};
use retention_policy::Receipt;
use serde_json::Value;
use sqlx::PgConnection;
use store::selection::summary;
use tenant_config::{audit::Act, upgrades};
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::{Caller, Developer, Viewer},
    call::Call,
    change::Change,
    input::{Id, Paged},
    reply::{ApiError, Reply, Result, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(list).service(show).service(cancel);
}

pub(super) fn request(call: &Call, selection: Value, reference: Option<Name>) -> Request {
    let actor = call.credential.actor();
    Request { started_by: actor.id, started_by_name: actor.name, selection, reference, at: call.now() }
}

pub(super) async fn start_job(
    db: &mut PgConnection,
    scope: AccountScope,
    task: &impl Task,
    receipt: Option<String>,
    request: &Request,
) -> Result<Job> {
    upgrades::require(db, task.feature()).await?;
    let detail =
        format!("An account runs at most {MOST_RUNNING_PER_ACCOUNT} jobs at once. Wait for one, or cancel it.");
    jobs::start(db, scope, task, receipt, request).await?.ok_or(ApiError::new(409, "too_many", detail))
}

pub(super) async fn start_and_reply<const ROLE: u8>(
    mut change: Change<'_>,
    tenant: &Caller<ROLE>,
    task: &impl Task,
    receipt: Option<String>,
    request: &Request,
) -> Reply {
    let job = start_job(&mut change, tenant.scope, task, receipt, request).await?;
    change.accepted(Act::new(action_of(task), job.id).after(&audited(&job)), &job).await
}

/// What the audit log calls the start of this job.
pub(super) fn action_of<T: Task>(task: &T) -> &'static str {
    let [real, dry] = match T::KIND {
        JobKind::Replay => ["replay.started", "replay.previewed"],
        JobKind::Retry => ["retry.started", "retry.previewed"],
        JobKind::Cancellation => ["cancellation.started", "cancellation.previewed"],
        JobKind::Erasure => ["erasure.started", "erasure.previewed"],
        JobKind::RejectionRetry => ["rejections.retried"; 2],
        JobKind::Recovery => ["endpoint.recovery_started"; 2],
    };
    if task.is_dry_run() { dry } else { real }
}

/// Viewers read the audit log and no erasure reaches it, so it gets no text that was searched for.
pub(super) fn audited(job: &Job) -> Job {
    Job { selection: job.selection.clone().map(summary::without_texts), receipt: None, ..job.clone() }
}

fn as_seen_by<const ROLE: u8>(tenant: &Caller<ROLE>, job: Job) -> Job {
    let is_the_accounts = |sealed: &String| {
        let receipt = tenant.bodies().key(tenant.scope).ok().and_then(|key| Receipt::open(&key, sealed));
        receipt.is_some_and(|receipt| !receipt.is_for_operators)
    };
    match tenant.role {
        Role::Viewer => audited(&job),
        Role::Admin if tenant.credential.is_operator() || job.receipt.as_ref().is_some_and(is_the_accounts) => job,
        _ => Job { receipt: None, ..job },
    }
}

async fn find<const ROLE: u8>(db: &mut PgConnection, tenant: &Caller<ROLE>, id: JobId) -> Result<Job> {
    Ok(as_seen_by(tenant, jobs::find(db, tenant.scope, id).await?.ok_or(ApiError::not_found("job"))?))
}

/// List jobs
#[utoipa::path(params(Paging), responses((status = 200, body = Page<Job>)))]
#[get("/v1/jobs")]
async fn list(tenant: Viewer, Paged(paging): Paged) -> Reply {
    ok(jobs::list(&mut *tenant.db().await?, tenant.scope, paging).await?.map(|job| as_seen_by(&tenant, job)))
}

/// Show a job and its progress
#[utoipa::path(params(("id" = JobId, Path)), responses((status = 200, body = Job)))]
#[get("/v1/jobs/{id}")]
async fn show(tenant: Viewer, Id(id): Id<JobId>) -> Reply {
    ok(find(&mut *tenant.db().await?, &tenant, id).await?)
}

/// Cancel a job
///
/// What it has done stays done. A job that has ended is left as it is.
#[utoipa::path(params(("id" = JobId, Path)), responses((status = 200, body = Job)))]
#[post("/v1/jobs/{id}/cancel")]
async fn cancel(tenant: Developer, Id(id): Id<JobId>) -> Reply {
    let mut change = tenant.begin().await?;
    if find(&mut change, &tenant, id).await?.kind == JobKind::Erasure {
        tenant.must_have(Role::Admin)?;
    }
    jobs::end(&mut change, tenant.scope, id, JobStatus::Cancelled, tenant.now()).await?;
    let job = find(&mut change, &tenant, id).await?;
    change.ok(Act::new("job.cancelled", id).after(&audited(&job)), &job).await
}
