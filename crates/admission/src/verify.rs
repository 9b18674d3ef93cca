//! Decides what a request is, from the request, its route and any key that its provider publishes.

use std::sync::Arc;

use bodies::LARGE_BYTES;
use database::Result;
use domain::{EventId, Timestamp};
use providers::{KeySet, Refusal, Reply, WantedKey};
use tenant_config::{Graces, Installation, endpoints::routes::Route};

use crate::{
    Incoming, RejectionReason, Verdict, Verified,
    events::{self, Arrival},
    key_fetcher::KeyFetcher,
};

/// A batch of this size can hold enough items to keep a thread busy for milliseconds.
const LARGE_BATCH_BYTES: usize = 16 << 10;

/// One for each node, since it remembers the keys that it has fetched.
#[derive(Clone)]
pub struct RequestVerifier {
    graces: Graces,
    fetcher: KeyFetcher,
}

/// What can be decided with no I/O.
enum Step {
    Decided(Verdict),
    NeedsKey(WantedKey),
    Subscription(String),
}

type Fetched = (WantedKey, Arc<KeySet>);

impl RequestVerifier {
    pub fn new(installation: &Installation, client: outbound::Client) -> Self {
        Self { graces: installation.graces, fetcher: KeyFetcher::new(client, installation.clock.clone()) }
    }

    /// Verifies a request. If it is one event, it gets `id`. It counts as received at `now`.
    pub async fn verify(
        &self,
        route: &Arc<Route>,
        incoming: &Incoming<'_>,
        id: EventId,
        now: Timestamp,
    ) -> Result<Verdict> {
        let arrival = Arrival { graces: self.graces, id, now };
        let mut step = check(route, incoming, arrival, None).await?;
        if let Step::NeedsKey(wanted) = step {
            step = Box::pin(self.check_under_fetched_key(route, incoming, arrival, wanted)).await?;
        }
        Ok(match step {
            Step::Decided(verdict) => verdict,
            Step::Subscription(url) => match Box::pin(self.fetcher.confirm(route.endpoint_id, &url)).await {
                Ok(()) => Verdict::Handshake(Reply::empty(200)),
                Err(why) => Verdict::Rejected(RejectionReason::Unconfirmed(why)),
            },
            Step::NeedsKey(_) => Verdict::Rejected(RejectionReason::Verification(Refusal::UnknownKey)),
        })
    }

    /// A request that the remembered keys do not pass may be signed by a new one, so they are then fetched again.
    async fn check_under_fetched_key(
        &self,
        route: &Arc<Route>,
        incoming: &Incoming<'_>,
        arrival: Arrival,
        wanted: WantedKey,
    ) -> Result<Step> {
        let check_under = async |keys| check(route, incoming, arrival, Some((wanted.clone(), keys))).await;
        if let Some(keys) = self.fetcher.current(&wanted.url) {
            let step = check_under(keys).await?;
            if !step.blames_key() {
                return Ok(step);
            }
        }
        let why = match self.fetcher.refresh(route.endpoint_id, &wanted.url).await {
            Ok(keys) => return check_under(keys).await,
            Err(why) => why,
        };
        // While the provider cannot be reached, its last keys can still pass a request, but cannot condemn one.
        let step = match self.fetcher.last_known(&wanted.url) {
            Some(keys) => Some(check_under(keys).await?).filter(|step| !step.blames_key()),
            None => None,
        };
        Ok(step.unwrap_or(Step::Decided(Verdict::Rejected(RejectionReason::KeyUnavailable(why)))))
    }
}

impl Step {
    fn refused(refusal: Refusal) -> Self {
        Self::Decided(Verdict::Rejected(RejectionReason::Verification(refusal)))
    }

    fn blames_key(&self) -> bool {
        use Refusal::{NotByPublishedKey, UnknownKey};
        matches!(self, Self::Decided(Verdict::Rejected(RejectionReason::Verification(UnknownKey | NotByPublishedKey))))
    }
}

