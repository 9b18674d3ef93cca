//! What the operator's own systems know an account by. The account's members do not see it.

use std::collections::{BTreeMap, HashMap};

use domain::{AccountId, AccountScope, Invalid, Name, SystemScope, text};
use serde::{Deserialize, Deserializer, Serialize, de};
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::{
    ConfigError, Result,
    columns::{from_column, to_column},
};

const MOST_ENTRIES: usize = 50;
const LONGEST_VALUE: usize = 500;

#[derive(Debug, Clone, Default, PartialEq, Serialize, ToSchema)]
pub struct ExternalRecord {
    /// Its id in your own systems. No two accounts have the same.
    pub external_id: Option<Name>,
    pub metadata: Metadata,
}

/// Up to 50 notes of your own, each of up to 500 characters.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "BTreeMap<Name, Note>")]
#[schema(value_type = BTreeMap<String, String>)]
pub struct Metadata(BTreeMap<Name, String>);

struct Note(String);

impl<'de> Deserialize<'de> for Note {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let note = Some(text::scalar(deserializer)?).filter(|note| note.chars().count() <= LONGEST_VALUE);
        note.map(Self).ok_or_else(|| de::Error::custom(format!("must have at most {LONGEST_VALUE} characters")))
    }
}

impl TryFrom<BTreeMap<Name, Note>> for Metadata {
    type Error = Invalid;

    fn try_from(notes: BTreeMap<Name, Note>) -> Result<Self, Invalid> {
        if notes.len() > MOST_ENTRIES {
            return Err(Invalid(format!("must have at most {MOST_ENTRIES} entries")));
        }
        Ok(Self(notes.into_iter().map(|(name, Note(note))| (name, note)).collect()))
    }
}

/// Must run in a transaction.
pub async fn save(
    db: &mut PgConnection,
    system: SystemScope,
    scope: AccountScope,
    record: &ExternalRecord,
) -> Result<()> {
    if let Some(external_id) = &record.external_id {
        must_be_free(db, system, scope, external_id).await?;
    }
    sqlx::query!(
        "UPDATE accounts SET external_id = $2, metadata = $3 WHERE id = $1",
        scope.uuid(),
        record.external_id.as_ref().map(Name::as_str),
        to_column(&record.metadata),
    )
    .execute(db)
    .await?;
    Ok(())
}

async fn must_be_free(db: &mut PgConnection, _: SystemScope, scope: AccountScope, external_id: &Name) -> Result<()> {
    // Of two requests at once, the second waits here, and can then name the account that the first has made.
    const EXTERNAL_ID_LOCKS: i32 = i32::from_be_bytes(*b"extn");
    sqlx::query!(
        "SELECT 1 AS locked FROM pg_advisory_xact_lock($1, hashtext($2))",
        EXTERNAL_ID_LOCKS,
        external_id.as_str()
    )
    .fetch_one(&mut *db)
    .await?;
    let holder = sqlx::query!(
        "SELECT id, name, deleted_at FROM accounts WHERE external_id = $2 AND id <> $1",
        scope.uuid(),
        external_id.as_str(),
    );
    let Some(holder) = holder.fetch_optional(db).await? else { return Ok(()) };
    let advice = if holder.deleted_at.is_some() { " It is deleted: restore it, or take the id from it." } else { "" };
    let detail =
        format!("The account \"{}\" ({}) has this external id.{advice}", holder.name, AccountId::from(holder.id));
    Err(ConfigError::conflict("external_id_taken", detail))
}

pub async fn of_accounts(
    db: &mut PgConnection,
    _: SystemScope,
    accounts: &[AccountScope],
) -> Result<HashMap<AccountId, ExternalRecord>> {
    let ids: Vec<_> = accounts.iter().map(|scope| scope.uuid()).collect();
    let rows =
        sqlx::query!("SELECT id, external_id, metadata FROM accounts WHERE id = ANY ($1)", &ids).fetch_all(db).await?;
    let records = rows.into_iter().map(|row| {
        Ok((
            row.id.into(),
            ExternalRecord { external_id: row.external_id.map(Name::from), metadata: from_column(row.metadata)? },
        ))
    });
    records.collect()
}
