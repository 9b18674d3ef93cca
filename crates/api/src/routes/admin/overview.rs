use std::cmp::Reverse;

use actix_web::get;
use jobs::nodes::{self, Node};
use retention_policy::sweeper_progress;
use serde::Serialize;
use store::{
    alerts::{self, Wanted},
    overview::{self, AccountActivity, SweeperProgress},
    storage::{self, Storage},
    traffic::{self, TrafficStep},
};
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use crate::{
    access::Operator,
    input::Query,
    reply::{ApiError, Reply, ok},
    routes::traffic::ChartFilter,
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(show);
}

const ACCOUNTS_LISTED: usize = 10;

#[derive(Serialize, ToSchema)]
struct Overview {
    /// The traffic of all accounts. Oldest first, with no gaps.
    steps: Vec<TrafficStep>,
    /// Pending deliveries.
    backlog: i64,
    database_bytes: i64,
    /// What all accounts' bodies take, apart from those of release 0.1.0 that are still to be sealed.
    storage: Storage,
    /// Those that have reported in the last minute.
    nodes: Vec<Node>,
    sweeper: SweeperProgress,
    busiest: Vec<AccountActivity>,
    /// The ten accounts with an open alert that have the deepest backlogs.
    troubled: Vec<AccountActivity>,
    /// How many accounts have an open alert.
    troubled_accounts: usize,
    open_alerts: i64,
}

/// Show the installation's traffic and health
#[utoipa::path(params(ChartFilter), responses((status = 200, body = Overview)))]
#[get("/v1/admin/overview")]
async fn show(operator: Operator, Query(filter): Query<ChartFilter>) -> Reply {
    let (system, period, now) = (operator.system(), filter.period(), operator.now());
    let activity = async { Ok::<_, ApiError>(overview::activity(&mut *operator.db().await?, system).await?) };
    let steps =
        async { Ok::<_, ApiError>(traffic::of_everyone(&mut *operator.db().await?, system, period, now).await?) };
    // Each of these reads the whole backlog, so they run side by side.
    let (activity, steps) = tokio::join!(activity, steps);
    let (activity, steps, db) = (activity?, steps?, &mut *operator.db().await?);
    let mut troubled: Vec<_> = activity.iter().filter(|account| account.open_alerts > 0).cloned().collect();
    troubled.sort_by_key(|account| Reverse(account.backlog));
    let troubled_accounts = troubled.len();
    troubled.truncate(ACCOUNTS_LISTED);
    ok(Overview {
        steps,
        backlog: activity.iter().map(|account| account.backlog).sum(),
        open_alerts: alerts::count_everywhere(db, system, None, Wanted { is_open: Some(true), ..Wanted::default() })
            .await?,
        database_bytes: overview::database_bytes(db).await?,
        storage: storage::of_everyone(db, system).await?,
        nodes: nodes::running(db).await?,
        sweeper: sweeper_progress(db, system, operator.installation()).await?,
        busiest: activity.into_iter().filter(|account| account.events > 0).take(ACCOUNTS_LISTED).collect(),
        troubled,
        troubled_accounts,
    })
}
