//! Notes when a sender has last used a secret or a URL that a rotation has replaced. No reply waits for this.

use database::Database;
use domain::{EndpointId, Timestamp};
use quick_cache::sync::Cache;
use tenant_config::endpoints::{
    overlap::{self, Rotated},
    routes::Route,
};

const MOST_REMEMBERED: usize = 4096;

pub(crate) struct OldCredentials {
    database: Database,
    /// The second in which each use was last written, so that a busy endpoint costs one write a second.
    noted: Cache<(EndpointId, Rotated, i64), i64>,
}

impl OldCredentials {
    pub(crate) fn new(database: Database) -> Self {
        Self { database, noted: Cache::new(MOST_REMEMBERED) }
    }

    pub(crate) fn note_use(&self, route: &Route, old: Rotated, at: Timestamp) {
        let (scope, id, key) = (route.scope, route.endpoint_id, (route.endpoint_id, old, route.config_version));
        if self.noted.get(&key) == Some(at.timestamp()) {
            return;
        }
        self.noted.insert(key, at.timestamp());
        let pool = self.database.pool().clone();
        tokio::spawn(async move {
            let noted = async { overlap::note_use(&mut *pool.acquire().await?, scope, id, old, at).await };
            if let Err(error) = noted.await {
                tracing::warn!(%error, endpoint = %id, "could not note the use of an old secret or URL");
            }
        });
    }
}
