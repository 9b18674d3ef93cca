//! A holder reads its lane in rounds. One statement checks the term, deletes the wake rows that it sees, and reads
//! the configuration's version and the rows that are due. All of that sees one snapshot, so a wake row is deleted
//! only by a round that could see the deliveries that came with it.

use domain::{DeliveryId, EventId, Timestamp, words};
use sqlx::PgConnection;

use crate::{column, deliveries::Reason, lanes::Tenure};

words! {
    /// Why an attempt is made.
    #[derive(sqlx::Type)]
    #[sqlx(type_name = "text", rename_all = "snake_case")]
    pub enum Trigger { First = "first", Retry = "retry", Replay = "replay" }
}

impl Trigger {
    pub const ALL: [Self; 3] = [Self::First, Self::Retry, Self::Replay];
}

pub struct Round {
    pub tenure: Tenure,
    /// How many rows to read for each of [`Trigger::ALL`], so that no kind can push out another.
    pub wanted: [usize; 3],
    /// Rows that the holder has read already, and whose outcomes have not committed.
    pub known: Vec<DeliveryId>,
    /// Skips the dead index entries that a busy lane leaves behind it until the next vacuum.
    pub due_since: Option<Timestamp>,
}

#[derive(Debug, Clone)]
pub struct Due {
    pub id: DeliveryId,
    pub event_id: EventId,
    pub trigger: Trigger,
    pub due_at: Timestamp,
    pub body_bytes: usize,
    pub attempts_made: i32,
    pub retries_used: i32,
    pub generation: i32,
}

pub struct Reading {
    pub config_version: i64,
    pub due: Vec<Due>,
    /// The time of the first row that is not due yet.
    pub next_due_at: Option<Timestamp>,
}

/// `None` for a lane whose term has ended.
pub async fn read(db: &mut PgConnection, rounds: &[&Round], now: Timestamp) -> sqlx::Result<Vec<Option<Reading>>> {
    let known: Vec<_> = rounds.iter().flat_map(|round| round.known.iter().map(|id| id.uuid())).collect();
    let rows = sqlx::query!(
        r#"
        WITH lane AS (
            SELECT round.*, (SELECT config_version FROM accounts WHERE id = round.account_id), (
                SELECT min(next.due_at) FROM unnest(ARRAY['first', 'retry', 'replay']) AS kind, LATERAL (
                    SELECT due_at FROM queue
                    WHERE account_id = round.account_id AND destination_id = round.destination_id
                        AND trigger = kind AND due_at > $9
                    ORDER BY due_at LIMIT 1
                ) AS next
            ) AS next_due_at
            FROM unnest($1::uuid[], $2::uuid[], $3::bigint[], $4::timestamptz[], $5::bigint[], $6::bigint[], $7::bigint[])
                WITH ORDINALITY AS round (account_id, destination_id, term, since, firsts, retries, replays, position)
            WHERE term = (SELECT term FROM lanes WHERE destination_id = round.destination_id)
        ), seen AS (
            DELETE FROM wakes WHERE ctid = ANY (ARRAY(
                SELECT wake.ctid FROM lane, LATERAL (
                    SELECT ctid FROM wakes WHERE account_id = lane.account_id AND destination_id = lane.destination_id
                    LIMIT 5000
                ) AS wake
                -- A crash that brings wake rows back does no harm, so this commit need not wait for the disk.
                WHERE (SELECT set_config('synchronous_commit', 'off', true)) IS NOT NULL
            ))
        )
        SELECT lane.position AS "position!", lane.config_version AS "config_version!", lane.next_due_at,
            due.id AS "id?", due.event_id AS "event_id?", due.trigger AS "trigger?: Trigger", due.due_at AS "due_at?",
            due.body_bytes AS "body_bytes?", due.retries_used AS "retries_used?", due.generation AS "generation?",
            CASE WHEN due.trigger = 'retry' THEN (
                SELECT max(number) FROM attempts WHERE account_id = lane.account_id AND delivery_id = due.id
            ) END AS attempts_made
        FROM lane LEFT JOIN LATERAL (
            SELECT row.* FROM (VALUES ('first', firsts), ('retry', retries), ('replay', replays)) AS share (kind, rows),
            LATERAL (
                SELECT * FROM queue
                WHERE account_id = lane.account_id AND destination_id = lane.destination_id AND trigger = kind
                    AND due_at BETWEEN coalesce(since, '-infinity') AND $9 AND id NOT IN (SELECT unnest($8::uuid[]))
                ORDER BY due_at LIMIT share.rows
            ) AS row
        ) AS due ON true
        "#,
        &column(rounds, |round| round.tenure.scope.uuid()),
        &column(rounds, |round| round.tenure.destination_id.uuid()),
        &column(rounds, |round| round.tenure.term),
        column(rounds, |round| round.due_since) as _,
        &column(rounds, |round| round.wanted[0] as i64),
        &column(rounds, |round| round.wanted[1] as i64),
        &column(rounds, |round| round.wanted[2] as i64),
        &known,
        now,
    );
    let mut readings = column(rounds, |_| None);
    for row in rows.fetch_all(db).await? {
        let empty = Reading { config_version: row.config_version, due: Vec::new(), next_due_at: row.next_due_at };
        let due = || {
            Some(Due {
                id: row.id?.into(),
                event_id: row.event_id?.into(),
                trigger: row.trigger?,
                due_at: row.due_at?,
                body_bytes: row.body_bytes? as usize,
                attempts_made: row.attempts_made.unwrap_or(0),
                retries_used: row.retries_used?,
                generation: row.generation?,
            })
        };
        readings[row.position as usize - 1].get_or_insert(empty).due.extend(due());
    }
    Ok(readings)
}

/// Cancels up to `limit` of a lane's pending deliveries, and says how many.
pub async fn cancel(
    db: &mut PgConnection,
    tenure: Tenure,
    reason: Reason,
    limit: i64,
    now: Timestamp,
) -> sqlx::Result<u64> {
    let cancelled = sqlx::query!(
        "
        WITH cancelled AS (
            DELETE FROM queue WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM queue WHERE account_id = $1 AND destination_id = $2 ORDER BY trigger, due_at LIMIT $3
            ))
            RETURNING *
        )
        INSERT INTO deliveries (account_id, id, event_id, destination_id, created_at, generation, finished_at, status, reason)
        SELECT account_id, id, event_id, destination_id, created_at, generation, $4, 'cancelled', $5 FROM cancelled
        ",
        tenure.scope.uuid(),
        tenure.destination_id.uuid(),
        limit,
        now,
        reason.as_str(),
    );
    Ok(cancelled.execute(db).await?.rows_affected())
}
