use std::collections::HashMap;

use domain::{AccountId, AccountScope, Label, Name, Page, Paging, PlanName, SystemScope, Timestamp};
use jobs::nodes::Feature;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::PgConnection;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use crate::{
    Changed, ConfigError, Result, billing,
    columns::{from_column, to_column},
    external::{ExternalRecord, Metadata},
    input::{replace, sent},
    limits::{FormerWindows, LimitSettings, Limits},
    plans, upgrades,
};

const NOT_FOUND: ConfigError = ConfigError::NotFound("account");

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Account {
    pub id: AccountId,
    pub name: Name,
    pub plan: PlanName,
    /// Its events are stored and wait, and its API is read-only.
    pub suspended: bool,
    /// Nothing of it is swept, erased or purged.
    pub legal_hold: bool,
    pub overrides: LimitSettings,
    /// The plan's limits, with the overrides applied.
    pub limits: Limits,
    pub former_windows: Vec<FormerWindows>,
    pub created_at: Timestamp,
    /// It has stopped, and is purged once the retention grace has passed.
    pub deleted_at: Option<Timestamp>,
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
    #[serde(default, deserialize_with = "sent")]
    #[schema(nullable = false)]
    legal_hold: Option<bool>,
    /// Replaces all overrides. Null removes them.
    #[serde(default, deserialize_with = "sent")]
    overrides: Option<Option<LimitSettings>>,
    #[serde(default, deserialize_with = "sent")]
    external_id: Option<Option<Name>>,
    /// Replaces all notes. Null removes them.
    #[serde(default, deserialize_with = "sent")]
    metadata: Option<Option<Metadata>>,
}

impl AccountChanges {
    pub fn applied_to(&self, mut record: ExternalRecord) -> ExternalRecord {
        replace(&mut record.external_id, self.external_id.clone());
        replace(&mut record.metadata, self.metadata.clone().map(Option::unwrap_or_default));
        record
    }
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AccountFilter {
    /// Part of the name in any case, or the whole id or external id.
    q: Option<Label>,
    external_id: Option<Name>,
    plan: Option<PlanName>,
    suspended: Option<bool>,
}

struct Row {
    id: AccountId,
    name: Name,
    plan: PlanName,
    suspended: bool,
    legal_hold: bool,
    overrides: Value,
    plan_limits: Value,
    former_limits: Value,
    created_at: Timestamp,
    deleted_at: Option<Timestamp>,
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
            legal_hold: self.legal_hold,
            former_windows: FormerWindows::from_column(self.former_limits)?,
            created_at: self.created_at,
            deleted_at: self.deleted_at,
        })
    }
}

impl Account {
    /// Refuses to add one more of something that the plan limits. The check is free of races under [`begin_change`],
    /// which locks the account.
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
    plans::settings_to_join(db, &plan).await?;
    sqlx::query!(
        "INSERT INTO accounts (id, name, plan, created_at) VALUES ($1, $2, $3, $4)",
        id.uuid(),
        name.as_str(),
        plan.as_str(),
        now,
    )
    .execute(&mut *db)
    .await?;
    #[expect(clippy::disallowed_methods, reason = "whoever made the account may fill it")]
    let scope = AccountScope::new_unchecked(id);
    Ok((scope, get(db, scope).await?))
}

