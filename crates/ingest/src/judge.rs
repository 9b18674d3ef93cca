//! Decides what a request is, from the request and its route alone.

use std::{fmt, net::IpAddr, sync::Arc};

use bytes::Bytes;
use domain::{EventId, EventTypes, Label, Timestamp};
use providers::{Identity, Refusal, Reply, Request, Verdict};
use retention_policy::Policy;
use store::{
    admission::{DedupKey, NewDelivery, NewEvent},
    deliveries::Reason,
    payloads::Payload,
};
use tenant_config::{
    Graces,
    destinations::subscribers::Subscriber,
    endpoints::{DedupScope, StaleEvents, routes::Route},
};
use tokio::task::{JoinError, spawn_blocking};
use uuid::Uuid;

pub(crate) struct Arrival<'a> {
    pub(crate) request: Request<'a>,
    /// The request's body, in a form that can be kept without a copy.
    pub(crate) body: Bytes,
    pub(crate) address: Option<IpAddr>,
    /// What a signed timestamp is judged against.
    pub(crate) at: Timestamp,
}

pub(crate) enum Judgement {
    Event(NewEvent),
    Unwanted,
    Handshake(Reply),
    Rejected(Fault),
}

#[derive(Debug, Clone)]
pub(crate) enum Fault {
    Address,
    Verification(Refusal),
}

impl Fault {
    /// A missing secret is the endpoint's fault, and the provider should try again.
    pub(crate) fn status(&self) -> u16 {
        match self {
            Self::Address => 403,
            Self::Verification(Refusal::NoSecret) => 503,
            Self::Verification(_) => 401,
        }
    }

    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Address => "address_not_allowed",
            Self::Verification(refusal) => refusal.code(),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address => f.write_str("the sender's address is not among the endpoint's `allowed_addresses`"),
            Self::Verification(refusal) => refusal.fmt(f),
        }
    }
}

/// An event gets `id`, and counts as received `now`.
pub(crate) fn judge(route: &Route, graces: Graces, arrival: &Arrival, id: EventId, now: Timestamp) -> Judgement {
    if let Some(allowed) = &route.allowed_addresses
        && !arrival.address.is_some_and(|address| allowed.iter().any(|network| network.contains(address)))
    {
        return Judgement::Rejected(Fault::Address);
    }
    let identity = match route.verifier.check(&arrival.request, route.keys.live_at(now), arrival.at) {
        Verdict::Event(identity) => identity,
        Verdict::Handshake(reply) => return Judgement::Handshake(reply),
        Verdict::Refused(refusal) => return Judgement::Rejected(Fault::Verification(refusal)),
    };
    let event_type = identity.event_type.as_deref().map(Label::new);
    if !EventTypes::want(route.event_types.as_ref(), event_type.as_ref()) {
        return Judgement::Unwanted;
    }
    let occurred_at = identity.occurred_at;
    let (provider_event_id, key) = name(route, &arrival.request, identity);
    let is_stale = route.stale_events == StaleEvents::Skip
        && key.is_some()
        && occurred_at.is_some_and(|at| Policy::of(&route.account, graces).is_stale(at, route.keys_swept_until, now));
    let payload = payload(route, arrival, event_type, provider_event_id);
    let wanting = route.subscribers.iter().filter(|subscriber| subscriber.objection_to(&payload).is_none());
    Judgement::Event(NewEvent {
        scope: route.scope,
        config_version: route.config_version,
        id,
        received_at: now,
        key,
        deliveries: wanting.map(|subscriber| delivery(subscriber, &payload)).collect(),
        payload: Arc::new(payload),
        skip: is_stale.then_some(Reason::StaleEvent),
    })
}

/// The same on another thread, for a body so large that reading it would hold up other requests.
pub(crate) async fn judge_apart(
    route: Arc<Route>,
    graces: Graces,
    arrival: &Arrival<'_>,
    id: EventId,
) -> Result<Judgement, JoinError> {
    let Arrival { request, address, at, .. } = *arrival;
    let (method, url, body) = (request.method.to_owned(), request.url.to_owned(), arrival.body.clone());
    let headers: Vec<_> = request.headers.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    let judging = move || {
        let headers: Vec<_> = headers.iter().map(|(name, value)| (name.as_str(), value.as_slice())).collect();
        let request = Request { method: &method, url: &url, headers: &headers, body: &body };
        judge(&route, graces, &Arrival { request, body: body.clone(), address, at }, id, at)
    };
    spawn_blocking(judging).await
}

fn delivery(subscriber: &Subscriber, payload: &Payload) -> NewDelivery {
    let place = subscriber.wants.ordering.as_ref().and_then(|ordering| ordering.place_of(&payload.body));
    NewDelivery {
        destination_id: subscriber.id,
        order_key: place.as_ref().map(|place| hash(&[&place.key])),
        version: place.and_then(|place| place.version),
    }
}

/// The id that is shown, and the key that is claimed.
fn name(route: &Route, request: &Request, identity: Identity) -> (Option<Label>, Option<DedupKey>) {
    let endpoint = route.endpoint_id.uuid();
    let (id, key) = match route.custom_key.as_ref().map(|custom| custom.find(request)) {
        Some(Some(found)) => {
            let hash = hash(&[b"custom", endpoint.as_bytes(), &found.dedup_key]);
            (identity.id.or(Some(found.id)), Some(DedupKey { hash, body_hash: Some(self::hash(&[request.body])) }))
        }
        Some(None) => (identity.id, None),
        None => {
            let [kind, scope]: [&[u8]; 2] = match route.dedup_scope {
                DedupScope::Endpoint => [b"endpoint", endpoint.as_bytes()],
                DedupScope::Account => [b"account", route.verifier.provider().name().as_bytes()],
            };
            (identity.id, identity.dedup_key.map(|key| DedupKey { hash: hash(&[kind, scope, &key]), body_hash: None }))
        }
    };
    (id.as_deref().map(Label::new), key)
}

fn payload(route: &Route, arrival: &Arrival, event_type: Option<Label>, provider_event_id: Option<Label>) -> Payload {
    let (request, verifier) = (&arrival.request, &route.verifier);
    let is_relayed = |name| matches!(name, "content-type" | "content-encoding") || verifier.relays_header(name);
    let query = request.url.split_once('?').map_or("", |(_, query)| query);
    Payload {
        endpoint_id: route.endpoint_id,
        provider: verifier.provider().name().to_owned(),
        event_type,
        provider_event_id,
        method: request.method.into(),
        query: verifier.relayed_query(query).into_owned().into(),
        headers: request.headers.iter().copied().filter(|(name, _)| is_relayed(*name)).collect(),
        body: arrival.body.clone(),
    }
}

/// For an event whose custom key belongs to another body. The key may be a poor one, so the event is kept and held
/// back. It is then known by its key and its body together, so that its own repeats are duplicates.
pub(crate) fn set_aside(event: &mut NewEvent) {
    event.skip = Some(Reason::DedupKeyReused);
    event.key = event.key.and_then(|key| {
        Some(DedupKey { hash: hash(&[b"reused", key.hash.as_bytes(), key.body_hash?.as_bytes()]), body_hash: None })
    });
}

/// These hashes are stored, so the way in which they are made must never change.
fn hash(parts: &[&[u8]]) -> Uuid {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part).update(&(part.len() as u64).to_be_bytes());
    }
    let mut bytes = [0; 16];
    hasher.finalize_xof().fill(&mut bytes);
    Uuid::from_bytes(bytes)
}
