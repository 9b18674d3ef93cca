//! Tells the node that holds a lane that the lane has work. A hint may be lost, since lanes also poll the `wakes` table.

use std::{
    collections::{HashMap, HashSet},
    mem,
    sync::Arc,
    time::Duration,
};

use database::{Database, OwnConnection};
use domain::{DeliveryId, DestinationId, EventId, Timestamp};
use parking_lot::Mutex;
use sqlx::{PgConnection, postgres::PgListener};
use tokio::{
    sync::Notify,
    time::{Instant, sleep, timeout},
};
use uuid::Uuid;

const CHANNEL: &str = "hookstead_wake";
/// A notification holds 8,000 bytes.
const IDS_IN_A_NOTIFICATION: usize = 200;
/// `NOTIFY` takes a lock that is shared by the whole server, so hints are gathered for this long.
const ANNOUNCE_PAUSE: Duration = Duration::from_millis(10);
const ANNOUNCE_LIMIT: Duration = Duration::from_secs(2);
/// A connection that has silently died looks like a quiet one, so a quiet listener is replaced.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);
/// A lane that has not collected this many fresh deliveries is behind, and has to read its queue in any case.
const MOST_FRESH_DELIVERIES: usize = 1024;

/// What a lane has been told since it last asked.
pub enum Hint {
    /// All that is new are these deliveries.
    Fresh(Vec<FreshDelivery>),
    ReadQueue,
}

/// A delivery that this node has just queued, and that is due at once.
pub struct FreshDelivery {
    pub id: DeliveryId,
    pub event_id: EventId,
    pub due_at: Timestamp,
    pub body_bytes: i32,
    /// The statement that queued it found the account's configuration at this version.
    pub config_version: i64,
    /// A moment just before that statement began.
    pub queued_after: Instant,
}

#[derive(Clone)]
pub struct Wakeups(Arc<Shared>);

struct Shared {
    node: String,
    held: Mutex<HashMap<DestinationId, Arc<Inbox>>>,
    unheld: Notify,
    unannounced: Mutex<HashSet<DestinationId>>,
    has_unannounced: Notify,
}

struct Inbox {
    hint: Mutex<Hint>,
    notify: Notify,
}

/// Tells one lane that it may have work.
pub struct Subscription {
    wakeups: Wakeups,
    destination: DestinationId,
    inbox: Arc<Inbox>,
}

impl Default for Wakeups {
    fn default() -> Self {
        Self(Arc::new(Shared {
            node: Uuid::new_v4().to_string(),
            held: Mutex::default(),
            unheld: Notify::new(),
            unannounced: Mutex::default(),
            has_unannounced: Notify::new(),
        }))
    }
}

impl Wakeups {
    /// To be called after the commit that added the lanes' wake rows.
    pub fn hint(&self, destinations: impl IntoIterator<Item = DestinationId>) {
        self.hint_with_deliveries(destinations.into_iter().map(|destination| (destination, None)));
    }

    /// As [`hint`](Self::hint), and a lane on this node is also given the new delivery, so that it need not read it.
    pub fn hint_with_deliveries(&self, hints: impl IntoIterator<Item = (DestinationId, Option<FreshDelivery>)>) {
        let elsewhere = self.notify_held(hints);
        if !elsewhere.is_empty() {
            self.0.unannounced.lock().extend(elsewhere);
            self.0.has_unannounced.notify_one();
        }
    }

    /// Returns the lanes that this node does not hold.
    fn notify_held(
        &self,
        hints: impl IntoIterator<Item = (DestinationId, Option<FreshDelivery>)>,
    ) -> Vec<DestinationId> {
        let (held, mut unheld) = (self.0.held.lock(), Vec::new());
        for (destination, fresh) in hints {
            match held.get(&destination) {
                Some(inbox) => inbox.add(fresh),
                None => unheld.push(destination),
            }
        }
        if !unheld.is_empty() {
            self.0.unheld.notify_one();
        }
        unheld
    }

    pub fn subscribe(&self, destination: DestinationId) -> Subscription {
        let inbox = Arc::new(Inbox { hint: Mutex::new(Hint::Fresh(Vec::new())), notify: Notify::new() });
        self.0.held.lock().insert(destination, inbox.clone());
        Subscription { wakeups: self.clone(), destination, inbox }
    }

    /// Waits for a hint about a lane that this node does not hold.
    pub async fn unheld_lane(&self) {
        self.0.unheld.notified().await;
    }

    /// Passes this node's hints on to the others, for ever.
    pub async fn announce(self, database: Database) {
        let mut connection = OwnConnection::new(&database);
        loop {
            self.0.has_unannounced.notified().await;
            let ids: Vec<_> = self.0.unannounced.lock().drain().map(|id| id.to_string()).collect();
            let messages = ids.chunks(IDS_IN_A_NOTIFICATION).map(|ids| format!("{} {}", self.0.node, ids.join(" ")));
            let messages = messages.collect();
            if let Err(error) = connection.run(ANNOUNCE_LIMIT, async move |db| notify(db, messages).await).await {
                tracing::debug!(%error, "could not wake other nodes; they will poll");
            }
            sleep(ANNOUNCE_PAUSE).await;
        }
    }

    /// Takes in the other nodes' hints, for ever.
    pub async fn listen(self, database: Database) {
        loop {
            match database.listen(CHANNEL).await {
                Ok(listener) => self.relay(listener).await,
                Err(error) => tracing::debug!(%error, "could not listen for wake-ups; polling"),
            }
            sleep(RECONNECT_PAUSE).await;
        }
    }

    async fn relay(&self, mut listener: PgListener) {
        while let Ok(Ok(Some(message))) = timeout(LONGEST_SILENCE, listener.try_recv()).await {
            let mut words = message.payload().split(' ');
            if words.next() != Some(&self.0.node) {
                self.notify_held(words.filter_map(|id| Some((id.parse().ok()?, None))));
            }
        }
    }
}

impl Inbox {
    fn add(&self, fresh: Option<FreshDelivery>) {
        match (&mut *self.hint.lock(), fresh) {
            (Hint::Fresh(waiting), Some(fresh)) if waiting.len() < MOST_FRESH_DELIVERIES => waiting.push(fresh),
            (hint, _) => *hint = Hint::ReadQueue,
        }
        self.notify.notify_one();
    }
}

impl Subscription {
    /// It is safe to drop the future.
    pub async fn next(&self) -> Hint {
        self.inbox.notify.notified().await;
        mem::replace(&mut self.inbox.hint.lock(), Hint::Fresh(Vec::new()))
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut held = self.wakeups.0.held.lock();
        if held.get(&self.destination).is_some_and(|inbox| Arc::ptr_eq(inbox, &self.inbox)) {
            held.remove(&self.destination);
        }
    }
}

async fn notify(db: &mut PgConnection, messages: Vec<String>) -> sqlx::Result<()> {
    sqlx::query!("SELECT pg_notify($1, unnest($2::text[]))", CHANNEL, &messages).execute(db).await.map(drop)
}
