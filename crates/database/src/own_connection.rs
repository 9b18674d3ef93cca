use std::time::Duration;

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tokio::time::timeout;

use crate::{Database, Error, Result, settings};

/// One task's own connection, opened when it is first needed and again after a timeout or a failure. Each stream of
/// traffic has one, because a pooled connection costs an extra round trip each time it is used. Its statements run with
/// fixed plans, for the reason given in `settings`.
///
/// Behind a pooler no session lasts, so there each use is a transaction that brings its settings along.
pub struct OwnConnection {
    database: Database,
    connection: Option<PgConnection>,
    is_shared: bool,
    stays_on_coordinator: bool,
}

impl OwnConnection {
    pub fn new(database: &Database) -> Self {
        Self { database: database.clone(), connection: None, is_shared: false, stays_on_coordinator: false }
    }

    /// A connection for work that many accounts wait for. It gives up on a lock almost at once, with [`Error::Locked`].
    pub fn shared(database: &Database) -> Self {
        Self { is_shared: true, ..Self::new(database) }
    }

    /// A shared connection that reads no distributed table, so that its plans are fixed on Citus too.
    pub(crate) fn on_coordinator(database: &Database) -> Self {
        Self { stays_on_coordinator: true, ..Self::shared(database) }
    }

    /// Runs `work`, or gives up on the connection after `limit`. Giving up sends no cancel request, so a commit
    /// that was under way may still happen: `work` must be safe to repeat.
    pub async fn run<T, E: Into<Error>>(
        &mut self,
        limit: Duration,
        work: impl AsyncFnOnce(&mut PgConnection) -> Result<T, E>,
    ) -> Result<T> {
        let goes_through_citus = self.database.is_distributed() && !self.stays_on_coordinator;
        let mut db = match self.connection.take() {
            Some(db) => db,
            None => self.database.connect_own(goes_through_citus, self.is_shared).await?,
        };
        let whole = async {
            if !self.database.is_behind_pooler() {
                return work(&mut db).await.map_err(E::into);
            }
            let begin = settings::begin_as_own(goes_through_citus, self.is_shared);
            let mut tx = db.begin_with(AssertSqlSafe(begin)).await?;
            let result = work(&mut tx).await.map_err(E::into);
            if result.is_ok() {
                tx.commit().await?
            } else {
                tx.rollback().await?
            }
            result
        };
        let result = timeout(limit, whole).await.unwrap_or(Err(Error::TimedOut));
        if !matches!(result, Err(Error::Unavailable(_) | Error::TimedOut)) {
            self.connection = Some(db);
        }
        result
    }

    /// A connection's buffers stay as large as the largest message that it ever carried.
    pub(crate) fn shrink_buffers(&mut self) {
        self.connection.iter_mut().for_each(PgConnection::shrink_buffers);
    }

    pub(crate) fn close(&mut self) {
        self.connection = None;
    }
}
