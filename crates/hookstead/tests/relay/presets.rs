//! Each provider through the real route, and what becomes of a request with the wrong secret.

use domain::{Clock, Span};
use providers::{Group, Identity, Provider, Request, Sample, Verdict};

use crate::{relaying::is_signed, support::*};

const PUBLIC_URL: &str = "https://hooks.example.com/relay";

fn named_providers() -> impl Iterator<Item = Provider> {
    Provider::all().filter(|it| it.group() != Group::Generic)
}

/// They are made in turn, since generating RSA keys holds up the test's thread, and a connection that waits for it times out.
pub(crate) async fn endpoint_of_each_named_provider(account: &Account) -> Vec<Endpoint> {
    let mut endpoints = Vec::new();
    for provider in named_providers() {
        endpoints.push(account.endpoint_of(provider, json!({})).await);
    }
    endpoints
}

fn as_request<T>(sample: &Sample, then: impl FnOnce(&Request) -> T) -> T {
    let headers: Vec<_> = sample.headers.iter().map(|(name, value)| (name.as_str(), value.as_bytes())).collect();
    then(&Request { method: "POST", url: &sample.url, headers: &headers, body: &sample.body })
}

/// The same secret with one letter in its middle changed, or another test key.
fn forger_of(endpoint: &Endpoint) -> Endpoint {
    let secret = endpoint.secret.as_ref().unwrap();
    let (start, end) = secret.split_at(secret.len() / 2);
    let other = || format!("{start}{}{}", if end.starts_with(['a', 'A']) { 'b' } else { 'a' }, &end[1..]);
    endpoint.signing_with(&endpoint.verifier.new_test_key().map_or_else(other, |key| key.to_pem()))
}

/// An event, and its retry, which is signed afresh where the scheme allows.
fn event_and_retry(endpoint: &Endpoint) -> [Sample; 2] {
    let (now, key) = (Clock::default().now(), endpoint.key().unwrap());
    let first = endpoint.try_sample(None, now - Span::seconds(2)).unwrap();
    let signed = as_request(&first, |request| {
        let Verdict::Event(Identity { id, .. }) = endpoint.verifier.check(request, [&key].into_iter(), now) else {
            return None;
        };
        // A signed id is in a header, and is not always the one that the preset shows.
        let sent_id = first.headers.iter().find(|(name, _)| name == "svix-id" || name == "webhook-id");
        let id = sent_id.map_or_else(|| String::from_utf8(id.unwrap_or_default()).unwrap(), |(_, id)| id.clone());
        endpoint.verifier.sign_with_all(request, [&key], &id, now)
    });
    let (mut retry, fresh) = (first.clone(), signed.unwrap_or_default().headers);
    retry.headers.retain(|(name, _)| fresh.iter().all(|(fresh, _)| fresh != name));
    retry.headers.extend(fresh);
    [first, retry]
}

#[tokio::test]
async fn every_provider_is_verified_and_deduplicated_behind_a_proxy() {
    let relay = Pair::launching(|url| Launch::on(url).flags(&["--public-url", &format!("{PUBLIC_URL}/")])).await;
    let account = relay.account().await;
    assert_eq!(account.list("/v1/providers").await.len(), Provider::all().len());
    assert!(named_providers().count() >= 140);

    let mut endpoints = endpoint_of_each_named_provider(&account).await;
    for settings in [
        json!({"provider": "gitlab"}),
        json!({"provider": "hmac", "verification": {"header": "X-Sig", "algorithm": "sha512", "encoding": "base64url"}}),
        json!({"provider": "token"}),
    ] {
        endpoints.push(account.endpoint_with(settings).await);
    }
    let mut nodes = relay.nodes().into_iter().cycle();
    for endpoint in endpoints {
        let (provider, now) = (endpoint.verifier.provider(), Clock::default().now());
        let mut send = async |sample: Sample| {
            let through_proxy =
                Endpoint::client_for(&sample).at(&sample.url.replace(PUBLIC_URL, &nodes.next().unwrap().url));
            let reply = through_proxy.send("POST", "", sample.body).await;
            let status = reply.header("hookstead-status").to_owned();
            assert!(if status == "rejected" { reply.status == 401 } else { reply.status / 100 == 2 }, "{provider}");
            assert!(provider.name() != "xero" || reply.bytes.is_empty());
            status
        };
        // A forgery would make these ask for their provider's key, so `fetched_keys` has their forgeries.
        if !provider.publishes_keys() {
            assert_eq!(send(forger_of(&endpoint).try_sample(None, now).unwrap()).await, "rejected", "{provider}");
        }
        let [first, retry] = event_and_retry(&endpoint);
        let is_copy = first == retry && endpoint.verifier.provider().describe().settings.contains(&"tolerance");
        assert_eq!(send(first).await, "accepted", "{provider}");
        let is_recognised = send(retry).await == "duplicate";
        assert!(is_recognised == provider.has_event_id() || is_recognised && is_copy, "{provider}");
        assert_eq!(send(endpoint.try_sample(None, now).unwrap()).await, "accepted", "{provider}");

        let stored = account.list(&format!("/v1/events?endpoint_id={}", endpoint.id)).await.len();
        let says_so = account.read(&endpoint.path).await["warnings"].to_string().contains("every request is stored");
        assert_eq!((stored, says_so), (if is_recognised { 2 } else { 3 }, !provider.has_event_id()), "{provider}");
    }
}

