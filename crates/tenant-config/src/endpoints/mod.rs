//! Inbound URLs, each with its provider, secrets and dedup rule.

mod changes;
pub(crate) mod declared;
mod fixed_reply;
pub mod overlap;
mod record;
pub mod recovery;
mod recovery_settings;
pub mod route_copies;
pub mod routes;
pub mod signers;

use domain::{AccountScope, EndpointId, EventTypes, Page, Paging, Secret, SecretRing};
use providers::Provider;
use sqlx::PgConnection;

use self::{overlap::Rotated, record::Record};
use crate::{Changed, ConfigError, Result, Tenant, accounts, input::Overlap, upgrades};

pub use self::{
    changes::{EndpointChanges, NewEndpoint},
    fixed_reply::FixedReply,
    record::{Dedup, DedupScope, Endpoint, StaleEvents},
};

pub async fn create(db: &mut PgConnection, tenant: Tenant<'_>, new: NewEndpoint) -> Result<Endpoint> {
    upgrades::require(db, new.0.feature()).await?;
    let record = new.into_record(tenant.scope, tenant.now())?;
    let account = accounts::begin_change(db, tenant.scope).await?;
    account.has_room("max_endpoints", account.limits.max_endpoints, record::count(db, tenant.scope).await?)?;
    record.save(db, tenant.installation).await?;
    if record.settings.recovery.is_some() {
        recovery::restart(db, tenant, record.id, false).await?;
    }
    Ok(record.show(tenant.installation, &account.limits))
}

pub async fn list(db: &mut PgConnection, tenant: Tenant<'_>, paging: Paging) -> Result<Page<Endpoint>> {
    let account = accounts::get(db, tenant.scope).await?;
    Ok(record::list(db, tenant, paging).await?.map(|record| record.show(tenant.installation, &account.limits)))
}

pub async fn get(db: &mut PgConnection, tenant: Tenant<'_>, id: EndpointId) -> Result<Endpoint> {
    let account = accounts::get(db, tenant.scope).await?;
    Ok(record::get(db, tenant, id).await?.show(tenant.installation, &account.limits))
}

/// Passes for a deleted endpoint too, since its events can still be asked for, and for the id that published events have.
pub async fn must_have_existed(db: &mut PgConnection, scope: AccountScope, id: EndpointId) -> Result<()> {
    if id == EndpointId::NONE {
        return Ok(());
    }
    let found = sqlx::query!("SELECT id FROM endpoints WHERE account_id = $1 AND id = $2", scope.uuid(), id.uuid());
    found.fetch_optional(db).await?.map(drop).ok_or(record::NOT_FOUND)
}

/// Refuses a destination's type patterns if one has a space, and none of its endpoints has types that can hold spaces.
pub async fn check_types_for(
    db: &mut PgConnection,
    scope: AccountScope,
    listened_to: Option<&[EndpointId]>,
    types: Option<&EventTypes>,
) -> Result<()> {
    let Some(Err(why)) = types.map(EventTypes::refuse_spaces) else { return Ok(()) };
    let senders = sqlx::query!(
        r#"
        SELECT DISTINCT provider, settings ->> 'type_from' IS NOT NULL AS "has_own_types!" FROM endpoints
        WHERE account_id = $1 AND deleted_at IS NULL AND ($2::uuid[] IS NULL OR id = ANY ($2))
        "#,
        scope.uuid(),
        listened_to.map(|ids| ids.iter().map(|id| id.uuid()).collect::<Vec<_>>()) as _,
    );
    let senders = senders.fetch_all(db).await?;
    let has_spaces =
        senders.iter().any(|it| it.has_own_types || it.provider.parse().is_ok_and(Provider::types_may_hold_spaces));
    if has_spaces || senders.is_empty() { Ok(()) } else { Err(ConfigError::invalid("event_types", why)) }
}

pub async fn update(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: EndpointId,
    changes: EndpointChanges,
) -> Result<Changed<Endpoint>> {
    upgrades::require(db, changes.feature()).await?;
    let names_recovery = changes.recovery.is_some();
    let changed = change(db, tenant, id, |record| changes.apply(record, tenant.now())).await?;
    let (before, after) = (changed.before.recovery.as_ref(), changed.after.recovery.as_ref());
    if names_recovery && before.or(after).is_some() {
        let lists_the_same = before.zip(after).is_some_and(|(before, after)| before.lists_the_same_as(after));
        recovery::restart(db, tenant, id, lists_the_same).await?;
    }
    Ok(changed)
}

