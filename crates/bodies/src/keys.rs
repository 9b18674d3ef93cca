//! Seals what senders and receivers wrote, with AES-256-GCM.
//!
//! The master key seals the installation's secret. Each account's key is derived from that secret, and each value's key
//! from its account's and its place. So rotating the master key rewrites no body, a value that is copied elsewhere does
//! not open, and no key comes near the number of random nonces that GCM allows.
//!
//! A sealed value is the encrypted bytes, their tag, a 12-byte nonce and a format byte.

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use database::Result;
use domain::{AccountScope, EventId, Label, Secret, random_bytes};
use uuid::Uuid;

use crate::{Exchange, Head, compression, damaged, exchange};

const FORMAT: u8 = 1;

pub(crate) struct RootKey([u8; 32]);

impl RootKey {
    pub(crate) fn new(installation_secret: &Secret) -> Self {
        Self(blake3::derive_key("hookstead bodies", installation_secret.expose().as_bytes()))
    }

    pub(crate) fn of(&self, scope: AccountScope) -> AccountKey {
        AccountKey(blake3::keyed_hash(&self.0, scope.uuid().as_bytes()).into())
    }
}

/// Where a value is stored.
#[derive(Debug, Clone, Copy)]
pub enum Place {
    Event(EventId),
    KeptDuplicate(Uuid),
    Rejection(Uuid),
    /// A delivery's id, and the number of its attempt.
    Reply(Uuid, i32),
    Block(Uuid),
    /// The receipt of an erasure, which is handed out.
    Receipt,
}

/// A place can hold one of each.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Head = 0,
    Body = 1,
}

#[derive(Clone, Copy)]
pub struct AccountKey([u8; 32]);

impl AccountKey {
    pub fn seal_head(&self, place: Place, head: &Head) -> Vec<u8> {
        self.seal(place, Part::Head, postcard::to_stdvec(head).expect("a head is plain data"))
    }

    pub fn open_head(&self, place: Place, sealed: Vec<u8>) -> Result<Head> {
        postcard::from_bytes(&self.open(place, Part::Head, sealed)?).map_err(|_| damaged("a head"))
    }

    pub fn seal_body(&self, place: Place, body: &[u8]) -> Vec<u8> {
        self.seal(place, Part::Body, compression::compress(body))
    }

    pub fn open_body(&self, place: Place, sealed: Vec<u8>) -> Result<Vec<u8>> {
        compression::decompress(self.open(place, Part::Body, sealed)?)
    }

    pub fn seal_exchange(&self, place: Place, exchange: &Exchange, reply: Option<&[u8]>) -> Vec<u8> {
        self.seal(place, Part::Body, exchange::encode(exchange, reply))
    }

    /// Also opens a reply that was sealed by itself, as a body.
    pub fn open_exchange(&self, place: Place, sealed: Vec<u8>) -> Result<(Option<Exchange>, Option<Vec<u8>>)> {
        exchange::decode(self.open(place, Part::Body, sealed)?)
    }

    /// What an index holds in place of a provider's id. Seven bytes fill an index entry with no padding, and nobody
    /// without the key can make two that collide.
    pub fn hash(&self, label: &Label) -> [u8; 7] {
        let mut hash = [0; 7];
        blake3::Hasher::new_keyed(&self.0).update(&[u8::MAX]).update(label.as_bytes()).finalize_xof().fill(&mut hash);
        hash
    }

    pub(crate) fn seal(&self, place: Place, part: Part, mut bytes: Vec<u8>) -> Vec<u8> {
        let nonce = random_bytes::<NONCE_LEN>();
        self.cipher(place, part)
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes)
            .expect("what is sealed is far below the cipher's limit");
        bytes.extend(nonce.into_iter().chain([FORMAT]));
        bytes
    }

    pub(crate) fn open(&self, place: Place, part: Part, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        let length = bytes.pop().filter(|&format| format == FORMAT).and_then(|_| {
            let (encrypted, nonce) = bytes.split_last_chunk_mut::<NONCE_LEN>()?;
            let nonce = Nonce::assume_unique_for_key(*nonce);
            Some(self.cipher(place, part).open_in_place(nonce, Aad::empty(), encrypted).ok()?.len())
        });
        bytes.truncate(length.ok_or_else(|| damaged("a sealed value"))?);
        Ok(bytes)
    }

    fn cipher(&self, place: Place, part: Part) -> LessSafeKey {
        let (kind, id, number) = match place {
            Place::Event(id) => (0, id.uuid(), 0),
            Place::KeptDuplicate(id) => (1, id, 0),
            Place::Rejection(id) => (2, id, 0),
            Place::Reply(delivery, attempt) => (3, delivery, attempt),
            Place::Block(id) => (4, id, 0),
            Place::Receipt => (5, Uuid::nil(), 0),
        };
        let name = [&[kind, part as u8][..], id.as_bytes(), &number.to_be_bytes()].concat();
        let key = UnboundKey::new(&AES_256_GCM, blake3::keyed_hash(&self.0, &name).as_bytes());
        LessSafeKey::new(key.expect("AES-256 takes 32 bytes"))
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub(crate) fn key_of(secret: &str, account: u128) -> AccountKey {
        #[expect(clippy::disallowed_methods, reason = "nothing is stored")]
        let scope = AccountScope::new_unchecked(Uuid::from_u128(account).into());
        RootKey::new(&secret.parse().unwrap()).of(scope)
    }

    #[test]
    fn a_value_opens_only_in_its_own_place_account_and_installation() {
        let (key, id) = (key_of("secret", 1), Uuid::from_u128(2));
        let (place, sealed) = (Place::Reply(id, 1), key.seal_body(Place::Reply(id, 1), b"marker"));
        assert!(!sealed.windows(6).any(|window| window == b"marker"));
        assert_eq!(key.open_body(place, sealed.clone()).unwrap(), b"marker");
        for elsewhere in [Place::Reply(id, 2), Place::Reply(Uuid::nil(), 1), Place::Rejection(id)] {
            assert!(key.open_body(elsewhere, sealed.clone()).is_err());
        }
        for other in [key_of("secret", 2), key_of("another", 1)] {
            assert!(other.open_body(place, sealed.clone()).is_err());
            assert_ne!(other.hash(&Label::new(b"1")), key.hash(&Label::new(b"1")));
        }
        assert!(key.open(place, Part::Head, sealed).is_err());
    }

    #[test]
    fn no_changed_or_shortened_value_opens() {
        let (key, place) = (key_of("secret", 1), Place::Block(Uuid::nil()));
        let sealed = key.seal_body(place, b"body");
        for at in 0..sealed.len() {
            let mut changed = sealed.clone();
            changed[at] ^= 1;
            assert!(key.open_body(place, changed).is_err() && key.open_body(place, sealed[..at].to_vec()).is_err());
        }
    }
}
