use std::sync::Arc;

use database::{Error, Result};
use domain::{Timestamp, time_of};
use store::{
    attempts::{Attempt, AttemptError},
    lanes::{LaneLease, rounds::Due},
};
use telemetry::{metrics, traces};
use tenant_config::destinations::sending::{self, State};
use transports::{Pushback, Transport};

use super::protocol::{AttemptResult, Report, Rules};
use crate::{
    message::{Composed, Composer, Envelope},
    node::{Node, despite_locks},
};

/// Makes attempts at one destination, under one version of its configuration.
pub(super) struct Sender {
    node: Arc<Node>,
    lease: LaneLease,
    composer: Arc<Composer>,
    transport: Box<dyn Transport>,
}

impl Sender {
    /// A pull destination has rules and no sender.
    pub(super) async fn load(node: Arc<Node>, lease: LaneLease) -> Result<(Rules, Option<Self>)> {
        let (installation, LaneLease { scope, destination_id, .. }) = (&node.parts.installation, lease);
        let composer =
            node.read(async |db| Composer::load(db, installation.tenant(scope), destination_id).await).await?;
        let (config, transport) = (&composer.config, node.transports.open(scope, destination_id, &composer.config)?);
        let rules = Rules {
            config_version: config.config_version,
            revision: config.revision,
            state: if transport.is_none() && config.state == State::Running { State::Stopped } else { config.state },
            settings: config.settings.clone(),
            delivery_rate: config.delivery_rate,
        };
        Ok((rules, transport.map(|transport| Self { node, lease, composer, transport })))
    }

    pub(super) async fn attempt(&self, delivery: Due) -> Result<Report> {
        let (node, composer) = (&self.node, &self.composer);
        if delivery.is_superseded {
            return Ok(Report { delivery, attempt: None, verdict: AttemptResult::Superseded });
        }
        let payload = match node.payload(self.lease.scope, &delivery).await {
            Ok(Some(payload)) => payload,
            // The delivery ends as failed, where its owner can see it, so that it cannot block the rows behind it.
            lost @ (Ok(None) | Err(Error::Corrupt(_))) => {
                tracing::warn!(error = ?lost.err(), delivery = %delivery.id, "a delivery's event cannot be read");
                return Ok(Report { delivery, attempt: None, verdict: AttemptResult::Unreadable });
            }
            Err(Error::ArchiveUnavailable(_)) => {
                return Ok(Report { delivery, attempt: None, verdict: AttemptResult::ArchiveUnavailable });
            }
            Err(error) => return Err(error),
        };
        let endpoint = payload.endpoint_id;
        if composer.lacks_signer(endpoint) {
            node.read(async |db| composer.load_signer(db, endpoint).await).await?;
        }
        let envelope = Envelope::of(&delivery, node.clock().now());
        let message = match composer.compose(&node.parts.scripts, envelope, payload.clone()).await? {
            Composed::Message(message) => message,
            Composed::Skipped => {
                return Ok(Report { delivery, attempt: None, verdict: AttemptResult::SkippedByScript });
            }
            Composed::Failed(attempt) => {
                return Ok(Report { delivery, attempt: Some(attempt), verdict: AttemptResult::ScriptFailed });
            }
        };
        let timeout = composer.config.settings.timeout;
        let (attempt, verdict) = composer.send(&*self.transport, envelope, (payload, message), timeout).await;
        let verdict = match verdict {
            transports::Verdict::Taken => AttemptResult::Delivered,
            transports::Verdict::TryAgain(pushback) => AttemptResult::Failed(pushback),
            transports::Verdict::Refused => AttemptResult::Refused,
            transports::Verdict::Gone if despite_locks(|| self.pause()).await.is_ok() => AttemptResult::Paused,
            transports::Verdict::Gone => AttemptResult::Failed(Pushback::default()),
        };
        self.observe(&delivery, &attempt, verdict);
        Ok(Report { delivery, attempt: Some(attempt), verdict })
    }

    async fn pause(&self) -> Result<()> {
        let (installation, version) = (&self.node.parts.installation, self.composer.config.config_version);
        let LaneLease { scope, destination_id, .. } = self.lease;
        self.node
            .write(async |db| sending::pause_as_gone(db, installation.tenant(scope), destination_id, version).await)
            .await
    }

    fn observe(&self, delivery: &Due, attempt: &Attempt, verdict: AttemptResult) {
        tracing::debug!(delivery = %delivery.id, status = attempt.response_status, error = ?attempt.error, "attempted");
        let since = |time: Timestamp| (self.node.clock().now() - time).to_std().unwrap_or_default();
        let took = since(attempt.started_at);
        metrics::attempted(verdict == AttemptResult::Delivered, took);
        if verdict == AttemptResult::Delivered {
            metrics::delivered_after(since(time_of(delivery.id.uuid())));
        }
        let span = traces::Attempt {
            delivery: delivery.id,
            destination: self.lease.destination_id,
            number: attempt.number,
            trigger: attempt.trigger.as_str(),
            status: attempt.response_status,
            error: attempt.error.map(AttemptError::as_str),
            took,
        };
        traces::attempted(delivery.event_id, &span);
    }
}
