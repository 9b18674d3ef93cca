//! Admits what the spool holds.
//!
//! A pass reads the segments in order, and admits each one's requests an account at a time. An account that fails, as
//! when its rows are locked, is left out for the rest of the pass, and the next pass goes back for it. So its requests
//! keep their order, and hold up no other account's.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    convert::Infallible,
    sync::Arc,
    time::Duration,
};

use admission::{MissingKey, Outcomes, RequestVerifier, admit_acknowledged};
use database::{Database, Error, OwnConnection, ReadinessCheck, Result, SealError};
use domain::{AccountId, time_of};
use telemetry::metrics;
use tokio::{
    task::spawn_blocking,
    time::{sleep, timeout},
};

use crate::{
    Spool,
    log::{Batch, Log, Position},
    record::Record,
    tally::Tally,
};

const POLL: Duration = Duration::from_millis(250);
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// For one account's part of a segment, which can be thousands of requests with many deliveries each.
const ADMISSION_LIMIT: Duration = Duration::from_secs(120);

/// After this many failures in a row, an account's requests no longer wait for their provider's key.
const MOST_FAILURES: u32 = 25;

pub struct Drainer {
    spool: Arc<Spool>,
    verifier: RequestVerifier,
    connection: OwnConnection,
    progress: Progress,
    failures: HashMap<AccountId, u32>,
    pub outcomes: Outcomes,
}

/// Up to where each account's requests have been admitted.
struct Progress {
    of_most: Position,
    of_others: HashMap<AccountId, Position>,
}

impl Progress {
    fn of(&self, account: AccountId) -> Position {
        self.of_others.get(&account).copied().unwrap_or(self.of_most)
    }

    fn of_all(&self) -> Position {
        self.of_others.values().copied().fold(self.of_most, Position::min)
    }

    fn reach(&mut self, end: Position, failed: &HashSet<AccountId>) {
        self.of_most = self.of_most.max(end);
        self.of_others.retain(|account, position| {
            if !failed.contains(account) {
                *position = end.max(*position);
            }
            *position != self.of_most
        });
    }
}

impl Drainer {
    pub fn new(spool: Arc<Spool>, database: &Database, verifier: RequestVerifier) -> Self {
        let progress = Progress { of_most: *spool.cursor.lock(), of_others: HashMap::new() };
        Self {
            spool,
            verifier,
            connection: OwnConnection::shared(database),
            progress,
            failures: HashMap::new(),
            outcomes: Outcomes::default(),
        }
    }

    /// Watches the database for ever, and drains whenever that takes writes.
    pub async fn run(mut self, database: Database) {
        let (readiness, spool) = (ReadinessCheck::start(&database), self.spool.clone());
        let becomes = async |is_ready: bool| {
            while readiness.is_ready().await != is_ready {
                sleep(POLL).await;
            }
            spool.set_database_away(!is_ready);
        };
        spool.set_database_away(false);
        loop {
            tokio::select! { () = becomes(false) => {}, never = self.keep_draining() => match never {} }
            becomes(true).await;
        }
    }

    async fn keep_draining(&mut self) -> Infallible {
        loop {
            match self.pass().await {
                Ok(()) => drop(timeout(RETRY_PAUSE, self.spool.written.notified()).await),
                Err(error) => {
                    tracing::warn!(%error, "could not admit all that is spooled; trying again");
                    sleep(RETRY_PAUSE).await;
                }
            }
        }
    }

    /// Drains the spool, and gives up on an account that keeps failing.
    pub async fn finish(&mut self) -> Result<()> {
        for _ in 0..MOST_FAILURES {
            match self.pass().await {
                Err(error) if error.is_transient() => sleep(RETRY_PAUSE).await,
                result => return result,
            }
        }
        self.pass().await
    }

