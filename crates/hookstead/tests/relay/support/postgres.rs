use std::{
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::{LazyLock, mpsc},
};

use database::{DataDir, Embedded};
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row};
use tokio::sync::{Semaphore, SemaphorePermit};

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

/// However many tests run at once, their nodes must stay within the server's connections.
static TURNS: Semaphore = Semaphore::const_new(4);

/// An empty database.
pub(crate) struct Db {
    pub(crate) name: String,
    pub(crate) url: String,
    _turn: SemaphorePermit<'static>,
}

fn url_of(name: &str) -> String {
    format!("postgres://hookstead@localhost:5432/{name}?host={}", SERVER.0.display())
}

impl Db {
    pub(crate) async fn create() -> Self {
        let (name, _turn) = (format!("test_{}", fastrand::u64(..)), TURNS.acquire().await.unwrap());
        let server = Self { url: url_of("postgres"), name, _turn };
        server.execute(&format!("CREATE DATABASE {}", server.name)).await;
        Self { url: url_of(&server.name), ..server }
    }

    pub(crate) fn socket() -> PathBuf {
        SERVER.0.join(".s.PGSQL.5432")
    }

    pub(crate) async fn connect(&self) -> PgConnection {
        PgConnection::connect(&self.url).await.unwrap()
    }

    pub(crate) async fn execute(&self, sql: &str) {
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut self.connect().await).await.unwrap();
    }

    pub(crate) async fn count(&self, rows: &str) -> i64 {
        let sql = AssertSqlSafe(format!("SELECT count(*) FROM {rows}"));
        sqlx::query(sql).fetch_one(&mut self.connect().await).await.unwrap().get(0)
    }

    /// Ends its sessions, and refuses new ones.
    pub(crate) async fn shut(&self) {
        let (name, mut server) = (&self.name, PgConnection::connect(&url_of("postgres")).await.unwrap());
        for sql in [
            format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false"),
            format!("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '{name}'"),
        ] {
            sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut server).await.unwrap();
        }
    }

    pub(crate) async fn someone_waits(&self) {
        let waiting = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        super::until("a statement to wait for a lock", async || self.count(waiting).await > 0).await;
    }

    pub(crate) async fn texts(&self, sql: &str) -> Vec<String> {
        sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(&mut self.connect().await).await.unwrap()
    }

    pub(crate) async fn tables(&self) -> Vec<String> {
        self.texts("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' ORDER BY 1").await
    }

    /// The tables in which the text stands, plainly or in a `bytea`.
    pub(crate) async fn tables_holding(&self, needle: &str) -> Vec<String> {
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
