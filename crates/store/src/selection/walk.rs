use bodies::search::Finding;
use domain::{DestinationId, EventId};
use jobs::Progress;
use uuid::Uuid;

use crate::column;

pub const ROWS_PER_BATCH: i64 = 1000;

pub struct Walk {
    /// `after` and `before` are both exclusive.
    pub after: Uuid,
    pub before: Uuid,
    pub newest_first: bool,
    pub most_rows: i64,
    /// Whether the caller will load the bodies of what is found.
    pub loads_bodies: bool,
    /// Only the deliveries to it count for the conditions on deliveries.
    pub destination: Option<DestinationId>,
}

#[derive(Debug, Default)]
pub struct Batch {
    /// In the order of the walk, each with the size of its body.
    pub found: Vec<(EventId, i32)>,
    /// The last event that was looked at. `None` if the walk is at its end.
    pub cursor: Option<Uuid>,
    /// How many events were looked at.
    pub examined: usize,
    /// Bodies that did not match and could not be decoded.
    pub undecodable: usize,
}

impl Batch {
    pub fn ids(&self) -> Vec<EventId> {
        column(&self.found, |(id, _)| *id)
    }

    /// Leaves all but the first `most` events that were found to the next batch.
    pub fn truncate(&mut self, most: usize) {
        if most < self.found.len() {
            self.examined -= self.found.len() - most;
            self.found.truncate(most);
            self.cursor = self.found.last().map(|(id, _)| id.uuid());
        }
    }

    /// What a job's step has found, before it acts.
    pub fn progress(&self) -> Progress {
        let (&Self { cursor, examined, undecodable, .. }, sample) = (self, self.ids());
        Progress { cursor, examined, undecodable, matched: sample.len(), sample, ..Progress::default() }
    }

    /// Keeps the events in which a search found its text. If the search stopped early, the batch ends there too.
    pub(crate) fn narrow(&mut self, findings: &[Finding]) {
        self.truncate(findings.len());
        self.undecodable = findings.iter().filter(|&&finding| finding == Finding::Undecodable).count();
        let mut findings = findings.iter();
        self.found.retain(|_| findings.next() == Some(&Finding::Found));
    }
}

impl Walk {
    /// A job's next step: from its cursor up to when it was started.
    pub fn of_job<T>(step: &jobs::Step<T>) -> Self {
        let before = EventId::first_at(step.created_at).uuid();
        Self {
            after: step.cursor,
            before,
            newest_first: false,
            most_rows: ROWS_PER_BATCH,
            loads_bodies: false,
            destination: None,
        }
    }
}
