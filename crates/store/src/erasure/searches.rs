//! A replay or a cancellation keeps the text that it searched for, so an erasure of that text must reach those jobs too.

use bodies::search::{Search, Words};
use domain::AccountScope;
use sqlx::PgConnection;

use crate::selection::summary;

pub async fn erase(db: &mut PgConnection, scope: AccountScope, texts: &Search) -> sqlx::Result<()> {
    let searches = sqlx::query!(
        r#"SELECT id, selection AS "selection!" FROM jobs WHERE account_id = $1 AND selection ?| ARRAY['q', 'texts']"#,
        scope.uuid(),
    );
    for job in searches.fetch_all(&mut *db).await? {
        if summary::texts(&job.selection).any(|text| texts.is_found_in(text.as_bytes(), Words::Partial)) {
            let rest = summary::without_texts(job.selection);
            sqlx::query!(
                "UPDATE jobs SET selection = $3 WHERE account_id = $1 AND id = $2",
                scope.uuid(),
                job.id,
                rest
            )
            .execute(&mut *db)
            .await?;
        }
    }
    Ok(())
}
