use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, PgPool,
    postgres::{PgConnectOptions, PgListener, PgPoolOptions},
};
use tokio::time::timeout;
use uuid::Uuid;

use crate::{Link, citus, error::no_answer, settings};

/// Shorter than the 3 s in which a sender is promised an answer.
const CONNECT_LIMIT: Duration = Duration::from_secs(2);

/// How a node's connections appear in `pg_stat_activity`.
pub(crate) const NODE_NAME: &str = "hookstead";

#[derive(Clone, Copy)]
struct Surroundings {
    is_behind_pooler: bool,
    is_distributed: bool,
}

/// Where the database is. The API and jobs share a pool; each stream of traffic has a [`Link`] of its own, so
/// that neither can use up the other's connections.
#[derive(Clone)]
pub struct Database {
    options: PgConnectOptions,
    pool: PgPool,
    surroundings: Arc<OnceLock<Surroundings>>,
}

impl Database {
    pub const POOL_SIZE: u32 = 10;

    /// Connects to nothing yet.
    pub fn new(options: PgConnectOptions) -> Self {
        // PgBouncer refuses a client that asks for `extra_float_digits`.
        let options = options.application_name(NODE_NAME).extra_float_digits(None).disable_statement_logging();
        let pool = PgPoolOptions::new()
            .max_connections(Self::POOL_SIZE)
            .acquire_timeout(CONNECT_LIMIT)
            // Behind a pooler these land on some server connection, which has them as its defaults already.
            .after_connect(|db, _| Box::pin(configure(db, settings::for_pool_connection())))
            // The pool's own check of a returned connection has no limit, so a stalled one would keep its place.
            .after_release(|db, _| {
                Box::pin(async { timeout(CONNECT_LIMIT, db.ping()).await.map_err(|_| no_answer())?.map(|()| true) })
            })
            .connect_lazy_with(options.clone());
        Self { options, pool, surroundings: Arc::default() }
    }

    pub fn pool(&self) -> &PgPool {
        &self.pool
    }

    pub fn link(&self) -> Link {
        Link::new(self.clone())
    }

    /// Then no connection has a session of its own, and nothing can listen. Known once the database is prepared.
    pub fn is_behind_pooler(&self) -> bool {
        self.surroundings.get().is_some_and(|it| it.is_behind_pooler)
    }

    /// Then a statement that locks rows may name only one account. Known once the database is prepared.
    pub fn is_distributed(&self) -> bool {
        self.surroundings.get().is_some_and(|it| it.is_distributed)
    }

    /// A client that has signed in and asked nothing has a server process only if no pooler stands between.
    pub(crate) async fn look_around(&self, db: &mut PgConnection, limit: Duration) -> sqlx::Result<()> {
        let name = format!("hookstead {}", Uuid::new_v4());
        let silent = timeout(limit, self.options.clone().application_name(&name).connect()).await;
        let silent = silent.map_err(|_| no_answer())??;
        let process = sqlx::query!("SELECT pid FROM pg_stat_activity WHERE application_name = $1", name);
        let is_behind_pooler = process.fetch_optional(&mut *db).await?.is_none();
        let _ =
            self.surroundings.set(Surroundings { is_behind_pooler, is_distributed: citus::is_distributed(db).await? });
        silent.close().await
    }

    pub async fn listen(&self, channel: &str) -> sqlx::Result<PgListener> {
        let listen = async {
            let own_pool = PgPoolOptions::new().max_connections(1).max_lifetime(None).idle_timeout(None);
            let mut listener = PgListener::connect_with(&own_pool.connect_lazy_with(self.options.clone())).await?;
            listener.eager_reconnect(false);
            listener.listen(channel).await?;
            Ok(listener)
        };
        timeout(CONNECT_LIMIT, listen).await.map_err(|_| no_answer())?
    }

    /// A connection with the server's own settings.
    pub(crate) async fn connect(&self, limit: Duration) -> sqlx::Result<PgConnection> {
        timeout(limit, self.options.connect()).await.map_err(|_| no_answer())?
    }

    pub(crate) async fn connect_link(&self) -> sqlx::Result<PgConnection> {
        let connect = async {
            let mut db = self.options.connect().await?;
            if !self.is_behind_pooler() {
                configure(&mut db, settings::for_link_connection(self.is_distributed())).await?;
            }
            Ok(db)
        };
        timeout(CONNECT_LIMIT, connect).await.map_err(|_| no_answer())?
    }
}

async fn configure(db: &mut PgConnection, script: String) -> sqlx::Result<()> {
    db.execute(AssertSqlSafe(script)).await.map(drop)
}
