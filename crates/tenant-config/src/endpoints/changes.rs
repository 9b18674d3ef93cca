use domain::{AccountScope, EndpointId, EventTypes, Name, Network, Secret, SecretRing, Span, Timestamp};
use jobs::nodes::Feature;
use providers::{CustomKey, Encoding, ForwardHeaders, Provider, Split, TypeFrom, Verification, Verifier};
use serde::Deserialize;
use utoipa::ToSchema;

use super::{
    FixedReply,
    record::{DedupScope, Record, Secrets, Settings, StaleEvents},
    recovery::{self, RecoveryChanges},
    routes,
};
use crate::{
    ConfigError, Result,
    input::{creating, refuse_first, replace, required, sent},
};

const MOST_ADDRESSES: usize = 1000;
/// A node of 0.1 cannot load an endpoint of any other provider.
const PROVIDERS_OF_0_1: &str = "adyen bitbucket clerk discord github gitlab hmac hubspot intercom lemonsqueezy linear \
    mailgun meta none openai paddle pagerduty polar razorpay resend sendgrid sentry shopify slack square \
    standard_webhooks stripe svix telegram token twilio twitch typeform vercel woocommerce workos zendesk zoom";

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EndpointChanges {
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    name: Option<Name>,
    /// Cannot be changed later.
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    provider: Option<Provider>,
    /// May be set later, and requests get 503 until it is. Setting it again ends the old one at once. Where the provider
    /// publishes its keys, it is one more public key to trust, and null removes it.
    #[serde(default, deserialize_with = "sent")]
    pub secret: Option<Option<Secret>>,
    /// What the provider's scheme needs besides the secret.
    #[serde(default, deserialize_with = "sent")]
    verification: Option<Option<Verification>>,
    /// Other types are acknowledged as `ignored`. Null for all types.
    #[serde(default, deserialize_with = "sent")]
    event_types: Option<Option<EventTypes>>,
    /// Replaces the provider's place for the event's type.
    #[serde(default, deserialize_with = "sent")]
    type_from: Option<Option<TypeFrom>>,
    /// Relayed besides the provider's own headers.
    #[serde(default, deserialize_with = "sent")]
    forward_headers: Option<Option<ForwardHeaders>>,
    /// Replaces the answer to an event that is accepted, a duplicate or ignored.
    #[serde(default, deserialize_with = "sent")]
    reply: Option<Option<FixedReply>>,
    /// Makes an event of each item of a batch. Null or false for none.
    #[serde(default, deserialize_with = "sent")]
    split: Option<Option<Split>>,
    /// Asks the provider for events that never came. Null for never.
    #[serde(default, deserialize_with = "sent")]
    pub(super) recovery: Option<Option<RecoveryChanges>>,
    #[serde(default, deserialize_with = "sent")]
    dedup: Option<Option<DedupChanges>>,
    /// The addresses and networks that may post. Null for any.
    #[serde(default, deserialize_with = "sent")]
    #[schema(min_items = 1, max_items = 1000)]
    allowed_addresses: Option<Option<Vec<Network>>>,
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    stale_events: Option<StaleEvents>,
    /// An alert is raised when no event has come for this long. Null for never.
    #[serde(default, deserialize_with = "sent")]
    silence_alert_after: Option<Option<Span>>,
}

creating!(NewEndpoint, EndpointChanges, ["name", "provider"]);

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct DedupChanges {
    /// Replaces the provider's own event id.
    key: Option<CustomKey>,
    /// `account` shares the keys between the account's endpoints that choose it. Cannot be changed later.
    scope: Option<DedupScope>,
}

impl Record {
    pub(super) fn with_defaults(scope: AccountScope, name: Name, provider: Provider, now: Timestamp) -> Self {
        Self {
            scope,
            id: EndpointId::at(now),
            provider,
            dedup_scope: DedupScope::Endpoint,
            settings: Settings {
                name,
                event_types: None,
                type_from: None,
                forward_headers: None,
                reply: None,
                split: None,
                recovery: None,
                dedup_key: None,
                allowed_addresses: None,
                stale_events: StaleEvents::Skip,
                silence_alert_after: None,
                secret_set_at: None,
            },
            secrets: Secrets {
                tokens: SecretRing::new(routes::new_token()),
                signing: None,
                verification: Verification::default(),
                recovery_credential: None,
            },
            created_at: now,
            deleted_at: None,
            last_uses: Default::default(),
        }
    }
}

impl NewEndpoint {
    pub(super) fn into_record(self, scope: AccountScope, now: Timestamp) -> Result<Record> {
        let Self(changes) = self;
        let (name, provider) = (required("name", changes.name.clone())?, required("provider", changes.provider)?);
        let mut record = Record::with_defaults(scope, name, provider, now);
        replace(&mut record.dedup_scope, changes.dedup_scope());
        changes.apply(&mut record, now)?;
        Ok(record)
    }
}

