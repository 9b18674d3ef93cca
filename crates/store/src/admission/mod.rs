//! Stores a batch of verified requests: keys, events, deliveries, wakes and usage in one statement, and so in one
//! commit.
//!
//! A request whose key is taken is looked at in a second statement, because the first cannot see a winner that
//! committed while it waited. It is then recorded as a duplicate, or goes round again under another key. All of this may
//! be repeated after a lost answer: a request keeps its event id, and finding that id stored means that the earlier try
//! committed.

mod bursts;
mod columns;
mod conflicts;
mod event;
mod staleness;

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    time::Instant,
};

use bodies::Bodies;
use domain::{AccountScope, EventId, Label};
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

pub use self::event::{DebounceWaits, NewDelivery, NewEvent};
use self::{columns::Columns, conflicts::Conflict};
use crate::{
    alerts::AlertKind,
    column,
    deliveries::Reason,
    distribution::sole_account,
    duplicates::{self, NewDuplicate},
    events::Source,
};

/// A repeat meets one of these if the earlier try of an event without a dedup key was still committing.
const KEYS_OF_AN_EVENT: [&str; 2] = ["events_pkey", "fresh_bodies_pkey"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Admission {
    Stored {
        /// A moment just before its deliveries were queued. There is none if they were skipped, or if an earlier try
        /// stored them.
        queued_after: Option<Instant>,
    },
    Duplicate(EventId),
    /// Nothing was written: the account's configuration has changed.
    ConfigChanged,
}

pub async fn store_all(
    db: &mut PgConnection,
    bodies: &Bodies,
    events: &[&NewEvent],
) -> database::Result<Vec<Admission>> {
    let mut waiting = column(events, |event| Cow::Borrowed(*event));
    let mut admissions = HashMap::new();
    while !waiting.is_empty() {
        staleness::skip_stale(db, &mut waiting).await?;
        let (next, started) = (column(&waiting, |event| &**event), Instant::now());
        let stored = match insert(db, &next, &Columns::of_each(bodies, &next).await?).await {
            Err(error) if events.len() == 1 && KEYS_OF_AN_EVENT.iter().any(|it| database::violates(&error, it)) => {
                break;
            }
            result => result?,
        };
        let (stored, refused): (Vec<_>, _) = waiting.into_iter().partition(|event| stored.contains(&event.id.uuid()));
        let queued = stored.iter().filter(|event| event.skip.is_none());
        admissions.extend(queued.map(|event| (event.id, Admission::Stored { queued_after: Some(started) })));
        conflicts::keep_shared_keys(db, &stored).await?;
        waiting = settle(db, bodies, refused, &mut admissions).await?;
    }
    Ok(column(events, |event| admissions.get(&event.id).copied().unwrap_or(Admission::Stored { queued_after: None })))
}

/// Stores the items of requests that were split. It takes a transaction, because an item whose key is taken may need a
/// further statement. A request whose configuration has changed stores nothing, and gets `None`.
pub async fn store_together(
    db: &mut PgConnection,
    bodies: &Bodies,
    requests: &[&[NewEvent]],
) -> database::Result<Vec<Option<Vec<Admission>>>> {
    let mut current = column(requests, |items| Some(*items));
    loop {
        let mut tx = db.begin().await?;
        let events: Vec<_> = current.iter().flatten().copied().flatten().collect();
        let mut admissions = store_all(&mut tx, bodies, &events).await?.into_iter();
        let answers: Vec<_> = current
            .iter()
            .map(|items| items.map(|items| admissions.by_ref().take(items.len()).collect::<Vec<_>>()))
            .collect();
        let is_outdated =
            |answer: &Option<Vec<_>>| answer.as_ref().is_some_and(|it| it.contains(&Admission::ConfigChanged));
        if !answers.iter().any(is_outdated) {
            return Ok(tx.commit().await.map(|()| answers)?);
        }
        tx.rollback().await?;
        current.iter_mut().zip(&answers).filter(|(_, answer)| is_outdated(answer)).for_each(|(items, _)| *items = None);
    }
}

/// Finds out why each event was not inserted, records the duplicates, and returns the events to try again.
async fn settle<'a>(
    db: &mut PgConnection,
    bodies: &Bodies,
    refused: Vec<Cow<'a, NewEvent>>,
    admissions: &mut HashMap<EventId, Admission>,
) -> database::Result<Vec<Cow<'a, NewEvent>>> {
    if refused.is_empty() {
        return Ok(refused);
    }
    let (mut again, mut duplicates, mut stored_before) = (Vec::new(), Vec::new(), Vec::new());
    for (event, conflict) in refused.iter().zip(conflicts::explain(db, bodies, &refused).await?) {
        let sharing = |first| NewEvent { shares_key_of: event.shares_key_of.or(first), ..NewEvent::clone(event) };
        match conflict {
            Conflict::AlreadyStored(first) => {
                stored_before.push(Cow::Owned(sharing(first.filter(|&id| id != event.id))))
            }
            Conflict::ConfigChanged => drop(admissions.insert(event.id, Admission::ConfigChanged)),
            Conflict::KeySwept => again.push(event.clone()),
            Conflict::OtherEvent { than, key } => {
                again.push(Cow::Owned(NewEvent { key: Some(key), ..sharing(Some(than)) }))
            }
            Conflict::KeyReused { of, key } => {
                again.push(Cow::Owned(NewEvent {
                    key: Some(key),
                    skip: Some(Reason::DedupKeyReused),
                    ..sharing(Some(of))
                }));
            }
            Conflict::Duplicate { of, key, same_body } => {
                admissions.insert(event.id, Admission::Duplicate(of));
                duplicates.push(NewDuplicate { request: event, of, key, same_body });
            }
        }
    }
    duplicates::record(db, bodies, &duplicates).await?;
    conflicts::keep_shared_keys(db, &stored_before).await?;
    wait_for_standby(db, &column(&stored_before, |event| event.scope)).await?;
    Ok(again)
}

