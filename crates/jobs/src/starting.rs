use domain::{AccountScope, JobGroupId, JobId, Name, Timestamp};
use serde_json::Value;
use sqlx::PgConnection;

use crate::{Job, Task, find};

/// More jobs at once would only slow each other, and those of other accounts.
pub const MOST_RUNNING_PER_ACCOUNT: i64 = 20;

/// Who asks for a job, and what it is to keep of their request.
pub struct Request {
    pub started_by: Option<String>,
    pub started_by_name: Option<String>,
    pub selection: Value,
    pub reference: Option<Name>,
    pub at: Timestamp,
}

/// Starts a job, or returns `None` if the account has too many running.
pub async fn start(
    db: &mut PgConnection,
    scope: AccountScope,
    task: &impl Task,
    receipt: Option<String>,
    request: &Request,
) -> sqlx::Result<Option<Job>> {
    let running = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM jobs WHERE account_id = $1 AND status = 'running' AND group_id IS NULL"#,
        scope.uuid(),
    );
    if running.fetch_one(&mut *db).await? >= MOST_RUNNING_PER_ACCOUNT {
        return Ok(None);
    }
    let ids = insert(db, &[(scope, receipt)], task, None, request).await?;
    find(db, scope, ids[0]).await
}

/// Adds a job for each account, which comes with its receipt, and returns their ids in that order.
pub(crate) async fn insert<T: Task>(
    db: &mut PgConnection,
    accounts: &[(AccountScope, Option<String>)],
    task: &T,
    group: Option<JobGroupId>,
    request: &Request,
) -> sqlx::Result<Vec<JobId>> {
    let ids: Vec<_> = accounts.iter().map(|_| JobId::at(request.at)).collect();
    sqlx::query!(
        "
        INSERT INTO jobs (account_id, id, receipt, kind, dry_run, task, group_id, started_by, started_by_name, selection,
            reference, created_at, next_step_at)
        SELECT *, $4, $5, $6, $7, $8, $9, $10, $11, $12, $12 FROM unnest($1::uuid[], $2::uuid[], $3::text[])
        ",
        &accounts.iter().map(|(scope, _)| scope.uuid()).collect::<Vec<_>>(),
        &ids.iter().map(|id| id.uuid()).collect::<Vec<_>>(),
        accounts.iter().map(|(_, receipt)| receipt.as_deref()).collect::<Vec<_>>() as _,
        T::KIND.as_str(),
        task.is_dry_run(),
        serde_json::to_vec(task).map_err(|error| sqlx::Error::Encode(error.into()))?,
        group.map(JobGroupId::uuid),
        request.started_by,
        request.started_by_name,
        request.selection,
        request.reference.as_ref().map(Name::as_str),
        request.at,
    )
    .execute(db)
    .await?;
    Ok(ids)
}
