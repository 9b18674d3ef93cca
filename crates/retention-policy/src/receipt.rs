//! A restore brings back what was erased since its backup. A receipt lets such an erasure be applied again.
//!
//! It holds the erasure's selection with fingerprints in place of the texts, and is sealed under its account's key, so it can
//! be kept in a ticket. It stays valid when the master key is rotated.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use bodies::{AccountKey, Place, search::Fingerprint};
use domain::{Moment, Name, Timestamp, text};
use serde::{Deserialize, Serialize};
use store::selection::Selection;

use crate::Erasure;

/// People keep receipts for as long as their backups, so every later release must read this.
#[derive(Serialize, Deserialize)]
pub struct Receipt {
    pub erasure: Erasure,
    pub reference: Option<Name>,
    /// Whoever holds a receipt can test a guess at its text, and the text of an erasure across accounts is not one account's.
    pub is_for_operators: bool,
}

impl Receipt {
    /// Events that arrive after the erasure's start are left out, as the erasure itself leaves them.
    ///
    /// A selection by deliveries gets no receipt. Deliveries change, so it would later take other events than it took.
    pub fn of(erasure: &Erasure, reference: Option<Name>, started_at: Timestamp) -> Option<Self> {
        if erasure.dry_run || erasure.select.is_about_deliveries() {
            return None;
        }
        let until = erasure.select.until.map_or(started_at, |Moment(until)| until.min(started_at));
        let of_texts = erasure.select.all_texts().map(Fingerprint::of);
        let erasure = Erasure {
            select: Selection { until: Some(Moment(until)), ..erasure.select.without_text() },
            fingerprints: of_texts.chain(erasure.fingerprints.iter().cloned()).collect(),
            ..*erasure
        };
        Some(Self { erasure, reference, is_for_operators: false })
    }

    pub fn seal(&self, key: &AccountKey) -> String {
        let json = serde_json::to_vec(self).expect("a receipt is plain data");
        BASE64_URL_SAFE_NO_PAD.encode(key.seal_body(Place::Receipt, &json))
    }

    /// `None` if it was changed, or is another account's.
    pub fn open(key: &AccountKey, sealed: &str) -> Option<Self> {
        let sealed = BASE64_URL_SAFE_NO_PAD.decode(text::trim(sealed)).ok()?;
        serde_json::from_slice(&key.open_body(Place::Receipt, sealed).ok()?).ok()
    }
}
