use std::{
    collections::{HashMap, HashSet, VecDeque},
    panic::AssertUnwindSafe,
    sync::Arc,
    time::Duration,
};

use domain::AccountId;
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::{
    sync::{
        mpsc::{self, UnboundedReceiver, UnboundedSender},
        oneshot,
    },
    time::{Instant, sleep},
};

use super::Statement;
use crate::{Database, Error, OwnConnection, Result};

const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// A batch closes once it holds this much.
const MAX_BYTES: usize = 1 << 20;
const LONGEST_REST: Duration = Duration::from_millis(500);

pub(super) struct Waiter<S: Statement> {
    pub(super) item: S::Item,
    pub(super) reply: oneshot::Sender<Result<S::Answer>>,
}

pub(super) type Batch<S> = Vec<Waiter<S>>;

/// One for each worker.
pub(super) struct Queues<S: Statement>(pub(super) Vec<UnboundedSender<Waiter<S>>>);

impl<S: Statement> Queues<S> {
    pub(super) fn send(&self, waiter: Waiter<S>) {
        let worker = S::account(&waiter.item).map_or(0, |account| account.uuid().as_u128() as usize % self.0.len());
        // With no worker left the waiter is dropped here, which its future reports.
        let _ = self.0[worker].send(waiter);
    }
}

/// Serves the queue until it is closed.
pub(super) async fn run<S: Statement>(
    database: Database,
    statement: Arc<S>,
    mut waiting: UnboundedReceiver<Waiter<S>>,
) {
    let (blocked, (hand_over, mut handed_over)) = (Mutex::default(), mpsc::unbounded_channel());
    let worker = || Worker {
        statement: &*statement,
        connection: OwnConnection::shared(&database),
        is_distributed: database.is_distributed(),
        database_is_away: false,
        blocked: &blocked,
    };
    let (mut first, mut second) = (worker(), worker());
    // A panic outside the statement fails the batch in hand, and the queue goes on.
    let serve = async move {
        while AssertUnwindSafe(first.serve(&mut waiting, &hand_over)).catch_unwind().await.is_err() {
            tracing::error!("the worker that is to {} panicked; starting it again", S::PURPOSE);
        }
    };
    tokio::join!(serve, second.serve_blocked(&mut handed_over));
}

struct Worker<'a, S> {
    statement: &'a S,
    connection: OwnConnection,
    is_distributed: bool,
    database_is_away: bool,
    /// The accounts whose items wait for a lock.
    blocked: &'a Mutex<HashSet<Option<AccountId>>>,
}

/// Why a batch is still unanswered.
enum Unanswered<S: Statement> {
    Refused(Batch<S>),
    Blocked(Batch<S>),
}

