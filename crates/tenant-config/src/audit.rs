//! The audit log: who did what, when and from where. An entry is made from a resource as the API shows it. The only
//! secrets in that are the path and query of its URL, which are removed here.

use std::{fmt::Display, net::IpAddr};

use domain::{AccountId, AccountScope, AuditId, Moment, Name, Page, Paging, SystemScope, TargetUrl, Timestamp, words};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};

use crate::{Changed, Result, columns::fields, names};

words! {
    pub stored enum ActorKind {
        ApiKey = "api_key",
        User = "user",
        Operator = "operator",
        /// Someone who has not signed in.
        Visitor = "visitor",
        /// The relay itself, or a command on its server.
        System = "system",
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Actor {
    pub kind: ActorKind,
    /// A key's or a user's. Null for the operator's key.
    pub id: Option<String>,
    pub name: Option<String>,
}

impl Actor {
    pub const SYSTEM: Self = Self { kind: ActorKind::System, id: None, name: None };
}

/// What was done.
#[derive(Debug)]
pub struct Act {
    action: &'static str,
    target: String,
    before: Option<Value>,
    after: Option<Value>,
}

impl Act {
    pub fn new(action: &'static str, target: impl Display) -> Self {
        Self { action, target: target.to_string(), before: None, after: None }
    }

    pub fn before(self, resource: &impl Serialize) -> Self {
        Self { before: Some(without_secrets(fields(resource))), ..self }
    }

    pub fn after(self, resource: &impl Serialize) -> Self {
        Self { after: Some(without_secrets(fields(resource))), ..self }
    }

    /// Keeps only the fields that differ.
    pub fn changing<T: Serialize>(self, changed: &Changed<T>) -> Self {
        let (mut before, mut after) = (fields(&changed.before), fields(&changed.after));
        before.retain(|name, old| after.get(name) != Some(old) || after.remove(name).is_none());
        self.before(&before).after(&after)
    }
}

fn without_secrets(mut fields: Map<String, Value>) -> Value {
    if let Some(Value::String(url)) = fields.get_mut("url") {
        *url = url.parse().map(|url: TargetUrl| format!("{url:?}")).unwrap_or_default();
    }
    if let Some(Value::String(script)) = fields.get_mut("transform").and_then(|transform| transform.get_mut("script")) {
        *script = format!("{} bytes", script.len());
    }
    fields.into()
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AuditEntry {
    pub id: AuditId,
    pub account_id: Option<AccountId>,
    pub account_name: Option<String>,
    pub at: Timestamp,
    pub actor: Actor,
    /// The address that the request came from.
    pub address: Option<String>,
    #[schema(example = "destination.updated")]
    pub action: String,
    /// The id or name of what was acted on.
    pub target: Option<String>,
    /// What that was called at the time, if it had a name.
    pub target_name: Option<String>,
    #[schema(value_type = Option<Object>)]
    pub before: Option<Value>,
    #[schema(value_type = Option<Object>)]
    pub after: Option<Value>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AuditFilter {
    /// An action such as `endpoint.created`, or a kind of them such as `endpoint`.
    action: Option<Name>,
    actor_id: Option<Name>,
    /// Part of the name of the person or the key that acted, in any case.
    actor: Option<Name>,
    target: Option<Name>,
    /// Text in the action, in a name or in what changed, in any case.
    q: Option<Name>,
    /// `false` leaves out the entries that only say that an operator looked.
    views: Option<bool>,
    pub account_id: Option<AccountId>,
    since: Option<Moment>,
    until: Option<Moment>,
}

pub async fn record(
    db: &mut PgConnection,
    account: Option<AccountScope>,
    actor: &Actor,
    address: Option<IpAddr>,
    act: &Act,
    now: Timestamp,
) -> Result<()> {
    record_all(db, &[(account, act)], actor, address, now).await
}

/// Each act comes with the account in whose log it goes.
pub async fn record_all(
    db: &mut PgConnection,
    acts: &[(Option<AccountScope>, &Act)],
    actor: &Actor,
    address: Option<IpAddr>,
    now: Timestamp,
) -> Result<()> {
    fn column<'a, T>(acts: &[(Option<AccountScope>, &'a Act)], field: impl Fn(&'a Act) -> T) -> Vec<T> {
        acts.iter().map(|(_, act)| field(act)).collect()
    }
    sqlx::query!(
        "
        INSERT INTO audit_log (id, account_id, action, target, target_name, before, after, at, actor_kind, actor_id, actor_name, address)
        SELECT id, account, action, target, name_of(account, thing), before, after, $8, $9, $10, $11, $12
        FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::text[], $5::uuid[], $6::jsonb[], $7::jsonb[])
            AS act (id, account, action, target, thing, before, after)
        ",
        &column(acts, |_| AuditId::at(now).uuid()),
        acts.iter().map(|(account, _)| account.map(AccountScope::uuid)).collect::<Vec<_>>() as _,
        column(acts, |act| act.action) as _,
        column(acts, |act| act.target.as_str()) as _,
        column(acts, |act| names::uuid_in(&act.target)) as _,
        column(acts, |act| act.before.as_ref()) as _,
        column(acts, |act| act.after.as_ref()) as _,
        now,
        actor.kind.as_str(),
        actor.id,
        actor.name,
        address.map(|address| address.to_string()),
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn list(
    db: &mut PgConnection,
    scope: AccountScope,
    filter: &AuditFilter,
    paging: Paging,
) -> Result<Page<AuditEntry>> {
    select(db, Some(scope.account_id()), filter, paging).await
}

/// Writes the account's name and plan into each `account.deleted` entry that lacks them, since those entries outlive
/// the purge.
pub async fn name_deleted_account(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<()> {
    sqlx::query!(
        "
        UPDATE audit_log SET before = (SELECT jsonb_build_object('name', name, 'plan', plan) FROM accounts WHERE id = $1)
        WHERE account_id = $1 AND action = 'account.deleted' AND before IS NULL
        ",
        scope.uuid(),
    )
    .execute(db)
    .await
    .map(drop)
}

/// Lists the entries of all accounts and of the installation, for operators.
pub async fn list_everywhere(
    db: &mut PgConnection,
    _: SystemScope,
    filter: &AuditFilter,
    paging: Paging,
) -> Result<Page<AuditEntry>> {
    select(db, filter.account_id, filter, paging).await
}

async fn select(
    db: &mut PgConnection,
    account: Option<AccountId>,
    filter: &AuditFilter,
    paging: Paging,
) -> Result<Page<AuditEntry>> {
    let first_id_at = |Moment(time)| AuditId::first_at(time).uuid();
    let rows = sqlx::query!(
        r#"
        SELECT id, account_id, at, actor_kind AS "actor_kind: ActorKind", actor_id, actor_name, address, action, target,
            before, after, name_of(account_id, account_id) AS account_name,
            coalesce(target_name, after ->> 'name', before ->> 'name', after ->> 'email', before ->> 'email') AS target_name
        FROM audit_log
        WHERE id < $1 AND ($3::uuid IS NULL OR id >= $3) AND ($4::uuid IS NULL OR account_id = $4)
            AND ($5::text IS NULL OR lower($5) IN (action, split_part(action, '.', 1)))
            AND ($6::text IS NULL OR actor_id = $6) AND ($7::text IS NULL OR target = $7)
            AND ($8::text IS NULL OR strpos(lower(actor_name), lower($8)) > 0) AND ($10 OR action <> 'account.viewed')
            AND ($9::text IS NULL OR strpos(
                lower(concat_ws(' ', action, translate(action, '._', '  '), actor_name, target, target_name, before, after)), lower($9)
            ) > 0)
        ORDER BY id DESC LIMIT $2
        "#,
        filter.until.map(first_id_at).map_or(paging.below(), |until| until.min(paging.below())),
        paging.rows(),
        filter.since.map(first_id_at),
        account.map(AccountId::uuid),
        filter.action.as_ref().map(Name::as_str),
        filter.actor_id.as_ref().map(Name::as_str),
        filter.target.as_ref().map(Name::as_str),
        filter.actor.as_ref().map(Name::as_str),
        filter.q.as_ref().map(Name::as_str),
        filter.views.unwrap_or(true),
    );
    Ok(paging.page(rows.fetch_all(db).await?, |row| row.id).map(|row| AuditEntry {
        id: row.id.into(),
        account_id: row.account_id.map(AccountId::from),
        account_name: row.account_name,
        at: row.at,
        actor: Actor { kind: row.actor_kind, id: row.actor_id, name: row.actor_name },
        address: row.address,
        action: row.action,
        target: row.target,
        target_name: row.target_name,
        before: row.before,
        after: row.after,
    }))
}
