use bytes::Bytes;
use domain::{AccountScope, Clock, DestinationId, Span};
use http::{HeaderMap, HeaderName, Method};
use outbound::Answer;
use tenant_config::destinations::{CustomHeaders, Env};
use url::Url;

use crate::{Message, Pushback, Sent, Verdict, redacted, redacted_headers, redaction::KEPT_BYTES};

/// How much of a reply is read. It is more than is kept, so that a credential which begins in the kept part is seen
/// whole and can be redacted.
const READ_BYTES: usize = 16 << 10;

/// These headers of an answer concern only the connection or a browser, so no attempt keeps them. They are often most of it.
const NOT_KEPT: [&str; 7] = ["connection", "keep-alive", "transfer-encoding", "vary", "alt-svc", "nel", "report-to"];
const NOT_KEPT_IF_PART: [&str; 6] =
    ["-policy", "access-control-", "-transport-security", "-options", "x-xss-", "x-dns-"];

/// What a transport of any kind has of its destination and its node.
pub(crate) struct Context {
    pub(crate) scope: AccountScope,
    pub(crate) id: DestinationId,
    /// Raised when the owner changes the destination or asks for a retry.
    pub(crate) revision: i64,
    pub(crate) client: outbound::Client,
    pub(crate) clock: Clock,
    pub(crate) headers: CustomHeaders,
    /// The script may put these secrets into a request, and the answer may quote them.
    pub(crate) env: Option<Env>,
}

impl Context {
    pub(crate) fn add_custom_headers(&self, message: &mut Message) {
        for (name, value) in self.headers.iter() {
            HeaderName::try_from(name).into_iter().for_each(|name| message.set_own(name, value.expose().as_bytes()));
        }
    }

    pub(crate) async fn request(
        &self,
        method: Method,
        url: &Url,
        headers: HeaderMap,
        body: Bytes,
        timeout: Span,
    ) -> Result<Answer, Sent> {
        Ok(self.client.send(method, url, headers, body, timeout.as_duration(), READ_BYTES).await?)
    }

    /// The start of a reply, without the custom headers' values, the credentials or the secret parts of the URL.
    pub(crate) fn redact(&self, reply: Vec<u8>, url: Option<&Url>, credentials: &[&str]) -> Vec<u8> {
        redacted(reply, url, self.secrets_with(credentials))
    }

    fn secrets_with<'a>(&'a self, credentials: &'a [&'a str]) -> impl Iterator<Item = &'a str> {
        let of_script = self.env.iter().flat_map(Env::values);
        self.headers.iter().map(|(_, value)| value.expose()).chain(of_script).chain(credentials.iter().copied())
    }

    /// Adds to a verdict what the answer itself shows: its status, its headers, its body, and when to come back.
    pub(crate) fn answered(&self, sent: Sent, answer: Answer, url: Option<&Url>, credentials: &[&str]) -> Sent {
        let asked = Pushback::in_answer(&answer, &self.clock);
        let verdict = match sent.verdict {
            Verdict::TryAgain(own) => {
                Verdict::TryAgain(Pushback { overload: own.overload.or(asked.overload), ..asked })
            }
            verdict => verdict,
        };
        let is_kept =
            |name: &str| !NOT_KEPT.contains(&name) && !NOT_KEPT_IF_PART.iter().any(|part| name.contains(part));
        let kept = answer.headers.iter().filter(|(name, _)| is_kept(name.as_str()));
        let mut headers = redacted_headers(kept, url, self.secrets_with(credentials));
        headers.truncate(headers.iter().take(KEPT_BYTES).rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let (status, reply) = (answer.status.as_u16().into(), self.redact(answer.body, url, credentials));
        Sent { verdict, status: Some(status), reply: Some(reply), headers, ..sent }
    }
}
