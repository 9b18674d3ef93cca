//! A server, a sink, and a load that goes from one to the other.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::{
    figures::per_second,
    load::Load,
    server::{Account, OPERATOR, Server},
    sink::Sink,
};

pub(crate) const LENGTH: Duration = Duration::from_secs(10);
pub(crate) const CONNECTIONS: u32 = 64;
pub(crate) const SWEEP_AT_ONCE: &[&str] = &["--retention-interval=1s", "--retention-grace=0s"];

pub(crate) struct Rig {
    pub(crate) server: Server,
    pub(crate) sink: Sink,
    /// The first of those that share the load.
    pub(crate) account: Account,
    pub(crate) load: Load,
    /// Whether the events go to a broker, and not to the sink.
    has_broker: bool,
}

impl Rig {
    pub(crate) async fn plain(body_bytes: usize) -> Result<Self> {
        Self::new(body_bytes, 1, json!({}), &[]).await
    }

    pub(crate) async fn new(body_bytes: usize, accounts: usize, plan: Value, flags: &[&str]) -> Result<Self> {
        Self::around(Server::start(flags).await?, body_bytes, accounts, plan).await
    }

    pub(crate) async fn around(
        mut server: Server,
        body_bytes: usize,
        accounts: usize,
        mut plan: Value,
    ) -> Result<Self> {
        let (sink, name) = (Sink::start(true)?, format!("bench-{accounts}"));
        plan["name"] = json!(name);
        plan["event_retention"] = plan.get("event_retention").cloned().unwrap_or(json!("90d"));
        server.call(OPERATOR, "POST", "/v1/admin/plans", plan).await?;
        let account = server.account(&name, json!({"url": sink.url})).await?;
        let mut paths = vec![account.in_path.clone()];
        for _ in 1..accounts {
            paths.push(server.account(&name, json!({"url": sink.url})).await?.in_path);
        }
        Ok(Self { load: Load::new(&server.address, paths, body_bytes)?, server, sink, account, has_broker: false })
    }

    pub(crate) async fn to_broker(body_bytes: usize, destination: Value) -> Result<Self> {
        let mut rig = Self::plain(body_bytes).await?;
        rig.account = rig.server.account("business", destination).await?;
        Ok(Self { load: rig.load.for_path(&rig.account.in_path), has_broker: true, ..rig })
    }

    /// Posts as fast as replies come, and says how many events were both acknowledged and received.
    pub(crate) async fn saturate(&self, length: Duration) -> Result<usize> {
        let (before, started) = (self.sink.tally().count, Instant::now());
        let confirmed_before = if self.has_broker { self.server.delivered().await? } else { 0 };
        let count = self.load.run(CONNECTIONS, None, length).await?.len() * self.load.events_in_a_request();
        if !self.has_broker {
            self.sink.gets(before + count).await?;
        }
        while self.has_broker && self.server.delivered().await? < confirmed_before + count {
            ensure!(started.elapsed() < length + Duration::from_secs(60), "the broker does not take the events");
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        Ok(count)
    }

    pub(crate) async fn speed(&self, length: Duration) -> Result<f64> {
        let started = Instant::now();
        Ok(per_second(self.saturate(length).await?, started))
    }

    pub(crate) async fn restart(self, flags: &[&str]) -> Result<Self> {
        let server = self.server.restart(flags).await?;
        Ok(Self { load: self.load.to(&server.address), server, ..self })
    }

    pub(crate) async fn pause(&mut self, is_paused: bool) -> Result<()> {
        self.change(json!({"paused": is_paused})).await
    }

    pub(crate) async fn change(&mut self, fields: Value) -> Result<()> {
        let path = format!("/v1/destinations/{}", self.account.destination);
        self.server.call(&self.account.key, "PATCH", &path, fields).await.map(drop)
    }
}