#[tokio::test]
async fn send_signs_with_a_test_key_for_each_provider_that_has_a_private_one() {
    let (relay, folder) = (Relay::start().await, tempfile::tempdir().unwrap());
    let account = relay.account().await;
    for provider in Provider::all().filter(|it| it.describe().signs_with_private_key) {
        let verification = json!(crate::vector_files::vector(provider.name(), "valid").verification);
        let settings = json!({"provider": provider, "secret": null, "verification": verification});
        let (endpoint, file) = (account.endpoint_with(settings).await, folder.path().join(provider.name()));
        let send = || {
            Launch::command(&[
                "send",
                &endpoint.url,
                "--provider",
                provider.name(),
                "--verification",
                &verification.to_string(),
            ])
        };
        assert!(send().failure().await.contains("--test-key"), "{provider}");

        let with_key = || send().flags(&["--test-key", file.to_str().unwrap()]).finish();
        let (succeeded, made) = with_key().await;
        assert!(succeeded && made.contains("sent nothing"), "{made}");
        let trusting = account.patch(&endpoint.path, json!({"secret": made.lines().last()})).await.expect(200);
        let (succeeded, output) = with_key().await;
        assert!(succeeded && output.contains("Hookstead-Status: accepted"), "{provider}: {output}");

        assert_eq!(
            trusting["warnings"].to_string().contains("Remove it once"),
            provider.publishes_keys(),
            "{provider}"
        );
        let removed = account.patch(&endpoint.path, json!({"secret": null})).await.expect(200);
        assert_eq!(removed["has_secret"], !provider.publishes_keys(), "{provider}");
    }
    assert!(account.shown("providers").await.contains("aws_sns"));
    assert!(account.shown("providers AWS-SNS").await.contains("1. Set `verification.topic_arns`"));
}

#[tokio::test]
async fn a_captured_request_with_a_signed_time_and_no_id_gives_no_second_event() {
    let relay = Relay::start().await;
    let (account, now) = (relay.account().await, Clock::default().now());
    for (provider, body) in
        [("zoom", None), ("hubspot", None), ("slack", Some("command=%2Fpay")), ("mailgun", Some("{}"))]
    {
        let endpoint = account.endpoint_with(json!({"provider": provider})).await;
        let [captured, other] =
            [now - Span::seconds(1), now].map(|at| endpoint.try_sample(body.map(Vec::from), at).unwrap());
        for (sample, expected) in [(&captured, "accepted"), (&captured, "duplicate"), (&other, "accepted")] {
            let reply = Endpoint::client_for(sample).send("POST", "", sample.body.clone()).await;
            assert_eq!(reply.header("hookstead-status"), expected, "{provider}");
        }
    }
}

#[tokio::test]
async fn a_paddle_endpoint_is_warned_that_replays_outlast_its_keys() {
    let relay = Relay::start().await;
    let account = relay.account_with(json!({"event_retention": "7d", "dedup_retention": "35d"})).await;
    for (provider, is_warned) in [("paddle", true), ("stripe", false)] {
        let endpoint = account.endpoint_with(json!({"provider": provider})).await;
        let warnings = account.read(&endpoint.path).await["warnings"].to_string();
        assert_eq!(warnings.contains("keeps dedup keys"), is_warned, "{provider}: {warnings}");
    }
}

#[tokio::test]
async fn send_tells_what_became_of_an_event_even_where_the_reply_is_the_providers_own() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let send = async |event_type| {
        let endpoint = account.endpoint_with(json!({"provider": "adyen", "event_types": [event_type]})).await;
        Launch::command(&["send", &endpoint.url, "--provider", "adyen", "--secret", SECRET]).finish().await
    };
    let (succeeded, output) = send("REFUND").await;
    assert!(!succeeded && output.contains("`event_types`"), "{output}");
    let (succeeded, output) = send("AUTHORISATION").await;
    assert!(succeeded && output.contains("Hookstead-Status: accepted"), "{output}");
}

