//! Spreads tables over the workers of a Citus cluster, and asks those workers about themselves.
//!
//! No statement here is checked at compile time, since the functions that they call come with the extension.

mod copies;
pub(crate) mod shard_connection;
pub(crate) mod shards;

use sqlx::{Connection, Executor, PgConnection};

pub use self::copies::Copies;
use crate::{PrepareError, migrate, schema, settings::NODE_NAME};

/// Citus calls a trigger unsafe because it fires on the shard. Ours keep to the shard that they fire on.
const FOR_SCHEMA_CHANGES: &str =
    "SET LOCAL citus.enable_unsafe_triggers = on; SET LOCAL citus.multi_shard_modify_mode = sequential";

/// What to spread.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Rows with the same value here lie on one worker, whichever table they are in.
    pub column: &'static str,
    pub tables: &'static [&'static str],
    /// Those that statements call on the workers, each with the types of its arguments.
    pub functions: &'static [&'static str],
    /// The coordinator's tables that a statement on a shard may read a copy of, each with the columns that are copied.
    pub copied: &'static [(&'static str, &'static str)],
}

#[derive(Debug, thiserror::Error)]
pub enum DistributeError {
    #[error(
        "this database has no Citus. Install it on the coordinator and on each worker, and run CREATE EXTENSION citus"
    )]
    NoCitus,
    #[error("the coordinator knows of no worker. Add each with SELECT citus_add_node('host', 5432)")]
    NoWorkers,
    #[error(
        "a crash of {0} could lose acknowledged events. Turn on fsync, full_page_writes and synchronous_commit there"
    )]
    NotDurable(String),
    #[error("Hookstead has {0} connections to this database. Stop every node, and any pooler, and try again")]
    InUse(i64),
    #[error(transparent)]
    Prepare(#[from] PrepareError),
    #[error("could not distribute the tables, and left them as they were: {0}")]
    Other(#[from] sqlx::Error),
}

pub enum Distribution {
    Done { workers: i64 },
    WasDoneBefore,
}

/// Migrates the database and moves the tables' rows to the workers, all or nothing. `report` is called with each
/// table's name before it moves.
pub async fn distribute(
    db: &mut PgConnection,
    layout: &Layout,
    shards: u16,
    report: impl FnMut(&str),
) -> Result<Distribution, DistributeError> {
    let mut look = db.begin().await?;
    let was_done_before = schema::enter_existing(&mut look).await?.is_some() && is_distributed(&mut look).await?;
    look.commit().await?;
    if was_done_before {
        return Ok(Distribution::WasDoneBefore);
    }
    let workers = check_cluster(db).await?;
    let mut tx = db.begin_with(migrate::BEGIN_WITH_LOCK).await?;
    let nodes = sqlx::query_scalar(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = $1",
    );
    if let connections @ 1.. = nodes.bind(NODE_NAME).fetch_one(&mut *tx).await? {
        return Err(DistributeError::InUse(connections));
    }
    migrate::check_server(&mut tx).await?;
    schema::enter_or_create(&mut tx).await.map_err(PrepareError::from)?;
    migrate::run(&mut tx).await?;
    tx.execute(FOR_SCHEMA_CHANGES).await?;
    spread_local_tables(&mut tx, layout, Some(shards), report).await?;
    // A node's settings do not follow its statements to the workers, but a role's do.
    tx.execute("ALTER ROLE CURRENT_USER SET jit = off").await?;
    tx.commit().await?;
    Ok(Distribution::Done { workers })
}

/// Migrates a database that is distributed already. A migration makes its tables on the coordinator, so those that belong
/// on the workers are then moved there.
pub(crate) async fn migrate_and_spread(tx: &mut PgConnection, layout: &Layout) -> Result<(), PrepareError> {
    tx.execute(FOR_SCHEMA_CHANGES).await?;
    migrate::run(tx).await?;
    Ok(spread_local_tables(tx, layout, None, |table| tracing::info!(table, "spreading a new table")).await?)
}

/// `shards` is for the layout's first table, which all others follow.
async fn spread_local_tables(
    tx: &mut PgConnection,
    layout: &Layout,
    shards: Option<u16>,
    mut report: impl FnMut(&str),
) -> sqlx::Result<()> {
    let local = "
        SELECT name FROM unnest($1::text[]) WITH ORDINALITY AS wanted (name, place)
        WHERE name::regclass NOT IN (SELECT logicalrelid FROM pg_dist_partition WHERE partmethod = 'h') ORDER BY place
    ";
    let local: Vec<String> = sqlx::query_scalar(local).bind(layout.tables).fetch_all(&mut *tx).await?;
    for function in layout.functions.iter().filter(|_| !local.is_empty()) {
        sqlx::query("SELECT create_distributed_function($1::regprocedure)").bind(function).execute(&mut *tx).await?;
    }
    for table in &local {
        report(table);
        let spread = if layout.tables.first() == Some(&table.as_str()) {
            "SELECT create_distributed_table($1::regclass, $2, colocate_with => 'none', shard_count => $4)"
        } else {
            "SELECT create_distributed_table($1::regclass, $2, colocate_with => $3)"
        };
        let spread = sqlx::query(spread).bind(table).bind(layout.column).bind(layout.tables.first());
        spread.bind(shards.map(i32::from)).execute(&mut *tx).await?;
        let empty = sqlx::query("SELECT truncate_local_data_after_distributing_table($1::regclass)");
        empty.bind(table).execute(&mut *tx).await?;
    }
    Ok(())
}

async fn check_cluster(db: &mut PgConnection) -> Result<i64, DistributeError> {
    if !is_installed(db).await? {
        return Err(DistributeError::NoCitus);
    }
    let workers =
        sqlx::query_scalar("SELECT count(*) FROM citus_get_active_worker_nodes()").fetch_one(&mut *db).await?;
    match fragile_workers(db).await? {
        _ if workers == 0 => Err(DistributeError::NoWorkers),
        fragile if fragile.is_empty() => Ok(workers),
        fragile => Err(DistributeError::NotDurable(fragile.join(" or "))),
    }
}

async fn is_installed(db: &mut PgConnection) -> sqlx::Result<bool> {
    // This uses the simple protocol, so that `doctor` can ask through any pooler.
    Ok(db.fetch_optional("SELECT 1 FROM pg_extension WHERE extname = 'citus'").await?.is_some())
}

/// Whether any table of the current schema is spread.
pub async fn is_distributed(db: &mut PgConnection) -> sqlx::Result<bool> {
    let spread = "
        SELECT EXISTS (
            SELECT FROM pg_dist_partition JOIN pg_class ON oid = logicalrelid
            WHERE partmethod = 'h' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
        )
    ";
    Ok(is_installed(db).await? && sqlx::query_scalar(spread).fetch_one(db).await?)
}

/// The workers that do not confirm that a commit there survives a crash, each as `host:port`.
pub async fn fragile_workers(db: &mut PgConnection) -> sqlx::Result<Vec<String>> {
    let fragile = "
        SELECT nodename || ':' || nodeport FROM run_command_on_workers($$
            SELECT 'off' IN (current_setting('fsync'), current_setting('full_page_writes'), current_setting('synchronous_commit'))
        $$) WHERE result <> 'f' ORDER BY 1
    ";
    if is_installed(db).await? { sqlx::query_scalar(fragile).fetch_all(db).await } else { Ok(Vec::new()) }
}

/// The database's total size on the workers that answer. It is zero without Citus.
pub async fn bytes_on_workers(db: &mut PgConnection) -> sqlx::Result<i64> {
    let total = "
        SELECT coalesce(sum(result::bigint), 0)::bigint
        FROM run_command_on_workers('SELECT pg_database_size(current_database())') WHERE success
    ";
    if is_installed(db).await? { sqlx::query_scalar(total).fetch_one(db).await } else { Ok(0) }
}
