//! The request that a receiver gets: the original bytes, the provider's descriptive headers, and ours.

use std::{borrow::Cow, time::Duration};

use bytes::Bytes;
use domain::{DestinationUrl, EventId, Label, Timestamp};
use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{CONTROLS, percent_encode};
use providers::{Request, standard_webhooks};
use store::{
    attempts::Attempt,
    payloads::Payload,
    queue::{Due, Trigger},
};
use tenant_config::{destinations::targets::Target, endpoints::signers::Signer};

/// What differs between the attempts at one payload.
#[derive(Clone, Copy)]
pub(crate) struct Envelope {
    pub(crate) id: EventId,
    pub(crate) number: i32,
    pub(crate) trigger: Trigger,
    pub(crate) at: Timestamp,
}

impl Envelope {
    pub(crate) fn of(delivery: &Due, at: Timestamp) -> Self {
        Self { id: delivery.webhook_id, number: delivery.attempts_made + 1, trigger: delivery.trigger, at }
    }

    /// With nothing yet said of how it ended.
    pub(crate) fn attempt_taking(&self, took: Duration) -> Attempt {
        let (Self { number, trigger, at, .. }, duration_ms) = (*self, took.as_millis().try_into().unwrap_or(i32::MAX));
        Attempt {
            number,
            trigger,
            started_at: at,
            duration_ms,
            response_status: None,
            error: None,
            response_body: None,
        }
    }
}

pub(crate) struct Message<'a> {
    /// `None` for a pull.
    pub(crate) url: Option<Cow<'a, DestinationUrl>>,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Bytes,
}

impl<'a> Message<'a> {
    pub(crate) fn new(target: &'a Target, envelope: &Envelope, payload: &Payload, signer: Option<&Signer>) -> Self {
        let (id, timestamp) = (envelope.id.to_string(), envelope.at.timestamp());
        let mut message = Self {
            url: target.url.as_ref().map(Cow::Borrowed),
            headers: HeaderMap::with_capacity(24),
            body: payload.body.clone(),
        };
        for (name, value) in payload.headers.iter() {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::from_bytes(value)) {
                message.headers.append(name, value);
            }
        }
        let signature = standard_webhooks::signature(target.keys.live_at(envelope.at), &id, timestamp, &payload.body);
        let ours: [(&str, Option<&[u8]>); 12] = [
            ("webhook-id", Some(id.as_bytes())),
            ("idempotency-key", Some(id.as_bytes())),
            ("webhook-timestamp", Some(&timestamp.to_string().into_bytes())),
            ("webhook-signature", Some(signature.as_bytes())),
            ("hookstead-attempt", Some(&envelope.number.to_string().into_bytes())),
            ("hookstead-trigger", Some(envelope.trigger.as_str().as_bytes())),
            ("hookstead-provider", Some(payload.provider.as_bytes())),
            ("hookstead-endpoint-id", Some(&payload.endpoint_id.to_string().into_bytes())),
            ("hookstead-event-type", payload.event_type.as_ref().map(Label::as_bytes)),
            ("hookstead-provider-event-id", payload.provider_event_id.as_ref().map(Label::as_bytes)),
            ("hookstead-method", (payload.method != b"POST").then_some(&payload.method)),
            ("hookstead-query", (!payload.query.is_empty()).then_some(&payload.query)),
        ];
        for (name, value) in ours {
            if let Some(value) = value {
                message.set(HeaderName::from_static(name), value);
            }
        }
        if let Some(signer) = signer {
            message.sign_as_provider(signer, payload, &id, envelope.at);
        }
        message
    }

    pub(crate) fn into_owned(self) -> Message<'static> {
        Message { url: self.url.map(|url| Cow::Owned(url.into_owned())), headers: self.headers, body: self.body }
    }

    /// A sender's text can hold anything, and a header cannot, so controls and non-ASCII are percent-encoded.
    pub(crate) fn set(&mut self, name: HeaderName, value: &[u8]) {
        if let Ok(value) = HeaderValue::from_str(&Cow::from(percent_encode(value, CONTROLS))) {
            self.headers.insert(name, value);
        }
    }

    fn sign_as_provider(&mut self, signer: &Signer, payload: &Payload, id: &str, now: Timestamp) {
        let headers: Vec<_> = payload.headers.iter().collect();
        let request = Request {
            method: "POST",
            url: self.url.as_ref().map_or("", |url| url.as_url().as_str()),
            headers: &headers,
            body: &payload.body,
        };
        let Some(signed) = signer.verifier.sign(&request, &signer.key, id, now) else { return };
        for (name, value) in signed.headers {
            if let Ok(name) = HeaderName::try_from(name) {
                self.set(name, value.as_bytes());
            }
        }
        if let Some(url) = signed.url.and_then(|url| url.parse().ok()) {
            self.url = Some(Cow::Owned(url));
        }
    }
}
