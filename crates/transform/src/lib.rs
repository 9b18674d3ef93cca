//! Runs customers' scripts, which reshape or skip events. Nothing here knows how an event is stored or sent.
//!
//! A script is a stranger's code, and the node holds every account's secrets. So scripts run in QuickJS in child
//! processes of the same binary, and a process serves one account only. It has no environment, and can make no system
//! call but to get memory and to talk to its parent. The parent checks whatever it answers.
//!
//! A script sees the same clock and the same random numbers each time that it runs on an event, and nothing that an
//! earlier run left. So a retry sends the same bytes.
//!
//! `scripts` shares the processors between accounts, `process` talks to one child in `protocol`'s messages, and `child`
//! is what runs there.

mod changes;
pub mod child;
mod failure;
mod idle_time;
mod limits;
mod probation;
mod process;
mod protocol;
mod scripts;
#[cfg_attr(target_os = "linux", path = "spare_processor_linux.rs")]
mod spare_processor;
mod starters;

pub use changes::Changes;
pub use failure::Failure;
pub use protocol::Script;
pub use scripts::{Run, Scripts};
pub use starters::{STARTERS, Starter};
