//! All accounts' destinations, for operators. No secret is opened.

use domain::{AccountId, DestinationId, SystemScope};
use serde_json::Value;
use sqlx::PgConnection;

pub struct Summary {
    pub id: DestinationId,
    pub account_id: AccountId,
    pub account_name: String,
    pub name: String,
    pub kind: String,
    pub is_paused: bool,
    pub has_no_endpoints: bool,
    /// Its lane's state as it was last saved.
    pub lane: Option<Value>,
}

/// Those of one account or of all that are not deleted, newest first.
pub async fn all(db: &mut PgConnection, _: SystemScope, account: Option<AccountId>) -> sqlx::Result<Vec<Summary>> {
    sqlx::query_as!(
        Summary,
        r#"
        SELECT destinations.id, destinations.account_id, accounts.name AS account_name, settings ->> 'name' AS "name!",
            settings ->> 'kind' AS "kind!", paused_reason IS NOT NULL AS "is_paused!", memory AS lane,
            coalesce(endpoint_ids = '{}', destinations.account_id IN (
                SELECT account_id FROM endpoints GROUP BY 1 HAVING bool_and(deleted_at IS NOT NULL)
            )) AS "has_no_endpoints!"
        FROM destinations JOIN accounts ON accounts.id = destinations.account_id JOIN lanes ON destination_id = destinations.id
        WHERE destinations.deleted_at IS NULL AND accounts.deleted_at IS NULL AND ($1::uuid IS NULL OR accounts.id = $1)
        ORDER BY destinations.id DESC
        "#,
        account.map(AccountId::uuid),
    )
    .fetch_all(db)
    .await
}
