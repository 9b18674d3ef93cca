//! The types that all other crates share: ids, durations, names, secrets and scopes.
//!
//! Input becomes one of these checked types on arrival, and each reads text the way people type it.
//! Nothing here knows of sockets, files or SQL.

mod address;
mod clock;
mod destination_url;
mod email;
mod event_types;
mod headers;
mod id;
mod label;
mod month;
mod name;
mod network;
mod page;
mod problem;
mod rate;
mod retry_schedule;
mod scope;
mod secret;
mod span;
mod status_ranges;
pub mod text;

pub use address::AddressPolicy;
pub use clock::{Clock, Moment, Timestamp};
pub use destination_url::{DestinationUrl, TargetUrl, is_https_or_loopback};
pub use email::Email;
pub use event_types::EventTypes;
pub use headers::Headers;
pub use id::*;
pub use label::Label;
pub use month::Month;
pub use name::{Name, PlanName};
pub use network::{Network, TrustedProxies};
pub use page::{Cursor, Page, Paging};
pub use problem::{FieldError, Problem};
pub use rate::Rate;
pub use retry_schedule::RetrySchedule;
pub use scope::{AccountScope, SystemScope};
pub use secret::{KeyRing, Secret, SecretRing, random_bytes};
pub use span::Span;
pub use status_ranges::{ResponseStatus, StatusRanges};
pub use text::Invalid;
