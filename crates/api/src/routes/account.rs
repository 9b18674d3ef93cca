use actix_web::{delete, get};
use chrono::Datelike;
use domain::Timestamp;
use identity::{Role, sso::providers};
use serde::Serialize;
use store::{
    events, queue,
    usage::{self, Days, Usage},
};
use tenant_config::{
    accounts::{self, Account},
    audit::Act,
};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::{
    retention_status::{self, RetentionStatus},
    storage::{self, AccountStorage},
};
use crate::{
    access::{Admin, Viewer},
    reply::{Reply, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(show).service(preview_deletion).service(remove);
}

#[derive(Serialize, ToSchema)]
struct OwnAccount {
    #[serde(flatten)]
    account: Account,
    #[serde(flatten)]
    retention: RetentionStatus,
    /// The caller's.
    role: Role,
    /// Of this calendar month, in UTC.
    usage: Usage,
    /// Whether `monthly_events` has been passed. Events are still delivered.
    over_quota: bool,
    storage: AccountStorage,
    /// Whether it has an identity provider of its own.
    has_sso: bool,
    /// To register at that provider.
    sso_redirect_uri: String,
}

const MOST_EVENTS_COUNTED: i64 = 10_000_000;

#[derive(Serialize, ToSchema)]
struct DeletionPreview {
    /// Those that are stored, counted up to ten million.
    events: i64,
    /// They stop at once.
    pending_deliveries: i64,
    /// If it were deleted now.
    purge_at: Timestamp,
}

/// Show the account, its limits, this month's usage and what it stores
#[utoipa::path(responses((status = 200, body = OwnAccount)))]
#[get("/v1/account")]
async fn show(tenant: Viewer) -> Reply {
    let today = tenant.now().date_naive();
    let month = Days { first: today.with_day(1).unwrap_or(today), last: today };
    let mut db = tenant.db().await?;
    let days = usage::by_day(&mut db, tenant.scope, month).await?;
    let storage = storage::of_accounts(&mut db, &[tenant.scope]).await?.remove(0);
    let usage: Usage = days.iter().map(|day| day.usage).sum();
    let over_quota = tenant.account.limits.monthly_events.is_some_and(|quota| usage.events.unsigned_abs() > quota);
    let has_sso = providers::exists(&mut db, tenant.scope).await?;
    let sso_redirect_uri = providers::redirect_uri(tenant.installation(), Some(tenant.account.id));
    let retention = retention_status::of(&mut db, &tenant, tenant.scope, &tenant.account).await?;
    ok(OwnAccount {
        role: tenant.role,
        account: tenant.account,
        retention,
        usage,
        over_quota,
        storage,
        has_sso,
        sso_redirect_uri,
    })
}

/// Count what deleting the account would remove
#[utoipa::path(responses((status = 200, body = DeletionPreview)))]
#[get("/v1/account/deletion-preview")]
async fn preview_deletion(tenant: Admin) -> Reply {
    let db = &mut *tenant.db().await?;
    ok(DeletionPreview {
        events: events::count(db, tenant.scope, MOST_EVENTS_COUNTED).await?,
        pending_deliveries: queue::count(db, tenant.scope).await?,
        purge_at: retention_status::purge_at(&tenant, tenant.now()),
    })
}

/// Delete the account
///
/// It stops at once. An operator can restore it until the retention grace has passed, and it is then purged.
#[utoipa::path(responses((status = 204)))]
#[delete("/v1/account")]
async fn remove(tenant: Admin) -> Reply {
    let mut change = tenant.begin().await?.settling();
    accounts::delete(&mut change, tenant.scope, tenant.now()).await?;
    change.no_content(Act::new("account.deleted", tenant.account.id).before(&tenant.account)).await
}
