//! Carries out the state machine's actions, and feeds the results back to it. The driver decides nothing.

use std::{collections::VecDeque, pin::pin, sync::Arc, time::Duration};

use database::{Error, Result};
use fairness::Share;
use futures_util::{FutureExt, StreamExt, TryFutureExt, future::BoxFuture, stream::FuturesUnordered};
use store::lanes::LaneLease;
use tokio::{
    sync::Notify,
    time::{Instant, sleep, sleep_until},
};
use tokio_util::sync::CancellationToken;

use super::{
    machine::Lane,
    protocol::{Action, Input, Now, Query},
    queries,
    sender::Sender,
    state::LaneState,
};
use crate::node::{Node, despite_locks};

/// A lane that has failed is kept for this long before its release, so that it is not claimed and failing again at
/// once.
const FAILURE_PAUSE: Duration = Duration::from_secs(1);

/// An input for the state machine. Newly loaded rules come with the sender that was built for them.
type Answer = (Input, Option<Sender>);

/// Runs a lane until it is released, and returns whether it yielded to another node.
pub(crate) async fn run(
    node: Arc<Node>,
    lease: LaneLease,
    state: LaneState,
    stop: CancellationToken,
    yield_request: Arc<Notify>,
) -> bool {
    let now = || Now { time: node.clock().now(), instant: Instant::now() };
    let (mut lane, wakeups) =
        (Lane::new(lease, state, fastrand::Rng::new(), now()), node.parts.wakeups.subscribe(lease.destination_id));
    let (mut running, mut sender, mut shares) = (FuturesUnordered::new(), None, VecDeque::new());
    let (mut stopped, mut has_failed) = (pin!(stop.cancelled().fuse()), false);
    let release = loop {
        let reserve = |bytes| node.memory.try_take(lease.scope.account_id(), lease.destination_id.uuid(), bytes);
        let (actions, wake_at) =
            lane.advance(now(), |bytes| reserve(bytes).map(|share| shares.push_back(share)).is_some());
        running.extend(actions.into_iter().map(|action| start(&node, lease, &sender, &mut shares, action)));
        if let Some(release) = lane.release(now()) {
            break release;
        }
        let mut next = tokio::select! {
            biased;
            () = &mut stopped => Some(Ok((Input::Stop, None))),
            Some(answer) = running.next() => Some(answer),
            hint = wakeups.next(), if lane.can_use_hint() => Some(Ok((Input::Woken(hint), None))),
            () = yield_request.notified() => Some(Ok((Input::AskedToYield, None))),
            () = sleep_until(wake_at) => None,
        };
        while let Some(answer) = next {
            let (input, new_sender) = answer.unwrap_or_else(|error| {
                tracing::error!(%error, destination = %lease.destination_id, "a lane failed");
                has_failed = true;
                (Input::Failed, None)
            });
            sender = new_sender.map(Arc::new).or(sender);
            lane.handle(input, now());
            next = running.next().now_or_never().flatten();
        }
    };
    if has_failed {
        sleep(FAILURE_PAUSE).await;
    }
    let has_yielded = lane.is_yielding(now());
    // If this fails the lane still names our lease, and the scheduler claims it again.
    let _ = node.releases.submit(release).await;
    has_yielded
}

fn start(
    node: &Arc<Node>,
    lease: LaneLease,
    sender: &Option<Arc<Sender>>,
    shares: &mut VecDeque<Share>,
    action: Action,
) -> BoxFuture<'static, Result<Answer>> {
    match action {
        Action::Send(delivery) => {
            let (sender, share) = (sender.clone(), shares.pop_front());
            Box::pin(async move {
                let (sender, _held) = (sender.ok_or_else(|| Error::Other("the lane has no transport".into()))?, share);
                Ok((Input::Attempted(sender.attempt(delivery).await?), None))
            })
        }
        Action::Record(outcome) => {
            let recorded = Input::Recorded { id: outcome.delivery.id, next: outcome.next };
            Box::pin(node.outcomes.submit(outcome).map_ok(|()| (recorded, None)))
        }
        Action::ReadRound(round, keys) => Box::pin(
            node.rounds.submit((round, keys)).map_ok(|(reading, runs)| (Input::RoundRead { reading, runs }, None)),
        ),
        Action::LoadRules => {
            Box::pin(Sender::load(node.clone(), lease).map_ok(|(rules, it)| (Input::RulesLoaded(rules.into()), it)))
        }
        Action::Query(query) => {
            let node = node.clone();
            Box::pin(async move { Ok((despite_locks(|| ask(&node, lease, query.clone())).await?, None)) })
        }
    }
}

async fn ask(node: &Node, lease: LaneLease, query: Query) -> Result<Input> {
    node.write(async |db| queries::run(db, lease, query, node.clock().now()).await).await
}
