//! What a sender posted: its [`Payload`], how that is sealed, packed and archived, and how text is found in it.
//!
//! ```text
//! a fresh body, sealed alone -> a block of one account's bodies, sealed together -> an object in the archive
//! ```
//!
//! Nothing here knows of tables or of serving HTTP.

mod archive;
pub mod block;
pub mod compression;
mod exchange;
mod fresh;
mod head;
mod keys;
mod payload;
pub mod search;
mod shared;

pub use archive::{Archive, ArchiveUrl};
pub use exchange::Exchange;
pub use fresh::FreshPayloads;
pub use head::Head;
pub use keys::{AccountKey, Place};
pub use payload::{LARGE_BYTES, Payload, work_on};
pub use shared::Bodies;

fn damaged(what: &'static str) -> database::Error {
    database::Error::Corrupt(format!("{what} is damaged").into())
}
