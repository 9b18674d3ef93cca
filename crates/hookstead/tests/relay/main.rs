//! The relay as its users meet it: the real binary, a real PostgreSQL, and HTTP on loopback.

#![expect(clippy::unwrap_used, reason = "clippy exempts test functions, but not their helpers")]

mod address_guard;
mod conventions;
mod dedup;
mod generated;
mod ingest;
mod lanes;
mod outages;
mod overview;
mod relaying;
mod retries;
mod starting;
mod support;
