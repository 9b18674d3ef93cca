//! What is wrong, in all accounts.

use actix_web::get;
use alerts::Alert;
use delivery::LaneState;
use domain::{AccountId, AccountScope, DestinationId, Page, Paging};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use store::{
    alerts::{AlertKind, Wanted},
    backlog,
};
use tenant_config::destinations::overview::{self, Summary};
use utoipa::{IntoParams, ToSchema};
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::Operator,
    input::Listing,
    reply::{ApiError, Reply, Result, ok},
    routes::destination_health::{DestinationHealth, HealthState, MOST_COUNTED_IN_A_LIST, Symptoms},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(list_alerts).service(list_destinations);
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct AlertFilter {
    kind: Option<AlertKind>,
    /// `true` for those that have not resolved.
    open: Option<bool>,
    account_id: Option<AccountId>,
}

#[derive(Serialize, ToSchema)]
struct CountedAlerts {
    #[serde(flatten)]
    #[schema(inline)]
    page: Page<Alert>,
    /// On all pages.
    total: i64,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct DestinationFilter {
    /// One or more of `healthy`, `failing`, `down`, `paused` and `no_endpoints`, separated by commas.
    state: Option<String>,
    account_id: Option<AccountId>,
}

#[derive(Serialize, ToSchema)]
struct DestinationOfAccount {
    id: DestinationId,
    account_id: AccountId,
    account_name: String,
    name: String,
    kind: String,
    health: DestinationHealth,
}

#[derive(Serialize, ToSchema)]
struct CountedDestinations {
    #[serde(flatten)]
    #[schema(inline)]
    page: Page<DestinationOfAccount>,
    /// On all pages.
    total: usize,
}

/// List the alerts of all accounts
///
/// One about an on-call channel has an `account_id` of all zeros.
#[utoipa::path(params(AlertFilter, Paging), responses((status = 200, body = CountedAlerts)))]
#[get("/v1/admin/alerts")]
async fn list_alerts(operator: Operator, Listing(filter, paging): Listing<AlertFilter>) -> Reply {
    let (db, wanted) = (&mut *operator.db().await?, Wanted { id: None, kind: filter.kind, is_open: filter.open });
    let page = store::alerts::list_everywhere(db, operator.system(), filter.account_id, wanted, paging).await?;
    let total = store::alerts::count_everywhere(db, operator.system(), filter.account_id, wanted).await?;
    ok(CountedAlerts { page: page.map(Alert::from), total })
}

/// List the destinations of all accounts, with their health
#[utoipa::path(params(DestinationFilter, Paging), responses((status = 200, body = CountedDestinations)))]
#[get("/v1/admin/destinations")]
async fn list_destinations(operator: Operator, Listing(filter, paging): Listing<DestinationFilter>) -> Reply {
    let states = filter.state.map(|states| states.split(',').map(str::parse).collect::<Result<Vec<HealthState>, _>>());
    let states = states.transpose().map_err(|why| ApiError::invalid("state", why))?;
    let mut connection = operator.db().await?;
    let all = overview::all(&mut connection, operator.system(), filter.account_id).await?;
    let mut all: Vec<_> = all.into_iter().map(Checked::from).collect();

    let db = &mut *operator.api.parts.database.begin_by_index(&mut connection).await?;
    if let Some(states) = states {
        // Only a destination's history tells `healthy` from `failing`, so it is read only where that decides.
        if states.contains(&HealthState::Healthy) != states.contains(&HealthState::Failing) {
            read_histories(db, &operator, all.iter_mut().filter(|it| it.symptoms.state() == HealthState::Healthy))
                .await?;
        }
        all.retain(|it| states.contains(&it.symptoms.state()));
    }
    let total = all.len();
    all.retain(|it| it.summary.id.uuid() < paging.below());
    let Page { mut data, next_cursor } = paging.page(all, |it| it.summary.id.uuid());
    read_histories(db, &operator, data.iter_mut()).await?;
    let lanes: Vec<_> = data.iter().map(|it| it.lane(&operator)).collect();
    let backlogs = backlog::measure(db, &lanes, MOST_COUNTED_IN_A_LIST).await?;
    let shown = data.into_iter().zip(backlogs).map(|(Checked { summary, symptoms }, backlog)| {
        let Summary { id, account_id, account_name, name, kind, .. } = summary;
        DestinationOfAccount { id, account_id, account_name, name, kind, health: symptoms.health(&backlog) }
    });
    ok(CountedDestinations { page: Page { data: shown.collect(), next_cursor }, total })
}

struct Checked {
    summary: Summary,
    symptoms: Symptoms,
}

impl From<Summary> for Checked {
    fn from(mut summary: Summary) -> Self {
        let (is_paused, has_no_endpoints) = (summary.is_paused, summary.has_no_endpoints);
        let lane = LaneState::from_column(summary.lane.take());
        let symptoms = Symptoms { is_paused, has_no_endpoints, lane, last_failed_at: None };
        Self { summary, symptoms }
    }
}

impl Checked {
    fn lane(&self, operator: &Operator) -> (AccountScope, DestinationId) {
        (operator.system().scope_of(self.summary.account_id), self.summary.id)
    }
}

async fn read_histories(
    db: &mut PgConnection,
    operator: &Operator,
    of: impl Iterator<Item = &mut Checked>,
) -> Result<()> {
    let (lanes, symptoms): (Vec<_>, Vec<_>) = of.map(|it| (it.lane(operator), &mut it.symptoms)).unzip();
    for (symptoms, failed_at) in symptoms.into_iter().zip(backlog::last_failures(db, &lanes).await?) {
        symptoms.last_failed_at = failed_at;
    }
    Ok(())
}
