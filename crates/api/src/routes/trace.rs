//! All that is known of where an event went.

use std::collections::HashMap;

use actix_web::get;
use domain::{DeliveryId, DestinationId, EventId};
use serde::Serialize;
use sqlx::PgConnection;
use store::{
    attempts,
    deliveries::{self, Delivery},
    events::Event,
};
use tenant_config::names;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

use super::{
    attempts::ShownAttempt,
    events::{ShownEvent, find_by_webhook_id},
};
use crate::{
    access::Developer,
    input::Id,
    reply::{Reply, Result, ok},
};

pub(super) fn configure(config: &mut ServiceConfig) {
    config.service(show_trace);
}

#[derive(Serialize, ToSchema)]
pub(super) struct Trace {
    #[serde(flatten)]
    event: ShownEvent,
    /// Newest first.
    deliveries: Vec<Delivery>,
    /// Those of all its deliveries, oldest first.
    attempts: Vec<TracedAttempt>,
}

#[derive(Serialize, ToSchema)]
struct TracedAttempt {
    delivery_id: DeliveryId,
    destination_id: DestinationId,
    destination_name: Option<String>,
    #[serde(flatten)]
    attempt: ShownAttempt,
}

/// In the order of the events.
pub(super) async fn traces(db: &mut PgConnection, tenant: &Developer, events: Vec<Event>) -> Result<Vec<Trace>> {
    let ids: Vec<_> = events.iter().map(|event| event.id).collect();
    let deliveries = deliveries::of_events(db, tenant.scope, &ids).await?;
    let (ids, destinations): (Vec<_>, Vec<_>) = deliveries.iter().map(|it| (it.id, it.destination_id.uuid())).unzip();
    let names = names::of(db, tenant.scope, &destinations).await?;
    let mut attempts_of = grouped(attempts::of_deliveries(db, tenant.bodies(), tenant.scope, &ids).await?);
    let mut deliveries_of = grouped(deliveries.into_iter().map(|delivery| (delivery.event_id, delivery)));

    let trace = |event: Event| {
        let (payload, deliveries) =
            (event.as_payload_without_body(), deliveries_of.remove(&event.id).unwrap_or_default());
        let mut attempts = Vec::new();
        for delivery in &deliveries {
            attempts.extend(attempts_of.remove(&delivery.id).into_iter().flatten().map(|attempt| (delivery, attempt)));
        }
        attempts.sort_by_key(|(_, attempt)| (attempt.started_at, attempt.number));
        let attempts = attempts.into_iter().map(|(delivery, attempt)| {
            let headers = delivery::request_headers(event.id, &payload, &attempt);
            TracedAttempt {
                delivery_id: delivery.id,
                destination_id: delivery.destination_id,
                destination_name: names.get(&delivery.destination_id.uuid()).map(|named| named.name.clone()),
                attempt: ShownAttempt::new(attempt, headers, tenant.role),
            }
        });
        let attempts = attempts.collect();
        Trace { event: ShownEvent::new(event, tenant.policy()), deliveries, attempts }
    };
    Ok(events.into_iter().map(trace).collect())
}

fn grouped<Key: Eq + std::hash::Hash, T>(items: impl IntoIterator<Item = (Key, T)>) -> HashMap<Key, Vec<T>> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    items.into_iter().for_each(|(key, item)| groups.entry(key).or_default().push(item));
    groups
}

/// Show where an event went, what was sent and what came back
///
/// The id may also be a `webhook-id` that a replay has made for it.
#[utoipa::path(params(("id" = EventId, Path)), responses((status = 200, body = Trace)))]
#[get("/v1/events/{id}/trace")]
async fn show_trace(tenant: Developer, Id(id): Id<EventId>) -> Reply {
    let (_slot, db) = (tenant.heavy_slot().await, &mut *tenant.db().await?);
    let event = find_by_webhook_id(db, &tenant, id).await?;
    ok(traces(db, &tenant, vec![event]).await?.pop())
}
