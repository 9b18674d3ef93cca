//! Walks the events that a list, a job or an export selects, a bounded stretch at a time.

use domain::{AccountScope, Cursor, DestinationId, EndpointId, EventId, Label, Moment, Page, Paging};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::{SearchText, column, deliveries::Status, payloads, search::Finding};

/// A stretch that reads bodies ends after this many bytes of them, or after its first if that is larger.
pub(crate) const BYTES_PER_STRETCH: i64 = 8 << 20;

const STRETCHES_PER_PAGE: usize = 10;

/// An event must meet all that is given.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, IntoParams, ToSchema)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Selection {
    pub endpoint_id: Option<EndpointId>,
    /// The exact type.
    #[serde(rename = "type")]
    pub event_type: Option<Label>,
    pub provider_event_id: Option<Label>,
    /// Received at this time or later.
    pub since: Option<Moment>,
    /// Received before this time.
    pub until: Option<Moment>,
    pub q: Option<SearchText>,
    /// It has a delivery with this status.
    pub delivery_status: Option<Status>,
    #[param(ignore)]
    #[schema(max_items = 10000)]
    pub event_ids: Option<Vec<EventId>>,
}

pub struct Walk {
    /// Both bounds are left out.
    pub after: Uuid,
    pub before: Uuid,
    pub newest_first: bool,
    pub most_rows: i64,
    /// Whether the caller will load the bodies of what is found.
    pub loads_bodies: bool,
    /// Narrows `delivery_status`.
    pub destination: Option<DestinationId>,
}

#[derive(Debug, Default)]
pub struct Stretch {
    /// In the order of the walk, each with the size of its body.
    pub found: Vec<(EventId, i32)>,
    /// The last event that was looked at. `None` if the walk is at its end.
    pub cursor: Option<Uuid>,
    /// Bodies that did not match and could not be decoded.
    pub undecodable: usize,
}

impl Stretch {
    pub fn ids(&self) -> Vec<EventId> {
        column(&self.found, |(id, _)| *id)
    }
}

impl Walk {
    /// A job's next step: from its cursor up to when it was started.
    pub fn of_job<T>(step: &crate::jobs::Step<T>) -> Self {
        let before = EventId::first_at(step.created_at).uuid();
        Self {
            after: step.cursor,
            before,
            newest_first: false,
            most_rows: 1000,
            loads_bodies: false,
            destination: None,
        }
    }
}

impl Selection {
    /// The ids that the walk and the selected times have in common, both ends left out.
    pub(crate) fn range(&self, after: Uuid, before: Uuid) -> (Uuid, Uuid) {
        let first_id_at = |Moment(time)| EventId::first_at(time).uuid();
        (after.max(self.since.map_or(after, first_id_at)), before.min(self.until.map_or(before, first_id_at)))
    }

    /// Newest first. A search gives up after a few stretches, and its cursor then says how far it came.
    pub async fn page(
        &self,
        db: &mut PgConnection,
        scope: AccountScope,
        paging: Paging,
    ) -> sqlx::Result<Page<EventId>> {
        let is_search = self.q.is_some() || self.delivery_status.is_some();
        let (mut found, mut before, most_rows) =
            (Vec::new(), paging.below(), if is_search { 1000 } else { paging.rows() });
        for _ in 0..STRETCHES_PER_PAGE {
            let walk = Walk {
                after: Uuid::nil(),
                before,
                newest_first: true,
                most_rows,
                loads_bodies: false,
                destination: None,
            };
            let stretch = self.next(db, scope, &walk).await?;
            found.extend(stretch.ids());
            match stretch.cursor.filter(|_| (found.len() as i64) < paging.rows()) {
                Some(cursor) => before = cursor,
                None => return Ok(paging.page(found, |id| id.uuid())),
            }
        }
        Ok(Page { data: found, next_cursor: Some(Cursor(before)) })
    }

    pub async fn next(&self, db: &mut PgConnection, scope: AccountScope, walk: &Walk) -> sqlx::Result<Stretch> {
        let (after, before) = self.range(walk.after, walk.before);
        let rows = sqlx::query!(
            r#"
            SELECT id AS "id!", bytes AS "bytes!", CASE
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
                SELECT id, coalesce(unpacked_bytes, length(body)) AS bytes FROM events
                WHERE account_id = $1 AND id > $2 AND id < $3 AND ($5::uuid IS NULL OR endpoint_id = $5)
                    AND ($6::bytea IS NULL OR event_type = $6) AND ($7::bytea IS NULL OR provider_event_id = $7)
                    AND ($8::uuid[] IS NULL OR id = ANY ($8))
                ORDER BY CASE WHEN $11 THEN id END DESC, id LIMIT $4
            ) AS event
            "#,
            scope.uuid(),
            after,
            before,
            walk.most_rows,
            self.endpoint_id.map(EndpointId::uuid),
            self.event_type.as_ref().map(Label::as_bytes),
            self.provider_event_id.as_ref().map(Label::as_bytes),
            self.event_ids.as_ref().map(|ids| column(ids, |id| id.uuid())) as _,
            self.delivery_status.map(Status::as_str),
            walk.destination.map(DestinationId::uuid),
            walk.newest_first,
        );
        let rows = rows.fetch_all(&mut *db).await?;
        let (mut stretch, mut bytes) = (Stretch::default(), 0);
        let mut is_cut_short = rows.len() as i64 == walk.most_rows;
        for row in rows {
            if bytes >= BYTES_PER_STRETCH {
                is_cut_short = true;
                break;
            }
            stretch.cursor = Some(row.id);
            if row.has_status {
                stretch.found.push((row.id.into(), row.bytes));
                bytes += if walk.loads_bodies || self.q.is_some() { i64::from(row.bytes) } else { 0 };
            }
        }
        stretch.cursor = stretch.cursor.filter(|_| is_cut_short);
        if let Some(text) = self.q.clone() {
            let payloads = payloads::load(db, &column(&stretch.found, |(id, _)| (scope, *id))).await?;
            let bodies =
                payloads.into_iter().map(|payload| payload.map(|it| (it.headers, it.body)).unwrap_or_default());
            let findings = text.look_in_each(bodies.collect()).await?;
            if findings.len() < stretch.found.len() {
                stretch.cursor = Some(stretch.found[findings.len() - 1].0.uuid());
            }
            stretch.undecodable = findings.iter().filter(|&&finding| finding == Finding::Undecodable).count();
            let mut findings = findings.into_iter();
            stretch.found.retain(|_| findings.next() == Some(Finding::Found));
        }
        Ok(stretch)
    }
}
