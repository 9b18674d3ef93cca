//! Reads the events that a selection takes, a bounded batch at a time.

use std::collections::HashSet;

use bodies::{
    Bodies,
    search::{Document, Words},
};
use domain::{AccountScope, Cursor, DestinationId, EndpointId, EventId, Label, Page, Paging};
use sqlx::PgConnection;
use uuid::Uuid;

use super::{Batch, ROWS_PER_BATCH, Selection, TypePattern, Walk, shortlist::Shortlist, types::Matching};
use crate::{
    column,
    deliveries::{self, Candidate, Status},
    payloads::{self, Stored},
};

/// A batch that reads bodies ends after this many bytes of them, or after its first if that is larger.
pub(crate) const BYTES_PER_BATCH: i64 = 8 << 20;

pub const BATCHES_PER_PAGE: usize = 10;

impl Selection {
    /// Newest first. A search gives up after a few batches, and its cursor then says how far it came.
    pub async fn page(
        &self,
        db: &mut PgConnection,
        bodies: &Bodies,
        scope: AccountScope,
        paging: Paging,
    ) -> database::Result<Page<EventId>> {
        let is_search = self.has_text() || self.is_about_deliveries();
        let (mut found, mut before, mut most_rows) =
            (Vec::new(), paging.below(), if is_search { ROWS_PER_BATCH } else { paging.rows() });
        for _ in 0..BATCHES_PER_PAGE {
            let walk = Walk {
                after: Uuid::nil(),
                before,
                newest_first: true,
                most_rows,
                loads_bodies: false,
                destination: None,
            };
            let batch = self.next(db, bodies, scope, &walk).await?;
            found.extend(batch.ids());
            match batch.cursor.filter(|_| (found.len() as i64) < paging.rows()) {
                Some(cursor) => (before, most_rows) = (cursor, ROWS_PER_BATCH),
                None => return Ok(paging.page(found, |id| id.uuid())),
            }
        }
        Ok(Page { data: found, next_cursor: Some(Cursor(before)) })
    }

    pub async fn next(
        &self,
        db: &mut PgConnection,
        bodies: &Bodies,
        scope: AccountScope,
        walk: &Walk,
    ) -> database::Result<Batch> {
        let mut batch = self.candidates(db, bodies, scope, walk).await?;
        if self.delivery_status.is_some_and(|status| status != Status::Pending) {
            let latest = deliveries::latest(db, scope, &batch.ids()).await?.into_iter();
            let still_so: HashSet<_> = latest
                .filter(|it| self.takes(Some(it)) && walk.destination.is_none_or(|only| only == it.destination_id))
                .map(|it| it.event_id)
                .collect();
            batch.found.retain(|(id, _)| still_so.contains(id));
        }
        if !self.criteria().is_empty() {
            let matching = self.criteria().among_deliveries_of(db, scope, &batch.ids(), walk.destination).await?;
            let events: HashSet<_> = matching.into_iter().map(|delivery| delivery.event_id).collect();
            batch.found.retain(|(id, _)| events.contains(id));
        }
        if let Some(search) = self.search(&[]) {
            let documents =
                payloads::load_each(db, bodies, scope, &batch.ids()).await?.into_iter().map(|stored| match stored {
                    Stored::Whole(payload) => Document::of_body(&payload.headers, payload.body),
                    Stored::Erased => Document::default(),
                    Stored::Damaged => Document::damaged(),
                });
            batch.narrow(&search.look_in_each(scope, documents.collect(), Words::Partial).await?);
        }
        Ok(batch)
    }

    /// The next events that have a pending delivery which is selected, and those deliveries.
    pub async fn next_pending(
        &self,
        db: &mut PgConnection,
        bodies: &Bodies,
        scope: AccountScope,
        walk: &Walk,
    ) -> database::Result<(Batch, Vec<Candidate>)> {
        let pending = Self { delivery_status: Some(Status::Pending), ..self.clone() };
        let mut batch = pending.next(db, bodies, scope, walk).await?;
        let mut deliveries = self.criteria().among_deliveries_of(db, scope, &batch.ids(), walk.destination).await?;
        deliveries.retain(|delivery| delivery.finished_at.is_none());
        let events: HashSet<_> = deliveries.iter().map(|delivery| delivery.event_id).collect();
        batch.found.retain(|(id, _)| events.contains(id));
        Ok((batch, deliveries))
    }

