//! Each function seals the next rows of one table, and returns the last id that it looked at. A row that is damaged is left
//! as it is.

use bodies::{Bodies, Place};
use database::{Error, Result};
use domain::{AccountScope, EventId};
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

use crate::{
    attempts, column, duplicates,
    fresh_bodies::{self, Sealed, stored_provider_id},
    payloads,
    selection::BYTES_PER_BATCH,
};

const ROWS_PER_BATCH: i64 = 500;

pub(super) async fn attempts(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    after: Uuid,
) -> Result<Option<Uuid>> {
    let last = sqlx::query_scalar!(
        "SELECT delivery_id FROM attempts WHERE account_id = $1 AND delivery_id > $2 ORDER BY delivery_id LIMIT $3",
        scope.uuid(),
        after,
        ROWS_PER_BATCH,
    );
    let Some(last) = last.fetch_all(&mut *db).await?.pop() else { return Ok(None) };
    let rows = sqlx::query!(
        r#"
        SELECT delivery_id, number, response_body AS "reply!" FROM attempts
        WHERE account_id = $1 AND delivery_id > $2 AND delivery_id <= $3 AND response_body <> ''
        "#,
        scope.uuid(),
        after,
        last,
    );
    let (key, rows) = (bodies.key(scope)?, rows.fetch_all(&mut *db).await?);
    // The last condition leaves out a reply that has been erased meanwhile.
    sqlx::query!(
        "
        UPDATE attempts SET response_body = NULL, sealed_reply = sealed
        FROM unnest($2::uuid[], $3::integer[], $4::bytea[]) AS reply (delivery, attempt, sealed)
        WHERE account_id = $1 AND delivery_id = ANY (ARRAY[delivery]) AND number = attempt AND response_body IS NOT NULL
        ",
        scope.uuid(),
        &column(&rows, |row| row.delivery_id),
        &column(&rows, |row| row.number),
        &column(&rows, |row| attempts::seal_reply(&key, Place::Reply(row.delivery_id, row.number), &row.reply)),
    )
    .execute(db)
    .await?;
    Ok(Some(last))
}

pub(super) async fn rejections(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    after: Uuid,
) -> Result<Option<Uuid>> {
    let next = sqlx::query_scalar!(
        "
        SELECT id FROM (
            SELECT id, sum(body_bytes) OVER (ORDER BY id) - body_bytes AS bytes_ahead FROM rejections
            WHERE account_id = $1 AND id > $2 AND NOT is_body_sealed ORDER BY id LIMIT $3
        ) AS next
        WHERE bytes_ahead < $4 ORDER BY id
        ",
        scope.uuid(),
        after,
        ROWS_PER_BATCH,
        BYTES_PER_BATCH,
    );
    let (key, next, mut rows) = (bodies.key(scope)?, next.fetch_all(&mut *db).await?, Vec::new());
    for id in &next {
        // The savepoint keeps the transaction usable when PostgreSQL finds damage.
        let mut savepoint = db.begin().await?;
        let row = sqlx::query!("SELECT id, body FROM rejections WHERE account_id = $1 AND id = $2", scope.uuid(), id);
        match row.fetch_optional(&mut *savepoint).await.map_err(Error::from) {
            Err(Error::Corrupt(_)) => {}
            row => rows.extend(row?),
        }
        savepoint.rollback().await?;
    }
    sqlx::query!(
        "
        UPDATE rejections SET body = sealed_body, is_body_sealed = true
        FROM unnest($2::uuid[], $3::bytea[]) AS converted (rejection, sealed_body)
        WHERE account_id = $1 AND id = ANY (ARRAY[rejection])
        ",
        scope.uuid(),
        &column(&rows, |row| row.id),
        &column(&rows, |row| key.seal_body(Place::Rejection(row.id), &row.body)),
    )
    .execute(db)
    .await?;
    Ok(next.last().copied())
}

