//! What people call the things that ids stand for.

use std::collections::HashMap;

use domain::{AccountId, AccountScope, SystemScope};
use sqlx::PgConnection;
use uuid::Uuid;

pub struct Named {
    pub name: String,
    pub is_deleted: bool,
}

/// The part of an id of any kind that follows its prefix.
pub fn uuid_in(id: &str) -> Option<Uuid> {
    Uuid::try_parse(id.split_once('_')?.1).ok()
}

/// The names of the account's endpoints, destinations, channels, keys and members among these. A deleted endpoint or
/// destination has a name for as long as it has history.
pub async fn of(db: &mut PgConnection, scope: AccountScope, ids: &[Uuid]) -> sqlx::Result<HashMap<Uuid, Named>> {
    let rows = sqlx::query!(
        r#"
        SELECT thing AS "id!", name_of($1, thing) AS name,
            EXISTS (SELECT FROM endpoints WHERE account_id = $1 AND id = thing AND deleted_at IS NOT NULL)
                OR EXISTS (SELECT FROM destinations WHERE account_id = $1 AND id = thing AND deleted_at IS NOT NULL) AS "is_deleted!"
        FROM (SELECT DISTINCT unnest($2::uuid[]) AS thing) AS asked
        "#,
        scope.uuid(),
        ids,
    );
    let rows = rows.fetch_all(db).await?.into_iter();
    Ok(rows.filter_map(|row| Some((row.id, Named { name: row.name?, is_deleted: row.is_deleted }))).collect())
}

/// Purged accounts have names too.
pub async fn of_accounts(
    db: &mut PgConnection,
    _: SystemScope,
    ids: impl Iterator<Item = AccountId>,
) -> sqlx::Result<HashMap<AccountId, String>> {
    let rows = sqlx::query!(
        r#"
        SELECT id AS "id!", name AS "name!" FROM (SELECT id, name FROM accounts UNION ALL SELECT id, name FROM purged_accounts) AS known
        WHERE id IN (SELECT unnest($1::uuid[]))
        "#,
        &ids.map(AccountId::uuid).collect::<Vec<_>>(),
    );
    Ok(rows.fetch_all(db).await?.into_iter().map(|row| (row.id.into(), row.name)).collect())
}
