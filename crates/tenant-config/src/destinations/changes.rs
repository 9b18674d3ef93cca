use std::collections::HashSet;

use domain::{
    AccountScope, DestinationId, DestinationUrl, EndpointId, EventTypes, Name, RetrySchedule, Secret, SecretRing, Span,
    Timestamp,
};
use serde::Deserialize;
use utoipa::ToSchema;

use super::record::{PausedReason, Record, Secrets, Settings, Signing};
use crate::{
    ConfigError, Result,
    input::{Count, creating, replace, required, sent},
};

const MOST_ENDPOINT_IDS: usize = 1000;
const SHORTEST_TIMEOUT: Span = Span::millis(10);
const LONGEST_TIMEOUT: Span = Span::minutes(5);

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DestinationChanges {
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    name: Option<Name>,
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    pub url: Option<DestinationUrl>,
    /// Null for all of the account's endpoints, and `[]` for none.
    #[serde(default, deserialize_with = "sent")]
    #[schema(max_items = 1000)]
    endpoint_ids: Option<Option<Vec<EndpointId>>>,
    /// Null for all types.
    #[serde(default, deserialize_with = "sent")]
    event_types: Option<Option<EventTypes>>,
    /// Null for the default: 5s, 1m, 5m, 30m, 2h, 5h, 10h, 14h, 20h, 24h.
    #[serde(default, deserialize_with = "sent")]
    retry_schedule: Option<Option<RetrySchedule>>,
    /// How long the receiver has to answer: 15s by default, and at most 5m.
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    timeout: Option<Span>,
    #[serde(default, deserialize_with = "sent")]
    #[schema(value_type = Option<u32>, nullable = false, minimum = 1, maximum = 512, default = 32)]
    max_concurrency: Option<Count<1, 512>>,
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    signing: Option<Signing>,
    /// Events wait while it is paused.
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    paused: Option<bool>,
}

creating!(NewDestination, DestinationChanges, ["name", "url"]);

impl NewDestination {
    pub(super) fn into_record(self, scope: AccountScope, now: Timestamp) -> Result<Record> {
        let Self(changes) = self;
        let mut record = Record {
            scope,
            id: DestinationId::at(now),
            endpoint_ids: None,
            paused_reason: None,
            settings: Settings {
                name: required("name", changes.name.clone())?,
                event_types: None,
                retry_schedule: RetrySchedule::default(),
                timeout: Span::seconds(15),
                max_concurrency: 32,
                signing: Signing::Standard,
            },
            secrets: Secrets {
                url: required("url", changes.url.clone())?,
                signing: SecretRing::new(Secret::random_signing_key()),
            },
            created_at: now,
            deleted_at: None,
        };
        changes.apply(&mut record)?;
        Ok(record)
    }
}

impl DestinationChanges {
    pub(super) fn apply(self, record: &mut Record) -> Result<()> {
        let settings = &mut record.settings;
        replace(&mut settings.name, self.name);
        replace(&mut settings.event_types, self.event_types);
        replace(&mut settings.retry_schedule, self.retry_schedule.map(Option::unwrap_or_default));
        replace(&mut settings.timeout, self.timeout);
        replace(&mut settings.max_concurrency, self.max_concurrency.map(|count| count.0 as usize));
        replace(&mut settings.signing, self.signing);
        replace(&mut record.secrets.url, self.url);
        replace(&mut record.endpoint_ids, self.endpoint_ids);
        replace(&mut record.paused_reason, self.paused.map(|paused| paused.then_some(PausedReason::Requested)));

        let timeout = settings.timeout.within(SHORTEST_TIMEOUT, LONGEST_TIMEOUT);
        timeout.map_err(|problem| ConfigError::invalid("timeout", problem))?;
        if let Some(ids) = &mut record.endpoint_ids {
            let mut seen = HashSet::new();
            ids.retain(|&id| seen.insert(id));
            if ids.len() > MOST_ENDPOINT_IDS {
                return Err(ConfigError::invalid("endpoint_ids", format!("must have at most {MOST_ENDPOINT_IDS} ids")));
            }
        }
        Ok(())
    }
}