#[tokio::test]
async fn a_wrong_secret_loses_nothing() {
    let (relay, clock) = Pair::with_clock(&[]).await;
    let (account, app) = (relay.account().await, Receiver::accepting().await);
    account.destination(&app).await;
    let mistyped = account.endpoint_with(json!({"provider": "stripe", "secret": "whsec_mistyped"})).await;
    let stripe = mistyped.signing_with("whsec_right");
    for body in [r#"{"id":"evt_1"}"#, r#"{"id":"evt_2"}"#, r#"{"id":"evt_1"}"#] {
        stripe.post(body).await.expect(401);
    }
    stripe.signing_with("whsec_forged").post(r#"{"id":"evt_3"}"#).await.expect(401);
    Client::new(&stripe.url).post("", json!({})).await.expect(401);
    Client::new(&stripe.url)
        .with("x-hub-signature-256", "sha256=00")
        .with("x-github-event", "push")
        .post("", json!({}))
        .await
        .expect(401);
    let too_old = mistyped.try_sample(None, clock.now() - Span::minutes(10)).unwrap();
    Endpoint::client_for(&too_old).send("POST", "", too_old.body).await.expect(401);

    let reasons = async || {
        account.list("/v1/rejections").await.iter().map(|it| text(&it["reason"]).to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(
        reasons().await[..4],
        ["timestamp_too_old", "wrong_provider", "missing_signature", "signature_mismatch"]
    );
    assert_eq!(account.alert("rejections", true).await["endpoint_id"], stripe.id);

    clock.advance(Span::hours(5));
    account.patch(&stripe.path, json!({"secret": "whsec_right"})).await.expect(200);
    for expected in [(7, 3), (4, 0)] {
        let job = account.job("/v1/rejections/retry", json!({"endpoint_id": stripe.id})).await;
        assert_eq!(json!([job["status"], job["matched"], job["processed"]]), json!(["done", expected.0, expected.1]));
    }
    account.drained().await;
    let mut ids: Vec<_> = app.requests().iter().map(|request| request.json()["id"].to_string()).collect();
    ids.sort();
    assert_eq!((ids, reasons().await.len()), (vec![r#""evt_1""#.to_owned(), r#""evt_2""#.into()], 4));
}

#[tokio::test]
async fn unsigned_rejections_are_capped_by_count_and_bytes_and_the_rest_are_counted() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    for (rows, bytes) in [(9998, 1), (1, (128 << 20) - 250)] {
        let endpoint = account.endpoint().await;
        let fill = format!(
            "INSERT INTO rejections SELECT account_id, gen_random_uuid(), id, now(), {bytes}, 'x', 'x', NULL, '', ''
            FROM endpoints, generate_series(1, {rows}) WHERE id = '{}'",
            &endpoint.id[3..]
        );
        relay.db.execute(&fill).await;
        for _ in 0..5 {
            Client::new(&endpoint.url).send("POST", "", vec![b'x'; 100]).await.expect(401);
        }
        assert_eq!(relay.db.count(&format!("rejections WHERE endpoint_id = '{}'", &endpoint.id[3..])).await, rows + 2);
        assert_eq!(account.read(&format!("/v1/rejections?endpoint_id={}", endpoint.id)).await["dropped"], 3);
        endpoint.publish().await;
        account.delete(&format!("/v1/rejections?endpoint_id={}", endpoint.id)).await.expect(204);
    }
}

#[tokio::test]
async fn signing_as_the_provider_is_fresh_on_a_retry_hours_later() {
    let (relay, clock) = Relay::with_clock(&[]).await;
    let account = relay.account().await;
    let mut sent = Vec::new();
    for provider in ["stripe", "github", "slack", "shopify", "square", "standard_webhooks"] {
        let (endpoint, app) =
            (account.endpoint_with(json!({"provider": provider})).await, Receiver::answering(&[500, 200]).await);
        account
            .destination_with(
                &app.url,
                json!({"signing": "provider", "endpoint_ids": [endpoint.id], "retry_schedule": ["3h"]}),
            )
            .await;
        endpoint.post("{}").await.expect(200);
        assert!(is_signed(&app.gets(1).await[0], provider, SECRET, clock.now()), "{provider}");
        account.delete(&endpoint.path).await.expect(204);
        sent.push((provider, app));
    }
    until("the failures to be recorded", async || relay.db.count("attempts").await == 6).await;
    clock.advance(Span::hours(4));
    for (provider, app) in sent {
        let retry = &app.gets(2).await[1];
        assert!(is_signed(retry, provider, SECRET, clock.now()) && retry.id().starts_with("msg_"), "{provider}");
    }

    let plain = account.endpoint_with(json!({"provider": "telegram"})).await;
    for (ids, field) in [(Value::Null, "endpoint_ids"), (json!([plain.id]), "signing")] {
        let destination = json!({"name": "x", "kind": "pull", "signing": "provider", "endpoint_ids": ids});
        assert_eq!(account.post("/v1/destinations", destination).await.invalid_field(), field);
    }
}
