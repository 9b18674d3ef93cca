//! A lane sends one destination's deliveries. One node holds it at a time, so limits on concurrency and rate, ordering
//! and the breaker can be enforced in memory, with no write to claim each row.
//!
//! `machine` decides, with the help of `dispatch`, `rounds`, `fresh`, `state`, `breaker`, `pace` and `throttle`. None of
//! them does I/O. `driver` carries out its actions on a node, and `simulation` does so against a model.

mod breaker;
mod dispatch;
mod driver;
mod fresh;
#[cfg(test)]
mod fresh_tests;
mod machine;
mod pace;
mod protocol;
mod queries;
mod rounds;
mod sender;
#[cfg(test)]
mod simulation;
mod state;
mod throttle;

pub(crate) use driver::run;
pub(crate) use rounds::CONFIRMED_FOR;
pub use state::LaneState;
