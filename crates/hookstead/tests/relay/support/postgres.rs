use std::{
    env, mem,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::{LazyLock, Mutex, mpsc},
};

use database::{DataDir, Database, Embedded, Sealer};
use sqlx::{
    AssertSqlSafe, Connection, PgConnection, PgPool, Row,
    postgres::{PgPoolOptions, PgRow},
};
use tokio::sync::{OnceCell, Semaphore, SemaphorePermit};

/// All tests share one server. A static is never dropped, so a shell waits for this process to end and cleans up.
static SERVER: LazyLock<(PathBuf, Child)> = LazyLock::new(|| {
    let (folder, (ready, started)) = (tempfile::tempdir().unwrap().keep(), mpsc::channel());
    let data_dir = DataDir::lock(&folder).unwrap();
    std::thread::spawn(move || {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let _server = Embedded::start(data_dir).await.unwrap();
            ready.send(()).unwrap();
            std::future::pending::<()>().await;
        });
    });
    started.recv().unwrap();
    let clean_up = r#"read _; kill -QUIT "$(head -1 "$0/postgres/postmaster.pid")"; sleep 1; rm -rf "$0""#;
    let mut janitor = Command::new("sh");
    janitor.args(["-c", clean_up]).arg(&folder).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    (folder.join("postgres"), janitor.spawn().unwrap())
});

/// Set by `tests/citus` to the folder with the sockets of its coordinator and its workers, which then take the server's place.
pub(crate) static CITUS: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| env::var_os("HOOKSTEAD_TEST_CITUS").map(PathBuf::from));
pub(crate) const WORKER_PORTS: [u16; 2] = [5433, 5434];

/// Autovacuum visits each database every few seconds, and Citus keeps a process for each, so those of finished tests must go.
static FINISHED: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// However many tests run at once, their nodes must stay within the server's connections.
static TURNS: Semaphore = Semaphore::const_new(4);

pub(crate) struct Db {
    pub(crate) name: String,
    pub(crate) url: String,
    /// Tests poll with `count` and `texts`, and a new connection for each look would take a core.
    readers: PgPool,
    _turn: SemaphorePermit<'static>,
}

fn sockets() -> &'static PathBuf {
    CITUS.as_ref().unwrap_or_else(|| &SERVER.0)
}

fn url_of(port: u16, name: &str) -> String {
    format!("postgres://hookstead@localhost:{port}/{name}?host={}", sockets().display())
}

fn ports() -> impl Iterator<Item = u16> {
    [5432].into_iter().chain(CITUS.iter().flat_map(|_| WORKER_PORTS))
}

async fn connect_to(port: u16, database: &str) -> PgConnection {
    PgConnection::connect(&url_of(port, database)).await.unwrap()
}

async fn run(db: &mut PgConnection, sql: &str) -> Vec<PgRow> {
    sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(db).await.unwrap()
}

async fn run_on(port: u16, database: &str, sql: &str) {
    run(&mut connect_to(port, database).await, sql).await;
}

/// Citus's own process is spared, since it would start again in the way of a drop.
fn end_sessions_in(database: &str) -> String {
    let sessions = format!("pg_stat_activity WHERE datname = '{database}' AND backend_type = 'client backend'");
    format!("SELECT pg_terminate_backend(pid, 10000) FROM {sessions}")
}

/// A coordinator that goes in the middle of a commit leaves it prepared on the workers, where it would block a shard's move.
async fn drop_database(server: &mut PgConnection, port: u16, name: &str) {
    run(server, &end_sessions_in(name)).await;
    for row in run(server, &format!("SELECT gid FROM pg_prepared_xacts WHERE database = '{name}'")).await {
        run_on(port, name, &format!("ROLLBACK PREPARED '{}'", row.get::<&str, _>(0))).await;
    }
    run(server, &format!("DROP DATABASE {name} WITH (FORCE)")).await;
}

