use std::{sync::Arc, time::Duration};

use bodies::{Bodies, FreshPayloads, LARGE_BYTES};
use database::{Batcher, Database, Statement, citus::Copies};
use domain::{AccountId, AccountScope};
use fairness::Share;
use jobs::{FreshDelivery, Wakeups};
use routing::Snapshot;
use sqlx::PgConnection;
use store::{
    admission::{self, Admission, NewEvent},
    shard_copies,
    tokens::{self, TokenClaim},
};

use crate::{
    Admitted, TIMEOUT, Verified,
    admit::{Storage, admit},
    snapshots::Snapshots,
    verdict::BYTES_PER_EVENT,
};

/// What a delivery adds to the statement, so that a wide fan-out makes for a short batch.
const BYTES_PER_DELIVERY: usize = 256;
/// An event with more deliveries is written with the large ones, so that it lengthens no ordinary batch.
const MOST_ORDINARY_DELIVERIES: usize = 100;

/// The share of memory that a body is charged. It is passed along with the body, which can outlive a request that was
/// reset.
pub type Reservation = Arc<Vec<Share>>;

/// What the writers of one node share.
pub struct Writers {
    database: Database,
    statement: StoreEvents,
    large: Batcher<StoreEvents>,
    items: Batcher<StoreItems>,
    tokens: Batcher<ClaimTokens>,
    snapshots: Snapshots,
}

/// Stores events for one HTTP thread. Ordinary events are written from that thread, so that neither a request nor its
/// answer waits for another thread to wake, or for a thread that is busy delivering.
pub struct Writer {
    small: Batcher<StoreEvents>,
    shared: Arc<Writers>,
}

impl Writers {
    pub fn start(database: &Database, bodies: Bodies, wakeups: Wakeups, fresh: FreshPayloads) -> Arc<Self> {
        let statement = StoreEvents { bodies, wakeups, fresh };
        Arc::new(Self {
            large: Batcher::start_on_own_thread(database, statement.clone()),
            items: Batcher::start_on_own_thread(database, StoreItems(statement.clone())),
            tokens: Batcher::start(database, ClaimTokens),
            snapshots: Snapshots::start(database),
            database: database.clone(),
            statement,
        })
    }

    pub fn for_this_thread(self: &Arc<Self>) -> Writer {
        Writer { small: Batcher::start(&self.database, self.statement.clone()), shared: self.clone() }
    }
}

impl Writer {
    pub async fn admit(&self, verified: Verified, reservation: &Reservation) -> database::Result<Admitted> {
        admit(&mut (self, reservation), verified).await
    }

    /// How much longer than [`TIMEOUT`] it may take to store a body of this size.
    pub fn extra_time_for(bytes: usize) -> Duration {
        StoreEvents::timeout_for(bytes) - TIMEOUT
    }
}

impl Storage for (&Writer, &Reservation) {
    async fn claim(&mut self, token: TokenClaim) -> database::Result<bool> {
        self.0.shared.tokens.submit(token).await
    }

    async fn snapshot(&mut self, scope: AccountScope, version: i64) -> database::Result<Arc<Snapshot>> {
        self.0.shared.snapshots.get(scope, version).await
    }

    async fn store(&mut self, event: NewEvent) -> database::Result<Admission> {
        let (Writer { small, shared }, reservation) = *self;
        (if is_large(&event) { &shared.large } else { small }).submit((event, reservation.clone())).await
    }

    async fn store_together(&mut self, items: Vec<NewEvent>) -> database::Result<Option<Vec<Admission>>> {
        self.0.shared.items.submit((items, self.1.clone())).await
    }
}

fn is_large(event: &NewEvent) -> bool {
    event.payload.body.len() > LARGE_BYTES || event.deliveries.len() > MOST_ORDINARY_DELIVERIES
}

#[derive(Clone)]
struct StoreEvents {
    bodies: Bodies,
    wakeups: Wakeups,
    fresh: FreshPayloads,
}

impl Statement for StoreEvents {
    type Item = (NewEvent, Reservation);
    type Answer = Admission;

    const PURPOSE: &str = "store events";
    const MAX_ITEMS: usize = 512;
    const TIMEOUT: Duration = TIMEOUT;

