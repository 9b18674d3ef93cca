//! What an HMAC covers, written as text with placeholders: `v0:{timestamp}:{body}`.

pub(super) const BODY: &str = "{body}";
pub(super) const ID: &str = "{id}";
pub(super) const METHOD: &str = "{method}";
pub(super) const TIMESTAMP: &str = "{timestamp}";
pub(super) const URL: &str = "{url}";

/// Cuts a template into its placeholders and the text between them.
pub(super) fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = if rest.starts_with('{') { rest.find('}').map(|brace| brace + 1) } else { rest.find('{') };
        let piece;
        (piece, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}
