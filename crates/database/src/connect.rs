use std::time::Duration;

use sqlx::{
    ConnectOptions, Connection, Executor, PgConnection, PgPool,
    postgres::{PgConnectOptions, PgListener, PgPoolOptions},
};
use tokio::time::timeout;

use crate::{Link, error::no_answer};

/// Shorter than the 3 s in which a sender is promised an answer.
const CONNECT_LIMIT: Duration = Duration::from_secs(2);

/// A statement runs on after its caller has gone, so the server needs limits of its own. And a 2xx promises a
/// durable commit, whatever the server's default is.
const FOR_ALL: &str = "
    SET statement_timeout = '15s';
    SET lock_timeout = '5s';
    SET idle_in_transaction_session_timeout = '10s';
    SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
";

/// Lists have optional filters, so the best index depends on the values.
const FOR_POOL: &str = "SET plan_cache_mode = force_custom_plan";

/// The queue goes from empty to millions of rows faster than statistics follow. Every statement on a link looks
/// rows up by index, so it is planned once, and never as the scan that would suit an empty table.
const FOR_LINKS: &str = "
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_hashjoin = off;
    SET enable_mergejoin = off;
    SET enable_material = off;
";

/// Where the database is. The API and jobs share a pool; each stream of traffic has a [`Link`] of its own, so
/// that neither can use up the other's connections.
#[derive(Clone)]
pub struct Database {
    options: PgConnectOptions,
    pool: PgPool,
}

impl Database {
    pub const POOL_SIZE: u32 = 10;

    /// Connects to nothing yet.
    pub fn new(options: PgConnectOptions) -> Self {
        let options = options.application_name("hookstead").disable_statement_logging();
        let pool = PgPoolOptions::new()
            .max_connections(Self::POOL_SIZE)
            .acquire_timeout(CONNECT_LIMIT)
            .after_connect(|db, _| Box::pin(configure(db, FOR_POOL)))
            // The pool's own check of a returned connection has no limit, so a stalled one would keep its place.
            .after_release(|db, _| {
                Box::pin(async { timeout(CONNECT_LIMIT, db.ping()).await.map_err(|_| no_answer())?.map(|()| true) })
            })
            .connect_lazy_with(options.clone());
        Self { options, pool }
    }

    pub fn pool(&self) -> &PgPool {
        &self.pool
    }

    pub fn link(&self) -> Link {
        Link::new(self.clone())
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
            configure(&mut db, FOR_LINKS).await?;
            Ok(db)
        };
        timeout(CONNECT_LIMIT, connect).await.map_err(|_| no_answer())?
    }
}

async fn configure(db: &mut PgConnection, settings: &'static str) -> sqlx::Result<()> {
    db.execute(FOR_ALL).await?;
    db.execute(settings).await?;
    Ok(())
}
