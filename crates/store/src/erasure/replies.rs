//! Erases receivers' replies. A reply can name a person whom its event does not, and then only the reply is erased.

use bodies::{
    Exchange, Place,
    search::{Document, Finding},
};
use domain::{AccountScope, EventId, Headers};
use sqlx::PgConnection;
use uuid::Uuid;

use super::Search;
use crate::{attempts, column};

/// An attempt keeps a few kilobytes at most, so these deliveries have a few megabytes of them.
const DELIVERIES_AT_A_TIME: usize = 200;
/// Nearly every answer has these, so a text such as `May` or `1234` would erase the replies to other people's events.
const IMPERSONAL_HEADERS: [&str; 4] = ["date", "content-length", "content-type", "server"];

#[derive(Default)]
pub struct Replies {
    /// Each is a delivery's id and an attempt's number.
    pub found: Vec<(Uuid, i32)>,
    pub undecodable: usize,
}

/// Searches the replies to all deliveries of these events, pending or ended.
pub async fn search(
    db: &mut PgConnection,
    scope: AccountScope,
    search: Search<'_>,
    events: &[EventId],
) -> database::Result<Replies> {
    let (key, mut replies) = (search.bodies.key(scope)?, Replies::default());
    for deliveries in deliveries_of(db, scope, events).await?.chunks(DELIVERIES_AT_A_TIME) {
        let rows = sqlx::query!(
            r#"
            SELECT delivery_id AS "delivery_id!", number AS "number!", response_body, sealed_reply
            FROM unnest($2::uuid[]) AS delivery,
                LATERAL (SELECT * FROM all_attempts WHERE account_id = $1 AND delivery_id = delivery OFFSET 0) AS attempt
            WHERE coalesce(sealed_reply, response_body) <> ''
            "#,
            scope.uuid(),
            deliveries,
        );
        let rows = rows.fetch_all(&mut *db).await?.into_iter().map(|row| {
            let place = Place::Reply(row.delivery_id, row.number);
            let document = attempts::open(&key, place, row.response_body, row.sealed_reply).map(document_of).ok();
            ((row.delivery_id, row.number), document.unwrap_or_else(Document::damaged))
        });
        let (mut attempts, mut documents): (Vec<_>, Vec<_>) = rows.unzip();
        while !documents.is_empty() {
            let findings = search.look_in_each(scope, documents.clone()).await?;
            documents.drain(..findings.len());
            for (attempt, finding) in attempts.drain(..findings.len()).zip(findings) {
                replies.found.extend((finding == Finding::Found).then_some(attempt));
                replies.undecodable += usize::from(finding == Finding::Undecodable);
            }
        }
    }
    Ok(replies)
}

/// A script can have put the text into the request's path or headers, and a receiver into its own headers.
fn document_of((exchange, reply): (Option<Exchange>, Option<Vec<u8>>)) -> Document {
    let Exchange { url, changed_headers, response_headers, .. } = exchange.unwrap_or_default();
    let headers = Headers::from([changed_headers, response_headers].concat());
    let document = Document::of_body(&Headers::default(), reply.unwrap_or_default().into());
    let path = url.splitn(4, '/').nth(3).map(str::to_owned);
    document
        .with(path)
        .with(headers.iter().filter(|(name, _)| !IMPERSONAL_HEADERS.contains(name)).map(|(_, value)| value))
}

/// A retry by hand moves a first attempt's reply from its delivery's row to `attempts`. The lock waits for one that is
/// under way, so that the next statement sees the reply where it has gone.
async fn lock(db: &mut PgConnection, scope: AccountScope, deliveries: &[Uuid]) -> sqlx::Result<()> {
    sqlx::query!(
        "SELECT id FROM deliveries WHERE account_id = $1 AND id = ANY ($2) ORDER BY id FOR NO KEY UPDATE",
        scope.uuid(),
        deliveries,
    )
    .fetch_all(db)
    .await
    .map(drop)
}

pub async fn erase(db: &mut PgConnection, scope: AccountScope, replies: &Replies) -> sqlx::Result<()> {
    let deliveries = column(&replies.found, |(delivery, _)| *delivery);
    lock(db, scope, &deliveries).await?;
    sqlx::query!(
        "
        WITH first_attempts AS (
            UPDATE deliveries SET sealed_reply = NULL WHERE account_id = $1 AND id = ANY ($4) AND sealed_reply IS NOT NULL
        )
        UPDATE attempts SET response_body = NULL, sealed_reply = NULL FROM unnest($2::uuid[], $3::integer[]) AS found (delivery, attempt)
        WHERE account_id = $1 AND delivery_id = ANY (ARRAY[delivery]) AND number = attempt
        ",
        scope.uuid(),
        &deliveries,
        &column(&replies.found, |(_, number)| *number),
        &replies.found.iter().filter(|(_, number)| *number == 1).map(|(delivery, _)| *delivery).collect::<Vec<_>>(),
    )
    .execute(db)
    .await
    .map(drop)
}

pub(super) async fn erase_all_of(db: &mut PgConnection, scope: AccountScope, events: &[EventId]) -> sqlx::Result<()> {
    let deliveries = deliveries_of(db, scope, events).await?;
    sqlx::query!(
        "
        WITH first_attempts AS (
            UPDATE deliveries SET sealed_reply = NULL WHERE account_id = $1 AND id = ANY ($2) AND sealed_reply IS NOT NULL
        )
        UPDATE attempts SET response_body = NULL, sealed_reply = NULL
        WHERE account_id = $1 AND delivery_id = ANY ($2) AND coalesce(sealed_reply, response_body) IS NOT NULL
        ",
        scope.uuid(),
        &deliveries,
    )
    .execute(db)
    .await
    .map(drop)
}

async fn deliveries_of(db: &mut PgConnection, scope: AccountScope, events: &[EventId]) -> sqlx::Result<Vec<Uuid>> {
    sqlx::query_scalar!(
        r#"
        SELECT id AS "id!" FROM unnest($2::uuid[]) AS event,
            LATERAL (SELECT id FROM all_deliveries WHERE account_id = $1 AND event_id = event OFFSET 0) AS delivery
        "#,
        scope.uuid(),
        &column(events, |id| id.uuid()),
    )
    .fetch_all(db)
    .await
}
