use std::time::Duration;

use sqlx::{AssertSqlSafe, Connection, PgConnection, PgTransaction};
use tokio::time::timeout;

use crate::{Database, error::no_answer, is_transient, settings};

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
        let whole = async {
            let mut turn = self.begin(&mut db).await?;
            let result = work(turn.db()).await;
            turn.end(result).await
        };
        let result = timeout(limit, whole).await.unwrap_or_else(|_| Err(no_answer()));
        self.keep_unless_in_doubt(db, &result);
        result
    }

    pub(crate) async fn take(&mut self) -> sqlx::Result<PgConnection> {
        match self.connection.take() {
            Some(db) => Ok(db),
            None => self.database.connect_link().await,
        }
    }

    pub(crate) async fn begin<'a>(&self, db: &'a mut PgConnection) -> sqlx::Result<Turn<'a>> {
        if self.database.is_behind_pooler() {
            db.begin_with(AssertSqlSafe(settings::begin_for_link(self.database.is_distributed())))
                .await
                .map(Turn::Pooled)
        } else {
            Ok(Turn::Direct(db))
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

/// One use of a link.
pub(crate) enum Turn<'a> {
    Direct(&'a mut PgConnection),
    Pooled(PgTransaction<'a>),
}

impl Turn<'_> {
    pub(crate) fn db(&mut self) -> &mut PgConnection {
        match self {
            Self::Direct(db) => db,
            Self::Pooled(tx) => tx,
        }
    }

    pub(crate) async fn end<T>(self, result: sqlx::Result<T>) -> sqlx::Result<T> {
        match self {
            Self::Direct(_) => result,
            Self::Pooled(tx) if result.is_ok() => tx.commit().await.and(result),
            Self::Pooled(tx) => tx.rollback().await.and(result),
        }
    }
}
