//! The headers that every receiver gets: the provider's descriptive ones, and our own.

use bodies::Payload;
use domain::{EventId, Label, Timestamp};
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use store::queue::Trigger;
use transports::Message;

/// The headers that differ between attempts.
pub(crate) const STAMPED: [&str; 4] =
    ["webhook-timestamp", "webhook-signature", "hookstead-attempt", "hookstead-trigger"];

/// A POST with the headers that are the same in every attempt.
pub fn unsigned_message(id: EventId, payload: &Payload) -> Message {
    let headers = HeaderMap::with_capacity(24);
    let (mut message, id) =
        (Message { method: Method::POST, headers, body: payload.body.clone(), ..Message::default() }, id.to_string());
    for (name, value) in payload.headers.iter() {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::from_bytes(value)) {
            message.headers.append(name, value);
        }
    }
    let ours: [(&str, Option<&[u8]>); _] = [
        ("webhook-id", Some(id.as_bytes())),
        ("idempotency-key", Some(id.as_bytes())),
        ("hookstead-provider", Some(payload.provider.as_bytes())),
        ("hookstead-endpoint-id", Some(&payload.endpoint_id.to_string().into_bytes())),
        ("hookstead-event-type", payload.event_type.as_ref().map(Label::as_bytes)),
        ("hookstead-provider-event-id", payload.provider_event_id.as_ref().map(Label::as_bytes)),
        ("hookstead-method", (payload.method != b"POST").then_some(&payload.method)),
        ("hookstead-path", (!payload.path.is_empty()).then_some(&payload.path)),
        ("hookstead-query", (!payload.query.is_empty()).then_some(&payload.query)),
    ];
    for (name, value) in ours {
        if let Some(value) = value {
            message.set(HeaderName::from_static(name), value);
        }
    }
    message
}

pub(crate) fn stamp(message: &mut Message, at: Timestamp, signature: &str, number: i32, trigger: Trigger) {
    let (timestamp, number) = (at.timestamp().to_string(), number.to_string());
    for (name, value) in STAMPED.into_iter().zip([&timestamp, signature, &number, trigger.as_str()]) {
        message.set(HeaderName::from_static(name), value.as_bytes());
    }
}
