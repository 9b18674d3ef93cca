//! Downstream apps and brokers, and which events each wants.

mod brokers;
mod changes;
mod credentials;
pub(crate) mod declared;
mod kind;
pub mod overview;
mod record;
mod rules;
pub mod sending;
mod service_account;
pub mod target;
mod tls;
mod transform;

use domain::{AccountScope, DestinationId, Page, Paging, Secret};
use sqlx::PgConnection;

use self::record::Record;
use crate::{
    Changed, ConfigError, Installation, Result, Tenant, accounts,
    endpoints::{check_types_for, signers},
    input::Overlap,
    upgrades,
};

pub use self::{
    brokers::Template,
    changes::{DestinationChanges, NewDestination},
    credentials::{Basic, CustomHeaders, OAuth2},
    kind::DestinationKind,
    record::{BreakerSettings, Destination, PausedReason, Settings, Signing},
    service_account::ServiceAccount,
    tls::Tls,
    transform::{Env, ScriptSource, Transform},
};

pub async fn create(db: &mut PgConnection, tenant: Tenant<'_>, new: NewDestination) -> Result<(Destination, Secret)> {
    let record = new.into_record(tenant.scope, tenant.now())?;
    upgrades::require(db, rules::feature(&record)).await?;
    let account = accounts::begin_change(db, tenant.scope).await?;
    account.has_room("max_destinations", account.limits.max_destinations, record::count(db, tenant.scope).await?)?;
    check_endpoints(db, tenant.installation, &record).await?;
    check_types_for(db, tenant.scope, record.endpoint_ids.as_deref(), record.settings.event_types.as_ref()).await?;
    record.save(db, tenant.installation).await?;
    store::lanes::create(db, tenant.scope, record.id).await?;
    Ok((record.show(tenant.now()), record.secrets.signing.current().clone()))
}

pub async fn list(db: &mut PgConnection, tenant: Tenant<'_>, paging: Paging) -> Result<Page<Destination>> {
    Ok(record::list(db, tenant, paging).await?.map(|record| record.show(tenant.now())))
}

pub async fn get(db: &mut PgConnection, tenant: Tenant<'_>, id: DestinationId) -> Result<Destination> {
    Ok(record::get(db, tenant, id).await?.show(tenant.now()))
}

/// Passes for a deleted destination too, since its deliveries can still be asked for.
pub async fn must_have_existed(db: &mut PgConnection, scope: AccountScope, id: DestinationId) -> Result<()> {
    let found = sqlx::query!("SELECT id FROM destinations WHERE account_id = $1 AND id = $2", scope.uuid(), id.uuid());
    found.fetch_optional(db).await?.map(drop).ok_or(record::NOT_FOUND)
}

/// Whether the account has deleted every endpoint that it had.
pub async fn has_lost_all_endpoints(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<bool> {
    let all_deleted = sqlx::query_scalar!(
        "SELECT bool_and(deleted_at IS NOT NULL) FROM endpoints WHERE account_id = $1",
        scope.uuid()
    );
    Ok(all_deleted.fetch_one(db).await? == Some(true))
}

pub async fn update(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: DestinationId,
    changes: DestinationChanges,
) -> Result<Changed<Destination>> {
    // Types are checked only if this change touches them, so that old ones cannot block another change, such as a
    // pause.
    let checks_types = changes.sets_types_or_endpoints();
    let changed = change(db, tenant, id, |record| changes.apply(record)).await?;
    if checks_types {
        let Destination { endpoint_ids, settings, .. } = &changed.after;
        check_types_for(db, tenant.scope, endpoint_ids.as_deref(), settings.event_types.as_ref()).await?;
    }
    Ok(changed)
}

/// Until the overlap ends, each attempt carries a signature under both secrets.
pub async fn rotate_secret(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: DestinationId,
    secret: Option<Secret>,
    overlap: Overlap,
) -> Result<(Destination, Secret)> {
    let secret = secret.map_or_else(|| Ok(Secret::random_signing_key()), changes::usable_secret)?;
    let rotate = |record: &mut Record| {
        record.secrets.signing.rotate(secret.clone(), overlap.0, tenant.now());
        Ok(())
    };
    Ok((change(db, tenant, id, rotate).await?.after, secret))
}

/// From now on each attempt is signed with the present secret alone.
pub async fn end_overlap(db: &mut PgConnection, tenant: Tenant<'_>, id: DestinationId) -> Result<Changed<Destination>> {
    let end = |record: &mut Record| {
        record.secrets.signing.end_overlap();
        Ok(())
    };
    change(db, tenant, id, end).await
}

pub async fn delete(db: &mut PgConnection, tenant: Tenant<'_>, id: DestinationId) -> Result<Destination> {
    let bury = |record: &mut Record| {
        record.deleted_at = Some(tenant.now());
        Ok(())
    };
    Ok(change(db, tenant, id, bury).await?.before)
}

/// Makes the destination's lane drop the rows that it has read ahead, and probe at once if the receiver was down. A
/// manual retry needs both.
pub async fn raise_revision(db: &mut PgConnection, scope: AccountScope, id: DestinationId) -> Result<()> {
    accounts::begin_change(db, scope).await?;
    let raise_revision = sqlx::query!(
        "UPDATE destinations SET revision = revision + 1 WHERE account_id = $1 AND id = $2 AND deleted_at IS NULL",
        scope.uuid(),
        id.uuid(),
    );
    match raise_revision.execute(db).await?.rows_affected() {
        0 => Err(ConfigError::conflict("destination_deleted", "Its destination was deleted, so it has nowhere to go.")),
        _ => Ok(()),
    }
}

/// Edits and saves a destination, and wakes its lane, since what was waiting may now be sent or cancelled.
async fn change(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: DestinationId,
    edit: impl FnOnce(&mut Record) -> Result<()>,
) -> Result<Changed<Destination>> {
    accounts::begin_change(db, tenant.scope).await?;
    let mut record = record::get(db, tenant, id).await?;
    let (before, is_known_to_all_nodes) = (record.show(tenant.now()), rules::feature(&record).is_some());
    edit(&mut record)?;
    upgrades::require(db, rules::feature(&record).filter(|_| !is_known_to_all_nodes)).await?;
    check_endpoints(db, tenant.installation, &record).await?;
    record.save(db, tenant.installation).await?;
    store::lanes::wake(db, tenant.scope, id).await?;
    Ok(Changed { before, after: record.show(tenant.now()) })
}

async fn check_endpoints(db: &mut PgConnection, installation: &Installation, record: &Record) -> Result<()> {
    let resigns = record.settings.signing == Signing::Provider;
    let Some(ids) = record.endpoint_uuids() else {
        let message = "must be given with `signing: \"provider\"`, to say whose secrets sign";
        return if resigns { Err(ConfigError::invalid("endpoint_ids", message)) } else { Ok(()) };
    };
    let found = sqlx::query_scalar!(
        "SELECT id FROM endpoints WHERE account_id = $1 AND id = ANY ($2) AND deleted_at IS NULL",
        record.scope.uuid(),
        &ids,
    );
    if found.fetch_all(&mut *db).await?.len() < ids.len() {
        return Err(ConfigError::NotFound("endpoint"));
    }
    for id in ids.into_iter().filter(|_| resigns) {
        signers::of_endpoint(db, installation.tenant(record.scope), id.into()).await?;
    }
    Ok(())
}
