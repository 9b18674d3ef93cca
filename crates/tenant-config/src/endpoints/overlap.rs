//! The time after a rotation in which the old secret or URL still works, and whether anyone still uses it.

use domain::{AccountScope, EndpointId, SecretRing, Timestamp, words};
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;

words! {
    pub enum Rotated { Secret = "secret", Url = "url" }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct OldCredential {
    pub expires_at: Timestamp,
    /// When a request last needed it, to the second. Null if none has since the rotation.
    pub last_used_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LastUses {
    pub(super) secret: Option<Timestamp>,
    pub(super) url: Option<Timestamp>,
}

impl OldCredential {
    pub(super) fn of(ring: &SecretRing, last_used_at: Option<Timestamp>, now: Timestamp) -> Option<Self> {
        ring.overlap_ends_at(now).map(|expires_at| Self { expires_at, last_used_at })
    }
}

/// An endpoint that is being changed is passed over, so that it holds up the notes of no other.
pub async fn note_use(
    db: &mut PgConnection,
    scope: AccountScope,
    id: EndpointId,
    old: Rotated,
    at: Timestamp,
) -> sqlx::Result<()> {
    let at = |kind| (old == kind).then_some(at);
    sqlx::query!(
        "
        UPDATE endpoints SET old_secret_used_at = greatest(old_secret_used_at, $3), old_url_used_at = greatest(old_url_used_at, $4)
        WHERE account_id = $1 AND id = (SELECT id FROM endpoints WHERE account_id = $1 AND id = $2 FOR NO KEY UPDATE SKIP LOCKED)
        ",
        scope.uuid(),
        id.uuid(),
        at(Rotated::Secret),
        at(Rotated::Url),
    )
    .execute(db)
    .await
    .map(drop)
}

/// Comes before any change. The last use is forgotten unless an earlier overlap goes on, to which it belongs.
pub(super) async fn forget_uses_of_ended(
    db: &mut PgConnection,
    scope: AccountScope,
    id: EndpointId,
    (secrets, tokens): (Option<&SecretRing>, &SecretRing),
    now: Timestamp,
) -> sqlx::Result<LastUses> {
    let goes_on = |ring: Option<&SecretRing>| ring.and_then(|ring| ring.overlap_ends_at(now)).is_some();
    sqlx::query_as!(
        LastUses,
        "
        UPDATE endpoints SET old_secret_used_at = CASE WHEN $3 THEN old_secret_used_at END,
            old_url_used_at = CASE WHEN $4 THEN old_url_used_at END
        WHERE account_id = $1 AND id = $2 RETURNING old_secret_used_at AS secret, old_url_used_at AS url
        ",
        scope.uuid(),
        id.uuid(),
        goes_on(secrets),
        goes_on(Some(tokens)),
    )
    .fetch_one(db)
    .await
}
