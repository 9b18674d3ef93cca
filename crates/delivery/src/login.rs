//! The `Authorization` header that a destination's app asks for.

use std::{sync::Arc, time::Duration};

use domain::{DestinationId, Secret, Span, Timestamp};
use http::{HeaderMap, HeaderValue, header};
use quick_cache::sync::Cache;
use serde::Deserialize;
use tenant_config::destinations::{Auth, OAuth2};
use tokio::sync::Mutex;

const MOST_CACHED: usize = 10_000;
const LARGEST_ANSWER: usize = 32 << 10;
const REQUEST_LIMIT: Duration = Duration::from_secs(10);
/// For a token that does not say.
const USUAL_LIFETIME: Span = Span::minutes(5);
/// The attempts that waited for a request that failed do not each make another.
const FAILURE_LIFETIME: Span = Span::millis(500);

#[derive(Debug)]
pub(crate) struct NoToken;

struct Kept {
    client: OAuth2,
    token: Option<String>,
    until: Timestamp,
}

/// OAuth2 tokens by destination. They outlive a lane, which comes and goes with its traffic.
pub(crate) struct Logins(Cache<DestinationId, Arc<Mutex<Option<Kept>>>>);

impl Default for Logins {
    fn default() -> Self {
        Self(Cache::new(MOST_CACHED))
    }
}

impl Logins {
    pub(crate) async fn authorization(
        &self,
        http: &outbound::Client,
        destination: DestinationId,
        auth: &Auth,
        now: impl Fn() -> Timestamp,
    ) -> Result<String, NoToken> {
        let client = match auth {
            Auth::Basic { username, password } => {
                return Ok(Auth::basic(username.as_str(), password.as_ref().map_or("", Secret::expose)));
            }
            Auth::Bearer { token } => return Ok(format!("Bearer {}", token.0.expose())),
            Auth::OAuth2(client) => client,
        };
        let slot = self.0.get_or_insert_with(&destination, || Ok(Arc::default()))?;
        let mut kept = slot.lock().await;
        if !kept.as_ref().is_some_and(|kept| kept.client == *client && now() < kept.until) {
            let (token, lifetime) = request_token(http, client).await.unzip();
            *kept = Some(Kept { client: client.clone(), token, until: now() + lifetime.unwrap_or(FAILURE_LIFETIME) });
        }
        kept.as_ref().and_then(|kept| kept.token.as_ref()).map(|token| format!("Bearer {token}")).ok_or(NoToken)
    }

    /// After a 401. A newer token than the one that was refused is kept.
    pub(crate) async fn forget(&self, destination: DestinationId, refused: &str) {
        if let Some(slot) = self.0.get(&destination) {
            slot.lock().await.take_if(|kept| kept.token.as_deref() == refused.strip_prefix("Bearer "));
        }
    }
}

#[derive(Deserialize)]
struct Granted {
    access_token: String,
    /// A number, which some servers put in a string.
    #[serde(default)]
    expires_in: serde_json::Value,
}

/// Also says how long to use it: nine tenths of its life.
async fn request_token(http: &outbound::Client, client: &OAuth2) -> Option<(String, Span)> {
    let (id, secret) = (client.client_id.as_str(), client.client_secret.expose());
    let mut headers = HeaderMap::new();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"));
    headers.insert(header::ACCEPT, HeaderValue::from_static("application/json"));
    let mut fields = vec![("grant_type", "client_credentials")];
    fields.extend(client.scope.as_ref().map(|scope| ("scope", scope.expose())));
    fields.extend(client.audience.as_ref().map(|audience| ("audience", audience.expose())));
    if client.credentials_in_body {
        fields.extend([("client_id", id), ("client_secret", secret)]);
    } else {
        let [id, secret] =
            [id, secret].map(|text| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>());
        headers.insert(header::AUTHORIZATION, Auth::basic(&id, &secret).try_into().ok()?);
    }
    let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    let answer = http.post(&client.token_url, headers, body.into(), REQUEST_LIMIT, LARGEST_ANSWER).await.ok()?;
    let granted: Granted = serde_json::from_slice(&answer.body).ok().filter(|_| answer.status.is_success())?;
    let seconds = granted.expires_in.as_u64().or_else(|| granted.expires_in.as_str()?.parse().ok());
    let lifetime = Span::from(seconds.map_or(USUAL_LIFETIME, Span::seconds).as_millis() / 10 * 9);
    Some((granted.access_token, lifetime))
        .filter(|(token, _)| !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()))
}
