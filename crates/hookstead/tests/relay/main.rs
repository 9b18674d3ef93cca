//! The relay as its users meet it: the real binary, a real PostgreSQL, and HTTP on loopback.

#![expect(clippy::unwrap_used, reason = "clippy exempts test functions, but not their helpers")]

mod access;
mod address_guard;
mod alerts;
mod backpressure;
mod cluster;
mod commands;
mod config;
mod conventions;
mod decay;
mod dedup;
mod erasure;
mod failover;
mod generated;
mod incidents;
mod ingest;
mod isolation;
mod lanes;
mod members;
mod monitoring;
mod neighbours;
mod operating;
mod outages;
mod overview;
mod plans;
mod pooler;
mod presets;
mod publishing;
mod pulls;
mod receiving;
mod recovery;
mod relaying;
mod repairs;
mod replays;
mod retention;
mod retries;
mod routing;
mod scripts;
mod sending;
mod sign_in;
mod sign_on;
mod spooling;
mod starting;
mod steady_load;
mod storage;
mod support;
mod two_nodes;
#[path = "../../../providers/tests/providers/vector_files.rs"]
mod vector_files;
