//! Each provider through the real route, and what becomes of a request with the wrong secret.

use domain::{Clock, Span};
use providers::{Provider, Request, Verdict, Verifier};

use crate::{relaying::is_signed, support::*};

const OTHER_SECRET: &str = "fedcba9876543210fedcba9876543210";
const PUBLIC_URL: &str = "https://hooks.example.com/relay";

fn settings_for(provider: Provider) -> Value {
    match provider.name() {
        "hmac" => {
            json!({"provider": "hmac", "verification": {"header": "X-Sig", "algorithm": "sha512", "encoding": "base64"}})
        }
        "meta" => json!({"provider": "meta", "verification": {"verify_token": "shibboleth"}}),
        name => json!({"provider": name}),
    }
}

#[tokio::test]
async fn every_provider_is_verified_and_deduplicated_behind_a_proxy() {
    let relay = Relay::start_with(&["--public-url", &format!("{PUBLIC_URL}/")]).await;
    let (account, now) = (relay.account().await, Clock::default().now());
    let listed = account.list("/v1/providers").await;
    assert_eq!(listed.len(), 38);

    // Only the sender can sign for those with a public key. The vectors below stand in for them.
    for provider in Provider::all().filter(|it| it.needs_secret() && !matches!(it.name(), "sendgrid" | "discord")) {
        let endpoint = account.endpoint_with(settings_for(provider)).await;
        let post = async |sample: &providers::Sample| {
            let through_proxy = Endpoint::client_for(sample).at(&sample.url.replace(PUBLIC_URL, &relay.node.url));
            let reply = through_proxy.send("POST", "", sample.body.clone()).await;
            (reply.status / 100, reply.header("hookstead-status").to_owned())
        };
        let first = endpoint.try_sample(None, now - Span::seconds(2)).unwrap();
        assert_eq!(
            post(&endpoint.signing_with(OTHER_SECRET).try_sample(None, now).unwrap()).await,
            (4, "rejected".into()),
            "{provider}"
        );
        assert_eq!(post(&first).await, (2, "accepted".into()), "{provider}");
        // Another event about the same resource: a sample differs from the last only in its event id.
        assert_eq!(post(&endpoint.try_sample(None, now).unwrap()).await, (2, "accepted".into()), "{provider}");

        let retry = signed_afresh(provider, first);
        assert_eq!(post(&retry).await.1, if provider.has_event_id() { "duplicate" } else { "accepted" }, "{provider}");
        let says_so = account.read(&endpoint.path).await["warnings"].to_string().contains("every request is stored");
        assert_eq!(says_so, !provider.has_event_id(), "{provider}");
    }
}

/// The same event, with a signature of now where the scheme has a time and can be signed again.
fn signed_afresh(provider: Provider, mut sample: providers::Sample) -> providers::Sample {
    let verification =
        serde_json::from_value(settings_for(provider).get("verification").cloned().unwrap_or(json!({}))).unwrap();
    let (verifier, now) = (Verifier::new(provider, &verification).unwrap(), Clock::default().now());
    let (key, old) = (verifier.key(&SECRET.parse().unwrap()).unwrap(), sample.headers.clone());
    let headers: Vec<_> = old.iter().map(|(name, value)| (name.as_str(), value.as_bytes())).collect();
    let request = Request { method: "POST", url: &sample.url, headers: &headers, body: &sample.body };
    let Verdict::Event(identity) = verifier.check(&request, [&key].into_iter(), now) else { panic!("{provider}") };
    if let Some(signed) =
        verifier.sign(&request, &key, &String::from_utf8(identity.id.unwrap_or_default()).unwrap(), now)
    {
        sample.headers.retain(|(name, _)| signed.headers.iter().all(|(fresh, _)| fresh != name));
        sample.headers.extend(signed.headers);
    }
    sample
}

#[tokio::test]
async fn a_handshake_is_answered_and_stores_nothing() {
    let relay = Relay::start().await;
    let account = relay.account().await;
    let slack = account.endpoint_with(json!({"provider": "slack"})).await;
    let zoom = account.endpoint_with(json!({"provider": "zoom"})).await;
    let twitch = account.endpoint_with(json!({"provider": "twitch"})).await;
    let meta = Client::new(&account.endpoint_with(settings_for("meta".parse().unwrap())).await.url);
    let challenge = r#"{"challenge":"echo-me","subscription":{}}"#;
    for reply in [
        slack.post(r#"{"type":"url_verification","challenge":"echo-me"}"#).await,
        zoom.post(r#"{"event":"endpoint.url_validation","payload":{"plainToken":"echo-me"}}"#).await,
        twitch
            .signer(challenge)
            .with("twitch-eventsub-message-type", "webhook_callback_verification")
            .send("POST", "", challenge)
            .await,
        meta.get("?hub.mode=subscribe&hub.verify_token=shibboleth&hub.challenge=echo-me").await,
    ] {
        assert_eq!(
            (reply.status, reply.header("hookstead-status"), reply.header("x-content-type-options")),
            (200, "handshake", "nosniff")
        );
        assert!(reply.text().contains("echo-me"), "{}", reply.text());
    }
    assert_eq!(meta.get("?hub.mode=subscribe&hub.verify_token=wrong&hub.challenge=echo-me").await.status, 401);
    assert!(account.list("/v1/events").await.is_empty());
}

#[tokio::test]
async fn a_wrong_secret_loses_nothing() {
    let (relay, clock) = Relay::with_clock(&[]).await;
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
async fn rejections_are_capped_by_count_and_bytes_and_the_rest_are_counted() {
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
            endpoint.signing_with("wrong").post([b'x'; 100]).await.expect(401);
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
