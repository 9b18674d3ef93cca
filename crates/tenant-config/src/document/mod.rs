//! An account's endpoints, destinations and alert channels as one document, which can be exported and applied.
//!
//! Applying goes through the same functions as the API's own routes, so a document can hold every setting and meets every
//! rule. A plan is an application whose transaction the caller rolls back.

mod applying;
mod endpoint_names;
mod existing;
mod kind;
mod plan;
mod secrets;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgConnection;
use utoipa::ToSchema;

pub use self::{
    applying::{Applied, apply},
    kind::ResourceKind,
    plan::{FieldChange, PlannedAction, PlannedChange},
    secrets::{PLACEHOLDER, VARIABLE_PREFIX},
};
use self::{endpoint_names::EndpointNames, existing::existing};
use crate::{Result, Tenant, columns::Fields};

/// Each entry has the fields that create such a thing. A destination names its endpoints in `endpoints`. A secret may be
/// `{"$secret": "ANY_NAME"}`, which stands for the one that is stored.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = Configuration)]
pub struct Document {
    #[schema(value_type = Vec<Object>)]
    endpoints: Vec<Fields>,
    #[schema(value_type = Vec<Object>)]
    destinations: Vec<Fields>,
    #[schema(value_type = Vec<Object>)]
    alert_channels: Vec<Fields>,
}

impl Document {
    fn entries(&mut self, kind: ResourceKind) -> &mut Vec<Fields> {
        match kind {
            ResourceKind::Endpoint => &mut self.endpoints,
            ResourceKind::Destination => &mut self.destinations,
            ResourceKind::AlertChannel => &mut self.alert_channels,
        }
    }
}

/// Leaves out what has its default, and gives a placeholder for each secret. Each list is in the order of its names.
pub async fn export(db: &mut PgConnection, tenant: Tenant<'_>) -> Result<Document> {
    let (mut document, mut names, mut variables) = (Document::default(), EndpointNames::default(), Default::default());
    for kind in ResourceKind::IN_ORDER {
        let all = existing(db, tenant, kind).await?;
        names.learn(kind, &all);
        for (name, (_, mut fields)) in all {
            let defaults = kind.defaults(tenant, &fields);
            fields.retain(|field, value| defaults.get(field) != Some(value));
            // A null has a meaning in a filter. Inside any other field it is the same as nothing.
            fields.iter_mut().filter(|(field, _)| *field != "filter").for_each(|(_, value)| drop_empty(value));
            secrets::replace_with_placeholders(kind, &name, &mut fields, &mut variables);
            document.entries(kind).push(names.named(fields));
        }
    }
    Ok(document)
}

fn drop_empty(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, value| !value.is_null() && value.as_object().is_none_or(|inner| !inner.is_empty()));
    }
}
