//! A month's usage by account and plan.
//!
//! Usage is kept by the day. A move to another plan notes how much of its day had been used, so the month divides exactly
//! at the move, and counting an event need not know of plans.

use std::collections::HashMap;

use domain::{AccountId, AccountScope, Month, PlanName, SystemScope, Timestamp, time_of};
use sqlx::PgConnection;
use store::usage::{self, DayOfUsage, Days, Usage};

use crate::{
    Result,
    columns::{from_column, to_column},
};

#[derive(Debug, PartialEq)]
pub struct TimeOnPlan {
    pub plan: PlanName,
    pub seconds: i64,
    pub usage: Usage,
}

pub struct Bill {
    pub account_id: AccountId,
    pub account_name: String,
    pub external_id: Option<String>,
    /// In the order in which the account first had them that month.
    pub plans: Vec<TimeOnPlan>,
}

struct Move {
    at: Timestamp,
    former_plan: PlanName,
    usage_that_day: Usage,
}

pub(crate) async fn note_move(
    db: &mut PgConnection,
    scope: AccountScope,
    from: &PlanName,
    now: Timestamp,
) -> sqlx::Result<()> {
    let today = usage::by_day(db, scope, Days { first: now.date_naive(), last: now.date_naive() }).await?;
    sqlx::query!(
        "INSERT INTO plan_changes (account_id, at, former_plan, usage_that_day) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        scope.uuid(),
        now,
        from.as_str(),
        to_column(&today.iter().map(|day| day.usage).sum::<Usage>()),
    )
    .execute(db)
    .await
    .map(drop)
}

/// The plan that an account left at this very time, if it left one.
pub async fn plan_left_at(db: &mut PgConnection, scope: AccountScope, at: Timestamp) -> sqlx::Result<Option<PlanName>> {
    let plan =
        sqlx::query_scalar!("SELECT former_plan FROM plan_changes WHERE account_id = $1 AND at = $2", scope.uuid(), at);
    Ok(plan.fetch_optional(db).await?.map(PlanName::from))
}

/// For an account that is about to be purged.
pub async fn keep_for_last_bill(db: &mut PgConnection, scope: AccountScope) -> sqlx::Result<()> {
    sqlx::query!(
        "INSERT INTO purged_accounts SELECT id, name, external_id, plan, deleted_at FROM accounts WHERE id = $1",
        scope.uuid()
    )
    .execute(db)
    .await
    .map(drop)
}

pub async fn of_account(db: &mut PgConnection, scope: AccountScope, month: Month, now: Timestamp) -> Result<Vec<Bill>> {
    let days = usage::by_day(db, scope, Days::of(month)).await?;
    bills(db, Some(scope.account_id()), month, days, now).await
}

/// For one account or for all. One that existed in the month has a bill even if it used nothing.
pub async fn of_accounts(
    db: &mut PgConnection,
    system: SystemScope,
    account: Option<AccountId>,
    month: Month,
    now: Timestamp,
) -> Result<Vec<Bill>> {
    let days = usage::by_account_and_day(db, system, account, Days::of(month), i64::MAX).await?;
    bills(db, account, month, days, now).await
}

