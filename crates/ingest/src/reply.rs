use std::time::Duration;

use actix_web::{
    HttpResponse, HttpResponseBuilder,
    http::{StatusCode, header},
};
use admission::{Receipt, RejectionReason};
use domain::{EventId, PlanName, Problem, Rate};
use providers::{Reply, Request};
use serde::Serialize;
use tenant_config::endpoints::{FixedReply, routes::Route};

/// The path is relayed in a header, and servers allow all headers together as little as 8 kB.
pub(crate) const MAX_PATH_BYTES: usize = 2048;
const STATUS_HEADER: &str = "hookstead-status";
const UNAVAILABLE_FOR: Duration = Duration::from_secs(5);

/// What became of a verified request.
#[derive(Serialize)]
pub(crate) struct IngestStatus {
    status: &'static str,
    event_id: Option<EventId>,
    /// For a request that was split: the event that each of its wanted items is, or is a duplicate of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    event_ids: Vec<EventId>,
}

impl IngestStatus {
    pub(crate) const IGNORED: Self = Self { status: "ignored", event_id: None, event_ids: Vec::new() };
    /// It names no event, since only the database can tell whether the request is a duplicate.
    pub(crate) const SPOOLED: Self = Self { status: "spooled", event_id: None, event_ids: Vec::new() };

    pub(crate) fn of_event(receipt: Receipt) -> Self {
        Self { status: receipt.status(), event_id: Some(receipt.event_id), event_ids: Vec::new() }
    }

    /// A batch counts as accepted if any of its items is new.
    pub(crate) fn of_items(receipts: &[Receipt]) -> Self {
        let first = receipts.iter().find(|receipt| receipt.is_new).or(receipts.first());
        let event_ids = receipts.iter().map(|receipt| receipt.event_id).collect();
        Self { event_ids, ..first.copied().map_or(Self::IGNORED, Self::of_event) }
    }
}

pub(crate) enum Success {
    /// Holds the reply that the provider needs in place of ours, if there is one.
    Event(IngestStatus, Option<Reply>),
    /// Holds the reply that the endpoint's owner has set.
    Fixed(IngestStatus, FixedReply),
    Handshake(Reply),
}

#[derive(Debug)]
pub(crate) enum Denial {
    UnknownToken,
    /// Holds the value for `WWW-Authenticate`.
    Challenged(&'static str),
    Rejected {
        reason: RejectionReason,
        challenge: Option<&'static str>,
        has_body: bool,
    },
    PathTooLong,
    TooLarge {
        most: u64,
        plan: PlanName,
    },
    BodyTooSlow,
    BodyBroken,
    RateLimited {
        rate: Rate,
        plan: PlanName,
        wait: Duration,
    },
    Unavailable,
}

impl From<database::Error> for Denial {
    fn from(error: database::Error) -> Self {
        tracing::error!(%error, "could not take a request");
        Self::Unavailable
    }
}

impl Success {
    pub(crate) fn of_event(status: IngestStatus, route: &Route, request: &Request) -> Self {
        match &route.reply {
            Some(reply) => Self::Fixed(status, reply.clone()),
            None => Self::Event(status, route.verifier.success_reply(request)),
        }
    }

    pub(crate) fn word(&self) -> &'static str {
        match self {
            Self::Event(receipt, _) | Self::Fixed(receipt, _) => receipt.status,
            Self::Handshake(_) => "handshake",
        }
    }

    pub(crate) fn into_response(self) -> HttpResponse {
        let status = self.word();
        match self {
            Self::Event(receipt, None) => start(200, status).json(receipt),
            Self::Fixed(_, reply) => {
                start_inert(reply.status(), status).content_type(reply.content_type()).body(reply.body().to_owned())
            }
            Self::Event(_, Some(reply)) | Self::Handshake(reply) => {
                let mut response = start_inert(reply.status, status);
                let content_type = reply.content_type.map(|name| ("content-type", name.to_owned()));
                for header in reply.headers.into_iter().chain(content_type) {
                    response.insert_header(header);
                }
                response.body(reply.body)
            }
        }
    }
}

impl Denial {
    pub(crate) fn word(&self) -> &'static str {
        match self {
            Self::UnknownToken => "not_found",
            Self::Challenged(_) => "challenged",
            Self::Rejected { .. } => "rejected",
            Self::PathTooLong => "path_too_long",
            Self::TooLarge { .. } => "too_large",
            Self::BodyTooSlow => "too_slow",
            Self::BodyBroken => "broken_body",
            Self::RateLimited { .. } => "rate_limited",
            Self::Unavailable => "unavailable",
        }
    }

    pub(crate) fn into_response(self) -> HttpResponse {
        let problem = self.problem();
        let mut response = start(problem.status, self.word());
        if let Self::Challenged(challenge) | Self::Rejected { challenge: Some(challenge), .. } = self {
            response.insert_header((header::WWW_AUTHENTICATE, challenge));
        }
        let wait = match self {
            Self::RateLimited { wait, .. } => Some(wait),
            _ => (problem.status == 503).then_some(UNAVAILABLE_FOR),
        };
        if let Some(wait) = wait {
            response.insert_header((header::RETRY_AFTER, wait.as_secs_f64().ceil().max(1.0) as u64));
        }
        if matches!(self, Self::Rejected { has_body: false, .. }) {
            return response.finish();
        }
        response.content_type(Problem::CONTENT_TYPE).json(&problem)
    }

    fn problem(&self) -> Problem {
        match self {
            Self::UnknownToken => Problem::new(404, self.word(), "No endpoint has this URL. Copy it again."),
            Self::Challenged(_) => Problem::new(401, "missing_signature", "Send the endpoint's Basic credentials."),
            Self::PathTooLong => {
                Problem::new(414, self.word(), format!("The path after the token may have {MAX_PATH_BYTES} bytes."))
            }
            Self::Rejected { reason, .. } => Problem::new(reason.status(), reason.code(), reason.to_string()),
            Self::TooLarge { most, plan } => {
                Problem::new(413, self.word(), format!("The plan \"{plan}\" has a max_body_bytes of {most}."))
            }
            Self::BodyTooSlow => Problem::new(408, self.word(), "The body did not arrive in time. Send it again."),
            Self::BodyBroken => Problem::new(400, self.word(), "The body was cut off or badly framed. Send it again."),
            Self::RateLimited { rate, plan, .. } => {
                Problem::new(429, self.word(), format!("The plan \"{plan}\" has an `ingest_rate` of {rate}."))
            }
            Self::Unavailable => Problem::new(503, self.word(), "The event cannot be stored now. Send it again."),
        }
    }
}

fn start(status: u16, word: &str) -> HttpResponseBuilder {
    let mut response = HttpResponse::build(StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR));
    response.insert_header((STATUS_HEADER, word));
    response
}

/// Starts a reply that holds a sender's or a customer's text. This origin also serves the console, so the headers
/// forbid a browser to run it.
fn start_inert(status: u16, word: &str) -> HttpResponseBuilder {
    let mut response = start(status, word);
    response.insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"));
    response.insert_header((header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'"));
    response
}
