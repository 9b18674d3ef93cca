//! Makes and rewrites blocks. Each step is one transaction, so a body is in exactly one place whenever a node dies.

use std::collections::HashSet;

use bodies::{
    Bodies,
    block::{self, Entry, Fill, Listed, MOST_EVENTS},
};
use database::{Error, Result};
use domain::{AccountScope, EventId, Span, Timestamp};
use sqlx::PgConnection;
use uuid::Uuid;

use super::table::{self, Block};
use crate::{
    column, fresh_bodies,
    locks::{self, Lock},
};

/// Which of an account's fresh bodies to pack.
#[derive(Debug, Clone, Copy)]
pub struct Wanted {
    /// Bodies up to this id have been tried in this pass.
    pub after: Uuid,
    /// A block is begun only for a body from before this time.
    pub due_before: Timestamp,
    /// It is filled with bodies from before this time.
    pub fill_before: Timestamp,
    /// The longest time from a block's first event to its last.
    pub span: Span,
}

/// Packs one block's worth of bodies, and returns the id to go on from. Must run in a transaction that holds
/// [`Lock::Pack`].
///
/// A body that arrived late joins the block whose range it lies in, and others join the last block while a quarter of it is free.
/// Bodies that cannot be packed stay where they are, and are read from there.
pub async fn pack_next(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    wanted: Wanted,
) -> Result<Option<Uuid>> {
    let range = (wanted.after, EventId::first_at(wanted.fill_before).uuid());
    let fresh = fresh_bodies::sizes(db, scope, range, MOST_EVENTS).await?;
    let Some(&(first, size)) = fresh.first().filter(|(id, _)| id.uuid() < EventId::first_at(wanted.due_before).uuid())
    else {
        return Ok(None);
    };
    let [previous, next] = table::around(db, scope, first.uuid()).await?;
    let taken = |mut fill: Fill, is_in_range: &dyn Fn(Uuid) -> bool| -> Vec<EventId> {
        let fits = |&&(id, size): &&(EventId, usize)| is_in_range(id.uuid()) && fill.take(id, size, wanted.span);
        fresh.iter().take_while(fits).map(|&(id, _)| id).collect()
    };

    if let Some(block) = next.filter(|next| next.first_id <= first.uuid()) {
        let late = taken(Fill::starting_at(first), &|id| id <= block.last_id);
        return match read(db, bodies, scope, block).await {
            Err(Error::Corrupt(_) | Error::ArchiveUnavailable(_)) => Ok(Some(block.last_id)),
            entries => pack(db, bodies, scope, Some(block), entries?, &late).await,
        };
    }
    let is_before_next = |id| next.is_none_or(|next| id < next.first_id);
    let fill_of =
        |it: Block| Fill { first: it.first_id.into(), events: it.events as usize, bytes: it.body_bytes as usize };
    let has_room = |it: &Block| {
        it.uploading_until.is_none() && fill_of(*it).is_worth_rewriting() && fill_of(*it).take(first, size, wanted.span)
    };
    if let Some(block) = previous.filter(has_room) {
        match read(db, bodies, scope, block).await {
            Err(Error::Corrupt(_) | Error::ArchiveUnavailable(_)) => {}
            entries => {
                return pack(db, bodies, scope, previous, entries?, &taken(fill_of(block), &is_before_next)).await;
            }
        }
    }
    pack(db, bodies, scope, None, Vec::new(), &taken(Fill::starting_at(first), &is_before_next)).await
}

async fn pack(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    old: Option<Block>,
    mut entries: Vec<Entry>,
    fresh: &[EventId],
) -> Result<Option<Uuid>> {
    // A node of release 0.1 removes an event without its body.
    let kept = still_kept(db, scope, &column(fresh, |id| id.uuid())).await?;
    let (live, orphans): (Vec<_>, Vec<_>) = fresh.iter().partition(|id| kept.contains(&id.uuid()));
    let (key, sealed) = (bodies.key(scope)?, fresh_bodies::load(db, scope, &live).await?);
    let open = move || sealed.into_iter().filter_map(|(id, sealed)| sealed.open(&key, id).ok()).collect::<Vec<_>>();
    let opened = tokio::task::spawn_blocking(open).await?;
    let packed = column(&opened, |entry| entry.id);
    entries.extend(opened);
    if !packed.is_empty() && replace(db, bodies, scope, old, entries).await? {
        fresh_bodies::delete(db, scope, &packed).await?;
    }
    if !orphans.is_empty() {
        locks::take(db, scope, Lock::Bodies).await?;
        fresh_bodies::delete(db, scope, &orphans).await?;
    }
    Ok(fresh.last().map(|id| id.uuid()))
}