    /// Applies the conditions that SQL can check in one statement. An event passes the status here if any of its deliveries has it.
    async fn candidates(
        &self,
        db: &mut PgConnection,
        bodies: &Bodies,
        scope: AccountScope,
        walk: &Walk,
    ) -> database::Result<Batch> {
        let key = bodies.key(scope)?;
        let (after, before) = self.range(walk.after, walk.before.min(self.criteria().ids_end_at()));
        let shortlist = Shortlist::find(db, scope, self, &Walk { after, before, ..*walk }).await?;
        let named = self.event_ids.as_ref().map(|ids| column(ids, |id| id.uuid()));
        let (pattern, mut only_type) = (self.event_type.as_ref().map(TypePattern::new), None);
        if let Some(pattern) = &pattern {
            match pattern.among_stored(db, scope).await? {
                Matching::None => return Ok(Batch::default()),
                Matching::One(name) => only_type = Some(name),
                Matching::Several => {}
            }
        }
        let rows = sqlx::query!(
            r#"
            SELECT id AS "id!", bytes AS "bytes!", event_type, CASE
                WHEN $12 THEN NOT EXISTS (SELECT FROM queue WHERE account_id = $1 AND event_id = event.id OFFSET 0)
                    AND NOT EXISTS (SELECT FROM deliveries WHERE account_id = $1 AND event_id = event.id OFFSET 0)
                WHEN $9::text IS NULL THEN true
                WHEN $9 = 'pending' THEN EXISTS (
                    SELECT FROM queue WHERE account_id = $1 AND event_id = event.id
                        AND ($10::uuid IS NULL OR destination_id = $10) OFFSET 0
                )
                ELSE EXISTS (
                    SELECT FROM deliveries WHERE account_id = $1 AND event_id = event.id AND status = $9
                        AND ($10::uuid IS NULL OR destination_id = $10) OFFSET 0
                )
            END AS "has_status!"
            FROM (
                SELECT id, event_type, coalesce(unpacked_bytes, length(body)) AS bytes FROM events
                WHERE account_id = $1 AND id > $2 AND id < $3 AND ($5::uuid IS NULL OR endpoint_id = $5)
                    AND ($6::bytea IS NULL OR event_type = $6) AND ($7::bytea[] IS NULL OR provider_event_id = ANY ($7))
                    AND ($8::uuid[] IS NULL OR id = ANY ($8))
                ORDER BY CASE WHEN $11 THEN id END DESC, id LIMIT $4
            ) AS event
            "#,
            scope.uuid(),
            after,
            before,
            walk.most_rows,
            self.endpoint_id.map(EndpointId::uuid),
            only_type.as_ref().map(Label::as_bytes),
            self.provider_event_id.as_ref().map(|id| vec![id.as_bytes().to_vec(), key.hash(id).to_vec()]) as _,
            named.as_deref().or(shortlist.as_ref().map(|it| &it.ids[..])),
            self.delivery_status.map(Status::as_str),
            walk.destination.map(DestinationId::uuid),
            walk.newest_first,
            self.unrouted,
        );
        let rows = rows.fetch_all(&mut *db).await?;
        let (mut batch, mut bytes) = (Batch::default(), 0);
        let mut is_cut_short = rows.len() as i64 == walk.most_rows;
        for row in rows {
            if bytes >= BYTES_PER_BATCH {
                is_cut_short = true;
                break;
            }
            batch.cursor = Some(row.id);
            batch.examined.push(row.id.into());
            let event_type = row.event_type.map(Label::from);
            if row.has_status && pattern.as_ref().is_none_or(|pattern| pattern.matches(event_type.as_ref())) {
                batch.found.push((row.id.into(), row.bytes));
                bytes += if walk.loads_bodies || self.has_text() { i64::from(row.bytes) } else { 0 };
            }
        }
        batch.cursor = batch.cursor.filter(|_| is_cut_short).or(shortlist.and_then(|it| it.cursor));
        Ok(batch)
    }
}
