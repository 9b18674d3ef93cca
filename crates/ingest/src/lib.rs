//! The `/in/{token}` route: it reads a request within limits, hands it to `admission`, and answers the sender.
//!
//! A 2xx for an event follows its commit. Any other answer is given only once the database has confirmed the
//! configuration that it rests on. So while the database is unavailable, the answer is 503 and never a 4xx. On a
//! node with a spool, a request that verifies gets its 2xx once it is on the disk.

mod body;
mod challenges;
mod deadline;
mod handler;
mod overlaps;
mod pipeline;
mod reply;
mod spooling;
mod uploads;

pub use handler::{configure, configure_absent};
pub use pipeline::Ingest;
