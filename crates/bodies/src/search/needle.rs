//! Looks for one text under each layer of escapes.

use std::ops::Range;

use super::{
    escapes::{self, is_form, without_entities, without_form_encoding, without_json_escapes, without_quoted_printable},
    fingerprint::Fingerprint,
    text::{SearchText, Traits, fold, without_json_spacing},
    words::{self, Words},
};

/// JSON in a form field, or JSON in a JSON string, is two deep. Each layer multiplies the work.
const MOST_LAYERS: usize = 2;

pub(super) struct Needle {
    pattern: Pattern,
    traits: Traits,
}

enum Pattern {
    Bytes(Vec<u8>),
    Fingerprint(Fingerprint),
}

impl Needle {
    pub(super) fn of_text(text: &SearchText) -> Self {
        let (bytes, traits) = text.prepared();
        Self { pattern: Pattern::Bytes(bytes), traits }
    }

    pub(super) fn of_fingerprint(fingerprint: &Fingerprint) -> Self {
        Self { traits: fingerprint.traits, pattern: Pattern::Fingerprint(fingerprint.clone()) }
    }

    pub(super) fn is_found_in(&self, bytes: &[u8], words: Words) -> bool {
        self.is_under(bytes, words, MOST_LAYERS, is_form(bytes))
    }

    fn is_under(&self, bytes: &[u8], words: Words, layers: usize, is_form: bool) -> bool {
        let is_in = |layer: Option<Vec<u8>>| layer.is_some_and(|layer| self.is_under(&layer, words, layers - 1, false));
        // Outside a form, a plus that was read as a space would make `a@b.c` a whole word of `x+a@b.c`.
        let plus_is_space = is_form || self.traits.has_space;
        let decoders = [without_json_escapes, without_entities, without_quoted_printable];
        self.is_in(bytes, words)
            || layers > 0
                && (is_in(without_form_encoding(bytes, plus_is_space))
                    || decoders.iter().any(|undo| is_in(undo(bytes))))
    }

    fn is_in(&self, bytes: &[u8], words: Words) -> bool {
        let is_plain = bytes.is_ascii() || self.traits.is_plain;
        let lower = if is_plain { bytes.to_ascii_lowercase() } else { fold(&escapes::as_text(bytes)).into() };
        let lower = if self.traits.is_json { without_json_spacing(&lower) } else { lower };
        let counts = |at: Range<usize>| words == Words::Partial || words::stands_alone(&lower, at);
        match &self.pattern {
            Pattern::Bytes(text) => memchr::memmem::find_iter(&lower, text).map(|at| at..at + text.len()).any(counts),
            Pattern::Fingerprint(fingerprint) => fingerprint.places_in(&lower).any(counts),
        }
    }
}
