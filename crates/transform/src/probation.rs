//! An account whose turn has hit a limit or spoiled its process is on probation. Its turns then come from a queue of their
//! own, and [prefer idle time](crate::idle_time), so the accounts that behave do not wait for them.
//!
//! A turn that fails also costs a new process, which starts at the node's own priority. So that queue rests after an account
//! has failed twice in a row. One failure is no sign of harm, since batches grow until one is too large for a turn.

use std::time::Duration;

/// How many good turns in a row end a probation.
const GOOD_TURNS: u32 = 8;
/// A rest lasts this many times as long as the turn that failed.
const REST_FACTOR: u32 = 15;
const LONGEST_REST: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Probation {
    turns_left: u32,
}

impl Probation {
    pub(crate) fn is_on(&self) -> bool {
        self.turns_left > 0
    }

    /// Returns how long the queue is to rest after this turn, if at all.
    pub(crate) fn note_turn(&mut self, went_well: bool, took: Duration) -> Option<Duration> {
        let has_failed_again = !went_well && self.turns_left == GOOD_TURNS;
        self.turns_left = if went_well { self.turns_left.saturating_sub(1) } else { GOOD_TURNS };
        has_failed_again.then(|| (REST_FACTOR * took).min(LONGEST_REST))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_second_failure_in_a_row_brings_a_rest_and_good_turns_end_the_probation() {
        let mut probation = Probation::default();
        let rests = [(false, 10), (true, 10), (false, 10), (false, 10), (false, 900)].map(|(went_well, millis)| {
            probation.note_turn(went_well, Duration::from_millis(millis)).map(|rest| rest.as_millis())
        });
        assert_eq!(rests, [None, None, None, Some(150), Some(1000)]);
        for _ in 0..8 {
            assert!(probation.is_on());
            probation.note_turn(true, Duration::ZERO);
        }
        assert!(!probation.is_on());
    }
}
