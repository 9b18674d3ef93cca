use domain::{Email, Label, Page, Paging, SessionId, Timestamp, UserId};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};

use super::{members, sessions, throttles::Throttle, totp};
use crate::{
    Changed, ConfigError, Result,
    audit::{Actor, ActorKind},
    input::sent,
};

const NOT_FOUND: ConfigError = ConfigError::NotFound("user");

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct User {
    pub id: UserId,
    pub email: Email,
    pub operator: bool,
    /// Whether signing in also takes a code.
    pub totp: bool,
    pub created_at: Timestamp,
}

impl User {
    pub fn as_actor(&self) -> Actor {
        let kind = if self.operator { ActorKind::Operator } else { ActorKind::User };
        Actor { kind, id: Some(self.id.to_string()), name: Some(self.email.to_string()) }
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UserChanges {
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    operator: Option<bool>,
    /// Only `false`, for someone who has lost their device and their recovery codes.
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    totp: Option<bool>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct UserFilter {
    /// Part of the email address.
    q: Option<Label>,
    operator: Option<bool>,
}

pub async fn list(db: &mut PgConnection, filter: &UserFilter, paging: Paging) -> Result<Page<User>> {
    Ok(paging.page(select(db, None, filter, paging).await?, |user| user.id.uuid()))
}

pub async fn get(db: &mut PgConnection, id: UserId) -> Result<User> {
    select(db, Some(id), &UserFilter::default(), Paging::default()).await?.pop().ok_or(NOT_FOUND)
}

async fn select(
    db: &mut PgConnection,
    id: Option<UserId>,
    filter: &UserFilter,
    paging: Paging,
) -> sqlx::Result<Vec<User>> {
    sqlx::query_as!(
        User,
        r#"
        SELECT id, email, is_operator AS operator, totp_step IS NOT NULL AS "totp!", created_at FROM users
        WHERE id < $1 AND ($3::uuid IS NULL OR id = $3) AND ($5::boolean IS NULL OR is_operator = $5)
            AND ($4::bytea IS NULL OR position($4 IN convert_to(email, 'UTF8')) > 0)
        ORDER BY id DESC LIMIT $2
        "#,
        paging.below(),
        paging.rows(),
        id.map(UserId::uuid),
        filter.q.as_ref().map(|text| text.to_string().to_lowercase().into_bytes()),
        filter.operator,
    )
    .fetch_all(db)
    .await
}

/// A user's id and password hash.
pub async fn credentials(db: &mut PgConnection, email: &Email) -> sqlx::Result<Option<(UserId, String)>> {
    let row = sqlx::query!("SELECT id, password_hash FROM users WHERE email = $1", email.as_str());
    Ok(row.fetch_optional(db).await?.map(|row| (row.id.into(), row.password_hash)))
}

pub async fn create(db: &mut PgConnection, email: &Email, password_hash: &str, now: Timestamp) -> Result<UserId> {
    let id = sqlx::query_scalar!(
        "INSERT INTO users (id, email, password_hash, created_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING id",
        UserId::at(now).uuid(),
        email.as_str(),
        password_hash,
        now,
    );
    let raced = || ConfigError::conflict("user_exists", "This user was created a moment ago. Try again.");
    id.fetch_optional(db).await?.map(UserId::from).ok_or_else(raced)
}

/// Ends every sign-in but `keep`, voids reset links, and lifts a lockout.
pub async fn set_password(
    db: &mut PgConnection,
    user: &User,
    password_hash: &str,
    keep: Option<SessionId>,
) -> Result<()> {
    sqlx::query!(
        "
        WITH voided AS (DELETE FROM links WHERE purpose = 'password_reset' AND email = $3)
        UPDATE users SET password_hash = $2 WHERE id = $1
        ",
        user.id.uuid(),
        password_hash,
        user.email.as_str(),
    )
    .execute(&mut *db)
    .await?;
    Throttle::failed_sign_ins(None, &user.email).forgive(db).await?;
    Ok(sessions::end_all(db, user.id, keep).await?)
}

pub async fn update(db: &mut PgConnection, id: UserId, changes: UserChanges) -> Result<Changed<User>> {
    let before = get(db, id).await?;
    if let Some(operator) = changes.operator {
        set_operator(db, id, operator).await?;
    }
    match changes.totp {
        Some(false) => totp::turn_off(db, id).await?,
        Some(true) if !before.totp => return Err(ConfigError::invalid("totp", "can be turned on only by the user")),
        _ => {}
    }
    Ok(Changed { before, after: get(db, id).await? })
}

pub async fn delete(db: &mut PgConnection, id: UserId) -> Result<User> {
    let user = get(db, id).await?;
    set_operator(db, id, false).await?;
    for (scope, _) in members::accounts_of(db, id).await? {
        members::remove(db, scope, id).await?;
    }
    sqlx::query!(
        "WITH voided AS (DELETE FROM links WHERE email = $2) DELETE FROM users WHERE id = $1",
        id.uuid(),
        user.email.as_str(),
    )
    .execute(db)
    .await?;
    Ok(user)
}

pub async fn set_operator(db: &mut PgConnection, id: UserId, operator: bool) -> Result<()> {
    if lock_operators(db).await? == [id] && !operator {
        return Err(ConfigError::conflict("last_operator", "This is the only operator. Make another one first."));
    }
    sqlx::query!(
        "
        WITH withdrawn AS (
            DELETE FROM links WHERE created_by = $1 AND NOT $2 AND (SELECT is_operator FROM users WHERE id = $1)
        )
        UPDATE users SET is_operator = $2 WHERE id = $1
        ",
        id.uuid(),
        operator,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Changes to the set of operators take turns on the installation's row, so two cannot each remove the other.
pub async fn lock_operators(db: &mut PgConnection) -> sqlx::Result<Vec<UserId>> {
    sqlx::query!("SELECT only_row FROM installation FOR UPDATE").fetch_one(&mut *db).await?;
    let ids = sqlx::query_scalar!("SELECT id FROM users WHERE is_operator").fetch_all(db).await?;
    Ok(ids.into_iter().map(UserId::from).collect())
}
