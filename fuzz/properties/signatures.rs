//! One edit to a correctly signed request of any provider.
//!
//! The input is four bytes that choose the request, its part, where to cut and how much, and then what to put there.

use std::{collections::BTreeMap, sync::LazyLock};

use base64::{Engine, prelude::BASE64_STANDARD};
use domain::Timestamp;
use providers::{Key, Request, Verdict, Verifier};
use serde::Deserialize;
use serde_json::json;

/// In the input, this stands for the proof in the header, which no fuzzer could guess.
const PROOF: u8 = 1;
/// These sign only some of the body, or its fields and not its bytes, or send a plain token.
const BODY_MAY_CHANGE: [&str; 5] = ["adyen", "gitlab", "mailgun", "telegram", "twilio"];

#[derive(Clone, Deserialize)]
struct Vector {
    provider: String,
    name: String,
    expect: String,
    secret: String,
    endpoint_id: Option<String>,
    method: String,
    url: String,
    headers: BTreeMap<String, String>,
    body_base64: String,
    now: i64,
}

struct Case {
    vector: Vector,
    verifier: Verifier,
    key: Key,
    names: Vec<String>,
    /// The headers' values, and then the body.
    parts: Vec<Vec<u8>>,
}

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let vectors = include_str!("../../crates/providers/tests/providers/vectors.json");
    let vectors: Vec<Vector> = serde_json::from_str(vectors).expect("vectors");
    let is_plain = |it: &Vector| it.expect == "accept" && it.name.ends_with("valid") && !it.name.starts_with("two_");
    vectors.into_iter().filter(is_plain).map(Case::new).collect()
});

impl Case {
    fn new(vector: Vector) -> Self {
        let settings = serde_json::from_value(json!({"endpoint_id": vector.endpoint_id})).expect("settings");
        let verifier = Verifier::new(vector.provider.parse().expect("a provider"), &settings).expect("a verifier");
        let key = verifier.key(&vector.secret.parse().expect("a secret")).expect("a key");
        let names = vector.headers.keys().map(|name| name.to_ascii_lowercase()).collect();
        let body = BASE64_STANDARD.decode(&vector.body_base64).expect("a body");
        let parts = vector.headers.values().map(|value| value.clone().into_bytes()).chain([body]).collect();
        Self { vector, verifier, key, names, parts }
    }

    fn verdict_with(&self, part: usize, edited: &[u8]) -> Verdict {
        let value = |index: usize| if index == part { edited } else { &self.parts[index][..] };
        let headers: Vec<_> =
            self.names.iter().enumerate().map(|(index, name)| (name.as_str(), value(index))).collect();
        let Vector { method, url, now, .. } = &self.vector;
        let request = Request { method, url, headers: &headers, body: value(self.names.len()) };
        self.verifier.check(&request, [&self.key].into_iter(), Timestamp::from_timestamp(*now, 0).expect("a time"))
    }
}

fn holds(text: &[u8], part: &[u8]) -> bool {
    text.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part))
}

pub(crate) fn check(input: &[u8]) {
    let [case, part, at, length, insert @ ..] = input else { return };
    let case = &CASES[usize::from(*case) % CASES.len()];
    let (part, provider) = (usize::from(*part) % case.parts.len(), case.vector.provider.as_str());
    let right = &case.parts[part];
    let words = right.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/_-".contains(byte));
    let proof = words.max_by_key(|word| word.len()).unwrap_or_default();

    let start = if right.len() > 255 { usize::from(*at) * right.len() / 255 } else { right.len().min((*at).into()) };
    let insert = insert.split(|&byte| byte == PROOF).collect::<Vec<_>>().join(proof);
    let edited = [&right[..start], &insert, &right[right.len().min(start + usize::from(*length))..]].concat();
    let (verdict, shown) = (case.verdict_with(part, &edited), edited.escape_ascii());

    let is_body = part == case.names.len();
    match &verdict {
        _ if edited == *right => assert!(matches!(verdict, Verdict::Event(_)), "{provider}: {verdict:?}"),
        Verdict::Event(_) if is_body => assert!(BODY_MAY_CHANGE.contains(&provider), "{provider} took {shown}"),
        Verdict::Event(_) if matches!(case.verdict_with(part, b""), Verdict::Refused(_)) => {
            assert!(holds(&edited, proof), "{provider} took {shown}, which lacks the proof");
            assert_eq!(verdict, case.verdict_with(part, right), "{provider} took {shown} as another event");
        }
        Verdict::Refused(refusal) if proof.len() >= 40 => {
            assert!(!holds(refusal.to_string().as_bytes(), proof), "{provider} shows the proof: {refusal}");
        }
        _ => {}
    }
}
