use std::{
    io,
    sync::{Arc, OnceLock},
    time::Duration,
};

use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, PgPool, PgTransaction, Row,
    postgres::{PgConnectOptions, PgListener, PgPoolOptions},
};
use tokio::time::timeout;
use uuid::Uuid;

use crate::{
    DatabaseUrl,
    citus::shards::Shards,
    settings::{self, NODE_NAME},
};

/// Shorter than the 3 s in which a sender is promised an answer.
const CONNECT_LIMIT: Duration = Duration::from_secs(2);

/// What is found out as the database is prepared.
pub(crate) struct Topology {
    pub(crate) is_behind_pooler: bool,
    pub(crate) is_distributed: bool,
    pub(crate) shards: Option<Arc<Shards>>,
    /// The schema of the tables, quoted, if a new connection would not find it by itself.
    pub(crate) schema: Option<String>,
}

/// A handle on the database. The API and jobs share a pool, and each stream of traffic has an `OwnConnection`, so that
/// neither can use up the other's connections.
#[derive(Clone)]
pub struct Database {
    options: PgConnectOptions,
    /// The URL of a database that is not embedded, from which those of its Citus workers are made.
    pub(crate) url: Option<Arc<DatabaseUrl>>,
    pool: PgPool,
    topology: Arc<OnceLock<Topology>>,
}

impl Database {
    pub const POOL_SIZE: u32 = 10;

    /// Connects to nothing yet.
    pub fn new(options: PgConnectOptions) -> Self {
        // PgBouncer refuses a client that asks for `extra_float_digits`.
        let options = options.application_name(NODE_NAME).extra_float_digits(None).disable_statement_logging();
        let topology = Arc::<OnceLock<Topology>>::default();
        let known = topology.clone();
        let pool = PgPoolOptions::new()
            .max_connections(Self::POOL_SIZE)
            .acquire_timeout(CONNECT_LIMIT)
            // Behind a pooler these land on some server connection, which has them as its defaults already.
            .after_connect(move |db, _| Box::pin(configure(db, in_schema(&known, settings::for_pool_connection()))))
            // The pool's own check of a returned connection has no timeout, so a stalled one would keep its slot for
            // ever.
            .after_release(|db, _| {
                Box::pin(async { timeout(CONNECT_LIMIT, takes_writes(db)).await.map_err(|_| no_answer())? })
            })
            .connect_lazy_with(options.clone());
        Self { options, url: None, pool, topology }
    }

    /// Connects to nothing yet. The handle works for as long as the calling runtime does.
    pub fn at(url: DatabaseUrl) -> io::Result<Self> {
        let database = Self::new(url.connect_options()?);
        Ok(Self { url: Some(url.into()), ..database })
    }

    /// A handle that shares no connection with this one. One that is opened before the database is prepared lacks its
    /// settings, and must not be used afterwards.
    pub fn separate(&self) -> Self {
        Self { url: self.url.clone(), ..Self::new(self.options.clone()) }
    }

    pub fn pool(&self) -> &PgPool {
        &self.pool
    }

    /// Begins a transaction whose statements are planned as on an own connection, whatever the statistics say.
    pub async fn begin_by_index<'a>(&self, db: &'a mut PgConnection) -> sqlx::Result<PgTransaction<'a>> {
        db.begin_with(AssertSqlSafe(settings::begin_as_own(self.is_distributed(), false))).await
    }

    /// Behind a pooler no connection has a session of its own, so nothing can listen. This is known once the database is prepared.
    pub fn is_behind_pooler(&self) -> bool {
        self.topology.get().is_some_and(|it| it.is_behind_pooler)
    }

    /// On Citus a statement that locks rows may name only one account. This is known once the database is prepared.
    pub fn is_distributed(&self) -> bool {
        self.topology.get().is_some_and(|it| it.is_distributed)
    }

    pub(crate) fn shards(&self) -> Option<Arc<Shards>> {
        self.topology.get()?.shards.clone()
    }

    /// Opens a second connection and sends nothing on it. It shows in `pg_stat_activity` only if there is no pooler.
    pub(crate) async fn detect_pooler(&self, db: &mut PgConnection, limit: Duration) -> sqlx::Result<bool> {
        let name = format!("hookstead {}", Uuid::new_v4());
        let silent = timeout(limit, self.options.clone().application_name(&name).connect()).await;
        let silent = silent.map_err(|_| no_answer())??;
        let process = sqlx::query!("SELECT pid FROM pg_stat_activity WHERE application_name = $1", name);
        let is_behind_pooler = process.fetch_optional(&mut *db).await?.is_none();
        silent.close().await.map(|()| is_behind_pooler)
    }

    pub(crate) fn settle(&self, topology: Topology) {
        let _ = self.topology.set(topology);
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

    pub(crate) async fn connect_own(&self, goes_through_citus: bool, is_shared: bool) -> sqlx::Result<PgConnection> {
        let connect = async {
            let mut db = self.options.connect().await?;
            if !self.is_behind_pooler() {
                let script = settings::for_own_connection(goes_through_citus, is_shared);
                configure(&mut db, in_schema(&self.topology, script)).await?;
            }
            Ok(db)
        };
        timeout(CONNECT_LIMIT, connect).await.map_err(|_| no_answer())?
    }
}

async fn configure(db: &mut PgConnection, script: String) -> sqlx::Result<()> {
    db.execute(AssertSqlSafe(script)).await.map(drop)
}

fn in_schema(topology: &OnceLock<Topology>, script: String) -> String {
    settings::in_schema(topology.get().and_then(|it| it.schema.as_deref()), script)
}

/// A connection that began while the database was read-only may stay so, and must not be kept.
async fn takes_writes(db: &mut PgConnection) -> sqlx::Result<bool> {
    let rows = db.fetch_all("SHOW transaction_read_only").await?;
    Ok(rows.first().is_some_and(|row| matches!(row.try_get(0), Ok("off"))))
}

fn no_answer() -> sqlx::Error {
    io::Error::new(io::ErrorKind::TimedOut, "the database did not answer in time").into()
}
