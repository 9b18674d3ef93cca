//! Takes one message to its receiver, with the credentials that it asks for, and describes what happened.

use std::time::Instant;

use domain::{Clock, DestinationId, Span};
use http::{HeaderName, StatusCode, header};
use outbound::{Answer, Failure};
use store::attempts::{Attempt, AttemptError};
use tenant_config::destinations::{Auth, targets::Target};

use crate::{
    login::Logins,
    message::{Envelope, Message},
    retry,
};

/// How much of an answer's body an attempt keeps.
const KEPT_BYTES: usize = 1024;
/// Enough to see the whole of a credential that begins in the part that is kept.
const READ_BYTES: usize = 16 << 10;
/// A shorter value, such as `1` or `prod`, is no secret, and hiding it would only garble the answer.
const SHORTEST_SECRET: usize = 6;

pub(crate) struct Courier<'a> {
    pub(crate) client: &'a outbound::Client,
    pub(crate) logins: &'a Logins,
    pub(crate) clock: &'a Clock,
    pub(crate) id: DestinationId,
    pub(crate) target: &'a Target,
}

impl Courier<'_> {
    /// Also gives the wait that the receiver asked for.
    pub(crate) async fn send(
        &self,
        message: Message<'_>,
        envelope: &Envelope,
        timeout: Span,
    ) -> (Attempt, Option<Span>) {
        let started = Instant::now();
        let result = self.post(message, timeout).await;
        let (mut attempt, mut asked_wait) = (envelope.attempt_taking(started.elapsed()), None);
        match result {
            Ok(Answer { status, retry_after, body }) => {
                attempt.response_status = Some(status.as_u16().into());
                attempt.response_body = Some(body);
                attempt.error = status.is_redirection().then_some(AttemptError::Redirect);
                asked_wait = retry_after.and_then(|header| retry::asked_wait(header.as_bytes(), self.clock.now()));
            }
            Err(error) => attempt.error = Some(error),
        }
        (attempt, asked_wait)
    }

    async fn post(&self, mut message: Message<'_>, timeout: Span) -> Result<Answer, AttemptError> {
        let mut authorization = None;
        if let Some(auth) = &self.target.auth {
            let value = self.logins.authorization(self.client, self.id, auth, || self.clock.now()).await;
            message.set(
                header::AUTHORIZATION,
                authorization.insert(value.map_err(|_| AttemptError::TokenRequestFailed)?).as_bytes(),
            );
        }
        for (name, value) in self.target.headers.iter() {
            HeaderName::try_from(name).into_iter().for_each(|name| message.set(name, value.expose().as_bytes()));
        }
        let url = message.url.as_deref().ok_or(AttemptError::ConnectionFailed)?;
        let answer = self.client.post(url, message.headers, message.body, timeout.as_duration(), READ_BYTES).await;
        let mut answer = answer.map_err(error_of)?;
        if let Some(refused) = authorization.as_ref().filter(|_| answer.status == StatusCode::UNAUTHORIZED) {
            self.logins.forget(self.id, refused).await;
        }
        self.hide_secrets(&mut answer.body, authorization.as_deref());
        answer.body.truncate(KEPT_BYTES);
        answer.body.shrink_to_fit();
        Ok(answer)
    }

    /// An error page often quotes the request.
    fn hide_secrets(&self, body: &mut [u8], authorization: Option<&str>) {
        let password =
            if let Some(Auth::Basic { password, .. }) = &self.target.auth { password.as_ref() } else { None };
        let values = self.target.headers.iter().map(|(_, value)| value).chain(password).map(|value| value.expose());
        let url = self.target.url.as_ref().map(|url| url.as_url());
        let as_sent = url.and_then(|url| url.query()).into_iter().flat_map(|query| query.split('&'));
        let as_sent = as_sent.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        let decoded: Vec<_> = url.into_iter().flat_map(|url| url.query_pairs()).map(|(_, value)| value).collect();
        let secrets = values.chain(authorization).flat_map(|value| [Some(value), value.rsplit(' ').next()]).flatten();
        let secrets = secrets.chain(as_sent).chain(decoded.iter().map(AsRef::as_ref));
        for secret in secrets.filter(|secret| secret.len() >= SHORTEST_SECRET) {
            let places: Vec<_> = memchr::memmem::find_iter(body, secret).collect();
            places.into_iter().for_each(|at| body[at..at + secret.len()].fill(b'*'));
        }
    }
}

fn error_of(failure: Failure) -> AttemptError {
    match failure {
        Failure::BlockedAddress => AttemptError::BlockedAddress,
        Failure::LookupFailed => AttemptError::LookupFailed,
        Failure::ConnectionRefused => AttemptError::ConnectionRefused,
        Failure::ConnectionFailed => AttemptError::ConnectionFailed,
        Failure::BadCertificate => AttemptError::BadCertificate,
        Failure::TlsFailed => AttemptError::TlsFailed,
        Failure::TimedOut => AttemptError::TimedOut,
        Failure::ConnectionLost => AttemptError::ConnectionLost,
    }
}