impl<S: Statement> Worker<'_, S> {
    async fn serve(&mut self, waiting: &mut UnboundedReceiver<Waiter<S>>, hand_over: &UnboundedSender<Batch<S>>) {
        while let Some(mut batch) = next_batch(waiting).await {
            let (started, items, gap) = (Instant::now(), batch.len(), S::gap_after(&items_of(&batch)));
            let set_aside = self.take_blocked(&mut batch);
            if !set_aside.is_empty() {
                let _ = hand_over.send(set_aside);
            }
            let mut parts = if self.is_distributed { by_account(batch) } else { vec![batch] };
            while let Some(part) = parts.pop() {
                match self.answer(part).await {
                    Ok(()) => {}
                    Err(Unanswered::Refused(part)) => parts.extend(halves(part)),
                    Err(Unanswered::Blocked(part)) => drop(hand_over.send(part)),
                }
            }
            let rest = self.rest_after(items, gap, started.elapsed());
            if !rest.is_zero() {
                sleep(rest).await;
            }
        }
    }

    /// Retries the batches that met a lock, one account at a time. An account that is not known to be blocked goes
    /// first, since it may only have shared a batch with one that is.
    async fn serve_blocked(&mut self, handed_over: &mut UnboundedReceiver<Batch<S>>) {
        while let Some(first) = handed_over.recv().await {
            let mut parts = VecDeque::from(by_account(first));
            while let Some(part) = parts.pop_front() {
                let account = account_of(&part);
                if let Err(Unanswered::Blocked(part) | Unanswered::Refused(part)) = self.answer(part).await {
                    self.blocked.lock().insert(account);
                    parts.extend(halves(part));
                } else if parts.iter().all(|part| account_of(part) != account) {
                    self.blocked.lock().remove(&account);
                }
                for part in std::iter::from_fn(|| handed_over.try_recv().ok()).flat_map(by_account) {
                    if self.blocked.lock().contains(&account_of(&part)) {
                        parts.push_back(part)
                    } else {
                        parts.push_front(part)
                    }
                }
            }
            self.connection.close();
        }
    }

    fn take_blocked(&self, batch: &mut Batch<S>) -> Batch<S> {
        let blocked = self.blocked.lock();
        batch.extract_if(.., |waiter| blocked.contains(&S::account(&waiter.item))).collect()
    }

    fn rest_after(&self, items: usize, gap: Duration, took: Duration) -> Duration {
        // Through a coordinator each statement costs milliseconds, so those that can wait leave most of the time to those
        // that cannot.
        let gives_way = self.is_distributed && !gap.is_zero() && items < S::MAX_ITEMS;
        if gives_way { (3 * took).min(LONGEST_REST) } else { rest_after::<S>(items, gap, took) }
    }

    async fn answer(&mut self, mut batch: Batch<S>) -> Result<(), Unanswered<S>> {
        loop {
            batch.retain(|waiter| !waiter.reply.is_closed());
            if batch.is_empty() {
                return Ok(());
            }
            match AssertUnwindSafe(self.run(&batch)).catch_unwind().await.unwrap_or(Err(Error::Panicked)) {
                Ok(answers) => {
                    self.database_is_away = false;
                    batch.into_iter().zip(answers).for_each(|(waiter, answer)| drop(waiter.reply.send(Ok(answer))));
                    return Ok(());
                }
                Err(Error::Locked(_)) => return Err(Unanswered::Blocked(batch)),
                // Citus does not pass the lock timeout on to its workers, so there a lock shows as a timeout.
                Err(Error::TimedOut) if self.is_distributed => return Err(Unanswered::Blocked(batch)),
                // The first failure is most often a connection that died while idle, so that retry does not wait.
                Err(error) if error.is_transient() && !self.database_is_away => {
                    tracing::warn!(%error, "could not {}; trying again", S::PURPOSE);
                    self.database_is_away = true;
                }
                Err(error) if error.is_transient() => sleep(RETRY_PAUSE).await,
                Err(_) if batch.len() > 1 => return Err(Unanswered::Refused(batch)),
                Err(error) => {
                    let _ = batch.remove(0).reply.send(Err(error));
                    return Ok(());
                }
            }
        }
    }

    async fn run(&mut self, batch: &[Waiter<S>]) -> Result<Vec<S::Answer>> {
        let (statement, items) = (self.statement, items_of(batch));
        let bytes = items.iter().map(|item| S::bytes(item)).sum();
        let result = self.connection.run(S::timeout_for(bytes), async |db| statement.run(db, &items).await).await;
        if bytes > 2 * MAX_BYTES {
            self.connection.shrink_buffers();
        }
        result.inspect(|answers| statement.committed(&items, answers))
    }
}

/// A single item shows that the queue is quiet, and a full batch that it is behind.
pub(super) fn rest_after<S: Statement>(items: usize, gap: Duration, took: Duration) -> Duration {
    if items == 1 || items == S::MAX_ITEMS { Duration::ZERO } else { gap.saturating_sub(took) }
}

fn halves<S: Statement>(mut batch: Batch<S>) -> impl Iterator<Item = Batch<S>> {
    [batch.split_off(batch.len() / 2), batch].into_iter().filter(|half| !half.is_empty())
}

fn account_of<S: Statement>(part: &Batch<S>) -> Option<AccountId> {
    S::account(&part.first()?.item)
}

fn by_account<S: Statement>(batch: Batch<S>) -> Vec<Batch<S>> {
    let mut parts = HashMap::<_, Vec<_>>::new();
    for waiter in batch {
        parts.entry(S::account(&waiter.item)).or_default().push(waiter);
    }
    parts.into_values().collect()
}

pub(super) fn items_of<S: Statement>(batch: &[Waiter<S>]) -> Vec<&S::Item> {
    batch.iter().map(|waiter| &waiter.item).collect()
}

pub(super) async fn next_batch<S: Statement>(waiting: &mut UnboundedReceiver<Waiter<S>>) -> Option<Batch<S>> {
    let first = waiting.recv().await?;
    let mut bytes = S::bytes(&first.item);
    let mut batch = vec![first];
    while batch.len() < S::MAX_ITEMS
        && bytes < MAX_BYTES
        && let Ok(waiter) = waiting.try_recv()
    {
        bytes += S::bytes(&waiter.item);
        batch.push(waiter);
    }
    Some(batch)
}
