//! What the lanes of one node share.

use std::{sync::Arc, time::Duration};

use bodies::{Bodies, FreshPayloads, LARGE_BYTES, Payload};
use database::{Batcher, Database, Error, OwnConnection, Statement, citus::Copies};
use domain::{AccountId, AccountScope, Clock, Span, SystemScope};
use fairness::FairShare;
use jobs::Wakeups;
use sqlx::PgConnection;
use store::{
    lanes::{
        self, Release,
        rounds::{self, Due, Reading, Round},
        runs,
    },
    outcomes::{self, Outcome},
    payloads::{self, Located, Stored},
    shard_copies,
};
use tenant_config::Installation;
use tokio::{
    sync::Mutex,
    time::{Instant, sleep},
};
use transform::Scripts;
use transports::Transports;
use uuid::Uuid;

/// The memory for the bodies that are being sent. One lane gets at most about a third, and one account a half.
const MEMORY: usize = 128 << 20;
/// An account can always have this much in flight, however many others wait for receivers that hang.
const FLOOR: usize = 512 << 10;
const TIMEOUT: Duration = Duration::from_secs(5);
const LOCK_PAUSE: Duration = Duration::from_millis(100);

/// What the delivery role is made from.
pub struct Parts {
    pub system: SystemScope,
    pub database: Database,
    pub installation: Installation,
    pub client: outbound::Client,
    pub scripts: Scripts,
    pub wakeups: Wakeups,
    pub fresh: FreshPayloads,
    /// The length of the node's lease, which is how long its lanes stay unclaimed if it dies.
    pub lease: Span,
}

pub(crate) struct Node {
    pub(crate) parts: Parts,
    pub(crate) memory: FairShare,
    pub(crate) transports: Transports,
    pub(crate) rounds: Batcher<ReadRounds>,
    pub(crate) outcomes: Batcher<RecordOutcomes>,
    pub(crate) releases: Batcher<ReleaseLanes>,
    small_payloads: Batcher<LoadPayloads>,
    large_payloads: Batcher<LoadPayloads>,
    reader: Mutex<OwnConnection>,
    writer: Mutex<OwnConnection>,
}

impl Node {
    pub(crate) fn start(parts: Parts) -> Self {
        let (database, Installation { clock, bodies, .. }) = (&parts.database, &parts.installation);
        Self {
            memory: FairShare::new(MEMORY, FLOOR),
            transports: Transports::new(parts.client.clone(), clock.clone()),
            rounds: Batcher::start(database, ReadRounds(clock.clone())),
            outcomes: Batcher::start(database, RecordOutcomes(clock.clone(), bodies.clone())),
            releases: Batcher::start(database, ReleaseLanes),
            small_payloads: Batcher::start(database, LoadPayloads(bodies.clone())),
            large_payloads: Batcher::start_on_own_thread(database, LoadPayloads(bodies.clone())),
            reader: Mutex::new(OwnConnection::new(database)),
            writer: Mutex::new(OwnConnection::shared(database)),
            parts,
        }
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.parts.installation.clock
    }

    /// `None` if the event is erased or damaged. The archive is read here, so that it holds up no other lane's loads.
    pub(crate) async fn payload(&self, scope: AccountScope, due: &Due) -> database::Result<Option<Arc<Payload>>> {
        if let Some(payload) = self.parts.fresh.take((scope, due.event_id)) {
            return Ok(Some(payload));
        }
        let loader = if due.body_bytes as usize > LARGE_BYTES { &self.large_payloads } else { &self.small_payloads };
        let (bodies, locate) = (&self.parts.installation.bodies, || loader.submit((scope, due.clone())));
        let mut located = locate().await?.fetch(bodies).await?;
        while let Located::Archived(missing) = &located {
            located = locate().await?.fetch_after(missing, bodies).await?;
        }
        Ok(located.at_hand().and_then(Stored::whole).map(Arc::new))
    }

    /// Runs a read of configuration, which is too rare to batch. All lanes share one connection for these, apart from
    /// the one for writes, so that no write can hold them up.
    pub(crate) async fn read<T, E: Into<Error>>(
        &self,
        work: impl AsyncFnOnce(&mut PgConnection) -> Result<T, E>,
    ) -> database::Result<T> {
        self.reader.lock().await.run(TIMEOUT, work).await
    }

    /// Runs a change that is too rare to batch, on one connection that all lanes share.
    pub(crate) async fn write<T, E: Into<Error>>(
        &self,
        work: impl AsyncFnOnce(&mut PgConnection) -> Result<T, E>,
    ) -> database::Result<T> {
        self.writer.lock().await.run(TIMEOUT, work).await
    }
}

