//! The state machine that makes all of a lane's decisions. It does no I/O and reads no clock, so the simulation runs
//! exactly what a node runs.

use std::{mem, time::Duration};

use domain::Timestamp;
use fastrand::Rng;
use jobs::{FreshDelivery, Hint};
use store::{
    deliveries::Reason,
    lanes::{
        LaneLease, Release,
        rounds::{Due, Reading, Round},
    },
    outcomes::{Next, Outcome},
    queue::Trigger,
};
use tenant_config::destinations::sending::State;
use tokio::time::Instant;

use super::{
    dispatch::Dispatch,
    fresh::FreshFilter,
    pace::Booking,
    protocol::{Action, AttemptResult, Input, Now, Query, Report, Rules},
    rounds::Rounds,
    state::LaneState,
};

/// The memory that a request is charged besides its body. This charge also bounds the number of sockets.
const BYTES_PER_REQUEST: usize = 32 << 10;
/// How long a lane with nothing to do is kept, since a claim costs a write.
const LINGER: Duration = Duration::from_secs(2);
/// How long a lane waits for its requests to end when asked to yield. Moving to another node is not worth a longer
/// pause, so a lane with a slow request stays.
const YIELD_LIMIT: Duration = Duration::from_millis(500);
const MEMORY_POLL: Duration = Duration::from_millis(10);
/// The least time between saves of a change in health, which a receiver that fails now and then would cause constantly.
const SAVE_GAP: Duration = Duration::from_secs(1);
/// Sending times under the plan's rate are booked only this far ahead, so that an account's lanes share the rate.
const BOOKING_SECONDS: f64 = 0.1;

pub(crate) struct Lane {
    lease: LaneLease,
    rules: Option<Rules>,
    state: LaneState,
    dispatch: Dispatch,
    rounds: Rounds,
    fresh: FreshFilter,
    booking: Option<Booking>,
    rng: Rng,
    /// Actions that `advance` has not yet returned to the driver.
    actions: Vec<Action>,
    /// How many actions the driver has been given and has not yet answered.
    unanswered: usize,
    /// A lane has one round or query under way at a time, so none can act on a row that another is reading.
    is_querying: bool,
    /// A follow-up to the last input. It runs before any round.
    next_query: Option<Action>,
    /// Whether the saved state says that the receiver is failing, and when it was saved.
    saved: (bool, Instant),
    last_busy: Instant,
    /// Until this time the lane starts nothing, and leaves as soon as all its actions have been answered.
    yields_until: Instant,
    is_leaving: bool,
}

impl Lane {
    pub(crate) fn new(lease: LaneLease, state: LaneState, rng: Rng, now: Now) -> Self {
        Self {
            lease,
            rules: None,
            dispatch: Dispatch::default(),
            rounds: Rounds::new(now),
            fresh: FreshFilter::new(now.instant),
            booking: None,
            rng,
            actions: Vec::new(),
            unanswered: 0,
            is_querying: false,
            next_query: None,
            saved: (state.failing_since().is_some(), now.instant - SAVE_GAP),
            state,
            last_busy: now.instant,
            yields_until: now.instant,
            is_leaving: false,
        }
    }

