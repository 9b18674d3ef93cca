//! Follows single fresh deliveries through the state machine.

use std::time::Duration;

use domain::Timestamp;
use jobs::{FreshDelivery, Hint};
use store::lanes::rounds::{Due, Reading};
use tokio::time::Instant;

use super::{
    machine::Lane,
    protocol::{Action, Input, Now},
    simulation::{arrival, lease, rules},
    state::LaneState,
};

/// What a lane does, half a second after its claim, when it is told of a delivery that was queued this long before.
fn reaction(age_millis: u64, config_version: i64, was_read: bool) -> Vec<&'static str> {
    let (claimed_at, mut rng) = (Instant::now(), fastrand::Rng::with_seed(1));
    let at = |millis| Now { time: Timestamp::UNIX_EPOCH, instant: claimed_at + Duration::from_millis(millis) };
    let mut lane = Lane::new(lease(), LaneState::from_column(None), rng.fork(), at(0));
    let mut react = |input: Option<Input>, millis| {
        input.into_iter().for_each(|input| lane.handle(input, at(millis)));
        let name = |action: &Action| match action {
            Action::Send(_) => "send",
            Action::ReadRound(..) => "round",
            _ => "other",
        };
        lane.advance(at(millis), |_| true).0.iter().map(name).collect::<Vec<_>>()
    };
    let read = |due| {
        Some(Input::RoundRead { reading: Some(Reading { config_version: 1, due, ..Reading::default() }), runs: vec![] })
    };
    assert_eq!(react(None, 0), ["round"]);
    react(read(vec![]), 1);
    react(Some(Input::RulesLoaded(rules(8, None).into())), 2);

    let due = Due { order_key: None, ..arrival(&mut rng, Timestamp::UNIX_EPOCH) };
    if was_read {
        assert_eq!(react(Some(Input::Woken(Hint::ReadQueue)), 460), ["round"]);
        assert_eq!(react(read(vec![due.clone()]), 470), ["send"]);
    }
    let (Due { id, event_id, due_at, body_bytes, .. }, queued_after) = (due, at(500 - age_millis).instant);
    let fresh = FreshDelivery { id, event_id, due_at, body_bytes, config_version, queued_after };
    react(Some(Input::Woken(Hint::Fresh(vec![fresh]))), 500)
}

#[test]
fn a_fresh_delivery_is_sent_without_a_round_and_only_once() {
    assert_eq!(reaction(50, 1, false), ["send"]);
    assert_eq!(reaction(50, 1, true), [""; 0]);
}

#[test]
fn a_late_hint_or_one_from_another_configuration_takes_a_round() {
    assert_eq!(reaction(100, 1, false), ["round"]);
    assert_eq!(reaction(50, 2, false), ["round"]);
}
