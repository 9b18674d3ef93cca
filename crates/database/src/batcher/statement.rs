use std::time::Duration;

use domain::AccountId;
use sqlx::PgConnection;

use crate::{Result, citus::Copies};

/// The slowest that a working database is taken to move a large item.
const BYTES_A_SECOND: usize = 5 << 20;

/// SQL that serves many callers at once. It must be safe to repeat, since a lost answer may hide a commit.
pub trait Statement: Send + Sync + 'static {
    type Item: Send + Sync + 'static;
    type Answer: Send + 'static;

    /// What it does, for the log: "could not …".
    const PURPOSE: &str;
    const MAX_ITEMS: usize;
    /// How long to wait for the database's answer.
    const TIMEOUT: Duration;

    /// While items come faster than they are served, the next statement starts at least this long after the one for
    /// these items. Setting up a statement costs as much as dozens of its rows, so those that can wait keep a gap of 6
    /// to 50 ms. Storing events keeps none, because senders are waiting.
    fn gap_after(_items: &[&Self::Item]) -> Duration {
        Duration::ZERO
    }

    /// The bytes that the item adds to the statement or to its result, where that can be large.
    fn bytes(_item: &Self::Item) -> usize {
        0
    }

    /// The account whose rows the item touches, if they are in a table that can be distributed.
    fn account(_item: &Self::Item) -> Option<AccountId> {
        None
    }

    /// Whether the item's work needs no more than its account's shard and what [`copy`](Self::copy) gives. On Citus such
    /// items make one statement for each shard.
    fn fits_shard(_item: &Self::Item) -> bool {
        false
    }

    /// Whether `copy` locks its rows. They then stay locked until the shards have committed.
    const COPY_LOCKS: bool = false;

    /// The coordinator's rows that these items read.
    fn copy(_coordinator: &mut PgConnection, _items: &[&Self::Item]) -> impl Future<Output = Result<Copies>> + Send {
        async { Ok(Copies::default()) }
    }

    fn timeout_for(bytes: usize) -> Duration {
        Self::TIMEOUT + Duration::from_secs((bytes / BYTES_A_SECOND) as u64)
    }

    /// Gives one answer for each item, in their order.
    fn run(
        &self,
        db: &mut PgConnection,
        items: &[&Self::Item],
    ) -> impl Future<Output = Result<Vec<Self::Answer>>> + Send;

    /// Called after the work of `run` has committed, and before the callers get their answers.
    fn committed(&self, _items: &[&Self::Item], _answers: &[Self::Answer]) {}
}
