//! Long work, done a step at a time by whichever node gets to it.
//!
//! A step runs in one transaction, which locks the job's row and commits the work with the cursor, so a job needs no
//! lease. A step happens once however nodes die, and a cancel that has been answered is followed by no more work.

use std::time::Duration;

use database::{Database, Error};
use domain::{AccountScope, Clock, JobId, Span, SystemScope, Timestamp};
use sqlx::{Connection, PgConnection, types::Json};
use tokio::time::{sleep, timeout};

use crate::{CountsByReason, JobStatus, Progress, Runner, Step, Task, end};

const IDLE_POLL: Duration = Duration::from_millis(500);
const RETRY_PAUSE: Span = Span::seconds(5);
const SAMPLE_SIZE: usize = 10;
const STEP_LIMIT: Duration = Duration::from_secs(60);

/// Runs the jobs of one kind for ever, one step of each in rotation.
pub async fn run<R: Runner>(runner: R, system: SystemScope, database: Database, clock: Clock) {
    loop {
        let mut claimed = None;
        let step =
            async { run_once(&runner, system, &mut *database.pool().acquire().await?, &clock, &mut claimed).await };
        let stepped = timeout(STEP_LIMIT, step).await.unwrap_or(Err(Error::TimedOut));
        if let (Err(error), Some((scope, id))) = (&stepped, claimed) {
            tracing::warn!(%error, job = %id, "a job's step did not finish; it will be tried again");
            let _ = timeout(STEP_LIMIT, put_off(&database, scope, id, clock.now() + RETRY_PAUSE)).await;
        }
        if !stepped.unwrap_or(false) {
            sleep(IDLE_POLL).await;
        }
    }
}

/// Moves a job whose step failed behind the others, so that it cannot starve them.
async fn put_off(database: &Database, scope: AccountScope, id: JobId, until: Timestamp) -> sqlx::Result<()> {
    sqlx::query!("UPDATE jobs SET next_step_at = $3 WHERE account_id = $1 AND id = $2", scope.uuid(), id.uuid(), until)
        .execute(database.pool())
        .await
        .map(drop)
}

async fn run_once<R: Runner>(
    runner: &R,
    system: SystemScope,
    db: &mut PgConnection,
    clock: &Clock,
    claimed: &mut Option<(AccountScope, JobId)>,
) -> database::Result<bool> {
    let mut tx = db.begin().await?;
    let next = sqlx::query!(
        r#"
        SELECT account_id, id, task AS "task!", cursor, created_at, next_step_at, left_out AS "left_out: Json<CountsByReason>"
        FROM jobs
        WHERE status = 'running' AND kind = $1 AND next_step_at <= $2 ORDER BY next_step_at LIMIT 1 FOR UPDATE SKIP LOCKED
        "#,
        R::Task::KIND.as_str(),
        clock.now(),
    );
    let Some(job) = next.fetch_optional(&mut *tx).await? else { return Ok(tx.rollback().await.map(|()| false)?) };
    let (scope, id) = (system.scope_of(job.account_id), job.id.into());
    *claimed = Some((scope, id));
    let progress = match serde_json::from_slice(&job.task) {
        Ok(task) => {
            let step =
                Step { scope, id, task, created_at: job.created_at, due_at: job.next_step_at, cursor: job.cursor };
            runner.step(&mut tx, step).await
        }
        Err(error) => Err(Error::Other(error.into())),
    };
    match progress {
        Ok(mut progress) => {
            for (reason, so_far) in job.left_out.0 {
                *progress.left_out.entry(reason).or_default() += so_far;
            }
            advance(&mut tx, scope, id, progress, clock.now()).await?;
            tx.commit().await?;
        }
        Err(error) if error.is_transient() => return Err(error),
        Err(error) => {
            tracing::error!(%error, job = %id, "a job failed");
            tx.rollback().await?;
            end(db, scope, id, JobStatus::Failed, clock.now()).await?;
        }
    }
    Ok(true)
}

async fn advance(
    db: &mut PgConnection,
    scope: AccountScope,
    id: JobId,
    progress: Progress,
    now: Timestamp,
) -> sqlx::Result<()> {
    sqlx::query!(
        "
        UPDATE jobs SET cursor = coalesce($3, cursor), matched = matched + $4, processed = processed + $5,
            undecodable = undecodable + $6, next_step_at = $7, rejections = rejections + $8,
            duplicates = duplicates + $9, replies = replies + $10, left_out = $11, examined = examined + $12,
            sample = (sample || $13::uuid[])[:$14]
        WHERE account_id = $1 AND id = $2
        ",
        scope.uuid(),
        id.uuid(),
        progress.cursor,
        progress.matched as i64,
        progress.processed as i64,
        progress.undecodable as i64,
        progress.not_before.unwrap_or(now),
        progress.rejections as i64,
        progress.duplicates as i64,
        progress.replies as i64,
        Json(&progress.left_out) as _,
        progress.examined as i64,
        &progress.sample.iter().take(SAMPLE_SIZE).map(|id| id.uuid()).collect::<Vec<_>>(),
        SAMPLE_SIZE as i32,
    )
    .execute(&mut *db)
    .await?;
    if progress.cursor.is_none() { end(db, scope, id, JobStatus::Done, now).await } else { Ok(()) }
}
