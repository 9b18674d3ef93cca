//! A destination as a reader sees it: with its breaker's state and its backlog.

use delivery::Memory;
use domain::{DestinationUrl, Timestamp, words};
use serde::Serialize;
use sqlx::PgConnection;
use store::backlog;
use tenant_config::{api_keys::Role, destinations::Destination};
use utoipa::ToSchema;

use crate::{access::Viewer, error::Result};

pub(super) const MOST_COUNTED_IN_A_LIST: i64 = 10_000;
pub(super) const MOST_COUNTED_ALONE: i64 = 1_000_000;

words! {
    /// `failing` means that the latest attempt failed, and `down` that the breaker is open.
    enum HealthState { Healthy = "healthy", Failing = "failing", Down = "down", Paused = "paused" }
}

#[derive(Serialize, ToSchema)]
struct DestinationHealth {
    #[schema(inline)]
    state: HealthState,
    failing_since: Option<Timestamp>,
    next_probe_at: Option<Timestamp>,
    /// Pending deliveries. A list counts up to 10,000 of each trigger, and one destination up to a million.
    backlog: i64,
    /// When the oldest of those was made.
    oldest_pending_at: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct DestinationWithHealth {
    #[serde(flatten)]
    destination: Destination,
    health: DestinationHealth,
}

pub(super) async fn with_health(
    db: &mut PgConnection,
    tenant: &Viewer,
    all: Vec<Destination>,
    most_counted: i64,
) -> Result<Vec<DestinationWithHealth>> {
    let backlogs =
        backlog::measure(db, &all.iter().map(|it| (tenant.scope, it.id)).collect::<Vec<_>>(), most_counted).await?;
    let shown = all.into_iter().zip(backlogs).map(|(mut destination, backlog)| {
        // A URL's query may be a secret.
        if tenant.role == Role::Viewer {
            destination.url = destination.url.map(DestinationUrl::without_query);
        }
        let memory = Memory::from_column(backlog.memory);
        let (failing_since, next_probe_at) = (memory.failing_since(), memory.next_probe_at());
        let state = match (destination.paused, next_probe_at, failing_since) {
            (true, ..) => HealthState::Paused,
            (_, Some(_), _) => HealthState::Down,
            (.., Some(_)) => HealthState::Failing,
            _ => HealthState::Healthy,
        };
        let health = DestinationHealth {
            state,
            failing_since,
            next_probe_at,
            backlog: backlog.pending,
            oldest_pending_at: backlog.oldest_at,
        };
        DestinationWithHealth { destination, health }
    });
    Ok(shown.collect())
}
