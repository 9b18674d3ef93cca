use domain::Timestamp;
use providers::{Key, Request, Verdict, Verifier};
use serde_json::Value;

/// A request that owns its parts, so that a test can tamper with them.
#[derive(Clone)]
pub(crate) struct Sent {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, Vec<u8>)>,
    pub body: Vec<u8>,
}

impl Sent {
    pub(crate) fn as_request<T>(&self, then: impl FnOnce(&Request) -> T) -> T {
        let headers: Vec<_> = self.headers.iter().map(|(name, value)| (name.as_str(), value.as_slice())).collect();
        then(&Request { method: &self.method, url: &self.url, headers: &headers, body: &self.body })
    }
}

pub(crate) struct Endpoint {
    pub verifier: Verifier,
    pub keys: Vec<Key>,
}

impl Endpoint {
    pub(crate) fn new(provider: &str, settings: Value, secrets: &[&str]) -> Self {
        let settings = serde_json::from_value(settings).expect("settings of the right shape");
        let verifier = Verifier::new(provider.parse().expect("a provider"), &settings).expect("valid settings");
        let key = |secret: &&str| verifier.key(&secret.parse().expect("a secret")).expect("a usable secret");
        Self { keys: secrets.iter().map(key).collect(), verifier }
    }

    pub(crate) fn check_at(&self, sent: &Sent, now: Timestamp) -> Verdict {
        sent.as_request(|request| self.verifier.check(request, self.keys.iter(), now))
    }
}
