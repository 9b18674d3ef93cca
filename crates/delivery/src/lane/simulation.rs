//! Runs the lane's state machine against a model of the queue and of a receiver, with every delay left to chance.
//!
//! The receiver has outages, asks for pauses, and always refuses some events. Lanes are handed over now and then.
//! The destination's script fails on some events, until its owner corrects it.

use std::{
    collections::{BTreeMap, HashSet},
    mem,
};

use domain::{AccountScope, DeliveryId, EventId, Rate, Span, Timestamp};
use fastrand::Rng;
use jobs::{FreshDelivery, Hint};
use serde_json::{Value, json};
use store::{
    lanes::{
        LaneLease,
        rounds::{Due, Reading, Round},
    },
    outcomes::{Next, Outcome},
    queue::Trigger,
};
use tenant_config::destinations::sending::State;
use tokio::time::Instant;
use transports::{Overload, Pushback};
use uuid::Uuid;

use super::{
    machine::Lane,
    protocol::{Action, AttemptResult, Input, Now, Query, Report, Rules},
    state::LaneState,
};

const EVENTS: usize = 100;
const CORRECTIONS: i64 = 2;
const SCHEDULE: [Span; 3] = [Span::seconds(5), Span::seconds(20), Span::seconds(40)];

pub(super) fn arrival(rng: &mut Rng, now: Timestamp) -> Due {
    let (id, event_id, order_key) =
        (DeliveryId::at(now), EventId::at(now), rng.bool().then(|| Uuid::from_u128(rng.u128(..4))));
    let (leased_at, body_bytes, attempts_made, retries_used, generation, is_superseded) = Default::default();
    Due {
        id,
        event_id,
        webhook_id: event_id,
        trigger: Trigger::First,
        due_at: now,
        scheduled_at: None,
        leased_at,
        body_bytes,
        attempts_made,
        retries_used,
        generation,
        order_key,
        is_superseded,
    }
}

pub(super) fn lease() -> LaneLease {
    #[expect(clippy::disallowed_methods, reason = "the model has one account")]
    let scope = AccountScope::new_unchecked(Uuid::nil().into());
    LaneLease { scope, destination_id: Uuid::nil().into(), term: 1 }
}

pub(super) fn rules(max_concurrency: usize, rate_limit: Option<u32>) -> Rules {
    let settings = json!({
        "name": "App", "kind": "http", "signing": "standard", "timeout": "1s", "retry_schedule": SCHEDULE,
        "max_concurrency": max_concurrency, "rate_limit": rate_limit, "breaker": {"failures": 3, "after": "2s"},
    });
    let settings = serde_json::from_value(settings).unwrap();
    Rules { config_version: 1, revision: 0, state: State::Running, settings, delivery_rate: None }
}

struct Row {
    due: Due,
    created_at: Timestamp,
    /// The receiver always refuses this event.
    is_poison: bool,
    /// The script fails on this event until the destination has this revision.
    needs_revision: i64,
    is_held: bool,
}

/// Something that happens at a later time.
enum Happening {
    Arrival,
    /// The owner corrects the script.
    Correction,
    /// The database or the receiver carries out an action.
    Action(Action),
    /// The result of an action reaches the lane.
    Input(Input),
}

struct World {
    seed: u64,
    rng: Rng,
    rules: Rules,
    /// The revision of the rules that the lane has last been given, under which it starts its requests.
    loaded_revision: i64,
    /// The deliveries whose request has started under a script that fails on them.
    doomed: HashSet<DeliveryId>,
    time: Timestamp,
    /// Sorted by time, and then by the order of planning.
    agenda: BTreeMap<(Timestamp, usize), Happening>,
    planned: usize,
    /// In the order of arrival.
    queue: Vec<Row>,
    arrived: usize,
    saved_state: Option<Value>,
    /// The deliveries whose request has started and whose outcome is not yet in the queue.
    unrecorded: HashSet<DeliveryId>,
    in_flight: usize,
    starts: Vec<Timestamp>,
    held_until: Timestamp,
    down_until: Timestamp,
    /// How often a breaker that had opened closed again.
    recoveries: usize,
}

