use std::{collections::HashSet, mem};

use domain::{DestinationId, Name};
use serde::Deserialize;
use sqlx::PgConnection;
use store::backlog;
use uuid::Uuid;

use super::{
    Document, ResourceKind,
    endpoint_names::EndpointNames,
    existing::existing,
    plan::{PlannedAction, PlannedChange, differences},
    secrets,
};
use crate::{ConfigError, Result, Tenant, accounts, audit::Act, columns::Fields, serde_errors::from_value};

const MOST_COUNTED: i64 = 1_000_000;
/// Setting one of these again has an effect, even with the same value: it ends a secret's overlap, starts a check anew, or
/// forgets why a destination was paused.
const SET_ONLY_WHEN_CHANGED: [&str; 3] = ["secret", "recovery", "paused"];

#[derive(Default)]
pub struct Applied {
    pub changes: Vec<PlannedChange>,
    /// For the audit log. It is empty if nothing has changed.
    pub acts: Vec<Act>,
    /// Each entry that was saved, with its place in the document. The caller checks its URLs and its script.
    pub saved: Vec<(ResourceKind, String, Fields)>,
    /// The destinations whose lanes are to be woken.
    pub lanes: Vec<DestinationId>,
}

#[derive(Deserialize)]
struct Identified {
    name: Name,
}

struct Applying<'a> {
    tenant: Tenant<'a>,
    names: EndpointNames,
    applied: Applied,
}

/// Makes the account match the document, in the caller's transaction. An error names its field from the document's top.
pub async fn apply(db: &mut PgConnection, tenant: Tenant<'_>, mut document: Document, prunes: bool) -> Result<Applied> {
    accounts::begin_change(db, tenant.scope).await?;
    let (mut applying, mut kinds) =
        (Applying { tenant, names: Default::default(), applied: Default::default() }, vec![]);
    for kind in ResourceKind::IN_ORDER {
        kinds.push((kind, by_name(kind, mem::take(document.entries(kind)))?, existing(db, tenant, kind).await?));
    }
    // Deleting comes first, so that it makes room under the plan's limits.
    for (kind, entries, stored) in kinds.iter().rev() {
        applying.names.learn(*kind, stored);
        let named: HashSet<_> = entries.iter().map(|(name, _)| name).collect();
        for (name, (id, _)) in stored.iter().filter(|(name, _)| !named.contains(name)) {
            applying.leave_out(db, *kind, name, *id, prunes).await?;
        }
    }
    for (kind, entries, mut stored) in kinds {
        for (index, (name, entry)) in entries.into_iter().enumerate() {
            let (place, stored) = (format!("{}[{index}]", kind.list()), stored.remove(&name));
            let saved = applying.save(db, kind, name, entry, stored).await.map_err(|error| within(&place, error))?;
            applying.applied.saved.extend(saved.map(|fields| (kind, place, fields)));
        }
    }
    Ok(applying.applied)
}

fn by_name(kind: ResourceKind, entries: Vec<Fields>) -> Result<Vec<(Name, Fields)>> {
    let mut seen = HashSet::new();
    let identify = |(index, entry): (usize, Fields)| {
        let place = format!("{}[{index}]", kind.list());
        let Identified { name } = from_value(entry.clone()).map_err(|error| within(&place, error))?;
        let twice = || ConfigError::invalid(&format!("{place}.name"), "is that of an earlier entry. Give each its own");
        seen.insert(name.clone()).then_some((name, entry)).ok_or_else(twice)
    };
    entries.into_iter().enumerate().map(identify).collect()
}

fn within(place: &str, error: ConfigError) -> ConfigError {
    let ConfigError::Invalid { field, message } = error else { return error };
    ConfigError::Invalid { field: format!("{place}.{}", field.replacen("endpoint_ids", "endpoints", 1)), message }
}

impl Applying<'_> {
    async fn leave_out(
        &mut self,
        db: &mut PgConnection,
        kind: ResourceKind,
        name: &Name,
        id: Uuid,
        prunes: bool,
    ) -> Result<()> {
        let action = if prunes { PlannedAction::Delete } else { PlannedAction::Keep };
        let mut change = PlannedChange::new(action, kind, name.clone(), id);
        if prunes && kind == ResourceKind::Destination {
            let backlog = backlog::measure(db, &[(self.tenant.scope, id.into())], MOST_COUNTED).await?;
            change.backlog = backlog.first().map(|backlog| backlog.pending);
            self.applied.lanes.push(id.into());
        }
        if prunes {
            self.applied.acts.push(kind.delete(db, self.tenant, id).await?);
            self.names.remove(kind, name);
        }
        self.applied.changes.push(change);
        Ok(())
    }

    /// Gives the fields that it saved, unless nothing differs.
    async fn save(
        &mut self,
        db: &mut PgConnection,
        kind: ResourceKind,
        name: Name,
        mut entry: Fields,
        stored: Option<(Uuid, Fields)>,
    ) -> Result<Option<Fields>> {
        let (tenant, defaults) = (self.tenant, kind.defaults(self.tenant, &entry));
        if kind == ResourceKind::Destination {
            self.names.resolve(&mut entry)?;
        }
        for (field, default) in defaults.iter().filter(|(field, _)| !secrets::stays(kind, field)) {
            entry.entry(field).or_insert_with(|| default.clone());
        }
        let (id, before) = stored.map_or((None, defaults), |(id, fields)| (Some(id), fields));
        let unstated = secrets::fill_in(kind, &mut entry, &before)?;

        let (id, mut change) = match id {
            Some(id) => (id, PlannedChange::new(PlannedAction::Update, kind, name, id)),
            None => self.create(db, kind, name, entry.clone()).await?,
        };
        let after = kind.preview(db, tenant, id, entry.clone()).await?;
        change.fields = differences(kind, &self.names.named(before.clone()), &self.names.named(after.clone()));
        if change.action == PlannedAction::Update {
            unstated.must_not_move(&before, &after)?;
            if change.fields.is_empty() {
                return Ok(None);
            }
            entry.retain(|field, _| {
                !SET_ONLY_WHEN_CHANGED.contains(&field.as_str()) || before.get(field) != after.get(field)
            });
            self.applied.acts.push(kind.update(db, tenant, id, entry.clone()).await?);
            self.applied.lanes.extend((kind == ResourceKind::Destination).then_some(DestinationId::from(id)));
        }
        self.applied.changes.push(change);
        Ok(Some(entry))
    }

    async fn create(
        &mut self,
        db: &mut PgConnection,
        kind: ResourceKind,
        name: Name,
        entry: Fields,
    ) -> Result<(Uuid, PlannedChange)> {
        let created = kind.create(db, self.tenant, entry).await?;
        self.names.add(kind, &name, created.id);
        self.applied.acts.push(created.act);
        let change = PlannedChange::new(PlannedAction::Create, kind, name, created.id);
        Ok((
            created.id,
            PlannedChange { url: created.url, secret: created.signing_secret, warnings: created.warnings, ..change },
        ))
    }
}
