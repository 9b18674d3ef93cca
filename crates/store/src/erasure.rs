//! Removes what senders and receivers wrote, and leaves the record that it happened. Keys stay, so that a resend
//! does not bring the data back.

use domain::{AccountScope, EndpointId, EventId, Headers, RejectionId, Timestamp};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{
    column,
    deliveries::Reason,
    queue,
    search::Finding,
    selection::{BYTES_PER_STRETCH, Selection},
};

/// Says how many had not been erased before. Must run in a transaction.
pub async fn erase(
    db: &mut PgConnection,
    scope: AccountScope,
    events: &[EventId],
    now: Timestamp,
) -> sqlx::Result<usize> {
    let ids = column(events, |id| id.uuid());
    // `FOR UPDATE` waits for a replay that holds the event, so that its deliveries are cancelled below.
    let erased = sqlx::query!(
        "
        UPDATE events SET erased_at = $3, query = '', headers = '', body = '', unpacked_bytes = NULL
        WHERE account_id = $1 AND id = ANY (ARRAY(
            SELECT id FROM events WHERE account_id = $1 AND id = ANY ($2) AND erased_at IS NULL ORDER BY id FOR UPDATE
        ))
        ",
        scope.uuid(),
        &ids,
        now,
    );
    let erased = erased.execute(&mut *db).await?.rows_affected();
    queue::end_for_events(db, scope, events, None, Reason::EventErased, now).await?;
    sqlx::query!(
        "
        UPDATE attempts SET response_body = NULL WHERE account_id = $1 AND response_body IS NOT NULL
            AND delivery_id = ANY (ARRAY(SELECT id FROM deliveries WHERE account_id = $1 AND event_id = ANY ($2)))
        ",
        scope.uuid(),
        &ids,
    )
    .execute(db)
    .await?;
    Ok(erased as usize)
}

#[derive(Default)]
pub struct RejectionStretch {
    pub found: Vec<RejectionId>,
    /// The last that was looked at. `None` if the range is at its end.
    pub cursor: Option<Uuid>,
    pub undecodable: Vec<RejectionId>,
}

/// A rejection has no type, id or delivery, so a selection by one of those finds none unless it also has text.
pub async fn next_rejections(
    db: &mut PgConnection,
    scope: AccountScope,
    selection: &Selection,
    (after, before): (Uuid, Uuid),
) -> sqlx::Result<RejectionStretch> {
    const MOST_ROWS: i64 = 500;
    let Selection { event_type, provider_event_id, delivery_status, event_ids, q, .. } = selection.clone();
    if q.is_none() && (event_type.is_some() || provider_event_id.is_some() || delivery_status.is_some())
        || event_ids.is_some()
    {
        return Ok(RejectionStretch::default());
    }
    let (after, before) = selection.range(after, before);
    let rows = sqlx::query!(
        r#"
        SELECT id, CASE WHEN $6 THEN body ELSE '' END AS "body!" FROM (
            SELECT id, body, sum(body_bytes) OVER (ORDER BY id) - body_bytes AS bytes_ahead FROM rejections
            WHERE account_id = $1 AND id > $2 AND id < $3 AND ($5::uuid IS NULL OR endpoint_id = $5) ORDER BY id LIMIT $4
        ) AS next
        WHERE bytes_ahead < $7 ORDER BY id
        "#,
        scope.uuid(),
        after,
        before,
        MOST_ROWS,
        selection.endpoint_id.map(EndpointId::uuid),
        q.is_some(),
        BYTES_PER_STRETCH,
    );
    let rows = rows.fetch_all(db).await?;
    let (ids, bodies): (Vec<_>, Vec<_>) =
        rows.into_iter().map(|row| (row.id, (Headers::default(), row.body.into()))).unzip();
    let findings = match q {
        Some(text) => text.look_in_each(bodies).await?,
        None => vec![Finding::Found; ids.len()],
    };
    let mut stretch = RejectionStretch::default();
    for (id, finding) in ids.into_iter().zip(findings) {
        stretch.cursor = Some(id);
        match finding {
            Finding::Found => stretch.found.push(id.into()),
            Finding::Undecodable => stretch.undecodable.push(id.into()),
            Finding::Absent => {}
        }
    }
    Ok(stretch)
}
