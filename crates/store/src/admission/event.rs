//! An event that has been verified and routed, and is ready to be stored.

use std::sync::Arc;

use bodies::Payload;
use domain::{AccountScope, DeliveryId, DestinationId, EventId, Span, Timestamp};
use uuid::Uuid;

use crate::{alerts::AlertKind, dedup::DedupKey, deliveries::Reason, events::Source};

#[derive(Clone)]
pub struct NewEvent {
    pub scope: AccountScope,
    /// The version of the account's configuration by which the request was verified and routed.
    pub config_version: i64,
    pub id: EventId,
    pub received_at: Timestamp,
    pub source: Source,
    pub key: Option<DedupKey>,
    /// If this event is stored under a derived key, the event that holds the key which it arrived with.
    pub shares_key_of: Option<EventId>,
    /// When the event happened according to its sender, if that is so long ago that its dedup key could have been
    /// swept.
    pub old_event_time: Option<Timestamp>,
    pub payload: Arc<Payload>,
    /// A hash of the order key that its publisher gave it, for destinations that find none of their own.
    pub order_key: Option<Uuid>,
    /// Whether no destination listens to its endpoint.
    pub is_unrouted: bool,
    pub deliveries: Vec<NewDelivery>,
    /// Why the deliveries are stored as skipped and not queued.
    pub skip: Option<Reason>,
}

impl NewEvent {
    /// Whether storing it takes a number in an order, or reads its endpoint. On Citus only the coordinator can do either.
    pub fn needs_coordinator(&self) -> bool {
        self.old_event_time.is_some() || self.deliveries.iter().any(|delivery| delivery.order_key.is_some())
    }

    /// A webhook that has no key, and that has yet to be routed.
    pub fn new(
        scope: AccountScope,
        config_version: i64,
        id: EventId,
        received_at: Timestamp,
        payload: Payload,
    ) -> Self {
        Self {
            scope,
            config_version,
            id,
            received_at,
            source: Source::Webhook,
            key: None,
            shares_key_of: None,
            old_event_time: None,
            payload: Arc::new(payload),
            order_key: None,
            is_unrouted: true,
            deliveries: Vec::new(),
            skip: None,
        }
    }

    /// The alert to raise if the event is stored but will not be sent.
    pub(super) fn alert(&self) -> Option<AlertKind> {
        if self.is_unrouted {
            Some(AlertKind::EventsUnrouted)
        } else {
            (self.skip.is_some() && !self.deliveries.is_empty()).then_some(AlertKind::DeliveriesSkipped)
        }
    }
}

#[derive(Debug, Clone)]
pub struct NewDelivery {
    pub id: DeliveryId,
    pub destination_id: DestinationId,
    /// A hash of the order key. Deliveries that share it are sent one at a time.
    pub order_key: Option<Uuid>,
    /// The event's version within its order key, as a decimal number.
    pub version: Option<String>,
    /// The least time from the event's arrival to the first attempt.
    pub delay: Option<Span>,
    /// Deliveries are debounced by their order key, so one that has this has that too.
    pub debounce: Option<DebounceWaits>,
}

impl NewDelivery {
    /// Whether it waits neither for a time nor for another delivery.
    pub fn is_due_at_once(&self) -> bool {
        self.order_key.is_none() && self.delay.is_none()
    }
}

#[derive(Debug, Clone, Copy)]
pub struct DebounceWaits {
    /// How long an event waits for a newer one.
    pub wait: Span,
    /// How long a burst of events may last.
    pub max_wait: Span,
}
