//! Keeps this node's lease, and claims the lanes that have work.
//!
//! The database judges the lease by its own clock. The node keeps a monotonic deadline that falls earlier, and when
//! that passes unrenewed it drops every lane, with its requests, and starts again under a new lease.

use std::{collections::HashMap, sync::Arc, time::Duration};

use database::Link;
use domain::{DestinationId, Span};
use store::{
    lanes,
    leases::{self, LeaseId},
};
use tokio::{
    sync::Notify,
    task::{self, JoinSet},
    time::{Instant, sleep, timeout, timeout_at},
};
use tokio_util::sync::CancellationToken;

use crate::{
    lane::Lane,
    memory::Memory,
    node::{Node, Parts},
};

const POLL: Duration = Duration::from_millis(250);
/// After a hint about a lane that turned out to be held elsewhere, since its traffic will bring many more.
const MISS_PAUSE: Duration = Duration::from_millis(20);
const LANES_PER_CLAIM: usize = 100;
const MOST_LANES: usize = 20_000;
/// Long enough for another node to poll.
const ABSTENTION: Duration = Duration::from_secs(1);
const STATEMENT_LIMIT: Duration = Duration::from_secs(2);
/// For the requests in flight at a stop. With what follows it, a stop takes under 10 s.
const DRAIN_LIMIT: Duration = Duration::from_secs(7);
const GIVE_UP_LIMIT: Duration = Duration::from_millis(500);

/// Delivers until `stop` is cancelled, then finishes what is in flight and hands the lanes back.
pub async fn run(parts: Parts, stop: CancellationToken) {
    let node = Arc::new(Node::start(parts));
    let mut link = node.parts.database.link();
    while let Some(mut holder) = stop.run_until_cancelled(Holder::new(&node, &mut link, &stop)).await {
        match holder.serve(&mut link).await {
            Ok(()) => {
                let lease = holder.lease;
                holder.tasks.shutdown().await;
                let _ =
                    timeout(GIVE_UP_LIMIT, link.run(GIVE_UP_LIMIT, async |db| leases::give_up(db, lease).await)).await;
            }
            Err(LeaseLost) => tracing::warn!(lanes = holder.running.len(), "the lease lapsed; dropping the lanes"),
        }
    }
}

struct LeaseLost;

struct Running {
    destination_id: DestinationId,
    since: Instant,
    please_yield: Arc<Notify>,
}

struct Holder {
    node: Arc<Node>,
    stop: CancellationToken,
    lease: LeaseId,
    /// When the last renewal was asked for, which is no later than when the database made it.
    renewed_at: Instant,
    tasks: JoinSet<bool>,
    running: HashMap<task::Id, Running>,
    /// Lanes that were handed back for another node, and until when they are left to it.
    abstaining: HashMap<DestinationId, Instant>,
}

impl Holder {
    async fn new(node: &Arc<Node>, link: &mut Link, stop: &CancellationToken) -> Self {
        loop {
            let (renewed_at, length) = (Instant::now(), node.parts.lease);
            if let Ok(lease) = link.run(STATEMENT_LIMIT, async |db| leases::take(db, length).await).await {
                let (tasks, running, abstaining) = Default::default();
                return Self { node: node.clone(), stop: stop.clone(), lease, renewed_at, tasks, running, abstaining };
            }
            sleep(POLL).await;
        }
    }

    fn renewal_period(&self) -> Duration {
        self.node.parts.lease.as_duration() / 5
    }

    fn deadline(&self) -> Instant {
        self.renewed_at + self.node.parts.lease.as_duration() * 9 / 10
    }

