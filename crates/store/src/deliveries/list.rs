use std::collections::HashSet;

use domain::{AccountScope, Cursor, DestinationId, EventId, JobId, Moment, Page, Paging, ResponseStatus};
use serde::Deserialize;
use sqlx::PgConnection;
use utoipa::IntoParams;
use uuid::Uuid;

use super::{Candidate, Criteria, Delivery, Status, Wanted, latest, select};
use crate::{column, job_deliveries};

/// A list that filters rows after reading them scans this many at a time, at most `SCANS_PER_PAGE` times for a page.
const ROWS_PER_SCAN: i64 = 1000;
const SCANS_PER_PAGE: usize = 10;

#[derive(Debug, Clone, Copy, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DeliveryFilter {
    pub event_id: Option<EventId>,
    pub destination_id: Option<DestinationId>,
    /// Without `event_id`, a delivery that ended undelivered is left out once its event has been sent there again.
    pub status: Option<Status>,
    /// It had an attempt at this time or later.
    pub attempted_since: Option<Moment>,
    /// That attempt began before this time.
    pub attempted_until: Option<Moment>,
    /// That attempt was answered with this status.
    pub response_status: Option<ResponseStatus>,
    /// A replay or a retry that sent it.
    pub job_id: Option<JobId>,
    /// The `webhook-id` that the receiver got.
    pub webhook_id: Option<EventId>,
}

impl DeliveryFilter {
    pub fn criteria(&self) -> Criteria {
        let Self { attempted_since, attempted_until, response_status, job_id, webhook_id, .. } = *self;
        Criteria { attempted_since, attempted_until, response_status, job_id, webhook_id }
    }

    fn wanted(&self) -> Wanted<'_> {
        Wanted { event: self.event_id, destination: self.destination_id, status: self.status, ..Wanted::default() }
    }
}

pub async fn list(
    db: &mut PgConnection,
    scope: AccountScope,
    mut filter: DeliveryFilter,
    paging: Paging,
) -> sqlx::Result<Page<Delivery>> {
    if let Some(id) = filter.webhook_id.filter(|_| filter.event_id.is_none()) {
        filter.event_id = Some(job_deliveries::event_of(db, scope, id).await?);
    }
    let only_latest = filter.event_id.is_none() && filter.status.is_some_and(Status::is_undelivered);
    let (mut found, mut most) = (Vec::new(), paging.rows());
    let mut below = paging.below().min(filter.criteria().ids_end_at());
    for _ in 0..SCANS_PER_PAGE {
        let (mut rows, next) = scan(db, scope, &filter, below, most).await?;
        if only_latest {
            let latest = latest(db, scope, &column(&rows, |row| row.event_id)).await?;
            let latest: HashSet<_> = latest.into_iter().map(|delivery| delivery.id).collect();
            rows.retain(|row| latest.contains(&row.id));
        }
        found.extend(rows);
        match next.filter(|_| (found.len() as i64) < paging.rows()) {
            Some(next) => (below, most) = (next, ROWS_PER_SCAN),
            None => return Ok(paging.page(found, |delivery| delivery.id.uuid())),
        }
    }
    Ok(Page { data: found, next_cursor: Some(Cursor(below)) })
}

/// Reads up to `most` deliveries below an id. Returns those that match, and where to go on if there may be more.
async fn scan(
    db: &mut PgConnection,
    scope: AccountScope,
    filter: &DeliveryFilter,
    below: Uuid,
    most: i64,
) -> sqlx::Result<(Vec<Delivery>, Option<Uuid>)> {
    let last_if_full = |ids: &[Uuid]| ids.last().copied().filter(|_| ids.len() as i64 == most);
    if filter.criteria().is_empty() {
        let rows = select(db, scope, Wanted { below: Some(below), most: Some(most), ..filter.wanted() }).await?;
        let next = last_if_full(&column(&rows, |row| row.id.uuid()));
        return Ok((rows, next));
    }
    let of_job = match filter.job_id.filter(|_| filter.event_id.is_none()) {
        Some(job) => Some(job_deliveries::newest(db, scope, job, below, most).await?),
        None => None,
    };
    let candidates = sqlx::query_as!(
        Candidate,
        r#"
        SELECT id AS "id!", event_id AS "event_id!", destination_id AS "destination_id!", webhook_id, finished_at
        FROM all_deliveries
        WHERE account_id = $1 AND id < $2 AND ($4::uuid[] IS NULL OR id = ANY ($4)) AND ($5::uuid IS NULL OR event_id = $5)
            AND ($6::uuid IS NULL OR destination_id = $6) AND ($7::text IS NULL OR status = $7)
        ORDER BY id DESC LIMIT $3
        "#,
        scope.uuid(),
        below,
        most,
        of_job.as_deref(),
        filter.event_id.map(EventId::uuid),
        filter.destination_id.map(DestinationId::uuid),
        filter.status.map(Status::as_str),
    );
    let candidates = candidates.fetch_all(&mut *db).await?;
    let next = last_if_full(&of_job.unwrap_or_else(|| column(&candidates, |it| it.id.uuid())));
    let matching = column(&filter.criteria().narrow(db, scope, candidates).await?, |it| it.id.uuid());
    if matching.is_empty() {
        return Ok((Vec::new(), next));
    }
    Ok((select(db, scope, Wanted { ids: Some(&matching), ..filter.wanted() }).await?, next))
}
