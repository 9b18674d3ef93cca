//! `hookstead send` posts one signed event, as a provider would or as the relay does.

use std::{
    fs,
    io::{self, Read, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use bodies::Payload;
use checker::VariationFlags;
use delivery::Forwarder;
use domain::{Clock, DestinationUrl, EndpointId, EventId, Label, Secret};
use providers::{Key, Provider, Sample, TestKey, Variation, Verification, Verifier};
use serde_json::{Value, json};

use super::{
    api::{self, Api},
    names,
    signing::sign_as_provider,
    table::plain,
};
use crate::{
    local_http,
    terminal::{remark, say},
};

/// Every scheme can sign with it, since it is text, hex and base64. The relay then replaces that signature.
const STAND_IN_SECRET: &str = "0123456789abcdef0123456789abcdef";

#[derive(clap::Args)]
pub struct Options {
    /// An endpoint's name or id, or any URL
    #[arg(value_name = "ENDPOINT_OR_URL")]
    target: String,

    /// Whose scheme to sign in, such as stripe [default: the endpoint's provider, and for a URL as the relay signs]
    #[arg(long)]
    provider: Option<Provider>,

    /// The secret to sign with [default for a named endpoint: the relay signs with the endpoint's own]
    #[arg(long, env = "HOOKSTEAD_SECRET", hide_env_values = true)]
    secret: Option<Secret>,

    /// For a provider that signs with a private key: a PEM file to sign with in its place. If there is no such file, it
    /// is made, and its public key is printed for the endpoint's secret
    #[arg(long, value_name = "FILE")]
    test_key: Option<PathBuf>,

    /// Send this file, or - for standard input, in place of a sample
    #[arg(long, value_name = "FILE")]
    body: Option<PathBuf>,

    /// The endpoint's `verification` as JSON, for a provider that needs it
    #[arg(long, value_name = "JSON")]
    verification: Option<String>,

    #[command(flatten)]
    variation: VariationFlags,

    #[command(flatten)]
    connection: api::Options,
}

/// Where the event goes, and whose it is to look like.
struct Target {
    url: String,
    /// `None` for the relay.
    provider: Option<Provider>,
    verification: Option<Verification>,
    /// The way to the endpoint's own secret, if it was named.
    endpoint: Option<(Api, String)>,
}

impl Target {
    async fn find(typed: &str, connection: api::Options) -> anyhow::Result<Self> {
        if typed.contains("://") {
            let url: DestinationUrl = typed.parse().map_err(|why| anyhow!("the URL {why}"))?;
            return Ok(Self { url: url.to_string(), provider: None, verification: None, endpoint: None });
        }
        let api = names::connect(connection).await.context("what is not a URL is taken for an endpoint's name")?;
        let id = api.id_of(&names::ENDPOINT, typed).await?;
        let mut endpoint = api.get(&format!("/v1/endpoints/{id}")).await?;
        Ok(Self {
            url: endpoint["url"].as_str().context("a viewer's key may not see the endpoint's URL")?.to_owned(),
            provider: Some(plain(&endpoint["provider"]).parse().context("the endpoint's provider")?),
            verification: Some(serde_json::from_value(endpoint["verification"].take())?),
            endpoint: Some((api, id)),
        })
    }
}

pub(crate) async fn run(options: Options) -> anyhow::Result<()> {
    let (target, variation) = (Target::find(&options.target, options.connection).await?, options.variation.variation());
    let body = options.body.map(|path| read(&path).with_context(|| format!("could not read {}", path.display())));
    let Some(provider) = options.provider.or(target.provider) else {
        ensure!(
            !target.url.contains("/in/"),
            "this looks like an endpoint's URL, so say with --provider whose event to send"
        );
        let secret =
            options.secret.context("to sign as the relay, give the destination's --secret. Or name a --provider")?;
        return report(as_relay(target.url, secret, body.transpose()?, variation)?).await;
    };
    let given = options
        .verification
        .as_deref()
        .map(serde_json::from_str)
        .transpose()
        .context("could not read --verification")?;
    let verifier = Verifier::new(provider, &given.or(target.verification).unwrap_or_default())?;
    let mut key = match (&options.test_key, provider.describe().signs_with_private_key) {
        (Some(file), true) if file.exists() => Some(read_test_key(file)?),
        (Some(file), true) => return make_test_key(&verifier, file),
        (None, true) => bail!("only {provider} has its private key, so give --test-key with a file to keep one in"),
        (Some(_), false) => bail!("{provider} signs with no private key, so it takes no --test-key"),
        (None, false) => options.secret.map(|secret| verifier.key(&secret)).transpose()?,
    };
    let is_signed_by_relay = key.is_none() && provider.needs_secret();
    let signer = target.endpoint.filter(|_| is_signed_by_relay && provider.can_resign());
    if is_signed_by_relay {
        ensure!(signer.is_some(), "{provider} needs --secret");
        key = Some(verifier.key(&STAND_IN_SECRET.parse()?)?);
    }
    let mut sample =
        variation.sample(&verifier, &target.url, key.as_ref(), body.transpose()?, Clock::default().now())?;
    if let Some((api, endpoint)) = signer {
        sample.url = target.url;
        // With some secrets, such as GitLab's plain token, the signature would be the secret itself.
        let is_refused = |error: &anyhow::Error| error.downcast_ref().is_some_and(|api::Refusal(it)| it.status == 422);
        match sign_as_provider(&api, &endpoint, None, &mut sample).await {
            Err(error) if is_refused(&error) => {
                bail!("the relay cannot sign with this endpoint's secret, so it needs --secret")
            }
            signed => signed?,
        }
    }
    report(sample).await
}

/// The request that a destination with this secret would get.
fn as_relay(url: String, secret: Secret, body: Option<Vec<u8>>, variation: Variation) -> anyhow::Result<Sample> {
    let (forwarder, now) = (Forwarder::new(secret).map_err(|why| anyhow!("--secret {why}"))?, Clock::default().now());
    let id = EventId::at(now);
    let sample = json!({"id": id, "type": variation.event_type.as_deref().unwrap_or("hookstead.test"), "timestamp": now, "data": {}});
    let body = body.unwrap_or_else(|| sample.to_string().into_bytes());
    let document = serde_json::from_slice::<Value>(&body);
    let event_type = variation.event_type.as_deref().or_else(|| document.as_ref().ok()?["type"].as_str());
    let content_type = if document.is_ok() { "application/json" } else { "application/octet-stream" };
    let payload = Payload {
        event_type: event_type.map(|it| Label::new(it.as_bytes())),
        headers: [("content-type", content_type.as_bytes())].into_iter().collect(),
        ..Payload::bare(EndpointId::NONE, body.clone().into())
    };
    let headers = forwarder.sign(id, delivery::unsigned_message(id, &payload).headers, &body, 0, now);
    let headers = headers.iter().map(|(name, value)| Ok((name.to_string(), value.to_str()?.to_owned())));
    let mut sample = Sample { url, headers: headers.collect::<anyhow::Result<_>>()?, body };
    variation.headers.into_iter().for_each(|(name, value)| sample.set_header(&name, value));
    Ok(sample)
}

async fn report(sample: Sample) -> anyhow::Result<()> {
    let answer = local_http::post(sample).await?;
    say(format!("{} {}", answer.status, String::from_utf8_lossy(&answer.body).trim()));
    // Some providers dictate a reply that is the same whatever became of the event.
    let outcome = answer.headers.get("hookstead-status").and_then(|outcome| outcome.to_str().ok());
    if let Some(outcome) = outcome {
        say(format!("Hookstead-Status: {outcome}"));
    }
    ensure!(answer.status.is_success(), "the event was not accepted");
    ensure!(outcome != Some("ignored"), "the endpoint ignored the event, whose type is not among its `event_types`");
    Ok(())
}

/// Sends nothing, since no endpoint trusts the key yet. The public key alone goes to standard output.
fn make_test_key(verifier: &Verifier, file: &Path) -> anyhow::Result<()> {
    let key = verifier.new_test_key().context("could not make a key")?;
    let written = fs::File::options().write(true).create_new(true).mode(0o600).open(file);
    written
        .and_then(|mut it| it.write_all(key.to_pem().as_bytes()))
        .with_context(|| format!("could not write {}", file.display()))?;
    remark(format!(
        "Made {}, and sent nothing. Set this as the endpoint's `secret`, then run this again:",
        file.display()
    ));
    say(key.public_key());
    Ok(())
}

fn read_test_key(file: &Path) -> anyhow::Result<Key> {
    let pem = fs::read_to_string(file).with_context(|| format!("could not read {}", file.display()))?;
    let key = TestKey::from_pem(&pem).map_err(|why| anyhow!("{} {why}", file.display()))?;
    remark(format!("Signing with a test key. The endpoint's `secret` must be {}", key.public_key()));
    Ok(key.into())
}

fn read(path: &PathBuf) -> io::Result<Vec<u8>> {
    let mut body = Vec::new();
    if path == "-" { io::stdin().read_to_end(&mut body).map(|_| body) } else { fs::read(path) }
}
