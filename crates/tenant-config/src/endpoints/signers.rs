//! What signs a delivery afresh in the provider's own scheme.

use domain::{DestinationId, EndpointId, KeyRing};
use providers::{Key, Verifier};
use sqlx::PgConnection;

use super::record::{self, NOT_FOUND, Record};
use crate::{ConfigError, Result, Tenant};

pub struct Signer {
    pub verifier: Verifier,
    /// It holds the old secrets too, while a rotation overlaps.
    pub keys: KeyRing<Key>,
}

/// The signer for a destination's events that came by this endpoint. `None` if it has no secret.
///
/// Endpoints that share their dedup keys route as one, so the event may have come by one that the destination does not
/// name. The app knows only the secrets of those that it does name, so one of those signs. A deleted endpoint still
/// signs, since its events may be on their way.
pub async fn load(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    destination: DestinationId,
    came_by: EndpointId,
) -> Result<Option<Signer>> {
    let named = sqlx::query_scalar!(
        "
        SELECT endpoints.id FROM endpoints, destinations
        WHERE endpoints.account_id = $1 AND destinations.account_id = $1 AND destinations.id = $2
            AND endpoints.id = ANY (endpoint_ids || former_endpoint_ids)
            AND provider = (SELECT provider FROM endpoints WHERE account_id = $1 AND id = $3)
        ORDER BY endpoints.id <> $3, dedup_scope <> 'account', endpoints.deleted_at IS NOT NULL, endpoints.id LIMIT 1
        ",
        tenant.scope.uuid(),
        destination.uuid(),
        came_by.uuid(),
    );
    let id = named.fetch_optional(&mut *db).await?.map_or(came_by, EndpointId::from);
    signer_of(&record::find(db, tenant, id).await?.ok_or(NOT_FOUND)?)
}

/// An endpoint's own signer, or `None` if it has no secret. This fails if signing would give the secret away, or needs a key
/// that only the provider has.
pub async fn of_endpoint(db: &mut PgConnection, tenant: Tenant<'_>, id: EndpointId) -> Result<Option<Signer>> {
    let record = record::find(db, tenant, id).await?.ok_or(NOT_FOUND)?;
    let signer = signer_of(&record)?;
    let can_sign = |Signer { verifier, keys }: &Signer| keys.current().is_some_and(|key| verifier.can_sign(key));
    if record.provider.can_resign() && signer.as_ref().is_none_or(can_sign) {
        return Ok(signer);
    }
    let why = "uses a public key, a plain token or a time inside the body, so its signature cannot be made again";
    let (name, provider) = (record.settings.name, record.provider);
    Err(ConfigError::invalid("signing", format!("cannot be `provider`: the endpoint \"{name}\" ({provider}) {why}")))
}

fn signer_of(record: &Record) -> Result<Option<Signer>> {
    let Some(secrets) = &record.secrets.signing else { return Ok(None) };
    let verifier = Verifier::new(record.provider, &record.secrets.verification)?;
    Ok(Some(Signer { keys: secrets.keys(|secret| verifier.key(secret))?, verifier }))
}
