use bodies::block::SealedBlock;
use domain::{AccountScope, EventId, SystemScope, Timestamp};
use sqlx::PgConnection;
use telemetry::metrics;
use uuid::Uuid;

use crate::{
    column,
    storage::{self, Storage},
};

/// Names one version of a block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct BlockKey {
    pub(crate) last_id: Uuid,
    pub(crate) id: Uuid,
}

/// A block without its contents.
#[derive(Debug, Clone, Copy)]
pub(super) struct Block {
    pub(super) id: Uuid,
    pub(super) first_id: Uuid,
    pub(super) last_id: Uuid,
    pub(super) events: i32,
    pub(super) body_bytes: i64,
    pub(super) uploading_until: Option<Timestamp>,
}

impl Block {
    pub(super) fn key(self) -> BlockKey {
        BlockKey { last_id: self.last_id, id: self.id }
    }
}

/// When the blocks of removed events are to be trimmed.
#[derive(Debug, Clone, Copy)]
pub enum Trim {
    /// At `now` if the sweep has passed a block's end, and otherwise `later`, when more of its events will have gone.
    AfterSweep {
        now: Timestamp,
        later: Timestamp,
    },
    AfterErasure {
        now: Timestamp,
    },
}

/// The accounts that have a fresh body from before `pack_before`, or a block that is due to be trimmed.
pub async fn accounts_with_work(
    db: &mut PgConnection,
    system: SystemScope,
    pack_before: Timestamp,
    now: Timestamp,
) -> sqlx::Result<Vec<AccountScope>> {
    let accounts = sqlx::query_scalar!(
        "
        SELECT account_id FROM anchors
        WHERE (SELECT id FROM fresh_bodies WHERE account_id = anchors.account_id ORDER BY id LIMIT 1) < $1
            OR (SELECT min(trim_at) FROM blocks WHERE account_id = anchors.account_id) <= $2
        ",
        EventId::first_at(pack_before).uuid(),
        now,
    );
    Ok(column(&accounts.fetch_all(db).await?, |&account| system.scope_of(account)))
}

/// The last block that ends before this id, and the one after it.
pub(super) async fn around(db: &mut PgConnection, scope: AccountScope, id: Uuid) -> sqlx::Result<[Option<Block>; 2]> {
    let blocks = sqlx::query_as!(
        Block,
        "
        SELECT id, first_id, last_id, events, body_bytes, uploading_until FROM blocks
        WHERE account_id = $1 AND last_id = ANY (ARRAY[
            (SELECT last_id FROM blocks WHERE account_id = $1 AND last_id < $2 ORDER BY last_id DESC LIMIT 1),
            (SELECT last_id FROM blocks WHERE account_id = $1 AND last_id >= $2 ORDER BY last_id LIMIT 1)
        ])
        ",
        scope.uuid(),
        id,
    );
    let blocks = blocks.fetch_all(db).await?;
    Ok([true, false].map(|is_before| blocks.iter().find(|block| (block.last_id < id) == is_before).copied()))
}

pub(super) async fn next_to_trim(
    db: &mut PgConnection,
    scope: AccountScope,
    due_by: Option<Timestamp>,
) -> sqlx::Result<Option<Block>> {
    sqlx::query_as!(
        Block,
        "
        SELECT id, first_id, last_id, events, body_bytes, uploading_until FROM blocks
        WHERE account_id = $1 AND trim_at <= coalesce($2::timestamptz, 'infinity') ORDER BY trim_at LIMIT 1
        ",
        scope.uuid(),
        due_by,
    )
    .fetch_optional(db)
    .await
}

/// Marks the blocks whose ranges hold these events. The caller must hold the lock on the account's bodies.
pub(crate) async fn mark(
    db: &mut PgConnection,
    scope: AccountScope,
    events: &[EventId],
    trim: Trim,
) -> sqlx::Result<()> {
    let (now, later, is_erasure) = match trim {
        Trim::AfterSweep { now, later } => (now, later, false),
        Trim::AfterErasure { now } => (now, now, true),
    };
    sqlx::query!(
        "
        UPDATE blocks SET holds_erased = holds_erased OR $6,
            trim_at = least(trim_at, CASE WHEN last_id <= $3 THEN $4::timestamptz ELSE $5::timestamptz END)
        WHERE account_id = $1 AND last_id = ANY (ARRAY(
            SELECT block.last_id FROM unnest($2::uuid[]) AS event, LATERAL (
                SELECT first_id, last_id FROM blocks WHERE account_id = $1 AND last_id >= event ORDER BY last_id LIMIT 1
            ) AS block
            WHERE block.first_id <= event
        ))
        ",
        scope.uuid(),
        &column(events, |id| id.uuid()),
        events.iter().map(|id| id.uuid()).max(),
        now,
        later,
        is_erasure,
    )
    .execute(db)
    .await
    .map(drop)
}

