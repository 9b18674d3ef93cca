//! Finds a token's route, from a cache if it can. Unknown tokens are not cached, so strangers cannot fill it.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
    time::Duration,
};

use database::{Batcher, Database, Statement};
use domain::AccountScope;
use quick_cache::sync::Cache;
use sqlx::PgConnection;
use tenant_config::{
    Installation, TokenHash, accounts,
    endpoints::routes::{self, Route},
};

use crate::{patience::PATIENCE, reply::Denial};

const MOST_CACHED: usize = 20_000;

pub(crate) struct Routes {
    cache: Cache<TokenHash, Arc<Route>>,
    lookups: Batcher<Lookup>,
    versions: Batcher<ReadVersions>,
    installation: Installation,
}

impl Routes {
    pub(crate) fn start(database: &Database, installation: Installation) -> Self {
        Self {
            cache: Cache::new(MOST_CACHED),
            lookups: Batcher::start(database, Lookup(installation.clone())),
            versions: Batcher::start(database, ReadVersions),
            installation,
        }
    }

    pub(crate) async fn find(&self, token: TokenHash) -> Result<Arc<Route>, Denial> {
        let route = match self.cache.get(&token) {
            Some(route) => route,
            None => {
                let route = self.lookups.submit(token).await?.ok_or(Denial::UnknownToken)?;
                self.cache.insert(token, route.clone());
                route
            }
        };
        // No later change brings an expired token back, so this refusal needs no confirming.
        if route.answers_to(&token, self.installation.clock.now()) { Ok(route) } else { Err(Denial::UnknownToken) }
    }

    pub(crate) async fn reload(&self, token: TokenHash, stale: &Route) -> Result<Arc<Route>, Denial> {
        self.cache.remove_if(&token, |cached| cached.config_version <= stale.config_version);
        self.find(token).await
    }

    /// For a verdict that writes nothing. Those that wait together share one read, which begins after they came.
    pub(crate) async fn is_current(&self, route: &Route) -> Result<bool, Denial> {
        Ok(self.versions.submit(route.scope).await? == Some(route.config_version))
    }
}

struct Lookup(Installation);

impl Statement for Lookup {
    type Item = TokenHash;
    type Answer = Option<Arc<Route>>;

    const PURPOSE: &str = "look up endpoints";
    const MAX_ITEMS: usize = 256;
    const PATIENCE: Duration = PATIENCE;

    /// Slows a flood of unknown tokens.
    fn gap_after(_: &[&TokenHash]) -> Duration {
        Duration::from_millis(10)
    }

    async fn run(&self, db: &mut PgConnection, tokens: &[&TokenHash]) -> sqlx::Result<Vec<Self::Answer>> {
        let owners = routes::owners(db, tokens).await?;
        let mut loaded = HashMap::new();
        for &(scope, id) in owners.values() {
            if let Entry::Vacant(place) = loaded.entry(id) {
                place.insert(routes::load(db, &self.0, scope, id).await?.map(Arc::new));
            }
        }
        Ok(tokens.iter().map(|token| loaded.get(&owners.get(token.as_slice())?.1)?.clone()).collect())
    }
}

struct ReadVersions;

impl Statement for ReadVersions {
    type Item = AccountScope;
    type Answer = Option<i64>;

    const PURPOSE: &str = "read configuration versions";
    const MAX_ITEMS: usize = 1024;
    const PATIENCE: Duration = PATIENCE;

    async fn run(&self, db: &mut PgConnection, scopes: &[&AccountScope]) -> sqlx::Result<Vec<Option<i64>>> {
        accounts::versions(db, scopes).await
    }
}
