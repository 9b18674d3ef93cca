use std::{net::IpAddr, sync::Arc, time::Duration};

use bytes::Bytes;
use domain::{AddressPolicy, DestinationUrl};
use http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use tokio::time::{Instant, timeout, timeout_at};
use url::Host;

use crate::{Failure, resolver::GuardedResolver};

/// Reading this much of an answer is cheaper than the new connection that leaving it unread would cost.
const MOST_BYTES_READ: usize = 64 << 10;
/// The status has decided the attempt by then, so a slow body is not waited for.
const BODY_LIMIT: Duration = Duration::from_secs(1);
/// Node closes an idle connection after 5 s, and a request that crosses the close is lost.
const IDLE_LIMIT: Duration = Duration::from_secs(4);
const EARLY_LOOKUP_LIMIT: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[error("could not set up TLS. Install the system's CA certificates")]
pub struct ClientError(#[source] reqwest::Error);

#[derive(Debug)]
pub struct Answer {
    pub status: StatusCode,
    pub retry_after: Option<HeaderValue>,
    /// Its start.
    pub body: Vec<u8>,
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    policy: Arc<AddressPolicy>,
    resolver: GuardedResolver,
}

impl Client {
    pub fn new(policy: AddressPolicy) -> Result<Self, ClientError> {
        let policy = Arc::new(policy);
        let resolver = GuardedResolver::new(policy.clone());
        #[expect(clippy::disallowed_methods, reason = "this is the guarded client")]
        let http = reqwest::Client::builder()
            .dns_resolver(resolver.clone())
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .http1_only()
            .pool_idle_timeout(IDLE_LIMIT)
            .user_agent(concat!("Hookstead/", env!("CARGO_PKG_VERSION")))
            .build()
            .map_err(ClientError)?;
        Ok(Self { http, policy, resolver })
    }

    /// Whether a request would be refused today, to tell someone who is saving the URL. A name that does not
    /// resolve yet is not blocked, and every name is judged again when it is used.
    pub async fn is_blocked(&self, url: &DestinationUrl) -> bool {
        match url.as_url().domain() {
            Some(name) => {
                timeout(EARLY_LOOKUP_LIMIT, self.resolver.look_up(name)).await == Ok(Err(Failure::BlockedAddress))
            }
            None => self.is_blocked_literal(url),
        }
    }

    /// The resolver never sees an IP literal.
    fn is_blocked_literal(&self, url: &DestinationUrl) -> bool {
        let address = match url.as_url().host() {
            Some(Host::Domain(_)) => return false,
            Some(Host::Ipv4(address)) => IpAddr::V4(address),
            Some(Host::Ipv6(address)) => IpAddr::V6(address),
            None => return true,
        };
        !self.policy.allows_socket((address, url.as_url().port_or_known_default().unwrap_or(0)).into())
    }

    /// Keeps the first `keep_bytes` of the answer's body.
    pub async fn post(
        &self,
        url: &DestinationUrl,
        mut headers: HeaderMap,
        body: Bytes,
        limit: Duration,
        keep_bytes: usize,
    ) -> Result<Answer, Failure> {
        if self.is_blocked_literal(url) {
            return Err(Failure::BlockedAddress);
        }
        let deadline = Instant::now() + limit;
        // Left to itself the client gives an empty body no length, which some servers refuse.
        headers.insert(header::CONTENT_LENGTH, body.len().into());
        let mut request = reqwest::Request::new(Method::POST, url.as_url().clone());
        *request.headers_mut() = headers;
        *request.body_mut() = Some(body.into());
        let mut response = timeout_at(deadline, self.http.execute(request)).await.map_err(|_| Failure::TimedOut)??;

        let retry_after = response.headers_mut().remove(header::RETRY_AFTER);
        let mut answer = Answer { status: response.status(), retry_after, body: Vec::new() };
        let (deadline, mut bytes_read) = (deadline.min(Instant::now() + BODY_LIMIT), 0);
        while bytes_read < MOST_BYTES_READ
            && let Ok(Ok(Some(chunk))) = timeout_at(deadline, response.chunk()).await
        {
            bytes_read += chunk.len();
            answer.body.extend_from_slice(&chunk[..chunk.len().min(keep_bytes - answer.body.len())]);
        }
        Ok(answer)
    }
}