impl World {
    fn plan(&mut self, most_delay: Span, happening: Happening) {
        self.planned += 1;
        let delay = Span::millis(self.rng.u64(1..=most_delay.as_millis() as u64));
        self.agenda.insert((self.time + delay, self.planned), happening);
    }

    /// After the first `EVENTS`, only good events arrive, slowly, so that a probe can always close the breaker.
    fn arrive(&mut self) {
        let (is_early, due) = (self.arrived < EVENTS, arrival(&mut self.rng, self.time));
        let due = Due { order_key: due.order_key.filter(|_| is_early), ..due };
        let (is_poison, needs_correction) = (is_early && self.rng.u8(..12) == 0, is_early && self.rng.u8(..12) == 0);
        // Only the last correction helps, so a delivery that its release misses is held for ever.
        let needs_revision = if needs_correction { CORRECTIONS } else { 0 };
        self.queue.push(Row { due, created_at: self.time, is_poison, needs_revision, is_held: false });
        self.arrived += 1;
        self.plan(if is_early { Span::millis(20) } else { Span::seconds(12) }, Happening::Arrival);
    }

    /// Tells the lane of the last arrival. The hint can be lost, or so late that a round reads the delivery first.
    fn plan_hint(&mut self, queued_after: Instant) {
        let Due { id, event_id, due_at, body_bytes, order_key, .. } = self.queue[self.queue.len() - 1].due;
        let config_version = self.rules.config_version;
        let fresh = FreshDelivery { id, event_id, due_at, body_bytes, config_version, queued_after };
        let hint = if order_key.is_none() { Hint::Fresh(vec![fresh]) } else { Hint::ReadQueue };
        match self.rng.u8(..10) {
            0 => {}
            1..4 => self.plan(Span::millis(200), Happening::Input(Input::Woken(hint))),
            _ => self.plan(Span::millis(2), Happening::Input(Input::Woken(hint))),
        }
    }

    fn heads(&self) -> impl Iterator<Item = &Due> {
        let mut keys = Vec::new();
        self.queue.iter().filter_map(move |Row { due, is_held, .. }| {
            let is_head = due.order_key.is_none() || !keys.contains(&due.order_key);
            keys.push(due.order_key);
            (is_head && !is_held).then_some(due)
        })
    }

    /// Checks a request as it starts.
    fn start(&mut self, due: &Due) {
        let seed = self.seed;
        assert!(self.heads().any(|head| head.id == due.id), "seed {seed}: a delivery has ended, or is out of order");
        assert!(self.unrecorded.insert(due.id), "seed {seed}: a delivery is sent twice at once");
        assert!(self.time >= self.held_until, "seed {seed}: Retry-After is not kept to");
        self.in_flight += 1;
        assert!(self.in_flight <= self.rules.settings.max_concurrency, "seed {seed}: too many requests at once");
        if self.queue.iter().any(|row| row.due.id == due.id && row.needs_revision > self.loaded_revision) {
            self.doomed.insert(due.id);
        } else {
            self.starts.push(self.time);
        }
    }

