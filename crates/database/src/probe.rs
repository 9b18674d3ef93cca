use std::time::Duration;

use sqlx::PgConnection;
use tokio::time::timeout;

use crate::{Batcher, Database, Statement};

/// Tells whether the database takes writes. It has its own connection, so a busy API does not look like an outage.
pub struct Probe(Batcher<IsPrimary>);

impl Probe {
    pub fn start(database: &Database) -> Self {
        Self(Batcher::start(database, IsPrimary))
    }

    pub async fn is_ready(&self) -> bool {
        matches!(timeout(IsPrimary::PATIENCE, self.0.submit(())).await, Ok(Ok(true)))
    }
}

struct IsPrimary;

impl Statement for IsPrimary {
    type Item = ();
    type Answer = bool;

    const PURPOSE: &str = "reach the database";
    const MAX_ITEMS: usize = usize::MAX;
    const PATIENCE: Duration = Duration::from_secs(1);

    async fn run(&self, db: &mut PgConnection, askers: &[&()]) -> sqlx::Result<Vec<bool>> {
        let is_standby = sqlx::query_scalar!("SELECT pg_is_in_recovery()").fetch_all(db).await?;
        Ok(vec![is_standby == [Some(false)]; askers.len()])
    }
}