/// Copying a database is much quicker than migrating one.
async fn migrated_template() -> &'static str {
    static TEMPLATE: OnceCell<&str> = OnceCell::const_new();
    let migrate = async || {
        run_on(5432, "postgres", "CREATE DATABASE migrated").await;
        let (database, keys) =
            (Database::new(url_of(5432, "migrated").parse().unwrap()), super::MASTER_KEY.parse().unwrap());
        database::prepare(&database, &Sealer::new(&keys), &store::distribution::LAYOUT).await.unwrap();
        run_on(5432, "migrated", "DELETE FROM installation").await;
        run_on(5432, "postgres", "ALTER DATABASE migrated ALLOW_CONNECTIONS false").await;
        "migrated"
    };
    TEMPLATE.get_or_init(migrate).await
}

impl Db {
    /// One that has the tables, and that no node has used. Under Citus they are distributed.
    pub(crate) async fn create() -> Self {
        Self::like(if CITUS.is_some() { "distributed" } else { migrated_template().await }).await
    }

    pub(crate) async fn empty() -> Self {
        Self::like(if CITUS.is_some() { "clustered" } else { "template1" }).await
    }

    async fn like(template: &str) -> Self {
        let (name, _turn) = (format!("test_{}", fastrand::u64(..)), TURNS.acquire().await.unwrap());
        let finished = mem::take(&mut *FINISHED.lock().unwrap());
        for port in ports() {
            let mut server = connect_to(port, "postgres").await;
            for name in &finished {
                drop_database(&mut server, port, name).await;
            }
            run(&mut server, &format!("CREATE DATABASE {name} TEMPLATE {template}")).await;
        }
        let url = url_of(5432, &name);
        Self { readers: PgPoolOptions::new().max_connections(2).connect_lazy(&url).unwrap(), url, name, _turn }
    }

    pub(crate) fn socket() -> PathBuf {
        sockets().join(".s.PGSQL.5432")
    }

    pub(crate) async fn on_worker(&self, port: u16) -> PgConnection {
        connect_to(port, &self.name).await
    }

    pub(crate) async fn connect(&self) -> PgConnection {
        PgConnection::connect(&self.url).await.unwrap()
    }

    pub(crate) async fn execute(&self, sql: &str) {
        run(&mut self.connect().await, sql).await;
    }

    pub(crate) async fn count(&self, rows: &str) -> i64 {
        let sql = AssertSqlSafe(format!("SELECT count(*) FROM {rows}"));
        sqlx::query(sql).persistent(false).fetch_one(&self.readers).await.unwrap().get(0)
    }

    /// Ends its sessions, and refuses new ones.
    pub(crate) async fn shut(&self) {
        let name = &self.name;
        run_on(5432, "postgres", &format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false")).await;
        run_on(5432, "postgres", &end_sessions_in(name)).await;
    }

    pub(crate) async fn someone_waits(&self) {
        let activity = if CITUS.is_some() { "citus_stat_activity" } else { "pg_stat_activity" };
        let waiting = format!("{activity} WHERE datname = current_database() AND wait_event_type = 'Lock'");
        super::until("a statement to wait for a lock", async || self.count(&waiting).await > 0).await;
    }

    /// A killed node's last statements run on for a moment.
    pub(crate) async fn loses_its_nodes(&self) {
        let nodes = "pg_stat_activity WHERE datname = current_database() AND application_name = 'hookstead'";
        super::until("the nodes' connections to end", async || self.count(nodes).await == 0).await;
    }

    pub(crate) async fn texts(&self, sql: &str) -> Vec<String> {
        sqlx::query_scalar(AssertSqlSafe(sql)).persistent(false).fetch_all(&self.readers).await.unwrap()
    }

    pub(crate) async fn tables(&self) -> Vec<String> {
        self.texts("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' ORDER BY 1").await
    }

    /// The tables in which a dump would show the text, plainly or in a `bytea`.
    pub(crate) async fn tables_showing(&self, needle: &str) -> Vec<String> {
        let hex: String = needle.bytes().map(|byte| format!("{byte:02x}")).collect();
        let mut holding = Vec::new();
        for table in self.tables().await {
            if self.count(&format!("{table} t WHERE strpos(t::text, '{needle}') + strpos(t::text, '{hex}') > 0")).await
                > 0
            {
                holding.push(table);
            }
        }
        holding
    }
}

impl Drop for Db {
    fn drop(&mut self) {
        FINISHED.lock().unwrap().push(self.name.clone());
    }
}