    fn carry_out(&mut self, action: Action) -> Input {
        match action {
            Action::Send(delivery) => {
                Input::Attempted(Report { verdict: self.answer(&delivery), delivery, attempt: None })
            }
            Action::Record(outcome) => self.record(outcome),
            Action::ReadRound(round, keys) => {
                let of_key =
                    |key| self.queue.iter().map(|row| row.due.clone()).filter(move |due| due.order_key == Some(key));
                let runs = keys.into_iter().map(|key| of_key(key).take(5).collect()).collect();
                Input::RoundRead { reading: Some(self.read(&round)), runs }
            }
            Action::LoadRules => Input::RulesLoaded(self.rules.clone().into()),
            Action::Query(Query::PickProbe { .. }) => {
                let mut heads: Vec<_> = self.heads().cloned().collect();
                self.rng.shuffle(&mut heads);
                Input::ProbePicked(
                    heads.into_iter().min_by_key(|due| due.trigger == Trigger::Retry).zip(Some(Vec::new())),
                )
            }
            Action::Query(Query::BringRetriesForward) => {
                for Row { due, .. } in self.queue.iter_mut().filter(|row| row.due.due_at > self.time) {
                    (due.scheduled_at, due.due_at) = (due.scheduled_at.max(Some(due.due_at)), self.time);
                }
                self.recoveries += 1;
                Input::RetriesBroughtForward { has_more: false }
            }
            Action::Query(Query::ReleaseHeld) => {
                for row in self.queue.iter_mut().filter(|row| row.is_held) {
                    (row.is_held, row.due.due_at) = (false, row.created_at);
                }
                Input::HeldReleased { has_more: false }
            }
            Action::Query(Query::SaveState { state, is_down }) => {
                self.saved_state = Some(state);
                Input::StateSaved { is_down }
            }
            Action::Query(Query::Book { .. } | Query::Cancel) => panic!("the plan has no rate, and nothing is deleted"),
        }
    }

    fn answer(&mut self, delivery: &Due) -> AttemptResult {
        if self.doomed.remove(&delivery.id) {
            return AttemptResult::ScriptFailed;
        }
        if self.rng.u16(..300) == 0 {
            self.down_until = self.time + Span::seconds(self.rng.u64(..30));
        }
        if self.time < self.down_until || self.queue.iter().any(|row| row.due.id == delivery.id && row.is_poison) {
            return AttemptResult::Failed(Pushback::default());
        }
        match self.rng.u8(..100) {
            0 => AttemptResult::Failed(Pushback {
                asked_wait: Some(Span::millis(300)),
                overload: Some(Overload::Unavailable),
            }),
            1..5 => AttemptResult::Failed(Pushback { asked_wait: None, overload: Some(Overload::TooManyRequests) }),
            _ => AttemptResult::Delivered,
        }
    }

    fn read(&self, round: &Round) -> Reading {
        let is_due = |due: &&Due| {
            due.due_at <= self.time && Some(due.due_at) >= round.due_since && !round.known.contains(&due.id)
        };
        let mut due: Vec<_> = self.heads().filter(is_due).cloned().collect();
        due.sort_by_key(|due| due.due_at);
        let mut left = round.wanted;
        due.retain(|due| {
            left[due.trigger as usize].checked_sub(1).map(|rest| left[due.trigger as usize] = rest).is_some()
        });
        let next_due_at = self.heads().map(|due| due.due_at).filter(|&at| at > self.time).min();
        Reading { config_version: self.rules.config_version, due, has_more: left.map(|left| left == 0), next_due_at }
    }

    fn record(&mut self, Outcome { delivery: Due { id, .. }, next, .. }: Outcome) -> Input {
        let at = self.queue.iter().position(|row| row.due.id == id).expect("it was checked as it started");
        self.unrecorded.remove(&id);
        match (next, &mut self.queue[at]) {
            (Next::TryAgain { at, retries_used }, Row { due, .. }) => {
                let attempts_made = due.attempts_made + 1;
                *due = Due {
                    due_at: at,
                    scheduled_at: None,
                    retries_used,
                    attempts_made,
                    trigger: Trigger::Retry,
                    ..due.clone()
                };
            }
            (Next::Held, row) => (row.is_held, row.due.trigger, row.due.scheduled_at) = (true, Trigger::Retry, None),
            (Next::Ended(_), Row { created_at, .. })
                if self.time < SCHEDULE.into_iter().fold(*created_at, |at, wait| at + wait) =>
            {
                panic!("seed {}: a delivery failed for good before its retry schedule had passed", self.seed);
            }
            _ => drop(self.queue.remove(at)),
        }
        Input::Recorded { id, next }
    }

