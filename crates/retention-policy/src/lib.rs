//! Deletes history and dedup keys once the plan's windows have passed. A key is never deleted before its event.
//!
//! The rules are pure functions, in `policy`. The sweeper applies them under locks, so that it respects any longer
//! window, legal hold or replay that the API has acknowledged. Nothing here knows of HTTP.

mod erasure;
mod expiry;
mod policy;
mod preview;
mod progress;
mod purge;
mod receipt;
mod sweep;
mod sweeper;

pub use erasure::{Erasure, ErasureRunner};
pub use policy::{Cutoffs, Policy};
pub use preview::{Loss, preview};
pub use progress::sweeper_progress;
pub use purge::ACCOUNT_TABLES;
pub use receipt::Receipt;
pub use sweeper::Sweeper;
