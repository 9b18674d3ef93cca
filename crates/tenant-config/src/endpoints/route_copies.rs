//! An account's routes in a form that a node can keep, to verify requests while the database is away.

use domain::{AccountId, AccountScope, EndpointId, SystemScope, Timestamp};
use providers::Provider;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;

use super::{
    record::{self, DedupScope, Record, Secrets, Settings},
    routes::{Route, Standing},
};
use crate::{Result, Tenant, TokenHash, hash_token};

/// It holds the endpoints' secrets, so it must be sealed before it is written anywhere.
#[derive(Serialize, Deserialize)]
pub struct RouteCopies {
    standing: Standing,
    endpoints: Vec<CopiedEndpoint>,
}

#[derive(Serialize, Deserialize)]
struct CopiedEndpoint {
    id: EndpointId,
    provider: Provider,
    dedup_scope: DedupScope,
    settings: Settings,
    secrets: Secrets,
    created_at: Timestamp,
}

impl RouteCopies {
    /// `None` if the account has been purged. One that is deleted has no routes.
    pub async fn load(db: &mut PgConnection, tenant: Tenant<'_>) -> Result<Option<Self>> {
        let Some(standing) = Standing::load(db, tenant.scope).await? else { return Ok(None) };
        let records = if standing.account.deleted_at.is_none() { record::all(db, tenant).await? } else { Vec::new() };
        let copy = |Record { id, provider, dedup_scope, settings, secrets, created_at, .. }| {
            let secrets = Secrets { recovery_credential: None, ..secrets };
            CopiedEndpoint { id, provider, dedup_scope, settings, secrets, created_at }
        };
        Ok(Some(Self { standing, endpoints: records.into_iter().map(copy).collect() }))
    }

    pub fn config_version(&self) -> i64 {
        self.standing.config_version
    }

    pub fn tokens(&self) -> impl Iterator<Item = (TokenHash, EndpointId)> {
        self.endpoints
            .iter()
            .flat_map(|it| it.secrets.tokens.entries().map(|(token, _)| (hash_token(token.expose()), it.id)))
    }

    pub fn into_route(self, scope: AccountScope, id: EndpointId) -> Option<Route> {
        let CopiedEndpoint { id, provider, dedup_scope, settings, secrets, created_at } =
            self.endpoints.into_iter().find(|endpoint| endpoint.id == id)?;
        let last_uses = Default::default();
        let record =
            Record { scope, id, provider, dedup_scope, settings, secrets, last_uses, created_at, deleted_at: None };
        Route::new(self.standing, record).ok()
    }
}

/// A number that changes with any account's configuration, and is cheap enough to ask for often.
pub async fn checksum(db: &mut PgConnection, _: SystemScope) -> sqlx::Result<Option<String>> {
    sqlx::query_scalar!("SELECT sum(uuid_hash(id) * (config_version + 1))::text FROM accounts").fetch_one(db).await
}

pub async fn config_versions(db: &mut PgConnection, system: SystemScope) -> sqlx::Result<Vec<(AccountScope, i64)>> {
    let rows = sqlx::query!("SELECT id, config_version FROM accounts WHERE id <> $1", AccountId::OPERATORS.uuid());
    let rows = rows.fetch_all(db).await?;
    Ok(rows.into_iter().map(|row| (system.scope_of(row.id), row.config_version)).collect())
}
