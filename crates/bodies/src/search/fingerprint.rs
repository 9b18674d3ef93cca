//! Finds a text without holding it, so that an erasure can be applied again after it has forgotten its text.
//!
//! A rolling hash picks out the few places where the text may be, as in Rabin and Karp's algorithm, and BLAKE3 confirms
//! each. Whoever holds a fingerprint can confirm a guess at its text, so one is only ever stored sealed.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::text::{SearchText, Traits};

/// Receipts hold hashes that were made with it, so it can never change.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fingerprint {
    length: u16,
    /// Only the top of the rolling hash, since a short text could be worked out from all of it.
    rolling_hash: u16,
    hash: u128,
    pub(super) traits: Traits,
}

fn roll_in(hash: u64, byte: &u8) -> u64 {
    hash.wrapping_add(u64::from(*byte)).wrapping_mul(BASE)
}

fn top_of(rolling_hash: u64) -> u16 {
    (rolling_hash >> 48) as u16
}

fn hash_of(bytes: &[u8]) -> u128 {
    let mut hash = [0; 16];
    blake3::Hasher::new().update(bytes).finalize_xof().fill(&mut hash);
    u128::from_be_bytes(hash)
}

impl Fingerprint {
    pub fn of(text: &SearchText) -> Self {
        let (bytes, traits) = text.prepared();
        let rolling_hash = top_of(bytes.iter().fold(0, roll_in));
        Self { length: bytes.len() as u16, rolling_hash, hash: hash_of(&bytes), traits }
    }

    pub(super) fn places_in(&self, bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let (length, weight_of_first) = (usize::from(self.length), BASE.wrapping_pow(self.length.into()));
        let mut rolling = bytes.iter().take(length - 1).fold(0, roll_in);
        bytes.windows(length).enumerate().filter_map(move |(at, window)| {
            let of_window = roll_in(rolling, &window[length - 1]);
            rolling = of_window.wrapping_sub(u64::from(window[0]).wrapping_mul(weight_of_first));
            (top_of(of_window) == self.rolling_hash && hash_of(window) == self.hash).then_some(at..at + length)
        })
    }
}
