//! Finds the few events that can match from another table's index, so that a walk need not read all that lie between them.

use domain::{AccountScope, DestinationId, EventId, JobId, Span, time_of};
use sqlx::PgConnection;
use uuid::Uuid;

use super::{Selection, Walk};
use crate::{deliveries::Status, job_deliveries};

/// The index of undelivered deliveries is not in the order of their events, so each batch sorts this many of the newest.
const MOST_UNDELIVERED: usize = 5000;
/// A delivery's id is never older than its event's, but for the difference between two nodes' clocks.
const CLOCK_SKEW: Span = Span::minutes(1);

/// No other event can match from where the walk is up to `cursor`.
pub(super) struct Shortlist {
    pub(super) ids: Vec<Uuid>,
    /// `None` if they reach the end of the walk.
    pub(super) cursor: Option<Uuid>,
}

impl Shortlist {
    /// `None` if no index helps here.
    pub(super) async fn find(
        db: &mut PgConnection,
        scope: AccountScope,
        selection: &Selection,
        walk: &Walk,
    ) -> sqlx::Result<Option<Self>> {
        Ok(match *selection {
            Selection { event_ids: Some(_), .. } | Selection { provider_event_id: Some(_), .. } => None,
            Selection { webhook_id: Some(id), .. } => {
                Some(Self { ids: vec![job_deliveries::event_of(db, scope, id).await?.uuid()], cursor: None })
            }
            Selection { job_id: Some(job), .. } => Some(Self::of_next(of_job(db, scope, job, walk).await?, walk)),
            Selection { delivery_status: Some(Status::Pending), .. } => {
                Some(Self::of_next(pending(db, scope, walk).await?, walk))
            }
            Selection { delivery_status: Some(status), .. } if status.is_undelivered() => {
                undelivered(db, scope, status, walk).await?
            }
            _ => None,
        })
    }

    /// From the next rows in the order of the walk, of which there are as many as it asks for unless no more are left.
    fn of_next(mut ids: Vec<Uuid>, walk: &Walk) -> Self {
        let cursor = ids.last().copied().filter(|_| ids.len() as i64 == walk.most_rows);
        ids.dedup();
        Self { ids, cursor }
    }
}

async fn of_job(db: &mut PgConnection, scope: AccountScope, job: JobId, walk: &Walk) -> sqlx::Result<Vec<Uuid>> {
    sqlx::query_scalar!(
        "
        SELECT event_id FROM job_deliveries WHERE account_id = $1 AND event_id > $2 AND event_id < $3 AND job_id = $6
        ORDER BY CASE WHEN $5 THEN event_id END DESC, event_id LIMIT $4
        ",
        scope.uuid(),
        walk.after,
        walk.before,
        walk.most_rows,
        walk.newest_first,
        job.uuid(),
    )
    .fetch_all(db)
    .await
}

async fn pending(db: &mut PgConnection, scope: AccountScope, walk: &Walk) -> sqlx::Result<Vec<Uuid>> {
    sqlx::query_scalar!(
        "
        SELECT event_id FROM queue WHERE account_id = $1 AND event_id > $2 AND event_id < $3
        ORDER BY CASE WHEN $5 THEN event_id END DESC, event_id LIMIT $4
        ",
        scope.uuid(),
        walk.after,
        walk.before,
        walk.most_rows,
        walk.newest_first,
    )
    .fetch_all(db)
    .await
}

async fn undelivered(
    db: &mut PgConnection,
    scope: AccountScope,
    status: Status,
    walk: &Walk,
) -> sqlx::Result<Option<Shortlist>> {
    let newest = sqlx::query!(
        "
        SELECT id, event_id, destination_id FROM deliveries WHERE account_id = $1 AND status = $2 AND status <> 'delivered'
        ORDER BY id DESC LIMIT $3
        ",
        scope.uuid(),
        status.as_str(),
        MOST_UNDELIVERED as i64,
    );
    let newest = newest.fetch_all(db).await?;
    // The events below this id may have such deliveries that were not read.
    let gap = newest.get(MOST_UNDELIVERED - 1).map(|last| EventId::first_at(time_of(last.id) + CLOCK_SKEW).uuid());
    let gap = gap.filter(|&gap| gap > walk.after);
    if gap.is_some_and(|gap| !walk.newest_first || walk.before <= gap) {
        return Ok(None);
    }
    let is_asked_for = |destination| walk.destination.is_none_or(|only| only == DestinationId::from(destination));
    let mut ids: Vec<_> = newest.iter().filter(|it| is_asked_for(it.destination_id)).map(|it| it.event_id).collect();
    ids.retain(|&id| gap.unwrap_or(walk.after) < id && id < walk.before);
    ids.sort_unstable();
    if walk.newest_first {
        ids.reverse();
    }
    ids.truncate(walk.most_rows as usize);
    let next = Shortlist::of_next(ids, walk);
    Ok(Some(Shortlist { cursor: next.cursor.or(gap), ..next }))
}
