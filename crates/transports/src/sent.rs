use domain::{Clock, Span};
use outbound::{Answer, Failure};
use store::attempts::AttemptError;

/// What came of one try. Only the verdict decides anything; the rest is shown in the attempt.
#[derive(Debug, Clone)]
pub struct Sent {
    pub verdict: Verdict,
    pub status: Option<i32>,
    /// The start of the reply, without the destination's secrets.
    pub reply: Option<Vec<u8>>,
    /// The answer's headers in the form of [`domain::Headers`], without secrets.
    pub headers: Vec<u8>,
    pub error: Option<AttemptError>,
    /// Viewers read it, so it holds none of the receiver's own words.
    pub error_detail: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// The receiver has said that it has the message.
    Taken,
    TryAgain(Pushback),
    /// The receiver will never take this message, though it may take others.
    Refused,
    /// The receiver has said that it will take nothing more.
    Gone,
}

/// What a receiver said about when to come back.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Pushback {
    pub asked_wait: Option<Span>,
    pub overload: Option<Overload>,
}

/// An answer that may mean that the receiver gets more than it can take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Overload {
    TooManyRequests,
    /// A proxy in front of the receiver got no answer from it.
    Gateway,
    Unavailable,
}

impl Pushback {
    pub(crate) fn in_answer(answer: &Answer, clock: &Clock) -> Self {
        let overload = match answer.status.as_u16() {
            429 => Some(Overload::TooManyRequests),
            502 | 504 => Some(Overload::Gateway),
            503 => Some(Overload::Unavailable),
            _ => None,
        };
        Self { asked_wait: answer.asked_wait(clock.now()), overload }
    }
}

impl From<Verdict> for Sent {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, status: None, reply: None, headers: Vec::new(), error: None, error_detail: None }
    }
}

impl Sent {
    pub(crate) fn failed(error: AttemptError) -> Self {
        Self { error: Some(error), ..Verdict::TryAgain(Pushback::default()).into() }
    }

    pub(crate) fn because(self, detail: impl Into<String>) -> Self {
        Self { error_detail: Some(detail.into()), ..self }
    }

    pub(crate) fn with_reply(self, reply: Vec<u8>) -> Self {
        Self { reply: Some(reply), ..self }
    }

    pub(crate) fn too_large() -> Self {
        Self { verdict: Verdict::Refused, ..Self::failed(AttemptError::MessageTooLarge) }
    }

    pub(crate) fn overloaded(overload: Overload) -> Self {
        let verdict = Verdict::TryAgain(Pushback { asked_wait: None, overload: Some(overload) });
        Self { verdict, ..Self::failed(AttemptError::BrokerError) }
    }

    /// Whatever answered at the URL did not acknowledge the message as this service does.
    pub(crate) fn not_from(service: &str) -> Self {
        Self::failed(AttemptError::BrokerError)
            .because(format!("The answer is not one that {service} gives. Check the URL."))
    }
}

impl From<Failure> for Sent {
    fn from(failure: Failure) -> Self {
        let sent = Self::failed(match failure {
            Failure::BlockedAddress => AttemptError::BlockedAddress,
            Failure::LookupFailed => AttemptError::LookupFailed,
            Failure::ConnectionRefused => AttemptError::ConnectionRefused,
            Failure::ConnectionFailed => AttemptError::ConnectionFailed,
            Failure::BadCertificate => AttemptError::BadCertificate,
            Failure::TlsFailed => AttemptError::TlsFailed,
            Failure::Tls(fault) if fault.concerns_certificate() => AttemptError::BadCertificate,
            Failure::Tls(_) => AttemptError::TlsFailed,
            Failure::TimedOut => AttemptError::TimedOut,
            Failure::ConnectionLost => AttemptError::ConnectionLost,
        });
        if matches!(failure, Failure::Tls(_)) { sent.because(format!("The request failed: {failure}.")) } else { sent }
    }
}
