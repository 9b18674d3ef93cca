//! Lets a lane send what its own node has just queued, without a round to read it.
//!
//! The statement that queued a delivery checked the configuration's version, as a round does, so its result is good for
//! the same short time. A round may have read the delivery first, so the lane remembers for that long what it has read.

use std::collections::HashMap;

use domain::DeliveryId;
use jobs::FreshDelivery;
use store::{lanes::rounds::Due, queue::Trigger};
use tokio::time::Instant;

use super::rounds::CONFIRMED_FOR;

pub(crate) struct FreshFilter {
    /// What was queued earlier may have been sent by an earlier holder.
    claimed_at: Instant,
    read_at: HashMap<DeliveryId, Instant>,
}

impl FreshFilter {
    pub(crate) fn new(claimed_at: Instant) -> Self {
        Self { claimed_at, read_at: HashMap::new() }
    }

    pub(crate) fn note_read<'a>(&mut self, rows: impl IntoIterator<Item = &'a Due>, now: Instant) {
        self.read_at.retain(|_, &mut at| now < at + CONFIRMED_FOR);
        self.read_at.extend(rows.into_iter().map(|due| (due.id, now)));
    }

    /// The rows of the deliveries that the lane has not read. `None` if only a round can tell what is to be sent.
    pub(crate) fn unread(&self, deliveries: &[FreshDelivery], config_version: i64, now: Instant) -> Option<Vec<Due>> {
        let is_good = |it: &FreshDelivery| {
            it.config_version == config_version
                && self.claimed_at < it.queued_after
                && now < it.queued_after + CONFIRMED_FOR
        };
        let unread = deliveries.iter().filter(|it| !self.read_at.contains_key(&it.id));
        deliveries.iter().all(is_good).then(|| unread.map(row_of).collect())
    }
}

fn row_of(&FreshDelivery { id, event_id, due_at, body_bytes, .. }: &FreshDelivery) -> Due {
    Due {
        id,
        event_id,
        webhook_id: event_id,
        trigger: Trigger::First,
        due_at,
        scheduled_at: None,
        leased_at: None,
        body_bytes,
        attempts_made: 0,
        retries_used: 0,
        generation: 0,
        order_key: None,
        is_superseded: false,
    }
}
