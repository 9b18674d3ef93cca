use actix_web::get;
use domain::{Page, Paging};
use sqlx::PgConnection;
use store::usage;
use tenant_config::{
    audit::{self, AuditEntry, AuditFilter},
    billing, names,
};
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::Operator,
    input::{Listing, Query},
    reply::{ApiError, Reply, Result, ok},
    routes::usage::{UsageFilter, UsageRow},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(show_usage).service(list);
}

/// A month of ten thousand accounts.
const MOST_USAGE_ROWS: usize = 320_000;

/// Show usage by account and day, or a month's by account and plan
///
/// A month has a row for every account that existed in it, even one that used nothing or has since been purged.
#[utoipa::path(
    params(UsageFilter),
    responses((status = 200, content((Page<UsageRow> = "application/json"), (String = "text/csv"))))
)]
#[get("/v1/admin/usage")]
async fn show_usage(operator: Operator, Query(filter): Query<UsageFilter>) -> Reply {
    let db = &mut *operator.db().await?;
    let rows: Vec<_> = match filter.month()? {
        Some(month) => {
            let bills = billing::of_accounts(db, operator.system(), filter.account_id, month, operator.now()).await?;
            bills.into_iter().flat_map(|bill| UsageRow::of_month(month, bill)).collect()
        }
        None => rows_of_days(db, &operator, &filter).await?,
    };
    if let Some(account) = filter.account_id.filter(|_| !rows.is_empty()) {
        operator.record_visit(db, operator.system().scope_of(account)).await?;
    }
    filter.reply(&operator, rows)
}

async fn rows_of_days(db: &mut PgConnection, operator: &Operator, filter: &UsageFilter) -> Result<Vec<UsageRow>> {
    let (days, limit) = (filter.days(operator.now())?, MOST_USAGE_ROWS as i64 + 1);
    let days = usage::by_account_and_day(db, operator.system(), filter.account_id, days, limit).await?;
    if days.len() > MOST_USAGE_ROWS {
        return Err(ApiError::invalid(
            "since",
            format!("selects more than {MOST_USAGE_ROWS} rows; ask for fewer days"),
        ));
    }
    let names = names::of_accounts(db, operator.system(), days.iter().map(|day| day.account_id)).await?;
    let rows = days.into_iter().map(|day| {
        let name = names.get(&day.account_id).cloned().unwrap_or_default();
        UsageRow::of_day(day, name)
    });
    Ok(rows.collect())
}

/// List what was done anywhere, and by whom
#[utoipa::path(params(AuditFilter, Paging), responses((status = 200, body = Page<AuditEntry>)))]
#[get("/v1/admin/audit-log")]
async fn list(operator: Operator, Listing(filter, paging): Listing<AuditFilter>) -> Reply {
    let db = &mut *operator.db().await?;
    let entries = audit::list_everywhere(db, operator.system(), &filter, paging).await?;
    if let Some(account) = filter.account_id.filter(|_| !entries.data.is_empty()) {
        operator.record_visit(db, operator.system().scope_of(account)).await?;
    }
    ok(entries)
}
