use std::collections::HashMap;

use bodies::Payload;
use database::{Error, Result};
use domain::{AccountScope, DeliveryId, DestinationId, EventTypes, Name, Span, Timestamp, words};
use serde::Deserialize;
use sqlx::PgConnection;
use store::{
    admission::{NewDelivery, NewEvent},
    dedup,
};
use uuid::Uuid;

use crate::{Content, Debounce, Filter, Ordering};

/// A snapshot of up to this size is read in about a millisecond.
const SMALL_BYTES: i64 = 256 << 10;
/// Routing an event may scan this many bytes on the caller's thread.
const QUICK_BYTES: usize = 512 << 10;
/// Parsed settings take about this many times the memory of their text.
const PARSED_PER_BYTE: usize = 4;

words! {
    /// Why a destination does not get an event, in the order in which this is checked.
    pub enum Unwanted { Addressed = "not_addressed", Endpoint = "endpoint_not_selected", Type = "type_not_selected", Filter = "filtered_out" }
}

/// The part of a destination that routing needs.
pub struct Subscriber {
    pub id: DestinationId,
    pub created_at: Timestamp,
    pub wants: Wants,
}

#[derive(Deserialize)]
pub struct Wants {
    pub name: Name,
    event_types: Option<EventTypes>,
    filter: Option<Filter>,
    ordering: Option<Ordering>,
    delay: Option<Span>,
    debounce: Option<Debounce>,
}

/// All destinations of one account, as they were at one moment. Its endpoints share it.
#[derive(Default)]
pub struct Snapshot {
    /// Newest first. The lists below hold indexes into this one.
    subscribers: Vec<Subscriber>,
    of_all_endpoints: Vec<usize>,
    by_group: HashMap<Uuid, Vec<usize>>,
    by_deleted_endpoint: HashMap<Uuid, Vec<usize>>,
    /// Endpoints that share their dedup keys route as one group, since any of them may be the first to get an event.
    /// Any other endpoint is a group of its own.
    groups: HashMap<Uuid, Uuid>,
    settings_bytes: usize,
    body_readers: usize,
}

