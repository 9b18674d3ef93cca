use bodies::{
    Bodies,
    search::{Document, Finding},
};
use domain::{AccountScope, DuplicateId, EndpointId, Label};
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

use super::{Examined, MOST_ROWS, Search};
use crate::{
    column, duplicates,
    selection::{BYTES_PER_BATCH, TypePattern},
};

/// A kept duplicate has no delivery, so a selection by status finds none unless it also has text. One by a job
/// never finds any.
pub async fn next(
    db: &mut PgConnection,
    scope: AccountScope,
    search: Search<'_>,
    (after, before): (Uuid, Uuid),
) -> database::Result<Examined> {
    let select = search.select;
    if search.texts.is_none() && select.is_about_deliveries() || select.job_id.is_some() {
        return Ok(Examined::default());
    }
    let ((after, before), key) = (select.range(after, before), search.bodies.key(scope)?);
    let rows = sqlx::query!(
        "
        SELECT id, event_type FROM (
            SELECT id, event_type,
                sum(coalesce(unpacked_bytes, length(body))) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS bytes_ahead
            FROM kept_duplicates
            WHERE account_id = $1 AND id > $2 AND id < $3 AND ($5::uuid IS NULL OR endpoint_id = $5)
                AND ($6::bytea IS NULL OR provider_event_id IN ($6, $9)) AND ($7::uuid[] IS NULL OR event_id = ANY ($7))
            ORDER BY id LIMIT $4
        ) AS next
        WHERE coalesce(bytes_ahead, 0) < $8 ORDER BY id
        ",
        scope.uuid(),
        after,
        before,
        MOST_ROWS,
        select.endpoint_id.map(EndpointId::uuid),
        select.provider_event_id.as_ref().map(Label::as_bytes),
        select.event_ids.as_ref().map(|ids| column(ids, |id| id.uuid())) as _,
        BYTES_PER_BATCH,
        select.provider_event_id.as_ref().map(|id| key.hash(id).to_vec()),
    );
    let rows = rows.fetch_all(&mut *db).await?;
    let documents = match search.texts {
        Some(_) => documents(db, search.bodies, scope, &column(&rows, |row| row.id.into())).await?,
        None => vec![Document::default(); rows.len()],
    };
    let pattern = select.event_type.as_ref().map(TypePattern::new);
    let examined = rows.into_iter().zip(search.look_in_each(scope, documents).await?).map(|(row, finding)| {
        let event_type = row.event_type.map(Label::from);
        let has_the_type = pattern.as_ref().is_none_or(|pattern| pattern.matches(event_type.as_ref()));
        (row.id, if has_the_type { finding } else { Finding::Absent })
    });
    Ok(Examined(examined.collect()))
}

/// Loads them one at a time, so that a damaged one hides no other. Few duplicates are kept.
async fn documents(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    ids: &[DuplicateId],
) -> database::Result<Vec<Document>> {
    let mut documents = Vec::new();
    for &id in ids {
        // The savepoint keeps the transaction usable when it is PostgreSQL that finds the damage.
        let mut savepoint = db.begin().await?;
        documents.push(match duplicates::load(&mut savepoint, bodies, scope, id).await {
            Err(database::Error::Corrupt(_)) => Document::damaged(),
            loaded => loaded?.as_ref().map(Document::of_payload).unwrap_or_default(),
        });
        savepoint.rollback().await?;
    }
    Ok(documents)
}
