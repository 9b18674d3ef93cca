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
    /// Every event that was looked at, in the order of the walk.
    pub(super) examined: Vec<EventId>,
    /// Bodies that did not match and could not be decoded.
    pub undecodable: Vec<EventId>,
}

impl Batch {
    pub fn ids(&self) -> Vec<EventId> {
        column(&self.found, |(id, _)| *id)
    }

    /// Leaves all but the first `most` events that were found to the next batch.
    pub fn truncate(&mut self, most: usize) {
        if most < self.found.len() {
            self.found.truncate(most);
            let last = self.found.last().map(|(id, _)| *id);
            self.examined.truncate(self.examined.iter().position(|id| Some(*id) == last).map_or(0, |at| at + 1));
            self.undecodable.retain(|id| self.examined.contains(id));
            self.cursor = last.map(EventId::uuid);
        }
    }

    /// What a job's step has found, before it acts.
    pub fn progress(&self) -> Progress {
        let (cursor, examined, undecodable, sample) =
            (self.cursor, self.examined.len(), self.undecodable.len(), self.ids());
        Progress { cursor, examined, undecodable, matched: sample.len(), sample, ..Progress::default() }
    }

    /// Keeps the events in which a search found its text. If the search stopped early, the batch ends there too.
    pub(crate) fn narrow(&mut self, findings: &[Finding]) {
        self.truncate(findings.len());
        let judged = self.ids().into_iter().zip(findings);
        self.undecodable = judged.filter(|(_, finding)| **finding == Finding::Undecodable).map(|(id, _)| id).collect();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_to_the_next_batch_is_not_counted_in_this_one() {
        let id = |number| EventId::from(Uuid::from_u128(number));
        let (found, examined) = ([3, 6, 9].map(|it| (id(it), 0)).into(), (1..=10).map(id).collect());
        let mut batch = Batch { found, cursor: None, examined, undecodable: vec![id(2), id(7)] };
        batch.truncate(2);
        let Progress { cursor, examined, undecodable, matched, .. } = batch.progress();
        assert_eq!((cursor, examined, undecodable, matched), (Some(id(6).uuid()), 6, 1, 2));
    }
}
