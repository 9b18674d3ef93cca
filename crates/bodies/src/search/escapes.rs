//! Undoes the escapes of URLs, forms, JSON, XML and mail. Each function gives `None` where there is nothing to undo.

use std::borrow::Cow;

use percent_encoding::percent_decode;

pub(super) fn without_form_encoding(bytes: &[u8], plus_is_space: bool) -> Option<Vec<u8>> {
    memchr::memchr2(b'%', if plus_is_space { b'+' } else { b'%' }, bytes)?;
    let spaced: Vec<_> = bytes.iter().map(|&byte| if byte == b'+' && plus_is_space { b' ' } else { byte }).collect();
    Some(Cow::from(percent_decode(&spaced)).into_owned())
}

/// Whether this is a form or a query, which has fields and no raw spaces or quotes.
pub(super) fn is_form(bytes: &[u8]) -> bool {
    memchr::memchr(b'=', bytes).is_some() && memchr::memchr2(b' ', b'"', bytes).is_none()
}

pub(super) fn without_entities(bytes: &[u8]) -> Option<Vec<u8>> {
    memchr::memchr(b'&', bytes)?;
    match html_escape::decode_html_entities(&as_text(bytes)) {
        Cow::Borrowed(_) => None,
        Cow::Owned(plain) => Some(plain.into()),
    }
}

/// Decodes only if the text names this encoding, since `id=2012` in a form would otherwise be read as `id 12`.
pub(super) fn without_quoted_printable(bytes: &[u8]) -> Option<Vec<u8>> {
    memchr::memchr(b'=', bytes)?;
    memchr::memmem::find(&bytes.to_ascii_lowercase(), b"quoted-printable")?;
    quoted_printable::decode(bytes, quoted_printable::ParseMode::Robust).ok()
}

/// What is not UTF-8 is read as ISO 8859-1, in which older senders such as PayPal's IPN write their forms.
pub(super) fn as_text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::from).unwrap_or_else(|_| {
        bytes
            .utf8_chunks()
            .flat_map(|it| it.valid().chars().chain(it.invalid().iter().copied().map(char::from)))
            .collect()
    })
}

pub(super) fn without_json_escapes(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut plain = Vec::new();
    while let Some(at) = memchr::memchr(b'\\', rest) {
        plain.extend_from_slice(&rest[..at]);
        let (character, length) = escape(&rest[at..]).unwrap_or(('\\', 1));
        plain.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        rest = &rest[at + length..];
    }
    (!plain.is_empty()).then(|| [&plain, rest].concat())
}

/// The character that an escape stands for, and the escape's length.
fn escape(text: &[u8]) -> Option<(char, usize)> {
    let unit =
        |at: usize| u16::from_str_radix(str::from_utf8(text.get(at..at + 6)?.strip_prefix(b"\\u")?).ok()?, 16).ok();
    match text.get(1)? {
        b'u' => char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?.ok().map(|c| (c, 6 * c.len_utf16())),
        b'n' => Some(('\n', 2)),
        b't' => Some(('\t', 2)),
        b'r' => Some(('\r', 2)),
        &byte @ (b'"' | b'\\' | b'/') => Some((byte.into(), 2)),
        _ => None,
    }
}
