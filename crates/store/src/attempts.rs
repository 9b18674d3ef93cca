use bodies::{AccountKey, Bodies, Exchange, Place};
use domain::{AccountScope, DeliveryId, EventId, Page, Paging, Timestamp, words};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{column, queue::Trigger};

words! {
    /// Why an attempt got no answer, or one that cannot be used.
    pub stored enum AttemptError {
        BlockedAddress = "blocked_address",
        LookupFailed = "lookup_failed",
        ConnectionRefused = "connection_refused",
        ConnectionFailed = "connection_failed",
        BadCertificate = "bad_certificate",
        TlsFailed = "tls_failed",
        TimedOut = "timed_out",
        ConnectionLost = "connection_lost",
        Redirect = "redirect",
        TokenRequestFailed = "token_request_failed",
        PullLeaseExpired = "pull_lease_expired",
        PullFailed = "pull_failed",
        AuthFailed = "auth_failed",
        TargetNotFound = "target_not_found",
        Unroutable = "unroutable",
        MessageTooLarge = "message_too_large",
        BrokerError = "broker_error",
        TransformFailed = "transform_failed",
        TransformSkipped = "transform_skipped",
    }
}

impl AttemptError {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::BlockedAddress => "The address is not public, and the operator has not allowed its network.",
            Self::LookupFailed => "The DNS lookup of the host name failed.",
            Self::ConnectionRefused => "The connection was refused: nothing listens on that port.",
            Self::ConnectionFailed => "The host could not be reached.",
            Self::BadCertificate => "The TLS certificate was refused. Check it with `openssl s_client`.",
            Self::TlsFailed => "The TLS handshake failed. Check the server with `openssl s_client`.",
            Self::TimedOut => "No answer came within the destination's timeout.",
            Self::ConnectionLost => "The connection ended without a valid answer.",
            Self::Redirect => "The answer was a redirect, which is never followed. Use the final URL.",
            Self::TokenRequestFailed => "The OAuth2 token URL gave no token. Check it, and the client's credentials.",
            Self::PullLeaseExpired => "It was pulled, and not acknowledged before its lease ended.",
            Self::PullFailed => "It was pulled, and reported as failed.",
            Self::AuthFailed => "The broker refused the credentials, or they lack the right to send there.",
            Self::TargetNotFound => "The queue, bucket, topic or exchange does not exist.",
            Self::Unroutable => "No queue is bound to the exchange with the message's routing key.",
            Self::MessageTooLarge => "The message is larger than the broker takes.",
            Self::BrokerError => "The broker did not take the message. Its reply says why.",
            Self::TransformFailed => "The script failed, so nothing was sent.",
            Self::TransformSkipped => "The script skipped the test event, so nothing was sent.",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Attempt {
    pub number: i32,
    pub trigger: Trigger,
    pub started_at: Timestamp,
    pub duration_ms: i32,
    pub response_status: Option<i32>,
    pub error: Option<AttemptError>,
    /// The cause, where `error` alone does not name it. Viewers read it, so it holds no secret.
    pub error_detail: Option<String>,
    pub response_body: Option<Vec<u8>>,
    /// `None` if nothing was sent, or if it was pulled.
    pub exchange: Option<Box<Exchange>>,
}

impl Attempt {
    /// The error in plain words.
    pub fn explanation(&self) -> Option<String> {
        self.error_detail.clone().or_else(|| Some(self.error?.explanation().to_owned()))
    }

