use std::time::Duration;

use sqlx::{Connection, PgConnection};
use tokio::time::timeout;

use crate::{Database, error::no_answer, is_transient};

/// One task's own connection, opened when it is first needed and again after any doubt about it. Unlike a pool's,
/// it costs no round trip to take or to give back.
pub struct Link {
    database: Database,
    connection: Option<PgConnection>,
}

impl Link {
    pub(crate) fn new(database: Database) -> Self {
        Self { database, connection: None }
    }

    /// Runs `work`, or gives up on the connection after `limit`. Giving up sends no cancel request, so a commit
    /// that was under way may still happen: `work` must be safe to repeat.
    pub async fn run<T>(
        &mut self,
        limit: Duration,
        work: impl AsyncFnOnce(&mut PgConnection) -> sqlx::Result<T>,
    ) -> sqlx::Result<T> {
        let mut db = self.take().await?;
        let result = timeout(limit, work(&mut db)).await.unwrap_or_else(|_| Err(no_answer()));
        self.keep_unless_in_doubt(db, &result);
        result
    }

    pub(crate) async fn take(&mut self) -> sqlx::Result<PgConnection> {
        match self.connection.take() {
            Some(db) => Ok(db),
            None => self.database.connect_link().await,
        }
    }

    pub(crate) fn keep_unless_in_doubt<T>(&mut self, db: PgConnection, result: &sqlx::Result<T>) {
        if !result.as_ref().is_err_and(is_transient) {
            self.connection = Some(db);
        }
    }

    /// A connection's buffers stay as large as the largest message that it ever carried.
    pub(crate) fn shrink_buffers(&mut self) {
        if let Some(db) = &mut self.connection {
            db.shrink_buffers();
        }
    }
}
