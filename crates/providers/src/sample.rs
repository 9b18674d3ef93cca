use domain::{Invalid, Timestamp};
use uuid::Uuid;

use crate::{Key, Request, TestKey, TimeFormat, Verifier, form, json};

/// A POST such as the provider would send.
#[derive(Clone, PartialEq, Eq)]
pub struct Sample {
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

/// The URL and the headers may hold a token.
impl std::fmt::Debug for Sample {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sample").field("body", &String::from_utf8_lossy(&self.body)).finish_non_exhaustive()
    }
}

impl Sample {
    pub fn set_header(&mut self, name: &str, value: String) {
        self.headers.retain(|(present, _)| present != name);
        self.headers.push((name.to_owned(), value));
    }
}

impl Verifier {
    /// A correctly signed request with a fresh event id. A given `body` keeps its bytes, and so any id in it, unless
    /// the scheme puts its signature or its timestamp there.
    pub fn sample(
        &self,
        url: &str,
        key: Option<&Key>,
        body: Option<Vec<u8>>,
        now: Timestamp,
    ) -> Result<Sample, Invalid> {
        self.edited_sample(url, key, body, now, |_| Ok(()))
    }

    /// As [`Self::sample`], with a chance to change the request before it is signed.
    pub(crate) fn edited_sample(
        &self,
        url: &str,
        key: Option<&Key>,
        body: Option<Vec<u8>>,
        now: Timestamp,
        edit: impl FnOnce(&mut Sample) -> Result<(), Invalid>,
    ) -> Result<Sample, Invalid> {
        let template = &self.provider().0.sample;
        let id = Uuid::new_v4();
        let body = body.unwrap_or_else(|| fill(template.body, id, now).into_bytes());
        let missing_key = || Invalid(format!("a sample for `{}` needs a secret to be signed with", self.provider()));
        let key = self.provider().verifies_requests().then(|| key.ok_or_else(missing_key)).transpose()?;
        key.map_or(Ok(()), |key| self.must_sign_samples(key))?;

        let mut headers: Vec<_> =
            template.headers.iter().map(|&(name, value)| (name.to_owned(), fill(value, id, now))).collect();
        let is_guessed = headers.iter().all(|(name, _)| name != "content-type");
        let guess = is_guessed.then(|| ("content-type".to_owned(), content_type(&body).to_owned()));
        headers.splice(..0, guess.clone());
        let mut sample = Sample { url: url.to_owned(), headers, body };
        edit(&mut sample)?;
        let Some(key) = key else { return Ok(sample) };
        sample.body = self.scheme().sign_inside(sample.body, key, now)?;
        // Signing can wrap the body in another format, as Braintree wraps its XML in a form.
        if let Some((_, value)) = sample.headers.iter_mut().find(|header| guess.as_ref() == Some(header)) {
            *value = content_type(&sample.body).to_owned();
        }
        self.sign_sample(sample, key, &format!("msg_{}", id.simple()), now)
    }

    /// A new key to sign samples with. `None` unless the sender signs with a private key.
    pub fn new_test_key(&self) -> Option<TestKey> {
        TestKey::generate(self.scheme().key_pair_algorithm()?)
    }

    fn must_sign_samples(&self, key: &Key) -> Result<(), Invalid> {
        match (key.as_private(), self.scheme().key_pair_algorithm()) {
            _ if key.as_public().is_some() => Err(Invalid::new("a public key can only check signatures")),
            (Some(key), Some(algorithm)) if !key.suits(algorithm) => Err(Invalid(format!(
                "the test key is of another kind than `{}` uses, which is {algorithm}",
                self.provider()
            ))),
            (Some(_), None) => {
                Err(Invalid(format!("`{}` signs with a secret, and takes no test key", self.provider())))
            }
            _ => Ok(()),
        }
    }

    fn sign_sample(&self, sample: Sample, key: &Key, message_id: &str, now: Timestamp) -> Result<Sample, Invalid> {
        let Sample { url, mut headers, body } = sample;
        let borrowed: Vec<_> = headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes())).collect();
        let request = Request { method: "POST", url: &url, headers: &borrowed, body: &body };
        let unfit = || Invalid(format!("the body is not one that `{}` could sign", self.provider()));
        let signed = self.scheme().sign(&request, &[key], message_id, now).ok_or_else(unfit)?;
        headers.extend(signed.headers);
        Ok(Sample { url: signed.url.unwrap_or(url), headers, body })
    }
}

fn fill(template: &str, id: Uuid, now: Timestamp) -> String {
    // Forty-eight bits, which a handler written in JavaScript still reads exactly.
    let number = id.as_u128() >> 80;
    template
        .replace("$id", &id.to_string())
        .replace("$number", &number.to_string())
        .replace("$seconds", &TimeFormat::Seconds.write(now))
        .replace("$millis", &TimeFormat::Milliseconds.write(now))
        .replace("$date", &TimeFormat::Rfc3339.write(now))
}

fn content_type(body: &[u8]) -> &'static str {
    match body.trim_ascii() {
        _ if json::Value::document(body).is_container() => "application/json",
        [b'<', ..] => "application/xml",
        text if text.contains(&b'=') && text.iter().all(u8::is_ascii_graphic) => form::CONTENT_TYPE,
        _ => "application/octet-stream",
    }
}