async fn bills(
    db: &mut PgConnection,
    account: Option<AccountId>,
    month: Month,
    days: Vec<DayOfUsage>,
    now: Timestamp,
) -> Result<Vec<Bill>> {
    let mut days_of: HashMap<_, Vec<_>> = HashMap::new();
    days.into_iter().for_each(|day| days_of.entry(day.account_id).or_default().push(day));
    // One statement reads an account's plan and its moves, so that they agree.
    let accounts = sqlx::query!(
        r#"
        SELECT id AS "id!", name AS "name!", external_id, plan AS "plan!", deleted_at, ARRAY(
            SELECT jsonb_build_array(at, former_plan, usage_that_day) FROM plan_changes
            WHERE account_id = known.id AND at >= $2 ORDER BY at
        ) AS "moves!"
        FROM (
            SELECT id, name, external_id, plan, deleted_at FROM accounts
            UNION ALL SELECT id, name, external_id, plan, deleted_at FROM purged_accounts
        ) AS known
        WHERE ($1::uuid IS NULL OR id = $1) AND id <> $3 ORDER BY id
        "#,
        account.map(AccountId::uuid),
        month.start(),
        AccountId::OPERATORS.uuid(),
    );
    let mut bills = Vec::new();
    for row in accounts.fetch_all(db).await? {
        let days = days_of.remove(&row.id.into()).unwrap_or_default();
        let lifetime = (time_of(row.id).max(month.start()), row.deleted_at.unwrap_or(now).min(month.end()));
        if lifetime.0 < lifetime.1 || !days.is_empty() {
            let moves = row.moves.into_iter().map(|stored| {
                let (at, former_plan, usage): (_, _, Option<Usage>) = from_column(stored)?;
                Ok(Move { at, former_plan, usage_that_day: usage.unwrap_or_default() })
            });
            let plans = divide(&days, &moves.collect::<Result<Vec<_>>>()?, row.plan.into(), month, lifetime);
            bills.push(Bill { account_id: row.id.into(), account_name: row.name, external_id: row.external_id, plans });
        }
    }
    // Of an account that release 0.1.0 purged, only its usage is left.
    for (account_id, days) in days_of.into_iter().filter(|(id, _)| *id != AccountId::OPERATORS) {
        let (plan, usage) = (PlanName::from("unknown".to_owned()), days.iter().map(|day| day.usage).sum());
        let plans = vec![TimeOnPlan { plan, seconds: 0, usage }];
        bills.push(Bill { account_id, account_name: String::new(), external_id: None, plans });
    }
    bills.sort_by_key(|bill| bill.account_id);
    Ok(bills)
}

/// `moves` are those since the month began, in order, and the last two are when the account's part of the month begins and ends.
fn divide(
    days: &[DayOfUsage],
    moves: &[Move],
    present_plan: PlanName,
    month: Month,
    (mut since, until): (Timestamp, Timestamp),
) -> Vec<TimeOnPlan> {
    let used_before =
        |time: Timestamp| days.iter().filter(|it| it.day < time.date_naive()).map(|it| it.usage).sum::<Usage>();
    let (within, later) = moves.split_at(moves.partition_point(|it| it.at < month.end()));
    let last_plan = later.first().map_or(present_plan, |it| it.former_plan.clone());
    let ends =
        within.iter().map(|it| (it.former_plan.clone(), it.at.min(until), used_before(it.at) + it.usage_that_day));

    let (mut plans, mut counted) = (Vec::<TimeOnPlan>::new(), Usage::default());
    for (plan, end, used) in ends.chain([(last_plan, until, used_before(month.end()))]) {
        let (seconds, usage) = ((end.timestamp() - since.timestamp()).max(0), used - counted);
        match plans.iter_mut().find(|it| it.plan == plan) {
            Some(again) => (again.seconds, again.usage) = (again.seconds + seconds, again.usage + usage),
            None => plans.push(TimeOnPlan { plan, seconds, usage }),
        }
        (since, counted) = (end.max(since), used);
    }
    plans
}

#[cfg(test)]
mod tests {
    use domain::Span;

    use super::*;

    #[test]
    fn a_month_divides_at_each_move_and_loses_nothing() {
        let month: Month = "2026-11".parse().unwrap();
        let (on, events) =
            (|day: u64| month.start() + Span::days(day - 1), |events| Usage { events, ..Usage::default() });
        let days = [(1, 1), (11, 20), (21, 300), (30, 4000)].map(|(day, count)| DayOfUsage {
            account_id: AccountId::OPERATORS,
            day: on(day).date_naive(),
            usage: events(count),
        });
        let moves = [(11, "starter", 5), (21, "team", 0), (33, "starter", 9)].map(|(day, plan, count)| Move {
            at: on(day) + Span::hours(12),
            former_plan: plan.parse().unwrap(),
            usage_that_day: events(count),
        });
        let plans = divide(&days, &moves, "business".parse().unwrap(), month, (month.start(), month.end()));
        let plans: Vec<_> = plans.iter().map(|it| (it.plan.as_str(), it.seconds / 86_400, it.usage.events)).collect();
        assert_eq!(plans, [("starter", 20, 4306), ("team", 10, 15)]);
    }
}
