//! Which deliveries a replay or a retry has sent, and under which new `webhook-id`.

use std::collections::HashMap;

use domain::{AccountScope, DeliveryId, EventId, JobId, Span, time_of};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{column, queue::Resend};

/// The transaction must hold the events, or the sweeper could miss these rows.
pub async fn add(db: &mut PgConnection, scope: AccountScope, job: JobId, resends: &[Resend]) -> sqlx::Result<()> {
    sqlx::query!(
        "
        INSERT INTO job_deliveries (account_id, job_id, delivery_id, event_id, webhook_id)
        SELECT $1, $2, * FROM unnest($3::uuid[], $4::uuid[], $5::uuid[])
        ",
        scope.uuid(),
        job.uuid(),
        &column(resends, |it| it.id.uuid()),
        &column(resends, |it| it.event_id.uuid()),
        column(resends, |it| it.webhook_id.map(EventId::uuid)) as _,
    )
    .execute(db)
    .await
    .map(drop)
}

/// The newest of a job's deliveries below an id.
pub(crate) async fn newest(
    db: &mut PgConnection,
    scope: AccountScope,
    job: JobId,
    below: Uuid,
    most: i64,
) -> sqlx::Result<Vec<Uuid>> {
    sqlx::query_scalar!(
        "SELECT delivery_id FROM job_deliveries WHERE account_id = $1 AND job_id = $2 AND delivery_id < $3 ORDER BY 1 DESC LIMIT $4",
        scope.uuid(),
        job.uuid(),
        below,
        most,
    )
    .fetch_all(db)
    .await
}

/// Those of these deliveries that the job has sent.
pub(crate) async fn among(
    db: &mut PgConnection,
    scope: AccountScope,
    job: JobId,
    deliveries: &[Uuid],
) -> sqlx::Result<Vec<Uuid>> {
    sqlx::query_scalar!(
        r#"
        SELECT delivery AS "delivery!" FROM unnest($3::uuid[]) AS delivery,
            LATERAL (SELECT FROM job_deliveries WHERE account_id = $1 AND job_id = $2 AND delivery_id = delivery OFFSET 0) AS sent
        "#,
        scope.uuid(),
        job.uuid(),
        deliveries,
    )
    .fetch_all(db)
    .await
}

/// An event that was replayed under a new `webhook-id`, and the deliveries that had that id.
pub struct Renamed {
    pub event_id: EventId,
    pub deliveries: Vec<Uuid>,
}

/// Finds those of these ids that a replay has made.
///
/// Release 0.1.0 wrote a new id only into its deliveries. It made those in the same microsecond as the id, so the primary
/// key finds them.
pub async fn renamed(
    db: &mut PgConnection,
    scope: AccountScope,
    webhook_ids: &[EventId],
) -> sqlx::Result<HashMap<EventId, Renamed>> {
    let first_id_after = |wait| column(webhook_ids, |id| DeliveryId::first_at(time_of(id.uuid()) + wait).uuid());
    let rows = sqlx::query!(
        r#"
        SELECT asked AS "asked!", event_id AS "event_id!", delivery_id AS "delivery_id!"
        FROM unnest($2::uuid[], $3::uuid[], $4::uuid[]) AS wanted (asked, since, until), LATERAL (
            (SELECT event_id, delivery_id FROM job_deliveries WHERE account_id = $1 AND webhook_id = asked OFFSET 0)
            UNION ALL
            (SELECT event_id, id FROM all_deliveries WHERE account_id = $1 AND id >= since AND id < until AND webhook_id = asked
                AND NOT EXISTS (SELECT FROM job_deliveries WHERE account_id = $1 AND webhook_id = asked) OFFSET 0)
        ) AS found
        "#,
        scope.uuid(),
        &column(webhook_ids, |id| id.uuid()),
        &first_id_after(Span::ZERO),
        &first_id_after(Span::millis(1)),
    );
    let mut found = HashMap::new();
    for row in rows.fetch_all(db).await? {
        let renamed = Renamed { event_id: row.event_id.into(), deliveries: Vec::new() };
        found.entry(row.asked.into()).or_insert(renamed).deliveries.push(row.delivery_id);
    }
    Ok(found)
}

/// The event that an app got under this `webhook-id`. That is the id itself, unless a replay made it.
pub async fn event_of(db: &mut PgConnection, scope: AccountScope, webhook_id: EventId) -> sqlx::Result<EventId> {
    Ok(renamed(db, scope, &[webhook_id]).await?.get(&webhook_id).map_or(webhook_id, |it| it.event_id))
}
