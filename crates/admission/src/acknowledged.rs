//! Admits requests whose senders have already had their 2xx, from a spool.
//!
//! Nobody can be told to send one again, so each becomes an event or a rejection that is kept. Each has had its id since
//! it arrived, so all of this can be repeated and stores nothing twice.

use std::{
    collections::{HashMap, hash_map::Entry},
    mem, slice,
    sync::Arc,
};

use bodies::Bodies;
use database::{Error, Result};
use domain::{AccountScope, EndpointId, EventId};
use routing::Snapshot;
use sqlx::PgConnection;
use store::{
    admission::{self, Admission, NewEvent},
    events,
    rejections::{self, Filing, NewRejection},
    tokens::{self, TokenClaim},
};
use tenant_config::{
    Tenant, TokenHash,
    endpoints::routes::{self, Route},
};

use crate::{
    Admitted, OwnedIncoming, RejectionReason, RequestVerifier, Verdict,
    admit::{Storage, admit},
    rejections::{sealed_request, without_request},
};

/// Events and their deliveries are stored in statements of about this many rows.
const ROWS_AT_ONCE: usize = 1024;

pub struct Acknowledged {
    pub id: EventId,
    pub endpoint_id: EndpointId,
    /// The token that it came under.
    pub token: TokenHash,
    pub request: OwnedIncoming,
}

/// What to do about a request whose provider's key cannot be fetched.
#[derive(Clone, Copy, PartialEq)]
pub enum MissingKey {
    /// The caller will try again.
    Fail,
    Reject,
}

/// How many requests ended in each way.
#[derive(Debug, Default, Clone, Copy, derive_more::Add)]
pub struct Outcomes {
    /// Duplicates and unwanted types count too.
    pub admitted: u64,
    pub rejected: u64,
    /// Their account is deleted, or the database knows nothing of their endpoint.
    pub dropped: u64,
}

/// Admits one account's requests in their order, each judged as of its arrival under today's configuration.
pub async fn admit_acknowledged(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    verifier: &RequestVerifier,
    missing_key: MissingKey,
    requests: &[Acknowledged],
) -> Result<Outcomes> {
    let verifier = (verifier, missing_key);
    let is_lasting = |error: &Error| matches!(error, Error::Other(_) | Error::Corrupt(_) | Error::Panicked);
    match until_current(db, tenant, Some(verifier), requests).await {
        Err(error) if is_lasting(&error) => {}
        result => return result,
    }
    // A request that the database will never take must not hold up those behind it.
    let mut outcomes = Outcomes::default();
    for request in requests.iter().map(slice::from_ref) {
        outcomes = outcomes
            + match until_current(db, tenant, Some(verifier), request).await {
                Err(error) if is_lasting(&error) => {
                    tracing::error!(%error, event = %request[0].id, "a spooled request was refused; keeping it as a rejection");
                    until_current(db, tenant, None, request).await?
                }
                result => result?,
            };
    }
    Ok(outcomes)
}

/// With no verifier, each request is kept as a rejection.
async fn until_current(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    verifier: Option<(&RequestVerifier, MissingKey)>,
    requests: &[Acknowledged],
) -> Result<Outcomes> {
    loop {
        if let Some(outcomes) = admit_all(db, tenant, verifier, requests).await? {
            return Ok(outcomes);
        }
    }
}

