//! Work that no request waits for: long jobs, supervised background tasks, and what nodes tell each other.
//!
//! A job survives any node's death, and each of its steps commits once. Nothing here knows what a job or a task does.

pub mod groups;
mod job;
pub mod nodes;
mod runner;
mod starting;
mod supervisor;
mod table;
mod task;
mod wakeups;

pub use job::{Job, JobStatus};
pub use runner::run;
pub use starting::{MOST_RUNNING_PER_ACCOUNT, Request, start};
pub use supervisor::Supervisor;
pub use table::{count, end, find, is_erasing, list, lock_account, running};
pub use task::{CountsByReason, JobKind, Progress, Runner, Step, Task};
pub use wakeups::{FreshDelivery, Hint, Subscription, Wakeups};