    pub(crate) fn handle(&mut self, input: Input, now: Now) {
        if !matches!(input, Input::Woken(_) | Input::AskedToYield | Input::Stop) {
            self.unanswered -= 1;
            self.is_querying &= matches!(input, Input::Attempted(_) | Input::Recorded { .. });
        }
        match input {
            Input::Woken(hint) => {
                match hint {
                    Hint::Fresh(deliveries) => self.take_fresh(&deliveries, now),
                    Hint::ReadQueue => self.rounds.want(),
                }
                self.last_busy = now.instant;
            }
            Input::AskedToYield => self.yields_until = now.instant + YIELD_LIMIT,
            Input::Stop | Input::Failed | Input::RoundRead { reading: None, .. } => self.is_leaving = true,
            Input::Attempted(report) => self.conclude(report, now),
            Input::Recorded { id, next } => {
                self.rounds.expect_row_at(next.due_at());
                if self.dispatch.recorded(id, matches!(next, Next::Delivered | Next::Ended(Reason::Superseded))) {
                    self.rounds.want();
                }
            }
            Input::RoundRead { reading: Some(reading), runs } => self.take_in(reading, runs, now),
            Input::RulesLoaded(rules) => self.configure(*rules, now),
            Input::Booked(booking) => self.booking = Some(booking),
            Input::Cancelled { has_more } => self.next_query = has_more.then_some(Action::Query(Query::Cancel)),
            Input::ProbePicked(probe) => {
                let (due, event_type) = probe.unzip();
                self.state.breaker.probed(event_type, now.time);
                self.fresh.note_read(&due, now.instant);
                self.dispatch.add(due.into_iter().collect(), [false; 3]);
            }
            Input::RetriesBroughtForward { has_more } => {
                self.rounds.want_full();
                self.next_query = (!has_more).then(|| Action::Query(self.save_state(now)));
            }
            Input::HeldReleased { has_more } => {
                self.rounds.want_full();
                self.state.must_release_held = has_more;
            }
            Input::StateSaved { is_down } => self.state.is_reported_down = is_down,
        }
    }

    /// Returns the actions that can start now, and when to call again if no input comes first. `reserve` is asked for
    /// the memory of each [`Action::Send`], in order.
    pub(crate) fn advance(&mut self, now: Now, reserve: impl FnMut(usize) -> bool) -> (Vec<Action>, Instant) {
        if !self.dispatch.is_empty() {
            self.last_busy = now.instant;
        }
        let is_idle = self.is_settled() && self.next_query.is_none() && !self.rounds.is_wanted();
        self.is_leaving |=
            is_idle && now.instant >= self.last_busy + LINGER || self.is_settled() && self.is_yielding(now);
        let wake_at = match self.is_leaving {
            true => None,
            false if self.is_yielding(now) => Some(self.yields_until),
            false => self.start_requests(now, reserve).into_iter().chain(self.start_query(now)).min(),
        };
        self.unanswered += self.actions.len();
        (mem::take(&mut self.actions), wake_at.into_iter().fold(now.instant + LINGER, Instant::min))
    }

    /// A hint should wait while a round is wanted or under way, since that round may read what the hint is about.
    pub(crate) fn can_use_hint(&self) -> bool {
        !self.rounds.is_wanted() && !self.is_querying
    }

    pub(crate) fn is_yielding(&self, now: Now) -> bool {
        now.instant < self.yields_until
    }

    /// `Some` once the lane has left and all its actions have been answered.
    pub(crate) fn release(&self, now: Now) -> Option<Release> {
        let has_work_left = self.state.is_down() != self.state.is_reported_down || self.state.must_release_held;
        let holds_back = |rules: &&Rules| rules.state != State::Deleted && !self.reads_rows();
        (self.is_leaving && self.is_settled()).then(|| Release {
            lease: self.lease,
            state: self.state.to_column(),
            stopped_at_version: self.rules.as_ref().filter(holds_back).map(|rules| rules.config_version),
            also_due_at: if has_work_left { Some(now.time) } else { self.breakers_next_moment() },
        })
    }

    fn is_settled(&self) -> bool {
        self.unanswered == 0 && self.actions.is_empty()
    }

    fn may_send(&self) -> bool {
        self.rules.as_ref().is_none_or(|rules| rules.state == State::Running)
    }

    fn reads_rows(&self) -> bool {
        self.may_send() && !self.state.is_down()
    }

    fn breakers_next_moment(&self) -> Option<Timestamp> {
        self.state.breaker.next_moment(self.rules.as_ref().filter(|_| self.may_send())?.settings.breaker?)
    }