/// Makes the row of [`AccountId::OPERATORS`], unless it is there.
pub async fn create_for_operators(db: &mut PgConnection, _: SystemScope, now: Timestamp) -> Result<()> {
    upgrades::require(db, Some(Feature::since_0_2("An on-call channel"))).await?;
    sqlx::query!(
        "INSERT INTO accounts (id, name, plan, created_at) VALUES ($1, 'Operators', $2, $3) ON CONFLICT DO NOTHING",
        AccountId::OPERATORS.uuid(),
        plans::DEFAULT,
        now,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn get(db: &mut PgConnection, scope: AccountScope) -> Result<Account> {
    get_row(db, scope).await?.into_account()
}

async fn get_row(db: &mut PgConnection, scope: AccountScope) -> Result<Row> {
    let row = sqlx::query_as!(
        Row,
        "
        SELECT accounts.id, accounts.name, plan, suspended, overrides, limits AS plan_limits, legal_hold,
            former_limits, accounts.created_at, deleted_at
        FROM accounts JOIN plans ON plans.name = plan WHERE accounts.id = $1
        ",
        scope.uuid(),
    );
    row.fetch_optional(db).await?.ok_or(NOT_FOUND)
}

/// Finds an account for a command on the server, which has no credential to take a scope from.
pub async fn find_oldest_by_name(
    db: &mut PgConnection,
    system: SystemScope,
    name: &Name,
) -> Result<Option<AccountScope>> {
    let id = sqlx::query_scalar!(
        "SELECT id FROM accounts WHERE name = $1 AND id <> $2 ORDER BY id LIMIT 1",
        name.as_str(),
        AccountId::OPERATORS.uuid(),
    );
    Ok(id.fetch_optional(db).await?.map(|id| system.scope_of(id)))
}

pub async fn list(
    db: &mut PgConnection,
    _: SystemScope,
    filter: &AccountFilter,
    paging: Paging,
) -> Result<Page<Account>> {
    // PostgreSQL's text cannot hold a NUL. A line break stands in for it, since no name holds one either.
    let text = filter.q.as_ref().map(|text| text.to_string().replace('\0', "\n"));
    let rows = sqlx::query_as!(
        Row,
        "
        SELECT accounts.id, accounts.name, plan, suspended, overrides, limits AS plan_limits, legal_hold,
            former_limits, accounts.created_at, deleted_at
        FROM accounts JOIN plans ON plans.name = plan
        WHERE accounts.id < $1 AND accounts.id <> $8
            AND ($3::text IS NULL OR strpos(lower(accounts.name), lower($3)) > 0 OR accounts.id = $4 OR external_id = $3)
            AND ($5::text IS NULL OR plan = $5) AND ($6::boolean IS NULL OR suspended = $6) AND ($7::text IS NULL OR external_id = $7)
        ORDER BY accounts.id DESC LIMIT $2
        ",
        paging.below(),
        paging.rows(),
        text,
        text.as_ref().and_then(|text| text.parse().ok()).map(AccountId::uuid),
        filter.plan.as_ref().map(PlanName::as_str),
        filter.suspended,
        filter.external_id.as_ref().map(Name::as_str),
        AccountId::OPERATORS.uuid(),
    );
    paging.page(rows.fetch_all(db).await?, |row| row.id.uuid()).try_map(Row::into_account)
}

pub async fn update(
    db: &mut PgConnection,
    scope: AccountScope,
    changes: &AccountChanges,
    now: Timestamp,
) -> Result<Changed<Account>> {
    // The plan is locked before the account, which is the order in which an edit of the plan takes the two.
    let joined = match &changes.plan {
        Some(plan) => Some(plans::settings_to_join(db, plan).await?),
        None => None,
    };
    let before = begin_change(db, scope).await?;
    let plan_settings = match joined {
        Some(settings) => settings,
        None => from_column(get_row(db, scope).await?.plan_limits)?,
    };
    let mut account = before.clone();
    replace(&mut account.name, changes.name.clone());
    replace(&mut account.plan, changes.plan.clone());
    replace(&mut account.suspended, changes.suspended);
    replace(&mut account.legal_hold, changes.legal_hold);
    if let Some(overrides) = changes.overrides.clone() {
        account.overrides = overrides.unwrap_or_default();
        let event_retention = account.overrides.over(&plan_settings).event_retention;
        LimitSettings { event_retention, ..account.overrides.clone() }.check("overrides.")?;
    }
    let shortens = account.overrides.over(&plan_settings).in_force().shortens(&before.limits);
    let former = LimitSettings {
        event_retention: Some(before.limits.event_retention),
        dedup_retention: Some(Some(before.limits.dedup_retention)),
        ..LimitSettings::default()
    };
    sqlx::query!(
        "
        UPDATE accounts SET name = $2, plan = $3, suspended = $4, overrides = $5, legal_hold = $6,
            former_limits = former_limits || $7::jsonb
        WHERE id = $1
        ",
        scope.uuid(),
        account.name.as_str(),
        account.plan.as_str(),
        account.suspended,
        to_column(&account.overrides),
        account.legal_hold,
        to_column(&Vec::from_iter(shortens.then_some((former, now)))),
    )
    .execute(&mut *db)
    .await?;
    if account.plan != before.plan {
        billing::note_move(db, scope, &before.plan, now).await?;
    }
    if before.suspended && !account.suspended {
        wake_lanes(db, scope).await?;
    }
    Ok(Changed { before, after: get(db, scope).await? })
}

/// Stops the account at once. Its rows stay until the purge.
pub async fn delete(db: &mut PgConnection, scope: AccountScope, now: Timestamp) -> Result<Account> {
    sqlx::query!("UPDATE accounts SET deleted_at = coalesce(deleted_at, $2) WHERE id = $1", scope.uuid(), now)
        .execute(&mut *db)
        .await?;
    begin_change(db, scope).await
}

pub async fn restore(db: &mut PgConnection, scope: AccountScope) -> Result<Account> {
    begin_change(db, scope).await?;
    let restore =
        sqlx::query!("UPDATE accounts SET deleted_at = NULL WHERE id = $1 AND purging_since IS NULL", scope.uuid());
    if restore.execute(&mut *db).await?.rows_affected() == 0 {
        return Err(ConfigError::conflict("purge_has_begun", "The grace has passed, and the account is being purged."));
    }
    wake_lanes(db, scope).await?;
    get(db, scope).await
}

/// Reads the account, and share-locks it until the transaction ends. A longer retention window or a legal hold is
/// therefore either seen here, or takes effect after this transaction's work.
pub async fn lock_shared(db: &mut PgConnection, scope: AccountScope) -> Result<Account> {
    sqlx::query!("SELECT id FROM accounts WHERE id = $1 FOR SHARE", scope.uuid()).fetch_optional(&mut *db).await?;
    get(db, scope).await
}

/// Lists the accounts after `after`, oldest first, for background work and for a plan's preview.
pub async fn walk(
    db: &mut PgConnection,
    system: SystemScope,
    plan: Option<&PlanName>,
    after: Option<AccountId>,
    limit: i64,
) -> Result<Vec<(AccountScope, Account)>> {
    let rows = sqlx::query_as!(
        Row,
        r#"
        SELECT id, name, plan, suspended, overrides, (SELECT limits FROM plans WHERE name = plan) AS "plan_limits!",
            legal_hold, former_limits, created_at, deleted_at
        FROM accounts WHERE id > $1 AND ($3::text IS NULL OR plan = $3) ORDER BY id LIMIT $2
        "#,
        after.map_or(Uuid::nil(), AccountId::uuid),
        limit,
        plan.map(PlanName::as_str),
    );
    rows.fetch_all(db).await?.into_iter().map(|row| Ok((system.scope_of(row.id), row.into_account()?))).collect()
}

/// Raises the configuration version. That locks the account's row, which serializes changes to the account.
pub async fn begin_change(db: &mut PgConnection, scope: AccountScope) -> Result<Account> {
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

async fn wake_lanes(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<()> {
    sqlx::query!(
        "
        INSERT INTO wakes (account_id, destination_id)
        SELECT account_id, id FROM destinations WHERE account_id = $1 AND deleted_at IS NULL
        ",
        scope.uuid(),
    )
    .execute(db)
    .await
    .map(drop)
}
