use bodies::{
    Head, Place,
    search::{Document, Finding},
};
use domain::{AccountScope, EventId, Label, Timestamp};
use sqlx::PgConnection;

use super::{Search, replies};
use crate::{
    blocks::Trim,
    column,
    deliveries::Reason,
    events,
    payloads::{self, Stored},
    queue,
    selection::{Batch, Walk},
};

/// The next events that match, and the others that were searched, whose replies may still hold the text.
pub async fn next(
    db: &mut PgConnection,
    scope: AccountScope,
    search: Search<'_>,
    walk: Walk,
) -> database::Result<(Batch, Vec<EventId>)> {
    if search.texts.is_none() {
        return Ok((search.select.next(db, search.bodies, scope, &walk).await?, Vec::new()));
    }
    let mut batch = search.select.next(db, search.bodies, scope, &Walk { loads_bodies: true, ..walk }).await?;
    let (ids, mut documents) = (batch.ids(), Vec::new());
    for (&id, stored) in ids.iter().zip(payloads::load_each(db, search.bodies, scope, &ids).await?) {
        let without_body = match stored {
            Stored::Whole(payload) => {
                documents.push(Document::of_payload(&payload));
                continue;
            }
            Stored::Erased => Document::default(),
            Stored::Damaged => Document::damaged(),
        };
        // An event that was erased before still has its type and its provider's id.
        let rest = events::find(db, search.bodies, scope, id).await?.into_iter();
        let rest =
            rest.flat_map(|it| [it.event_type, it.provider_event_id, it.path, Some(it.headers.as_bytes().to_vec())]);
        documents.push(without_body.with(rest.flatten()));
    }
    let findings = search.look_in_each(scope, documents).await?;
    batch.narrow(&findings);
    let others = ids.into_iter().zip(findings).filter(|(_, finding)| *finding != Finding::Found);
    Ok((batch, others.map(|(id, _)| id).collect()))
}

/// Erases the events, and returns how many had anything left to erase. Must run in a transaction. Their blocks are only
/// marked, and must be trimmed before the erasure is complete.
///
/// An event's type and its provider's id are part of the record, so each is erased only if it contains the search text.
pub async fn erase(
    db: &mut PgConnection,
    scope: AccountScope,
    search: Search<'_>,
    ids: &[EventId],
    now: Timestamp,
) -> database::Result<usize> {
    let holds_text = |label: &Vec<u8>| search.texts.is_some_and(|texts| texts.is_found_in(label, search.words()));
    let mut events = events::find_all(db, search.bodies, scope, ids).await?;
    events.retain_mut(|event| {
        let taken =
            [&mut event.event_type, &mut event.provider_event_id].map(|label| label.take_if(|it| holds_text(it)));
        event.erased_at.is_none() || taken.iter().any(Option::is_some)
    });
    // The provider's id stays, so that the event can still be found. It is sealed where the headers were.
    let key = search.bodies.key(scope)?;
    let heads = column(&events, |event| {
        let head = Head { provider_event_id: Some(event.provider_event_id.clone()?.into()), ..Head::default() };
        Some(key.seal_head(Place::Event(event.id), &head))
    });
    // `FOR UPDATE` waits for a replay that holds the event, so that its deliveries are cancelled below.
    let changed = sqlx::query!(
        "
        WITH locked AS MATERIALIZED (
            SELECT id AS event FROM events WHERE account_id = $1 AND id = ANY ($2) ORDER BY id FOR UPDATE
        )
        UPDATE events SET erased_at = coalesce(erased_at, $3), path = NULL, query = '', headers = coalesce(kept_head, ''), body = '',
            unpacked_bytes = NULL, event_type = kept_type, provider_event_id = kept_id
        FROM unnest($2::uuid[], $4::bytea[], $5::bytea[], $6::bytea[]) AS kept (event, kept_type, kept_id, kept_head)
        WHERE account_id = $1 AND id = ANY (ARRAY[event]) AND event = ANY (ARRAY(SELECT event FROM locked))
        ",
        scope.uuid(),
        &column(&events, |event| event.id.uuid()),
        now,
        column(&events, |event| event.event_type.as_deref()) as _,
        column(&events, |event| Some(key.hash(&Label::new(event.provider_event_id.as_ref()?)).to_vec())) as _,
        heads as _,
    );
    let changed = changed.execute(&mut *db).await?.rows_affected();
    let whole: Vec<_> = events.iter().filter(|event| event.erased_at.is_none()).map(|event| event.id).collect();
    payloads::remove(db, scope, &whole, Trim::AfterErasure { now }).await?;
    queue::end_for_events(db, scope, ids, Reason::EventErased, now).await?;
    replies::erase_all_of(db, scope, ids).await?;
    Ok(changed as usize)
}
