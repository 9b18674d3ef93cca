//! Decides the answer to a request that has been read.

use std::sync::Arc;

use admission::{
    Admitted, Incoming, Receipt, RejectionReason, Rejections, RequestVerifier, Reservation, Routes, Verdict, Verified,
    Writer, Writers,
};
use database::Database;
use domain::{EventId, TrustedProxies};
use fairness::{FairShare, RateLimiter};
use spool::Spool;
use store::rejections::Filing;
use telemetry::traces;
use tenant_config::{
    Installation, TokenHash,
    endpoints::{overlap::Rotated, routes::Route},
};

use crate::{
    body::{self, BodyReader},
    challenges::{Challenge, Challenges},
    overlaps::OldCredentials,
    reply::{Denial, IngestStatus, Success},
};

/// For the items of batches that have been split and are not yet stored.
const MEMORY_FOR_ITEMS: usize = 96 << 20;

/// A request that has been read.
pub(crate) struct Arrived<'a> {
    pub(crate) token: TokenHash,
    pub(crate) event_id: EventId,
    pub(crate) incoming: Incoming<'a>,
    pub(crate) reservation: Reservation,
}

pub struct Ingest {
    pub(crate) installation: Installation,
    pub(crate) proxies: TrustedProxies,
    pub(crate) routes: Routes,
    pub(crate) bodies: BodyReader,
    pub(crate) verifier: RequestVerifier,
    item_memory: FairShare,
    pub(crate) rates: RateLimiter,
    pub(crate) spool: Option<Arc<Spool>>,
    pub(crate) writers: Arc<Writers>,
    rejections: Rejections,
    pub(crate) challenges: Challenges,
    old_credentials: OldCredentials,
}

impl Ingest {
    /// Route lookups and the writing of rejections run on the calling runtime.
    pub fn start(
        database: &Database,
        installation: Installation,
        proxies: TrustedProxies,
        verifier: RequestVerifier,
        writers: Arc<Writers>,
        spool: Option<Arc<Spool>>,
    ) -> Self {
        Self {
            routes: Routes::start(database, installation.clone()),
            bodies: BodyReader::default(),
            rates: RateLimiter::default(),
            verifier,
            item_memory: FairShare::new(MEMORY_FOR_ITEMS, 0),
            writers,
            rejections: Rejections::start(database, &installation),
            challenges: Challenges::default(),
            old_credentials: OldCredentials::start(database),
            installation,
            proxies,
            spool,
        }
    }

    /// Verifies a request and acts on it. If the configuration turns out to have changed, it reloads the route and
    /// starts again.
    pub(crate) async fn take(
        &self,
        writer: &Writer,
        mut route: Arc<Route>,
        arrived: &Arrived<'_>,
    ) -> Result<Success, Denial> {
        let Arrived { token, event_id, ref incoming, ref reservation } = *arrived;
        let mut pending =
            Pending { writer, token, incoming, reservation, event_id, has_spent_rate: false, item_memory: None };
        loop {
            match self.conclude(&route, &mut pending).await? {
                Conclusion::Written(answer) => return answer,
                Conclusion::MemoryCame => {}
                Conclusion::Unconfirmed(answer) if self.routes.is_current(&route).await? => return answer,
                _ => route = self.routes.reload(token, &route).await?.ok_or(Denial::UnknownToken)?,
            }
        }
    }

    async fn conclude(&self, route: &Arc<Route>, pending: &mut Pending<'_>) -> database::Result<Conclusion> {
        let incoming = pending.incoming;
        if incoming.body.len() as u64 > route.account.limits.max_body_bytes {
            return Ok(Conclusion::Unconfirmed(Err(body::too_large(route))));
        }
        match self.verifier.verify(route, incoming, pending.event_id, incoming.at).await? {
            Verdict::Handshake(reply) => Ok(Conclusion::Unconfirmed(Ok(Success::Handshake(reply)))),
            Verdict::Rejected(reason) => self.reject(route, pending, reason).await,
            Verdict::Verified(verified) => self.accept(route, pending, verified).await,
        }
    }

