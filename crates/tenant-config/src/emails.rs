//! The outbox. Mail is a row first, so it commits with its cause, and no request waits for a mail server.

use database::Place;
use domain::{Email, Span, uuid_at};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{Installation, Result};

const LIFETIME: Span = Span::hours(24);

#[derive(Debug, Serialize, Deserialize)]
pub struct Letter {
    pub to: Email,
    pub subject: String,
    pub text: String,
}

fn place(id: Uuid) -> Place {
    Place { table: "emails", owner: Uuid::nil(), id }
}

pub async fn queue(db: &mut PgConnection, installation: &Installation, letter: &Letter) -> Result<()> {
    let now = installation.clock.now();
    let id = uuid_at(now);
    sqlx::query!(
        "INSERT INTO emails (id, sealed, due_at, expires_at) VALUES ($1, $2, $3, $4)",
        id,
        installation.sealer.seal(place(id), letter),
        now,
        now + LIFETIME,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Takes the next letter, which comes due again unless it is [`remove`]d: after a minute, and ever later.
pub async fn take_next(db: &mut PgConnection, installation: &Installation) -> Result<Option<(Uuid, Letter)>> {
    let taken = sqlx::query!(
        "
        UPDATE emails SET attempts = attempts + 1, due_at = $1::timestamptz + (attempts + 1) * interval '1 minute'
        WHERE id = (SELECT id FROM emails WHERE due_at <= $1 AND expires_at > $1 ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING id, sealed
        ",
        installation.clock.now(),
    );
    let Some(row) = taken.fetch_all(db).await?.pop() else { return Ok(None) };
    Ok(Some((row.id, installation.sealer.open(place(row.id), &row.sealed)?)))
}

pub async fn remove(db: &mut PgConnection, id: Uuid) -> sqlx::Result<()> {
    sqlx::query!("DELETE FROM emails WHERE id = $1", id).execute(db).await.map(drop)
}
