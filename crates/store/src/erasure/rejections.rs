use bodies::search::Document;
use database::Sealer;
use domain::{AccountScope, EndpointId};
use sqlx::PgConnection;
use uuid::Uuid;

use super::{Examined, MOST_ROWS, Search};
use crate::{
    rejections::{Head, open_body},
    selection::{BYTES_PER_BATCH, Selection},
};

/// A rejection has no type, id or delivery, so a selection by one of those finds none unless it also has text.
/// One that names its events, by their ids or by a job, never finds any.
pub async fn next(
    db: &mut PgConnection,
    scope: AccountScope,
    sealer: &Sealer,
    search: Search<'_>,
    (after, before): (Uuid, Uuid),
) -> database::Result<Examined> {
    let Selection { event_type, provider_event_id, event_ids, job_id, .. } = search.select;
    let is_about_events = event_type.is_some() || provider_event_id.is_some() || search.select.is_about_deliveries();
    if search.texts.is_none() && is_about_events || event_ids.is_some() || job_id.is_some() {
        return Ok(Examined::default());
    }
    let (after, before) = search.select.range(after, before);
    let rows = sqlx::query!(
        r#"
        SELECT id, address, sealed, CASE WHEN $6 THEN body ELSE '' END AS "body!", is_body_sealed AND $6 AS "is_sealed!" FROM (
            SELECT *, sum(body_bytes) OVER (ORDER BY id) - body_bytes AS bytes_ahead FROM rejections
            WHERE account_id = $1 AND id > $2 AND id < $3 AND ($5::uuid IS NULL OR endpoint_id = $5) ORDER BY id LIMIT $4
        ) AS next
        WHERE bytes_ahead < $7 ORDER BY id
        "#,
        scope.uuid(),
        after,
        before,
        MOST_ROWS,
        search.select.endpoint_id.map(EndpointId::uuid),
        search.texts.is_some(),
        BYTES_PER_BATCH,
    );
    let documents = rows.fetch_all(db).await?.into_iter().map(|row| {
        let body = open_body(search.bodies, scope, row.id, (row.body, row.is_sealed)).ok();
        let document = match (Head::open(sealer, scope, row.id.into(), &row.sealed), body) {
            (Ok(head), Some(body)) => {
                Document::of_request(&head.headers(), body.into()).with(head.url.split('?')).with([head.path])
            }
            (_, body) => Document::damaged().with(body),
        };
        (row.id, document.with(row.address))
    });
    let (ids, documents): (Vec<_>, Vec<_>) = documents.unzip();
    Ok(Examined(ids.into_iter().zip(search.look_in_each(scope, documents).await?).collect()))
}
