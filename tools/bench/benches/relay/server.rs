use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{http::Wire, load::SECRET};

pub(crate) const OPERATOR: &str = "the-operator-key-of-the-benchmark-0123";

pub(crate) struct Server {
    pub(crate) address: String,
    pub(crate) start_up: Duration,
    binary: PathBuf,
    child: Process,
    data_dir: TempDir,
    api: Wire,
}

pub(crate) struct Account {
    pub(crate) id: String,
    pub(crate) key: String,
    pub(crate) endpoint: String,
    pub(crate) in_path: String,
    pub(crate) destination: String,
}

fn text(value: &Value) -> anyhow::Result<String> {
    value.as_str().map(str::to_owned).context("not a string")
}

impl Server {
    pub(crate) async fn start(flags: &[&str]) -> anyhow::Result<Self> {
        Self::start_binary(env::var_os("HOOKSTEAD_BINARY").context("run scripts/bench")?.into(), flags).await
    }

    /// Another build, such as the last release.
    pub(crate) async fn baseline() -> anyhow::Result<Self> {
        Self::start_binary(env::var_os("BENCH_BASELINE").context("set BENCH_BASELINE to a binary")?.into(), &[]).await
    }

    async fn start_binary(binary: PathBuf, flags: &[&str]) -> anyhow::Result<Self> {
        Self::start_in(binary, tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?, flags).await
    }

    async fn start_in(binary: PathBuf, data_dir: TempDir, flags: &[&str]) -> anyhow::Result<Self> {
        let mut command = Command::new(&binary);
        command.args(["serve", "--listen=127.0.0.1:0", "--allow-network=127.0.0.1", "--log-level=warn"]);
        if !flags.contains(&"--database-url") {
            command.arg("--data-dir").arg(data_dir.path());
        }
        let started = Instant::now();
        let mut child = command.args(flags).env("HOOKSTEAD_OPERATOR_KEY", OPERATOR).stdout(Stdio::piped()).spawn()?;
        let line =
            BufReader::new(child.stdout.take().context("no output")?).lines().next().context("it did not start")??;
        let address = line.split_once("http://").context("no address")?.1.to_owned();
        let api = Wire::connect(&address).await?;
        Ok(Self { api, address, start_up: started.elapsed(), binary, child: Process(child), data_dir })
    }

    pub(crate) async fn restart(self, flags: &[&str]) -> anyhow::Result<Self> {
        drop(self.child);
        Self::start_in(self.binary, self.data_dir, flags).await
    }

    pub(crate) async fn call(&mut self, key: &str, method: &str, path: &str, body: Value) -> anyhow::Result<Value> {
        Ok(serde_json::from_slice(&self.request(key, method, path, &body.to_string()).await?)?)
    }

    /// How long a GET takes.
    pub(crate) async fn time(&mut self, key: &str, path: &str) -> anyhow::Result<Duration> {
        let started = Instant::now();
        self.request(key, "GET", path, "").await.map(|_| started.elapsed())
    }

    async fn request(&mut self, key: &str, method: &str, path: &str, body: &str) -> anyhow::Result<Vec<u8>> {
        let request = format!(
            "{method} {path} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {key}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        if let Ok(reply) = self.api.exchange(request.as_bytes()).await {
            return Ok(reply.body.to_vec());
        }
        // The connection may have been idle for longer than the server keeps one.
        self.api = Wire::connect(&self.address).await?;
        Ok(self.api.exchange(request.as_bytes()).await?.body.to_vec())
    }