    /// Admits all that it can, and returns the last error if any account failed. It may be dropped at any point.
    async fn pass(&mut self) -> Result<()> {
        let (mut from, mut failed, mut result) = (self.progress.of_all(), HashSet::new(), Ok(()));
        // With an account left out, a pass that followed new requests for ever would never go back for it.
        let end = self.spool.log.end();
        while let Some(start) = self.spool.log.next_from(from).filter(|start| failed.is_empty() || *start < end) {
            let batch = self.on_disk(move |log| log.read(start)).await?;
            let records = batch.payloads.iter().filter_map(|(_, payload)| Record::from_payload(payload));
            let accounts: HashSet<_> = records.map(|record| record.label.account).collect();
            from = batch.end;
            for (account, records) in self.due_in(batch, &failed) {
                let admitted = self.admit(account, &records).await;
                self.progress.of_others.insert(account, if admitted.is_ok() { from } else { records[0].0 });
                failed.extend(admitted.is_err().then_some(account));
                result = admitted.and(result);
            }
            self.progress.reach(from, &failed);
            self.release().await;
            // The cursor stays behind a failing account, and what the others have drained must not fill the disk.
            if !failed.is_empty() && accounts.is_disjoint(&failed) {
                self.on_disk(move |log| log.discard(start..from)).await?;
            }
        }
        self.forget_damaged();
        result
    }

    fn due_in(&self, batch: Batch, failed: &HashSet<AccountId>) -> BTreeMap<AccountId, Vec<(Position, Record)>> {
        batch.damage.into_iter().for_each(|at| self.spool.log.note_damage(at));
        let mut due = BTreeMap::<_, Vec<_>>::new();
        for (at, record) in
            batch.payloads.iter().filter_map(|(at, payload)| Some((*at, Record::from_payload(payload)?)))
        {
            let account = record.label.account;
            if at >= self.progress.of(account) && !failed.contains(&account) {
                if due.is_empty() && failed.is_empty() {
                    self.spool.tally.lock().oldest_at = Some(time_of(record.label.event.uuid()));
                }
                due.entry(account).or_default().push((at, record));
            }
        }
        due
    }

    async fn admit(&mut self, account: AccountId, records: &[(Position, Record)]) -> Result<()> {
        let (spool, verifier, mut requests) = (&self.spool, &self.verifier, Vec::new());
        for (at, record) in records {
            match record.open(&spool.installation.sealer) {
                Err(SealError::Damaged) => spool.log.note_damage(*at),
                request => requests.push(request?),
            }
        }
        let tenant = spool.installation.tenant(spool.system.scope_of(account));
        let failures = self.failures.entry(account).or_default();
        let missing_key = if *failures < MOST_FAILURES { MissingKey::Fail } else { MissingKey::Reject };
        *failures += 1;
        let admit = async |db: &mut _| admit_acknowledged(db, tenant, verifier, missing_key, &requests).await;
        let outcomes @ Outcomes { admitted, rejected, dropped } = self.connection.run(ADMISSION_LIMIT, admit).await?;
        self.failures.remove(&account);
        if rejected + dropped > 0 {
            tracing::warn!(%account, rejected, dropped, "spooled requests no longer verify, or have no endpoint");
        }
        for (outcome, count) in [("admitted", admitted), ("rejected", rejected), ("dropped", dropped)] {
            metrics::spool_drained(outcome, count);
        }
        self.outcomes = self.outcomes + outcomes;
        let mut tally = spool.tally.lock();
        records.iter().for_each(|(_, record)| tally.remove(record.label));
        spool.admitted.notify_waiters();
        Ok(())
    }

    async fn release(&self) {
        let cursor = self.progress.of_all();
        if std::mem::replace(&mut *self.spool.cursor.lock(), cursor) != cursor
            && let Err(error) = self.on_disk(move |log| log.release(cursor)).await
        {
            // The disk may be full, and draining is what makes room.
            tracing::warn!(%error, "could not note how far the spool has been drained");
        }
    }

    /// A request that was damaged after it was counted is never admitted, and would keep its endpoint in the spool.
    fn forget_damaged(&self) {
        let mut tally = self.spool.tally.lock();
        if tally.unwritten_bytes == 0 && self.spool.log.next_from(self.progress.of_all()).is_none() {
            *tally = Tally::default();
        }
    }

    async fn on_disk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Log) -> std::io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let log = self.spool.log.clone();
        spawn_blocking(move || work(&log)).await?.map_err(|error| Error::Other(error.into()))
    }
}
