//! One destination's holder. It starts steps, and each step that ends tells it what to start next.

use std::{sync::Arc, time::Duration};

use domain::{DeliveryId, Rate, Span, Timestamp};
use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use store::{
    Alarm, budgets,
    deliveries::Reason,
    lanes::{Release, Tenure},
    outcomes::Outcome,
    queue::{self, Reading, Round},
};
use tenant_config::destinations::targets::{self, State};
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::{
    CONFIRMED_FOR,
    attempt::Sender,
    dispatch::Dispatch,
    node::{BYTES_PER_REQUEST, Node},
};

/// A lane reads its whole queue at least this often, whatever hints it gets.
const POLL: Duration = Duration::from_secs(1);
/// Between those, a round reads from this far behind the last one: rows commit a little after their due time.
const LOOK_BACK: Span = Span::millis(500);
/// A round costs the same for one row as for a hundred, so a busy lane lets some gather.
const ROUND_GAP: Duration = Duration::from_millis(4);
/// How long a lane with nothing to do is kept, since a claim costs a write.
const LINGER: Duration = Duration::from_secs(2);
const MEMORY_POLL: Duration = Duration::from_millis(10);
const FAILURE_PAUSE: Duration = Duration::from_secs(1);
const ROWS_PER_CANCEL: i64 = 2000;
/// The plan's rate is booked for about this far ahead, so that an account's lanes take turns.
const BOOKING_SECONDS: f64 = 0.1;

enum Step {
    Read { reading: Option<Reading>, wanted: [usize; 3], asked_at: Timestamp },
    Configured(Arc<Sender>),
    Booked(Booking),
    Cancelled { rows: u64 },
    Sent(Outcome),
    Recorded { id: DeliveryId, due_at: Option<Timestamp> },
}

/// Sending times under the plan's rate.
struct Booking {
    rate: Rate,
    next_at: Timestamp,
    left: u32,
}

pub(crate) struct Lane {
    node: Arc<Node>,
    tenure: Tenure,
    alarm: Alarm,
    dispatch: Dispatch,
    steps: FuturesUnordered<BoxFuture<'static, sqlx::Result<Step>>>,
    /// A round, or what follows from one, is under way. There is one at a time.
    is_reading: bool,
    sender: Option<Arc<Sender>>,
    seen_version: i64,
    confirmed_until: Instant,
    booking: Option<Booking>,
    wants_round: bool,
    last_round: Instant,
    last_full_round: Instant,
    due_since: Option<Timestamp>,
    next_due_at: Option<Timestamp>,
    last_busy: Instant,
    is_leaving: bool,
}

impl Lane {
    pub(crate) fn new(node: Arc<Node>, tenure: Tenure) -> Self {
        let now = Instant::now();
        Self {
            alarm: node.parts.wakeups.alarm_for(tenure.destination_id),
            node,
            tenure,
            dispatch: Dispatch::default(),
            steps: FuturesUnordered::new(),
            is_reading: false,
            sender: None,
            seen_version: 0,
            confirmed_until: now,
            booking: None,
            wants_round: true,
            last_round: now - ROUND_GAP,
            last_full_round: now,
            due_since: None,
            next_due_at: None,
            last_busy: now,
            is_leaving: false,
        }
    }

    /// Runs until there has been nothing to do for a while, or it is asked to leave and has finished its requests.
    pub(crate) async fn run(mut self, leave: CancellationToken) {
        let mut has_failed = false;
        let mut leave = std::pin::pin!(leave.cancelled());
        loop {
            let wake_at = self.start_steps();
            if self.is_leaving && self.steps.is_empty() {
                break;
            }
            let mut ended = tokio::select! {
                biased;
                () = &mut leave, if !self.is_leaving => { self.is_leaving = true; None }
                Some(step) = self.steps.next() => Some(step),
                () = self.alarm.rung(), if !self.wants_round => { self.hear_alarm(); None }
                () = sleep_until(wake_at) => None,
            };
            while let Some(step) = ended {
                match step {
                    Ok(step) => self.finish(step),
                    Err(error) => {
                        tracing::error!(%error, destination = %self.tenure.destination_id, "a lane failed");
                        (has_failed, self.is_leaving) = (true, true);
                    }
                }
                ended = self.steps.next().now_or_never().flatten();
            }
        }
        if has_failed {
            sleep(FAILURE_PAUSE).await;
        }
        self.release().await;
    }

