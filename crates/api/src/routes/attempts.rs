//! An attempt as a reader sees it.

use std::collections::BTreeMap;

use bodies::Exchange;
use domain::{Headers, TargetUrl, Timestamp};
use http::HeaderMap;
use identity::Role;
use serde::Serialize;
use store::{
    attempts::{Attempt, AttemptError},
    queue::Trigger,
};
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[schema(as = Attempt)]
pub(super) struct ShownAttempt {
    /// From 1.
    number: i32,
    trigger: Trigger,
    started_at: Timestamp,
    duration_ms: i32,
    /// Null for a broker.
    method: Option<String>,
    /// Where it went, with `***` for each part that may be a secret. A viewer sees only its origin. Null if nothing was
    /// sent, if it was pulled, if it has been erased, or if release 0.1.0 made it.
    url: Option<String>,
    /// With `***` for signatures and credentials. Null where `url` is, and for a viewer.
    request_headers: Option<BTreeMap<String, String>>,
    /// In hex. Null if the body was the event's own, and so was not changed by a script.
    body_sha256: Option<String>,
    response_status: Option<i32>,
    /// Their first 1,024 bytes, without those for the connection or for browsers. Null where `request_headers` is.
    response_headers: Option<BTreeMap<String, String>>,
    /// Its first 1,024 bytes, as text. Null for a viewer.
    response_body: Option<String>,
    error: Option<AttemptError>,
    /// The error in plain words.
    error_detail: Option<String>,
}

impl ShownAttempt {
    pub(super) fn new(attempt: Attempt, request_headers: Option<HeaderMap>, role: Role) -> Self {
        let (error_detail, is_recorded) = (attempt.explanation(), attempt.exchange.is_some());
        let Exchange { method, url, body_sha256, response_headers, .. } = *attempt.exchange.unwrap_or_default();
        let shown = Self {
            number: attempt.number,
            trigger: attempt.trigger,
            started_at: attempt.started_at,
            duration_ms: attempt.duration_ms,
            method: Some(method).filter(|method| !method.is_empty()),
            url: Some(url).filter(|url| !url.is_empty()),
            request_headers: request_headers
                .map(|all| as_text(all.iter().map(|(name, value)| (name.as_str(), value.as_bytes())))),
            body_sha256: body_sha256.map(|hash| hash.iter().map(|byte| format!("{byte:02x}")).collect()),
            response_status: attempt.response_status,
            response_headers: is_recorded.then(|| as_text(Headers::from(response_headers.to_vec()).iter())),
            response_body: attempt.response_body.map(|body| String::from_utf8_lossy(&body).into_owned()),
            error: attempt.error,
            error_detail,
        };
        if role > Role::Viewer { shown } else { shown.for_viewer() }
    }

    fn for_viewer(self) -> Self {
        let url =
            self.url.and_then(|url| url.parse().ok()).map(|url: TargetUrl| url.origin_only().as_url().to_string());
        Self { url, request_headers: None, body_sha256: None, response_headers: None, response_body: None, ..self }
    }
}

/// The values of a header that came several times are joined by commas, which means the same in HTTP.
fn as_text<'a>(headers: impl Iterator<Item = (&'a str, &'a [u8])>) -> BTreeMap<String, String> {
    let mut joined = BTreeMap::<_, String>::new();
    for (name, value) in headers {
        let value = String::from_utf8_lossy(value);
        joined
            .entry(name.to_owned())
            .and_modify(|earlier| earlier.extend([", ", &value]))
            .or_insert_with(|| value.into_owned());
    }
    joined
}