    /// Starts every request that may start now. If the next has to wait for a time, returns that time.
    fn start_requests(&mut self, now: Now, mut reserve: impl FnMut(usize) -> bool) -> Option<Instant> {
        let rules = self.rules.as_ref().filter(|rules| rules.config_version >= self.rounds.seen_version)?;
        while let Some(due) = self.dispatch.peek(rules.settings.max_concurrency) {
            let (id, bytes, is_sent) = (due.id, due.body_bytes as usize + BYTES_PER_REQUEST, !due.is_superseded);
            let mut not_before = self.state.pace.next_at(rules.settings.rate_limit, now.time).filter(|_| is_sent);
            if let Some(rate) = rules.delivery_rate.filter(|_| is_sent && not_before <= Some(now.time)) {
                let Some(booking) = self.booking.as_ref().filter(|booking| booking.rate == rate && booking.left > 0)
                else {
                    let count =
                        ((rate.per_second() * BOOKING_SECONDS) as usize).clamp(1, self.dispatch.ready_rows()) as u32;
                    let book = (!self.is_querying).then_some(Action::Query(Query::Book { rate, count }));
                    self.next_query = self.next_query.take().or(book);
                    return None;
                };
                not_before = Some(booking.next_at);
            }
            if not_before > Some(now.time) {
                return not_before.map(|at| now.instant_of(at));
            }
            if !self.rounds.is_confirmed(now) {
                self.rounds.want();
                return None;
            }
            if !reserve(bytes) {
                return Some(now.instant + MEMORY_POLL);
            }
            if is_sent {
                self.state.pace.started(id, rules.settings.rate_limit, now.time);
                self.booking.iter_mut().for_each(Booking::spend);
            }
            self.actions.extend(self.dispatch.start().map(Action::Send));
        }
        None
    }

    /// Starts the next query or round if one is due, and otherwise returns when one will be.
    fn start_query(&mut self, now: Now) -> Option<Instant> {
        if self.is_querying {
            return None;
        }
        // A delivery that is still under the old script may yet be held, so the release waits for its outcome.
        let release = (self.state.must_release_held && !self.dispatch.has_outdated()).then_some(Query::ReleaseHeld);
        let query = self.next_query.take().or_else(|| release.or_else(|| self.breakers_query(now)).map(Action::Query));
        if self.dispatch.is_running_low() {
            self.rounds.want();
        }
        let round_at = self.rounds.next_start(now, !self.dispatch.is_empty());
        if query.is_none() && round_at > now.instant {
            let probe_at =
                self.breakers_next_moment().filter(|_| self.dispatch.is_empty()).map(|at| now.instant_of(at));
            return Some(probe_at.map_or(round_at, |at| at.min(round_at)));
        }
        let action = query.unwrap_or_else(|| self.round(now));
        self.actions.push(action);
        self.is_querying = true;
        None
    }

    fn round(&mut self, now: Now) -> Action {
        let (mut keys, has_backlog) = self.dispatch.take_freed_keys();
        // In a backlog the oldest rows go first, or a few busy keys could keep all others waiting.
        if !keys.is_empty() && (has_backlog || !self.reads_rows()) {
            keys.clear();
            self.rounds.want_full();
        }
        let (wanted, known) = if self.reads_rows() { self.dispatch.plan_round() } else { Default::default() };
        Action::ReadRound(Round { lease: self.lease, wanted, known, due_since: self.rounds.begin(now) }, keys)
    }

    fn breakers_query(&mut self, now: Now) -> Option<Query> {
        if let Some(settings) = self.rules.as_ref()?.settings.breaker.filter(|_| self.may_send()) {
            self.state.breaker.open_if_due(settings, now.time);
        }
        let health_has_changed =
            self.state.failing_since().is_some() != self.saved.0 && now.instant >= self.saved.1 + SAVE_GAP;
        match (&self.state.breaker.open, self.state.is_reported_down) {
            (Some(_), false) => Some(self.save_state(now)),
            (None, true) => Some(Query::BringRetriesForward),
            (Some(open), true) if open.next_probe_at <= now.time && self.may_send() && self.dispatch.is_empty() => {
                Some(Query::PickProbe { tried_types: open.tried_types.clone() })
            }
            _ => health_has_changed.then(|| self.save_state(now)),
        }
    }