    fn hear_alarm(&mut self) {
        self.wants_round = true;
        self.last_busy = Instant::now();
    }

    async fn release(self) {
        let stopped = self.sender.as_ref().filter(|sender| sender.target.state == State::Stopped);
        let release = Release { tenure: self.tenure, stopped_at_version: stopped.map(|it| it.target.config_version) };
        // If this fails the lane still names our lease, and the scheduler claims it again.
        let _ = self.node.releases.submit(release).await;
    }

    /// Starts all that can start now, and says when to look again if nothing ends before.
    fn start_steps(&mut self) -> Instant {
        let now = Instant::now();
        if !self.dispatch.is_empty() {
            self.last_busy = now;
        }
        self.is_leaving |= self.steps.is_empty() && !self.wants_round && now >= self.last_busy + LINGER;
        if self.is_leaving {
            return now + POLL;
        }
        let next_request = self.start_requests(now);
        let next_round = self.start_round(now);
        next_request.into_iter().chain(next_round).fold(now + POLL, Instant::min)
    }

    fn start_requests(&mut self, now: Instant) -> Option<Instant> {
        let sender = self.sender.clone().filter(|sender| sender.target.config_version >= self.seen_version)?;
        let target = &sender.target;
        while let Some(due) = self.dispatch.peek(target.settings.max_concurrency) {
            let bytes = due.body_bytes + BYTES_PER_REQUEST;
            if let Some(rate) = target.delivery_rate {
                match self.booking.as_ref().filter(|booking| booking.rate == rate && booking.left > 0) {
                    Some(booking) if booking.next_at > self.node.clock().now() => {
                        return Some(self.when(booking.next_at));
                    }
                    Some(_) => {}
                    None => return self.book(rate).then_some(now + POLL),
                }
            }
            if now >= self.confirmed_until {
                self.wants_round |= !self.is_reading;
                return None;
            }
            let (account, lane) = (self.tenure.scope.account_id(), self.tenure.destination_id.uuid());
            let Some(memory) = self.node.memory.try_take(account, lane, bytes) else { return Some(now + MEMORY_POLL) };
            if let Some(booking) = &mut self.booking {
                booking.left = booking.left.saturating_sub(1);
                booking.next_at += booking.rate.interval();
            }
            let attempt = sender.clone().attempt(self.dispatch.start()?, memory);
            self.steps.push(Box::pin(attempt.map(|outcome| outcome.map(Step::Sent))));
        }
        None
    }

    fn book(&mut self, rate: Rate) -> bool {
        let count = ((rate.per_second() * BOOKING_SECONDS) as usize).min(self.dispatch.ready_rows()).max(1) as u32;
        let (node, scope) = (self.node.clone(), self.tenure.scope);
        self.begin_reading(async move {
            let now = node.clock().now();
            let next_at = node.chore(async |db| budgets::book(db, scope, rate, count, now).await).await?;
            Ok(Step::Booked(Booking { rate, next_at, left: count }))
        })
    }

    fn start_round(&mut self, now: Instant) -> Option<Instant> {
        if self.is_reading {
            return None;
        }
        let next_full_round = self.last_full_round + POLL;
        let wanted_at = match self.next_due_at {
            _ if self.wants_round || self.dispatch.is_running_low() => now,
            Some(due_at) => self.when(due_at).min(next_full_round),
            None => next_full_round,
        };
        let start_at = wanted_at.max(self.last_round + ROUND_GAP);
        if start_at > Instant::now() {
            return Some(start_at);
        }
        if now >= next_full_round {
            (self.due_since, self.last_full_round) = (None, now);
        }
        (self.wants_round, self.next_due_at, self.last_round) = (false, None, now);
        let (wanted, known) =
            if self.state() == State::Running { self.dispatch.plan_round() } else { Default::default() };
        let asked_at = self.node.clock().now();
        let reading = self.node.rounds.submit(Round { tenure: self.tenure, wanted, known, due_since: self.due_since });
        self.begin_reading(async move { Ok(Step::Read { reading: reading.await?, wanted, asked_at }) });
        None
    }

