//! What goes into a lane's state machine, and what comes out. Each [`Action`] is answered by exactly one [`Input`].

use domain::{DeliveryId, Rate, Timestamp};
use jobs::Hint;
use serde_json::Value;
use store::{
    attempts::Attempt,
    lanes::rounds::{Due, Reading, Round},
    outcomes::{Next, Outcome},
};
use tenant_config::destinations::{Settings, sending::State};
use tokio::time::Instant;
use transports::Pushback;
use uuid::Uuid;

use super::pace::Booking;

/// Due times are compared with `time`. The lane's own short waits use `instant`, which never jumps.
#[derive(Clone, Copy)]
pub(crate) struct Now {
    pub(crate) time: Timestamp,
    pub(crate) instant: Instant,
}

impl Now {
    pub(super) fn instant_of(self, time: Timestamp) -> Instant {
        self.instant + (time - self.time).to_std().unwrap_or_default()
    }
}

pub(crate) enum Action {
    Send(Due),
    Record(Outcome),
    /// Reads a round, and the runs of these order keys.
    ReadRound(Round, Vec<Uuid>),
    LoadRules,
    Query(Query),
}

/// The occasional database work of a lane, which is not batched.
#[derive(Clone)]
pub(crate) enum Query {
    /// Reserves sending times under the plan's rate.
    Book {
        rate: Rate,
        count: u32,
    },
    /// Cancels some of a deleted destination's deliveries.
    Cancel,
    PickProbe {
        tried_types: Vec<Vec<u8>>,
    },
    /// Brings forward some of the retries that waited through an outage.
    BringRetriesForward,
    /// Makes due some of the deliveries that the script has failed on, now that the destination has changed.
    ReleaseHeld,
    /// Saves the lane's state, and opens or resolves the `destination_down` alert to match.
    SaveState {
        state: Value,
        is_down: bool,
    },
}

pub(crate) enum Input {
    /// Something may have been queued.
    Woken(Hint),
    /// Another node has less to do, so the lane should leave if it soon can.
    AskedToYield,
    Stop,
    /// An action could not be carried out.
    Failed,
    Attempted(Report),
    Recorded {
        id: DeliveryId,
        next: Next,
    },
    /// There is no reading if another node has taken the lane.
    RoundRead {
        reading: Option<Reading>,
        runs: Vec<Vec<Due>>,
    },
    RulesLoaded(Box<Rules>),
    Booked(Booking),
    Cancelled {
        has_more: bool,
    },
    /// The delivery to probe with, if there is one, and a hash of its event's type.
    ProbePicked(Option<(Due, Vec<u8>)>),
    RetriesBroughtForward {
        has_more: bool,
    },
    HeldReleased {
        has_more: bool,
    },
    StateSaved {
        is_down: bool,
    },
}

/// The part of a destination's configuration that decides what is sent when.
#[derive(Clone)]
pub(crate) struct Rules {
    pub(crate) config_version: i64,
    pub(crate) revision: i64,
    /// A pull destination counts as stopped.
    pub(crate) state: State,
    pub(crate) settings: Settings,
    pub(crate) delivery_rate: Option<Rate>,
}

pub(crate) struct Report {
    pub(crate) delivery: Due,
    /// `None` when nothing was sent.
    pub(crate) attempt: Option<Attempt>,
    pub(crate) verdict: AttemptResult,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum AttemptResult {
    Delivered,
    Failed(Pushback),
    /// The receiver is gone, and the destination has been paused.
    Paused,
    /// The receiver will never take this delivery.
    Refused,
    Superseded,
    SkippedByScript,
    ScriptFailed,
    Unreadable,
    ArchiveUnavailable,
}
