use std::str::FromStr;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Invalid, Span, Timestamp, as_text, text};

/// Text that must stay out of logs: it has no `Display`, and its `Debug` shows nothing.
#[derive(Clone, PartialEq, Eq, derive_more::Debug)]
#[debug("Secret(..)")]
pub struct Secret(String);

impl Secret {
    pub const MAX_BYTES: usize = 4096;

    /// `prefix` and 32 random letters and digits, which is 190 bits and safe in a URL.
    pub fn random_token(prefix: &str) -> Self {
        const LENGTH: usize = 32;
        let mut token = String::from(prefix);
        while token.len() < prefix.len() + LENGTH {
            let missing = prefix.len() + LENGTH - token.len();
            let characters = BASE64_STANDARD.encode(random_bytes::<48>());
            token.extend(characters.chars().filter(char::is_ascii_alphanumeric).take(missing));
        }
        Self(token)
    }

    /// A secret in the form that Standard Webhooks gives them.
    pub fn random_signing_key() -> Self {
        Self(format!("whsec_{}", BASE64_STANDARD.encode(random_bytes::<32>())))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has a random source");
    bytes
}

impl FromStr for Secret {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        match text::trim(typed) {
            "" => Err(Invalid::new("must not be empty")),
            "whsec_" | "whpk_" => Err(Invalid::new("is only the prefix of a secret: copy the whole of it")),
            secret if secret.len() > Self::MAX_BYTES => {
                Err(Invalid(format!("must be at most {} bytes", Self::MAX_BYTES)))
            }
            secret => Ok(Self(secret.to_owned())),
        }
    }
}

/// For sealing, and for the one reply that shows a new secret.
impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Serde's own message would quote the value, and a secret sent as a number may have lost digits.
        let typed = String::deserialize(deserializer).map_err(|_| de::Error::custom("must be a string"))?;
        typed.parse().map_err(de::Error::custom)
    }
}

as_text!(@schema Secret, |schema| schema.min_length(Some(1)).max_length(Some(Secret::MAX_BYTES)));

/// The secret in use, and those it replaced that are still within their overlap.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SecretRing {
    current: Secret,
    retiring: Vec<Retiring>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Retiring {
    secret: Secret,
    until: Timestamp,
}

impl SecretRing {
    /// Each live secret costs a signature on every request.
    pub const MAX_RETIRING: usize = 4;

    pub fn new(current: Secret) -> Self {
        Self { current, retiring: Vec::new() }
    }

    pub fn current(&self) -> &Secret {
        &self.current
    }

    /// Puts `next` in use. No earlier secret outlasts `overlap`, so a zero overlap revokes a leaked one.
    pub fn rotate(&mut self, next: Secret, overlap: Span, now: Timestamp) {
        let until = now + overlap;
        self.retiring.insert(0, Retiring { secret: std::mem::replace(&mut self.current, next), until });
        for old in &mut self.retiring {
            old.until = old.until.min(until);
        }
        self.retiring.retain(|old| old.until > now && old.secret != self.current);
        self.retiring.truncate(Self::MAX_RETIRING);
    }

    /// When the last of the replaced secrets stops counting, if any still does.
    pub fn overlap_ends_at(&self, now: Timestamp) -> Option<Timestamp> {
        self.retiring.iter().map(|old| old.until).max().filter(|&until| now < until)
    }

    pub fn end_overlap(&mut self) {
        self.retiring.clear();
    }

    /// Each secret, newest first, with the time at which it stops counting.
    pub fn entries(&self) -> impl Iterator<Item = (&Secret, Option<Timestamp>)> {
        let retiring = self.retiring.iter().map(|old| (&old.secret, Some(old.until)));
        std::iter::once((&self.current, None)).chain(retiring)
    }

    /// Turns each secret into a key once, for a caller that then uses the ring on every request.
    pub fn keys<K, E>(&self, mut make: impl FnMut(&Secret) -> Result<K, E>) -> Result<KeyRing<K>, E> {
        self.entries().map(|(secret, until)| Ok((make(secret)?, until))).collect::<Result<_, _>>().map(KeyRing)
    }
}

/// What a [`SecretRing`] becomes once its secrets are prepared for use.
pub struct KeyRing<K>(Vec<(K, Option<Timestamp>)>);

impl<K> KeyRing<K> {
    pub fn current(&self) -> Option<&K> {
        self.0.first().map(|(key, _)| key)
    }

    pub fn live_at(&self, now: Timestamp) -> impl Iterator<Item = &K> + Clone {
        self.0.iter().filter(move |(_, until)| until.is_none_or(|until| now < until)).map(|(key, _)| key)
    }
}

impl<K> Default for KeyRing<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DAY: Span = Span::days(1);

    fn secret(text: &str) -> Secret {
        text.parse().unwrap()
    }

    fn live(ring: &SecretRing, now: Timestamp) -> Vec<String> {
        let keys = ring.keys(|secret| Ok::<_, ()>(secret.expose().to_owned())).unwrap();
        keys.live_at(now).cloned().collect()
    }

    #[test]
    fn a_pasted_secret_is_trimmed_and_an_empty_one_refused() {
        assert_eq!(secret(" whsec_abc\r\n").expose(), "whsec_abc");
        for typed in ["", " \n", "whsec_", " whsec_ "] {
            assert!(typed.parse::<Secret>().is_err(), "{typed:?}");
        }
    }

    #[test]
    fn debug_output_hides_the_secret() {
        assert!(!format!("{:?}", SecretRing::new(secret("marker"))).contains("marker"));
    }

    #[test]
    fn each_rotation_gets_a_full_overlap_of_its_own() {
        let start = Timestamp::UNIX_EPOCH;
        let mut ring = SecretRing::new(secret("a"));
        ring.rotate(secret("b"), DAY, start);
        assert_eq!(live(&ring, start + Span::hours(23)), ["b", "a"]);
        assert_eq!(live(&ring, start + DAY), ["b"]);

        ring.rotate(secret("c"), DAY, start + Span::days(2));
        assert_eq!(live(&ring, start + Span::hours(71)), ["c", "b"]);
    }

    #[test]
    fn a_second_rotation_keeps_the_first_overlap_unless_it_asks_for_none() {
        let start = Timestamp::UNIX_EPOCH;
        let mut ring = SecretRing::new(secret("a"));
        ring.rotate(secret("b"), DAY, start);
        ring.rotate(secret("c"), DAY, start + Span::hours(1));
        assert_eq!(live(&ring, start + Span::hours(2)), ["c", "b", "a"]);

        ring.rotate(secret("d"), Span::ZERO, start + Span::hours(2));
        assert_eq!(live(&ring, start + Span::hours(2)), ["d"]);
    }
}
