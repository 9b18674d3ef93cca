//! Tells a lane's holder promptly that it has work. These are hints: the wake rows and the timers are the promise.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use database::Database;
use domain::DestinationId;
use sqlx::{PgConnection, postgres::PgListener};
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};
use uuid::Uuid;

const CHANNEL: &str = "hookstead_wake";
/// A notification holds 8,000 bytes.
const IDS_IN_A_NOTIFICATION: usize = 200;
/// `NOTIFY` takes a lock that is shared by the whole server, so hints are gathered for this long.
const ANNOUNCE_PAUSE: Duration = Duration::from_millis(10);
const ANNOUNCE_LIMIT: Duration = Duration::from_secs(2);
/// A link that has silently died looks like a quiet one, so a quiet listener is replaced.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Wakeups(Arc<Board>);

struct Board {
    node: String,
    held: Mutex<HashMap<DestinationId, Arc<Notify>>>,
    unheld: Notify,
    unannounced: Mutex<HashSet<DestinationId>>,
    has_unannounced: Notify,
}

/// Rings when one lane may have work.
pub struct Alarm {
    wakeups: Wakeups,
    destination: DestinationId,
    bell: Arc<Notify>,
}

impl Default for Wakeups {
    fn default() -> Self {
        Self(Arc::new(Board {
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
        let elsewhere = self.ring(destinations);
        if !elsewhere.is_empty() {
            lock(&self.0.unannounced).extend(elsewhere);
            self.0.has_unannounced.notify_one();
        }
    }

    /// Returns the lanes that this node does not hold.
    fn ring(&self, destinations: impl IntoIterator<Item = DestinationId>) -> Vec<DestinationId> {
        let held = lock(&self.0.held);
        let is_unheld = |id: &DestinationId| held.get(id).inspect(|bell| bell.notify_one()).is_none();
        let unheld: Vec<_> = destinations.into_iter().filter(is_unheld).collect();
        if !unheld.is_empty() {
            self.0.unheld.notify_one();
        }
        unheld
    }

    pub fn alarm_for(&self, destination: DestinationId) -> Alarm {
        let bell = Arc::new(Notify::new());
        lock(&self.0.held).insert(destination, bell.clone());
        Alarm { wakeups: self.clone(), destination, bell }
    }

    /// Waits for a hint about a lane that this node does not hold.
    pub async fn unheld_lane(&self) {
        self.0.unheld.notified().await;
    }

    /// Passes this node's hints on to the others, for ever. Behind a pooler they could not listen.
    pub async fn announce(self, database: Database) {
        let mut link = database.link();
        while !database.is_behind_pooler() {
            self.0.has_unannounced.notified().await;
            let ids: Vec<_> = lock(&self.0.unannounced).drain().map(|id| id.to_string()).collect();
            let messages = ids.chunks(IDS_IN_A_NOTIFICATION).map(|ids| format!("{} {}", self.0.node, ids.join(" ")));
            let messages = messages.collect();
            if let Err(error) = link.run(ANNOUNCE_LIMIT, async move |db| notify(db, messages).await).await {
                tracing::debug!(%error, "could not wake other nodes; they will poll");
            }
            sleep(ANNOUNCE_PAUSE).await;
        }
    }

    /// Takes in the other nodes' hints, for ever.
    pub async fn listen(self, database: Database) {
        while !database.is_behind_pooler() {
            match database.listen(CHANNEL).await {
                Ok(listener) => self.ring_for(listener).await,
                Err(error) => tracing::debug!(%error, "could not listen for wake-ups; polling"),
            }
            sleep(RECONNECT_PAUSE).await;
        }
    }

    async fn ring_for(&self, mut listener: PgListener) {
        while let Ok(Ok(Some(message))) = timeout(LONGEST_SILENCE, listener.try_recv()).await {
            let mut words = message.payload().split(' ');
            if words.next() != Some(&self.0.node) {
                self.ring(words.filter_map(|id| id.parse().ok()));
            }
        }
    }
}

impl Alarm {
    pub async fn rung(&self) {
        self.bell.notified().await;
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        let mut held = lock(&self.wakeups.0.held);
        if held.get(&self.destination).is_some_and(|bell| Arc::ptr_eq(bell, &self.bell)) {
            held.remove(&self.destination);
        }
    }
}

async fn notify(db: &mut PgConnection, messages: Vec<String>) -> sqlx::Result<()> {
    sqlx::query!("SELECT pg_notify($1, unnest($2::text[]))", CHANNEL, &messages).execute(db).await.map(drop)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
