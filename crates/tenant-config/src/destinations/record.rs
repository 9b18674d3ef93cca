//! A destination as it is stored, and as it is shown.

use database::Binding;
use domain::{
    AccountScope, DestinationId, EndpointId, EventTypes, Name, Page, Paging, Rate, RetrySchedule, SecretRing, Span,
    StatusRanges, TargetUrl, Timestamp, words,
};
use routing::{Debounce, Filter, Ordering};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgConnection;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    brokers::BrokerSettings,
    credentials::{Auth, CustomHeaders},
    kind::DestinationKind,
    tls::{Tls, TlsSummary},
    transform::{Transform, TransformSummary},
};
use crate::{
    ConfigError, Installation, Result, Tenant,
    columns::{from_column, to_column},
    input::Count,
};

pub(super) const NOT_FOUND: ConfigError = ConfigError::NotFound("destination");

words! {
    /// `gone` means that the receiver answered 410.
    pub stored enum PausedReason { Requested = "requested", Gone = "gone" }
}

words! {
    /// `provider` also signs each attempt in the provider's own scheme, with the endpoint's secret.
    pub enum Signing { Standard = "standard", Provider = "provider" }
}

/// It opens once `failures` events have failed with no success, and the first failure is `after` old.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BreakerSettings {
    #[schema(value_type = u32, minimum = 1, maximum = 1000)]
    pub failures: Count<1, 1000>,
    pub after: Span,
}

