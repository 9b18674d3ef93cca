//! Opens the blocks that hold given events.

use std::future::ready;

use bodies::{
    Bodies,
    block::{self, Listed},
};
use bytes::Bytes;
use domain::{AccountScope, EventId};
use futures_util::{FutureExt, Stream, TryFutureExt, TryStreamExt, stream};
use sqlx::PgConnection;

use super::table::{BlockKey, sealed_bodies};
use crate::column;

/// Each block is decompressed on a thread of its own, and takes about 2 MiB until its bodies have been copied out.
const OPENED_AT_ONCE: usize = 4;

/// Finds these events in their blocks' lists, in no order. One whose block is missing or damaged is left out.
pub(crate) async fn read_heads(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    events: &[EventId],
) -> database::Result<Vec<(BlockKey, Listed)>> {
    let mut wanted = column(events, |id| id.uuid());
    wanted.sort_unstable();
    let rows = sqlx::query!(
        "
        -- Each step finds one block. `width_bucket` counts the events up to its end, so the next step begins after them.
        WITH RECURSIVE step (block, events_passed) AS (
            SELECT NULL::uuid, 0
            UNION ALL
            SELECT last_id, width_bucket(last_id, $2::uuid[]) FROM step, LATERAL (
                SELECT last_id FROM blocks WHERE account_id = $1 AND last_id >= ($2::uuid[])[events_passed + 1]
                ORDER BY last_id LIMIT 1
            ) AS next
        )
        SELECT id, last_id, heads FROM blocks WHERE account_id = $1 AND last_id = ANY (ARRAY(SELECT block FROM step))
        ",
        scope.uuid(),
        &wanted,
    );
    // The rows are streamed, so that only the wanted heads are in memory at once.
    let (key, mut rows, mut found) = (bodies.key(scope)?, rows.fetch(db), Vec::new());
    while let Some(row) = rows.try_next().await? {
        let block = BlockKey { last_id: row.last_id, id: row.id };
        let listed = block::open_heads(&key, row.id, row.heads).inspect_err(|_| block.report_damage(scope));
        let listed = listed.into_iter().flatten().filter(|it| wanted.binary_search(&it.id.uuid()).is_ok());
        found.extend(listed.map(|listed| (block, listed)));
    }
    Ok(found)
}

/// What the database has of a block's bodies.
pub(crate) enum InDatabase {
    Opened(Bytes),
    Archived,
    /// The block has been rewritten or deleted.
    Gone,
    Damaged,
}

/// Reads the blocks in their order, and opens each while the next ones are read.
pub(crate) fn open_in_database<'a>(
    db: &'a mut PgConnection,
    bodies: &'a Bodies,
    scope: AccountScope,
    blocks: Vec<BlockKey>,
) -> impl Stream<Item = database::Result<(BlockKey, InDatabase)>> + Send + 'a {
    let read = stream::try_unfold((db, blocks.into_iter()), move |(db, mut blocks)| async move {
        let Some(block) = blocks.next() else { return Ok(None) };
        let contents = match bodies.cached_block(scope, block.id) {
            Some(opened) => ready(Ok(InDatabase::Opened(opened))).left_future(),
            None => open(bodies, scope, block, sealed_bodies(db, scope, block).await?).right_future(),
        };
        Ok(Some((contents.map_ok(move |contents| (block, contents)), (db, blocks))))
    });
    read.try_buffered(OPENED_AT_ONCE)
}

async fn open(
    bodies: &Bodies,
    scope: AccountScope,
    block: BlockKey,
    sealed: Option<Option<Vec<u8>>>,
) -> database::Result<InDatabase> {
    Ok(match sealed {
        None => InDatabase::Gone,
        Some(None) => InDatabase::Archived,
        Some(sealed) => match bodies.open_block(scope, block.id, async { Ok(sealed) }).await {
            Err(database::Error::Corrupt(_)) => {
                block.report_damage(scope);
                InDatabase::Damaged
            }
            opened => opened?.map_or(InDatabase::Gone, InDatabase::Opened),
        },
    })
}