/// Repeats work that met a lock, and leaves the connection to other lanes in between.
pub(crate) async fn despite_locks<T, F: Future<Output = database::Result<T>>>(
    work: impl Fn() -> F,
) -> database::Result<T> {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        match work().await {
            Err(Error::Locked(_)) if Instant::now() < deadline => sleep(LOCK_PAUSE).await,
            result => return result,
        }
    }
}

pub(crate) struct ReadRounds(Clock);

impl Statement for ReadRounds {
    /// A round, and the order keys whose runs are to be read with it.
    type Item = (Round, Vec<Uuid>);
    type Answer = (Option<Reading>, Vec<Vec<Due>>);

    const PURPOSE: &str = "read the queue";
    const MAX_ITEMS: usize = 128;
    const TIMEOUT: Duration = TIMEOUT;

    fn gap_after(_: &[&Self::Item]) -> Duration {
        Duration::from_millis(6)
    }

    fn account((round, _): &Self::Item) -> Option<AccountId> {
        Some(round.lease.scope.account_id())
    }

    fn fits_shard(_: &Self::Item) -> bool {
        true
    }

    async fn copy(db: &mut PgConnection, items: &[&Self::Item]) -> database::Result<Copies> {
        let (scopes, leases): (Vec<_>, Vec<_>) =
            items.iter().map(|(round, _)| (round.lease.scope, round.lease)).unzip();
        Ok(shard_copies::copy(db, &scopes, &leases).await?)
    }

    async fn run(&self, db: &mut PgConnection, items: &[&Self::Item]) -> database::Result<Vec<Self::Answer>> {
        let readings =
            rounds::read(db, &items.iter().map(|(round, _)| round).collect::<Vec<_>>(), self.0.now()).await?;
        let keys: Vec<_> = items.iter().flat_map(|(round, keys)| keys.iter().map(|&key| (round.lease, key))).collect();
        let mut runs = runs::read(db, &keys).await?.into_iter();
        Ok(readings
            .into_iter()
            .zip(items)
            .map(|(it, (_, keys))| (it, runs.by_ref().take(keys.len()).collect()))
            .collect())
    }
}

pub(crate) struct RecordOutcomes(Clock, Bodies);

impl Statement for RecordOutcomes {
    type Item = Outcome;
    type Answer = ();

    const PURPOSE: &str = "record attempts";
    const MAX_ITEMS: usize = 1024;
    const TIMEOUT: Duration = TIMEOUT;

    /// The gap is shorter for ordered deliveries, because the next one of an order key waits for this commit.
    fn gap_after(batch: &[&Outcome]) -> Duration {
        Duration::from_millis(if batch.iter().any(|it| it.delivery.order_key.is_some()) { 10 } else { 50 })
    }

    fn account(outcome: &Outcome) -> Option<AccountId> {
        Some(outcome.lease.scope.account_id())
    }

    fn fits_shard(outcome: &Outcome) -> bool {
        !outcome.raises_alert()
    }

    const COPY_LOCKS: bool = true;

    async fn copy(db: &mut PgConnection, batch: &[&Outcome]) -> database::Result<Copies> {
        Ok(shard_copies::copy_and_hold(db, &batch.iter().map(|outcome| outcome.lease).collect::<Vec<_>>()).await?)
    }

    async fn run(&self, db: &mut PgConnection, batch: &[&Outcome]) -> database::Result<Vec<()>> {
        outcomes::record(db, &self.1, batch, self.0.now()).await.map(|()| vec![(); batch.len()])
    }
}

pub(crate) struct ReleaseLanes;

impl Statement for ReleaseLanes {
    type Item = Release;
    type Answer = ();

    const PURPOSE: &str = "release lanes";
    const MAX_ITEMS: usize = 256;
    const TIMEOUT: Duration = TIMEOUT;

    fn account(release: &Release) -> Option<AccountId> {
        Some(release.lease.scope.account_id())
    }

    async fn run(&self, db: &mut PgConnection, releases: &[&Release]) -> database::Result<Vec<()>> {
        Ok(lanes::release(db, releases).await.map(|()| vec![(); releases.len()])?)
    }
}

struct LoadPayloads(Bodies);

impl Statement for LoadPayloads {
    type Item = (AccountScope, Due);
    type Answer = Located;

    const PURPOSE: &str = "load events";
    const MAX_ITEMS: usize = 256;
    const TIMEOUT: Duration = TIMEOUT;

    fn bytes((_, due): &Self::Item) -> usize {
        due.body_bytes as usize
    }

    fn account((scope, _): &Self::Item) -> Option<AccountId> {
        Some(scope.account_id())
    }

    fn fits_shard(item: &Self::Item) -> bool {
        Self::bytes(item) <= LARGE_BYTES
    }

    async fn run(&self, db: &mut PgConnection, items: &[&Self::Item]) -> database::Result<Vec<Located>> {
        payloads::locate(db, &self.0, &items.iter().map(|(scope, due)| (*scope, due.event_id)).collect::<Vec<_>>())
            .await
    }
}
