//! Ingest's view of an endpoint: all that it needs to judge and route a request, as of one configuration version.

use std::collections::HashMap;

use domain::{AccountScope, DestinationId, EndpointId, EventTypes, KeyRing, Network, PlanName, Secret, Timestamp};
use providers::{CustomKey, Key, Verifier};
use serde::Deserialize;
use sqlx::PgConnection;

use super::record::{DedupScope, Row};
use crate::{ConfigError, Installation, Result, TokenHash, hash_token, input::from_column, limits::Limits};

const TOKEN_LENGTH: usize = 32;

pub(super) fn new_token() -> Secret {
    Secret::random_token("")
}

/// `None` for text that cannot be a token, which so costs no lookup.
pub fn hash_of_token(token: &str) -> Option<TokenHash> {
    (token.len() == TOKEN_LENGTH).then(|| hash_token(token))
}

pub struct Route {
    pub scope: AccountScope,
    pub config_version: i64,
    pub plan: PlanName,
    pub limits: Limits,
    pub endpoint_id: EndpointId,
    tokens: KeyRing<TokenHash>,
    pub allowed_addresses: Option<Vec<Network>>,
    pub verifier: Verifier,
    pub keys: KeyRing<Key>,
    pub event_types: Option<EventTypes>,
    pub custom_key: Option<CustomKey>,
    pub dedup_scope: DedupScope,
    pub subscribers: Vec<Subscriber>,
}

/// A destination that listens to the endpoint.
#[derive(Debug, Deserialize)]
pub struct Subscriber {
    pub id: DestinationId,
    pub event_types: Option<EventTypes>,
}

impl Route {
    pub fn answers_to(&self, token: &TokenHash, now: Timestamp) -> bool {
        self.tokens.live_at(now).any(|live| live == token)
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
        .map(|row| (row.token_hash, (AccountScope::vouch_for(row.account_id.into()), row.endpoint_id.into())));
    Ok(owners.collect())
}

/// One statement, so that all of it belongs to the version that it reports. A deleted endpoint has no route.
pub async fn load(
    db: &mut PgConnection,
    installation: &Installation,
    scope: AccountScope,
    id: EndpointId,
) -> Result<Option<Route>> {
    let row = sqlx::query!(
        r#"
        SELECT endpoint.provider, endpoint.dedup_scope AS "dedup_scope: DedupScope", endpoint.settings, endpoint.sealed,
            endpoint.created_at, account.config_version, account.plan,
            (SELECT limits FROM plans WHERE name = account.plan) || account.overrides AS "limits!", (
                SELECT coalesce(jsonb_agg(jsonb_build_object(
                    'id', 'dst_' || replace(id::text, '-', ''), 'event_types', settings -> 'event_types'
                )), '[]')
                FROM destinations
                WHERE account_id = $1 AND deleted_at IS NULL AND (endpoint_ids IS NULL OR endpoint_ids && ARRAY(
                    -- Endpoints that share their keys route as one: which of them gets an event first is chance.
                    SELECT $2 UNION ALL SELECT id FROM endpoints
                    WHERE endpoint.dedup_scope = 'account'
                        AND account_id = $1 AND provider = endpoint.provider AND dedup_scope = 'account'
                ))
            ) AS "subscribers!"
        FROM endpoints AS endpoint, accounts AS account
        WHERE endpoint.account_id = $1 AND endpoint.id = $2 AND endpoint.deleted_at IS NULL AND account.id = $1
        "#,
        scope.uuid(),
        id.uuid(),
    );
    let Some(row) = row.fetch_optional(db).await? else { return Ok(None) };
    let stored = Row {
        id: id.uuid(),
        provider: row.provider,
        dedup_scope: row.dedup_scope,
        settings: row.settings,
        sealed: row.sealed,
        created_at: row.created_at,
    };
    let record = stored.open(installation, scope)?;
    let (verifier, keys) = record.verifier()?;
    Ok(Some(Route {
        scope,
        config_version: row.config_version,
        plan: row.plan.into(),
        limits: Limits::from_column(row.limits)?,
        endpoint_id: id,
        tokens: record.secrets.tokens.keys(|token| Ok::<_, ConfigError>(hash_token(token.expose())))?,
        allowed_addresses: record.settings.allowed_addresses,
        verifier,
        keys,
        event_types: record.settings.event_types,
        custom_key: record.settings.dedup_key,
        dedup_scope: record.dedup_scope,
        subscribers: from_column(row.subscribers)?,
    }))
}
