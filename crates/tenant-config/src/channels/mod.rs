//! Where an account's alerts are sent.

pub(crate) mod declared;

use database::Binding;
use domain::{AccountScope, ChannelId, DestinationUrl, Email, Name, Page, Paging, Secret, Timestamp, words};
use jobs::nodes::Feature;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgConnection;
use store::{
    alert_messages,
    alerts::{self, AlertKind},
};
use utoipa::ToSchema;

use crate::{
    Changed, ConfigError, Result, Tenant, accounts,
    columns::{from_column, to_column},
    input::{creating, refuse_first, replace, required, sent},
    upgrades,
};

/// The `last_error` of a channel whose row is damaged, or sealed under a master key that this node lacks.
pub const UNREADABLE: &str = "its settings cannot be read, so delete it and create it again";

const MOST_PER_ACCOUNT: usize = 20;
const NOT_FOUND: ConfigError = ConfigError::NotFound("alert channel");

words! {
    /// `slack` is Slack's incoming-webhook format, or Discord's at a Discord URL, and `webhook` is JSON signed by Standard Webhooks.
    pub enum ChannelKind { Email = "email", Slack = "slack", Webhook = "webhook" }
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ChannelSettings {
    pub name: Name,
    pub kind: ChannelKind,
    pub email: Option<Email>,
    /// Null for all.
    pub alert_kinds: Option<Vec<AlertKind>>,
    /// All that is shown of the URL, whose path may be a secret.
    pub host: Option<String>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Channel {
    pub id: ChannelId,
    #[serde(flatten)]
    pub settings: ChannelSettings,
    /// Why the latest message did not arrive. A viewer is not shown the receiver's own words.
    pub last_error: Option<String>,
    pub created_at: Timestamp,
    /// `None` if the channel cannot be read.
    #[serde(skip)]
    pub secrets: Option<ChannelSecrets>,
}

impl Channel {
    pub fn wants(&self, kind: AlertKind) -> bool {
        self.settings.alert_kinds.as_ref().is_none_or(|kinds| kinds.contains(&kind))
    }

    /// Removes what the receiver said from `last_error`, for viewers and the audit log, since it could hold anything.
    pub fn without_reply(mut self) -> Self {
        if let Some(error) = &mut self.last_error {
            error.truncate(error.find(':').unwrap_or(error.len()));
        }
        self
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ChannelSecrets {
    pub url: Option<DestinationUrl>,
    pub signing: Secret,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ChannelChanges {
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    name: Option<Name>,
    /// Cannot be changed later.
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    kind: Option<ChannelKind>,
    /// For `email`.
    email: Option<Email>,
    /// For `slack` and `webhook`.
    pub url: Option<DestinationUrl>,
    /// Null for all.
    #[serde(default, deserialize_with = "sent")]
    alert_kinds: Option<Option<Vec<AlertKind>>>,
}

creating!(NewChannel, ChannelChanges, ["name", "kind"]);

impl ChannelChanges {
    fn apply(self, settings: &mut ChannelSettings, secrets: &mut ChannelSecrets, tenant: Tenant<'_>) -> Result<()> {
        replace(&mut settings.name, self.name);
        replace(&mut settings.email, self.email.map(Some));
        replace(&mut settings.alert_kinds, self.alert_kinds);
        replace(&mut secrets.url, self.url.map(Some));
        settings.host = secrets.url.as_ref().and_then(|url| url.as_url().host_str()).map(str::to_owned);
        let by_mail = settings.kind == ChannelKind::Email;
        let has_bad_count = settings.alert_kinds.as_ref().is_some_and(|kinds| !(1..=50).contains(&kinds.len()));
        refuse_first([
            (self.kind.is_some_and(|kind| kind != settings.kind), "kind", "cannot be changed; create another channel"),
            (
                by_mail && !tenant.installation.sends_mail,
                "kind",
                "cannot be `email`, because this installation sends no mail",
            ),
            (by_mail != settings.email.is_some(), "email", "must be given for an email channel, and for no other"),
            (by_mail == secrets.url.is_some(), "url", "must be given for a slack or webhook channel, and for no other"),
            (has_bad_count, "alert_kinds", "must name 1 to 50 kinds"),
        ])
    }
}

fn unreadable() -> ConfigError {
    ConfigError::conflict("channel_unreadable", "The channel's settings cannot be read. Delete it and create it again.")
}

fn binding(scope: AccountScope, id: ChannelId) -> Binding {
    Binding { table: "alert_channels", owner: scope.uuid(), id: id.uuid() }
}

pub async fn create(db: &mut PgConnection, tenant: Tenant<'_>, new: NewChannel) -> Result<Channel> {
    accounts::begin_change(db, tenant.scope).await?;
    if all(db, tenant).await?.len() >= MOST_PER_ACCOUNT {
        return Err(ConfigError::conflict(
            "too_many",
            format!("An account has at most {MOST_PER_ACCOUNT} alert channels."),
        ));
    }
    let (NewChannel(changes), now) = (new, tenant.now());
    let (name, kind) = (required("name", changes.name.clone())?, required("kind", changes.kind)?);
    let channel = Channel {
        id: ChannelId::at(now),
        settings: ChannelSettings { name, kind, email: None, alert_kinds: None, host: None },
        last_error: None,
        created_at: now,
        secrets: Some(ChannelSecrets { url: None, signing: Secret::random_signing_key() }),
    };
    save(db, tenant, channel, changes).await
}

pub async fn update(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: ChannelId,
    changes: ChannelChanges,
) -> Result<Changed<Channel>> {
    accounts::begin_change(db, tenant.scope).await?;
    let before = get(db, tenant, id).await?;
    Ok(Changed { after: save(db, tenant, before.clone(), changes).await?, before })
}

async fn save(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    mut channel: Channel,
    changes: ChannelChanges,
) -> Result<Channel> {
    let Channel { id, settings, secrets: Some(secrets), last_error, created_at } = &mut channel else {
        return Err(unreadable());
    };
    let features = changes.alert_kinds.iter().flatten().flatten().filter_map(|kind| feature_of(*kind));
    upgrades::require(db, features.max_by_key(|feature| feature.since.clone())).await?;
    let target_before = (settings.email.clone(), secrets.url.clone());
    changes.apply(settings, secrets, tenant)?;
    let has_moved = target_before != (settings.email.clone(), secrets.url.clone());
    sqlx::query!(
        "
        INSERT INTO alert_channels (account_id, id, settings, sealed, created_at) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT (account_id, id) DO UPDATE SET settings = $3, sealed = $4,
            last_error = CASE WHEN NOT $6 THEN alert_channels.last_error END
        ",
        tenant.scope.uuid(),
        id.uuid(),
        to_column(settings),
        tenant.installation.sealer.seal(binding(tenant.scope, *id), secrets),
        *created_at,
        has_moved,
    )
    .execute(&mut *db)
    .await?;
    if has_moved {
        *last_error = None;
        alert_messages::retry_now(db, tenant.scope, *id, tenant.now()).await?;
    }
    Ok(channel)
}

/// All of the account's channels, newest first. One that cannot be read is included, so that it can be seen and
/// deleted.
pub async fn all(db: &mut PgConnection, tenant: Tenant<'_>) -> Result<Vec<Channel>> {
    let rows = sqlx::query!(
        "SELECT id, settings, sealed, last_error, created_at FROM alert_channels WHERE account_id = $1 ORDER BY id DESC",
        tenant.scope.uuid(),
    );
    let channels = rows.fetch_all(db).await?.into_iter().map(|row| {
        let id = row.id.into();
        let (settings, secrets) = match from_column(row.settings.clone()) {
            Ok(settings) => (settings, tenant.installation.sealer.open(binding(tenant.scope, id), &row.sealed).ok()),
            Err(_) => (salvaged(&row.settings), None),
        };
        // An email channel works without its sealed secrets.
        let last_error =
            if secrets.is_none() && settings.email.is_none() { Some(UNREADABLE.to_owned()) } else { row.last_error };
        Channel { id, settings, last_error, created_at: row.created_at, secrets }
    });
    Ok(channels.collect())
}

/// Recovers enough of damaged settings for their owner to recognise the channel.
fn salvaged(settings: &Value) -> ChannelSettings {
    ChannelSettings {
        name: from_column(settings["name"].clone()).unwrap_or_else(|_| "Unreadable channel".to_owned().into()),
        kind: from_column(settings["kind"].clone()).unwrap_or(ChannelKind::Webhook),
        email: None,
        alert_kinds: None,
        host: None,
    }
}

pub async fn list(db: &mut PgConnection, tenant: Tenant<'_>, paging: Paging) -> Result<Page<Channel>> {
    let mut channels = all(db, tenant).await?;
    channels.retain(|channel| channel.id.uuid() < paging.below());
    Ok(paging.page(channels, |channel| channel.id.uuid()))
}

pub async fn get(db: &mut PgConnection, tenant: Tenant<'_>, id: ChannelId) -> Result<Channel> {
    all(db, tenant).await?.into_iter().find(|channel| channel.id == id).ok_or(NOT_FOUND)
}

pub async fn delete(db: &mut PgConnection, tenant: Tenant<'_>, id: ChannelId) -> Result<Channel> {
    accounts::begin_change(db, tenant.scope).await?;
    let channel = get(db, tenant, id).await?;
    sqlx::query!("DELETE FROM alert_channels WHERE account_id = $1 AND id = $2", tenant.scope.uuid(), id.uuid())
        .execute(&mut *db)
        .await?;
    alert_messages::drop_messages(db, tenant.scope, id).await?;
    alerts::resolve(db, tenant.scope, AlertKind::ChannelFailing, id.uuid(), tenant.now()).await?;
    Ok(channel)
}

/// An older node could not read a channel that names a kind which it does not know.
fn feature_of(kind: AlertKind) -> Option<Feature> {
    use AlertKind::*;
    match kind {
        DeliveryFailed | DestinationDown | DestinationGone | BacklogOld | Rejections | EndpointSilent => None,
        QuotaNear | QuotaPassed | EventsExpiring | EventsExpired => None,
        ChannelFailing | DeliveriesSkipped | DuplicatesDiffer | EventsUnrouted | RejectionsExpiring
        | TransformFailing | RecoveryFailing => Some(Feature::since_0_2("This kind of alert")),
    }
}
