//! Which events a list, a job or an export takes.

mod reading;
mod shortlist;
pub mod summary;
mod types;
mod walk;

use bodies::search::{Fingerprint, Search, SearchText};
use domain::{EndpointId, EventId, JobId, Label, Moment, ResponseStatus};
use jobs::nodes::Feature;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::deliveries::{Criteria, Latest, Reason, Status};

pub use self::{
    reading::BATCHES_PER_PAGE,
    walk::{Batch, ROWS_PER_BATCH, Walk},
};
pub(crate) use self::{reading::BYTES_PER_BATCH, types::TypePattern};

/// Each text is a pass over every body.
const MOST_TEXTS: usize = 20;

/// An event must meet all that is given.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, IntoParams, ToSchema)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Selection {
    pub endpoint_id: Option<EndpointId>,
    /// A type, or a pattern such as `invoice.*` in which a star stands for any text. Case is ignored.
    #[serde(rename = "type")]
    pub event_type: Option<Label>,
    pub provider_event_id: Option<Label>,
    /// Received at this time or later.
    pub since: Option<Moment>,
    /// Received before this time.
    pub until: Option<Moment>,
    pub q: Option<SearchText>,
    /// Up to 20 texts, of which it must hold one. In a query, write them as a JSON array.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "list_of_texts")]
    #[param(value_type = Option<String>)]
    #[schema(max_items = 20)]
    pub texts: Vec<SearchText>,
    /// Its latest delivery to some destination has this status.
    pub delivery_status: Option<Status>,
    /// That delivery ended for this reason. It needs `delivery_status`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delivery_reason: Option<Reason>,
    /// It has no delivery at all, for example because it came before there was a destination.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unrouted: bool,
    /// One of its deliveries had an attempt at this time or later, whenever it was received.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempted_since: Option<Moment>,
    /// That attempt began before this time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attempted_until: Option<Moment>,
    /// That attempt was answered with this status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response_status: Option<ResponseStatus>,
    /// A replay or a retry that sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job_id: Option<JobId>,
    /// A receiver got it under this `webhook-id`, which is its own id or one that a replay made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub webhook_id: Option<EventId>,
    #[param(ignore)]
    #[schema(max_items = 10000)]
    pub event_ids: Option<Vec<EventId>>,
}

fn list_of_texts<'de, D: Deserializer<'de>>(field: D) -> Result<Vec<SearchText>, D::Error> {
    let list = match Value::deserialize(field)? {
        Value::String(json) => serde_json::from_str(&json).unwrap_or_default(),
        list => list,
    };
    // An empty list is refused, since a job would then take every event.
    if !list.as_array().is_some_and(|texts| (1..=MOST_TEXTS).contains(&texts.len())) {
        return Err(de::Error::custom(format!("must be a JSON array of 1 to {MOST_TEXTS} texts")));
    }
    Vec::deserialize(list).map_err(|error| de::Error::custom(format!("has a text that {error}")))
}

impl Selection {
    /// The feature that this selection needs, if a node of an earlier release would misread it.
    pub fn feature(&self) -> Option<Feature> {
        let has_pattern = self.event_type.as_ref().is_some_and(|it| it.as_bytes().contains(&b'*'));
        let is_new = self.unrouted || self.delivery_reason.is_some() || !self.criteria().is_empty();
        (is_new || has_pattern || !self.texts.is_empty()).then_some(Feature::since_0_2("This selection"))
    }

    pub fn all_texts(&self) -> impl Iterator<Item = &SearchText> {
        self.q.iter().chain(&self.texts)
    }

    pub fn has_text(&self) -> bool {
        self.all_texts().next().is_some()
    }

    pub fn without_text(&self) -> Self {
        Self { q: None, texts: Vec::new(), ..self.clone() }
    }

    /// The search for its texts, and for those that only these fingerprints are left of.
    pub fn search(&self, fingerprints: &[Fingerprint]) -> Option<Search> {
        Search::new(self.all_texts(), fingerprints)
    }

    pub fn criteria(&self) -> Criteria {
        let Self { attempted_since, attempted_until, response_status, job_id, webhook_id, .. } = *self;
        Criteria { attempted_since, attempted_until, response_status, job_id, webhook_id }
    }

    pub fn is_about_deliveries(&self) -> bool {
        self.delivery_status.is_some() || self.unrouted || !self.criteria().is_empty()
    }

    /// The range of ids that lies both within the walk and within the selected times. Both ends are exclusive.
    pub(crate) fn range(&self, after: Uuid, before: Uuid) -> (Uuid, Uuid) {
        let first_id_at = |Moment(time)| EventId::first_at(time).uuid();
        (after.max(self.since.map_or(after, first_id_at)), before.min(self.until.map_or(before, first_id_at)))
    }

    /// Whether an event's latest delivery to a destination, or the lack of one, is what is asked for.
    pub fn takes(&self, latest: Option<&Latest>) -> bool {
        self.delivery_status.is_none_or(|status| latest.is_some_and(|it| it.status == status))
            && self.delivery_reason.is_none_or(|reason| latest.is_some_and(|it| it.reason == Some(reason)))
    }
}
