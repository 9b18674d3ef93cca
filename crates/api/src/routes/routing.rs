use actix_web::{get, post};
use domain::{DestinationId, EndpointId, EventId, Label, Name, Page};
use fairness::compute;
use routing::{Content, Filter, Snapshot, Unwanted};
use serde::{Deserialize, Serialize};
use store::{
    deliveries::{self, Status},
    events, payloads,
    selection::{BATCHES_PER_PAGE, ROWS_PER_BATCH, Selection, Walk},
};
use tenant_config::input::Count;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;
use uuid::Uuid;

use super::selections;
use crate::{
    access::{Developer, Viewer},
    input::{Body, Id},
    reply::{ApiError, Reply, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(explain).service(try_out);
}

#[derive(Serialize, ToSchema)]
struct Routing {
    destination_id: DestinationId,
    destination_name: Name,
    /// Those of its deliveries of the event. Empty if it has none.
    statuses: Vec<Status>,
    /// `matched`, or why it has no delivery: `created_later`, `not_addressed`, `endpoint_not_selected`,
    /// `type_not_selected`, `filtered_out`, or `changed_since` when today's settings would take the event.
    reason: &'static str,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FilterTrial {
    filter: Filter,
    endpoint_id: Option<EndpointId>,
    /// A type, or a pattern such as `invoice.*`.
    #[serde(rename = "type")]
    event_type: Option<Label>,
    /// How many of the newest events to try it on.
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 250, default = 50)]
    limit: Option<Count<1, 250>>,
}

#[derive(Serialize, ToSchema)]
struct FilterVerdict {
    event_id: EventId,
    #[serde(rename = "type")]
    event_type: Option<Label>,
    passes: bool,
}

/// Say why each destination did or did not get an event
#[utoipa::path(params(("id" = EventId, Path)), responses((status = 200, body = Page<Routing>)))]
#[get("/v1/events/{id}/routing")]
async fn explain(tenant: Viewer, Id(id): Id<EventId>) -> Reply {
    let (_slot, db) = (tenant.heavy_slot().await, &mut *tenant.db().await?);
    let event = events::find(db, tenant.bodies(), tenant.scope, id).await?.ok_or(ApiError::not_found("event"))?;
    let payload = payloads::load(db, tenant.bodies(), tenant.scope, id)
        .await?
        .whole()
        .unwrap_or_else(|| event.as_payload_without_body());
    let made = deliveries::of_events(db, tenant.scope, &[id]).await?;
    let snapshot = Snapshot::load(db, tenant.scope).await?;
    let explain_each = move || {
        let routings = snapshot.objections(&payload, |_| true).into_iter().map(|(subscriber, objection)| {
            let mut statuses: Vec<_> =
                made.iter().filter(|it| it.destination_id == subscriber.id).map(|it| it.status).collect();
            statuses.sort_by_key(|status| status.as_str());
            statuses.dedup();
            let reason = match statuses.is_empty() {
                false => "matched",
                true if subscriber.created_at > event.received_at => "created_later",
                true => objection.map_or("changed_since", Unwanted::as_str),
            };
            Routing { destination_id: subscriber.id, destination_name: subscriber.wants.name.clone(), statuses, reason }
        });
        routings.collect()
    };
    ok(Page::whole(compute(tenant.scope, explain_each).await.map_err(database::Error::from)?))
}

/// Try a filter on the newest events
#[utoipa::path(request_body = FilterTrial, responses((status = 200, body = Page<FilterVerdict>)))]
#[post("/v1/filters/try")]
async fn try_out(tenant: Developer, Body(trial): Body<FilterTrial>) -> Reply {
    let (_slot, db) = (tenant.heavy_slot().await, &mut *tenant.db().await?);
    let mut selection =
        Selection { endpoint_id: trial.endpoint_id, event_type: trial.event_type, ..Selection::default() };
    selections::check(db, &tenant, &mut selection).await?;
    let (most, mut verdicts) = (trial.limit.map_or(50, |limit| limit.0 as usize), Vec::new());
    let mut walk = Walk {
        after: Uuid::nil(),
        before: Uuid::max(),
        newest_first: true,
        most_rows: ROWS_PER_BATCH,
        loads_bodies: true,
        destination: None,
    };
    for _ in 0..BATCHES_PER_PAGE {
        let batch = selection.next(db, tenant.bodies(), tenant.scope, &walk).await?;
        let wanted: Vec<_> = batch.ids().into_iter().take(most - verdicts.len()).collect();
        let (loaded, filter) = (
            wanted.clone().into_iter().zip(payloads::load_each(db, tenant.bodies(), tenant.scope, &wanted).await?),
            trial.filter.clone(),
        );
        let tried = loaded.filter_map(move |(event_id, stored)| {
            let payload = stored.whole()?;
            Some(FilterVerdict {
                event_id,
                passes: Content::of(&payload).passes(&filter),
                event_type: payload.event_type,
            })
        });
        verdicts.extend(compute(tenant.scope, || tried.collect::<Vec<_>>()).await.map_err(database::Error::from)?);
        let next = if wanted.len() < batch.found.len() { wanted.last().map(|id| id.uuid()) } else { batch.cursor };
        match next.filter(|_| verdicts.len() < most) {
            Some(next) => walk.before = next,
            None => break,
        }
    }
    ok(Page::whole(verdicts))
}
