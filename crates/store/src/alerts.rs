//! Alerts, and the messages that tell of them. An account has one open alert for each kind and subject, so an outage
//! is one alert however many events it touches.

use domain::{AccountScope, AlertId, ChannelId, Page, Paging, Timestamp, uuid_at, words};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::column;

words! {
    #[derive(sqlx::Type)]
    #[sqlx(type_name = "text", rename_all = "snake_case")]
    pub enum AlertKind {
        DeliveryFailed = "delivery_failed",
        DestinationDown = "destination_down",
        DestinationGone = "destination_gone",
        BacklogOld = "backlog_old",
        Rejections = "rejections",
        EndpointSilent = "endpoint_silent",
        QuotaNear = "quota_near",
        QuotaPassed = "quota_passed",
        EventsExpiring = "events_expiring",
        EventsExpired = "events_expired",
    }
}

#[derive(Debug, Clone)]
pub struct AlertRow {
    pub account_id: Uuid,
    pub id: AlertId,
    pub kind: AlertKind,
    pub subject: Uuid,
    /// Of the subject, unless that has been purged.
    pub name: Option<String>,
    pub count: i64,
    pub raised_at: Timestamp,
    pub updated_at: Timestamp,
    pub resolved_at: Option<Timestamp>,
}

/// Something that is wrong, and how many times or for how many events.
#[derive(Debug, Clone, Copy)]
pub struct Trouble {
    pub scope: AccountScope,
    pub subject: Uuid,
    pub count: i64,
}

/// Opens an alert for each, or adds to the count of the one that is open.
pub async fn raise(db: &mut PgConnection, kind: AlertKind, troubles: &[Trouble], now: Timestamp) -> sqlx::Result<()> {
    upsert(db, kind, troubles, true, now).await
}

/// Opens an alert for each, or sets the count of the one that is open.
pub async fn report(db: &mut PgConnection, kind: AlertKind, troubles: &[Trouble], now: Timestamp) -> sqlx::Result<()> {
    upsert(db, kind, troubles, false, now).await
}

async fn upsert(
    db: &mut PgConnection,
    kind: AlertKind,
    troubles: &[Trouble],
    adds: bool,
    now: Timestamp,
) -> sqlx::Result<()> {
    if troubles.is_empty() {
        return Ok(());
    }
    sqlx::query!(
        "
        INSERT INTO alerts AS open (account_id, id, subject, count, kind, raised_at, updated_at)
        SELECT trouble.*, $5, $6, $6 FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::bigint[]) AS trouble (account_id, id, subject, count)
        WHERE (SELECT deleted_at IS NULL FROM accounts WHERE id = trouble.account_id) ORDER BY account_id, subject
        ON CONFLICT (account_id, kind, subject) WHERE resolved_at IS NULL
        DO UPDATE SET count = excluded.count + open.count * $7::boolean::integer, updated_at = $6
        WHERE $7 OR excluded.count <> open.count
        ",
        &column(troubles, |trouble| trouble.scope.uuid()),
        &column(troubles, |_| uuid_at(now)),
        &column(troubles, |trouble| trouble.subject),
        &column(troubles, |trouble| trouble.count),
        kind.as_str(),
        now,
        adds,
    )
    .execute(db)
    .await
    .map(drop)
}

pub async fn resolve(
    db: &mut PgConnection,
    scope: AccountScope,
    kind: AlertKind,
    subject: Uuid,
    now: Timestamp,
) -> sqlx::Result<()> {
    sqlx::query!(
        "UPDATE alerts SET resolved_at = $4 WHERE account_id = $1 AND kind = $2 AND subject = $3 AND resolved_at IS NULL",
        scope.uuid(),
        kind.as_str(),
        subject,
        now,
    )
    .execute(db)
    .await
    .map(drop)
}

/// Resolves the open alerts of a kind that have not changed since `quiet_since`, but for those about `lasting`.
pub async fn resolve_others(
    db: &mut PgConnection,
    kind: AlertKind,
    lasting: &[Trouble],
    quiet_since: Timestamp,
    now: Timestamp,
) -> sqlx::Result<()> {
    sqlx::query!(
        "
        UPDATE alerts SET resolved_at = $4
        WHERE resolved_at IS NULL AND kind = $1 AND updated_at <= $3 AND subject NOT IN (SELECT unnest($2::uuid[]))
        ",
        kind.as_str(),
        &column(lasting, |trouble| trouble.subject),
        quiet_since,
        now,
    )
    .execute(db)
    .await
    .map(drop)
}

#[derive(Debug, Default, Clone, Copy)]
pub struct Wanted {
    pub id: Option<AlertId>,
    pub kind: Option<AlertKind>,
    pub is_open: Option<bool>,
}