    /// Ends a request in the model. A `Retry-After` counts from when the lane receives it.
    fn note(&mut self, input: &Input) {
        if let Input::RulesLoaded(rules) = input {
            // An owner's change ends a pause on purpose, so that a repair takes effect at once.
            if mem::replace(&mut self.loaded_revision, rules.revision) != rules.revision {
                self.held_until = self.time;
            }
        }
        if let Input::Attempted(report) = input {
            self.in_flight -= 1;
            if let AttemptResult::Failed(Pushback { asked_wait: Some(wait), .. }) = report.verdict {
                self.held_until = self.held_until.max(self.time + wait);
            }
        }
    }
}

/// Runs one simulation, and returns how often the breaker closed.
fn simulate(seed: u64) -> usize {
    let (mut rng, start, epoch) = (Rng::with_seed(seed), Instant::now(), Timestamp::UNIX_EPOCH);
    let rules = rules(rng.usize(1..10), rng.bool().then(|| rng.u32(20..300)));
    let (agenda, planned, queue, arrived, saved_state, unrecorded, in_flight, starts, recoveries) = Default::default();
    let (time, held_until, down_until) = (epoch, epoch, epoch);
    let mut world = World {
        seed,
        rng,
        rules,
        loaded_revision: 0,
        doomed: HashSet::new(),
        time,
        agenda,
        planned,
        queue,
        arrived,
        saved_state,
        unrecorded,
        in_flight,
        starts,
        held_until,
        down_until,
        recoveries,
    };
    let now = |world: &World| Now { time: world.time, instant: start + (world.time - epoch).to_std().unwrap() };
    let claim = |world: &mut World| {
        Lane::new(lease(), LaneState::from_column(world.saved_state.clone()), world.rng.fork(), now(world))
    };

    let mut lane = claim(&mut world);
    world.arrive();
    (0..CORRECTIONS).for_each(|_| world.plan(Span::seconds(1), Happening::Correction));
    while world.arrived <= EVENTS || world.queue.first().is_some_and(|row| row.created_at < epoch + Span::seconds(3)) {
        assert!(world.time < epoch + Span::hours(1), "seed {seed}: a delivery never ends");
        let (actions, wake_at) = lane.advance(now(&world), |_| world.rng.u8(..50) > 0);
        for action in actions {
            if let Action::Send(due) = &action {
                world.start(due);
            }
            world.plan(Span::millis(15), Happening::Action(action));
        }
        if let Some(release) = lane.release(now(&world)) {
            world.saved_state = Some(release.state);
            lane = claim(&mut world);
            continue;
        }
        let wake_at = (epoch + (wake_at - start)).max(world.time);
        let next = world.agenda.first_entry().filter(|next| next.key().0 <= wake_at).map(|next| next.remove_entry());
        world.time = next.as_ref().map_or(wake_at, |((at, _), _)| *at);
        match next.map(|(_, happening)| happening) {
            Some(Happening::Arrival) => {
                world.arrive();
                world.plan_hint(now(&world).instant);
                let input = world.rng.choice([Input::AskedToYield, Input::Stop]).filter(|_| world.rng.u8(..30) == 0);
                input.into_iter().for_each(|it| lane.handle(it, now(&world)));
            }
            Some(Happening::Correction) => {
                world.rules.config_version += 1;
                world.rules.revision += 1;
            }
            Some(Happening::Action(action)) => {
                let input = world.carry_out(action);
                world.plan(Span::millis(15), Happening::Input(input));
            }
            Some(Happening::Input(input)) => {
                world.note(&input);
                lane.handle(input, now(&world));
            }
            None => {}
        }
    }

    // The bound allows one more request for the edge of the window, and 1% for late timers that are made up for.
    let most = world.rules.settings.rate_limit.map_or(usize::MAX, |rate| (Rate::per_second(rate) * 1.01) as usize + 1);
    for (index, &start) in world.starts.iter().enumerate() {
        assert!(
            world.starts[index..].partition_point(|&at| at < start + Span::seconds(1)) <= most,
            "seed {seed}: too fast"
        );
    }
    world.recoveries
}

#[test]
fn limits_order_and_retry_schedules_hold_and_every_delivery_ends() {
    let recoveries: usize = (0..100).map(simulate).sum();
    assert!(recoveries > 100, "the breaker closed only {recoveries} times");
}
