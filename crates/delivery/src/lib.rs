//! Delivers queued events to their destinations, and retries those that fail.
//!
//! Work is scheduled by destination. The `scheduler` keeps this node's lease and claims the lanes that have work. Each
//! `lane` reads its due rows, sends them and records the outcomes. All lanes share the few connections in `node`, where
//! their statements are batched.
//!
//! No transaction stays open during a request to a receiver. Nothing here knows how events arrive, or how a message
//! travels.

mod evidence;
mod forwarding;
mod headers;
mod lane;
mod message;
mod node;
mod pull;
mod repairs;
mod reshaping;
mod retry;
mod scheduler;
mod test_event;

use std::time::Duration;

pub use evidence::request_headers;
pub use forwarding::Forwarder;
pub use headers::unsigned_message;
pub use lane::LaneState;
pub use message::sign_as_provider;
pub use node::Parts;
pub use pull::{AppReply, Leased, PullResult, Pulled, Puller, Receipt};
pub use repairs::{Cancellation, CancellationRunner, Replay, ReplayRunner, Retry, RetryRunner};
pub use reshaping::reshape;
pub use scheduler::run;
pub use test_event::TestEvent;

/// How long the API waits after a change to sending, so that no lane still starts requests under the old configuration.
/// A lane trusts a round for 100 ms, and the other 50 ms allow for the round's answer to come back from the database.
pub const SETTLING_TIME: Duration = lane::CONFIRMED_FOR.saturating_add(Duration::from_millis(50));