    /// How many messages its apps and brokers have confirmed.
    pub(crate) async fn delivered(&self) -> anyhow::Result<usize> {
        let request = format!("GET /metrics HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {OPERATOR}\r\n\r\n");
        let mut wire = Wire::connect(&self.address).await?;
        let metrics = String::from_utf8(wire.exchange(request.as_bytes()).await?.body.to_vec())?;
        let count =
            metrics.lines().find_map(|line| line.strip_prefix(r#"hookstead_attempts_total{outcome="delivered"} "#));
        Ok(count.unwrap_or("0").parse()?)
    }

    /// With one GitHub endpoint and one destination.
    pub(crate) async fn account(&mut self, plan: &str, mut destination: Value) -> anyhow::Result<Account> {
        let account = self.call(OPERATOR, "POST", "/v1/admin/accounts", json!({"name": "Bench", "plan": plan})).await?;
        let key = text(&account["api_key"])?;
        let endpoint = self
            .call(&key, "POST", "/v1/endpoints", json!({"name": "In", "provider": "github", "secret": SECRET}))
            .await?;
        destination["name"] = json!("Sink");
        let destination = text(&self.call(&key, "POST", "/v1/destinations", destination).await?["id"])?;
        let in_path = text(&endpoint["url"])?.replace(&format!("http://{}", self.address), "");
        Ok(Account { id: text(&account["id"])?, key, endpoint: text(&endpoint["id"])?, in_path, destination })
    }

    pub(crate) fn libpq_variables(&self) -> [(&str, PathBuf); 3] {
        let socket = self.data_dir.path().join("postgres");
        [("PGHOST", socket), ("PGUSER", "hookstead".into()), ("PGDATABASE", "postgres".into())]
    }

    pub(crate) fn psql(&self, statement: &str) -> tokio::process::Command {
        let mut psql = tokio::process::Command::new("psql");
        psql.args(["-AtqX", "-c", statement]).envs(self.libpq_variables()).stdout(Stdio::null()).kill_on_drop(true);
        psql
    }

    pub(crate) async fn sql(&self, statement: &str) -> anyhow::Result<String> {
        let output = self.psql(statement).output().await?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }

    /// The server's own, without PostgreSQL's.
    pub(crate) fn peak_mb(&self) -> anyhow::Result<u64> {
        self.status_mb("VmHWM:")
    }

    pub(crate) fn resident_mb(&self) -> anyhow::Result<u64> {
        self.status_mb("VmRSS:")
    }

    fn status_mb(&self, field: &str) -> anyhow::Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.0.id()))?;
        let kilobytes = status.split_once(field).and_then(|(_, rest)| rest.split_whitespace().next());
        Ok(kilobytes.with_context(|| format!("no {field}"))?.parse::<u64>()? / 1024)
    }

    /// Of the server with its scripts, and of those of PostgreSQL's processes that are alive.
    pub(crate) fn cpu_time(&self) -> anyhow::Result<[Duration; 2]> {
        let (mut processes, mut times) = (vec![(self.child.0.id().to_string(), 0)], [Duration::ZERO; 2]);
        while let Some((id, side)) = processes.pop() {
            for task in fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten() {
                let schedule = fs::read_to_string(task.path().join("schedstat")).unwrap_or_default();
                times[side] += Duration::from_nanos(
                    schedule.split(' ').next().and_then(|on_cpu| on_cpu.parse().ok()).unwrap_or(0),
                );
            }
            let children = String::from_utf8(Command::new("pgrep").args(["-P", &id]).output()?.stdout)?;
            for child in children.lines() {
                let runs_scripts =
                    fs::read(format!("/proc/{child}/cmdline")).is_ok_and(|it| it.starts_with(b"hookstead"));
                processes.push((child.to_owned(), usize::from(!runs_scripts)));
            }
        }
        Ok(times)
    }

    pub(crate) fn cpu_seconds_since(&self, before: [Duration; 2]) -> anyhow::Result<[f64; 2]> {
        let now = self.cpu_time()?;
        Ok([0, 1].map(|side| now[side].saturating_sub(before[side]).as_secs_f64()))
    }
}

/// Is asked to stop when it is dropped.
pub(crate) struct Process(pub(crate) Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = Command::new("kill").arg(self.0.id().to_string()).status();
        let _ = self.0.wait();
    }
}