    fn bytes((event, _): &Self::Item) -> usize {
        event.payload.body.len() + event.deliveries.len() * BYTES_PER_DELIVERY
    }

    fn account((event, _): &Self::Item) -> Option<AccountId> {
        Some(event.scope.account_id())
    }

    fn fits_shard((event, _): &Self::Item) -> bool {
        !is_large(event) && !event.needs_coordinator()
    }

    async fn copy(db: &mut PgConnection, items: &[&Self::Item]) -> database::Result<Copies> {
        Ok(shard_copies::copy(db, &items.iter().map(|(event, _)| event.scope).collect::<Vec<_>>(), &[]).await?)
    }

    async fn run(&self, db: &mut PgConnection, items: &[&Self::Item]) -> database::Result<Vec<Admission>> {
        let events: Vec<_> = items.iter().map(|(event, _)| event).collect();
        admission::store_all(db, &self.bodies, &events).await
    }

    fn committed(&self, items: &[&Self::Item], admissions: &[Admission]) {
        self.hand_on(items.iter().map(|(event, _)| event).zip(admissions));
    }
}

impl StoreEvents {
    /// Tells this node's lanes of the events that were stored.
    fn hand_on<'a>(&self, admitted: impl Iterator<Item = (&'a NewEvent, &'a Admission)>) {
        let mut hints = Vec::new();
        for (event, &admission) in admitted.filter(|(event, _)| event.skip.is_none()) {
            let Admission::Stored { queued_after } = admission else { continue };
            self.fresh.offer((event.scope, event.id), &event.payload, event.deliveries.len());
            hints.extend(event.deliveries.iter().map(|delivery| {
                let fresh = queued_after.filter(|_| delivery.is_due_at_once()).map(|queued_after| FreshDelivery {
                    id: delivery.id,
                    event_id: event.id,
                    due_at: event.received_at,
                    body_bytes: event.payload.body.len() as i32,
                    config_version: event.config_version,
                    queued_after: queued_after.into(),
                });
                (delivery.destination_id, fresh)
            }));
        }
        self.wakeups.hint_with_deliveries(hints);
    }
}

/// Stores the items of requests that were split. They have their own connection, so that a long batch holds up no
/// ordinary event.
struct StoreItems(StoreEvents);

impl Statement for StoreItems {
    type Item = (Vec<NewEvent>, Reservation);
    type Answer = Option<Vec<Admission>>;

    const PURPOSE: &str = "store the items of batches";
    const MAX_ITEMS: usize = 512;
    const TIMEOUT: Duration = TIMEOUT;

    fn bytes((items, _): &Self::Item) -> usize {
        let bytes = |item: &NewEvent| {
            item.payload.head_bytes() + item.payload.body.len() + item.deliveries.len() * BYTES_PER_DELIVERY
        };
        items.iter().map(|item| BYTES_PER_EVENT + bytes(item)).sum()
    }

    fn account((items, _): &Self::Item) -> Option<AccountId> {
        Some(items.first()?.scope.account_id())
    }

    async fn run(&self, db: &mut PgConnection, requests: &[&Self::Item]) -> database::Result<Vec<Self::Answer>> {
        admission::store_together(db, &self.0.bodies, &requests.iter().map(|(items, _)| &items[..]).collect::<Vec<_>>())
            .await
    }

    fn committed(&self, requests: &[&Self::Item], answers: &[Self::Answer]) {
        let stored =
            requests.iter().zip(answers).flat_map(|((items, _), answer)| items.iter().zip(answer.iter().flatten()));
        self.0.hand_on(stored);
    }
}

struct ClaimTokens;

impl Statement for ClaimTokens {
    type Item = TokenClaim;
    type Answer = bool;

    const PURPOSE: &str = "claim signed tokens";
    const MAX_ITEMS: usize = 512;
    const TIMEOUT: Duration = TIMEOUT;

    fn account(claim: &TokenClaim) -> Option<AccountId> {
        Some(claim.scope.account_id())
    }

    async fn run(&self, db: &mut PgConnection, claims: &[&TokenClaim]) -> database::Result<Vec<bool>> {
        Ok(tokens::claim(db, claims).await?)
    }
}
