//! The node's connections to brokers that do not speak HTTP. A destination has at most one, which a task of its own
//! serves. It is opened by the first message, and closed when it has been idle, when it fails, or when any of its
//! messages is given up on. Nothing reconnects by itself: the next message does, through the address guard.

use std::{
    collections::HashMap,
    future::Future,
    sync::{Arc, Weak},
    time::Duration,
};

use domain::{DestinationId, Span};
use fairness::FairShare;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use store::attempts::AttemptError;
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::{Instant, timeout, timeout_at},
};
use tokio_util::sync::CancellationToken;

use crate::{Ids, Message, Sent, Transport, context::Context};

/// One account gets at most about half of these.
const MOST_CONNECTIONS: usize = 4096;
/// An account can always have this many, however many the others have.
const FLOOR: usize = 16;
/// It is shorter than the idle limits of load balancers, so no heartbeat is needed.
const IDLE_LIMIT: Duration = Duration::from_secs(30);

pub(crate) trait Broker: Send + Sync + 'static {
    fn context(&self) -> &Context;

    /// Connects, and publishes what the inbox gives until it ends. An error is the result of every message that has
    /// not been answered.
    fn serve(&self, inbox: &mut Inbox) -> impl Future<Output = Result<(), Sent>> + Send;
}

pub(crate) struct Publication {
    pub(crate) message: Message,
    pub(crate) ids: Ids,
    reply: oneshot::Sender<Sent>,
}

impl Publication {
    pub(crate) fn answer(self, sent: Sent) {
        let _ = self.reply.send(sent);
    }
}

pub(crate) struct Inbox {
    publications: mpsc::UnboundedReceiver<Publication>,
    idle_at: Instant,
}

impl Inbox {
    /// `None` once the connection is to be closed. It is safe to drop the future.
    pub(crate) async fn next(&mut self) -> Option<Publication> {
        let next = timeout_at(self.idle_at, self.publications.recv()).await.unwrap_or_else(|_| {
            self.publications.close();
            self.publications.try_recv().ok()
        });
        self.idle_at = Instant::now() + IDLE_LIMIT;
        next
    }
}

#[derive(Clone)]
struct Connection {
    publications: mpsc::UnboundedSender<Publication>,
    abort: CancellationToken,
    failure: watch::Receiver<Option<Sent>>,
}

/// The key has the destination's revision, so that a change is never sent over a connection made before it.
type Open = HashMap<(DestinationId, i64), Connection>;

pub(crate) struct Connections {
    open: Mutex<Open>,
    slots: FairShare,
}

impl Default for Connections {
    fn default() -> Self {
        Self { open: Mutex::default(), slots: FairShare::new(MOST_CONNECTIONS, FLOOR) }
    }
}

impl Connections {
    pub(crate) fn transport(self: &Arc<Self>, broker: impl Broker) -> Box<dyn Transport> {
        Box::new(Pooled { connections: self.clone(), broker: Arc::new(broker) })
    }

    /// Hands the publication to the destination's connection, or to a new one if that is closing.
    fn submit(self: &Arc<Self>, broker: &Arc<impl Broker>, mut publication: Publication) -> Connection {
        let (key, mut open) = ((broker.context().id, broker.context().revision), self.open.lock());
        if let Some(connection) = open.get(&key).filter(|connection| !connection.abort.is_cancelled()) {
            match connection.publications.send(publication) {
                Ok(()) => return connection.clone(),
                Err(unsent) => publication = unsent.0,
            }
        }
        let ((publications, inbox), (report, failure)) = (mpsc::unbounded_channel(), watch::channel(None));
        let connection = Connection { publications, abort: CancellationToken::new(), failure };
        let _ = connection.publications.send(publication);
        let inbox = Inbox { publications: inbox, idle_at: Instant::now() + IDLE_LIMIT };
        let (pool, slots, abort) = (Arc::downgrade(self), self.slots.clone(), connection.abort.clone());
        tokio::spawn(serve(pool, slots, broker.clone(), inbox, abort, report));
        open.insert(key, connection.clone());
        connection
    }
}

/// The task holds the pool weakly, so that dropping the pool ends the inbox and closes the connection.
async fn serve(
    pool: Weak<Connections>,
    slots: FairShare,
    broker: Arc<impl Broker>,
    mut inbox: Inbox,
    abort: CancellationToken,
    report: watch::Sender<Option<Sent>>,
) {
    let Context { scope, id, revision, .. } = *broker.context();
    let serving = async {
        let _slot = slots.take(scope.account_id(), id.uuid(), 1).await;
        broker.serve(&mut inbox).await
    };
    let result = abort.run_until_cancelled(serving).await.unwrap_or(Err(Sent::failed(AttemptError::TimedOut)));
    drop(inbox);
    report.send_replace(result.err());
    if let Some(pool) = pool.upgrade() {
        let mut open = pool.open.lock();
        if open.get(&(id, revision)).is_some_and(|connection| connection.publications.is_closed()) {
            open.remove(&(id, revision));
        }
    }
}

struct Pooled<B> {
    connections: Arc<Connections>,
    broker: Arc<B>,
}

impl<B: Broker> Transport for Pooled<B> {
    fn send(&self, mut message: Message, ids: Ids, limit: Span) -> BoxFuture<'_, Sent> {
        Box::pin(async move {
            self.broker.context().add_custom_headers(&mut message);
            let (reply, answer) = oneshot::channel();
            let Connection { abort, mut failure, .. } =
                self.connections.submit(&self.broker, Publication { message, ids, reply });
            // A message that nobody waits for must not be written later, when it could overtake its own retry.
            let abort = abort.drop_guard();
            let Ok(answer) = timeout(limit.as_duration(), answer).await else {
                return Sent::failed(AttemptError::TimedOut);
            };
            abort.disarm();
            if let Ok(sent) = answer {
                return sent;
            }
            let failure = failure.wait_for(Option::is_some).await.ok().and_then(|failure| failure.clone());
            failure.unwrap_or(Sent::failed(AttemptError::ConnectionLost))
        })
    }
}
