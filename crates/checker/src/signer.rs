//! Signs and forges requests, as the relay or as a provider.

use anyhow::Context;
use domain::{Clock, EventId, Secret, Timestamp};
use providers::{Identity, Key, Provider, Request, Sample, Variation, Verdict, Verification, Verifier};

use crate::Options;

const RELAY_SCHEME: &str = "standard_webhooks";

/// A signed request, and the id to sign its copies under.
#[derive(Clone)]
pub(crate) struct Message {
    pub(crate) id: String,
    pub(crate) request: Sample,
}

impl Message {
    fn view<T>(&self, read: impl FnOnce(&Request) -> T) -> T {
        let Sample { url, headers, body } = &self.request;
        let headers: Vec<_> = headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes())).collect();
        read(&Request { method: "POST", url, headers: &headers, body })
    }
}

pub(crate) struct Signer {
    url: String,
    verifier: Verifier,
    key: Key,
    is_relay: bool,
    variation: Variation,
    /// The relay has the type in a header of its own, whatever the body says.
    relayed_type: Option<String>,
}

impl Signer {
    pub(crate) fn new(options: &Options, secret: &Secret) -> anyhow::Result<Self> {
        let verification = options.verification.as_deref().map(serde_json::from_str::<Verification>).transpose();
        let verification = verification.context("could not read --verification")?.unwrap_or_default();
        let verifier = Verifier::new(options.provider.map_or_else(|| RELAY_SCHEME.parse(), Ok)?, &verification)?;
        let key = verifier.key(secret)?;
        let (is_relay, mut variation) = (options.provider.is_none(), options.variation.variation());
        let relayed_type = variation.event_type.take_if(|_| is_relay);
        Ok(Self { url: options.url.to_string(), verifier, key, is_relay, variation, relayed_type })
    }

    pub(crate) fn provider(&self) -> Provider {
        self.verifier.provider()
    }

    /// A new event with this body, or with the provider's sample.
    pub(crate) fn sign(&self, body: Option<Vec<u8>>, at: Timestamp) -> anyhow::Result<Message> {
        let request = self.variation.sample(&self.verifier, &self.url, Some(&self.key), body, at)?;
        let mut message = Message { id: EventId::at(Clock::default().now()).to_string(), request };
        if self.is_relay {
            let body: serde_json::Value = serde_json::from_slice(&message.request.body).unwrap_or_default();
            if let Some(event_type) = self.relayed_type.as_deref().or(body["type"].as_str()) {
                message.request.set_header("hookstead-event-type", event_type.to_owned());
            }
            message.request.set_header("idempotency-key", message.id.clone());
        }
        Ok(self.sign_again(message, at))
    }

    /// The same event as a retry carries it. A scheme that cannot sign afresh repeats the request as it was.
    pub(crate) fn sign_again(&self, mut message: Message, at: Timestamp) -> Message {
        let signed = message.view(|request| {
            self.verifier
                .sign_with_all(&Request { url: &self.url, ..*request }, [&self.key], &message.id, at)
                .unwrap_or_default()
        });
        for (name, value) in signed.headers {
            message.request.set_header(&name, value);
        }
        message.request.url = signed.url.unwrap_or(message.request.url);
        message
    }

    /// What a correct handler would make of the request: `None` if it would refuse it.
    pub(crate) fn identify(&self, message: &Message) -> Option<Identity> {
        match message.view(|request| self.verifier.check(request, [&self.key].into_iter(), Clock::default().now())) {
            Verdict::Event(identity) => Some(identity),
            _ => None,
        }
    }
}

/// Another secret of the same form. It differs before the end, where base64 has padding and unused bits.
pub(crate) fn wrong_secret(secret: &Secret) -> anyhow::Result<Secret> {
    let mut characters: Vec<_> = secret.expose().chars().collect();
    let place = characters.len().saturating_sub(4);
    if let Some(character) = characters.get_mut(place) {
        *character = if *character == '0' { '1' } else { '0' };
    }
    Ok(String::from_iter(characters).parse()?)
}

/// Changes a digit where there is one, so that the body still parses.
pub(crate) fn tamper(body: &mut Vec<u8>) {
    match body.iter_mut().rfind(|byte| byte.is_ascii_digit()) {
        Some(digit) => *digit = if *digit == b'1' { b'2' } else { b'1' },
        None => body.push(b'\n'),
    }
}
