//! A job keeps what it selected by, so an erasure of that text must reach those jobs too.

use bodies::search::Search;
use domain::AccountScope;
use serde_json::Value;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::selection::summary;

/// The jobs whose selections hold one of the texts, each with what is to be left of its selection.
pub async fn find(db: &mut PgConnection, scope: AccountScope, texts: &Search) -> sqlx::Result<Vec<(Uuid, Value)>> {
    let jobs = sqlx::query!(
        r#"
        SELECT id, selection AS "selection!" FROM jobs
        WHERE account_id = $1 AND selection ?| ARRAY['q', 'texts', 'type', 'provider_event_id']
        "#,
        scope.uuid(),
    );
    let found = jobs.fetch_all(db).await?.into_iter().filter_map(|job| {
        let rest = summary::without_matches(job.selection.clone(), texts);
        (rest != job.selection).then_some((job.id, rest))
    });
    Ok(found.collect())
}

pub async fn erase(db: &mut PgConnection, scope: AccountScope, found: Vec<(Uuid, Value)>) -> sqlx::Result<()> {
    for (id, rest) in found {
        sqlx::query!("UPDATE jobs SET selection = $3 WHERE account_id = $1 AND id = $2", scope.uuid(), id, rest)
            .execute(&mut *db)
            .await?;
    }
    Ok(())
}
