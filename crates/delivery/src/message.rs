//! The request that a receiver gets: the original bytes and the provider's descriptive headers, or what the
//! destination's script makes of them, and our own headers.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use bodies::{Exchange, Payload};
use domain::{AccountScope, DestinationId, EndpointId, EventId, Span, Timestamp};
use http::{HeaderName, Method};
use parking_lot::Mutex;
use providers::{
    Request,
    standard_webhooks::{self, SigningKey},
};
use sqlx::PgConnection;
use store::{
    attempts::{Attempt, AttemptError},
    lanes::rounds::Due,
    queue::Trigger,
};
use tenant_config::{
    Installation, Tenant,
    destinations::{
        Signing,
        sending::{self, SendingConfig},
        target::Target,
    },
    endpoints::signers::{self, Signer},
};
use transform::{Changes, Failure, Script, Scripts};
use transports::{Ids, Message, Sent, Transport, Verdict, redacted};

use crate::{
    evidence,
    headers::{stamp, unsigned_message},
    reshaping::{append_query, reshape},
};

/// What differs between the attempts at one payload.
#[derive(Clone, Copy)]
pub(crate) struct Envelope {
    /// What the receiver gets as `webhook-id`.
    pub(crate) id: EventId,
    pub(crate) ids: Ids,
    pub(crate) number: i32,
    pub(crate) trigger: Trigger,
    pub(crate) at: Timestamp,
}

impl Envelope {
    pub(crate) fn of(delivery: &Due, at: Timestamp) -> Self {
        let submission = (delivery.id.uuid(), delivery.generation);
        let ids = Ids { event: delivery.event_id, submission, order_key: delivery.order_key };
        Self { id: delivery.webhook_id, ids, number: delivery.attempts_made + 1, trigger: delivery.trigger, at }
    }

    /// For the first try at an event that has no delivery.
    pub(crate) fn first(id: EventId, at: Timestamp) -> Self {
        Self { id, ids: Ids::of_event(id), number: 1, trigger: Trigger::First, at }
    }

    /// The record of this attempt, with no response or error filled in yet.
    pub(crate) fn attempt_taking(&self, took: Duration) -> Attempt {
        let (Self { number, trigger, at, .. }, duration_ms) = (*self, took.as_millis().try_into().unwrap_or(i32::MAX));
        Attempt {
            number,
            trigger,
            started_at: at,
            duration_ms,
            response_status: None,
            error: None,
            error_detail: None,
            response_body: None,
            exchange: None,
        }
    }
}

/// What becomes of an event on its way to one destination.
pub(crate) enum Composed {
    Message(Message),
    /// The script has skipped it.
    Skipped,
    /// The script has failed, as this attempt says.
    Failed(Attempt),
}

/// Makes the messages for one destination, under one version of its configuration. Pushes, pulls and tests all use it.
pub(crate) struct Composer {
    installation: Installation,
    scope: AccountScope,
    id: DestinationId,
    pub(crate) config: SendingConfig,
    script: Option<Arc<Script>>,
    /// For `signing: "provider"`, the signer of each endpoint that events came from. It is `None` for an endpoint
    /// without a secret.
    signers: Mutex<HashMap<EndpointId, Option<Arc<Signer>>>>,
}

impl Composer {
    pub(crate) async fn load(
        db: &mut PgConnection,
        tenant: Tenant<'_>,
        id: DestinationId,
    ) -> tenant_config::Result<Arc<Self>> {
        let config = sending::load(db, tenant, id).await?;
        Ok(Arc::new(Self {
            installation: tenant.installation.clone(),
            scope: tenant.scope,
            id,
            script: config.transform.as_ref().map(|transform| Script::new(&transform.script, &transform.env)),
            config,
            signers: Mutex::default(),
        }))
    }

    pub(crate) fn lacks_signer(&self, endpoint: EndpointId) -> bool {
        self.config.settings.signing == Signing::Provider
            && endpoint != EndpointId::NONE
            && !self.signers.lock().contains_key(&endpoint)
    }

    /// Must be called before an event of this endpoint is composed.
    pub(crate) async fn load_signer(&self, db: &mut PgConnection, endpoint: EndpointId) -> tenant_config::Result<()> {
        if self.lacks_signer(endpoint) {
            let signer = signers::load(db, self.installation.tenant(self.scope), self.id, endpoint).await?;
            self.signers.lock().insert(endpoint, signer.map(Arc::new));
        }
        Ok(())
    }

