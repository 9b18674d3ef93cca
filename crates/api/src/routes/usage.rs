use std::fmt::Write;

use actix_web::{HttpResponse, get, http::header};
use chrono::{NaiveDate, NaiveTime};
use domain::{AccountId, Moment, Month, Page, PlanName, Span, Timestamp, words};
use serde::{Deserialize, Serialize};
use store::usage::{self, DayOfUsage, Days, Usage};
use tenant_config::billing::{self, Bill};
use utoipa::{IntoParams, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::Viewer,
    call::Call,
    input::Query,
    reply::{ApiError, Reply, Result, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(show);
}

words! {
    pub(super) enum Format { Json = "json", Csv = "csv" }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct UsageFilter {
    /// The first day. By default 31 days before the last.
    since: Option<Moment>,
    /// The day after the last, so that one period's `until` is the next one's `since`. By default tomorrow.
    until: Option<Moment>,
    /// In place of days: a row for each account and each plan that it had in this month.
    month: Option<Month>,
    pub(super) account_id: Option<AccountId>,
    /// `Accept: text/csv` does the same as `csv`.
    #[param(inline)]
    format: Option<Format>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DayOfUsage)]
pub(super) struct UsageRow {
    account_id: AccountId,
    account_name: String,
    /// In UTC. For a month, its first day.
    day: NaiveDate,
    /// This and the next three are null in the row of a day.
    month: Option<Month>,
    plan: Option<PlanName>,
    /// How long it has had the plan in that month.
    seconds_on_plan: Option<i64>,
    /// For operators.
    external_id: Option<String>,
    #[serde(flatten)]
    usage: Usage,
}

impl UsageRow {
    pub(super) fn of_day(DayOfUsage { account_id, day, usage }: DayOfUsage, account_name: String) -> Self {
        Self { account_id, account_name, day, month: None, plan: None, seconds_on_plan: None, external_id: None, usage }
    }

    pub(super) fn of_month(
        month: Month,
        Bill { account_id, account_name, external_id, plans }: Bill,
    ) -> impl Iterator<Item = Self> {
        plans.into_iter().map(move |time| Self {
            account_id,
            account_name: account_name.clone(),
            day: month.start().date_naive(),
            month: Some(month),
            plan: Some(time.plan),
            seconds_on_plan: Some(time.seconds),
            external_id: external_id.clone(),
            usage: time.usage,
        })
    }
}

impl UsageFilter {
    pub(super) fn month(&self) -> Result<Option<Month>> {
        if self.month.is_some() && self.since.or(self.until).is_some() {
            return Err(ApiError::invalid("month", "cannot be given with `since` or `until`"));
        }
        Ok(self.month)
    }

    pub(super) fn days(&self, now: Timestamp) -> Result<Days> {
        let last = match self.until {
            None => now,
            Some(Moment(until)) if until.time() == NaiveTime::MIN => until - Span::days(1),
            // Rounding a time within a day would either put that day in two periods, or drop one that was asked for.
            Some(_) => {
                let why =
                    "must be a date or a midnight in UTC, since usage is kept by the day; give the day after the last";
                return Err(ApiError::invalid("until", why));
            }
        };
        let first = self.since.map_or(last - Span::days(31), |Moment(time)| time);
        Ok(Days { first: first.date_naive(), last: last.date_naive() })
    }

    pub(super) fn reply(&self, call: &Call, rows: Vec<UsageRow>) -> Reply {
        let accepts_csv =
            call.request.headers().get(header::ACCEPT).is_some_and(|it| it.as_bytes().starts_with(b"text/csv"));
        if self.format.map_or(!accepts_csv, |format| format == Format::Json) {
            return ok(Page::whole(rows));
        }
        let csv = if self.month.is_some() { months_as_csv(&rows) } else { days_as_csv(&rows) };
        let download = header::ContentDisposition::attachment("usage.csv");
        Ok(HttpResponse::Ok().content_type("text/csv; charset=utf-8").insert_header(download).body(csv))
    }
}

fn days_as_csv(rows: &[UsageRow]) -> String {
    let mut csv =
        String::from("day,account_id,account_name,events,duplicates,rejections,deliveries,attempts,bytes\r\n");
    for UsageRow { account_id, account_name, day, usage, .. } in rows {
        let _ = write!(csv, "{day},{account_id},{},{}\r\n", as_cell(account_name), counts_as_cells(usage));
    }
    csv
}

fn months_as_csv(rows: &[UsageRow]) -> String {
    let mut csv = String::from(
        "month,account_id,account_name,external_id,plan,seconds_on_plan,events,duplicates,rejections,deliveries,attempts,bytes,\
         first_deliveries,replays\r\n",
    );
    for UsageRow { account_id, account_name, day, plan, seconds_on_plan, external_id, usage, .. } in rows {
        let texts = [Some(account_name.as_str()), external_id.as_deref(), plan.as_ref().map(PlanName::as_str)];
        let texts = texts.map(|text| text.map(as_cell).unwrap_or_default()).join(",");
        let (month, seconds, counts) = (day.format("%Y-%m"), seconds_on_plan.unwrap_or(0), counts_as_cells(usage));
        let _ = write!(
            csv,
            "{month},{account_id},{texts},{seconds},{counts},{},{}\r\n",
            usage.first_deliveries, usage.replays
        );
    }
    csv
}

fn counts_as_cells(Usage { events, duplicates, rejections, deliveries, attempts, bytes, .. }: &Usage) -> String {
    format!("{events},{duplicates},{rejections},{deliveries},{attempts},{bytes}")
}

/// A spreadsheet runs a cell that begins like a formula, even in quotes, unless an apostrophe comes first.
fn as_cell(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

/// Show usage by day, or a month's by plan
#[utoipa::path(
    params(UsageFilter),
    responses((status = 200, content((Page<UsageRow> = "application/json"), (String = "text/csv"))))
)]
#[get("/v1/usage")]
async fn show(tenant: Viewer, Query(filter): Query<UsageFilter>) -> Reply {
    tenant.must_be(filter.account_id)?;
    let (db, now) = (&mut *tenant.db().await?, tenant.now());
    let rows = match filter.month()? {
        Some(month) => {
            let bills = billing::of_account(db, tenant.scope, month, now).await?.into_iter();
            bills.flat_map(|bill| UsageRow::of_month(month, Bill { external_id: None, ..bill })).collect()
        }
        None => {
            let days = usage::by_day(db, tenant.scope, filter.days(now)?).await?.into_iter();
            days.map(|day| UsageRow::of_day(day, tenant.account.name.to_string())).collect()
        }
    };
    filter.reply(&tenant, rows)
}
