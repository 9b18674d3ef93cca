//! On Citus, runs a batch as one statement for each shard, on the shard's own worker. What fails there, for whatever reason,
//! goes to the workers that use the coordinator, which retry it and find the item at fault.

use std::{collections::HashMap, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::{FutureExt, future::join_all};
use sqlx::{Connection, PgConnection};
use tokio::{
    sync::mpsc::UnboundedReceiver,
    time::{Instant, sleep},
};

use super::{
    Statement,
    worker::{Batch, Queues, Waiter, items_of, next_batch, rest_after},
};
use crate::{
    Database, Error, OwnConnection, Result,
    citus::{shard_connection::Placement, shards::Shards},
};

/// A batch makes a statement for each of its shards, so it keeps its gap once for each, but for no longer than this.
const LONGEST_ADDED_GAP: Duration = Duration::from_millis(20);

pub(super) struct ByShard<S: Statement> {
    pub(super) database: Database,
    pub(super) statement: Arc<S>,
    pub(super) through_coordinator: Queues<S>,
}

impl<S: Statement> ByShard<S> {
    /// Serves the queue until it is closed.
    pub(super) async fn run(self, mut waiting: UnboundedReceiver<Waiter<S>>) {
        let mut coordinator = OwnConnection::on_coordinator(&self.database);
        while let Some(mut batch) = next_batch(&mut waiting).await {
            batch.retain(|waiter| !waiter.reply.is_closed());
            let (started, items, gap) = (Instant::now(), batch.len(), S::gap_after(&items_of(&batch)));
            let mut statements = 0;
            if let Some(shards) = self.database.shards() {
                let answer = async |db: &mut PgConnection| self.answer(db, &shards, &mut batch).await;
                // The limit leaves the shards their own, so that it ends no statement whose items are in hand.
                statements = coordinator.run(3 * S::TIMEOUT, answer).await.unwrap_or(0);
            }
            batch.into_iter().for_each(|waiter| self.through_coordinator.send(waiter));
            let added_gap = (gap * statements.saturating_sub(1)).min(LONGEST_ADDED_GAP);
            let rest = rest_after::<S>(items, gap + added_gap, started.elapsed());
            if !rest.is_zero() {
                sleep(rest).await;
            }
        }
    }

    /// Takes from the batch the items whose shards it finds, and says how many statements they made.
    async fn answer(&self, coordinator: &mut PgConnection, shards: &Arc<Shards>, batch: &mut Batch<S>) -> Result<u32> {
        if !S::COPY_LOCKS {
            return self.answer_each_shard(coordinator, shards, batch).await;
        }
        let mut tx = coordinator.begin().await?;
        let answered = self.answer_each_shard(&mut tx, shards, batch).await;
        tx.rollback().await?;
        answered
    }

    async fn answer_each_shard(
        &self,
        db: &mut PgConnection,
        shards: &Arc<Shards>,
        batch: &mut Batch<S>,
    ) -> Result<u32> {
        let items = items_of(batch);
        let mut accounts: Vec<_> = items.iter().filter_map(|item| Some(S::account(item)?.uuid())).collect();
        accounts.sort_unstable();
        accounts.dedup();
        let (placements, mut copies) = (shards.locate(db, &accounts).await?, S::copy(db, &items).await?);

        let mut parts = HashMap::<_, Batch<S>>::new();
        for waiter in std::mem::take(batch) {
            match S::account(&waiter.item).and_then(|account| placements.get(&account)) {
                Some(placement) => parts.entry(placement).or_default().push(waiter),
                None => batch.push(waiter),
            }
        }
        let statements: Vec<_> = parts
            .into_iter()
            .map(|(placement, part)| {
                let copy = copies.take_json(part.iter().filter_map(|waiter| S::account(&waiter.item)));
                self.answer_part(shards, placement, copy, part)
            })
            .collect();
        Ok(join_all(statements).await.len() as u32)
    }

    async fn answer_part(&self, shards: &Arc<Shards>, placement: &Placement, copy: String, part: Batch<S>) {
        let items = items_of(&part);
        let run = async {
            let work = async |db: &mut PgConnection| self.statement.run(db, &items).await;
            let answers = shards.run(self.database.pool(), (placement, &copy), S::TIMEOUT / 2, work).await;
            answers.inspect(|answers| self.statement.committed(&items, answers))
        };
        match AssertUnwindSafe(run).catch_unwind().await.unwrap_or(Err(Error::Panicked)) {
            Ok(answers) => {
                part.into_iter().zip(answers).for_each(|(waiter, answer)| drop(waiter.reply.send(Ok(answer))))
            }
            Err(_) => part.into_iter().for_each(|waiter| self.through_coordinator.send(waiter)),
        }
    }
}