    /// It may wait for a script, so it must not be called in a transaction.
    pub(crate) async fn compose(
        self: &Arc<Self>,
        scripts: &Scripts,
        envelope: Envelope,
        payload: Arc<Payload>,
    ) -> database::Result<Composed> {
        let mut changes = Changes::default();
        if let Some(script) = &self.script {
            let (started, run) = (Instant::now(), scripts.run(self.scope, script, envelope.ids.event, &payload, false));
            changes = match run.await.map_err(|error| database::Error::Other(error.into()))?.result {
                Ok(Some(changes)) => changes,
                Ok(None) => return Ok(Composed::Skipped),
                Err(failure) => {
                    return Ok(Composed::Failed(self.failed(envelope.attempt_taking(started.elapsed()), &failure)));
                }
            };
        }
        let (composer, bytes) = (self.clone(), changes.body.as_ref().unwrap_or(&payload.body).len());
        Ok(Composed::Message(bodies::work_on(bytes, move || composer.signed(&envelope, &payload, changes)).await))
    }

    /// Sends a message that was composed from this payload. The payload is let go before the wait for the answer.
    pub(crate) async fn send(
        &self,
        transport: &dyn Transport,
        envelope: Envelope,
        (payload, mut message): (Arc<Payload>, Message),
        timeout: Span,
    ) -> (Attempt, Verdict) {
        let (was_trimmed, event) = (transport.trim(&mut message), envelope.ids.event);
        let may_differ = was_trimmed
            || envelope.id != event
            || self.script.is_some()
            || self.config.settings.signing == Signing::Provider;
        let usual = may_differ.then(|| unsigned_message(event, &payload).headers);
        let request = evidence::of_request(&self.config, &payload, &message, usual);
        drop(payload);
        let started = Instant::now();
        let Sent { verdict, status, reply, headers, error, error_detail } =
            transport.send(message, envelope.ids, timeout).await;
        let exchange = Some(Box::new(Exchange { response_headers: headers.into(), ..request }));
        let attempt = envelope.attempt_taking(started.elapsed());
        (Attempt { response_status: status, response_body: reply, exchange, error, error_detail, ..attempt }, verdict)
    }

    /// The script's own words go where a receiver's would, since viewers do not see that and erasures search it.
    fn failed(&self, attempt: Attempt, failure: &Failure) -> Attempt {
        let secrets = self.config.transform.iter().flat_map(|transform| transform.env.values());
        let response_body = failure.message().map(|message| redacted(message.into(), None, secrets));
        Attempt {
            error: Some(AttemptError::TransformFailed),
            error_detail: Some(failure.summary()),
            response_body,
            ..attempt
        }
    }

    fn signed(&self, envelope: &Envelope, payload: &Payload, changes: Changes) -> Message {
        let (mut message, resigns) =
            (unsigned_message(envelope.id, payload), self.config.settings.signing == Signing::Provider);
        if let Target::Http(target) = &self.config.target
            && (resigns || self.script.is_some())
        {
            let url = message.url.insert(target.url.clone());
            // A handler that was written for the provider looks for a GET's data in the query.
            if resigns && payload.method == b"GET" {
                message.method = Method::GET;
                append_query(url, if changes.query.is_empty() { &payload.query } else { b"" });
            }
        }
        reshape(&mut message, changes);
        sign(&mut message, envelope, self.config.keys.live_at(envelope.at));
        if let Some(signer) = resigns.then(|| self.signers.lock().get(&payload.endpoint_id).cloned()?).flatten() {
            sign_as_provider(&mut message, &signer, envelope.id, envelope.at);
        }
        message
    }
}

pub(crate) fn sign<'k>(message: &mut Message, envelope: &Envelope, keys: impl Iterator<Item = &'k SigningKey>) {
    let signature =
        standard_webhooks::signature(keys, &envelope.id.to_string(), envelope.at.timestamp(), &message.body);
    stamp(message, envelope.at, &signature, envelope.number, envelope.trigger);
}

/// Signs a message as the endpoint's provider would at this time.
pub fn sign_as_provider(message: &mut Message, signer: &Signer, id: EventId, at: Timestamp) {
    let is_the_senders = |(name, _): &(&str, _)| !name.starts_with("webhook-") && !name.starts_with("hookstead-");
    let headers = message.headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes()));
    let headers: Vec<_> = headers.filter(is_the_senders).collect();
    let request = Request {
        method: message.method.as_str(),
        url: message.url.as_ref().map_or("", |url| url.as_str()),
        headers: &headers,
        body: &message.body,
    };
    let keys = signer.keys.live_at(at);
    let Some(signed) = signer.verifier.sign_with_all(&request, keys, &id.to_string(), at) else {
        return;
    };
    for (name, value) in signed.headers {
        if let Ok(name) = HeaderName::try_from(name) {
            message.set_secret(name, value.as_bytes());
        }
    }
    if let Some(url) = signed.url.and_then(|url| url.parse().ok()) {
        message.url = Some(url);
    }
}
