//! Signs events for a client that fetches them and sends them to an app itself, with no destination in between.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use domain::{EventId, Invalid, Secret, Timestamp};
use http::HeaderMap;
use providers::standard_webhooks::SigningKey;
use store::queue::Trigger;
use transports::Message;

use crate::message::{Envelope, sign};

/// Signs a message in the same way as a destination does.
pub struct Forwarder {
    pub secret: Secret,
    key: SigningKey,
}

impl Forwarder {
    /// The secret is made from the API key, so that it is the same at each start and is stored nowhere.
    pub fn for_api_key(api_key: &Secret) -> Result<Self, Invalid> {
        let bytes = blake3::derive_key("Hookstead 2026-12 forwarded events", api_key.expose().as_bytes());
        Self::new(format!("whsec_{}", BASE64_STANDARD.encode(bytes)).parse()?)
    }

    pub fn new(secret: Secret) -> Result<Self, Invalid> {
        Ok(Self { key: SigningKey::new(&secret)?, secret })
    }

    /// Completes the headers of an [`unsigned_message`](crate::unsigned_message).
    pub fn sign(&self, id: EventId, headers: HeaderMap, body: &[u8], retries_used: usize, at: Timestamp) -> HeaderMap {
        let trigger = if retries_used == 0 { Trigger::First } else { Trigger::Retry };
        let mut message = Message { headers, body: Bytes::copy_from_slice(body), ..Message::default() };
        sign(
            &mut message,
            &Envelope { number: retries_used as i32 + 1, trigger, ..Envelope::first(id, at) },
            [&self.key].into_iter(),
        );
        message.headers
    }
}
