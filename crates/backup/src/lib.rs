//! Writes a whole installation to one stream, and restores it into a database that has none.
//!
//! A backup is one snapshot, and a restore one transaction. Both hold one row and one frame in memory, and need none
//! of PostgreSQL's programs. Tables and columns come from the catalogue, and only `archived` and the restore's audit entry know what any mean. No
//! statement is prepared and no setting outlives its transaction, so a pooler may stand in between.

mod archived;
mod catalogue;
mod error;
mod frames;
mod identity;
mod manifest;
mod restore;
mod session;
mod write;

pub use catalogue::ensure_no_installation;
pub use error::BackupError;
pub use identity::Identity;
pub use manifest::{KeyRecord, Manifest};
pub use restore::{Backup, Restored};
pub use write::{Written, write};

type Result<T, E = BackupError> = std::result::Result<T, E>;

/// How far a backup or a restore has come.
pub struct Position<'a> {
    pub table: &'a str,
    /// From 1.
    pub number: usize,
    pub tables: usize,
    /// How many bytes of the file have been read or written.
    pub bytes: u64,
}
