//! Single-use links that expire. Whoever holds one gives a password, and the link says what that achieves.
//!
//! Only a reset link sets the password of a user who exists. With any other, the holder gives the password of the
//! address's user, or chooses one if the address has no user yet.

use domain::{AccountId, AccountScope, Email, InvitationId, Name, Secret, Span, SystemScope, Timestamp, UserId, words};
use serde::Serialize;
use sqlx::PgConnection;
use tenant_config::{ConfigError, Installation, Result, TokenHash, hash_token};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    Role,
    emails::{self, OutgoingEmail},
};

pub(crate) const NOT_FOUND: ConfigError = ConfigError::NotFound("link: it was used, withdrawn or has expired");

words! {
    pub stored enum Purpose {
        FirstOperator = "first_operator",
        Operator = "operator",
        Invitation = "invitation",
        PasswordReset = "password_reset",
        Signup = "signup",
    }
}

words! {
    /// `sent` means that the mail server has taken it.
    pub stored enum MailStatus { Sending = "sending", Sent = "sent", Failed = "failed" }
}

impl Purpose {
    fn lifetime(self) -> Span {
        match self {
            Self::Operator | Self::Invitation => Span::days(7),
            Self::FirstOperator | Self::Signup => Span::hours(24),
            Self::PasswordReset => Span::hours(1),
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Link {
    pub purpose: Purpose,
    /// Null where the holder chooses it.
    pub email: Option<Email>,
    /// Of the account that it joins or creates.
    pub account_name: Option<Name>,
    pub role: Option<Role>,
    #[serde(skip)]
    pub scope: Option<AccountScope>,
    /// Whose password it resets.
    #[serde(skip)]
    pub user: Option<UserId>,
    /// Whether its holder can be taken for the owner of the address.
    #[serde(skip)]
    pub proves_email: bool,
}

/// Who asks for a link, and so sees it unless it is mailed. The link is withdrawn when the key or user with this id
/// loses the right to issue it.
#[derive(Clone, Copy)]
pub enum Issuer {
    Operator(Option<Uuid>),
    Admin(Option<Uuid>),
}

/// A link that has been made.
#[derive(Debug, Serialize, ToSchema)]
pub struct IssuedLink {
    /// To pass on by hand. Null when it was emailed.
    pub url: Option<String>,
    pub expires_at: Timestamp,
}

impl Link {
    pub fn new(purpose: Purpose, email: Option<Email>) -> Self {
        let proves_email = matches!(purpose, Purpose::FirstOperator | Purpose::Operator);
        Self { purpose, email, account_name: None, role: None, scope: None, user: None, proves_email }
    }

    pub fn resetting(user: UserId, email: Email) -> Self {
        Self { user: Some(user), ..Self::new(Purpose::PasswordReset, Some(email)) }
    }

    pub async fn issue(
        &self,
        db: &mut PgConnection,
        installation: &Installation,
        created_by: Option<Uuid>,
    ) -> Result<(InvitationId, IssuedLink)> {
        let (token, now) = (Secret::random_token(""), installation.clock.now());
        let (id, expires_at) = (InvitationId::at(now), now + self.purpose.lifetime());
        sqlx::query!(
            "
            INSERT INTO links (id, token_hash, purpose, email, account_id, role, account_name, created_by, created_at, expires_at,
                user_id, proves_email, mail)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
            ",
            id.uuid(),
            &hash_token(token.expose()),
            self.purpose.as_str(),
            self.email.as_ref().map(Email::as_str),
            self.scope.map(AccountScope::uuid),
            self.role.map(Role::as_str),
            self.account_name.as_ref().map(Name::as_str),
            created_by,
            now,
            expires_at,
            self.user.map(UserId::uuid),
            self.proves_email || installation.sends_mail,
            (installation.sends_mail && self.email.is_some()).then_some(MailStatus::Sending.as_str()),
        )
        .execute(&mut *db)
        .await?;
        // A browser sends no fragment, so the token reaches no proxy's log.
        let url = format!("{}/link#{}", installation.public_url, token.expose());
        let Some(to) = self.email.clone().filter(|_| installation.sends_mail) else {
            return Ok((id, IssuedLink { url: Some(url), expires_at }));
        };
        emails::queue(db, installation, &self.letter(id, to, &url)).await?;
        Ok((id, IssuedLink { url: None, expires_at }))
    }

    fn letter(&self, id: InvitationId, to: Email, url: &str) -> OutgoingEmail {
        let account = self.account_name.as_ref().map_or("", Name::as_str);
        let (subject, offer) = match self.purpose {
            Purpose::Invitation => ("You are invited to Hookstead", format!("join the account \"{account}\"")),
            Purpose::Signup => ("Finish signing up to Hookstead", format!("create the account \"{account}\"")),
            Purpose::PasswordReset => ("Reset your Hookstead password", "choose a new password".to_owned()),
            Purpose::Operator | Purpose::FirstOperator => {
                ("You are invited to Hookstead", "become an operator".to_owned())
            }
        };
        let lifetime = self.purpose.lifetime();
        let text = format!(
            "Open this link to {offer}:\n\n{url}\n\nIt works once, within {lifetime}. If you did not expect it, ignore it.\n"
        );
        OutgoingEmail { to, subject: subject.to_owned(), text, channel: None, link: Some(id) }
    }
}

/// Hashes a link's token. It takes the whole link too, since people paste that.
pub(crate) fn hash_of(token: &Secret) -> TokenHash {
    hash_token(token.expose().rsplit('#').next().unwrap_or_default())
}

/// In a transaction, this also locks the link against a second use.
pub async fn find(db: &mut PgConnection, token: &Secret, now: Timestamp) -> Result<Link> {
    let row = sqlx::query!(
        r#"
        SELECT purpose AS "purpose: Purpose", email, account_id, role AS "role: Role", account_name, user_id, proves_email
        FROM links WHERE token_hash = $1 AND expires_at > $2
            AND NOT (purpose = 'first_operator' AND EXISTS (SELECT FROM users WHERE is_operator))
        FOR UPDATE
        "#,
        &hash_of(token),
        now,
    );
    let row = row.fetch_optional(db).await?.ok_or(NOT_FOUND)?;
    #[expect(clippy::disallowed_methods, reason = "the link is a credential, and names its account")]
    let scope = row.account_id.map(|id| AccountScope::new_unchecked(id.into()));
    let (email, account_name) = (row.email.map(Email::from), row.account_name.map(Name::from));
    let (user, proves_email) = (row.user_id.map(UserId::from), row.proves_email);
    Ok(Link { purpose: row.purpose, email, account_name, role: row.role, scope, user, proves_email })
}

pub(crate) async fn withdraw_those_by(db: &mut PgConnection, scope: AccountScope, creator: Uuid) -> Result<()> {
    sqlx::query!("DELETE FROM links WHERE account_id = $1 AND created_by = $2", scope.uuid(), creator)
        .execute(db)
        .await?;
    Ok(())
}

/// Uses up the open invitations to this address, to one account or to any. Gives each with its role.
pub(crate) async fn take_invitations(
    db: &mut PgConnection,
    email: &Email,
    account: Option<AccountId>,
    now: Timestamp,
) -> sqlx::Result<Vec<(AccountScope, Role)>> {
    let taken = sqlx::query!(
        r#"
        DELETE FROM links WHERE purpose = 'invitation' AND email = $1 AND (account_id <> $2) IS NOT TRUE AND expires_at > $3
            AND account_id IN (SELECT id FROM accounts WHERE deleted_at IS NULL)
        RETURNING account_id AS "account_id!", role AS "role!: Role"
        "#,
        email.as_str(),
        account.map(AccountId::uuid),
        now,
    );
    #[expect(clippy::disallowed_methods, reason = "the account has invited them")]
    let invited =
        taken.fetch_all(db).await?.into_iter().map(|it| (AccountScope::new_unchecked(it.account_id.into()), it.role));
    Ok(invited.collect())
}

/// Records what came of a try at sending a link's email.
pub async fn note_mail(
    db: &mut PgConnection,
    _: SystemScope,
    id: InvitationId,
    status: MailStatus,
    error: Option<&str>,
) -> sqlx::Result<()> {
    let update =
        sqlx::query!("UPDATE links SET mail = $2, mail_error = $3 WHERE id = $1", id.uuid(), status.as_str(), error);
    update.execute(db).await.map(drop)
}
