//! The words that every other crate speaks.
//!
//! Input becomes one of these checked types on arrival, and each reads text the way people type it.
//! Nothing here knows of sockets, files or SQL.

mod address;
mod clock;
mod destination_url;
mod event_types;
mod fair_share;
mod headers;
mod id;
mod label;
mod name;
mod retry_schedule;
mod scope;
mod secret;
mod span;
pub mod text;

pub use address::AddressPolicy;
pub use clock::{Clock, Moment, Timestamp};
pub use destination_url::DestinationUrl;
pub use event_types::EventTypes;
pub use fair_share::{FairShare, Share};
pub use headers::Headers;
pub use id::{AccountId, ApiKeyId, DeliveryId, DestinationId, EndpointId, EventId};
pub use label::Label;
pub use name::{Name, PlanName};
pub use retry_schedule::RetrySchedule;
pub use scope::AccountScope;
pub use secret::{KeyRing, Secret, SecretRing, random_bytes};
pub use span::Span;
pub use text::Invalid;
