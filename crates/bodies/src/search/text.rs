//! A text to search for, and the forms in which it and a document are compared.

use std::str::FromStr;

use domain::{Invalid, as_text, text};
use icu_normalizer::ComposingNormalizerBorrowed;
use serde::{Deserialize, Serialize};

const MOST_BYTES: usize = 500;

/// It may be someone's email address, so `Debug` hides it.
#[derive(Clone, PartialEq, Eq, derive_more::Display, derive_more::Debug)]
#[debug("SearchText(..)")]
pub struct SearchText(String);

/// What a search has to know of its text in order to prepare a document.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Traits {
    pub(super) has_space: bool,
    /// Whether it has only ASCII characters and no space, so that a document's accents and spaces cannot matter.
    pub(super) is_plain: bool,
    /// Whether it reads like part of a JSON document, which may be stored with other spacing than it was shown with.
    pub(super) is_json: bool,
}

impl SearchText {
    /// The bytes to look for, in a document that has been prepared as the traits ask.
    pub(super) fn prepared(&self) -> (Vec<u8>, Traits) {
        let is_json = self.0.contains('\n') || self.0.contains("\":") || self.0.contains("\" :");
        let bytes = if is_json { without_json_spacing(self.0.as_bytes()) } else { self.0.clone().into_bytes() };
        let traits =
            Traits { has_space: self.0.contains(' '), is_plain: bytes.iter().all(u8::is_ascii_graphic), is_json };
        (bytes, traits)
    }
}

/// Normalises case, spaces and accents, so that texts that read the same have the same bytes.
pub(super) fn fold(text: &str) -> String {
    let lower = text.to_lowercase().replace(['\u{a0}', '\u{2007}', '\u{202f}'], " ");
    ComposingNormalizerBorrowed::new_nfc().normalize(&lower).into_owned()
}

/// Removes the white space on both sides of JSON's punctuation. A copied text can begin inside a string, so strings are
/// treated like the rest.
pub(super) fn without_json_spacing(bytes: &[u8]) -> Vec<u8> {
    let is_punctuation = |byte: &u8| b"{}[]:,".contains(byte);
    let mut compact = Vec::with_capacity(bytes.len());
    for piece in bytes.split_inclusive(is_punctuation) {
        let (value, mark) = piece.split_at(piece.len() - usize::from(piece.last().is_some_and(is_punctuation)));
        compact.extend_from_slice(value.trim_ascii());
        compact.extend_from_slice(mark);
    }
    compact
}

impl FromStr for SearchText {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let typed = Some(text::trim(typed)).filter(|typed| (1..=MOST_BYTES).contains(&typed.len()));
        typed.map(|typed| Self(fold(typed))).ok_or_else(|| Invalid(format!("must have 1 to {MOST_BYTES} bytes")))
    }
}

as_text!(
    SearchText,
    "Text to find, in any case, after undoing gzip, deflate and the escapes of forms, JSON, XML and mail.",
    "order 1234"
);
