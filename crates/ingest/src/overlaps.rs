//! Notes when a sender has last used a secret or a URL that a rotation has replaced. No reply waits for this, and one task
//! writes all the notes, so they take one connection at most.

use database::Database;
use domain::{AccountScope, EndpointId, Timestamp};
use quick_cache::sync::Cache;
use tenant_config::endpoints::{
    overlap::{self, Rotated},
    routes::Route,
};
use tokio::sync::mpsc;

const MOST_REMEMBERED: usize = 4096;

pub(crate) struct OldCredentials {
    uses: mpsc::Sender<(AccountScope, EndpointId, Rotated, Timestamp)>,
    /// The second in which each use was last written, so that a busy endpoint costs one write a second.
    noted: Cache<(EndpointId, Rotated, i64), i64>,
}

impl OldCredentials {
    pub(crate) fn start(database: &Database) -> Self {
        let ((uses, mut unwritten), pool) = (mpsc::channel(MOST_REMEMBERED), database.pool().clone());
        tokio::spawn(async move {
            while let Some((scope, id, old, at)) = unwritten.recv().await {
                let noted = async { overlap::note_use(&mut *pool.acquire().await?, scope, id, old, at).await };
                if let Err(error) = noted.await {
                    tracing::warn!(%error, endpoint = %id, "could not note the use of an old secret or URL");
                }
            }
        });
        Self { uses, noted: Cache::new(MOST_REMEMBERED) }
    }

    pub(crate) fn note_use(&self, route: &Route, old: Rotated, at: Timestamp) {
        let (scope, id, key) = (route.scope, route.endpoint_id, (route.endpoint_id, old, route.config_version));
        if self.noted.get(&key) != Some(at.timestamp()) && self.uses.try_send((scope, id, old, at)).is_ok() {
            self.noted.insert(key, at.timestamp());
        }
    }
}
