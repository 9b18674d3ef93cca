//! A node's own connections to the shards. They are only ever a short cut: whatever fails on one can be sent through the
//! coordinator.

use std::{
    collections::{HashMap, hash_map::Entry},
    iter,
    sync::Arc,
    time::Duration,
};

use domain::AccountId;
use sqlx::{PgConnection, PgPool, postgres::PgConnectOptions};
use tokio::{
    runtime::Handle,
    sync::{Mutex, OwnedMutexGuard},
    time::{Instant, timeout},
};
use uuid::Uuid;

use super::{
    Layout,
    shard_connection::{Placement, ShardConnection},
};
use crate::{DatabaseUrl, Error, Result};

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
/// After a lock or an outage, so that not every batch waits for it.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(30);

pub(crate) struct Shards {
    url: DatabaseUrl,
    schema: Option<String>,
    layout: Layout,
    /// A connection dies with the runtime that opened it, and this one outlives the HTTP threads.
    runtime: Handle,
    workers: parking_lot::Mutex<HashMap<(String, i32), PgConnectOptions>>,
    /// A shard has two, so that storing events seldom waits for a long statement. Only its present placement is kept.
    slots: parking_lot::Mutex<HashMap<i64, (Placement, Slots)>>,
}

type Slots = [Arc<Mutex<Slot>>; 2];

#[derive(Default)]
struct Slot {
    connection: Option<ShardConnection>,
    /// The next try to connect. It lies in the future while one is under way.
    not_before: Option<Instant>,
}

impl Shards {
    pub(crate) fn new(url: DatabaseUrl, schema: Option<String>, layout: Layout) -> Self {
        Self { url, schema, layout, runtime: Handle::current(), workers: Default::default(), slots: Default::default() }
    }

    /// The coordinator is asked each time, so that a worker's failover takes effect at once.
    pub(crate) async fn locate(
        &self,
        coordinator: &mut PgConnection,
        accounts: &[Uuid],
    ) -> sqlx::Result<HashMap<AccountId, Placement>> {
        // The shard is found in a subquery. In the join's condition it would be found again for each placement of each table.
        let placements = "
            SELECT accounts, shardid, nodename, nodeport FROM (
                SELECT get_shard_id_for_distribution_column($1::regclass, account) AS shardid, array_agg(account) AS accounts
                FROM unnest($2::uuid[]) AS account GROUP BY 1
            ) AS wanted JOIN pg_dist_placement USING (shardid) JOIN pg_dist_node USING (groupid)
            WHERE shardstate = 1 AND noderole = 'primary' AND metadatasynced
        ";
        let rows = sqlx::query_as(placements).bind(self.layout.tables.first()).bind(accounts);
        let rows: Vec<(Vec<Uuid>, _, _, _)> = rows.fetch_all(coordinator).await?;
        let of_accounts = rows.into_iter().flat_map(|(accounts, shard, host, port)| {
            accounts.into_iter().map(AccountId::from).zip(iter::repeat(Placement { shard, host, port }))
        });
        Ok(of_accounts.collect())
    }

    /// Runs `work` in a transaction on the shard. It fails at once if no connection is open, and opens one for the next time.
    pub(crate) async fn run<T>(
        self: &Arc<Self>,
        coordinator: &PgPool,
        (placement, copy): (&Placement, &str),
        limit: Duration,
        work: impl AsyncFnOnce(&mut PgConnection) -> Result<T>,
    ) -> Result<T> {
        let deadline = Instant::now() + limit;
        let mut slot = timeout(limit, self.slot(placement)).await.map_err(|_| Error::TimedOut)?;
        let Some(mut connection) = slot.connection.take() else {
            if slot.not_before.is_none_or(|time| time <= Instant::now()) {
                slot.not_before = Some(Instant::now() + PAUSE_AFTER_REFUSAL);
                let slot = OwnedMutexGuard::mutex(&slot).clone();
                self.runtime.spawn(self.clone().connect(coordinator.clone(), placement.clone(), slot));
            }
            return Err(Error::Unavailable("no connection to the shard is open".into()));
        };
        let whole = async {
            let mut tx = connection.begin(copy).await.map_err(|error| Error::Unavailable(error.into()))?;
            let result = work(&mut tx).await;
            if result.is_ok() {
                tx.commit().await?
            } else {
                tx.rollback().await?
            }
            result
        };
        let result = tokio::time::timeout_at(deadline, whole).await.unwrap_or(Err(Error::TimedOut));
        match &result {
            Err(error) if error.is_transient() => slot.not_before = Some(Instant::now() + PAUSE_AFTER_FAILURE),
            _ => slot.connection = Some(connection),
        }
        result.inspect_err(|error| tracing::debug!(%error, shard = placement.shard, "a statement failed on its shard"))
    }

    async fn slot(&self, placement: &Placement) -> OwnedMutexGuard<Slot> {
        let [first, second] = {
            let mut slots = self.slots.lock();
            let unopened = || (placement.clone(), Default::default());
            let known = slots.entry(placement.shard).or_insert_with(unopened);
            if known.0 != *placement {
                *known = unopened();
            }
            known.1.clone()
        };
        tokio::select! {
            biased;
            slot = first.lock_owned() => slot,
            slot = second.lock_owned() => slot,
        }
    }

    async fn connect(self: Arc<Self>, coordinator: PgPool, placement: Placement, slot: Arc<Mutex<Slot>>) {
        let open = async {
            ShardConnection::open(
                &coordinator,
                (self.schema.as_deref(), self.layout),
                &placement,
                self.options_for(&placement)?,
            )
            .await
        };
        match timeout(CONNECT_LIMIT, open).await.unwrap_or(Err(Error::TimedOut)) {
            Ok(connection) => *slot.lock().await = Slot { connection: Some(connection), not_before: None },
            Err(error) => {
                let Placement { shard, host, port } = placement;
                tracing::warn!(%error, shard, host, port, "could not connect to a worker, so its events take the slower way");
            }
        }
    }

    /// These are kept, since each may have a tunnel that listens for as long as the node runs.
    fn options_for(&self, Placement { host, port, .. }: &Placement) -> Result<PgConnectOptions> {
        match self.workers.lock().entry((host.clone(), *port)) {
            Entry::Occupied(known) => Ok(known.get().clone()),
            Entry::Vacant(place) => {
                let url = self.url.on_server(host, *port as u16).map_err(|error| Error::Other(error.into()))?;
                Ok(place.insert(url.connect_options().map_err(sqlx::Error::from)?).clone())
            }
        }
    }
}