    async fn reject(
        &self,
        route: &Route,
        pending: &Pending<'_>,
        reason: RejectionReason,
    ) -> database::Result<Conclusion> {
        let (incoming, challenge) = (pending.incoming, route.verifier.challenge());
        if let Some(challenge) = challenge
            && reason.is_unsigned()
            && let Challenge::Open(wait) = self.challenges.give(route.endpoint_id, incoming.at)
        {
            if let Some(wait) = wait {
                let clock = self.installation.clock.clone();
                let is_unanswered = async move { wait.ends_unanswered(&clock).await };
                self.rejections.file_later_if(is_unanswered, route, incoming, &reason, pending.reservation);
            }
            return Ok(Conclusion::Unconfirmed(Err(Denial::Challenged(challenge))));
        }
        Ok(match self.rejections.file(route, incoming, &reason, pending.reservation).await? {
            Filing::ConfigChanged => Conclusion::ConfigChanged,
            Filing::Filed => {
                let has_body = !route.verifier.provider().needs_empty_refusals();
                Conclusion::Written(Err(Denial::Rejected { reason, challenge, has_body }))
            }
        })
    }

    async fn accept(
        &self,
        route: &Route,
        pending: &mut Pending<'_>,
        verified: Verified,
    ) -> database::Result<Conclusion> {
        if route.verifier.challenge().is_some() {
            self.challenges.answered(route.endpoint_id);
        }
        if verified.needed_old_secret {
            self.old_credentials.note_use(route, Rotated::Secret, pending.incoming.at);
        }
        if route.is_old_url(&pending.token) {
            self.old_credentials.note_use(route, Rotated::Url, pending.incoming.at);
        }
        if let Some(rate) = route.account.limits.ingest_rate.filter(|_| verified.is_wanted() && !pending.has_spent_rate)
        {
            if let Err(wait) = self.rates.spend(route.scope, rate) {
                return Ok(Conclusion::Unconfirmed(Err(Denial::RateLimited {
                    rate,
                    plan: route.account.plan.clone(),
                    wait,
                })));
            }
            pending.has_spent_rate = true;
        }
        if let Some(bytes) = verified.bytes_of_items().filter(|_| pending.item_memory.is_none()) {
            let (account, endpoint) = (route.scope.account_id(), route.endpoint_id.uuid());
            let Some(share) = self.item_memory.try_take(account, endpoint, bytes) else {
                // The items are let go during the wait, or those who wait would hold the memory that they wait for.
                drop(verified);
                pending.item_memory = Some(Arc::new(vec![self.item_memory.take(account, endpoint, bytes).await]));
                return Ok(Conclusion::MemoryCame);
            };
            pending.item_memory = Some(Arc::new(vec![share]));
        }
        let success = |status| Ok(Success::of_event(status, route, &pending.incoming.request));
        let note_arrival = |&Receipt { event_id, is_new }: &Receipt| {
            if is_new {
                tracing::debug!(event = %event_id, endpoint = %route.endpoint_id, "stored");
                let (account, provider) = (route.scope.account_id(), route.verifier.provider().name());
                let at = pending.incoming.at.into();
                traces::arrived(event_id, &traces::Arrival { account, endpoint: route.endpoint_id, provider, at });
            }
        };
        Ok(match pending.writer.admit(verified, pending.item_memory.as_ref().unwrap_or(pending.reservation)).await? {
            Admitted::Event(receipt) => {
                note_arrival(&receipt);
                Conclusion::Written(success(IngestStatus::of_event(receipt)))
            }
            Admitted::Items(receipts) => {
                receipts.iter().for_each(note_arrival);
                Conclusion::Written(success(IngestStatus::of_items(&receipts)))
            }
            Admitted::Ignored => Conclusion::Unconfirmed(success(IngestStatus::IGNORED)),
            Admitted::Rejected(reason) => self.reject(route, pending, reason).await?,
            Admitted::ConfigChanged | Admitted::UnknownAddressee => Conclusion::ConfigChanged,
        })
    }
}

/// What stays the same when a request is verified again.
struct Pending<'a> {
    writer: &'a Writer,
    token: TokenHash,
    incoming: &'a Incoming<'a>,
    reservation: &'a Reservation,
    event_id: EventId,
    has_spent_rate: bool,
    item_memory: Option<Reservation>,
}

enum Conclusion {
    /// The write checked the configuration's version.
    Written(Result<Success, Denial>),
    /// Nothing was written, so the version has yet to be checked.
    Unconfirmed(Result<Success, Denial>),
    ConfigChanged,
    /// The batch has waited for memory, and is now to be split again.
    MemoryCame,
}
