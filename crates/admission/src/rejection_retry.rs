//! The job that verifies an endpoint's rejections again.

use std::{sync::Arc, time::Instant};

use bytes::Bytes;
use database::{Binding, Sealer};
use domain::{AccountScope, EndpointId, EventId, Secret, Span};
use jobs::{JobKind, Progress, Runner, Step, Task};
use providers::Request;
use routing::Snapshot;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use store::rejections::{self, Head, KeptRequest};
use tenant_config::{
    ConfigError, Installation, Tenant,
    endpoints::routes::{self, Route},
};

use crate::{
    Admitted, FETCH_WAIT, Incoming, RequestVerifier, Verdict,
    admit::{InTransaction, admit},
};

const WAIT_FOR_ERASURE: Span = Span::seconds(1);

#[derive(Serialize, Deserialize)]
pub struct RejectionRetry {
    endpoint_id: EndpointId,
    /// A secret to try in place of the endpoint's own.
    sealed_secret: Option<Vec<u8>>,
}

impl RejectionRetry {
    pub fn new(sealer: &Sealer, scope: AccountScope, endpoint_id: EndpointId, secret: Option<&Secret>) -> Self {
        Self { endpoint_id, sealed_secret: secret.map(|secret| sealer.seal(binding(scope, endpoint_id), secret)) }
    }

    /// The route to verify against, or `None` if the endpoint has been deleted. Fails if the provider cannot use the
    /// secret.
    pub async fn route(&self, db: &mut PgConnection, tenant: Tenant<'_>) -> Result<Option<Route>, ConfigError> {
        match (routes::load(db, tenant, self.endpoint_id).await?, &self.sealed_secret) {
            (Some(route), Some(sealed)) => route
                .trying(tenant.installation.sealer.open(binding(tenant.scope, self.endpoint_id), sealed)?)
                .map(Some),
            (route, _) => Ok(route),
        }
    }
}

fn binding(scope: AccountScope, endpoint: EndpointId) -> Binding {
    Binding { table: "jobs", owner: scope.uuid(), id: endpoint.uuid() }
}

impl Task for RejectionRetry {
    const KIND: JobKind = JobKind::RejectionRetry;
}

/// Rejections that now pass go through deduplication like any request, and are deleted in the same commit.
pub struct RejectionRunner(pub Installation, pub RequestVerifier);

impl Runner for RejectionRunner {
    type Task = RejectionRetry;

    async fn step(&self, db: &mut PgConnection, step: Step<RejectionRetry>) -> database::Result<Progress> {
        if jobs::is_erasing(db, step.scope).await? {
            let not_before = Some(self.0.clock.now() + WAIT_FOR_ERASURE);
            return Ok(Progress { cursor: Some(step.cursor), not_before, ..Progress::default() });
        }
        let Some(route) = step.task.route(db, self.0.tenant(step.scope)).await? else { return Ok(Progress::default()) };
        let (route, mut progress, mut passed, started) =
            (Arc::new(route), Progress::default(), Vec::new(), Instant::now());
        let snapshot = Arc::new(Snapshot::load(db, step.scope).await?);
        let bodies = &self.0.bodies;
        for kept in
            rejections::lock_next(db, bodies, step.scope, route.endpoint_id, step.cursor, step.created_at).await?
        {
            let id = kept.id;
            match self.verify_again(&route, kept).await? {
                None | Some(Verdict::Rejected(_)) => {}
                Some(Verdict::Handshake(_)) => passed.push(id),
                Some(Verdict::Verified(verified)) => {
                    match admit(&mut InTransaction { db, bodies, snapshot: snapshot.clone() }, verified).await? {
                        Admitted::Event(_) | Admitted::Items(_) | Admitted::Ignored => passed.push(id),
                        Admitted::Rejected(_) | Admitted::UnknownAddressee => {}
                        // The next step loads the new configuration.
                        Admitted::ConfigChanged => {
                            progress.cursor.get_or_insert(step.cursor);
                            break;
                        }
                    }
                }
            }
            progress.cursor = Some(id.uuid());
            (progress.examined, progress.matched) = (progress.examined + 1, progress.matched + 1);
            // Fetching keys can be slow, and the step's transaction must not sit idle for long.
            if started.elapsed() > FETCH_WAIT {
                break;
            }
        }
        rejections::delete(db, step.scope, &passed).await?;
        Ok(Progress { processed: passed.len(), ..progress })
    }
}

impl RejectionRunner {
    async fn verify_again(&self, route: &Arc<Route>, kept: KeptRequest) -> database::Result<Option<Verdict>> {
        let (Ok(head), Some(body)) = (Head::open(&self.0.sealer, route.scope, kept.id, &kept.sealed), kept.body) else {
            return Ok(None);
        };
        let (headers, body, now) = (head.headers(), Bytes::from(body), self.0.clock.now());
        let headers: Vec<_> = headers.iter().collect();
        let incoming = Incoming {
            request: Request { method: &head.method, url: &head.url, headers: &headers, body: &body },
            path: &head.path,
            body: body.clone(),
            address: kept.address.and_then(|address| address.parse().ok()),
            at: kept.received_at,
        };
        self.1.verify(route, &incoming, EventId::at(now), now).await.map(Some)
    }
}