    fn begin_reading(&mut self, step: impl Future<Output = sqlx::Result<Step>> + Send + 'static) -> bool {
        let is_free = !std::mem::replace(&mut self.is_reading, true);
        if is_free {
            self.steps.push(Box::pin(step));
        }
        is_free
    }

    fn finish(&mut self, step: Step) {
        self.is_reading &= matches!(step, Step::Sent(_) | Step::Recorded { .. });
        match step {
            Step::Read { reading: None, .. } => self.is_leaving = true,
            Step::Read { reading: Some(reading), wanted, asked_at } => self.take_in(reading, wanted, asked_at),
            Step::Configured(sender) => {
                self.wants_round |= self.state() != State::Running;
                self.sender = Some(sender);
                self.confirmed_until = Instant::now() + CONFIRMED_FOR;
                self.follow_state();
            }
            Step::Booked(booking) => self.booking = Some(booking),
            Step::Cancelled { rows: 0 } => {}
            Step::Cancelled { .. } => self.follow_state(),
            Step::Sent(outcome) => {
                self.dispatch.request_ended();
                let (id, due_at) = (outcome.delivery.id, outcome.next.due_at());
                let recorded = self.node.outcomes.submit(outcome);
                self.steps.push(Box::pin(recorded.map(move |result| result.map(|()| Step::Recorded { id, due_at }))));
            }
            Step::Recorded { id, due_at } => {
                self.dispatch.recorded(id);
                self.expect_row_at(due_at);
            }
        }
    }

    fn take_in(&mut self, reading: Reading, wanted: [usize; 3], asked_at: Timestamp) {
        self.confirmed_until = Instant::now() + CONFIRMED_FOR;
        self.due_since = Some(reading.due.iter().map(|due| due.due_at).fold(asked_at, Timestamp::min) - LOOK_BACK);
        let has_changed = std::mem::replace(&mut self.seen_version, reading.config_version) != reading.config_version;
        if has_changed && self.sender.is_some() {
            // The change may have cancelled rows that were read before it.
            self.dispatch.drop_ready();
            (self.due_since, self.wants_round) = (None, true);
        }
        if self.state() == State::Running {
            self.dispatch.add(wanted, reading.due);
            self.expect_row_at(reading.next_due_at);
        }
        if self.sender.as_ref().is_some_and(|sender| sender.target.config_version >= self.seen_version) {
            return self.follow_state();
        }
        let (node, tenure) = (self.node.clone(), self.tenure);
        self.begin_reading(async move {
            let (installation, id) = (&node.parts.installation, tenure.destination_id);
            let target = node.chore(async |db| Ok(targets::load(db, installation, tenure.scope, id).await?)).await?;
            Ok(Step::Configured(Arc::new(Sender::new(node, tenure, target))))
        });
    }

    fn follow_state(&mut self) {
        if self.state() != State::Running {
            self.dispatch.drop_ready();
        }
        if self.state() == State::Deleted && !self.is_leaving {
            let (node, tenure, now) = (self.node.clone(), self.tenure, self.node.clock().now());
            self.begin_reading(async move {
                let cancel = async |db: &mut _| {
                    queue::cancel(db, tenure, Reason::DestinationDeleted, ROWS_PER_CANCEL, now).await
                };
                Ok(Step::Cancelled { rows: node.chore(cancel).await? })
            });
        }
    }

    fn state(&self) -> State {
        self.sender.as_ref().map_or(State::Running, |sender| sender.target.state)
    }

    fn expect_row_at(&mut self, due_at: Option<Timestamp>) {
        self.next_due_at = self.next_due_at.into_iter().chain(due_at).min();
    }

    fn when(&self, time: Timestamp) -> Instant {
        Instant::now() + (time - self.node.clock().now()).to_std().unwrap_or_default()
    }
}
