//! The coordinator's rows that a statement takes with it to a shard. Their shape is in [`crate::distribution::LAYOUT`].

use database::citus::Copies;
use domain::AccountScope;
use serde_json::json;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{column, lanes::LaneLease};

/// Copies the versions of these accounts' configurations, and the terms of these lanes, for statements on shards.
pub async fn copy(db: &mut PgConnection, scopes: &[AccountScope], leases: &[LaneLease]) -> sqlx::Result<Copies> {
    let rows = sqlx::query!(
        r#"
        SELECT id AS "account_id!", NULL::uuid AS destination_id, config_version AS "number!" FROM accounts WHERE id = ANY ($1)
        UNION ALL
        SELECT account_id, destination_id, term FROM lanes WHERE destination_id = ANY ($2) AND account_id = ANY ($1)
        "#,
        &column(scopes, |scope| scope.uuid()),
        &column(leases, |lease| lease.destination_id.uuid()),
    );
    let mut copies = Copies::default();
    for row in rows.fetch_all(db).await? {
        match (row.account_id, row.destination_id) {
            (id, None) => copies.add(id.into(), "accounts", json!({"id": id, "config_version": row.number})),
            (account_id, Some(destination_id)) => add_lane(&mut copies, account_id, destination_id, row.number),
        }
    }
    Ok(copies)
}

/// Copies the terms of these lanes, and keeps them from changing until the caller's transaction ends.
pub async fn copy_and_hold(db: &mut PgConnection, leases: &[LaneLease]) -> sqlx::Result<Copies> {
    let rows = sqlx::query!(
        "SELECT account_id, destination_id, term FROM lanes WHERE destination_id = ANY ($1) AND account_id = ANY ($2) FOR SHARE",
        &column(leases, |lease| lease.destination_id.uuid()),
        &column(leases, |lease| lease.scope.uuid()),
    );
    let mut copies = Copies::default();
    for row in rows.fetch_all(db).await? {
        add_lane(&mut copies, row.account_id, row.destination_id, row.term);
    }
    Ok(copies)
}

fn add_lane(copies: &mut Copies, account_id: Uuid, destination_id: Uuid, term: i64) {
    let row = json!({"account_id": account_id, "destination_id": destination_id, "term": term});
    copies.add(account_id.into(), "lanes", row);
}