    /// What is stored of its request and its answer, if it has either.
    pub(crate) fn sealed(&self, key: &AccountKey, delivery: DeliveryId) -> Option<Vec<u8>> {
        let (place, reply) = (Place::Reply(delivery.uuid(), self.number), self.response_body.as_deref());
        match &self.exchange {
            Some(exchange) => Some(key.seal_exchange(place, exchange, reply)),
            None => reply.map(|reply| seal_reply(key, place, reply)),
        }
    }
}

/// Most replies are empty, and those are stored as they are.
pub(crate) fn seal_reply(key: &AccountKey, place: Place, reply: &[u8]) -> Vec<u8> {
    if reply.is_empty() { Vec::new() } else { key.seal_body(place, reply) }
}

/// The exchange and the reply, from a row that has a plain reply, a sealed one or neither.
pub(crate) fn open(
    key: &AccountKey,
    place: Place,
    plain: Option<Vec<u8>>,
    sealed: Option<Vec<u8>>,
) -> database::Result<(Option<Exchange>, Option<Vec<u8>>)> {
    match sealed {
        Some(sealed) if !sealed.is_empty() => key.open_exchange(place, sealed),
        empty => Ok((None, plain.or(empty))),
    }
}

/// Newest first.
pub async fn list(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    delivery: DeliveryId,
    paging: Paging,
) -> database::Result<Page<Attempt>> {
    let below = i32::try_from(paging.below().as_u128()).unwrap_or(i32::MAX);
    let attempts = select(db, bodies, scope, &[delivery], below, paging.rows()).await?;
    // An attempt has no id, so its number stands in the cursor.
    let page = paging.page(attempts, |(_, attempt)| Uuid::from_u128(attempt.number.unsigned_abs().into()));
    Ok(page.map(|(_, attempt)| attempt))
}

/// All attempts of these deliveries, in no order.
pub async fn of_deliveries(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    deliveries: &[DeliveryId],
) -> database::Result<Vec<(DeliveryId, Attempt)>> {
    select(db, bodies, scope, deliveries, i32::MAX, i64::MAX).await
}

/// How many deliveries and attempts each of these events has, in their order.
pub async fn count_with_deliveries(
    db: &mut PgConnection,
    scope: AccountScope,
    events: &[EventId],
) -> sqlx::Result<Vec<i64>> {
    sqlx::query_scalar!(
        r#"
        SELECT (
            SELECT coalesce(sum(1 + (SELECT count(*) FROM all_attempts WHERE account_id = $1 AND delivery_id = delivery.id)), 0)
            FROM all_deliveries AS delivery WHERE account_id = $1 AND event_id = event
        )::bigint AS "count!"
        FROM unnest($2::uuid[]) WITH ORDINALITY AS events (event, place) ORDER BY place
        "#,
        scope.uuid(),
        &column(events, |id| id.uuid()),
    )
    .fetch_all(db)
    .await
}

/// What is sealed of an attempt is left out if it is damaged.
async fn select(
    db: &mut PgConnection,
    bodies: &Bodies,
    scope: AccountScope,
    deliveries: &[DeliveryId],
    below: i32,
    most: i64,
) -> database::Result<Vec<(DeliveryId, Attempt)>> {
    let rows = sqlx::query!(
        r#"
        SELECT delivery AS "delivery!", number AS "number!", trigger AS "trigger!: Trigger", started_at AS "started_at!",
            duration_ms AS "duration_ms!", response_status, error AS "error: AttemptError", error_detail, response_body, sealed_reply
        FROM unnest($2::uuid[]) AS delivery,
            LATERAL (SELECT * FROM all_attempts WHERE account_id = $1 AND delivery_id = delivery OFFSET 0) AS attempt
        WHERE number < $3 ORDER BY number DESC LIMIT $4
        "#,
        scope.uuid(),
        &column(deliveries, |id| id.uuid()),
        below,
        most,
    );
    let key = bodies.key(scope)?;
    let attempts = rows.fetch_all(db).await?.into_iter().map(|row| {
        let place = Place::Reply(row.delivery, row.number);
        let (exchange, response_body) = open(&key, place, row.response_body, row.sealed_reply).unwrap_or_default();
        let attempt = Attempt {
            number: row.number,
            trigger: row.trigger,
            started_at: row.started_at,
            duration_ms: row.duration_ms,
            response_status: row.response_status,
            error: row.error,
            error_detail: row.error_detail,
            response_body,
            exchange: exchange.map(Box::new),
        };
        (row.delivery.into(), attempt)
    });
    Ok(attempts.collect())
}
