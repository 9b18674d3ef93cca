//! Statements by the simple protocol, which leaves nothing behind on a pooled connection.

use serde::de::DeserializeOwned;
use sqlx::{AssertSqlSafe, PgConnection, Row};

/// For the current transaction. It takes as long as the data needs, whatever limits the server or the role sets,
/// and fails where a row policy would hide rows.
pub(crate) const SETTINGS: &str = "
    SELECT set_config(name, '0', true) FROM pg_settings
    WHERE name IN ('statement_timeout', 'idle_in_transaction_session_timeout', 'transaction_timeout', 'tcp_user_timeout');
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
    SET LOCAL lock_timeout = '1min';
    SET LOCAL row_security = off;
";

/// Any name in `sql` must have come from the catalogue.
pub(crate) async fn execute(db: &mut PgConnection, sql: &str) -> sqlx::Result<()> {
    sqlx::raw_sql(AssertSqlSafe(sql)).execute(db).await.map(drop)
}

/// Each row of the query, read as JSON by its columns' names.
pub(crate) async fn rows<T: DeserializeOwned>(db: &mut PgConnection, query: &str) -> sqlx::Result<Vec<T>> {
    let found = sqlx::raw_sql(AssertSqlSafe(format!("SELECT to_json(found)::text FROM ({query}) found")));
    let decode = |json| serde_json::from_str(json).map_err(|error| sqlx::Error::Decode(error.into()));
    found.fetch_all(db).await?.iter().map(|row| decode(row.try_get(0)?)).collect()
}
