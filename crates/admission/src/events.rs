//! Makes the events of a request that has been verified: one, or one for each item of a batch.

use std::mem;

use bodies::Payload;
use domain::{EventId, EventTypes, Label, Timestamp};
use providers::{Identity, Item, Request};
use retention_policy::Policy;
use store::{admission::NewEvent, dedup::hash};
use tenant_config::{
    Graces,
    endpoints::{StaleEvents, routes::Route},
};

use crate::{Incoming, RejectionReason, Verified, keys};

/// Each item is stored with its request's headers, path and query, so long ones could multiply a small batch.
const MOST_REPEATED_BYTES: usize = 32 << 20;

/// What a request's events are made under.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub(crate) graces: Graces,
    /// The event's id, unless the request is split.
    pub(crate) id: EventId,
    /// When it counts as received, which is later than its arrival for a rejection that is retried.
    pub(crate) now: Timestamp,
}

pub(crate) fn of_request(
    route: &Route,
    incoming: &Incoming,
    identity: &Identity,
    arrival: Arrival,
) -> Result<Verified, RejectionReason> {
    let (request, whole) = (&incoming.request, payload(route, incoming));
    let token = keys::token_claim(route, identity, &incoming.body, arrival.id);
    let items = route.split.as_ref().map(|split| split.items(route.verifier.provider(), request, identity));
    let Some(items) = items.transpose().map_err(|_| RejectionReason::BatchTooLarge)?.flatten() else {
        return Ok(Verified {
            events: event(route, request, identity, whole, arrival).into_iter().collect(),
            is_split: false,
            token,
            needed_old_secret: false,
        });
    };
    if items.len() * whole.head_bytes() > MOST_REPEATED_BYTES {
        return Err(RejectionReason::BatchTooLarge);
    }

    // An item is plain JSON, whatever its batch came wrapped in.
    let others = whole.headers.iter().filter(|(name, _)| !["content-type", "content-encoding"].contains(name));
    let headers = [("content-type", &b"application/json"[..])].into_iter().chain(others).collect();
    let template = Payload { headers, ..whole };
    // The ids follow from the request's, so that admitting it again after a crash stores no item twice. They differ if
    // `split` has changed in between, and they rise, so that lists show the items in their order.
    let first_body = items.first().map_or(&[][..], |item| &item.body[..]);
    let first_number = hash(&[arrival.id.uuid().as_bytes(), first_body]).as_u64_pair().0 >> 3;
    let events = items.into_iter().zip(first_number..).filter_map(|(Item { body, identity }, number)| {
        let payload = Payload { body: body.into(), ..template.clone() };
        let request = Request { body: &payload.body.clone(), ..*request };
        event(route, &request, &identity, payload, Arrival { id: arrival.id.sibling(number), ..arrival })
    });
    Ok(Verified { events: events.collect(), is_split: true, token, needed_old_secret: false })
}

/// `None` if the endpoint does not want this type of event.
fn event(
    route: &Route,
    request: &Request,
    identity: &Identity,
    mut payload: Payload,
    Arrival { graces, id, now }: Arrival,
) -> Option<NewEvent> {
    payload.event_type = match &route.type_from {
        Some(place) => place.find(request).as_deref().map(Label::new),
        None => identity.event_type.as_deref().map(Label::new),
    };
    EventTypes::want(route.event_types.as_ref(), payload.event_type.as_ref()).then_some(())?;
    let key;
    (payload.provider_event_id, key) = keys::id_and_key(route, request, identity, &payload);
    let is_old = |at: &Timestamp| {
        route.stale_events == StaleEvents::Skip
            && key.is_some()
            && Policy::of(&route.account, graces).may_be_stale(*at, route.keys_swept_until, now)
    };
    let old_event_time = identity.occurred_at.filter(is_old);
    Some(NewEvent { key, old_event_time, ..NewEvent::new(route.scope, route.config_version, id, now, payload) })
}

fn payload(route: &Route, incoming: &Incoming) -> Payload {
    let (request, verifier) = (&incoming.request, &route.verifier);
    // A receiver may refuse a request with two content types, as some senders make them.
    let mut has_content_type = false;
    let is_relayed = |&(name, _): &(&str, &[u8])| match name {
        "content-type" => !mem::replace(&mut has_content_type, true),
        "content-encoding" => true,
        _ => verifier.relays_header(name) || route.forward_headers.includes(name) && !verifier.reads_header(name),
    };
    Payload {
        endpoint_id: route.endpoint_id,
        provider: verifier.provider().name().to_owned(),
        event_type: None,
        provider_event_id: None,
        method: request.method.into(),
        path: incoming.path.into(),
        query: verifier.relayed_query(incoming.query()).into_owned().into(),
        headers: request.headers.iter().copied().filter(is_relayed).collect(),
        body: incoming.body.clone(),
        addressees: Vec::new(),
    }
}
