use std::collections::HashSet;

use domain::{
    AccountScope, DestinationId, EndpointId, EventTypes, Name, Rate, RetrySchedule, Secret, SecretRing, Span,
    StatusRanges, TargetUrl, Timestamp,
};
use providers::standard_webhooks::SigningKey;
use routing::{Debounce, Filter, Ordering};
use serde::Deserialize;
use url::Url;
use utoipa::ToSchema;

use super::{
    brokers::BrokerSettings,
    credentials::{Auth, Basic, CustomHeaders},
    kind::DestinationKind,
    record::{BreakerSettings, PausedReason, Record, Secrets, Settings, Signing},
    rules,
    tls::Tls,
    transform::{Env, ScriptSource, TransformChanges},
};
use crate::{
    ConfigError, Result,
    input::{Count, creating, replace, required, sent},
};

const MOST_ENDPOINT_IDS: usize = 1000;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DestinationChanges {
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    name: Option<Name>,
    /// `http` by default. Cannot be changed later.
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    kind: Option<DestinationKind>,
    /// Required, unless the kind is `pull`. A change to another origin removes `auth`, `headers`, `tls` and the script's
    /// `env`, unless they are given with it.
    #[serde(default, deserialize_with = "sent")]
    url: Option<Option<TargetUrl>>,
    /// The signing secret, for an app that has one already: `whsec_` and the base64 of 24 to 64 bytes. By default one is
    /// made. Only a rotation changes it later.
    secret: Option<Secret>,
    /// Where in a broker the messages go.
    #[serde(default, deserialize_with = "sent")]
    settings: Option<Option<BrokerSettings>>,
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
    /// How many attempts may be under way at once: 32 by default, and 256 for `amqp`.
    #[serde(default, deserialize_with = "sent")]
    #[schema(value_type = Option<u32>, nullable = false, minimum = 1, maximum = 512, default = 32)]
    max_concurrency: Option<Count<1, 512>>,
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    signing: Option<Signing>,
    #[serde(default, deserialize_with = "sent")]
    filter: Option<Option<Filter>>,
    /// Attempts a second. Null for no limit.
    #[serde(default, deserialize_with = "sent")]
    rate_limit: Option<Option<Rate>>,
    /// On by default. Null for none.
    #[serde(default, deserialize_with = "sent")]
    breaker: Option<Option<BreakerSettings>>,
    /// Applies to the events that arrive from then on.
    #[serde(default, deserialize_with = "sent")]
    ordering: Option<Option<Ordering>>,
    /// Sent with each attempt. Their values are never shown again.
    #[serde(default, deserialize_with = "sent")]
    #[schema(value_type = Option<BTreeMap<String, String>>)]
    headers: Option<Option<CustomHeaders>>,
    #[serde(default, deserialize_with = "sent")]
    auth: Option<Option<Auth>>,
    #[serde(default, deserialize_with = "sent")]
    tls: Option<Option<Tls>>,
    /// A script that reshapes or skips each event. Null for none.
    #[serde(default, deserialize_with = "sent")]
    transform: Option<Option<TransformChanges>>,
    /// From an event's arrival to its first attempt, up to 7d. Applies to the events that arrive from then on.
    #[serde(default, deserialize_with = "sent")]
    delay: Option<Option<Span>>,
    /// Applies to the events that arrive from then on.
    #[serde(default, deserialize_with = "sent")]
    debounce: Option<Option<Debounce>>,
    /// Answers that fail a delivery at once, as `refused`. The breaker does not count them.
    #[serde(default, deserialize_with = "sent")]
    give_up_on: Option<Option<StatusRanges>>,
    /// An alert is raised when a delivery has been pending for this long: 1h by default. Null for never.
    #[serde(default, deserialize_with = "sent")]
    backlog_alert_after: Option<Option<Span>>,
    /// Events wait while it is paused.
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    paused: Option<bool>,
}

creating!(NewDestination, DestinationChanges, ["name"]);

impl Record {
    pub(super) fn with_defaults(scope: AccountScope, name: Name, kind: DestinationKind, now: Timestamp) -> Self {
        Self {
            scope,
            id: DestinationId::at(now),
            endpoint_ids: None,
            paused_reason: None,
            settings: Settings {
                name,
                event_types: None,
                retry_schedule: RetrySchedule::default(),
                timeout: Span::seconds(15),
                max_concurrency: kind.default_concurrency(),
                signing: Signing::Standard,
                kind,
                filter: None,
                rate_limit: None,
                breaker: Some(BreakerSettings::default()),
                ordering: None,
                backlog_alert_after: Some(Span::hours(1)),
                broker: None,
                delay: None,
                debounce: None,
                give_up_on: StatusRanges::default(),
            },
            secrets: Secrets {
                url: None,
                headers: CustomHeaders::default(),
                auth: None,
                tls: None,
                transform: None,
                signing: SecretRing::new(Secret::random_signing_key()),
            },
            created_at: now,
            deleted_at: None,
        }
    }
}

