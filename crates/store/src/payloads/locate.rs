//! Finds payloads in the database, and never waits for the archive.
//!
//! A body moves between statements as it is packed, and a block may be rewritten. Each move is one transaction, so a body
//! that is not where the last statement said is looked for again.

use std::{
    collections::{BTreeMap, HashMap},
    pin::pin,
};

use bodies::{Bodies, Payload, Place, compression};
use database::Result;
use domain::{AccountScope, DestinationId, EventId, Label};
use futures_util::TryStreamExt;
use sqlx::PgConnection;
use telemetry::metrics;
use uuid::Uuid;

use super::{Archived, Located, Stored};
use crate::{
    blocks::{self, InDatabase},
    column,
    distribution::sole_account,
    fresh_bodies::Sealed,
};

type Key = (AccountScope, EventId);

/// What an event's own row and its fresh body give.
enum InRow {
    Complete(Stored),
    /// It lacks its head and its body.
    Packed(Box<Payload>),
}

/// In the order asked for.
pub async fn locate(db: &mut PgConnection, bodies: &Bodies, wanted: &[Key]) -> Result<Vec<Located>> {
    let mut located = column(wanted, |_| Located::AtHand(Stored::Damaged));
    // Each comes with whether it has been found in no block before.
    let mut open: Vec<_> = (0..wanted.len()).map(|position| (position, false)).collect();
    while !open.is_empty() {
        let rows = read_rows(db, bodies, &column(&open, |&(position, _)| wanted[position])).await?;
        let mut packed = HashMap::<_, Vec<_>>::new();
        for ((position, was_missing), row) in std::mem::take(&mut open).into_iter().zip(rows) {
            match row {
                InRow::Complete(stored) => located[position] = Located::AtHand(stored),
                InRow::Packed(payload) => {
                    packed.entry(wanted[position].0).or_default().push((position, was_missing, payload))
                }
            }
        }
        for (scope, events) in packed {
            let heads = blocks::read_heads(db, bodies, scope, &column(&events, |it| wanted[it.0].1)).await?;
            let heads: HashMap<_, _> = heads.into_iter().map(|(block, listed)| (listed.id, (block, listed))).collect();
            let mut by_block = BTreeMap::<_, Vec<_>>::new();
            for (position, was_missing, mut payload) in events {
                let Some((block, listed)) = heads.get(&wanted[position].1) else {
                    open.extend((!was_missing).then_some((position, true)));
                    continue;
                };
                listed.head.clone().put_into(&mut payload);
                by_block.entry(*block).or_default().push((position, payload, listed.range.clone()));
            }
            let mut opened = pin!(blocks::open_in_database(db, bodies, scope, by_block.keys().copied().collect()));
            while let Some((block, contents)) = opened.try_next().await? {
                for (position, payload, range) in by_block.remove(&block).unwrap_or_default() {
                    match &contents {
                        InDatabase::Opened(all) => {
                            located[position] = Located::AtHand(Stored::in_block(payload, all, range))
                        }
                        InDatabase::Archived => {
                            located[position] = Located::Archived(Archived { scope, payload, block, range })
                        }
                        InDatabase::Gone => open.push((position, false)),
                        InDatabase::Damaged => {}
                    }
                }
            }
        }
    }
    Ok(located)
}

async fn read_rows(db: &mut PgConnection, bodies: &Bodies, wanted: &[Key]) -> Result<Vec<InRow>> {
    let rows = sqlx::query!(
        r#"
        SELECT position AS "position!", endpoint_id, provider, event_type, provider_event_id, method, path, query, headers,
            body, unpacked_bytes, addressees, sealed_head AS "sealed_head?", sealed_body AS "sealed_body?"
        FROM unnest($1::uuid[], $2::uuid[]) WITH ORDINALITY AS wanted (account_id, id, position), LATERAL (
            SELECT * FROM events LEFT JOIN LATERAL (
                SELECT head AS sealed_head, body AS sealed_body FROM fresh_bodies
                WHERE account_id = events.account_id AND id = events.id AND on_shard(account_id, $3) OFFSET 0
            ) AS fresh ON true
            WHERE account_id = wanted.account_id AND id = wanted.id AND on_shard(account_id, $3) OFFSET 0
        ) AS event
        WHERE erased_at IS NULL
        "#,
        &column(wanted, |(scope, _)| scope.uuid()),
        &column(wanted, |(_, id)| id.uuid()),
        sole_account(wanted, |(scope, _)| *scope),
    );
    let mut found = column(wanted, |_| InRow::Complete(Stored::Erased));
    for row in rows.fetch_all(db).await? {
        let position = row.position as usize - 1;
        let (scope, id) = wanted[position];
        let mut payload = Box::new(Payload {
            endpoint_id: row.endpoint_id.into(),
            provider: row.provider,
            event_type: row.event_type.map(Label::from),
            provider_event_id: row.provider_event_id.map(Label::from),
            method: row.method,
            path: row.path.unwrap_or_default(),
            query: row.query,
            headers: row.headers.into(),
            body: Default::default(),
            addressees: addressees(row.addressees),
        });
        let opened = match row.sealed_head.zip(row.sealed_body) {
            Some((head, body)) => Sealed { head, body }.open_into(&bodies.key(scope)?, Place::Event(id), &mut payload),
            None if row.body.is_empty() && row.unpacked_bytes.is_some() => {
                found[position] = InRow::Packed(payload);
                continue;
            }
            None => compression::inline_body(row.body, row.unpacked_bytes).map(|body| payload.body = body.into()),
        };
        if let Err(error) = &opened {
            metrics::damage_found();
            tracing::error!(%error, account = %scope.account_id(), event = %id, "an event cannot be read");
        }
        found[position] = InRow::Complete(opened.map_or(Stored::Damaged, |()| Stored::Whole(payload)));
    }
    Ok(found)
}

pub(crate) fn addressees(stored: Option<Vec<u8>>) -> Vec<DestinationId> {
    column(stored.unwrap_or_default().as_chunks().0, |&id| Uuid::from_bytes(id).into())
}