/// Commits an empty usage row, to wait for a synchronous standby. What an earlier try stored may not have reached the
/// standby yet, and only a commit that writes waits for it.
async fn wait_for_standby(db: &mut PgConnection, accounts: &[AccountScope]) -> sqlx::Result<()> {
    if accounts.is_empty() {
        return Ok(());
    }
    sqlx::query!(
        "INSERT INTO usage_deltas (account_id, day) SELECT DISTINCT unnest($1::uuid[]), (now() AT TIME ZONE 'UTC')::date",
        &column(accounts, |scope| scope.uuid()),
    )
    .execute(db)
    .await
    .map(drop)
}

async fn insert(db: &mut PgConnection, events: &[&NewEvent], columns: &[Columns]) -> sqlx::Result<HashSet<Uuid>> {
    let deliveries: Vec<_> =
        events.iter().flat_map(|event| event.deliveries.iter().map(move |delivery| (*event, delivery))).collect();
    let bursts = bursts::of_each(db, &deliveries).await?;
    let delays = column(&deliveries, |(event, delivery)| Some(event.received_at + delivery.delay?));
    let (inline, sealed) = (column(columns, Columns::inline), column(columns, |it| it.sealed.as_ref()));
    let stored = sqlx::query_file_scalar!(
        "src/admission/insert.sql",
        &column(events, |event| event.scope.uuid()),
        &column(events, |event| event.id.uuid()),
        &column(events, |event| event.received_at),
        &column(events, |event| event.config_version),
        column(events, |event| event.key.map(|key| key.hash)) as _,
        column(events, |event| event.key.map(|key| key.body_hash)) as _,
        &column(events, |event| event.payload.body.len() as i32),
        &column(events, |event| event.deliveries.len() as i32),
        &column(events, |event| event.payload.endpoint_id.uuid()),
        column(events, |event| event.key.and_then(|key| key.distinction)) as _,
        column(events, |event| Some(event.key?.own_type?.0)) as _,
        column(events, |event| event.alert().map(AlertKind::as_str)) as _,
        sole_account(events, |event| event.scope),
        column(events, |event| event.payload.provider.as_str()) as _,
        column(events, |event| event.payload.event_type.as_ref().map(Label::as_bytes)) as _,
        column(columns, |it| it.provider_event_id.as_deref()) as _,
        column(events, |event| event.payload.method.as_slice()) as _,
        column(&inline, |it| it.map_or(&[][..], |payload| &payload.query)) as _,
        column(&inline, |it| it.map_or(&[][..], |payload| payload.headers.as_bytes())) as _,
        column(&inline, |it| it.map_or(&[][..], |payload| &payload.body)) as _,
        column(&sealed, |&it| Some((it?.head.len() + it?.body.len()) as i32)) as _,
        column(&inline, |&it| it?.stored_path()) as _,
        column(events, |event| (event.source != Source::Webhook).then_some(event.source.as_str())) as _,
        &column(&deliveries, |(event, _)| event.scope.uuid()),
        &column(&deliveries, |(_, delivery)| delivery.id.uuid()),
        &column(&deliveries, |(event, _)| event.id.uuid()),
        &column(&deliveries, |(_, delivery)| delivery.destination_id.uuid()),
        &column(&deliveries, |(event, _)| event.received_at),
        &column(&deliveries, |(event, _)| event.payload.body.len() as i32),
        column(&deliveries, |(event, _)| event.skip.map(Reason::as_str)) as _,
        column(&deliveries, |(_, delivery)| delivery.order_key) as _,
        column(&deliveries, |(_, delivery)| delivery.version.as_deref()) as _,
        delays as _,
        column(&bursts, |&burst| Some(burst?.until)) as _,
        column(&bursts, |&burst| Some(burst?.began_at)) as _,
        column(events, |event| event.payload.stored_addressees()) as _,
        column(&sealed, |&it| Some(it?.head.as_slice())) as _,
        column(&sealed, |&it| Some(it?.body.as_slice())) as _,
        column(columns, |it| it.sealed.is_some().then_some(it.payload.body.len() as i32)) as _,
    );
    Ok(stored.fetch_all(db).await?.into_iter().collect())
}
