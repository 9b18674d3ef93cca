//! What the tests are made of: a real PostgreSQL, the real binary, and receivers on loopback.

mod account;
mod authority;
mod client;
mod issuer;
mod mail;
mod node;
mod pair;
mod people;
mod postgres;
mod receiver;
mod sealed;
mod wire;

use std::time::{Duration, Instant};

pub(crate) use account::{Account, Endpoint, SECRET};
pub(crate) use authority::Authority;
pub(crate) use client::{Client, Reply};
use domain::Clock;
pub(crate) use futures_util::future::join_all;
pub(crate) use issuer::Issuer;
pub(crate) use mail::MailServer;
pub(crate) use nix::sys::signal::Signal;
pub(crate) use node::{Launch, MASTER_KEY, Node, OPERATOR_KEY};
pub(crate) use pair::{Balancer, Pair};
pub(crate) use people::{PASSWORD, sign_in};
pub(crate) use postgres::{CITUS, Db, WORKER_PORTS};
pub(crate) use receiver::{Answer, Gate, Received, Receiver};
pub(crate) use serde_json::{Value, json};
pub(crate) use wire::Wire;

/// Only a test that fails waits this long.
const TIMEOUT: Duration = Duration::from_secs(60);

/// Waits until `look` finds something.
pub(crate) async fn eventually<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look().await {
            return found;
        }
        assert!(started.elapsed() < TIMEOUT, "waited in vain for {what}");
        // Each look costs the node and PostgreSQL some milliseconds, so a long wait looks less often.
        tokio::time::sleep((started.elapsed() / 10).clamp(Duration::from_millis(15), Duration::from_millis(100))).await;
    }
}

pub(crate) async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    eventually(what, async || holds().await.then_some(())).await;
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

/// One node on a database of its own.
pub(crate) struct Relay {
    pub(crate) node: Node,
    pub(crate) db: Db,
}

impl Relay {
    pub(crate) async fn start() -> Self {
        Self::start_with(&[]).await
    }

    pub(crate) async fn start_with(flags: &[&str]) -> Self {
        let db = Db::create().await;
        Self { node: Launch::on(&db.url).flags(flags).start().await, db }
    }

    /// For a test that looks inside one PostgreSQL, at its plans or its statistics.
    pub(crate) async fn undistributed() -> Self {
        let db = Db::empty().await;
        Self { node: Launch::on(&db.url).start().await, db }
    }

    /// The binary's clock cannot be moved, so this node runs in the test's process.
    pub(crate) async fn with_clock(flags: &[&str]) -> (Self, Clock) {
        let (db, clock) = (Db::create().await, Clock::default());
        (Self { node: Launch::on(&db.url).flags(flags).start_in_process(clock.clone()).await, db }, clock)
    }

    pub(crate) async fn second_node(&self) -> Node {
        Launch::on(&self.db.url).start().await
    }

    pub(crate) fn operator(&self) -> Client {
        self.node.operator()
    }

    pub(crate) async fn account(&self) -> Account {
        self.node.account().await
    }

    /// An account on a plan of its own, with these limits.
    pub(crate) async fn account_with(&self, mut limits: Value) -> Account {
        let plan = format!("plan-{}", fastrand::u32(..));
        limits["name"] = json!(plan);
        limits.as_object_mut().unwrap().entry("event_retention").or_insert(json!("90d"));
        self.operator().create("/v1/admin/plans", limits).await;
        Account::create(&self.node, json!({"name": "Acme", "plan": plan})).await
    }
}

#[expect(clippy::disallowed_methods, reason = "a test stands in for the node")]
pub(crate) const SYSTEM: domain::SystemScope = domain::SystemScope::new_unchecked();
