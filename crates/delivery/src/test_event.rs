use std::{sync::Arc, time::Duration};

use bodies::Payload;
use domain::{DestinationId, EndpointId, EventId, Label, Span};
use http::{HeaderMap, HeaderName};
use sqlx::PgConnection;
use store::attempts::{Attempt, AttemptError};
use tenant_config::{
    ConfigError, Result, Tenant,
    destinations::{self, Signing},
};
use transform::Scripts;
use transports::{Transport, Transports};

use crate::{
    evidence::request_headers,
    message::{Composed, Composer, Envelope},
};

const EVENT_TYPE: &str = "hookstead.test";
/// Caps the destination's timeout, because a caller of the API is waiting for the result.
const LONGEST_TIMEOUT: Span = Span::seconds(20);

/// One request that is signed like a delivery and marked as a test. Nothing is stored or retried.
pub struct TestEvent {
    transport: Box<dyn Transport>,
    composer: Arc<Composer>,
    envelope: Envelope,
    payload: Arc<Payload>,
    /// Whether it is signed as one of the destination's endpoints would sign it.
    has_endpoint: bool,
}

impl TestEvent {
    pub async fn prepare(
        db: &mut PgConnection,
        tenant: Tenant<'_>,
        client: &outbound::Client,
        id: DestinationId,
    ) -> Result<Self> {
        let named = destinations::get(db, tenant, id).await?.endpoint_ids;
        let (composer, now) = (Composer::load(db, tenant, id).await?, tenant.now());
        let transports = Transports::new(client.clone(), tenant.installation.clock.clone());
        let transport = transports
            .open(tenant.scope, id, &composer.config)?
            .ok_or(ConfigError::conflict("pull_destination", "A pull destination has no URL to send a test to."))?;
        let signer =
            named.into_iter().flatten().next().filter(|_| composer.config.settings.signing == Signing::Provider);
        let envelope = Envelope::first(EventId::at(now), now);
        let body = format!(r#"{{"id":"{}","type":"{EVENT_TYPE}","test":true}}"#, envelope.id);
        let payload = Payload {
            event_type: Some(Label::new(EVENT_TYPE.as_bytes())),
            headers: [("content-type", b"application/json".as_slice())].into_iter().collect(),
            ..Payload::bare(signer.unwrap_or(EndpointId::NONE), body.into())
        };
        if let Some(endpoint) = signer {
            composer.load_signer(db, endpoint).await?;
        }
        Ok(Self { transport, composer, envelope, payload: payload.into(), has_endpoint: signer.is_some() })
    }

    /// Returns the attempt, and the headers that it sent.
    pub async fn send(self, scripts: &Scripts) -> Result<(Attempt, Option<HeaderMap>)> {
        let (id, payload) = (self.envelope.id, self.payload.clone());
        let attempt = self.attempt(scripts).await?;
        let headers = request_headers(id, &payload, &attempt);
        Ok((attempt, headers))
    }

    async fn attempt(self, scripts: &Scripts) -> Result<Attempt> {
        let Self { transport, composer, envelope, payload, has_endpoint } = self;
        let mut message = match composer.compose(scripts, envelope, payload.clone()).await? {
            Composed::Message(message) => message,
            Composed::Failed(attempt) => return Ok(attempt),
            Composed::Skipped => {
                return Ok(Attempt {
                    error: Some(AttemptError::TransformSkipped),
                    ..envelope.attempt_taking(Duration::ZERO)
                });
            }
        };
        message.set(HeaderName::from_static("hookstead-test"), b"true");
        if !has_endpoint {
            message.headers.remove("hookstead-endpoint-id");
        }
        let timeout = composer.config.settings.timeout.min(LONGEST_TIMEOUT);
        Ok(composer.send(&*transport, envelope, (payload, message), timeout).await.0)
    }
}
