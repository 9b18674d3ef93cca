//! What differs between endpoints, destinations and alert channels.

use domain::{ChannelId, DestinationId, EndpointId, Secret, words};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{
    Changed, Result, Tenant,
    audit::Act,
    channels::{self, Channel, ChannelKind},
    columns::Fields,
    destinations, endpoints,
    serde_errors::from_value,
};

words! {
    pub enum ResourceKind { Endpoint = "endpoint", Destination = "destination", AlertChannel = "alert_channel" }
}

pub(super) struct Created {
    pub(super) id: Uuid,
    pub(super) act: Act,
    pub(super) url: Option<String>,
    pub(super) signing_secret: Option<Secret>,
    pub(super) warnings: Vec<String>,
}

impl ResourceKind {
    /// Endpoints come first, since destinations name them.
    pub(super) const IN_ORDER: [Self; 3] = [Self::Endpoint, Self::Destination, Self::AlertChannel];

    pub(super) fn list(self) -> &'static str {
        match self {
            Self::Endpoint => "endpoints",
            Self::Destination => "destinations",
            Self::AlertChannel => "alert_channels",
        }
    }

    pub(super) fn id(self, id: Uuid) -> String {
        match self {
            Self::Endpoint => EndpointId::from(id).to_string(),
            Self::Destination => DestinationId::from(id).to_string(),
            Self::AlertChannel => ChannelId::from(id).to_string(),
        }
    }

    pub(super) fn defaults(self, tenant: Tenant<'_>, entry: &Fields) -> Fields {
        let mut defaults = match self {
            Self::Endpoint => endpoints::declared::defaults(tenant),
            Self::Destination => destinations::declared::defaults(tenant, entry),
            Self::AlertChannel => channels::declared::defaults(),
        };
        defaults.retain(|field, _| !matches!(field.as_str(), "name" | "provider"));
        defaults
    }

    pub(super) async fn all(self, db: &mut PgConnection, tenant: Tenant<'_>) -> Result<Vec<(Uuid, Fields)>> {
        match self {
            Self::Endpoint => endpoints::declared::all(db, tenant).await,
            Self::Destination => destinations::declared::all(db, tenant).await,
            Self::AlertChannel => channels::declared::all(db, tenant).await,
        }
    }

    pub(super) async fn preview(
        self,
        db: &mut PgConnection,
        tenant: Tenant<'_>,
        id: Uuid,
        changes: Fields,
    ) -> Result<Fields> {
        match self {
            Self::Endpoint => endpoints::declared::preview(db, tenant, id.into(), from_value(changes)?).await,
            Self::Destination => destinations::declared::preview(db, tenant, id.into(), from_value(changes)?).await,
            Self::AlertChannel => channels::declared::preview(db, tenant, id.into(), from_value(changes)?).await,
        }
    }

    pub(super) async fn create(self, db: &mut PgConnection, tenant: Tenant<'_>, fields: Fields) -> Result<Created> {
        let created = |id, act| Created { id, act, url: None, signing_secret: None, warnings: Vec::new() };
        Ok(match self {
            Self::Endpoint => {
                let endpoint = endpoints::create(db, tenant, from_value(fields)?).await?;
                let act = Act::new("endpoint.created", endpoint.id).after(&endpoint);
                Created { url: endpoint.url, warnings: endpoint.warnings, ..created(endpoint.id.uuid(), act) }
            }
            Self::Destination => {
                let (destination, secret) = destinations::create(db, tenant, from_value(fields)?).await?;
                let act = Act::new("destination.created", destination.id).after(&destination);
                Created { signing_secret: Some(secret), ..created(destination.id.uuid(), act) }
            }
            Self::AlertChannel => {
                let channel = channels::create(db, tenant, from_value(fields)?).await?;
                let act = Act::new("alert_channel.created", channel.id).after(&channel);
                let secrets = channel.secrets.filter(|_| channel.settings.kind == ChannelKind::Webhook);
                Created { signing_secret: secrets.map(|it| it.signing), ..created(channel.id.uuid(), act) }
            }
        })
    }

    pub(super) async fn update(
        self,
        db: &mut PgConnection,
        tenant: Tenant<'_>,
        id: Uuid,
        changes: Fields,
    ) -> Result<Act> {
        let act = |action| Act::new(action, self.id(id));
        Ok(match self {
            Self::Endpoint => {
                act("endpoint.updated").changing(&endpoints::update(db, tenant, id.into(), from_value(changes)?).await?)
            }
            Self::Destination => act("destination.updated")
                .changing(&destinations::update(db, tenant, id.into(), from_value(changes)?).await?),
            Self::AlertChannel => {
                let Changed { before, after } = channels::update(db, tenant, id.into(), from_value(changes)?).await?;
                let [before, after] = [before, after].map(Channel::without_reply);
                act("alert_channel.updated").changing(&Changed { before, after })
            }
        })
    }

    pub(super) async fn delete(self, db: &mut PgConnection, tenant: Tenant<'_>, id: Uuid) -> Result<Act> {
        let act = |action| Act::new(action, self.id(id));
        Ok(match self {
            Self::Endpoint => act("endpoint.deleted").before(&endpoints::delete(db, tenant, id.into()).await?),
            Self::Destination => act("destination.deleted").before(&destinations::delete(db, tenant, id.into()).await?),
            Self::AlertChannel => {
                act("alert_channel.deleted").before(&channels::delete(db, tenant, id.into()).await?.without_reply())
            }
        })
    }
}