/// Without a `secret` it makes one, where the provider lets the receiver choose.
pub async fn rotate_secret(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: EndpointId,
    secret: Option<Secret>,
    overlap: Overlap,
) -> Result<(Endpoint, Secret)> {
    let (provider, now) = (record::get(db, tenant, id).await?.provider, tenant.now());
    let missing = || ConfigError::invalid("secret", format!("is required, because {provider} makes its own secrets"));
    let secret = secret.or_else(|| generate_secret(provider)).ok_or_else(missing)?;
    let rotate = |record: &mut Record| {
        match &mut record.secrets.signing {
            Some(ring) => ring.rotate(secret.clone(), overlap.0, now),
            none => *none = Some(SecretRing::new(secret.clone())),
        }
        record.settings.secret_set_at = Some(now);
        record.verifier().map(drop)
    };
    Ok((change(db, tenant, id, rotate).await?.after, secret))
}

fn generate_secret(provider: Provider) -> Option<Secret> {
    match provider.name() {
        "standard_webhooks" => Some(Secret::random_signing_key()),
        _ => provider.receiver_chooses_secret().then(|| Secret::random_token("")),
    }
}

pub async fn rotate_url(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: EndpointId,
    overlap: Overlap,
) -> Result<Endpoint> {
    let rotate = |record: &mut Record| {
        record.secrets.tokens.rotate(routes::new_token(), overlap.0, tenant.now());
        Ok(())
    };
    Ok(change(db, tenant, id, rotate).await?.after)
}

/// Stops the old secret, the old URL or both at once.
pub async fn end_overlap(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: EndpointId,
    only: Option<Rotated>,
) -> Result<Changed<Endpoint>> {
    let end = |Record { secrets, .. }: &mut Record| {
        let signing = secrets.signing.as_mut().filter(|_| only != Some(Rotated::Url));
        let tokens = (only != Some(Rotated::Secret)).then_some(&mut secrets.tokens);
        signing.into_iter().chain(tokens).for_each(SecretRing::end_overlap);
        Ok(())
    };
    change(db, tenant, id, end).await
}

pub async fn delete(db: &mut PgConnection, tenant: Tenant<'_>, id: EndpointId) -> Result<Endpoint> {
    let bury = |record: &mut Record| {
        record.deleted_at = Some(tenant.now());
        recovery::apply(None, record)
    };
    let endpoint = change(db, tenant, id, bury).await?.before;
    remove_from_destinations(db, tenant.scope, id).await?;
    if endpoint.recovery.is_some() {
        recovery::restart(db, tenant, id, false).await?;
    }
    Ok(endpoint)
}

async fn change(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: EndpointId,
    edit: impl FnOnce(&mut Record) -> Result<()>,
) -> Result<Changed<Endpoint>> {
    let account = accounts::begin_change(db, tenant.scope).await?;
    let mut record = record::get(db, tenant, id).await?;
    let rings = (record.secrets.signing.as_ref(), &record.secrets.tokens);
    record.last_uses = overlap::forget_uses_of_ended(db, tenant.scope, id, rings, tenant.now()).await?;
    let before = record.show(tenant.installation, &account.limits);
    edit(&mut record)?;
    record.save(db, tenant.installation).await?;
    Ok(Changed { before, after: record.show(tenant.installation, &account.limits) })
}

/// A list that is left empty selects nothing, so deleting an endpoint never widens a destination.
async fn remove_from_destinations(db: &mut PgConnection, scope: AccountScope, id: EndpointId) -> sqlx::Result<()> {
    sqlx::query!(
        "
        UPDATE destinations SET endpoint_ids = array_remove(endpoint_ids, $2), former_endpoint_ids = former_endpoint_ids || $2
        WHERE account_id = $1 AND $2 = ANY (endpoint_ids)
        ",
        scope.uuid(),
        id.uuid(),
    )
    .execute(db)
    .await
    .map(drop)
}
