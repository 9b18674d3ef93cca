use std::collections::HashMap;

use domain::{AccountId, AccountScope, Label, Name, Page, Paging, PlanName, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};

use crate::{
    Changed, ConfigError, Result,
    input::{from_column, replace, sent, to_column},
    limits::{LimitSettings, Limits},
    plans,
};

const NOT_FOUND: ConfigError = ConfigError::NotFound("account");

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Account {
    pub id: AccountId,
    pub name: Name,
    pub plan: PlanName,
    /// Its events are stored and wait, and its API is read-only.
    pub suspended: bool,
    pub overrides: LimitSettings,
    /// The plan's limits, with the overrides applied.
    pub limits: Limits,
    pub created_at: Timestamp,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AccountChanges {
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    name: Option<Name>,
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    plan: Option<PlanName>,
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    suspended: Option<bool>,
    /// Replaces all overrides. Null removes them.
    #[serde(default, deserialize_with = "sent")]
    overrides: Option<Option<LimitSettings>>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AccountFilter {
    /// Part of the name in any case, or the whole id.
    q: Option<Label>,
    plan: Option<PlanName>,
    suspended: Option<bool>,
}

struct Row {
    id: AccountId,
    name: Name,
    plan: PlanName,
    suspended: bool,
    overrides: Value,
    plan_limits: Value,
    created_at: Timestamp,
}

impl Row {
    fn into_account(self) -> Result<Account> {
        let overrides: LimitSettings = from_column(self.overrides)?;
        Ok(Account {
            id: self.id,
            name: self.name,
            plan: self.plan,
            suspended: self.suspended,
            limits: overrides.over(&from_column(self.plan_limits)?).in_force(),
            overrides,
            created_at: self.created_at,
        })
    }
}

impl Account {
    /// Refuses one more of something that the plan limits. Exact under [`begin_change`], whose lock is the account's.
    pub(crate) fn has_room(&self, limit: &'static str, most: Option<u64>, in_use: i64) -> Result<()> {
        match most {
            Some(most) if in_use.unsigned_abs() >= most => {
                Err(ConfigError::LimitReached { limit, plan: self.plan.clone(), most })
            }
            _ => Ok(()),
        }
    }
}

pub async fn create(
    db: &mut PgConnection,
    name: Name,
    plan: Option<PlanName>,
    now: Timestamp,
) -> Result<(AccountScope, Account)> {
    let (id, plan) = (AccountId::at(now), plan.unwrap_or_else(|| plans::DEFAULT.to_owned().into()));
    let limits = plans::settings_to_join(db, &plan).await?.in_force();
    sqlx::query!(
        "INSERT INTO accounts (id, name, plan, created_at) VALUES ($1, $2, $3, $4)",
        id.uuid(),
        name.as_str(),
        plan.as_str(),
        now,
    )
    .execute(db)
    .await?;
    #[expect(clippy::disallowed_methods, reason = "whoever made the account may fill it")]
    let scope = AccountScope::vouch_for(id);
    Ok((
        scope,
        Account { id, name, plan, suspended: false, overrides: LimitSettings::default(), limits, created_at: now },
    ))
}

pub async fn get(db: &mut PgConnection, scope: AccountScope) -> Result<Account> {
    let row = sqlx::query_as!(
        Row,
        "
        SELECT accounts.id, accounts.name, plan, suspended, overrides, limits AS plan_limits, accounts.created_at
        FROM accounts JOIN plans ON plans.name = plan WHERE accounts.id = $1
        ",
        scope.uuid(),
    );
    row.fetch_optional(db).await?.ok_or(NOT_FOUND)?.into_account()
}

/// For a command on the server, which has no credential to take a scope from.
pub async fn find_oldest_by_name(db: &mut PgConnection, name: &Name) -> Result<Option<AccountScope>> {
    let id = sqlx::query_scalar!("SELECT id FROM accounts WHERE name = $1 ORDER BY id LIMIT 1", name.as_str());
    #[expect(clippy::disallowed_methods, reason = "whoever runs a command on the server is an operator")]
    Ok(id.fetch_optional(db).await?.map(|id| AccountScope::vouch_for(id.into())))
}

pub async fn list(db: &mut PgConnection, filter: &AccountFilter, paging: Paging) -> Result<Page<Account>> {
    // PostgreSQL's text holds no NUL, and no name holds a line break either.
    let text = filter.q.as_ref().map(|text| text.to_string().replace('\0', "\n"));
    let rows = sqlx::query_as!(
        Row,
        "
        SELECT accounts.id, accounts.name, plan, suspended, overrides, limits AS plan_limits, accounts.created_at
        FROM accounts JOIN plans ON plans.name = plan
        WHERE accounts.id < $1 AND ($3::text IS NULL OR strpos(lower(accounts.name), lower($3)) > 0 OR accounts.id = $4)
            AND ($5::text IS NULL OR plan = $5) AND ($6::boolean IS NULL OR suspended = $6)
        ORDER BY accounts.id DESC LIMIT $2
        ",
        paging.below(),
        paging.rows(),
        text,
        text.as_ref().and_then(|text| text.parse().ok()).map(AccountId::uuid),
        filter.plan.as_ref().map(PlanName::as_str),
        filter.suspended,
    );
    paging.page(rows.fetch_all(db).await?, |row| row.id.uuid()).try_map(Row::into_account)
}

pub async fn update(db: &mut PgConnection, scope: AccountScope, changes: AccountChanges) -> Result<Changed<Account>> {
    // Before the account's lock, which is the order in which a plan's edit takes the two.
    let plan = match &changes.plan {
        Some(plan) => plan.clone(),
        None => get(db, scope).await?.plan,
    };
    let plan_settings = plans::settings_to_join(db, &plan).await?;
    let before = begin_change(db, scope).await?;
    let mut account = before.clone();
    replace(&mut account.name, changes.name);
    replace(&mut account.plan, changes.plan);
    replace(&mut account.suspended, changes.suspended);
    if let Some(overrides) = changes.overrides {
        account.overrides = overrides.unwrap_or_default();
        let event_retention = account.overrides.over(&plan_settings).event_retention;
        LimitSettings { event_retention, ..account.overrides.clone() }.check("overrides.")?;
    }
    sqlx::query!(
        "UPDATE accounts SET name = $2, plan = $3, suspended = $4, overrides = $5 WHERE id = $1",
        scope.uuid(),
        account.name.as_str(),
        account.plan.as_str(),
        account.suspended,
        to_column(&account.overrides),
    )
    .execute(&mut *db)
    .await?;
    if before.suspended && !account.suspended {
        crate::destinations::wake_all(db, scope).await?;
    }
    Ok(Changed { before, after: get(db, scope).await? })
}

/// Raises the configuration version. The row's lock also makes the account's changes take turns.
pub(crate) async fn begin_change(db: &mut PgConnection, scope: AccountScope) -> Result<Account> {
    sqlx::query!("UPDATE accounts SET config_version = config_version + 1 WHERE id = $1", scope.uuid())
        .execute(&mut *db)
        .await?;
    get(db, scope).await
}

/// Each account's configuration version, in the order asked for.
pub async fn versions(db: &mut PgConnection, accounts: &[&AccountScope]) -> sqlx::Result<Vec<Option<i64>>> {
    let ids: Vec<_> = accounts.iter().map(|scope| scope.uuid()).collect();
    let rows = sqlx::query!("SELECT id, config_version FROM accounts WHERE id = ANY ($1)", &ids).fetch_all(db).await?;
    let versions: HashMap<_, _> = rows.into_iter().map(|row| (row.id, row.config_version)).collect();
    Ok(ids.iter().map(|id| versions.get(id).copied()).collect())
}
