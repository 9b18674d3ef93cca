//! All SQL for traffic, a module to a table.
//!
//! A function that serves one account takes its [`domain::AccountScope`]; one that serves a batch takes a scope in
//! each item. One that works across accounts takes a [`domain::SystemScope`]. Nothing here knows of HTTP, providers or secrets.
//!
//! Statements that run on a [`database::OwnConnection`] read a table through `LATERAL (… OFFSET 0)`, join one that they change by
//! `account_id = ANY (ARRAY[…])`, which only an index lookup can serve, and test membership with `(… IN …) IS TRUE`, which
//! is hashed. These leave the planner no other plan, so a statement costs what its batch holds whatever the statistics say.

pub mod admission;
pub mod alert_messages;
pub mod alerts;
pub mod attempts;
pub mod backlog;
pub mod blocks;
pub mod budgets;
pub mod conversion;
pub mod dedup;
pub mod deliveries;
pub mod distribution;
pub mod duplicates;
pub mod erasure;
pub mod event_statuses;
pub mod events;
pub mod fresh_bodies;
pub mod job_deliveries;
pub mod lanes;
pub mod leases;
pub mod locks;
pub mod outcomes;
pub mod overview;
pub mod payloads;
pub mod pulls;
pub mod queue;
pub mod recovery;
pub mod rejections;
pub mod selection;
pub mod shard_copies;
pub mod storage;
pub mod sweeping;
pub mod tokens;
pub mod traffic;
pub mod usage;
pub mod watchlist;

/// One field of each item, as an array for `unnest`.
fn column<'a, T: 'a, C>(items: &'a [T], field: impl Fn(&'a T) -> C) -> Vec<C> {
    items.iter().map(field).collect()
}