pub(super) fn usable_secret(secret: Secret) -> Result<Secret> {
    SigningKey::new(&secret).map(|_| secret).map_err(|why| ConfigError::invalid("secret", why))
}

impl NewDestination {
    pub(super) fn into_record(self, scope: AccountScope, now: Timestamp) -> Result<Record> {
        let Self(changes) = self;
        let (name, kind) = (required("name", changes.name.clone())?, changes.kind.unwrap_or_default());
        let mut record = Record::with_defaults(scope, name, kind, now);
        if let Some(secret) = changes.secret.clone() {
            record.secrets.signing = SecretRing::new(usable_secret(secret)?);
        }
        changes.apply(&mut record)?;
        Ok(record)
    }
}

impl DestinationChanges {
    /// Each URL that the change would aim requests at, with its field.
    pub fn urls(&self) -> impl Iterator<Item = (&'static str, &Url)> {
        let token_url =
            self.auth.iter().flatten().filter_map(Auth::token_url).map(|(field, url)| (field, url.as_url()));
        self.url.iter().flatten().map(|url| ("url", url.as_url())).chain(token_url)
    }

    /// The script that the change would save. The caller checks that it compiles.
    pub fn script(&self) -> Option<&ScriptSource> {
        self.transform.as_ref()?.as_ref()?.script.as_ref()
    }

    pub(super) fn sets_types_or_endpoints(&self) -> bool {
        self.event_types.is_some() || self.endpoint_ids.is_some()
    }

    pub(super) fn apply(mut self, record: &mut Record) -> Result<()> {
        if self.secret.as_ref().is_some_and(|secret| secret != record.secrets.signing.current()) {
            return Err(ConfigError::invalid(
                "secret",
                "is not the destination's own. To change it, rotate the secret",
            ));
        }
        self.move_login_to_auth()?;
        // Otherwise anyone who may edit a destination could read its credentials by pointing it at their own server.
        let origin = |url: &Option<TargetUrl>| url.as_ref().map(TargetUrl::origin);
        if self.url.as_ref().is_some_and(|url| origin(url) != origin(&record.secrets.url)) {
            (record.secrets.auth, record.secrets.headers, record.secrets.tls) = Default::default();
            record.secrets.transform.iter_mut().for_each(|transform| transform.env = Env::default());
        }
        let settings = &mut record.settings;
        replace(&mut settings.name, self.name);
        replace(&mut settings.event_types, self.event_types);
        replace(&mut settings.retry_schedule, self.retry_schedule.map(Option::unwrap_or_default));
        replace(&mut settings.timeout, self.timeout);
        replace(&mut settings.max_concurrency, self.max_concurrency.map(|count| count.0 as usize));
        replace(&mut settings.signing, self.signing);
        replace(&mut settings.filter, self.filter);
        replace(&mut settings.rate_limit, self.rate_limit);
        replace(&mut settings.breaker, self.breaker);
        replace(&mut settings.ordering, self.ordering);
        replace(&mut settings.backlog_alert_after, self.backlog_alert_after);
        replace(&mut settings.broker, self.settings);
        replace(&mut settings.delay, self.delay.map(|delay| delay.filter(|&delay| delay > Span::ZERO)));
        replace(&mut settings.debounce, self.debounce);
        replace(&mut settings.give_up_on, self.give_up_on.map(Option::unwrap_or_default));
        replace(&mut record.secrets.tls, self.tls.map(|tls| tls.filter(|tls| !tls.is_empty())));
        if let Some(changes) = self.transform {
            record.secrets.transform = changes.map(|it| it.applied_to(record.secrets.transform.take())).transpose()?;
        }
        replace(&mut record.secrets.headers, self.headers.map(Option::unwrap_or_default));
        replace(&mut record.secrets.auth, self.auth);
        replace(&mut record.secrets.url, self.url);
        replace(&mut record.endpoint_ids, self.endpoint_ids);
        replace(&mut record.paused_reason, self.paused.map(|paused| paused.then_some(PausedReason::Requested)));
        if let Some(ids) = &mut record.endpoint_ids {
            if ids.len() > MOST_ENDPOINT_IDS {
                return Err(ConfigError::invalid("endpoint_ids", format!("must have at most {MOST_ENDPOINT_IDS} ids")));
            }
            let mut seen = HashSet::new();
            ids.retain(|&id| seen.insert(id));
        }
        if self.kind.is_some_and(|kind| kind != record.settings.kind) {
            return Err(ConfigError::invalid("kind", "cannot be changed; create another destination"));
        }
        rules::check(record)
    }

    fn move_login_to_auth(&mut self) -> Result<()> {
        let Some(login) = self.url.iter_mut().flatten().find_map(TargetUrl::take_login) else { return Ok(()) };
        if matches!(self.auth, Some(Some(_))) {
            return Err(ConfigError::invalid("url", "must not hold a user name or password when `auth` is given"));
        }
        let basic =
            Basic::from_url(login).map_err(|why| ConfigError::invalid("url", format!("has a login that {why}")))?;
        self.auth = Some(Some(Auth::Basic(basic)));
        Ok(())
    }
}
