//! What operators and customers configure, with the rules that it must meet and the SQL that keeps it.
//!
//! A function that changes something runs in its caller's transaction, so that the audit entry and the idempotent
//! reply commit with it. Each change that traffic must see raises the account's configuration version, which is
//! what lets ingest and delivery cache the rest. Nothing here knows of HTTP.

pub mod accounts;
pub mod audit;
pub mod billing;
pub mod channel_results;
pub mod channels;
mod columns;
pub mod destinations;
pub mod document;
pub mod endpoints;
mod error;
pub mod external;
pub mod idempotency;
pub mod input;
pub mod jwt;
pub mod limits;
pub mod names;
pub mod plans;
pub mod reseal;
pub mod serde_errors;
pub mod upgrades;

use bodies::Bodies;
use database::Sealer;
use domain::{AccountScope, Clock, Span, Timestamp};

pub use error::{ConfigError, Result};

/// What is the same for every account.
#[derive(Clone)]
pub struct Installation {
    pub clock: Clock,
    pub sealer: Sealer,
    pub bodies: Bodies,
    /// Where senders and browsers reach it, without a final slash.
    pub public_url: String,
    /// Whether links are emailed, and not shown to whoever asked for them.
    pub sends_mail: bool,
    pub graces: Graces,
}

/// One account of an installation, which is all that is needed to read or change its sealed configuration.
#[derive(Clone, Copy)]
pub struct Tenant<'a> {
    pub installation: &'a Installation,
    pub scope: AccountScope,
}

impl Installation {
    pub fn tenant(&self, scope: AccountScope) -> Tenant<'_> {
        Tenant { installation: self, scope }
    }
}

impl Tenant<'_> {
    pub fn now(self) -> Timestamp {
        self.installation.clock.now()
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Graces {
    /// Before a shortened window takes effect, or a deleted account is purged.
    pub retention: Span,
    /// How long past its window an undelivered event is kept.
    pub backlog: Span,
}

/// A resource as it was and as it is, for the audit log.
pub struct Changed<T> {
    pub before: T,
    pub after: T,
}

/// A random token is stored only as its hash, so that a copy of the database grants no access.
pub type TokenHash = [u8; 32];

pub fn hash_token(token: &str) -> TokenHash {
    blake3::hash(token.as_bytes()).into()
}
