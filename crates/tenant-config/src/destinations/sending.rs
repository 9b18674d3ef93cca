//! All that is needed to send to one destination, as of one configuration version.

use domain::{DestinationId, KeyRing, Rate, TargetUrl};
use providers::standard_webhooks::SigningKey;
use sqlx::PgConnection;
use store::alerts::{self, AlertKind, Occurrence};

use super::{
    credentials::CustomHeaders,
    record::{NOT_FOUND, PausedReason, Secrets, Settings, binding},
    target::Target,
    tls::Tls,
    transform::Transform,
};
use crate::{
    ConfigError, Result, Tenant,
    audit::{self, Act, Actor},
    columns::from_column,
    limits::Limits,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Running,
    /// Paused, or its account is suspended or deleted.
    Stopped,
    Deleted,
}

pub struct SendingConfig {
    pub config_version: i64,
    /// Raised whenever its owner does something that makes a receiver that was down worth trying at once.
    pub revision: i64,
    pub state: State,
    pub target: Target,
    /// As its owner gave it. The target has it in the form that its transport needs.
    pub url: Option<TargetUrl>,
    pub headers: CustomHeaders,
    pub tls: Option<Tls>,
    pub transform: Option<Transform>,
    pub keys: KeyRing<SigningKey>,
    /// Without the types and the filter, which routing has applied already and which can be large.
    pub settings: Settings,
    /// The plan's delivery rate, which all of the account's lanes share.
    pub delivery_rate: Option<Rate>,
}

pub async fn load(db: &mut PgConnection, tenant: Tenant<'_>, id: DestinationId) -> Result<SendingConfig> {
    let row = sqlx::query!(
        r#"
        SELECT settings - 'filter' - 'event_types' AS "settings!", sealed, destinations.deleted_at, revision, config_version,
            suspended OR paused_reason IS NOT NULL OR accounts.deleted_at IS NOT NULL AS "stopped!",
            (SELECT limits FROM plans WHERE name = plan) || overrides AS "limits!"
        FROM destinations, accounts WHERE account_id = $1 AND destinations.id = $2 AND accounts.id = $1
        "#,
        tenant.scope.uuid(),
        id.uuid(),
    );
    let row = row.fetch_optional(db).await?.ok_or(NOT_FOUND)?;
    let secrets: Secrets = tenant.installation.sealer.open(binding(tenant.scope.uuid(), id.uuid()), &row.sealed)?;
    let settings: Settings = from_column(row.settings)?;
    Ok(SendingConfig {
        config_version: row.config_version,
        state: match row.deleted_at {
            Some(_) => State::Deleted,
            None if row.stopped => State::Stopped,
            None => State::Running,
        },
        revision: row.revision,
        target: Target::new(&settings, &secrets).map_err(ConfigError::unreadable)?,
        url: secrets.url,
        headers: secrets.headers,
        tls: secrets.tls,
        transform: secrets.transform,
        keys: secrets.signing.keys(SigningKey::new).map_err(ConfigError::unreadable)?,
        settings,
        delivery_rate: Limits::from_column(row.limits)?.delivery_rate,
    })
}

/// Pauses a destination that answered 410, unless the configuration has changed since the request was made: its
/// owner may just have corrected the URL.
pub async fn pause_as_gone(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: DestinationId,
    config_version: i64,
) -> Result<()> {
    let paused = sqlx::query!(
        "
        WITH unchanged AS (
            UPDATE accounts SET config_version = config_version + 1 WHERE id = $1 AND config_version = $3 RETURNING id
        )
        UPDATE destinations SET paused_reason = $4 WHERE account_id = (SELECT id FROM unchanged) AND id = $2
        ",
        tenant.scope.uuid(),
        id.uuid(),
        config_version,
        PausedReason::Gone.as_str(),
    );
    if paused.execute(&mut *db).await?.rows_affected() > 0 {
        let act = Act::new("destination.paused", id).after(&serde_json::json!({ "paused_reason": PausedReason::Gone }));
        audit::record(db, Some(tenant.scope), &Actor::SYSTEM, None, &act, tenant.now()).await?;
        let gone = Occurrence { scope: tenant.scope, subject: id.uuid(), count: 1 };
        alerts::raise_or_set(db, AlertKind::DestinationGone, &[gone], tenant.now()).await?;
    }
    Ok(())
}