impl Default for BreakerSettings {
    fn default() -> Self {
        Self { failures: Count(10), after: Span::seconds(30) }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Destination {
    pub id: DestinationId,
    pub url: Option<TargetUrl>,
    /// Null for all of the account's endpoints.
    pub endpoint_ids: Option<Vec<EndpointId>>,
    #[serde(flatten)]
    pub settings: Settings,
    /// Their values are secrets.
    pub header_names: Vec<String>,
    pub auth_type: Option<&'static str>,
    pub tls: Option<TlsSummary>,
    pub transform: Option<TransformSummary>,
    /// Set while attempts are also signed with a secret that a rotation has replaced.
    pub old_secret_expires_at: Option<Timestamp>,
    pub paused: bool,
    pub paused_reason: Option<PausedReason>,
    pub created_at: Timestamp,
}

impl Destination {
    /// Leaves out what is shown to developers and can hold a secret.
    pub fn hide_secrets(&mut self) {
        self.url = self.url.take().map(TargetUrl::origin_only);
        self.transform.iter_mut().for_each(|transform| transform.script = None);
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = DestinationSettings)]
pub struct Settings {
    pub name: Name,
    /// Null for all types.
    pub event_types: Option<EventTypes>,
    pub retry_schedule: RetrySchedule,
    pub timeout: Span,
    pub max_concurrency: usize,
    pub signing: Signing,
    pub kind: DestinationKind,
    pub filter: Option<Filter>,
    pub rate_limit: Option<Rate>,
    pub breaker: Option<BreakerSettings>,
    pub ordering: Option<Ordering>,
    pub backlog_alert_after: Option<Span>,
    #[serde(rename = "settings")]
    pub broker: Option<BrokerSettings>,
    pub delay: Option<Span>,
    pub debounce: Option<Debounce>,
    #[serde(default)]
    #[schema(required)]
    pub give_up_on: StatusRanges,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Secrets {
    pub(super) url: Option<TargetUrl>,
    pub(super) signing: SecretRing,
    pub(super) headers: CustomHeaders,
    pub(super) auth: Option<Auth>,
    pub(super) tls: Option<Tls>,
    pub(super) transform: Option<Transform>,
}

pub(super) struct Record {
    pub(super) scope: AccountScope,
    pub(super) id: DestinationId,
    pub(super) endpoint_ids: Option<Vec<EndpointId>>,
    pub(super) paused_reason: Option<PausedReason>,
    pub(super) settings: Settings,
    pub(super) secrets: Secrets,
    pub(super) created_at: Timestamp,
    pub(super) deleted_at: Option<Timestamp>,
}

struct Row {
    id: Uuid,
    endpoint_ids: Option<Vec<Uuid>>,
    paused_reason: Option<PausedReason>,
    settings: Value,
    sealed: Vec<u8>,
    created_at: Timestamp,
}

pub(super) fn binding(owner: Uuid, id: Uuid) -> Binding {
    Binding { table: "destinations", owner, id }
}

impl Row {
    fn open(self, tenant: Tenant<'_>) -> Result<Record> {
        Ok(Record {
            scope: tenant.scope,
            id: self.id.into(),
            endpoint_ids: self.endpoint_ids.map(|ids| ids.into_iter().map(EndpointId::from).collect()),
            paused_reason: self.paused_reason,
            settings: from_column(self.settings)?,
            secrets: tenant.installation.sealer.open(binding(tenant.scope.uuid(), self.id), &self.sealed)?,
            created_at: self.created_at,
            deleted_at: None,
        })
    }
}

impl Record {
    pub(super) fn show(&self, now: Timestamp) -> Destination {
        Destination {
            id: self.id,
            url: self.secrets.url.clone(),
            endpoint_ids: self.endpoint_ids.clone(),
            settings: self.settings.clone(),
            header_names: self.secrets.headers.iter().map(|(name, _)| name.to_owned()).collect(),
            auth_type: self.secrets.auth.as_ref().map(Auth::type_name),
            tls: self.secrets.tls.as_ref().map(Tls::summary),
            transform: self.secrets.transform.as_ref().map(Transform::summary),
            old_secret_expires_at: self.secrets.signing.overlap_ends_at(now),
            paused: self.paused_reason.is_some(),
            paused_reason: self.paused_reason,
            created_at: self.created_at,
        }
    }

    pub(super) fn endpoint_uuids(&self) -> Option<Vec<Uuid>> {
        self.endpoint_ids.as_ref().map(|ids| ids.iter().map(|id| id.uuid()).collect())
    }

    pub(super) async fn save(&self, db: &mut PgConnection, installation: &Installation) -> Result<()> {
        sqlx::query!(
            "
            INSERT INTO destinations (account_id, id, endpoint_ids, paused_reason, settings, sealed, created_at)
            VALUES ($1, $2, $3::uuid[], $4, $5, $6, $7)
            ON CONFLICT (account_id, id) DO UPDATE
            SET endpoint_ids = $3, paused_reason = $4, settings = $5, sealed = $6, deleted_at = $8,
                revision = destinations.revision + 1, former_endpoint_ids = CASE
                    WHEN destinations.endpoint_ids = $3 THEN destinations.former_endpoint_ids ELSE '{}'
                END
            ",
            self.scope.uuid(),
            self.id.uuid(),
            self.endpoint_uuids() as _,
            self.paused_reason.map(PausedReason::as_str),
            to_column(&self.settings),
            installation.sealer.seal(binding(self.scope.uuid(), self.id.uuid()), &self.secrets),
            self.created_at,
            self.deleted_at,
        )
        .execute(db)
        .await?;
        Ok(())
    }
}

pub(super) async fn count(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<i64> {
    sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM destinations WHERE account_id = $1 AND deleted_at IS NULL"#,
        scope.uuid()
    )
    .fetch_one(db)
    .await
}

pub(super) async fn get(db: &mut PgConnection, tenant: Tenant<'_>, id: DestinationId) -> Result<Record> {
    select(db, tenant.scope, Some(id), (Uuid::max(), 1)).await?.pop().ok_or(NOT_FOUND)?.open(tenant)
}

pub(super) async fn list(db: &mut PgConnection, tenant: Tenant<'_>, paging: Paging) -> Result<Page<Record>> {
    paging
        .page(select(db, tenant.scope, None, (paging.below(), paging.rows())).await?, |row| row.id)
        .try_map(|row| row.open(tenant))
}

pub(super) async fn all(db: &mut PgConnection, tenant: Tenant<'_>) -> Result<Vec<Record>> {
    select(db, tenant.scope, None, (Uuid::max(), i64::MAX)).await?.into_iter().map(|row| row.open(tenant)).collect()
}

async fn select(
    db: &mut PgConnection,
    scope: AccountScope,
    id: Option<DestinationId>,
    (below, most): (Uuid, i64),
) -> sqlx::Result<Vec<Row>> {
    sqlx::query_as!(
        Row,
        r#"
        SELECT id, endpoint_ids, paused_reason AS "paused_reason: _", settings, sealed, created_at FROM destinations
        WHERE account_id = $1 AND deleted_at IS NULL AND id < $2 AND ($4::uuid IS NULL OR id = $4)
        ORDER BY id DESC LIMIT $3
        "#,
        scope.uuid(),
        below,
        most,
        id.map(DestinationId::uuid),
    )
    .fetch_all(db)
    .await
}
