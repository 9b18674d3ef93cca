//! What an attempt keeps of its request, and how that is shown again.
//!
//! Nearly all of a request's headers follow from its event and from the attempt's own row, so only the differences are
//! stored. A change to [`unsigned_message`] or [`stamp`] therefore changes what old attempts seem to have sent.

use aws_lc_rs::digest::{SHA256, digest};
use bodies::{Exchange, Payload};
use domain::{EventId, Headers};
use http::{HeaderMap, HeaderName, HeaderValue, header};
use store::attempts::Attempt;
use tenant_config::destinations::{sending::SendingConfig, target::Target};
use transports::{MASK, Message, redacted_headers, redacted_url};

use crate::headers::{STAMPED, stamp, unsigned_message};

/// The request's half of an exchange. `usual` are the headers of its [`unsigned_message`], unless nothing can have changed them.
pub(crate) fn of_request(
    config: &SendingConfig,
    payload: &Payload,
    message: &Message,
    usual: Option<HeaderMap>,
) -> Exchange {
    let sent = &message.headers;
    let secrets = || config.transform.iter().flat_map(|transform| transform.env.values());
    let http = if let Target::Http(target) = &config.target { Some(target) } else { None };

    // The transport adds these, and their values are secrets.
    let custom = config.headers.iter().filter_map(|(name, _)| HeaderName::try_from(name).ok());
    let added: Vec<_> = custom.chain(http.and_then(|it| it.login.as_ref()).map(|_| header::AUTHORIZATION)).collect();
    let mask = HeaderValue::from_static(MASK);
    let is_changed = |name: &HeaderName| {
        usual.as_ref().is_some_and(|usual| sent.get_all(name) != usual.get_all(name))
            && !STAMPED.contains(&name.as_str())
            && !added.contains(name)
    };
    let changed = added.iter().map(|name| (name, &mask)).chain(sent.iter().filter(|(name, _)| is_changed(name)));

    let url = message.url.as_ref().or(config.url.as_ref().map(|url| url.as_url()));
    let is_reshaped = config.transform.is_some() && message.body != payload.body;
    Exchange {
        method: http.map(|_| message.method.to_string()).unwrap_or_default(),
        url: url.map(|url| redacted_url(url, secrets())).unwrap_or_default(),
        changed_headers: redacted_headers(changed, None, secrets()).into(),
        removed_headers: usual
            .iter()
            .flat_map(HeaderMap::keys)
            .filter(|name| !sent.contains_key(*name))
            .map(HeaderName::to_string)
            .collect(),
        body_sha256: is_reshaped.then(|| digest(&SHA256, &message.body).as_ref().try_into().unwrap_or_default()),
        ..Exchange::default()
    }
}

/// The headers that an attempt sent, with secrets masked. The payload needs no body.
pub fn request_headers(event: EventId, payload: &Payload, attempt: &Attempt) -> Option<HeaderMap> {
    let (exchange, mut message) = (attempt.exchange.as_ref()?, unsigned_message(event, payload));
    stamp(&mut message, attempt.started_at, MASK, attempt.number, attempt.trigger);
    let (mut headers, changed) = (message.headers, Headers::from(exchange.changed_headers.to_vec()));
    for name in exchange.removed_headers.iter().map(String::as_str).chain(changed.iter().map(|(name, _)| name)) {
        headers.remove(name);
    }
    for (name, value) in changed.iter() {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::from_bytes(value)) {
            headers.append(name, value);
        }
    }
    Some(headers)
}
