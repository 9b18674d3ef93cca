//! How each webhook sender signs its requests, names its events and expects to be answered.
//!
//! A [`Provider`] and an endpoint's [`Verification`] make a [`Verifier`], which gives each [`Request`] a [`Verdict`].
//! Signatures are checked on the raw bytes and compared in constant time. What a body holds never gets it refused:
//! an event whose id cannot be read is an event without an id. Nothing here knows of sockets, SQL or the clock,
//! so where a key must be fetched, the verdict says from where.
//!
//! `presets` says what is particular to each sender, as data. `schemes` holds the ways of signing that they share.

mod batch;
mod custom_key;
mod decoded;
mod description;
mod encoding;
mod form;
mod forward_headers;
mod identity;
pub mod json;
mod jws;
mod key;
mod key_set;
mod pointer;
mod preset;
mod presets;
mod provider;
mod public_key;
mod recognition;
mod refusal;
mod relay;
mod request;
mod sample;
mod schemes;
pub mod standard_webhooks;
mod test_key;
mod time;
mod type_from;
mod variation;
mod verdict;
mod verification;
mod verifier;

pub use batch::{Item, ItemPlaces, MAX_ITEMS, Split, TooManyItems};
pub use custom_key::{CustomKey, FoundKey};
pub use decoded::{MAX_UNPACKED_BYTES, json_in, unpack};
pub use description::{CheckedBy, Description};
pub use encoding::{Encoding, SecretEncoding};
pub use forward_headers::ForwardHeaders;
pub use identity::Identity;
pub use key::{Algorithm, Key};
pub use key_set::{KeySet, WantedKey};
pub use pointer::Pointer;
pub use preset::Group;
pub use provider::Provider;
pub use refusal::Refusal;
pub use request::{Request, header_name};
pub use sample::Sample;
pub use schemes::Signed;
pub use test_key::TestKey;
pub use time::TimeFormat;
pub use type_from::TypeFrom;
pub use variation::Variation;
pub use verdict::{Reply, Verdict};
pub use verification::{InvalidSetting, Verification};
pub use verifier::Verifier;
