use std::{
    ops::Deref,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use domain::Clock;

use super::{Account, Client, Launch, Node, Relay, Value};

/// Sends what is meant for either node to each in turn, as a load balancer would.
#[derive(Clone)]
pub(crate) struct Balancer(Arc<([String; 2], AtomicUsize)>);

impl Balancer {
    pub(crate) fn route(&self, url: &str) -> String {
        let (nodes, requests) = &*self.0;
        let is_whole = |rest: &&str| rest.is_empty() || rest.starts_with('/');
        let rest = nodes.iter().find_map(|node| url.strip_prefix(node).filter(is_whole)).expect("a URL of a node");
        format!("{}{rest}", nodes[requests.fetch_add(1, Relaxed) % 2])
    }
}

/// Two nodes on a database of their own. The requests and commands of its clients, accounts and endpoints alternate
/// between them, and either may hold any lane.
pub(crate) struct Pair {
    relay: Relay,
    pub(crate) other: Node,
}

impl Deref for Pair {
    type Target = Relay;

    fn deref(&self) -> &Relay {
        &self.relay
    }
}

impl Pair {
    pub(crate) async fn start() -> Self {
        Self::launching(Launch::on).await
    }

    /// `launch` is given the database's URL.
    pub(crate) async fn launching(launch: impl Fn(&str) -> Launch) -> Self {
        let db = super::Db::create().await;
        let (node, other) = tokio::join!(launch(&db.url).start(), launch(&db.url).start());
        Self { relay: Relay { node, db }, other }
    }

    pub(crate) async fn with_clock(flags: &[&str]) -> (Self, Clock) {
        let (relay, clock) = Relay::with_clock(flags).await;
        let other = Launch::on(&relay.db.url).flags(flags).start_in_process(clock.clone()).await;
        (Self { relay, other }, clock)
    }

    pub(crate) fn nodes(&self) -> [&Node; 2] {
        [&self.node, &self.other]
    }

    fn balancer(&self) -> Option<Balancer> {
        Some(Balancer(Arc::new((self.nodes().map(|node| node.url.clone()), AtomicUsize::new(0)))))
    }

    pub(crate) fn visitor(&self) -> Client {
        self.node.visitor().behind(self.balancer())
    }

    pub(crate) fn operator(&self) -> Client {
        self.relay.operator().behind(self.balancer())
    }

    pub(crate) async fn account(&self) -> Account {
        self.relay.account().await.behind(self.balancer())
    }

    pub(crate) async fn account_with(&self, limits: Value) -> Account {
        self.relay.account_with(limits).await.behind(self.balancer())
    }
}
