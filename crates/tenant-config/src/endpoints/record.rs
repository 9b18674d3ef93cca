//! An endpoint as it is stored, and as it is shown.

use database::Binding;
use domain::{
    AccountScope, EndpointId, EventTypes, KeyRing, Name, Network, Page, Paging, SecretRing, Span, Timestamp, words,
};
use providers::{CustomKey, ForwardHeaders, Key, Provider, Split, TypeFrom, Verification, Verifier};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    FixedReply,
    overlap::{LastUses, OldCredential},
    recovery_settings::{Credential, RecoverySettings},
};
use crate::{
    ConfigError, Installation, Result, Tenant,
    columns::{from_column, to_column},
    hash_token,
    limits::{Limits, Window},
};

pub(super) const NOT_FOUND: ConfigError = ConfigError::NotFound("endpoint");

words! {
    pub stored enum DedupScope { Endpoint = "endpoint", Account = "account" }
}

words! {
    /// What to do with an event so old that its key may have been swept.
    pub enum StaleEvents { Skip = "skip", Deliver = "deliver" }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Dedup {
    /// Null for the provider's own event id.
    pub key: Option<CustomKey>,
    pub scope: DedupScope,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Endpoint {
    pub id: EndpointId,
    pub name: Name,
    pub provider: Provider,
    /// Where the provider posts. Null for a viewer.
    pub url: Option<String>,
    pub has_secret: bool,
    pub secret_set_at: Option<Timestamp>,
    /// Set while a secret that a rotation has replaced still passes.
    pub old_secret: Option<OldCredential>,
    /// Set while a URL that a rotation has replaced still works.
    pub old_url: Option<OldCredential>,
    pub verification: Verification,
    pub event_types: Option<EventTypes>,
    /// Null for the provider's usual place.
    pub type_from: Option<TypeFrom>,
    pub forward_headers: Option<ForwardHeaders>,
    /// Null for the usual answer.
    pub reply: Option<FixedReply>,
    /// Null if each request is one event.
    pub split: Option<Split>,
    /// Null if the provider is not asked for events that never came.
    pub recovery: Option<RecoverySettings>,
    pub dedup: Dedup,
    /// Null for any address.
    pub allowed_addresses: Option<Vec<Network>>,
    pub stale_events: StaleEvents,
    /// An alert is raised when no event has come for this long. Null for never.
    pub silence_alert_after: Option<Span>,
    /// What its owner should know.
    pub warnings: Vec<String>,
    pub created_at: Timestamp,
}

pub(crate) struct Record {
    pub(crate) scope: AccountScope,
    pub(crate) id: EndpointId,
    pub(crate) provider: Provider,
    pub(crate) dedup_scope: DedupScope,
    pub(crate) settings: Settings,
    pub(crate) secrets: Secrets,
    pub(crate) last_uses: LastUses,
    pub(crate) created_at: Timestamp,
    pub(crate) deleted_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) name: Name,
    pub(crate) event_types: Option<EventTypes>,
    pub(crate) type_from: Option<TypeFrom>,
    pub(crate) forward_headers: Option<ForwardHeaders>,
    pub(crate) reply: Option<FixedReply>,
    pub(crate) split: Option<Split>,
    pub(crate) recovery: Option<RecoverySettings>,
    pub(crate) dedup_key: Option<CustomKey>,
    pub(crate) allowed_addresses: Option<Vec<Network>>,
    pub(crate) stale_events: StaleEvents,
    pub(crate) silence_alert_after: Option<Span>,
    pub(crate) secret_set_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Secrets {
    pub(crate) tokens: SecretRing,
    pub(crate) signing: Option<SecretRing>,
    pub(crate) verification: Verification,
    pub(crate) recovery_credential: Option<Credential>,
}

struct Row {
    id: Uuid,
    provider: String,
    dedup_scope: DedupScope,
    settings: Value,
    sealed: Vec<u8>,
    old_secret_used_at: Option<Timestamp>,
    old_url_used_at: Option<Timestamp>,
    created_at: Timestamp,
    deleted_at: Option<Timestamp>,
}

fn binding(owner: Uuid, id: Uuid) -> Binding {
    Binding { table: "endpoints", owner, id }
}

impl Row {
    fn open(self, tenant: Tenant<'_>) -> Result<Record> {
        let unknown = |_| database::Error::Other(format!("this release knows no provider {:?}", self.provider).into());
        Ok(Record {
            scope: tenant.scope,
            id: self.id.into(),
            provider: self.provider.parse().map_err(unknown)?,
            dedup_scope: self.dedup_scope,
            settings: from_column(self.settings)?,
            secrets: tenant.installation.sealer.open(binding(tenant.scope.uuid(), self.id), &self.sealed)?,
            last_uses: LastUses { secret: self.old_secret_used_at, url: self.old_url_used_at },
            created_at: self.created_at,
            deleted_at: self.deleted_at,
        })
    }
}

impl Record {
    /// Fails for settings or secrets that the provider's scheme cannot use.
    pub(crate) fn verifier(&self) -> Result<(Verifier, KeyRing<Key>)> {
        let verifier = Verifier::new(self.provider, &self.secrets.verification)?;
        let keys = self.secrets.signing.as_ref().map(|ring| ring.keys(|secret| verifier.key(secret))).transpose()?;
        Ok((verifier, keys.unwrap_or_default()))
    }

    pub(super) fn types_may_hold_spaces(&self) -> bool {
        self.provider.types_may_hold_spaces() || self.settings.type_from.is_some()
    }

    pub(super) fn show(&self, installation: &Installation, limits: &Limits) -> Endpoint {
        let now = installation.clock.now();
        Endpoint {
            id: self.id,
            name: self.settings.name.clone(),
            provider: self.provider,
            url: Some(format!("{}/in/{}", installation.public_url, self.secrets.tokens.current().expose())),
            has_secret: self.secrets.signing.is_some(),
            secret_set_at: self.settings.secret_set_at,
            old_secret: self
                .secrets
                .signing
                .as_ref()
                .and_then(|ring| OldCredential::of(ring, self.last_uses.secret, now)),
            old_url: OldCredential::of(&self.secrets.tokens, self.last_uses.url, now),
            verification: self.secrets.verification.clone().without_secrets(),
            event_types: self.settings.event_types.clone(),
            type_from: self.settings.type_from.clone(),
            forward_headers: self.settings.forward_headers.clone(),
            reply: self.settings.reply.clone(),
            split: self.settings.split.clone(),
            recovery: self.settings.recovery.clone(),
            dedup: Dedup { key: self.settings.dedup_key.clone(), scope: self.dedup_scope },
            allowed_addresses: self.settings.allowed_addresses.clone(),
            stale_events: self.settings.stale_events,
            silence_alert_after: self.settings.silence_alert_after,
            warnings: self.warnings(limits),
            created_at: self.created_at,
        }
    }

    fn warnings(&self, limits: &Limits) -> Vec<String> {
        let has_item_ids = self.settings.split.as_ref().is_some_and(|split| split.has_item_ids(self.provider));
        let cases = [
            (
                self.provider.needs_secret() && self.secrets.signing.is_none(),
                "It has no secret yet, so requests get 503. Set the secret that the provider shows.",
            ),
            (!self.provider.verifies_requests(), "Nothing is verified: whoever knows the URL can post events."),
            (
                self.provider.publishes_keys() && self.secrets.signing.is_some(),
                "Its secret is a public key that it trusts besides the provider's own. Remove it once you have tested.",
            ),
            (
                !self.provider.has_event_id() && self.settings.dedup_key.is_none() && !has_item_ids,
                "This provider sends no event id that is safe to deduplicate on, so every request is stored.",
            ),
            (
                self.provider.resend_window().is_some_and(|window| Window::For(window) > limits.dedup_retention),
                "This provider can resend an event for longer than the plan keeps dedup keys, so a late resend may not be recognised.",
            ),
        ];
        cases.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.to_owned()).collect()
    }

    pub(super) async fn save(&self, db: &mut PgConnection, installation: &Installation) -> Result<()> {
        let tokens = self.secrets.tokens.entries().filter(|_| self.deleted_at.is_none());
        let token_hashes: Vec<_> = tokens.map(|(token, _)| hash_token(token.expose()).to_vec()).collect();
        sqlx::query!(
            "
            WITH saved AS (
                INSERT INTO endpoints (account_id, id, provider, dedup_scope, settings, sealed, created_at)
                VALUES ($1, $2, $3, $4, $5, $6, $7)
                ON CONFLICT (account_id, id) DO UPDATE SET settings = $5, sealed = $6, deleted_at = $8
            ), retired AS (
                DELETE FROM endpoint_tokens WHERE account_id = $1 AND endpoint_id = $2 AND token_hash <> ALL ($9)
            )
            INSERT INTO endpoint_tokens (account_id, endpoint_id, token_hash) SELECT $1, $2, unnest($9::bytea[])
            ON CONFLICT DO NOTHING
            ",
            self.scope.uuid(),
            self.id.uuid(),
            self.provider.name(),
            self.dedup_scope.as_str(),
            to_column(&self.settings),
            installation.sealer.seal(binding(self.scope.uuid(), self.id.uuid()), &self.secrets),
            self.created_at,
            self.deleted_at,
            &token_hashes,
        )
        .execute(db)
        .await?;
        Ok(())
    }
}

pub(super) async fn count(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<i64> {
    sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM endpoints WHERE account_id = $1 AND deleted_at IS NULL"#,
        scope.uuid()
    )
    .fetch_one(db)
    .await
}

pub(super) async fn get(db: &mut PgConnection, tenant: Tenant<'_>, id: EndpointId) -> Result<Record> {
    find(db, tenant, id).await?.filter(|record| record.deleted_at.is_none()).ok_or(NOT_FOUND)
}

/// Finds a deleted one too.
pub(super) async fn find(db: &mut PgConnection, tenant: Tenant<'_>, id: EndpointId) -> Result<Option<Record>> {
    let row = sqlx::query_as!(
        Row,
        r#"
        SELECT id, provider, dedup_scope AS "dedup_scope: _", settings, sealed, old_secret_used_at, old_url_used_at, created_at,
            deleted_at
        FROM endpoints WHERE account_id = $1 AND id = $2
        "#,
        tenant.scope.uuid(),
        id.uuid(),
    );
    row.fetch_optional(db).await?.map(|row| row.open(tenant)).transpose()
}

pub(super) async fn list(db: &mut PgConnection, tenant: Tenant<'_>, paging: Paging) -> Result<Page<Record>> {
    let rows = select_live(db, tenant.scope, paging.below(), paging.rows()).await?;
    paging.page(rows, |row| row.id).try_map(|row| row.open(tenant))
}

/// Leaves out any that cannot be opened, which takes no requests either.
pub(super) async fn all(db: &mut PgConnection, tenant: Tenant<'_>) -> sqlx::Result<Vec<Record>> {
    let rows = select_live(db, tenant.scope, Uuid::max(), i64::MAX).await?;
    Ok(rows.into_iter().filter_map(|row| row.open(tenant).ok()).collect())
}

async fn select_live(db: &mut PgConnection, scope: AccountScope, below: Uuid, most: i64) -> sqlx::Result<Vec<Row>> {
    sqlx::query_as!(
        Row,
        r#"
        SELECT id, provider, dedup_scope AS "dedup_scope: _", settings, sealed, old_secret_used_at, old_url_used_at, created_at,
            deleted_at
        FROM endpoints WHERE account_id = $1 AND deleted_at IS NULL AND id < $2 ORDER BY id DESC LIMIT $3
        "#,
        scope.uuid(),
        below,
        most,
    )
    .fetch_all(db)
    .await
}