pub(super) async fn unmark(db: &mut PgConnection, scope: AccountScope, block: BlockKey) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE blocks SET trim_at = NULL, holds_erased = false WHERE account_id = $1 AND last_id = $2",
        scope.uuid(),
        block.last_id,
    )
    .execute(db)
    .await
    .map(drop)
}

pub(super) async fn sealed_heads(db: &mut PgConnection, scope: AccountScope, block: BlockKey) -> sqlx::Result<Vec<u8>> {
    sqlx::query_scalar!("SELECT heads FROM blocks WHERE account_id = $1 AND last_id = $2", scope.uuid(), block.last_id)
        .fetch_one(db)
        .await
}

pub(super) async fn sealed_bodies(
    db: &mut PgConnection,
    scope: AccountScope,
    block: BlockKey,
) -> sqlx::Result<Option<Option<Vec<u8>>>> {
    sqlx::query_scalar!(
        "SELECT bodies FROM blocks WHERE account_id = $1 AND last_id = $2 AND id = $3",
        scope.uuid(),
        block.last_id,
        block.id,
    )
    .fetch_optional(db)
    .await
}

impl BlockKey {
    pub(crate) fn report_damage(self, scope: AccountScope) {
        metrics::damage_found();
        let (account, last_event) = (scope.account_id(), EventId::from(self.last_id));
        tracing::error!(%account, block = %self.id, %last_event, "a block is damaged, so its events cannot be read");
    }
}

pub(super) async fn insert(db: &mut PgConnection, scope: AccountScope, block: &SealedBlock) -> sqlx::Result<()> {
    let (body_bytes, stored_bytes) = (block.body_bytes as i64, (block.heads.len() + block.bodies.len()) as i64);
    sqlx::query!(
        "
        INSERT INTO blocks (account_id, id, first_id, last_id, events, body_bytes, stored_bytes, heads, bodies)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
        ",
        scope.uuid(),
        block.id,
        block.first.uuid(),
        block.last.uuid(),
        block.events as i32,
        body_bytes,
        stored_bytes,
        block.heads,
        block.bodies,
    )
    .execute(&mut *db)
    .await?;
    metrics::blocks_changed("written", 1);
    storage::add(db, scope, Storage { body_bytes, stored_bytes, ..Storage::default() }).await
}

/// Deletes blocks by their last ids, and notes those of which the archive may have a copy.
pub(super) async fn delete(db: &mut PgConnection, scope: AccountScope, last_ids: &[Uuid]) -> sqlx::Result<()> {
    sqlx::query!(
        "
        WITH deleted AS (
            DELETE FROM blocks WHERE account_id = $1 AND last_id = ANY ($2)
            RETURNING account_id, id, uploading_until, body_bytes, stored_bytes,
                CASE WHEN bodies IS NULL THEN stored_bytes - length(heads) ELSE 0 END AS archived_bytes
        ), discarded AS (
            INSERT INTO discarded_blocks (account_id, id, uploading_until)
            SELECT account_id, id, uploading_until FROM deleted WHERE uploading_until IS NOT NULL
        )
        INSERT INTO usage_deltas (account_id, day, body_bytes, stored_bytes, archived_bytes)
        SELECT account_id, (now() AT TIME ZONE 'UTC')::date, -sum(body_bytes), -sum(stored_bytes), -sum(archived_bytes)
        FROM deleted GROUP BY 1
        ",
        scope.uuid(),
        last_ids,
    )
    .execute(db)
    .await?;
    metrics::blocks_changed("deleted", last_ids.len());
    Ok(())
}

/// Deletes up to `limit` blocks of an account that is being purged, and says how many.
pub async fn delete_some(db: &mut PgConnection, scope: AccountScope, limit: i64) -> sqlx::Result<usize> {
    let last_ids =
        sqlx::query_scalar!("SELECT last_id FROM blocks WHERE account_id = $1 LIMIT $2", scope.uuid(), limit);
    let last_ids = last_ids.fetch_all(&mut *db).await?;
    delete(db, scope, &last_ids).await.map(|()| last_ids.len())
}