async fn check(
    route: &Arc<Route>,
    incoming: &Incoming<'_>,
    arrival: Arrival,
    fetched: Option<Fetched>,
) -> Result<Step> {
    let is_compressed = incoming.request.headers.iter().any(|(name, _)| *name == "content-encoding");
    if !is_compressed && incoming.body.len() <= if route.split.is_some() { LARGE_BATCH_BYTES } else { LARGE_BYTES } {
        return Ok(check_here(route, incoming, arrival, fetched));
    }
    let route = route.clone();
    incoming.on_another_thread(move |incoming| check_here(&route, incoming, arrival, fetched)).await
}

fn check_here(route: &Route, incoming: &Incoming, arrival: Arrival, fetched: Option<Fetched>) -> Step {
    if let Some(reply) = answer_url_check(route, incoming) {
        return Step::Decided(Verdict::Handshake(reply));
    }
    if let Some(allowed) = &route.allowed_addresses
        && !incoming.address.is_some_and(|address| allowed.iter().any(|network| network.contains(address)))
    {
        return Step::Decided(Verdict::Rejected(RejectionReason::Address));
    }
    let verdict = match &fetched {
        None => route.verifier.check(&incoming.request, route.keys.live_at(arrival.now), incoming.at),
        Some((wanted, keys)) if keys.matching(wanted).next().is_none() => return Step::refused(Refusal::UnknownKey),
        Some((wanted, keys)) => route.verifier.check_under(&incoming.request, keys.matching(wanted), incoming.at),
    };
    match verdict {
        providers::Verdict::Event(identity) => {
            let needed_old_secret = fetched.is_none() && needs_old_secret(route, incoming, arrival.now);
            let verified = events::of_request(route, incoming, &identity, arrival);
            Step::Decided(
                verified.map_or_else(Verdict::Rejected, |it| Verdict::Verified(Verified { needed_old_secret, ..it })),
            )
        }
        providers::Verdict::Handshake(reply) => Step::Decided(Verdict::Handshake(reply)),
        providers::Verdict::Subscription(url) => Step::Subscription(url),
        providers::Verdict::NeedsKey(wanted) => Step::NeedsKey(wanted),
        providers::Verdict::Refused(refusal) => Step::refused(refusal),
    }
}

/// A sender that signs with both secrets does not need the old one. This second check is made only during an overlap.
fn needs_old_secret(route: &Route, incoming: &Incoming, now: Timestamp) -> bool {
    let under_current = || route.verifier.check(&incoming.request, route.keys.current().into_iter(), incoming.at);
    route.keys.live_at(now).count() > 1 && !matches!(under_current(), providers::Verdict::Event(_))
}

/// Many senders and monitors try a URL with an empty request, and use it only if that succeeds.
fn answer_url_check(route: &Route, incoming: &Incoming) -> Option<Reply> {
    let request = &incoming.request;
    // CloudEvents senders ask in this way whether they may send, with any token that they have in the query.
    let origin = request.headers.iter().find(|(name, _)| *name == "webhook-request-origin");
    let is_check = matches!(request.method, "GET" | "HEAD" | "OPTIONS")
        && request.body.is_empty()
        && (incoming.query().is_empty() || request.method == "OPTIONS" && origin.is_some())
        // A GET can carry its data in the path, or its provider's own challenge in a header.
        && (request.method != "GET" || incoming.path.len() <= 1 && route.verifier.unsigned_handshake(request, None).is_none());
    is_check.then(|| {
        let consent = origin.map(|(_, origin)| {
            let origin = String::from_utf8_lossy(origin).into_owned();
            [("webhook-allowed-origin", origin), ("webhook-allowed-rate", "*".to_owned()), ("allow", "POST".to_owned())]
        });
        Reply { headers: consent.into_iter().flatten().collect(), ..Reply::empty(200) }
    })
}
