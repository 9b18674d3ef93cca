//! What signs a delivery afresh in the provider's own scheme.

use domain::{AccountScope, EndpointId};
use providers::{Key, Verifier};
use sqlx::PgConnection;

use super::record::{self, NOT_FOUND, Record};
use crate::{ConfigError, Installation, Result};

pub struct Signer {
    pub verifier: Verifier,
    pub key: Key,
}

/// Works for a deleted endpoint too, whose events may still be on their way. `None` if it has no secret.
pub async fn load(
    db: &mut PgConnection,
    installation: &Installation,
    scope: AccountScope,
    id: EndpointId,
) -> Result<Option<Signer>> {
    signer_of(&record::find(db, installation, scope, id).await?.ok_or(NOT_FOUND)?)
}

pub(crate) async fn must_be_able_to_sign(
    db: &mut PgConnection,
    installation: &Installation,
    scope: AccountScope,
    id: EndpointId,
) -> Result<()> {
    let record = record::find(db, installation, scope, id).await?.ok_or(NOT_FOUND)?;
    if record.provider.can_resign() && signer_of(&record)?.is_none_or(|signer| signer.verifier.can_sign(&signer.key)) {
        return Ok(());
    }
    let why = "uses a public key, a plain token or a time inside the body, so its signature cannot be made again";
    Err(ConfigError::invalid("signing", format!("cannot be `provider`: {id} ({}) {why}", record.provider)))
}

fn signer_of(record: &Record) -> Result<Option<Signer>> {
    let Some(secrets) = &record.secrets.signing else { return Ok(None) };
    let verifier = Verifier::new(record.provider, &record.secrets.verification)?;
    Ok(Some(Signer { key: verifier.key(secrets.current())?, verifier }))
}
