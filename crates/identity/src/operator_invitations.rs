//! The links that make their holder an operator.

use domain::{Email, InvitationId, Page, Paging, Timestamp};
use serde::Serialize;
use sqlx::PgConnection;
use tenant_config::{ConfigError, Installation, Result};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::links::{Link, MailStatus, Purpose};

#[derive(Debug, Serialize, ToSchema)]
pub struct OperatorInvitation {
    pub id: InvitationId,
    pub email: Email,
    /// Null if the link was not mailed.
    pub mail: Option<MailStatus>,
    /// Why the latest try at mailing it failed.
    pub mail_error: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

/// Returns the invitation, with its link unless that was mailed.
pub async fn create(
    db: &mut PgConnection,
    installation: &Installation,
    email: Email,
    created_by: Option<Uuid>,
) -> Result<(OperatorInvitation, Option<String>)> {
    let (id, issued) = Link::new(Purpose::Operator, Some(email)).issue(db, installation, created_by).await?;
    Ok((get(db, id, installation.clock.now()).await?, issued.url))
}

pub async fn list(db: &mut PgConnection, paging: Paging, now: Timestamp) -> Result<Page<OperatorInvitation>> {
    Ok(paging.page(select(db, None, paging, now).await?, |invitation| invitation.id.uuid()))
}

pub async fn get(db: &mut PgConnection, id: InvitationId, now: Timestamp) -> Result<OperatorInvitation> {
    select(db, Some(id), Paging::default(), now).await?.pop().ok_or(ConfigError::NotFound("invitation"))
}

async fn select(
    db: &mut PgConnection,
    id: Option<InvitationId>,
    paging: Paging,
    now: Timestamp,
) -> sqlx::Result<Vec<OperatorInvitation>> {
    sqlx::query_as!(
        OperatorInvitation,
        r#"
        SELECT id, email AS "email!", mail AS "mail: _", mail_error, created_at, expires_at FROM links
        WHERE purpose = 'operator' AND id < $1 AND ($3::uuid IS NULL OR id = $3) AND expires_at > $4 ORDER BY id DESC LIMIT $2
        "#,
        paging.below(),
        paging.rows(),
        id.map(InvitationId::uuid),
        now,
    )
    .fetch_all(db)
    .await
}

pub async fn withdraw(db: &mut PgConnection, id: InvitationId, now: Timestamp) -> Result<OperatorInvitation> {
    let invitation = get(db, id, now).await?;
    // The link may be in use at this moment, and the caller must not be told that it was withdrawn in time.
    let deleted = sqlx::query!("DELETE FROM links WHERE id = $1 RETURNING id", id.uuid()).fetch_optional(db).await?;
    deleted.map(|_| invitation).ok_or(ConfigError::NotFound("invitation"))
}