    async fn serve(&mut self, link: &mut Link) -> Result<(), LeaseLost> {
        let (node, stop) = (self.node.clone(), self.stop.clone());
        let mut hinted = false;
        while let Some(claimed) = stop.run_until_cancelled(self.turn(link)).await {
            match claimed? {
                LANES_PER_CLAIM => continue,
                0 if hinted => sleep(MISS_PAUSE).await,
                _ => {}
            }
            let pause = (Instant::now() + POLL.min(self.renewal_period())).min(self.deadline());
            hinted = timeout_at(pause, node.parts.wakeups.unheld_lane()).await.is_ok();
        }
        let _ = timeout(DRAIN_LIMIT, self.drain(link)).await;
        Ok(())
    }

    /// Says how many lanes it claimed.
    async fn turn(&mut self, link: &mut Link) -> Result<usize, LeaseLost> {
        self.node.parts.fresh.expire();
        self.reap();
        self.renew_if_due(link).await?;
        let deadline = self.deadline();
        let claimed = timeout_at(deadline, self.claim(link)).await.map_err(|_| LeaseLost)?;
        Ok(claimed.inspect_err(|error| tracing::debug!(%error, "could not claim lanes")).unwrap_or(0))
    }

    async fn drain(&mut self, link: &mut Link) -> Result<(), LeaseLost> {
        while !self.tasks.is_empty() {
            let look_again = (Instant::now() + POLL).min(self.deadline());
            let _ = timeout_at(look_again, self.tasks.join_next()).await;
            self.renew_if_due(link).await?;
        }
        Ok(())
    }

    fn reap(&mut self) {
        let now = Instant::now();
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            let (task, has_yielded) = ended.unwrap_or_else(|panic| (panic.id(), false));
            if let Some(lane) = self.running.remove(&task).filter(|_| has_yielded) {
                self.abstaining.insert(lane.destination_id, now + ABSTENTION);
            }
        }
        self.abstaining.retain(|_, until| *until > now);
    }

    async fn renew_if_due(&mut self, link: &mut Link) -> Result<(), LeaseLost> {
        let (asked_at, period) = (Instant::now(), self.renewal_period());
        if asked_at >= self.deadline() {
            return Err(LeaseLost);
        }
        if asked_at >= self.renewed_at + period {
            let (lease, length, busy_for) = (self.lease, self.node.parts.lease, Span::from(period));
            let renewal = link.run(STATEMENT_LIMIT, async |db| leases::renew(db, lease, length, busy_for).await);
            match timeout_at(self.deadline(), renewal).await.map_err(|_| LeaseLost)? {
                Ok(Some(fair_share)) => {
                    self.renewed_at = asked_at;
                    self.shed(fair_share, asked_at - period);
                }
                Ok(None) => return Err(LeaseLost),
                Err(error) => tracing::debug!(%error, "could not renew the lease"),
            }
        }
        Ok(())
    }

    /// Hands back the lanes past its share of those that have been busy for a while. Short work is not worth moving.
    fn shed(&self, fair_share: usize, busy_since: Instant) {
        let busy = self.running.values().filter(|lane| lane.since < busy_since);
        busy.skip(fair_share.max(1)).for_each(|lane| lane.please_yield.notify_one());
    }

    async fn claim(&mut self, link: &mut Link) -> sqlx::Result<usize> {
        let running = self.running.values().map(|lane| lane.destination_id);
        let except: Vec<_> = running.chain(self.abstaining.keys().copied()).collect();
        let (lease, now) = (self.lease, self.node.clock().now());
        let limit = LANES_PER_CLAIM.min(MOST_LANES - self.running.len());
        let tenures = link.run(STATEMENT_LIMIT, async |db| lanes::claim(db, lease, &except, limit, now).await).await?;
        let claimed = tenures.len();
        for (tenure, memory) in tenures {
            let please_yield = Arc::new(Notify::new());
            let task = self
                .tasks
                .spawn(
                    Lane::new(self.node.clone(), tenure, Memory::from_column(memory))
                        .run(self.stop.child_token(), please_yield.clone()),
                )
                .id();
            self.running
                .insert(task, Running { destination_id: tenure.destination_id, since: Instant::now(), please_yield });
        }
        Ok(claimed)
    }
}
