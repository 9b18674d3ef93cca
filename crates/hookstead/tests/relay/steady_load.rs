//! Senders that keep posting while something is done to the installation, and a check that nothing was lost.

use std::{
    collections::{HashMap, HashSet},
    sync::Mutex,
    time::Duration,
};

use crate::support::*;

const SENDERS: usize = 12;
const MOST_TRIES: usize = 50_000;

pub(crate) struct SteadyLoad {
    account: Account,
    app: Receiver,
    endpoint: Endpoint,
    /// As a load balancer has them.
    doors: Mutex<Vec<Endpoint>>,
    /// Each event's id, by its sender's.
    acknowledged: Mutex<HashMap<String, String>>,
}

impl SteadyLoad {
    pub(crate) async fn prepare(nodes: &[Node]) -> Self {
        let (account, app) = (nodes[0].account().await, Receiver::accepting().await);
        account.destination(&app).await;
        let endpoint = account.endpoint().await;
        let load = Self { account, app, endpoint, doors: Mutex::default(), acknowledged: Mutex::default() };
        load.spread_over(nodes);
        load
    }

    pub(crate) fn spread_over(&self, nodes: &[Node]) {
        *self.doors.lock().unwrap() = nodes.iter().map(|node| self.endpoint.via(node)).collect();
    }

    fn count(&self) -> usize {
        self.acknowledged.lock().unwrap().len()
    }

    pub(crate) async fn goes_on(&self) {
        let goal = self.count() + 150;
        until("more events to be acknowledged and received", async || self.count().min(self.app.count()) >= goal).await;
    }

    /// An event that is not acknowledged is sent again, as a provider would.
    pub(crate) async fn during(&self, work: impl Future<Output = ()>) {
        let finished = Gate::default();
        let sender = async |_| {
            let mut id = fastrand::u64(..).to_string();
            for _ in 0..MOST_TRIES {
                let door = fastrand::choice(self.doors.lock().unwrap().clone()).unwrap();
                match door.try_post_as(&id, "push", &format!("\"{id}\"")).await {
                    Ok(reply) if reply.status == 200 => {
                        let acknowledged = std::mem::replace(&mut id, fastrand::u64(..).to_string());
                        self.acknowledged
                            .lock()
                            .unwrap()
                            .insert(acknowledged, text(&reply.json["event_id"]).to_owned());
                        if finished.is_open() {
                            return;
                        }
                    }
                    Ok(reply) => drop(reply.expect(503)),
                    Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
                }
            }
            panic!("the work outlasted the load");
        };
        tokio::join!(join_all((0..SENDERS).map(sender)), async {
            self.goes_on().await;
            work.await;
            self.goes_on().await;
            finished.open();
        });
    }

    /// Each acknowledged event is stored once, is metered, and has arrived under its id. Gives the number of repeats.
    pub(crate) async fn lost_nothing(&self, node: &Node) -> usize {
        let (account, acknowledged) = (self.account.via(node), self.acknowledged.lock().unwrap().clone());
        account.drained().await;
        let stored = account.list("/v1/events").await;
        let stored: Vec<_> =
            stored.iter().map(|it| (text(&it["provider_event_id"]).into(), text(&it["id"]).into())).collect();
        let requests = self.app.requests();
        let arrived: HashSet<_> = requests.iter().map(|it| (text(&it.json()).to_owned(), it.id())).collect();
        assert_eq!((stored.len(), &stored.into_iter().collect()), (acknowledged.len(), &acknowledged));
        assert_eq!(account.read("/v1/account").await["usage"]["events"], acknowledged.len());
        assert_eq!(arrived, acknowledged.into_iter().collect());
        requests.len() - arrived.len()
    }
}
