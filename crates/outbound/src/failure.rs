use std::{error::Error, io, iter};

/// Why a request got no answer. It holds no text, because the client's own errors quote the URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("blocked address")]
    BlockedAddress,
    #[error("lookup failed")]
    LookupFailed,
    #[error("connection refused")]
    ConnectionRefused,
    #[error("connection failed")]
    ConnectionFailed,
    #[error("bad certificate")]
    BadCertificate,
    #[error("TLS failed")]
    TlsFailed,
    #[error("timed out")]
    TimedOut,
    #[error("connection lost")]
    ConnectionLost,
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let fallback = if error.is_connect() { Self::ConnectionFailed } else { Self::ConnectionLost };
        iter::successors(Some(&error as &dyn Error), |error| cause_of(*error)).find_map(recognise).unwrap_or(fallback)
    }
}

/// `source` on an `io::Error` skips the error that it wraps.
fn cause_of<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        Some(error) => error.get_ref().map(|inner| inner as &dyn Error),
        None => error.source(),
    }
}

fn recognise(error: &(dyn Error + 'static)) -> Option<Failure> {
    if let Some(error) = error.downcast_ref::<rustls::Error>() {
        let is_certificate = matches!(error, rustls::Error::InvalidCertificate(_));
        return Some(if is_certificate { Failure::BadCertificate } else { Failure::TlsFailed });
    }
    match error.downcast_ref::<io::Error>().map(io::Error::kind) {
        Some(io::ErrorKind::ConnectionRefused) => Some(Failure::ConnectionRefused),
        Some(io::ErrorKind::TimedOut) => Some(Failure::TimedOut),
        _ => error.downcast_ref().copied(),
    }
}
