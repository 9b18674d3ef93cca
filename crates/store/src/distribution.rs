//! Which tables Citus spreads, and what that asks of every statement in this crate.
//!
//! One text serves both layouts. Citus runs each part of a `WITH` by itself, in the order written and with a snapshot of
//! its own. So:
//!
//! - A part that reads a spread table row by row reads none that stays on the coordinator. The parts are `MATERIALIZED`.
//! - A part for one account names it in every scan, as `account_id = $1`, or in a batch by `on_shard`.
//! - A part for many accounts starts from `anchors`.
//! - No subquery picks from `all_deliveries` by status: the half that this rules out no longer names its account.
//! - No part changes a row by a `ctid` that another part found.
//! - What must commit together with a row on the coordinator is written by `INSERT … SELECT`, for which Citus uses a
//!   two-phase commit.
//!
//! The statements that every event passes through also run straight on a shard, for all of its accounts at once. There they
//! can read only a copy of a few of the coordinator's rows, and can write none.

use database::citus::Layout;
use domain::AccountScope;
use uuid::Uuid;

/// Configuration, lanes, jobs and alerts stay on the coordinator: they are small, and are claimed across accounts.
pub const LAYOUT: Layout = Layout {
    column: "account_id",
    tables: &[
        "anchors",
        "events",
        "fresh_bodies",
        "blocks",
        "discarded_blocks",
        "storage_totals",
        "dedup_keys",
        "duplicates",
        "kept_duplicates",
        "alert_deltas",
        "sweeps",
        "queue",
        "order_marks",
        "deliveries",
        "attempts",
        "job_deliveries",
        "rejections",
        "wakes",
        "usage_deltas",
        "usage",
        "traffic",
    ],
    functions: &["on_shard(uuid, uuid)"],
    copied: &[
        ("accounts", "id uuid, config_version bigint"),
        ("lanes", "account_id uuid, destination_id uuid, term bigint"),
    ],
};

/// The argument for `on_shard`. An empty batch is given an account that does not exist.
pub(crate) fn sole_account<T>(items: &[T], scope: impl Fn(&T) -> AccountScope) -> Option<Uuid> {
    let first = items.first().map_or(Uuid::nil(), |item| scope(item).uuid());
    items.iter().all(|item| scope(item).uuid() == first).then_some(first)
}
