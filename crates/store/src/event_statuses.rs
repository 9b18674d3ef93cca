//! How the deliveries of many events stand, in one query, for a list of events to show.

use domain::{AccountScope, EventId};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::{column, deliveries::Status};

#[derive(Debug, Serialize, ToSchema)]
pub struct EventStatus {
    pub event_id: EventId,
    /// Of its newest delivery to each destination, so a replay that arrived makes up for a failure.
    pub statuses: Vec<Status>,
}

/// In the order asked for, less those that the account does not have.
pub async fn of(db: &mut PgConnection, scope: AccountScope, events: &[EventId]) -> sqlx::Result<Vec<EventStatus>> {
    let rows = sqlx::query!(
        r#"
        SELECT asked.id AS "event_id!", ARRAY(
            SELECT DISTINCT ON (destination_id) status FROM (
                SELECT id, destination_id, status FROM all_deliveries WHERE account_id = $1 AND event_id = asked.id OFFSET 0
            ) AS delivery
            ORDER BY destination_id, delivery.id DESC
        ) AS "statuses!: Vec<Status>"
        FROM unnest($2::uuid[]) WITH ORDINALITY AS asked (id, position),
            LATERAL (SELECT FROM events WHERE account_id = $1 AND id = asked.id OFFSET 0) AS event
        ORDER BY position
        "#,
        scope.uuid(),
        &column(events, |event| event.uuid()),
    );
    let rows = rows.fetch_all(db).await?.into_iter();
    Ok(rows.map(|row| EventStatus { event_id: row.event_id.into(), statuses: row.statuses }).collect())
}
