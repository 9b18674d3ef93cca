//! Jobs across accounts, for operators. Each account gets a job of its own, and a group is only their sum.

use domain::{AccountId, AccountScope, JobGroupId, JobId, Page, Paging, SystemScope, Timestamp};
use serde::Serialize;
use serde_json::Value;
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::{
    Job, JobKind, JobStatus, Request, Task, starting,
    table::{self, Wanted},
};

/// Its counts are the sums of its jobs'.
#[derive(Debug, Serialize, ToSchema)]
pub struct JobGroup {
    pub id: JobGroupId,
    pub kind: JobKind,
    /// `running` while any job is. Then `failed` or `cancelled` if any job was, and otherwise `done`.
    pub status: JobStatus,
    pub dry_run: bool,
    pub started_by_name: Option<String>,
    #[schema(value_type = Option<Object>)]
    pub selection: Option<Value>,
    pub reference: Option<String>,
    /// How many jobs it has.
    pub accounts: i64,
    /// How many of them are still running.
    pub running: i64,
    /// How many of those wait for a legal hold to be lifted.
    pub held: i64,
    pub failed: i64,
    pub examined: i64,
    pub matched: i64,
    pub processed: i64,
    pub rejections: i64,
    pub duplicates: i64,
    pub replies: i64,
    pub undecodable: i64,
    pub created_at: Timestamp,
}

/// What is needed to apply an erasure again.
#[derive(Debug, Serialize, ToSchema)]
pub struct ErasureReceipt {
    pub job_id: JobId,
    pub account_id: AccountId,
    pub reference: Option<String>,
    pub created_at: Timestamp,
    pub receipt: String,
}

/// Each account comes with its receipt. Returns the jobs' ids in that order. An account's limit on running jobs does not
/// apply.
pub async fn start(
    db: &mut PgConnection,
    _: SystemScope,
    id: JobGroupId,
    accounts: &[(AccountScope, Option<String>)],
    task: &impl Task,
    request: &Request,
) -> sqlx::Result<Vec<JobId>> {
    starting::insert(db, accounts, task, Some(id), request).await
}

pub async fn list(db: &mut PgConnection, system: SystemScope, paging: Paging) -> sqlx::Result<Page<JobGroup>> {
    Ok(paging.page(select(db, system, None, paging).await?, |group| group.id.uuid()))
}

pub async fn find(db: &mut PgConnection, system: SystemScope, id: JobGroupId) -> sqlx::Result<Option<JobGroup>> {
    Ok(select(db, system, Some(id), Paging::default()).await?.pop())
}

async fn select(
    db: &mut PgConnection,
    _: SystemScope,
    id: Option<JobGroupId>,
    paging: Paging,
) -> sqlx::Result<Vec<JobGroup>> {
    sqlx::query_as!(
        JobGroup,
        r#"
        SELECT sums.id AS "id!", kind AS "kind: _", dry_run, started_by_name, selection, reference, created_at,
            CASE WHEN running > 0 THEN 'running' WHEN failed > 0 THEN 'failed' WHEN cancelled > 0 THEN 'cancelled' ELSE 'done' END
                AS "status!: _",
            accounts AS "accounts!", running AS "running!", failed AS "failed!",
            CASE WHEN kind = 'erasure' AND NOT dry_run THEN held ELSE 0 END AS "held!",
            examined::bigint AS "examined!", matched::bigint AS "matched!", processed::bigint AS "processed!",
            rejections::bigint AS "rejections!", duplicates::bigint AS "duplicates!", replies::bigint AS "replies!",
            undecodable::bigint AS "undecodable!"
        FROM (
            SELECT group_id AS id, count(*) AS accounts, count(*) FILTER (WHERE status = 'running') AS running,
                count(*) FILTER (WHERE status = 'running' AND account_id IN (SELECT id FROM accounts WHERE legal_hold)) AS held,
                count(*) FILTER (WHERE status = 'failed') AS failed, count(*) FILTER (WHERE status = 'cancelled') AS cancelled,
                sum(examined) AS examined, sum(matched) AS matched, sum(processed) AS processed, sum(rejections) AS rejections,
                sum(duplicates) AS duplicates, sum(replies) AS replies, sum(undecodable) AS undecodable
            FROM jobs WHERE group_id < $1 AND ($3::uuid IS NULL OR group_id = $3) GROUP BY group_id ORDER BY group_id DESC LIMIT $2
        ) AS sums, LATERAL (
            SELECT kind, dry_run, started_by_name, selection, reference, created_at FROM jobs WHERE group_id = sums.id LIMIT 1
        ) AS any_job
        ORDER BY sums.id DESC
        "#,
        paging.below(),
        paging.rows(),
        id.map(JobGroupId::uuid),
    )
    .fetch_all(db)
    .await
}

/// A group's jobs, without those that are done and have found nothing.
pub async fn jobs(
    db: &mut PgConnection,
    _: SystemScope,
    id: JobGroupId,
    paging: Paging,
) -> sqlx::Result<Page<(AccountId, Job)>> {
    let rows = table::select(db, Wanted::OfGroup(id), paging).await?;
    Ok(paging.page(rows, |row| row.id.uuid()).map(|row| (row.account_id.into(), row.into())))
}

/// Cancels the jobs that are still running, and returns them.
pub async fn cancel(
    db: &mut PgConnection,
    system: SystemScope,
    id: JobGroupId,
    now: Timestamp,
) -> sqlx::Result<Vec<(AccountScope, JobId)>> {
    let cancelled = sqlx::query!(
        "
        UPDATE jobs SET status = 'cancelled', finished_at = $2, task = NULL WHERE group_id = $1 AND status = 'running'
        RETURNING account_id, id
        ",
        id.uuid(),
        now,
    );
    Ok(cancelled.fetch_all(db).await?.into_iter().map(|row| (system.scope_of(row.account_id), row.id.into())).collect())
}

/// The receipts of all accounts' erasures that were started at `since` or later.
pub async fn receipts(
    db: &mut PgConnection,
    _: SystemScope,
    since: Timestamp,
    paging: Paging,
) -> sqlx::Result<Page<ErasureReceipt>> {
    let receipts = sqlx::query_as!(
        ErasureReceipt,
        r#"
        SELECT id AS job_id, account_id, reference, created_at, receipt AS "receipt!" FROM jobs
        WHERE receipt IS NOT NULL AND status IN ('running', 'done') AND id < $1 AND id >= $3 ORDER BY id DESC LIMIT $2
        "#,
        paging.below(),
        paging.rows(),
        JobId::first_at(since).uuid(),
    );
    Ok(paging.page(receipts.fetch_all(db).await?, |receipt| receipt.job_id.uuid()))
}
