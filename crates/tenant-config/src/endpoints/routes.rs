//! A route is all that is needed to verify a request to one endpoint, as of one configuration version.

use std::collections::HashMap;

use domain::{AccountScope, EndpointId, EventTypes, KeyRing, Network, Secret, SecretRing, Timestamp};
use providers::{CustomKey, ForwardHeaders, Key, Split, TypeFrom, Verifier};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use super::{
    FixedReply,
    record::{self, DedupScope, Record, StaleEvents},
};
use crate::{
    ConfigError, Result, Tenant, TokenHash,
    accounts::{self, Account},
    columns::to_column,
    hash_token,
};

const TOKEN_LENGTH: usize = 32;

pub(super) fn new_token() -> Secret {
    Secret::random_token("")
}

/// Returns `None` for text that cannot be a token, so that it costs no lookup.
pub fn hash_of_token(token: &str) -> Option<TokenHash> {
    (token.len() == TOKEN_LENGTH).then(|| hash_token(token))
}

pub struct Route {
    pub scope: AccountScope,
    pub config_version: i64,
    pub account: Account,
    /// When the newest of the account's swept dedup keys arrived.
    pub keys_swept_until: Option<Timestamp>,
    pub endpoint_id: EndpointId,
    tokens: KeyRing<TokenHash>,
    pub allowed_addresses: Option<Vec<Network>>,
    pub verifier: Verifier,
    pub keys: KeyRing<Key>,
    pub event_types: Option<EventTypes>,
    pub type_from: Option<TypeFrom>,
    pub forward_headers: ForwardHeaders,
    pub reply: Option<FixedReply>,
    pub split: Option<Split>,
    pub custom_key: Option<CustomKey>,
    pub dedup_scope: DedupScope,
    pub stale_events: StaleEvents,
    /// About how much memory it takes.
    pub bytes: usize,
}

impl Route {
    pub(super) fn new(
        Standing { config_version, keys_swept_until, account }: Standing,
        record: Record,
    ) -> Result<Self> {
        let (verifier, keys) = record.verifier()?;
        let bytes = size_of::<Self>() + 2 * to_column(&(&record.settings, &record.secrets)).to_string().len();
        Ok(Self {
            scope: record.scope,
            config_version,
            account,
            keys_swept_until,
            endpoint_id: record.id,
            tokens: record.secrets.tokens.keys(|token| Ok::<_, ConfigError>(hash_token(token.expose())))?,
            allowed_addresses: record.settings.allowed_addresses,
            verifier,
            keys,
            event_types: record.settings.event_types,
            type_from: record.settings.type_from,
            forward_headers: record.settings.forward_headers.unwrap_or_default(),
            reply: record.settings.reply,
            split: record.settings.split,
            custom_key: record.settings.dedup_key,
            dedup_scope: record.dedup_scope,
            stale_events: record.settings.stale_events,
            bytes,
        })
    }

    pub fn answers_to(&self, token: &TokenHash, now: Timestamp) -> bool {
        self.tokens.live_at(now).any(|live| live == token)
    }

    pub fn is_old_url(&self, token: &TokenHash) -> bool {
        self.tokens.current() != Some(token)
    }

    /// The same route with this secret as its only one. The stored endpoint does not change.
    pub fn trying(self, secret: Secret) -> Result<Self> {
        let keys = SecretRing::new(secret).keys(|secret| self.verifier.key(secret))?;
        Ok(Self { keys, ..self })
    }
}

/// The endpoint of each token that is known.
pub async fn owners(
    db: &mut PgConnection,
    tokens: &[&TokenHash],
) -> sqlx::Result<HashMap<Vec<u8>, (AccountScope, EndpointId)>> {
    let rows = sqlx::query!(
        "SELECT token_hash, account_id, endpoint_id FROM endpoint_tokens WHERE token_hash = ANY ($1::bytea[])",
        tokens as _,
    );
    #[expect(clippy::disallowed_methods, reason = "the token finds the endpoint, and the endpoint names the account")]
    let owners = rows
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|row| (row.token_hash, (AccountScope::new_unchecked(row.account_id.into()), row.endpoint_id.into())));
    Ok(owners.collect())
}

/// Loads an endpoint's route, or `None` if the endpoint or its account is deleted.
pub async fn load(db: &mut PgConnection, tenant: Tenant<'_>, id: EndpointId) -> Result<Option<Route>> {
    load_if(db, tenant, id, |record| record.deleted_at.is_none()).await
}

/// As [`load`], for a request that was acknowledged before its endpoint may have been deleted.
pub async fn load_even_if_deleted(db: &mut PgConnection, tenant: Tenant<'_>, id: EndpointId) -> Result<Option<Route>> {
    load_if(db, tenant, id, |_| true).await
}

async fn load_if(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: EndpointId,
    is_wanted: fn(&Record) -> bool,
) -> Result<Option<Route>> {
    let Some(standing) = Standing::load(db, tenant.scope).await?.filter(|it| it.account.deleted_at.is_none()) else {
        return Ok(None);
    };
    record::find(db, tenant, id).await?.filter(is_wanted).map(|record| Route::new(standing, record)).transpose()
}

/// The part of a route that all of an account's endpoints share.
#[derive(Serialize, Deserialize)]
pub(super) struct Standing {
    pub(super) config_version: i64,
    keys_swept_until: Option<Timestamp>,
    pub(super) account: Account,
}

impl Standing {
    /// Read this before the endpoints, so that a change during the load shows as a stale version.
    pub(super) async fn load(db: &mut PgConnection, scope: AccountScope) -> Result<Option<Self>> {
        let row = sqlx::query!(
            "
            WITH swept AS MATERIALIZED (SELECT keys_swept_until FROM sweeps WHERE account_id = $1)
            SELECT config_version, (SELECT keys_swept_until FROM swept) FROM accounts WHERE id = $1
            ",
            scope.uuid(),
        );
        let Some(row) = row.fetch_optional(&mut *db).await? else { return Ok(None) };
        let account = match accounts::get(db, scope).await {
            Err(ConfigError::NotFound(_)) => return Ok(None),
            account => account?,
        };
        Ok(Some(Self { config_version: row.config_version, keys_swept_until: row.keys_swept_until, account }))
    }
}