    fn save_state(&mut self, now: Now) -> Query {
        let is_down = self.state.is_down();
        if is_down {
            self.dispatch.drop_ready();
        }
        self.saved = (self.state.failing_since().is_some(), now.instant);
        // The state and the alert commit together, so the saved copy already counts the alert as up to date.
        let was_reported_down = mem::replace(&mut self.state.is_reported_down, is_down);
        let state = self.state.to_column();
        self.state.is_reported_down = was_reported_down;
        Query::SaveState { state, is_down }
    }

    fn conclude(&mut self, report: Report, now: Now) {
        let Some(rules) = &self.rules else { return };
        self.dispatch.request_ended();
        let was_down = self.state.is_down();
        let next = self.state.conclude(&report, &rules.settings, self.rng.f64(), now.time);
        if self.state.is_down() && !was_down {
            self.dispatch.drop_ready();
        }
        if report.verdict == AttemptResult::Paused {
            self.rounds.unconfirm(now);
        }
        self.actions.push(Action::Record(Outcome {
            lease: self.lease,
            delivery: report.delivery,
            attempt: report.attempt,
            next,
        }));
    }

    fn take_fresh(&mut self, deliveries: &[FreshDelivery], now: Now) {
        let may_take = self.can_use_hint() && self.reads_rows() && self.dispatch.has_room_for_fresh();
        match self.fresh.unread(deliveries, self.rounds.seen_version, now.instant).filter(|_| may_take) {
            Some(rows) => {
                deliveries.iter().for_each(|delivery| self.rounds.confirm(delivery.queued_after));
                self.dispatch.add_fresh(rows);
            }
            None => self.rounds.want(),
        }
    }

    fn take_in(&mut self, reading: Reading, runs: Vec<Vec<Due>>, now: Now) {
        self.fresh.note_read(&reading.due, now.instant);
        if self.rounds.end(&reading, now) {
            // The configuration has changed, and the change may have cancelled rows that were read before it.
            self.dispatch.drop_ready();
            self.rounds.want_full();
        }
        if self.reads_rows() {
            for run in runs {
                if run.first().is_some_and(|head| head.trigger != Trigger::First) {
                    self.rounds.want_full();
                }
                let may_go = |due: &Due| due.trigger == Trigger::First && (due.due_at <= now.time || due.is_superseded);
                self.dispatch.add_run(run.into_iter().take_while(may_go).collect());
            }
            self.dispatch.add(reading.due, reading.has_more);
            self.rounds.expect_row_at(reading.next_due_at);
        }
        match self.rules.as_ref().filter(|rules| rules.config_version >= self.rounds.seen_version) {
            None => self.next_query = Some(Action::LoadRules),
            Some(rules) if rules.state == State::Deleted => self.next_query = Some(Action::Query(Query::Cancel)),
            Some(_) => {}
        }
    }

    fn configure(&mut self, rules: Rules, now: Now) {
        let (was_reading, is_deleted) = (self.reads_rows(), rules.state == State::Deleted);
        if self.state.catch_up(rules.revision, rules.settings.breaker.is_some() && !is_deleted, now.time) {
            self.dispatch.mark_outdated();
        }
        self.rules = Some(rules);
        self.rounds.confirm(now.instant);
        self.next_query = is_deleted.then_some(Action::Query(Query::Cancel));
        if !self.reads_rows() {
            self.dispatch.drop_ready();
        } else if !was_reading {
            self.rounds.want_full();
        }
    }
}
