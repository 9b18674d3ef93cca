//! Deletes all rows of an account that was deleted.

use domain::{AccountScope, SystemScope, Timestamp};
use sqlx::{AssertSqlSafe, PgConnection};
use tenant_config::{audit, billing};

const ROWS_PER_BATCH: u64 = 5000;
const BLOCKS_PER_BATCH: i64 = 100;

/// Every table with an `account_id`, each before those that it refers to. Lanes go first, which fences their holders.
pub const ACCOUNT_TABLES: [&str; 39] = [
    "lanes",
    "wakes",
    "jobs",
    "recoveries",
    "queue",
    "deliveries",
    "attempts",
    "job_deliveries",
    "order_marks",
    "events",
    "fresh_bodies",
    "blocks",
    "discarded_blocks",
    "dedup_keys",
    "duplicates",
    "kept_duplicates",
    "alert_deltas",
    "rejections",
    "rejection_counts",
    "sweeps",
    "delivery_budgets",
    "usage_deltas",
    "usage",
    "plan_changes",
    "traffic",
    "storage_totals",
    "anchors",
    "alert_messages",
    "alerts",
    "alert_channels",
    "endpoint_tokens",
    "endpoints",
    "destinations",
    "api_keys",
    "links",
    "sso_providers",
    "members",
    "idempotent_replies",
    "audit_log",
];

/// Marks the account as being purged, after which it cannot be restored. Returns whether every transaction that could
/// still write for it has ended.
pub(crate) async fn begin(db: &mut PgConnection, scope: AccountScope, deleted_before: Timestamp) -> sqlx::Result<bool> {
    let is_quiet = sqlx::query_scalar!(
        "
        UPDATE accounts SET purging_since = coalesce(purging_since, clock_timestamp())
        WHERE id = $1 AND deleted_at <= $2 AND NOT legal_hold
        RETURNING NOT EXISTS (
            SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'hookstead'
                AND xact_start < purging_since AND pid <> pg_backend_pid()
        )
        ",
        scope.uuid(),
        deleted_before,
    );
    Ok(is_quiet.fetch_all(db).await? == [Some(true)])
}

/// Deletes a batch of the account's rows, and says whether the account itself has now gone. Its usage stays so that it
/// can be billed, and the audit log keeps who deleted it.
pub(crate) async fn step(db: &mut PgConnection, system: SystemScope, scope: AccountScope) -> database::Result<bool> {
    for table in ACCOUNT_TABLES {
        let mut rows = "account_id = $1";
        match table {
            "blocks" if store::blocks::delete_some(db, scope, BLOCKS_PER_BATCH).await? > 0 => return Ok(false),
            // These outlive the account, until the archive has been reached.
            "discarded_blocks" => continue,
            "usage_deltas" => store::usage::roll_up_account(db, scope).await?,
            "usage" | "plan_changes" => continue,
            "sso_providers" => {
                sqlx::query!("DELETE FROM sso_identities WHERE realm = $1", scope.uuid()).execute(&mut *db).await?;
            }
            "members" => delete_users_who_belong_nowhere_else(db, system, scope).await?,
            "audit_log" => {
                audit::name_deleted_account(db, scope).await?;
                rows = "account_id = $1 AND action <> 'account.deleted'";
            }
            _ => {}
        }
        let batch = format!("SELECT ctid FROM {table} WHERE {rows} LIMIT {ROWS_PER_BATCH}");
        let sql = format!("DELETE FROM {table} WHERE on_shard(account_id, $1) AND ctid = ANY (ARRAY({batch}))");
        let deleted = sqlx::query(AssertSqlSafe(sql)).bind(scope.uuid()).execute(&mut *db).await?;
        if deleted.rows_affected() == ROWS_PER_BATCH {
            return Ok(false);
        }
    }
    billing::keep_for_last_bill(db, scope).await?;
    Ok(sqlx::query!("DELETE FROM accounts WHERE id = $1", scope.uuid()).execute(db).await.map(|_| true)?)
}

async fn delete_users_who_belong_nowhere_else(
    db: &mut PgConnection,
    _: SystemScope,
    scope: AccountScope,
) -> sqlx::Result<()> {
    sqlx::query!(
        "
        DELETE FROM users WHERE NOT is_operator AND id IN (SELECT user_id FROM members WHERE account_id = $1)
            AND NOT EXISTS (SELECT FROM members WHERE user_id = users.id AND account_id <> $1)
        ",
        scope.uuid(),
    )
    .execute(db)
    .await
    .map(drop)
}
