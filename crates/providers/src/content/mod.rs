//! What a customer can ask about an event's content: whether it passes a filter, and where it stands in an order.

mod filter;
mod magnitude;
mod ordering;
mod pointer;

pub use filter::Filter;
pub use ordering::{Ordering, Place};
pub(crate) use pointer::Pointer;
