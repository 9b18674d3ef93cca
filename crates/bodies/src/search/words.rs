//! Tells a whole word from a part of one. An email address, a host name and a decimal number are each one word.

use std::ops::Range;

use super::escapes::{as_text, without_entities, without_form_encoding, without_json_escapes};

/// Enough bytes for a joining mark and the character beyond it, however they are escaped.
const CONTEXT_BYTES: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Words {
    Whole,
    /// The text may also be part of a longer word.
    Partial,
}

/// Whether the match at `at` has no more of the same word on either side.
pub(super) fn stands_alone(bytes: &[u8], at: Range<usize>) -> bool {
    let text = as_text(&bytes[at.clone()]);
    let (before, after) = (&bytes[at.start.saturating_sub(CONTEXT_BYTES)..at.start], &bytes[at.end..]);
    // An apostrophe is part of `o'neil@example.com`, but "Smith's" still names Smith.
    let joins_before: &[char] = if text.contains('@') { &['.', '-', '+', '\''] } else { &['.', '-', '+', '@'] };
    let begins_earlier = || goes_on(as_text(before).chars().rev(), joins_before);
    let ends_later = || {
        // The word may go on in an escape, as `Jos` does in `Jos%C3%A9`.
        let after = &after[..after.len().min(CONTEXT_BYTES)];
        let after = without_form_encoding(after, false).unwrap_or_else(|| after.to_vec());
        let after = without_json_escapes(&after).unwrap_or(after);
        let after = without_entities(&after).unwrap_or(after);
        goes_on(as_text(&after).chars(), &['.', '-', '+', '@'])
    };
    !(text.starts_with(is_of_a_word) && begins_earlier() || text.ends_with(is_of_a_word) && ends_later())
}

/// Whether the word continues into `neighbours`, which lead away from the match. A joining mark continues it only if
/// more of the word follows.
fn goes_on(mut neighbours: impl Iterator<Item = char>, joining_marks: &[char]) -> bool {
    let nearest = neighbours.next();
    let beyond_a_mark = if nearest.is_some_and(|c| joining_marks.contains(&c)) { neighbours.next() } else { nearest };
    beyond_a_mark.is_some_and(is_of_a_word)
}

/// Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean put no space after a name, so there a word may end anywhere.
fn is_of_a_word(c: char) -> bool {
    let is_unspaced = matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..);
    c == '_' || c.is_alphanumeric() && !is_unspaced
}
