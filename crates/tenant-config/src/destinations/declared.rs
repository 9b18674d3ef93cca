//! A destination as the fields that would create it, with its secrets.

use domain::DestinationId;
use serde::Deserialize;
use serde_json::json;
use sqlx::PgConnection;
use uuid::Uuid;

use super::{
    DestinationChanges, DestinationKind,
    record::{self, Record},
};
use crate::{
    Result, Tenant,
    columns::{Fields, fields},
};

fn declare(record: &Record) -> Fields {
    let mut all = fields(&record.secrets);
    // This is the signing secret, which the relay makes. The setting of the same name takes its place.
    all.remove("signing");
    all.extend(fields(&record.settings));
    all.extend(fields(&json!({"endpoint_ids": record.endpoint_ids, "paused": record.paused_reason.is_some()})));
    all
}

/// What each field is if a destination of this one's kind leaves it out.
pub(crate) fn defaults(tenant: Tenant<'_>, destination: &Fields) -> Fields {
    let kind = destination.get("kind").and_then(|kind| DestinationKind::deserialize(kind).ok());
    let mut record = Record::with_defaults(tenant.scope, String::new().into(), kind.unwrap_or_default(), tenant.now());
    // The kind has a default too, which does not depend on itself.
    record.settings.kind = DestinationKind::default();
    declare(&record)
}

pub(crate) async fn all(db: &mut PgConnection, tenant: Tenant<'_>) -> Result<Vec<(Uuid, Fields)>> {
    Ok(record::all(db, tenant).await?.iter().map(|record| (record.id.uuid(), declare(record))).collect())
}

/// What the destination would be after these changes.
pub(crate) async fn preview(
    db: &mut PgConnection,
    tenant: Tenant<'_>,
    id: DestinationId,
    changes: DestinationChanges,
) -> Result<Fields> {
    let mut record = record::get(db, tenant, id).await?;
    changes.apply(&mut record).map(|()| declare(&record))
}
