//! Moves every sealed value under the first master key, while the service runs.

use database::{Binding, Sealer};
use sqlx::{AssertSqlSafe, PgConnection};
use uuid::Uuid;

use crate::Result;

const NIL: &str = "'00000000-0000-0000-0000-000000000000'::uuid";
const ROWS_PER_BATCH: i64 = 500;

/// Each table with a `sealed` column, and the owner and id that its values are bound to.
pub const TABLES: [(&str, &str, &str); 9] = [
    ("endpoints", "account_id", "id"),
    ("destinations", "account_id", "id"),
    ("alert_channels", "account_id", "id"),
    ("rejections", "account_id", "id"),
    ("sso_providers", "account_id", "id"),
    ("users", NIL, "id"),
    ("emails", NIL, "id"),
    ("idempotent_replies", NIL, "id"),
    // This comes last, so that a node with only the new key cannot start until everything else has been resealed.
    ("installation", NIL, NIL),
];

/// Returns how many values it resealed. A value that is replaced meanwhile is left as that writer sealed it.
pub async fn reseal_table(
    db: &mut PgConnection,
    sealer: &Sealer,
    (table, owner, id): (&'static str, &str, &str),
) -> Result<u64> {
    let read = format!("SELECT {owner}, {id}, sealed FROM {table} WHERE substr(sealed, 1, length($1)) <> $1 LIMIT $2");
    let write = format!("UPDATE {table} SET sealed = $4 WHERE {owner} = $1 AND {id} = $2 AND sealed = $3");
    let mut changed = 0;
    loop {
        let rows: Vec<(Uuid, Uuid, Vec<u8>)> = sqlx::query_as(AssertSqlSafe(read.as_str()))
            .bind(sealer.stamp())
            .bind(ROWS_PER_BATCH)
            .fetch_all(&mut *db)
            .await?;
        if rows.is_empty() {
            return Ok(changed);
        }
        for (owner, id, old) in rows {
            let new = sealer
                .reseal(Binding { table, owner, id }, &old)
                .map_err(|cause| database::Error::Other(format!("row {}: {cause}", id.simple()).into()))?;
            let update = sqlx::query(AssertSqlSafe(write.as_str())).bind(owner).bind(id).bind(old).bind(new);
            changed += update.execute(&mut *db).await?.rows_affected();
        }
    }
}
