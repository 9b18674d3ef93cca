//! Decides when a lane starts a round, which is one read of its queue, and how far back that round looks.

use std::time::Duration;

use domain::{Span, Timestamp};
use store::lanes::rounds::Reading;
use tokio::time::Instant;

use super::protocol::Now;

/// A lane starts requests only for this long after a round, or a fresh delivery, has confirmed its configuration.
pub(crate) const CONFIRMED_FOR: Duration = Duration::from_millis(100);
/// A lane does a full round, with no lower bound on due times, at least this often, whatever hints it gets.
const POLL: Duration = Duration::from_secs(1);
/// All lanes poll at multiples of this many milliseconds, so that their rounds share few statements.
const POLL_GRID_MILLIS: u64 = 50;
/// Other rounds read from this far behind the previous one, because a row commits a little after its due time.
const LOOK_BACK: Span = Span::millis(200);
/// The least time between a busy lane's rounds. A round costs the same for one row as for a hundred, so rows may
/// gather.
const GAP: Duration = Duration::from_millis(8);

pub(crate) struct Rounds {
    is_wanted: bool,
    last: Now,
    last_full: Instant,
    due_since: Option<Timestamp>,
    /// The next round must be a full one, because a row may have become due earlier than `due_since`.
    needs_full_round: bool,
    next_due_at: Option<Timestamp>,
    pub(crate) seen_version: i64,
    confirmed_until: Instant,
}

impl Rounds {
    pub(crate) fn new(now: Now) -> Self {
        let (due_since, next_due_at) = (None, None);
        Self {
            is_wanted: true,
            last: now,
            last_full: now.instant,
            due_since,
            needs_full_round: true,
            next_due_at,
            seen_version: 0,
            confirmed_until: now.instant,
        }
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    pub(crate) fn want(&mut self) {
        self.is_wanted = true;
    }

    pub(crate) fn want_full(&mut self) {
        (self.is_wanted, self.needs_full_round) = (true, true);
    }

    pub(crate) fn expect_row_at(&mut self, due_at: Option<Timestamp>) {
        self.next_due_at = self.next_due_at.into_iter().chain(due_at).min();
    }

    pub(crate) fn next_start(&self, now: Now, is_busy: bool) -> Instant {
        let (last, next_due) = (self.last.instant, self.next_due_at.map(|at| now.instant_of(at)));
        let wanted_at =
            if self.is_wanted { last } else { next_due.into_iter().fold(self.last_full + POLL, Instant::min) };
        if is_busy { wanted_at.max(last + GAP) } else { wanted_at }
    }

    /// Starts a round, and returns the due time to read from. `None` makes it a full round.
    pub(crate) fn begin(&mut self, now: Now) -> Option<Timestamp> {
        (self.is_wanted, self.next_due_at, self.last) = (false, None, now);
        if std::mem::take(&mut self.needs_full_round) || now.instant >= self.last_full + POLL {
            let past_grid = Duration::from_millis(now.time.timestamp_millis().unsigned_abs() % POLL_GRID_MILLIS);
            (self.due_since, self.last_full) = (None, now.instant - past_grid);
        }
        self.due_since
    }

    /// Ends a round, and returns whether the configuration has changed since the previous one.
    pub(crate) fn end(&mut self, reading: &Reading, now: Now) -> bool {
        self.confirm(now.instant);
        self.due_since =
            Some(reading.due.iter().map(|due| due.due_at).fold(self.last.time, Timestamp::min) - LOOK_BACK);
        // If every row was parked, or none was asked for, there is no due time to continue from.
        self.needs_full_round |= reading.due.is_empty() && reading.has_more.contains(&true);
        ![0, reading.config_version].contains(&std::mem::replace(&mut self.seen_version, reading.config_version))
    }

    /// Notes that the configuration had the seen version at this moment.
    pub(crate) fn confirm(&mut self, at: Instant) {
        self.confirmed_until = self.confirmed_until.max(at + CONFIRMED_FOR);
    }

    /// Only a round can confirm the configuration again.
    pub(crate) fn unconfirm(&mut self, now: Now) {
        (self.confirmed_until, self.is_wanted) = (now.instant, true);
    }

    pub(crate) fn is_confirmed(&self, now: Now) -> bool {
        now.instant < self.confirmed_until
    }
}
