//! Masks a destination's secrets in what an attempt keeps. That includes the reply, because an error page often quotes the
//! request.

use std::borrow::Cow;

use domain::{Headers, text};
use http::{HeaderName, HeaderValue};
use url::{Position, Url};

/// How much an attempt keeps of a reply's body, and of its headers.
pub const KEPT_BYTES: usize = 1024;
/// A longer header is kept with its name and the start of its value.
const KEPT_BYTES_OF_A_HEADER: usize = 256;
pub const MASK: &str = "***";
/// A shorter value, such as `1` or `prod`, is no secret, and hiding it would only garble the reply.
const SHORTEST_SECRET: usize = 6;
/// A shorter part of a path is left in a reply if it reads like a word, such as `webhooks`, which helps whoever reads a 404.
const SHORTEST_PATH_SECRET: usize = 20;

/// The start of the body, without the credentials or the secret parts of the URL.
pub fn redacted<'a>(mut body: Vec<u8>, url: Option<&'a Url>, credentials: impl Iterator<Item = &'a str>) -> Vec<u8> {
    mask(&mut body, url, credentials);
    body.truncate(KEPT_BYTES);
    body.shrink_to_fit();
    body
}

fn mask<'a>(body: &mut [u8], url: Option<&'a Url>, credentials: impl Iterator<Item = &'a str>) {
    // A reply may quote `Bearer abc` whole, or only its last word.
    let credentials = credentials.flat_map(|value| [Some(value), value.rsplit(' ').next()]).flatten().map(Cow::from);
    for secret in credentials.chain(url.into_iter().flat_map(secrets_in)).filter(|it| it.len() >= SHORTEST_SECRET) {
        let places: Vec<_> = memchr::memmem::find_iter(body, secret.as_bytes()).collect();
        places.into_iter().for_each(|at| body[at..at + secret.len()].fill(b'*'));
    }
}

/// The URL without its query's values, and without the parts of its path that read like tokens.
pub fn redacted_url<'a>(url: &Url, secrets: impl Iterator<Item = &'a str>) -> String {
    let mut shown = url[..Position::BeforePath].to_owned();
    for segment in url.path().split('/').skip(1) {
        shown.extend(["/", if text::may_hold_a_token(segment) { MASK } else { segment }]);
    }
    for (index, pair) in url.query().into_iter().flat_map(|query| query.split('&')).enumerate() {
        let name = pair.split_inclusive('=').next().filter(|name| name.ends_with('='));
        shown.extend([if index == 0 { "?" } else { "&" }, name.unwrap_or_default(), MASK]);
    }
    String::from_utf8_lossy(&redacted(shown.into(), None, secrets)).into_owned()
}

/// Every header, a line each, without secrets and without the values of those that carry credentials.
pub fn redacted_headers<'a, 'h>(
    headers: impl Iterator<Item = (&'h HeaderName, &'h HeaderValue)>,
    url: Option<&'a Url>,
    secrets: impl Iterator<Item = &'a str>,
) -> Vec<u8> {
    let masked = headers.map(|(name, value)| {
        let is_secret = value.is_sensitive() || carries_credentials(name.as_str());
        (name.as_str(), if is_secret { MASK.as_bytes() } else { value.as_bytes() })
    });
    let mut lines = Headers::from_iter(masked).as_bytes().to_vec();
    if lines.is_empty() {
        return lines;
    }
    mask(&mut lines, url, secrets);
    let shortened = lines.split_inclusive(|&byte| byte == b'\n').flat_map(|line| {
        match line.split_at_checked(KEPT_BYTES_OF_A_HEADER) {
            Some((start, [_, _, ..])) => [start, b"[...]\n"],
            _ => [line, b""],
        }
    });
    shortened.collect::<Vec<_>>().concat()
}

fn carries_credentials(name: &str) -> bool {
    const WORDS: [&str; 9] =
        ["authorization", "auth", "cookie", "token", "secret", "signature", "password", "key", "apikey"];
    name != "idempotency-key" && name.split(['-', '_']).any(|word| WORDS.contains(&word))
}

fn secrets_in(url: &Url) -> impl Iterator<Item = Cow<'_, str>> {
    let segments = url.path().split('/').filter(|it| it.len() >= SHORTEST_PATH_SECRET || text::may_hold_a_token(it));
    let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
    let as_sent = pairs.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
    segments.chain(as_sent).map(Cow::from).chain(url.query_pairs().map(|(_, decoded)| decoded))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_keeps_its_words_and_loses_its_tokens() {
        for (url, shown) in [
            (
                "https://example.com:8443/v1/webhooks/stripe-payments",
                "https://example.com:8443/v1/webhooks/stripe-payments",
            ),
            ("https://hooks.slack.com/services/T0/B0/xYzabcDEF123", "https://hooks.slack.com/services/T0/B0/***"),
            ("https://example.com/?key=1&bare", "https://example.com/?key=***&***"),
            ("https://example.com/rooms/lowercase", "https://example.com/rooms/*********"),
            ("redis://example.com", "redis://example.com"),
        ] {
            assert_eq!(redacted_url(&url.parse().unwrap(), ["lowercase"].into_iter()), shown);
        }
    }
}
