use std::sync::Arc;

use bodies::Bodies;
use database::Result;
use domain::{AccountScope, EventId};
use routing::Snapshot;
use sqlx::PgConnection;
use store::{
    admission::{self, Admission, NewEvent},
    events::Source,
    tokens::{self, TokenClaim},
};

use crate::{RejectionReason, Verified, verdict::MOST_BATCH_DELIVERIES};

#[derive(Debug)]
pub enum Admitted {
    Event(Receipt),
    /// The wanted items of a request that was split, in their order.
    Items(Vec<Receipt>),
    /// The endpoint does not want this type of event, or any item of this batch.
    Ignored,
    Rejected(RejectionReason),
    /// A published event is addressed to a destination that its account does not have.
    UnknownAddressee,
    /// Nothing was stored. Verify the request again under the account's new configuration.
    ConfigChanged,
}

#[derive(Debug, Clone, Copy)]
pub struct Receipt {
    /// For a duplicate, this is the event that came first.
    pub event_id: EventId,
    pub is_new: bool,
}

impl Receipt {
    pub fn status(self) -> &'static str {
        if self.is_new { "accepted" } else { "duplicate" }
    }
}

/// How [`admit`] reaches the database: in batches with other requests, or in the caller's transaction.
pub(crate) trait Storage {
    /// Claims a signed token, and returns false if it came before with another body.
    async fn claim(&mut self, token: TokenClaim) -> Result<bool>;
    /// The account's routing snapshot, at this configuration version or a later one.
    async fn snapshot(&mut self, scope: AccountScope, version: i64) -> Result<Arc<Snapshot>>;
    async fn store(&mut self, event: NewEvent) -> Result<Admission>;
    /// Stores all in one commit, or none if the configuration has changed.
    async fn store_together(&mut self, items: Vec<NewEvent>) -> Result<Option<Vec<Admission>>>;
}

/// Claims a verified request's token, finds the destinations of its events and stores them. Every event is stored
/// through this function.
pub(crate) async fn admit(
    storage: &mut impl Storage,
    Verified { events, is_split, token, .. }: Verified,
) -> Result<Admitted> {
    if let Some(token) = token
        && !storage.claim(token).await?
    {
        return Ok(Admitted::Rejected(RejectionReason::TokenReused));
    }
    let Some(&NewEvent { scope, config_version, .. }) = events.first() else { return Ok(Admitted::Ignored) };
    let snapshot = storage.snapshot(scope, config_version).await?;
    let routed = if snapshot.is_quick_for(&events) {
        route(&snapshot, events)
    } else {
        fairness::compute(scope, move || route(&snapshot, events)).await?
    };
    let Some(mut events) = routed else { return Ok(Admitted::Rejected(RejectionReason::BatchTooLarge)) };

    let admitted = if is_split {
        let ids: Vec<_> = events.iter().map(|event| event.id).collect();
        let admissions = storage.store_together(events).await?;
        admissions.and_then(|all| ids.into_iter().zip(all).map(receipt).collect()).map(Admitted::Items)
    } else {
        let event = events.remove(0);
        if event.source == Source::Published && event.deliveries.len() < event.payload.addressees.len() {
            return Ok(Admitted::UnknownAddressee);
        }
        receipt((event.id, storage.store(event).await?)).map(Admitted::Event)
    };
    Ok(admitted.unwrap_or(Admitted::ConfigChanged))
}

/// `None` as soon as the events make too many deliveries.
fn route(snapshot: &Snapshot, mut events: Vec<NewEvent>) -> Option<Vec<NewEvent>> {
    let mut room = if events.len() > 1 { MOST_BATCH_DELIVERIES } else { usize::MAX };
    for event in &mut events {
        snapshot.route(event);
        room = room.checked_sub(event.deliveries.len())?;
    }
    Some(events)
}

fn receipt((id, admission): (EventId, Admission)) -> Option<Receipt> {
    match admission {
        Admission::Stored { .. } => Some(Receipt { event_id: id, is_new: true }),
        Admission::Duplicate(first) => Some(Receipt { event_id: first, is_new: false }),
        Admission::ConfigChanged => None,
    }
}

/// Storage in the caller's transaction, for one account's events under one version of its configuration.
pub(crate) struct InTransaction<'a> {
    pub(crate) db: &'a mut PgConnection,
    pub(crate) bodies: &'a Bodies,
    pub(crate) snapshot: Arc<Snapshot>,
}

impl Storage for InTransaction<'_> {
    async fn claim(&mut self, token: TokenClaim) -> Result<bool> {
        Ok(tokens::claim(self.db, &[&token]).await? == [true])
    }

    async fn snapshot(&mut self, _: AccountScope, _: i64) -> Result<Arc<Snapshot>> {
        Ok(self.snapshot.clone())
    }

    async fn store(&mut self, event: NewEvent) -> Result<Admission> {
        Ok(admission::store_all(self.db, self.bodies, &[&event]).await?.remove(0))
    }

    async fn store_together(&mut self, items: Vec<NewEvent>) -> Result<Option<Vec<Admission>>> {
        Ok(admission::store_together(self.db, self.bodies, &[&items]).await?.remove(0))
    }
}
