//! The jobs that act on the deliveries of selected events.

mod cancellation;
mod replay;
mod resending;
mod retry;

pub use cancellation::{Cancellation, CancellationRunner};
pub use replay::{Replay, ReplayRunner};
pub use retry::{Retry, RetryRunner};
