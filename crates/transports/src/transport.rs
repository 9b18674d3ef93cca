use std::borrow::Cow;

use bytes::Bytes;
use domain::{EventId, Span, time_of};
use futures_util::future::BoxFuture;
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use percent_encoding::{CONTROLS, percent_encode};
use tenant_config::destinations::Template;
use url::Url;
use uuid::Uuid;

use crate::Sent;

/// Sends messages to one destination.
pub trait Transport: Send + Sync {
    /// Leaves out of a message what its receiver would refuse it for. This comes before the message is recorded and sent.
    /// Returns whether there was any.
    fn trim(&self, _: &mut Message) -> bool {
        false
    }

    /// Tries once. Retries, order and rates are the caller's.
    fn send(&self, message: Message, ids: Ids, timeout: Span) -> BoxFuture<'_, Sent>;
}

/// An event as its receiver gets it, signed.
#[derive(Default)]
pub struct Message {
    pub method: Method,
    /// Replaces the target's URL, when a path, a query or a signature has been added to it.
    pub url: Option<Url>,
    pub headers: HeaderMap,
    /// The headers that the destination's owner asked for. Where a broker has little room, they go before the sender's.
    pub own_headers: Vec<HeaderName>,
    pub body: Bytes,
}

/// What a broker needs in order to name, group and deduplicate a message.
#[derive(Debug, Clone, Copy)]
pub struct Ids {
    pub event: EventId,
    /// The same in each automatic retry. It differs for another destination, a replay and a retry by hand.
    pub submission: (Uuid, i32),
    pub order_key: Option<Uuid>,
}

impl Ids {
    /// For an event that is sent without a delivery.
    pub fn of_event(event: EventId) -> Self {
        Self { event, submission: (event.uuid(), 0), order_key: None }
    }
}

impl Message {
    /// A sender's text can hold anything, and a header cannot, so controls and non-ASCII are percent-encoded.
    pub fn set(&mut self, name: HeaderName, value: &[u8]) {
        if let Ok(value) = HeaderValue::from_str(&Cow::from(percent_encode(value, CONTROLS))) {
            self.headers.insert(name, value);
        }
    }

    pub fn set_own(&mut self, name: HeaderName, value: &[u8]) {
        self.own_headers.push(name.clone());
        self.set(name, value);
    }

    /// For a value that no attempt may keep.
    pub fn set_secret(&mut self, name: HeaderName, value: &[u8]) {
        self.set_own(name.clone(), value);
        self.headers.get_mut(name).into_iter().for_each(|value| value.set_sensitive(true));
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Fills in a routing key or a prefix. A sender chooses the type, so `tame` makes it fit for its place.
    pub(crate) fn fill(&self, template: &Template, ids: Ids, tame: impl FnOnce(&str) -> Cow<str>) -> String {
        let event_type = self.header("hookstead-event-type").filter(|it| !it.is_empty()).unwrap_or("unknown");
        let date = time_of(ids.event.uuid()).date_naive().to_string();
        template.fill(&tame(event_type), self.header("hookstead-provider").unwrap_or_default(), &date)
    }
}
