//! The `jobs` table, as the API and other jobs see it.

use domain::{AccountId, AccountScope, JobGroupId, JobId, Page, Paging, Timestamp};
use sqlx::PgConnection;

use crate::{Job, JobStatus, Task, job::Row};

/// Whether an erasure is running. An erasure does not look at events newer than its start, so until it ends no
/// rejection or kept duplicate may be made into an event.
pub async fn is_erasing(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<bool> {
    sqlx::query_scalar!(
        r#"
        SELECT EXISTS (SELECT FROM jobs WHERE account_id = $1 AND status = 'running' AND kind = 'erasure' AND NOT dry_run)
            AND NOT legal_hold AS "is_erasing!"
        FROM accounts WHERE id = $1
        "#,
        scope.uuid(),
    )
    .fetch_one(db)
    .await
}

pub async fn list(db: &mut PgConnection, scope: AccountScope, paging: Paging) -> sqlx::Result<Page<Job>> {
    let rows = select(db, Wanted::OfAccount(scope.account_id(), None), paging).await?;
    Ok(paging.page(rows, |row| row.id.uuid()).map(Job::from))
}

pub async fn find(db: &mut PgConnection, scope: AccountScope, id: JobId) -> sqlx::Result<Option<Job>> {
    Ok(select(db, Wanted::OfAccount(scope.account_id(), Some(id)), Paging::default()).await?.pop().map(Job::from))
}

pub(crate) enum Wanted {
    OfAccount(AccountId, Option<JobId>),
    /// Without those that are done and have found nothing.
    OfGroup(JobGroupId),
}

/// An erasure that was cut short has no receipt, since applying it would erase more than the job did.
pub(crate) async fn select(db: &mut PgConnection, wanted: Wanted, paging: Paging) -> sqlx::Result<Vec<Row>> {
    let (account, id, group) = match wanted {
        Wanted::OfAccount(account, id) => (Some(account), id, None),
        Wanted::OfGroup(group) => (None, None, Some(group)),
    };
    sqlx::query_as!(
        Row,
        r#"
        SELECT account_id, id, kind AS "kind: _", status AS "status: _", dry_run, started_by, started_by_name, selection,
            reference, group_id, CASE WHEN id = $4 AND status IN ('running', 'done') THEN receipt END AS receipt,
            cursor, examined, sample, matched, processed, rejections, duplicates, replies, undecodable,
            left_out AS "left_out: _", created_at, finished_at,
            (status = 'running' AND kind = 'erasure' AND NOT dry_run AND (SELECT legal_hold FROM accounts WHERE id = account_id))
                IS TRUE AS "held!"
        FROM jobs WHERE id < $2 AND ($4::uuid IS NULL OR id = $4) AND CASE
            WHEN $5::uuid IS NULL THEN account_id = $1
            ELSE group_id = $5
                AND (status <> 'done' OR left_out <> '{}' OR matched + rejections + duplicates + replies + undecodable > 0)
        END
        ORDER BY id DESC LIMIT $3
        "#,
        account.map(AccountId::uuid),
        paging.below(),
        paging.rows(),
        id.map(JobId::uuid),
        group.map(JobGroupId::uuid),
    )
    .fetch_all(db)
    .await
}

/// The account's running jobs of one kind, oldest first. This and [`count`] serve work that calls other servers, which
/// a [`Runner`](crate::Runner) must not do, since its step is a transaction.
pub async fn running<T: Task>(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<Vec<(JobId, T)>> {
    let rows = sqlx::query!(
        r#"SELECT id, task AS "task!" FROM jobs WHERE account_id = $1 AND status = 'running' AND kind = $2 ORDER BY id"#,
        scope.uuid(),
        T::KIND.as_str(),
    );
    let read = |task: &[u8]| serde_json::from_slice(task).map_err(|error| sqlx::Error::Decode(error.into()));
    rows.fetch_all(db).await?.into_iter().map(|row| Ok((row.id.into(), read(&row.task)?))).collect()
}

/// Sets a job's `matched` and `processed`.
pub async fn count(
    db: &mut PgConnection,
    scope: AccountScope,
    id: JobId,
    matched: i64,
    processed: i64,
) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE jobs SET matched = $3, processed = $4 WHERE account_id = $1 AND id = $2",
        scope.uuid(),
        id.uuid(),
        matched,
        processed,
    )
    .execute(db)
    .await
    .map(drop)
}

/// Ends a running job. A job that has already ended is left as it is.
pub async fn end(
    db: &mut PgConnection,
    scope: AccountScope,
    id: JobId,
    status: JobStatus,
    now: Timestamp,
) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE jobs SET status = $3, finished_at = $4, task = NULL WHERE account_id = $1 AND id = $2 AND status = 'running'",
        scope.uuid(),
        id.uuid(),
        status.as_str(),
        now,
    )
    .execute(db)
    .await
    .map(drop)
}

/// Waits until no other step that took this lock is under way for the account. It is held until the step commits.
pub async fn lock_account(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<()> {
    // Advisory locks with two keys never collide with those with one, which the sweeper and idempotency keys use.
    const JOB_LOCKS: i32 = i32::from_be_bytes(*b"jobs");
    let lock =
        sqlx::query!("SELECT 1 AS locked FROM pg_advisory_xact_lock($1, $2)", JOB_LOCKS, scope.uuid().as_u128() as i32);
    lock.fetch_one(db).await.map(drop)
}
