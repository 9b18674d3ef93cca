//! An account has one open alert for each kind and subject, so an outage is one alert however many events it touches.

use domain::{AccountId, AccountScope, AlertId, Page, Paging, SystemScope, Timestamp, uuid_at, words};
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

use crate::column;

// A new kind goes last, so that the order tells which release brought it.
words! {
    pub stored enum AlertKind {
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
        ChannelFailing = "channel_failing",
        DeliveriesSkipped = "deliveries_skipped",
        DuplicatesDiffer = "duplicates_differ",
        EventsUnrouted = "events_unrouted",
        RejectionsExpiring = "rejections_expiring",
        TransformFailing = "transform_failing",
        RecoveryFailing = "recovery_failing",
    }
}

#[derive(Debug, Clone)]
pub struct AlertRow {
    pub account_id: Uuid,
    pub account_name: String,
    pub id: AlertId,
    pub kind: AlertKind,
    pub subject: Uuid,
    /// The subject's name, unless the subject has been purged.
    pub name: Option<String>,
    pub count: i64,
    pub raised_at: Timestamp,
    pub updated_at: Timestamp,
    pub resolved_at: Option<Timestamp>,
}

/// Something that is wrong, and how many times or for how many events.
#[derive(Debug, Clone, Copy)]
pub struct Occurrence {
    pub scope: AccountScope,
    pub subject: Uuid,
    pub count: i64,
}

/// Opens an alert for each, or adds to the count of the one that is open.
pub async fn raise_or_add(
    db: &mut PgConnection,
    kind: AlertKind,
    occurrences: &[Occurrence],
    now: Timestamp,
) -> sqlx::Result<()> {
    upsert(db, kind, occurrences, true, now).await
}

/// Opens an alert for each, or sets the count of the one that is open.
pub async fn raise_or_set(
    db: &mut PgConnection,
    kind: AlertKind,
    occurrences: &[Occurrence],
    now: Timestamp,
) -> sqlx::Result<()> {
    upsert(db, kind, occurrences, false, now).await
}

async fn upsert(
    db: &mut PgConnection,
    kind: AlertKind,
    occurrences: &[Occurrence],
    adds: bool,
    now: Timestamp,
) -> sqlx::Result<()> {
    if occurrences.is_empty() {
        return Ok(());
    }
    sqlx::query!(
        "
        INSERT INTO alerts AS open (account_id, id, subject, count, kind, raised_at, updated_at)
        SELECT occurrence.*, $5, $6, $6 FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::bigint[]) AS occurrence (account_id, id, subject, count)
        WHERE (SELECT deleted_at IS NULL FROM accounts WHERE id = occurrence.account_id) ORDER BY account_id, subject
        ON CONFLICT (account_id, kind, subject) WHERE resolved_at IS NULL
        DO UPDATE SET count = excluded.count + open.count * $7::boolean::integer, updated_at = $6
        WHERE $7 OR excluded.count <> open.count
        ",
        &column(occurrences, |occurrence| occurrence.scope.uuid()),
        &column(occurrences, |_| uuid_at(now)),
        &column(occurrences, |occurrence| occurrence.subject),
        &column(occurrences, |occurrence| occurrence.count),
        kind.as_str(),
        now,
        adds,
    )
    .execute(db)
    .await
    .map(drop)
}

/// Adds the rows of `alert_deltas` to their alerts, in one commit. Ingest only appends to that table, so that no writer
/// of events waits for the lock on an alert's row.
pub async fn raise_from_deltas(db: &mut PgConnection, system: SystemScope, now: Timestamp) -> sqlx::Result<()> {
    let mut tx = db.begin().await?;
    let deltas = sqlx::query!(
        r#"
        WITH taken AS (DELETE FROM alert_deltas RETURNING *)
        SELECT kind AS "kind!: AlertKind", account_id AS "account_id!", endpoint_id AS "endpoint_id!", sum(count)::bigint AS "count!"
        FROM taken GROUP BY 1, 2, 3 ORDER BY 1
        "#
    );
    for of_kind in deltas.fetch_all(&mut *tx).await?.chunk_by(|one, next| one.kind == next.kind) {
        let occurrences = column(of_kind, |delta| Occurrence {
            scope: system.scope_of(delta.account_id),
            subject: delta.endpoint_id,
            count: delta.count,
        });
        raise_or_add(&mut tx, of_kind[0].kind, &occurrences, now).await?;
    }
    tx.commit().await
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

/// Resolves the open alerts of a kind that have not changed since `quiet_since`, except those about a subject in
/// `lasting`.
pub async fn resolve_others(
    db: &mut PgConnection,
    _: SystemScope,
    kind: AlertKind,
    lasting: &[Occurrence],
    quiet_since: Timestamp,
    now: Timestamp,
) -> sqlx::Result<()> {
    sqlx::query!(
        "
        UPDATE alerts SET resolved_at = $4
        WHERE resolved_at IS NULL AND kind = $1 AND updated_at <= $3 AND subject NOT IN (SELECT unnest($2::uuid[]))
        ",
        kind.as_str(),
        &column(lasting, |occurrence| occurrence.subject),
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
        SELECT account_id, id, kind AS "kind: _", subject, count, raised_at, updated_at, resolved_at,
            name_of($1, subject) AS name, coalesce(name_of($1, $1), '') AS "account_name!"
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

/// How many alerts [`list_everywhere`] has on all its pages.
pub async fn count_everywhere(
    db: &mut PgConnection,
    _: SystemScope,
    account: Option<AccountId>,
    Wanted { kind, is_open, .. }: Wanted,
) -> sqlx::Result<i64> {
    let (account, kind) = (account.map(AccountId::uuid), kind.map(AlertKind::as_str));
    let total = sqlx::query_scalar!(
        r#"
        SELECT count(*) AS "count!" FROM alerts JOIN accounts ON accounts.id = account_id
        WHERE deleted_at IS NULL AND ($1::uuid IS NULL OR account_id = $1) AND ($2::text IS NULL OR kind = $2)
            AND ($3::boolean IS NULL OR (resolved_at IS NULL) = $3)
        "#,
        account,
        kind,
        is_open,
    );
    total.fetch_one(db).await
}

/// The alerts of one account or of all that are not deleted, for operators.
pub async fn list_everywhere(
    db: &mut PgConnection,
    _: SystemScope,
    account: Option<AccountId>,
    Wanted { kind, is_open, .. }: Wanted,
    paging: Paging,
) -> sqlx::Result<Page<AlertRow>> {
    let (account, kind) = (account.map(AccountId::uuid), kind.map(AlertKind::as_str));
    let alerts = sqlx::query_as!(
        AlertRow,
        r#"
        SELECT account_id, accounts.name AS account_name, alerts.id, kind AS "kind: _", subject, count, raised_at, updated_at,
            resolved_at, name_of(account_id, subject) AS name
        FROM alerts JOIN accounts ON accounts.id = account_id
        WHERE deleted_at IS NULL AND ($1::uuid IS NULL OR account_id = $1) AND ($2::text IS NULL OR kind = $2)
            AND ($3::boolean IS NULL OR (resolved_at IS NULL) = $3) AND alerts.id < $4
        ORDER BY alerts.id DESC LIMIT $5
        "#,
        account,
        kind,
        is_open,
        paging.below(),
        paging.rows(),
    );
    Ok(paging.page(alerts.fetch_all(db).await?, |alert| alert.id.uuid()))
}
