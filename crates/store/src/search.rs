//! Finds text in a body as a person would read it: in any case, and under gzip, form encoding and JSON's escapes.

use std::{
    borrow::Cow,
    fmt,
    io::Read,
    str::FromStr,
    time::{Duration, Instant},
};

use bytes::Bytes;
use domain::{Headers, Invalid, as_text, text};
use flate2::read::MultiGzDecoder;
use icu_normalizer::ComposingNormalizerBorrowed;
use percent_encoding::percent_decode;

const TIME_FOR_A_STRETCH: Duration = Duration::from_millis(250);
const MOST_BYTES: usize = 500;
const LARGEST_UNZIPPED: u64 = 32 << 20;
/// JSON in a form field, or JSON in a JSON string, is two deep. Each layer triples the work.
const MOST_LAYERS: usize = 2;

/// It may be someone's email address, so `Debug` hides it.
#[derive(Clone, PartialEq, Eq)]
pub struct SearchText(String);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finding {
    Found,
    Absent,
    /// Not found, but the body could not be decoded whole.
    Undecodable,
}

impl SearchText {
    /// Looks in one body after another, and stops early once that has taken long: a small body can unzip to a
    /// large one. It runs off the runtime, so that it holds up no request.
    pub(crate) async fn look_in_each(self, bodies: Vec<(Headers, Bytes)>) -> sqlx::Result<Vec<Finding>> {
        let search = move || {
            let started = Instant::now();
            let in_time = bodies
                .iter()
                .enumerate()
                .take_while(|(index, _)| *index == 0 || started.elapsed() < TIME_FOR_A_STRETCH);
            in_time.map(|(_, (headers, body))| self.look_in(headers, body)).collect()
        };
        tokio::task::spawn_blocking(search).await.map_err(|_| sqlx::Error::WorkerCrashed)
    }

    fn look_in(&self, headers: &Headers, body: &[u8]) -> Finding {
        let is_coded =
            headers.iter().any(|(name, value)| name == "content-encoding" && !value.eq_ignore_ascii_case(b"identity"));
        let mut unzipped = Vec::new();
        let is_whole = if body.starts_with(b"\x1f\x8b") {
            let read = MultiGzDecoder::new(body).take(LARGEST_UNZIPPED).read_to_end(&mut unzipped);
            read.is_ok_and(|bytes| (bytes as u64) < LARGEST_UNZIPPED)
        } else {
            !is_coded
        };
        match self.is_under(body, MOST_LAYERS) || self.is_under(&unzipped, MOST_LAYERS) {
            true => Finding::Found,
            false if is_whole => Finding::Absent,
            false => Finding::Undecodable,
        }
    }

    fn is_under(&self, bytes: &[u8], layers: usize) -> bool {
        let is_in = |layer: Option<Vec<u8>>| layer.is_some_and(|layer| self.is_under(&layer, layers - 1));
        self.is_in(bytes) || layers > 0 && (is_in(without_form_encoding(bytes)) || is_in(without_json_escapes(bytes)))
    }

    fn is_in(&self, bytes: &[u8]) -> bool {
        let is_plain = bytes.is_ascii() || self.0.bytes().all(|byte| byte.is_ascii_graphic());
        let lower = if is_plain { bytes.to_ascii_lowercase() } else { fold(&String::from_utf8_lossy(bytes)).into() };
        memchr::memmem::find(&lower, self.0.as_bytes()).is_some()
    }
}

/// Makes text that reads the same the same bytes.
fn fold(text: &str) -> String {
    let lower = text.to_lowercase().replace(['\u{a0}', '\u{2007}', '\u{202f}'], " ");
    ComposingNormalizerBorrowed::new_nfc().normalize(&lower).into_owned()
}

fn without_form_encoding(bytes: &[u8]) -> Option<Vec<u8>> {
    memchr::memchr2(b'%', b'+', bytes)?;
    let spaced: Vec<_> = bytes.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect();
    Some(Cow::from(percent_decode(&spaced)).into_owned())
}

fn without_json_escapes(mut rest: &[u8]) -> Option<Vec<u8>> {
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

impl FromStr for SearchText {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let typed = Some(text::trim(typed)).filter(|typed| (1..=MOST_BYTES).contains(&typed.len()));
        typed.map(|typed| Self(fold(typed))).ok_or_else(|| Invalid(format!("must have 1 to {MOST_BYTES} bytes")))
    }
}

impl fmt::Display for SearchText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for SearchText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SearchText(..)")
    }
}

as_text!(
    SearchText,
    "Text to find in bodies, in any case, after undoing gzip, form encoding and JSON escapes.",
    "order 1234"
);

#[cfg(test)]
mod tests {
    use flate2::{Compression, read::GzEncoder};

    use super::*;

    #[tokio::test]
    async fn bodies_that_unzip_to_much_cut_a_stretch_short() {
        let mut zipped = Vec::new();
        GzEncoder::new(&[b'%'; 1 << 20][..], Compression::fast()).read_to_end(&mut zipped).unwrap();
        let bodies = vec![(Headers::default(), Bytes::from(zipped)); 100_000];
        let findings = "needle".parse::<SearchText>().unwrap().look_in_each(bodies).await.unwrap();
        assert!((1..100_000).contains(&findings.len()));
    }

    #[test]
    fn spaces_and_accents_match_however_either_side_typed_them() {
        let spellings = ["Café 12", "cafe\u{301}\u{a0}12", "CAFÉ\u{202f}12"];
        for (text, body) in spellings.iter().flat_map(|text| spellings.map(|body| (text, body))) {
            let text: SearchText = text.parse().unwrap();
            assert_eq!(text.look_in(&Headers::default(), body.as_bytes()), Finding::Found, "{body}");
        }
        let text: SearchText = "order\u{a0}12".parse().unwrap();
        assert_eq!(text.look_in(&Headers::default(), b"Order 12"), Finding::Found);
    }

    #[test]
    fn text_is_found_however_it_is_encoded() {
        let mut zipped = Vec::new();
        GzEncoder::new(&br#"{"to":"zo\u00eb+1@example.com"}"#[..], Compression::fast())
            .read_to_end(&mut zipped)
            .unwrap();
        let (text, brotli): (SearchText, Headers) =
            (" Zoë+1@Example.com".parse().unwrap(), b"content-encoding:br\n".to_vec().into());
        for (body, expected) in [
            ("ZOË+1@EXAMPLE.COM".as_bytes(), Finding::Found),
            (b"to=zo%C3%AB%2B1%40example.com", Finding::Found),
            (br#"{"to":"\ud83d\ude00\ud83d zo\u00EB\u002b1@example.com"}"#, Finding::Found),
            (br#"{"inner":"{\"to\":\"zo\\u00eb+1@example.com\"}"}"#, Finding::Found),
            (b"payload=%22zo%5Cu00eb%2B1%40example.com%22", Finding::Found),
            (&zipped, Finding::Found),
            (&zipped[..14], Finding::Undecodable),
            (b"zoe+1@example.com \\u12 %z \\", Finding::Absent),
        ] {
            assert_eq!(text.look_in(&Headers::default(), body), expected, "{}", String::from_utf8_lossy(body));
        }
        assert_eq!(text.look_in(&brotli, b"\x0b\x02"), Finding::Undecodable);
    }
}
