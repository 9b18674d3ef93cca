use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use domain::{DestinationUrl, EndpointId, Share, Span, Timestamp};
use http::StatusCode;
use outbound::{Answer, Failure};
use store::{
    attempts::{Attempt, AttemptError},
    deliveries::Reason,
    lanes::Tenure,
    outcomes::{Next, Outcome},
    queue::{Due, Trigger},
};
use tenant_config::{
    destinations::{
        Signing,
        targets::{self, Target},
    },
    endpoints::signers::{self, Signer},
};
use tokio::sync::Mutex;

use crate::{
    message::{Envelope, Message},
    node::Node,
    retry,
};

/// How much of an answer's body an attempt keeps.
const KEPT_BYTES: usize = 1024;

/// Makes attempts at one destination, under one version of its configuration.
pub(crate) struct Sender {
    node: Arc<Node>,
    tenure: Tenure,
    pub(crate) target: Target,
    signers: Mutex<HashMap<EndpointId, Option<Arc<Signer>>>>,
}

impl Sender {
    pub(crate) fn new(node: Arc<Node>, tenure: Tenure, target: Target) -> Self {
        Self { node, tenure, target, signers: Mutex::default() }
    }

    pub(crate) async fn attempt(self: Arc<Self>, delivery: Due, _memory: Share) -> sqlx::Result<Outcome> {
        let (node, tenure, target) = (&self.node, self.tenure, &self.target);
        let loaded = node.payload(tenure.scope, &delivery).await;
        let Ok(Some(payload)) = loaded else {
            // It ends here, in sight of its owner, so that it cannot block the rows behind it.
            tracing::error!(error = ?loaded.err(), delivery = %delivery.id, "a delivery's event cannot be read");
            return Ok(Outcome { tenure, delivery, attempt: None, next: Next::Failed(Reason::EventUnreadable) });
        };
        let signer = self.signer(payload.endpoint_id).await?;
        let envelope = Envelope {
            id: delivery.event_id,
            number: delivery.attempts_made + 1,
            trigger: delivery.trigger,
            at: node.clock().now(),
        };
        let message = Message::new(target, &envelope, &payload, signer.as_deref());
        let (attempt, retry_after) = send(&node.parts.client, message, &envelope, target.settings.timeout).await;

        let now = node.clock().now();
        let next = match attempt.response_status.and_then(|status| StatusCode::from_u16(status as u16).ok()) {
            Some(status) if status.is_success() => Next::Delivered,
            // It waits for the destination to be resumed, and spends no retry.
            Some(StatusCode::GONE) if self.pause().await.is_ok() => {
                Next::TryAgain { at: now, retries_used: delivery.retries_used }
            }
            _ => retry::after_failure(
                &target.settings.retry_schedule,
                delivery.retries_used,
                retry_after,
                fastrand::f64(),
                now,
            ),
        };
        tracing::debug!(delivery = %delivery.id, status = attempt.response_status, error = ?attempt.error, "attempted");
        Ok(Outcome { tenure, delivery, attempt: Some(attempt), next })
    }

    async fn signer(&self, endpoint: EndpointId) -> sqlx::Result<Option<Arc<Signer>>> {
        if self.target.settings.signing != Signing::Provider {
            return Ok(None);
        }
        let mut known = self.signers.lock().await;
        if let Some(signer) = known.get(&endpoint) {
            return Ok(signer.clone());
        }
        let (installation, scope) = (&self.node.parts.installation, self.tenure.scope);
        let signer = self.node.chore(async |db| Ok(signers::load(db, installation, scope, endpoint).await?)).await?;
        Ok(known.entry(endpoint).or_insert(signer.map(Arc::new)).clone())
    }

    async fn pause(&self) -> sqlx::Result<()> {
        let (installation, version) = (&self.node.parts.installation, self.target.config_version);
        let Tenure { scope, destination_id, .. } = self.tenure;
        self.node
            .chore(async |db| Ok(targets::pause_as_gone(db, installation, scope, destination_id, version).await?))
            .await
    }
}

/// Also gives the wait that the receiver asked for.
pub(crate) async fn send(
    client: &outbound::Client,
    message: Message<'_>,
    envelope: &Envelope,
    timeout: Span,
) -> (Attempt, Option<Span>) {
    let (url, started): (&DestinationUrl, _) = (&message.url, Instant::now());
    let result = client.post(url, message.headers, message.body, timeout.as_duration(), KEPT_BYTES).await;
    let answered_at = envelope.at + started.elapsed();
    let retry_after =
        result.as_ref().ok().and_then(|answer| retry::asked_wait(answer.retry_after.as_ref()?.as_bytes(), answered_at));
    (describe(result, envelope.number, envelope.trigger, envelope.at, started.elapsed()), retry_after)
}

fn describe(
    result: Result<Answer, Failure>,
    number: i32,
    trigger: Trigger,
    started_at: Timestamp,
    took: Duration,
) -> Attempt {
    let (response_status, response_body, error) = match result {
        Ok(Answer { status, body, .. }) => {
            (Some(status.as_u16().into()), Some(body), status.is_redirection().then_some(AttemptError::Redirect))
        }
        Err(failure) => (None, None, Some(error_of(failure))),
    };
    Attempt { number, trigger, started_at, duration_ms: took.as_millis() as i32, response_status, error, response_body }
}

fn error_of(failure: Failure) -> AttemptError {
    match failure {
        Failure::BlockedAddress => AttemptError::BlockedAddress,
        Failure::LookupFailed => AttemptError::LookupFailed,
        Failure::ConnectionRefused => AttemptError::ConnectionRefused,
        Failure::ConnectionFailed => AttemptError::ConnectionFailed,
        Failure::BadCertificate => AttemptError::BadCertificate,
        Failure::TlsFailed => AttemptError::TlsFailed,
        Failure::TimedOut => AttemptError::TimedOut,
        Failure::ConnectionLost => AttemptError::ConnectionLost,
    }
}