impl EndpointChanges {
    pub(super) fn feature(&self) -> Option<Feature> {
        let set = [
            ("`type_from`", matches!(self.type_from, Some(Some(_)))),
            ("`forward_headers`", matches!(self.forward_headers, Some(Some(_)))),
            ("`reply`", matches!(self.reply, Some(Some(_)))),
            ("`split`", matches!(&self.split, Some(Some(split)) if *split != Split::AsPreset(false))),
            (
                "This provider",
                self.provider.is_some_and(|it| !PROVIDERS_OF_0_1.split(' ').any(|name| name == it.name())),
            ),
            ("`recovery`", matches!(self.recovery, Some(Some(_)))),
            ("`base64url`", matches!(&self.verification, Some(Some(it)) if it.encoding == Some(Encoding::Base64Url))),
        ];
        set.into_iter().find(|(_, is_set)| *is_set).map(|(name, _)| Feature::since_0_2(name))
    }

    fn dedup_scope(&self) -> Option<DedupScope> {
        self.dedup.as_ref()?.as_ref()?.scope
    }

    pub(super) fn apply(self, record: &mut Record, now: Timestamp) -> Result<()> {
        const FIXED: &str = "cannot be changed, because stored dedup keys depend on it; create another endpoint";
        if self.provider.is_some_and(|provider| provider != record.provider) {
            return Err(ConfigError::invalid("provider", FIXED));
        }
        if self.dedup_scope().is_some_and(|scope| scope != record.dedup_scope) {
            return Err(ConfigError::invalid("dedup.scope", FIXED));
        }
        replace(&mut record.settings.name, self.name);
        replace(&mut record.settings.event_types, self.event_types);
        replace(&mut record.settings.type_from, self.type_from);
        replace(&mut record.settings.forward_headers, self.forward_headers);
        replace(&mut record.settings.reply, self.reply);
        replace(&mut record.settings.split, self.split.map(|split| split.filter(|it| *it != Split::AsPreset(false))));
        replace(&mut record.settings.dedup_key, self.dedup.map(|dedup| dedup?.key));
        replace(&mut record.secrets.verification, self.verification.map(Option::unwrap_or_default));
        replace(&mut record.settings.stale_events, self.stale_events);
        replace(&mut record.settings.silence_alert_after, self.silence_alert_after);
        replace(&mut record.settings.allowed_addresses, self.allowed_addresses);
        if record.settings.allowed_addresses.as_ref().is_some_and(|list| !(1..=MOST_ADDRESSES).contains(&list.len())) {
            let message = format!("must have 1 to {MOST_ADDRESSES} entries; use null for any address");
            return Err(ConfigError::invalid("allowed_addresses", message));
        }
        if let Some(secret) = self.secret.filter(|secret| secret.is_some() || record.provider.publishes_keys()) {
            record.settings.secret_set_at = secret.as_ref().map(|_| now);
            record.secrets.signing = secret.map(SecretRing::new);
        }
        if let Some(recovery) = self.recovery {
            recovery::apply(recovery, record)?;
        }
        recovery::check_keys(&record.settings)?;
        check_split(record)?;
        check_dedup_scope(record)?;
        if let Some(types) = record.settings.event_types.as_ref().filter(|_| !record.types_may_hold_spaces()) {
            types.refuse_spaces().map_err(|why| ConfigError::invalid("event_types", why))?;
        }
        record.settings.reply.as_ref().map_or(Ok(()), FixedReply::check)?;
        keep_proof_private(&record.settings, &record.verifier()?.0)
    }
}

/// Refuses settings that would show the request's signature or token, or relay it to a destination.
fn keep_proof_private(settings: &Settings, verifier: &Verifier) -> Result<()> {
    const WHY: &str = "must not name the place of the endpoint's own signature or token";
    let mut forwarded = settings.forward_headers.iter().flat_map(ForwardHeaders::names);
    refuse_first([
        (settings.type_from.as_ref().is_some_and(|place| place.reads_proof_of(verifier)), "type_from", WHY),
        (forwarded.any(|name| verifier.reads_header(name)), "forward_headers", WHY),
    ])
}

fn check_split(Record { provider, settings, .. }: &Record) -> Result<()> {
    let no_preset = format!("cannot be `true`, since {provider} is not known to send batches: give a `pointer`");
    refuse_first([
        (settings.split == Some(Split::AsPreset(true)) && !provider.sends_batches(), "split", &*no_preset),
        // A key that is read from a header would be the same for every item, and all but one would be held back.
        (
            settings.split.is_some() && settings.dedup_key.is_some(),
            "dedup.key",
            "cannot be used with `split`: give that an `id`",
        ),
    ])
}

fn check_dedup_scope(record: &Record) -> Result<()> {
    let obstacle = match record.dedup_scope {
        DedupScope::Account if record.settings.dedup_key.is_some() => "with a custom key".to_owned(),
        DedupScope::Account if !record.provider.allows_account_scope() => {
            format!("for {}, which has no event id that is unique across senders", record.provider)
        }
        _ => return Ok(()),
    };
    Err(ConfigError::invalid("dedup.scope", format!("cannot be `account` {obstacle}")))
}
