use domain::{AccountScope, Email, InvitationId, Page, Paging, Timestamp};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use tenant_config::{ConfigError, Result, Tenant, accounts};
use utoipa::ToSchema;

use crate::{
    Role,
    links::{IssuedLink, Issuer, Link, MailStatus, Purpose},
};

/// Counted from the audit log, so that withdrawing invitations does not make room to send more mail.
const MOST_IN_A_DAY: i64 = 200;

#[derive(Debug, Serialize, ToSchema)]
pub struct Invitation {
    pub id: InvitationId,
    pub email: Email,
    pub role: Role,
    /// Null if the link was not mailed.
    pub mail: Option<MailStatus>,
    /// Why the latest try at mailing it failed.
    pub mail_error: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewInvitation {
    pub email: Email,
    pub role: Role,
}

/// Replaces an earlier invitation of the same person.
pub async fn create(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    new: NewInvitation,
    issuer: Issuer,
) -> Result<(Invitation, IssuedLink)> {
    let (account, now) = (accounts::begin_change(db, tenant.scope).await?, tenant.now());
    let standing = sqlx::query!(
        r#"
        WITH replaced AS (DELETE FROM links WHERE account_id = $1 AND email = $2)
        SELECT EXISTS (SELECT FROM members JOIN users ON id = user_id WHERE account_id = $1 AND email = $2) AS "is_member!",
            (SELECT count(*) FROM audit_log WHERE account_id = $1 AND id > $3 AND action = 'invitation.created') AS "today!"
        "#,
        tenant.scope.uuid(),
        new.email.as_str(),
        InvitationId::first_at(now - domain::Span::hours(24)).uuid(),
    );
    let standing = standing.fetch_one(&mut *db).await?;
    if standing.is_member {
        return Err(ConfigError::conflict("already_a_member", "They are a member already. Change their role instead."));
    }
    if standing.today >= MOST_IN_A_DAY {
        return Err(ConfigError::conflict("too_many", format!("An account may invite {MOST_IN_A_DAY} people a day.")));
    }
    let link = Link {
        account_name: Some(account.name),
        role: Some(new.role),
        scope: Some(tenant.scope),
        proves_email: matches!(issuer, Issuer::Operator(_)),
        ..Link::new(Purpose::Invitation, Some(new.email.clone()))
    };
    let (Issuer::Operator(created_by) | Issuer::Admin(created_by)) = issuer;
    let (id, issued) = link.issue(db, tenant.installation, created_by).await?;
    Ok((get(db, tenant.scope, id, now).await?, issued))
}

pub async fn list(
    db: &mut PgConnection,
    scope: AccountScope,
    paging: Paging,
    now: Timestamp,
) -> Result<Page<Invitation>> {
    Ok(paging.page(select(db, scope, None, paging, now).await?, |invitation| invitation.id.uuid()))
}

pub async fn get(db: &mut PgConnection, scope: AccountScope, id: InvitationId, now: Timestamp) -> Result<Invitation> {
    select(db, scope, Some(id), Paging::default(), now).await?.pop().ok_or(ConfigError::NotFound("invitation"))
}

async fn select(
    db: &mut PgConnection,
    scope: AccountScope,
    id: Option<InvitationId>,
    paging: Paging,
    now: Timestamp,
) -> sqlx::Result<Vec<Invitation>> {
    sqlx::query_as!(
        Invitation,
        r#"
        SELECT id, email AS "email!", role AS "role!: _", mail AS "mail: _", mail_error, created_at, expires_at FROM links
        WHERE account_id = $1 AND id < $2 AND ($4::uuid IS NULL OR id = $4) AND expires_at > $5 ORDER BY id DESC LIMIT $3
        "#,
        scope.uuid(),
        paging.below(),
        paging.rows(),
        id.map(InvitationId::uuid),
        now,
    )
    .fetch_all(db)
    .await
}

pub async fn withdraw(
    db: &mut PgConnection,
    scope: AccountScope,
    id: InvitationId,
    now: Timestamp,
) -> Result<Invitation> {
    let invitation = get(db, scope, id, now).await?;
    sqlx::query!("DELETE FROM links WHERE account_id = $1 AND id = $2", scope.uuid(), id.uuid()).execute(db).await?;
    Ok(invitation)
}
