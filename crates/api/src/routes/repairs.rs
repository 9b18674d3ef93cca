//! The jobs that send events again, send them sooner, or stop them from being sent.

use actix_web::post;
use delivery::{Cancellation, Replay, Retry};
use domain::{DestinationId, Name, Rate};
use jobs::{Job, Task};
use serde::Deserialize;
use serde_json::{Value, json};
use store::{
    deliveries::Status,
    selection::{Selection, summary},
};
use tenant_config::destinations;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::{
    jobs::{request, start_and_reply},
    selections,
};
use crate::{
    access::Developer,
    change::Change,
    input::{Body, Id},
    reply::{ApiError, Reply, Result},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(replay).service(retry_backlog).service(cancel);
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewReplay {
    /// `{}` selects every event.
    select: Selection,
    /// By default, each destination that wants the event today.
    destination_id: Option<DestinationId>,
    /// Sends each event under a fresh `webhook-id`, so that an app that has seen it takes it again.
    #[serde(default)]
    new_id: bool,
    /// How many events it makes due in a second. New events do not wait behind them.
    rate: Option<Rate>,
    #[serde(default)]
    dry_run: bool,
    /// Why it is done, such as a ticket's number. The job and the audit log keep it.
    reference: Option<Name>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewRetry {
    #[serde(default)]
    dry_run: bool,
    /// Why it is done, such as a ticket's number. The job and the audit log keep it.
    reference: Option<Name>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewCancellation {
    /// `{}` selects every event.
    select: Selection,
    /// By default, all destinations.
    destination_id: Option<DestinationId>,
    #[serde(default)]
    dry_run: bool,
    /// Why it is done, such as a ticket's number. The job and the audit log keep it.
    reference: Option<Name>,
}

pub(super) fn summary_of(Replay { select, destination_id, new_id, rate, .. }: &Replay) -> Value {
    summary::of(select, json!({"destination_id": destination_id, "new_id": new_id, "rate": rate}))
}

/// Begins the change that starts a job, once its selection and its destination have been checked.
async fn begin<'a>(
    tenant: &'a Developer,
    select: &mut Selection,
    destination: Option<DestinationId>,
) -> Result<Change<'a>> {
    selections::must_run_forwards(select)?;
    let mut change = tenant.begin().await?;
    selections::check(&mut change, tenant, select).await?;
    if let Some(destination) = destination {
        destinations::get(&mut change, tenant.config(), destination).await?;
    }
    Ok(change)
}

async fn start(
    change: Change<'_>,
    tenant: &Developer,
    task: &impl Task,
    selection: Value,
    reference: Option<Name>,
) -> Reply {
    start_and_reply(change, tenant, task, None, &request(tenant, selection, reference)).await
}

/// Replay events
///
/// Sends each to the destinations that want it today. With a condition on deliveries or attempts, only to those where it
/// holds. An event in `event_ids` that is undelivered somewhere does not go where it has arrived or is pending.
/// A delivery that is waiting is made due now, in place of a new one.
#[utoipa::path(request_body = NewReplay, responses((status = 202, body = Job)))]
#[post("/v1/replays")]
async fn replay(tenant: Developer, Body(new): Body<NewReplay>) -> Reply {
    let NewReplay { mut select, destination_id, new_id, rate, dry_run, reference } = new;
    let change = begin(&tenant, &mut select, destination_id).await?;
    let task = Replay { select, destination_id, new_id, rate, dry_run };
    start(change, &tenant, &task, summary_of(&task), reference).await
}

/// Retry a destination's backlog now
///
/// Every pending delivery becomes due, in its order, and spends no retry. A destination that is paused stays paused.
#[utoipa::path(params(("id" = DestinationId, Path)), request_body = NewRetry, responses((status = 202, body = Job)))]
#[post("/v1/destinations/{id}/retry")]
async fn retry_backlog(tenant: Developer, Id(id): Id<DestinationId>, Body(new): Body<NewRetry>) -> Reply {
    let change = begin(&tenant, &mut Selection::default(), Some(id)).await?;
    let task = Retry { destination_id: Some(id), dry_run: new.dry_run };
    start(change, &tenant, &task, json!({"destination_id": id}), new.reference).await
}

/// Cancel the pending deliveries of events
#[utoipa::path(request_body = NewCancellation, responses((status = 202, body = Job)))]
#[post("/v1/cancellations")]
async fn cancel(tenant: Developer, Body(new): Body<NewCancellation>) -> Reply {
    let NewCancellation { mut select, destination_id, dry_run, reference } = new;
    if select.delivery_status.is_some_and(|status| status != Status::Pending) {
        return Err(ApiError::invalid("select.delivery_status", "must be `pending`, since no other can be cancelled"));
    }
    if select.unrouted {
        return Err(ApiError::invalid("select.unrouted", "selects events that have no delivery to cancel"));
    }
    let change = begin(&tenant, &mut select, destination_id).await?;
    let selection = summary::of(&select, json!({"destination_id": destination_id}));
    start(change, &tenant, &Cancellation { select, destination_id, dry_run }, selection, reference).await
}