pub async fn list(
    db: &mut PgConnection,
    scope: AccountScope,
    wanted: Wanted,
    paging: Paging,
) -> sqlx::Result<Page<AlertRow>> {
    let alerts = sqlx::query_as!(
        AlertRow,
        r#"
        SELECT account_id, id, kind AS "kind: _", subject, count, raised_at, updated_at, resolved_at, coalesce(
            (SELECT settings ->> 'name' FROM destinations WHERE account_id = $1 AND id = subject),
            (SELECT settings ->> 'name' FROM endpoints WHERE account_id = $1 AND id = subject),
            (SELECT name FROM accounts WHERE id = $1 AND id = subject)
        ) AS name
        FROM alerts WHERE account_id = $1 AND id < $2 AND ($4::uuid IS NULL OR id = $4) AND ($5::text IS NULL OR kind = $5)
            AND ($6::boolean IS NULL OR (resolved_at IS NULL) = $6)
        ORDER BY id DESC LIMIT $3
        "#,
        scope.uuid(),
        paging.below(),
        paging.rows(),
        wanted.id.map(AlertId::uuid),
        wanted.kind.map(AlertKind::as_str),
        wanted.is_open,
    );
    Ok(paging.page(alerts.fetch_all(db).await?, |alert| alert.id.uuid()))
}

pub struct News {
    pub scope: AccountScope,
    pub id: AlertId,
    pub is_resolution: bool,
}

/// Marks the next alerts as told, for a transaction that then queues the messages. While a destination is down, its
/// failed deliveries and its backlog are no news.
pub async fn take_news(db: &mut PgConnection) -> sqlx::Result<Vec<News>> {
    let rows = sqlx::query!(
        "
        UPDATE alerts SET announced = CASE
            WHEN announced = 'raised' THEN 'resolved'
            WHEN kind IN ('delivery_failed', 'backlog_old') AND EXISTS (
                SELECT FROM alerts AS outage WHERE account_id = alerts.account_id AND subject = alerts.subject
                    AND kind IN ('destination_down', 'destination_gone') AND resolved_at IS NULL
            ) THEN 'muted'
            ELSE 'raised'
        END
        WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM alerts WHERE announced = 'nothing' OR (announced = 'raised' AND resolved_at IS NOT NULL)
            LIMIT 50 FOR UPDATE SKIP LOCKED
        ))
        RETURNING account_id, id, announced
        "
    );
    #[expect(clippy::disallowed_methods, reason = "the alert that was claimed names its account")]
    let news = rows.fetch_all(db).await?.into_iter().filter(|row| row.announced != "muted").map(|row| News {
        scope: AccountScope::vouch_for(row.account_id.into()),
        id: row.id.into(),
        is_resolution: row.announced == "resolved",
    });
    Ok(news.collect())
}

pub struct Message {
    pub scope: AccountScope,
    pub id: Uuid,
    pub channel_id: ChannelId,
    pub body: String,
    /// This one included.
    pub attempts: i32,
}

pub async fn queue_message(
    db: &mut PgConnection,
    scope: AccountScope,
    channel: ChannelId,
    body: &str,
    now: Timestamp,
) -> sqlx::Result<()> {
    sqlx::query!(
        "INSERT INTO alert_messages (account_id, id, channel_id, body, due_at) VALUES ($1, $2, $3, $4, $5)",
        scope.uuid(),
        uuid_at(now),
        channel.uuid(),
        body,
        now,
    )
    .execute(db)
    .await
    .map(drop)
}

/// Takes each channel's oldest message, if that is due, until `until`. So a channel hears things in order, and one
/// that hangs takes one slot.
pub async fn take_messages(
    db: &mut PgConnection,
    limit: usize,
    now: Timestamp,
    until: Timestamp,
) -> sqlx::Result<Vec<Message>> {
    let rows = sqlx::query!(
        "
        UPDATE alert_messages SET attempts = attempts + 1, due_at = $3 WHERE due_at <= $2 AND ctid = ANY (ARRAY(
            SELECT ctid FROM (SELECT DISTINCT ON (channel_id) ctid, due_at FROM alert_messages ORDER BY channel_id, id) AS oldest
            WHERE due_at <= $2 ORDER BY due_at LIMIT $1
        ))
        RETURNING account_id, id, channel_id, body, attempts
        ",
        limit as i64,
        now,
        until,
    );
    #[expect(clippy::disallowed_methods, reason = "the message that was claimed names its account")]
    let messages = rows.fetch_all(db).await?.into_iter().map(|row| Message {
        scope: AccountScope::vouch_for(row.account_id.into()),
        id: row.id,
        channel_id: row.channel_id.into(),
        body: row.body,
        attempts: row.attempts,
    });
    Ok(messages.collect())
}

/// With no time to try again, the message is done with.
pub async fn settle_message(db: &mut PgConnection, message: &Message, again_at: Option<Timestamp>) -> sqlx::Result<()> {
    sqlx::query!(
        "
        WITH done AS (DELETE FROM alert_messages WHERE account_id = $1 AND id = $2 AND $3::timestamptz IS NULL)
        UPDATE alert_messages SET due_at = $3 WHERE account_id = $1 AND id = $2 AND $3 IS NOT NULL
        ",
        message.scope.uuid(),
        message.id,
        again_at,
    )
    .execute(db)
    .await
    .map(drop)
}
