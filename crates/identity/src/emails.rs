//! The outbox for mail. An email is a row first, so it commits with its cause, and no request waits for a mail server.

use database::Binding;
use domain::{AccountId, AccountScope, ChannelId, Email, InvitationId, Span, SystemScope, Timestamp, uuid_at};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use tenant_config::{Installation, Result};
use uuid::Uuid;

const LIFETIME: Span = Span::hours(24);

#[derive(Debug, Serialize, Deserialize)]
pub struct OutgoingEmail {
    pub to: Email,
    pub subject: String,
    pub text: String,
    pub channel: Option<ForChannel>,
    /// The link that it holds, on which the result is recorded.
    pub link: Option<InvitationId>,
}

/// The alert channel that an email is for, on which the result is recorded.
#[derive(Debug, Serialize, Deserialize)]
pub struct ForChannel {
    account: AccountId,
    pub id: ChannelId,
    /// Whether a failure to send the letter may raise `channel_failing`.
    pub raises_alert: bool,
}

impl ForChannel {
    pub fn new(scope: AccountScope, id: ChannelId, raises_alert: bool) -> Self {
        Self { account: scope.account_id(), id, raises_alert }
    }

    pub fn scope(&self, system: SystemScope) -> AccountScope {
        system.scope_of(self.account)
    }
}

pub struct LeasedEmail {
    pub id: Uuid,
    /// The number of attempts, including this one.
    pub attempts: i32,
    pub letter: OutgoingEmail,
}

fn binding(id: Uuid) -> Binding {
    Binding { table: "emails", owner: Uuid::nil(), id }
}

pub async fn queue(db: &mut PgConnection, installation: &Installation, letter: &OutgoingEmail) -> Result<Uuid> {
    let now = installation.clock.now();
    let id = uuid_at(now);
    sqlx::query!(
        "INSERT INTO emails (id, sealed, due_at, expires_at) VALUES ($1, $2, $3, $4)",
        id,
        installation.sealer.seal(binding(id), letter),
        now,
        now + LIFETIME,
    )
    .execute(db)
    .await?;
    Ok(id)
}

/// Takes the next email that was due by `due_by`. Unless it is [`remove`]d it comes due again, after a minute for each
/// attempt so far. The inner error means that it could not be unsealed, and it is postponed like any other.
pub async fn take_next(
    db: &mut PgConnection,
    installation: &Installation,
    due_by: Timestamp,
) -> sqlx::Result<Option<Result<LeasedEmail>>> {
    let taken = sqlx::query!(
        "
        UPDATE emails SET attempts = attempts + 1, due_at = $1::timestamptz + (attempts + 1) * interval '1 minute'
        WHERE id = (SELECT id FROM emails WHERE due_at <= $2 AND expires_at > $1 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING id, attempts, sealed
        ",
        installation.clock.now(),
        due_by,
    );
    Ok(taken.fetch_all(db).await?.pop().map(|row| {
        Ok(LeasedEmail {
            id: row.id,
            attempts: row.attempts,
            letter: installation.sealer.open(binding(row.id), &row.sealed)?,
        })
    }))
}

pub async fn is_waiting(db: &mut PgConnection, id: Uuid) -> sqlx::Result<bool> {
    Ok(sqlx::query_scalar!("SELECT id FROM emails WHERE id = $1", id).fetch_optional(db).await?.is_some())
}

pub async fn remove(db: &mut PgConnection, id: Uuid) -> sqlx::Result<()> {
    sqlx::query!("DELETE FROM emails WHERE id = $1", id).execute(db).await.map(drop)
}
