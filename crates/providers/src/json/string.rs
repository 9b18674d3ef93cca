use std::borrow::Cow;

/// Undoes the escapes in a string's contents. `None` if one of them is not JSON's.
pub(super) fn unescape(mut escaped: &[u8]) -> Option<Cow<'_, [u8]>> {
    if !escaped.contains(&b'\\') {
        return Some(escaped.into());
    }
    let mut text = Vec::with_capacity(escaped.len());
    while let Some(backslash) = memchr::memchr(b'\\', escaped) {
        text.extend_from_slice(&escaped[..backslash]);
        let (code_point, rest) = read_escape(&escaped[backslash..])?;
        push_code_point(&mut text, code_point);
        escaped = rest;
    }
    text.extend_from_slice(escaped);
    Some(text.into())
}

fn read_escape(escape: &[u8]) -> Option<(u32, &[u8])> {
    let byte = match *escape.get(1)? {
        b'u' => return read_unicode(escape),
        b'b' => 0x08,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        itself @ (b'"' | b'\\' | b'/') => itself,
        _ => return None,
    };
    Some((byte.into(), &escape[2..]))
}

fn read_unicode(escape: &[u8]) -> Option<(u32, &[u8])> {
    let (first, after_first) = read_code_unit(escape)?;
    Some(match (first, read_code_unit(after_first)) {
        (0xd800..0xdc00, Some((second @ 0xdc00..0xe000, after_pair))) => {
            (0x10000 + ((first - 0xd800) << 10) + (second - 0xdc00), after_pair)
        }
        _ => (first, after_first),
    })
}

fn read_code_unit(escape: &[u8]) -> Option<(u32, &[u8])> {
    let (digits, rest) = escape.strip_prefix(b"\\u")?.split_at_checked(4)?;
    let unit = digits.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))?;
    Some((unit, rest))
}

/// Half a surrogate pair gets the three bytes that UTF-8 would give it if it were allowed. A replacement character
/// would make two different ids equal, and one of their events would be dropped as a duplicate.
fn push_code_point(text: &mut Vec<u8>, code_point: u32) {
    match char::from_u32(code_point) {
        Some(character) => text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        None => text.extend([0xed, 0x80 | (code_point >> 6 & 0x3f) as u8, 0x80 | (code_point & 0x3f) as u8]),
    }
}
