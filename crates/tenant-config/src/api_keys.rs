use domain::{AccountScope, ApiKeyId, Moment, Name, Page, Paging, Secret, Span, Timestamp, words};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::{
    Changed, ConfigError, Result, hash_token,
    input::{replace, sent},
    people::invitations,
};

/// Lets a secret scanner, and a person, recognise a key.
pub const PREFIX: &str = "hsk_";

const MOST_PER_ACCOUNT: i64 = 1000;
/// A key's last use is written this seldom, so that reading through the API does not cost a write.
const LAST_USE_PRECISION: Span = Span::minutes(1);
const NOT_FOUND: ConfigError = ConfigError::NotFound("API key");

words! {
    /// Each role may do all that those before it may.
    #[derive(PartialOrd, Ord, sqlx::Type)]
    #[sqlx(type_name = "text", rename_all = "snake_case")]
    pub enum Role { Viewer = "viewer", Developer = "developer", Admin = "admin" }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ApiKey {
    pub id: ApiKeyId,
    pub name: Name,
    pub role: Role,
    /// The key's first characters.
    pub prefix: String,
    pub expires_at: Option<Timestamp>,
    /// To the minute.
    pub last_used_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewApiKey {
    pub name: Name,
    pub role: Role,
    pub expires_at: Option<Moment>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ApiKeyChanges {
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    name: Option<Name>,
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    role: Option<Role>,
    #[serde(default, deserialize_with = "sent")]
    expires_at: Option<Option<Moment>>,
}

impl NewApiKey {
    /// The key that a new account comes with.
    pub fn first() -> Self {
        Self { name: "First key".to_owned().into(), role: Role::Admin, expires_at: None }
    }
}

fn expiry(sent: Option<Moment>, now: Timestamp) -> Result<Option<Timestamp>> {
    match sent {
        Some(Moment(time)) if time <= now => Err(ConfigError::invalid("expires_at", "must be in the future")),
        sent => Ok(sent.map(|Moment(time)| time)),
    }
}

pub async fn create(
    db: &mut PgConnection,
    scope: AccountScope,
    new: NewApiKey,
    now: Timestamp,
) -> Result<(ApiKey, Secret)> {
    let secret = Secret::random_token(PREFIX);
    let key = sqlx::query_as!(
        ApiKey,
        r#"
        INSERT INTO api_keys (account_id, id, key_hash, prefix, name, role, expires_at, created_at)
        SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE (SELECT count(*) FROM api_keys WHERE account_id = $1) < $9
        RETURNING id, name, role AS "role: _", prefix, expires_at, last_used_at, created_at
        "#,
        scope.uuid(),
        ApiKeyId::at(now).uuid(),
        &hash_token(secret.expose()),
        &secret.expose()[..PREFIX.len() + 4],
        new.name.as_str(),
        new.role.as_str(),
        expiry(new.expires_at, now)?,
        now,
        MOST_PER_ACCOUNT,
    );
    let full =
        || ConfigError::conflict("too_many", format!("An account has at most {MOST_PER_ACCOUNT} keys. Revoke one."));
    Ok((key.fetch_optional(db).await?.ok_or_else(full)?, secret))
}

pub async fn list(db: &mut PgConnection, scope: AccountScope, paging: Paging) -> Result<Page<ApiKey>> {
    Ok(paging.page(select(db, scope, None, paging).await?, |key| key.id.uuid()))
}

pub async fn get(db: &mut PgConnection, scope: AccountScope, id: ApiKeyId) -> Result<ApiKey> {
    select(db, scope, Some(id), Paging::default()).await?.pop().ok_or(NOT_FOUND)
}

async fn select(
    db: &mut PgConnection,
    scope: AccountScope,
    id: Option<ApiKeyId>,
    paging: Paging,
) -> sqlx::Result<Vec<ApiKey>> {
    sqlx::query_as!(
        ApiKey,
        r#"
        SELECT id, name, role AS "role: _", prefix, expires_at, last_used_at, created_at FROM api_keys
        WHERE account_id = $1 AND id < $2 AND ($4::uuid IS NULL OR id = $4) ORDER BY id DESC LIMIT $3
        "#,
        scope.uuid(),
        paging.below(),
        paging.rows(),
        id.map(ApiKeyId::uuid),
    )
    .fetch_all(db)
    .await
}

pub async fn update(
    db: &mut PgConnection,
    scope: AccountScope,
    id: ApiKeyId,
    changes: ApiKeyChanges,
    now: Timestamp,
) -> Result<Changed<ApiKey>> {
    crate::accounts::begin_change(db, scope).await?;
    let before = get(db, scope, id).await?;
    let mut key = before.clone();
    replace(&mut key.name, changes.name);
    replace(&mut key.role, changes.role);
    replace(&mut key.expires_at, changes.expires_at.map(|sent| expiry(sent, now)).transpose()?);
    if key.role < before.role {
        invitations::withdraw_those_by(db, scope, id.uuid()).await?;
    }
    sqlx::query!(
        "UPDATE api_keys SET name = $3, role = $4, expires_at = $5 WHERE account_id = $1 AND id = $2",
        scope.uuid(),
        id.uuid(),
        key.name.as_str(),
        key.role.as_str(),
        key.expires_at,
    )
    .execute(db)
    .await?;
    Ok(Changed { before, after: key })
}

pub async fn revoke(db: &mut PgConnection, scope: AccountScope, id: ApiKeyId) -> Result<ApiKey> {
    crate::accounts::begin_change(db, scope).await?;
    let key = get(db, scope, id).await?;
    invitations::withdraw_those_by(db, scope, id.uuid()).await?;
    sqlx::query!("DELETE FROM api_keys WHERE account_id = $1 AND id = $2", scope.uuid(), id.uuid()).execute(db).await?;
    Ok(key)
}

/// Asks the database every time, so that a revoked key opens nothing on any node.
pub async fn authenticate(db: &mut PgConnection, key: &str, now: Timestamp) -> Result<Option<(AccountScope, ApiKey)>> {
    let row = sqlx::query!(
        r#"
        WITH used AS (
            UPDATE api_keys SET last_used_at = $2 WHERE key_hash = (
                SELECT key_hash FROM api_keys
                WHERE key_hash = $1 AND (last_used_at > $3) IS NOT TRUE AND (expires_at <= $2) IS NOT TRUE
                FOR NO KEY UPDATE SKIP LOCKED
            )
        )
        SELECT account_id, id, name, role AS "role: Role", prefix, expires_at, last_used_at, created_at
        FROM api_keys WHERE key_hash = $1 AND (expires_at <= $2) IS NOT TRUE
        "#,
        &hash_token(key),
        now,
        now - LAST_USE_PRECISION,
    );
    Ok(row.fetch_optional(db).await?.map(|row| {
        #[expect(clippy::disallowed_methods, reason = "the key names its account")]
        let scope = AccountScope::vouch_for(row.account_id.into());
        let key = ApiKey {
            id: row.id.into(),
            name: row.name.into(),
            role: row.role,
            prefix: row.prefix,
            expires_at: row.expires_at,
            last_used_at: row.last_used_at,
            created_at: row.created_at,
        };
        (scope, key)
    }))
}