/// `None` if the configuration changed on the way.
async fn admit_all(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    verifier: Option<(&RequestVerifier, MissingKey)>,
    requests: &[Acknowledged],
) -> Result<Option<Outcomes>> {
    let mut routes = HashMap::new();
    for request in requests {
        if let Entry::Vacant(place) = routes.entry(request.endpoint_id) {
            place.insert(routes::load_even_if_deleted(db, tenant, request.endpoint_id).await?.map(Arc::new));
        }
    }
    let snapshot = Arc::new(Snapshot::load(db, tenant.scope).await?);
    let (mut storage, mut outcomes) = (
        Gathering { db, bodies: &tenant.installation.bodies, snapshot, events: Vec::new(), rows: 0 },
        Outcomes::default(),
    );
    for request in requests {
        let Some(route) = &routes[&request.endpoint_id] else {
            outcomes.dropped += 1;
            continue;
        };
        let reason = match verifier {
            Some(verifier) => gather(&mut storage, verifier, route, request).await?,
            None => Some(RejectionReason::NotStored),
        };
        // It may have been stored under the earlier configuration, by a commit whose answer was lost.
        let is_stored = reason.is_some() && events::exists(storage.db, tenant.scope, request.id).await?;
        let reason = reason.filter(|_| !is_stored);
        let is_current = match &reason {
            Some(reason) => keep_rejection(storage.db, tenant, route, request, reason).await? == Filing::Filed,
            None => storage.rows < ROWS_AT_ONCE || storage.flush().await?,
        };
        if !is_current {
            return Ok(None);
        }
        *(if reason.is_some() { &mut outcomes.rejected } else { &mut outcomes.admitted }) += 1;
    }
    Ok(storage.flush().await?.then_some(outcomes))
}

/// Returns the reason if the request is to be a rejection.
async fn gather(
    storage: &mut Gathering<'_>,
    (verifier, missing_key): (&RequestVerifier, MissingKey),
    route: &Arc<Route>,
    Acknowledged { id, token, request, .. }: &Acknowledged,
) -> Result<Option<RejectionReason>> {
    let headers = request.headers();
    let incoming = request.as_incoming(&headers);
    if !route.answers_to(token, incoming.at) {
        return Ok(Some(RejectionReason::UrlWithdrawn));
    }
    Ok(match verifier.verify(route, &incoming, *id, incoming.at).await? {
        Verdict::Handshake(_) => None,
        Verdict::Rejected(reason @ RejectionReason::KeyUnavailable(_)) if missing_key == MissingKey::Fail => {
            return Err(Error::Unavailable(reason.to_string().into()));
        }
        Verdict::Rejected(reason) => Some(reason),
        Verdict::Verified(verified) => match admit(storage, verified).await? {
            Admitted::Rejected(reason) => Some(reason),
            _ => None,
        },
    })
}

async fn keep_rejection(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    route: &Route,
    Acknowledged { id, request, .. }: &Acknowledged,
    reason: &RejectionReason,
) -> Result<Filing> {
    let headers = request.headers();
    let incoming = request.as_incoming(&headers);
    let counted = without_request(route, &incoming, reason, id.uuid().into());
    let request = Some(sealed_request(&tenant.installation.sealer, &counted, &incoming));
    Ok(rejections::file(
        db,
        &tenant.installation.bodies,
        &[&NewRejection { request, is_acknowledged: true, ..counted }],
    )
    .await?
    .remove(0))
}

/// Storage that only collects events, so that many are stored in one commit and in their order. Its answers mean
/// nothing, since no sender waits for them.
struct Gathering<'a> {
    db: &'a mut PgConnection,
    bodies: &'a Bodies,
    snapshot: Arc<Snapshot>,
    events: Vec<NewEvent>,
    rows: usize,
}

impl Gathering<'_> {
    /// Returns false if the configuration has changed.
    async fn flush(&mut self) -> Result<bool> {
        let events = mem::take(&mut self.events);
        self.rows = 0;
        Ok(events.is_empty() || admission::store_together(self.db, self.bodies, &[&events]).await?.remove(0).is_some())
    }
}

impl Storage for Gathering<'_> {
    async fn claim(&mut self, token: TokenClaim) -> Result<bool> {
        Ok(tokens::claim(self.db, &[&token]).await? == [true])
    }

    async fn snapshot(&mut self, _: AccountScope, _: i64) -> Result<Arc<Snapshot>> {
        Ok(self.snapshot.clone())
    }

    async fn store(&mut self, event: NewEvent) -> Result<Admission> {
        self.rows += 1 + event.deliveries.len();
        self.events.push(event);
        Ok(Admission::Stored { queued_after: None })
    }

    async fn store_together(&mut self, items: Vec<NewEvent>) -> Result<Option<Vec<Admission>>> {
        let mut admissions = Vec::new();
        for item in items {
            admissions.push(self.store(item).await?);
        }
        Ok(Some(admissions))
    }
}