/// These are converted one at a time, since few are kept in format 1.
pub(super) async fn kept_duplicates(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    after: Uuid,
) -> Result<Option<Uuid>> {
    let next = sqlx::query_scalar!(
        "SELECT id FROM kept_duplicates WHERE account_id = $1 AND id > $2 AND sealed_head IS NULL ORDER BY id LIMIT 1",
        scope.uuid(),
        after,
    );
    let Some(id) = next.fetch_optional(&mut *db).await? else { return Ok(None) };
    // The savepoint keeps the transaction usable when it is PostgreSQL that finds damage.
    let mut savepoint = db.begin().await?;
    let loaded = duplicates::load(&mut savepoint, bodies, scope, id.into()).await;
    savepoint.rollback().await?;
    let payload = match loaded {
        Ok(Some(payload)) => payload,
        Ok(None) | Err(Error::Corrupt(_)) => return Ok(Some(id)),
        Err(error) => return Err(error),
    };
    let key = bodies.key(scope)?;
    let Sealed { head, body } = Sealed::new(&key, Place::KeptDuplicate(id), &payload);
    sqlx::query!(
        "
        UPDATE kept_duplicates SET sealed_head = $3, body = $4, unpacked_bytes = $5, provider_event_id = $6, path = NULL,
            query = '', headers = ''
        WHERE account_id = $1 AND id = $2
        ",
        scope.uuid(),
        id,
        head,
        body,
        payload.body.len() as i32,
        stored_provider_id(Some(&key), &payload),
    )
    .execute(db)
    .await?;
    Ok(Some(id))
}

/// Their bodies become fresh ones, and are packed like any other.
pub(super) async fn events(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    after: Uuid,
) -> Result<Option<Uuid>> {
    let next = sqlx::query_scalar!(
        "
        SELECT id FROM (
            SELECT id, sum(coalesce(unpacked_bytes, length(body))) OVER (ORDER BY id) - coalesce(unpacked_bytes, length(body))
                AS bytes_ahead
            FROM events WHERE account_id = $1 AND id > $2 ORDER BY id LIMIT $3
        ) AS next
        WHERE bytes_ahead < $4 ORDER BY id
        ",
        scope.uuid(),
        after,
        ROWS_PER_BATCH,
        BYTES_PER_BATCH,
    );
    let next = next.fetch_all(&mut *db).await?;
    // The lock keeps the sweeper and erasures from missing the bodies that are about to be inserted.
    let inline = sqlx::query_scalar!(
        "
        SELECT id FROM events WHERE account_id = $1 AND id = ANY ($2) AND erased_at IS NULL AND (body <> '' OR unpacked_bytes IS NULL)
        ORDER BY id FOR NO KEY UPDATE
        ",
        scope.uuid(),
        &next,
    );
    let ids = column(&inline.fetch_all(&mut *db).await?, |&id| EventId::from(id));
    let (key, located) = (bodies.key(scope)?, payloads::locate_each(db, bodies, scope, &ids).await?);
    let seal = move || -> (Vec<_>, Vec<_>) {
        let whole = ids.into_iter().zip(located).filter_map(|(id, it)| Some((id, it.at_hand()?.whole()?)));
        let sealed = whole.map(|(id, payload)| {
            let hash = stored_provider_id(Some(&key), &payload);
            ((id, payload.body.len() as i32, Sealed::new(&key, Place::Event(id), &payload)), hash)
        });
        sealed.unzip()
    };
    let (sealed, hashes) = tokio::task::spawn_blocking(seal).await?;
    if !sealed.is_empty() {
        fresh_bodies::insert(db, scope, &sealed).await?;
        sqlx::query!(
            "
            UPDATE events SET body = '', unpacked_bytes = bytes, provider_event_id = hash, path = NULL, query = '', headers = ''
            FROM unnest($2::uuid[], $3::integer[], $4::bytea[]) AS converted (event, bytes, hash)
            WHERE account_id = $1 AND id = ANY (ARRAY[event])
            ",
            scope.uuid(),
            &column(&sealed, |(id, ..)| id.uuid()),
            &column(&sealed, |(_, bytes, _)| *bytes),
            hashes as _,
        )
        .execute(db)
        .await?;
    }
    Ok(next.last().copied())
}