/// Rewrites one block without its swept and erased events, and returns whether any was due. Without `due_by`, every marked
/// block is. Must run in a transaction that holds [`Lock::Pack`].
pub async fn trim_next(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    due_by: Option<Timestamp>,
) -> Result<bool> {
    let Some(block) = table::next_to_trim(db, scope, due_by).await? else { return Ok(false) };
    match read(db, bodies, scope, block).await {
        Err(Error::Corrupt(_)) => trim_damaged(db, scope, block).await?,
        entries => drop(replace(db, bodies, scope, Some(block), entries?).await?),
    }
    Ok(true)
}

/// A damaged block cannot be rewritten. It stays for as long as it has events, unless one of them has been erased.
async fn trim_damaged(db: &mut PgConnection, scope: AccountScope, block: Block) -> Result<()> {
    block.key().report_damage(scope);
    locks::take(db, scope, Lock::Bodies).await?;
    let is_kept = sqlx::query_scalar!(
        r#"
        SELECT EXISTS (SELECT FROM events WHERE account_id = $1 AND id BETWEEN $2 AND $3 AND erased_at IS NULL)
            AND NOT holds_erased AS "is_kept!"
        FROM blocks WHERE account_id = $1 AND last_id = $3
        "#,
        scope.uuid(),
        block.first_id,
        block.last_id,
    );
    match is_kept.fetch_one(&mut *db).await? {
        true => Ok(table::unmark(db, scope, block.key()).await?),
        false => Ok(table::delete(db, scope, &[block.last_id]).await?),
    }
}

/// The entries of a block whose events are still kept. If there are none, its bodies are not read.
async fn read(db: &mut PgConnection, bodies: &Bodies, scope: AccountScope, block: Block) -> Result<Vec<Entry>> {
    let heads = table::sealed_heads(db, scope, block.key()).await?;
    let mut listed = block::open_heads(&bodies.key(scope)?, block.id, heads)?;
    let kept = still_kept(db, scope, &column(&listed, |it| it.id.uuid())).await?;
    listed.retain(|it| kept.contains(&it.id.uuid()));
    if listed.is_empty() {
        return Ok(Vec::new());
    }
    let sealed = match table::sealed_bodies(db, scope, block.key()).await?.flatten() {
        Some(sealed) => Some(sealed),
        None => bodies.archive()?.get(scope.account_id(), block.id).await?,
    };
    let (key, sealed) =
        (bodies.key(scope)?, sealed.ok_or_else(|| Error::Corrupt("the archive has lost a block".into()))?);
    let opened = tokio::task::spawn_blocking(move || block::open_bodies(&key, block.id, sealed)).await??;
    Ok(listed.into_iter().map(|Listed { id, head, range }| Entry { id, head, body: opened.slice(range) }).collect())
}

/// Stores the entries in place of `old`. It does nothing, and returns false, if one of them has been removed meanwhile.
async fn replace(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    old: Option<Block>,
    entries: Vec<Entry>,
) -> Result<bool> {
    let (key, ids) = (bodies.key(scope)?, column(&entries, |entry| entry.id.uuid()));
    let blocks = tokio::task::spawn_blocking(move || block::pack(&key, entries)).await?;
    locks::take(db, scope, Lock::Bodies).await?;
    if still_kept(db, scope, &ids).await?.len() < ids.len() {
        return Ok(false);
    }
    if let Some(old) = old {
        table::delete(db, scope, &[old.last_id]).await?;
    }
    for block in &blocks {
        table::insert(db, scope, block).await?;
    }
    Ok(true)
}

async fn still_kept(db: &mut PgConnection, scope: AccountScope, events: &[Uuid]) -> sqlx::Result<HashSet<Uuid>> {
    let kept = sqlx::query_scalar!(
        "SELECT id FROM events WHERE account_id = $1 AND id = ANY ($2) AND erased_at IS NULL",
        scope.uuid(),
        events,
    );
    Ok(kept.fetch_all(db).await?.into_iter().collect())
}
