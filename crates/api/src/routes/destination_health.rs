//! A destination as a reader sees it: with its breaker's state and its backlog.

use delivery::LaneState;
use domain::{Timestamp, words};
use identity::Role;
use serde::Serialize;
use sqlx::PgConnection;
use store::backlog::{self, Backlog};
use tenant_config::destinations::{self, Destination};
use utoipa::ToSchema;

use crate::{access::Viewer, reply::Result};

pub(super) const MOST_COUNTED_IN_A_LIST: i64 = 10_000;
pub(super) const MOST_COUNTED_ALONE: i64 = 1_000_000;

words! {
    /// `failing` means that the latest attempt or delivery failed, `down` that the breaker is open, and `no_endpoints`
    /// that no endpoint is left to send it events.
    pub(super) enum HealthState {
        Healthy = "healthy",
        Failing = "failing",
        Down = "down",
        Paused = "paused",
        NoEndpoints = "no_endpoints",
    }
}

#[derive(Serialize, ToSchema)]
pub(super) struct DestinationHealth {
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

/// All that decides a destination's state.
pub(super) struct Symptoms {
    pub(super) is_paused: bool,
    pub(super) has_no_endpoints: bool,
    pub(super) lane: LaneState,
    /// A lane's state knows nothing of pulls, or of deliveries that ended without an attempt.
    pub(super) last_failed_at: Option<Timestamp>,
}

impl Symptoms {
    pub(super) fn state(&self) -> HealthState {
        if self.is_paused {
            HealthState::Paused
        } else if self.lane.next_probe_at().is_some() {
            HealthState::Down
        } else if self.has_no_endpoints {
            HealthState::NoEndpoints
        } else if self.failing_since().is_some() {
            HealthState::Failing
        } else {
            HealthState::Healthy
        }
    }

    fn failing_since(&self) -> Option<Timestamp> {
        self.lane.failing_since().or(self.last_failed_at)
    }

    pub(super) fn health(&self, backlog: &Backlog) -> DestinationHealth {
        DestinationHealth {
            state: self.state(),
            failing_since: self.failing_since(),
            next_probe_at: self.lane.next_probe_at(),
            backlog: backlog.pending,
            oldest_pending_at: backlog.oldest_at,
        }
    }
}

pub(super) async fn with_health(
    db: &mut PgConnection,
    tenant: &Viewer,
    all: Vec<Destination>,
    most_counted: i64,
) -> Result<Vec<DestinationWithHealth>> {
    let lanes: Vec<_> = all.iter().map(|it| (tenant.scope, it.id)).collect();
    let (backlogs, failures) =
        (backlog::measure(db, &lanes, most_counted).await?, backlog::last_failures(db, &lanes).await?);
    let has_lost_all_endpoints = destinations::has_lost_all_endpoints(db, tenant.scope).await?;
    let shown = all.into_iter().zip(backlogs).zip(failures).map(|((mut destination, mut backlog), last_failed_at)| {
        if tenant.role == Role::Viewer {
            destination.hide_secrets();
        }
        let symptoms = Symptoms {
            is_paused: destination.paused,
            has_no_endpoints: destination.endpoint_ids.as_ref().map_or(has_lost_all_endpoints, Vec::is_empty),
            lane: LaneState::from_column(backlog.state.take()),
            last_failed_at,
        };
        DestinationWithHealth { destination, health: symptoms.health(&backlog) }
    });
    Ok(shown.collect())
}
