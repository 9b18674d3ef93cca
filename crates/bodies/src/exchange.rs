//! What is kept of an attempt's request and answer. There is one for nearly every event, so it is made small: it holds only
//! what the event does not, and is compressed against the words that such records share.

use bytes::Bytes;
use database::Result;
use serde::{Deserialize, Serialize};

use crate::{compression, damaged};

/// The last byte of a stored exchange. Any other marks a reply that was stored by itself, as a compressed body.
const WITH_EXCHANGE: u8 = 2;

/// Stored exchanges refer to these bytes by their position, so they can never change.
const DICTIONARY: &[u8] =
    b"x-ratelimit-remaining:\nx-ratelimit-limit:\nretry-after:\nlocation:https://\nset-cookie:***\n\
    x-amzn-requestid:\nx-amzn-trace-id:Root=1-\nx-cloud-trace-context:\nx-vercel-id:\nx-runtime:0.0\nvia:1.1 \n\
    cf-cache-status:DYNAMIC\ncf-ray:\nserver:cloudflare\nserver:uvicorn\nserver:gunicorn\nserver:nginx/1.\n\
    x-powered-by:Express\netag:W/\"\ncache-control:no-cache, no-store, max-age=0, private, must-revalidate\n\
    content-type:text/html; charset=utf-8\ncontent-type:text/plain; charset=utf-8\nx-request-id:\n\
    content-type:application/json; charset=utf-8\ncontent-length:0\ndate:Mon, Tue, Wed, Thu, Fri, Sat, Sun,  GMT\n\
    authorization:***\nwebhook-id:msg_\nidempotency-key:msg_\n{\"status\":\"ok\"}{\"received\":true}{\"success\":true}\
    \x04POST.com/api/v1/webhooks/https://api.";

/// It holds no secret. It is stored in `postcard`'s format, so its fields can never change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    /// Empty for a broker.
    pub method: String,
    pub url: String,
    /// The request's headers that are not the usual ones for its event, in the form of [`domain::Headers`].
    pub changed_headers: Bytes,
    /// The usual headers that the request did not have.
    pub removed_headers: Vec<String>,
    /// Only if the body was not the event's own.
    pub body_sha256: Option<[u8; 32]>,
    pub response_headers: Bytes,
}

pub(crate) fn encode(exchange: &Exchange, reply: Option<&[u8]>) -> Vec<u8> {
    let plain = postcard::to_stdvec(&(exchange, reply)).expect("an exchange is plain data");
    let mut bytes = lz4_flex::block::compress_prepend_size_with_dict(&plain, DICTIONARY);
    bytes.push(WITH_EXCHANGE);
    bytes
}

/// The bytes must have been authenticated, since they say how much memory to take.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<(Option<Exchange>, Option<Vec<u8>>)> {
    let Some((&WITH_EXCHANGE, compressed)) = bytes.split_last() else {
        return Ok((None, Some(compression::decompress(bytes)?)));
    };
    let plain = lz4_flex::block::decompress_size_prepended_with_dict(compressed, DICTIONARY).ok();
    let decoded = plain.and_then(|plain| postcard::from_bytes(&plain).ok());
    decoded.map(|(exchange, reply)| (Some(exchange), reply)).ok_or_else(|| damaged("an attempt"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usual_exchange_comes_back_the_same_from_under_a_hundred_bytes() {
        let exchange = Exchange {
            method: "POST".into(),
            url: "https://api.example.com/webhooks/stripe".into(),
            response_headers: "content-type:application/json; charset=utf-8\ndate:Tue, 01 Dec 2026 12:00:00 GMT\n"
                .into(),
            ..Exchange::default()
        };
        let bytes = encode(&exchange, Some(br#"{"received":true}"#));
        assert!(bytes.len() < 100, "{}", bytes.len());
        assert_eq!(decode(bytes).unwrap(), (Some(exchange), Some(br#"{"received":true}"#.to_vec())));
        assert_eq!(decode(compression::compress(b"ok")).unwrap(), (None, Some(b"ok".to_vec())));
    }
}
