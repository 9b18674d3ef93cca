//! Blocks of packed bodies.
//!
//! Sweeping or erasing an event only marks its block. The block is trimmed afterwards, in a transaction of its own, since
//! that may have to wait for the archive.

pub mod archiving;
pub mod packing;
mod reading;
mod table;

use domain::Span;

pub use self::table::{Trim, accounts_with_work, delete_some};
pub(crate) use self::{
    reading::{InDatabase, open_in_database, read_heads},
    table::{BlockKey, mark},
};

/// The longest time from a block's first event to its last. A swept event's body stays in its block for this long at most.
pub fn longest_span(retention: Span) -> Span {
    Span::from(retention.as_duration() / 100)
}