impl Snapshot {
    /// Estimates from the sizes of the rows, without reading them. A compressed row is taken to be as large as any can
    /// be.
    pub async fn is_small(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<bool> {
        let bytes = sqlx::query_scalar!(
            "
            SELECT sum(CASE WHEN pg_column_compression(settings) IS NULL THEN pg_column_size(settings) ELSE 65536 END)
            FROM destinations WHERE account_id = $1 AND deleted_at IS NULL
            ",
            scope.uuid(),
        );
        Ok(bytes.fetch_one(db).await? <= Some(SMALL_BYTES))
    }

    pub async fn load(db: &mut PgConnection, scope: AccountScope) -> Result<Self> {
        let groups = sqlx::query!(
            r#"
            SELECT id, first_value(id) OVER (PARTITION BY provider ORDER BY id) AS "group!" FROM endpoints
            WHERE account_id = $1 AND dedup_scope = 'account'
            "#,
            scope.uuid(),
        );
        let groups = groups.fetch_all(&mut *db).await?.into_iter().map(|row| (row.id, row.group)).collect();
        let rows = sqlx::query!(
            r#"
            SELECT id, created_at, endpoint_ids, former_endpoint_ids, settings::text AS "settings!" FROM destinations
            WHERE account_id = $1 AND deleted_at IS NULL ORDER BY id DESC
            "#,
            scope.uuid(),
        );
        let rows = rows.fetch_all(db).await?;
        let settings_bytes =
            rows.iter().map(|row| row.settings.len() + 16 * row.endpoint_ids.iter().flatten().count()).sum();
        let parse = move || {
            let mut snapshot = Self { groups, settings_bytes, ..Self::default() };
            for (position, row) in rows.into_iter().enumerate() {
                let mut wants: Wants =
                    serde_json::from_str(&row.settings).map_err(|error| Error::Corrupt(error.into()))?;
                wants.ordering = wants.ordering.or(wants.debounce.as_ref().map(Debounce::ordering));
                snapshot.body_readers += usize::from(wants.filter.is_some()) + usize::from(wants.ordering.is_some());
                snapshot.subscribers.push(Subscriber { id: row.id.into(), created_at: row.created_at, wants });
                snapshot.of_all_endpoints.extend(row.endpoint_ids.is_none().then_some(position));
                for endpoint in row.endpoint_ids.into_iter().flatten() {
                    snapshot.by_group.entry(snapshot.group_of(endpoint)).or_default().push(position);
                }
                for endpoint in row.former_endpoint_ids {
                    snapshot.by_deleted_endpoint.entry(endpoint).or_default().push(position);
                }
            }
            Ok(snapshot)
        };
        if settings_bytes <= SMALL_BYTES as usize { parse() } else { fairness::compute(scope, parse).await? }
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + PARSED_PER_BYTE * self.settings_bytes
    }

    /// Whether the events are cheap enough to route on the caller's thread. If not, use [`fairness::compute`].
    pub fn is_quick_for(&self, events: &[NewEvent]) -> bool {
        let cost = |NewEvent { payload, .. }: &NewEvent| match payload.header("content-encoding") {
            Some(_) => usize::MAX,
            None => self.settings_bytes + self.body_readers * payload.body.len(),
        };
        self.body_readers == 0 && events.len() == 1
            || events.iter().map(cost).fold(0, usize::saturating_add) <= QUICK_BYTES
    }

    /// Gives the event a delivery for each destination that wants it, or that it is addressed to.
    pub fn route(&self, event: &mut NewEvent) {
        let (listeners, content) = (self.listeners(&event.payload), Content::of(&event.payload));
        let delivery = |subscriber: &Subscriber| {
            let position = subscriber.wants.ordering.as_ref().and_then(|ordering| ordering.position_of(content.json()));
            NewDelivery {
                id: DeliveryId::at(event.received_at),
                destination_id: subscriber.id,
                order_key: position.as_ref().map(|position| dedup::hash(&[&position.key])).or(event.order_key),
                delay: subscriber.wants.delay,
                debounce: position.as_ref().and(subscriber.wants.debounce.as_ref()).map(Debounce::waits),
                version: position.and_then(|position| position.version),
            }
        };
        let wanting =
            listeners.iter().map(|&at| &self.subscribers[at]).filter(|it| it.wants.objection(&content).is_none());
        (event.deliveries, event.is_unrouted) = (wanting.map(delivery).collect(), listeners.is_empty());
    }

    /// Each destination that is `asked_about`, with the reason why it does not want the event, if it has one.
    pub fn objections(
        &self,
        payload: &Payload,
        asked_about: impl Fn(DestinationId) -> bool,
    ) -> Vec<(&Subscriber, Option<Unwanted>)> {
        let (listeners, content) = (self.listeners(payload), Content::of(payload));
        let not_listening = if payload.addressees.is_empty() { Unwanted::Endpoint } else { Unwanted::Addressed };
        let asked = self.subscribers.iter().enumerate().filter(|(_, subscriber)| asked_about(subscriber.id));
        let objection = |at, it: &Subscriber| {
            listeners.binary_search(&at).map_or(Some(not_listening), |_| it.wants.objection(&content))
        };
        asked.map(|(at, subscriber)| (subscriber, objection(at, subscriber))).collect()
    }

    /// The indexes of the event's addressees, or else of the destinations that listen to its endpoint, sorted and without
    /// repeats.
    fn listeners(&self, Payload { endpoint_id, addressees, .. }: &Payload) -> Vec<usize> {
        let mut listeners: Vec<_> = if addressees.is_empty() {
            let endpoint = endpoint_id.uuid();
            let named = [self.by_group.get(&self.group_of(endpoint)), self.by_deleted_endpoint.get(&endpoint)];
            named.into_iter().flatten().flatten().chain(&self.of_all_endpoints).copied().collect()
        } else {
            addressees.iter().filter_map(|id| self.subscribers.binary_search_by(|it| id.cmp(&it.id)).ok()).collect()
        };
        listeners.sort_unstable();
        listeners.dedup();
        listeners
    }

    fn group_of(&self, endpoint: Uuid) -> Uuid {
        *self.groups.get(&endpoint).unwrap_or(&endpoint)
    }
}

impl Wants {
    fn objection(&self, content: &Content) -> Option<Unwanted> {
        if !content.payload.addressees.is_empty() {
            None
        } else if EventTypes::want(self.event_types.as_ref(), content.payload.event_type.as_ref()) {
            self.filter.as_ref().filter(|filter| !content.passes(filter)).map(|_| Unwanted::Filter)
        } else {
            Some(Unwanted::Type)
        }
    }
}
