//! Posts a message to a URL, with the credentials that the app asks for.

use std::sync::Arc;

use domain::Span;
use futures_util::{TryFutureExt, future::BoxFuture};
use http::{HeaderName, HeaderValue, StatusCode, header};
use store::attempts::AttemptError;
use tenant_config::destinations::target::{HttpLogin, HttpTarget};

use crate::{
    Ids, Message, Pushback, Sent, Transport, Verdict,
    context::Context,
    tokens::{Grant, Tokens},
};

/// nginx and Apache refuse a header line of more than 8 kB.
const LONGEST_HEADER: usize = 8000;
/// Node.js refuses more than 16 kB of headers, and the destination's custom headers need room too.
const MOST_HEADER_BYTES: usize = 12_000;
const MOST_OMITTED_NAME_BYTES: usize = 500;

pub(crate) struct Http {
    pub(crate) context: Context,
    pub(crate) tokens: Arc<Tokens>,
    pub(crate) target: HttpTarget,
}

impl Transport for Http {
    fn trim(&self, message: &mut Message) -> bool {
        omit_oversized_headers(message)
    }

    fn send(&self, message: Message, _: Ids, timeout: Span) -> BoxFuture<'_, Sent> {
        Box::pin(self.request(message, timeout).unwrap_or_else(|failed| failed))
    }
}

impl Http {
    async fn request(&self, mut message: Message, timeout: Span) -> Result<Sent, Sent> {
        let Self { context, tokens, target } = self;
        let (authorization, password) = match &target.login {
            Some(HttpLogin::Fixed { header, password }) => (Some(header.clone()), password.as_deref()),
            Some(HttpLogin::OAuth2(client)) => {
                (Some(tokens.authorization(context, Grant::Client(client.clone())).await?), None)
            }
            None => (None, None),
        };
        authorization.iter().for_each(|value| message.set(header::AUTHORIZATION, value.as_bytes()));
        context.add_custom_headers(&mut message);
        let url = message.url.as_ref().unwrap_or(&target.url);
        let answer = context.request(message.method, url, message.headers, message.body, timeout).await?;
        if let Some(refused) = authorization.as_ref().filter(|_| answer.status == StatusCode::UNAUTHORIZED) {
            tokens.forget(context.id, refused).await;
        }
        let verdict = match answer.status {
            status if status.is_success() => Verdict::Taken,
            status if target.give_up_on.contains(status.as_u16()) => Verdict::Refused,
            StatusCode::GONE => Verdict::Gone,
            _ => Verdict::TryAgain(Pushback::default()),
        };
        let sent = Sent { error: answer.status.is_redirection().then_some(AttemptError::Redirect), ..verdict.into() };
        let credentials = [password, authorization.as_deref()].map(Option::unwrap_or_default);
        Ok(context.answered(sent, answer, Some(&target.url), &credentials))
    }
}

/// Leaves out headers, largest first, until the app's server would accept them. Otherwise every attempt would fail. The
/// stored event keeps them.
fn omit_oversized_headers(message: &mut Message) -> bool {
    let size = |(name, value): &(&HeaderName, &HeaderValue)| name.as_str().len() + value.len();
    let mut omitted = Vec::new();
    while let total @ LONGEST_HEADER.. = message.headers.iter().map(|header| size(&header)).sum()
        && let Some(largest) = message.headers.iter().max_by_key(size)
        && (size(&largest) > LONGEST_HEADER || total > MOST_HEADER_BYTES)
    {
        let name = largest.0.clone();
        message.headers.remove(&name);
        omitted.push(name.as_str().to_owned());
    }
    if !omitted.is_empty() {
        let mut names = omitted.join(", ");
        names.truncate(MOST_OMITTED_NAME_BYTES);
        message.set(HeaderName::from_static("hookstead-omitted-headers"), names.as_bytes());
    }
    !omitted.is_empty()
}
