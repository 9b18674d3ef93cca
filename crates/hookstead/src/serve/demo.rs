//! `--demo`: a sample account with a GitHub endpoint, and a receiver on loopback that prints what it gets.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, TcpListener},
};

use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use anyhow::Context;
use database::Database;
use domain::{AccountScope, Clock, Name, Paging, Secret, Span};
use providers::{Key, Request, Sample, Verdict, Verification, Verifier};
use serde_json::{from_value, json};
use sqlx::PgConnection;
use tenant_config::{
    Installation, accounts,
    api_keys::{self, NewApiKey, Role},
    destinations, endpoints,
    input::Overlap,
};

use crate::{commands::send, terminal::say};

const NAME: &str = "Hookstead demo";
const BODY: &str = r#"{"zen":"Lose nothing."}"#;

pub(super) struct Demo {
    receiver: TcpListener,
    address: SocketAddr,
}

struct Receiver {
    verifier: Verifier,
    key: Key,
    clock: Clock,
}

impl Demo {
    pub(super) fn bind() -> io::Result<Self> {
        let receiver = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        Ok(Self { address: receiver.local_addr()?, receiver })
    }

    pub(super) fn address(&self) -> SocketAddr {
        self.address
    }

    pub(super) async fn run(self, database: Database, installation: Installation, local_url: String) {
        if let Err(error) = self.try_run(database, installation, local_url).await {
            tracing::error!(error = format!("{error:#}"), "the demo failed");
        }
    }

    async fn try_run(self, database: Database, installation: Installation, local_url: String) -> anyhow::Result<()> {
        let mut tx = database.pool().begin().await?;
        let (scope, api_key) = account(&mut tx, &installation).await?;
        let (url, endpoint_secret) = endpoint(&mut tx, &installation, scope).await?;
        let destination_secret = destination(&mut tx, &installation, scope, self.address).await?;
        tx.commit().await?;

        let verifier = Verifier::new("standard_webhooks".parse()?, &Verification::default())?;
        let receiver = web::Data::new(Receiver {
            key: verifier.key(&destination_secret)?,
            verifier,
            clock: installation.clock.clone(),
        });
        let app = move || App::new().app_data(receiver.clone()).default_service(web::to(receive));
        let receiving = HttpServer::new(app).workers(1).disable_signals().listen(self.receiver)?.run();

        let url = url.replacen(&installation.public_url, &local_url, 1);
        let github = Verifier::new("github".parse()?, &Verification::default())?;
        let sample =
            github.sample(&url, Some(&github.key(&endpoint_secret)?), Some(BODY.into()), installation.clock.now())?;
        say("");
        say(format!("Demo account  {}", scope.account_id()));
        say(format!("API key       {}", api_key.expose()));
        say(format!("Endpoint      {url} (GitHub)"));
        say(format!("Receiver      http://{}/", self.address));
        say(format!("API docs      {local_url}/docs"));
        say("");
        say("Send another event, and list them:");
        say(format!("  {}", as_curl(&sample)));
        say(format!("  curl {local_url}/v1/events -H 'Authorization: Bearer {}'", api_key.expose()));
        say("");
        let answer = send::post(sample).await?;
        say(format!(
            "Sent a signed event. Hookstead answered {} {}",
            answer.status.as_u16(),
            String::from_utf8_lossy(&answer.body)
        ));
        Ok(receiving.await?)
    }
}

/// The same account at each start. A key is shown only once, so each start makes one more.
async fn account(db: &mut PgConnection, installation: &Installation) -> anyhow::Result<(AccountScope, Secret)> {
    let (name, now): (Name, _) = (NAME.parse()?, installation.clock.now());
    let scope = match accounts::find_oldest_by_name(db, &name).await? {
        Some(scope) => scope,
        None => accounts::create(db, name.clone(), None, now).await?.0,
    };
    Ok((scope, api_keys::create(db, scope, NewApiKey { name, role: Role::Admin, expires_at: None }, now).await?.1))
}

async fn endpoint(
    db: &mut PgConnection,
    installation: &Installation,
    scope: AccountScope,
) -> anyhow::Result<(String, Secret)> {
    let existing = endpoints::list(db, installation, scope, Paging::default()).await?.data;
    let endpoint = match existing.into_iter().find(|endpoint| endpoint.name.as_str() == NAME) {
        Some(endpoint) => endpoint,
        None => {
            endpoints::create(db, installation, scope, from_value(json!({ "name": NAME, "provider": "github" }))?)
                .await?
        }
    };
    // With an overlap, so that the command that the last start printed still works.
    let (endpoint, secret) =
        endpoints::rotate_secret(db, installation, scope, endpoint.id, None, Overlap::default()).await?;
    Ok((endpoint.url.context("an endpoint has a URL")?, secret))
}

async fn destination(
    db: &mut PgConnection,
    installation: &Installation,
    scope: AccountScope,
    receiver: SocketAddr,
) -> anyhow::Result<Secret> {
    let settings = json!({ "name": NAME, "url": format!("http://{receiver}/") });
    let existing = destinations::list(db, installation, scope, Paging::default()).await?.data;
    let Some(existing) = existing.into_iter().find(|destination| destination.settings.name.as_str() == NAME) else {
        return Ok(destinations::create(db, installation, scope, from_value(settings)?).await?.1);
    };
    destinations::update(db, installation, scope, existing.id, from_value(settings)?).await?;
    Ok(destinations::rotate_secret(db, installation, scope, existing.id, Overlap(Span::ZERO)).await?.1)
}

/// GitHub does not sign its delivery id, so the shell can make a new one each time.
fn as_curl(sample: &Sample) -> String {
    let headers = sample.headers.iter().map(|(name, value)| match name.to_ascii_lowercase().as_str() {
        "x-github-delivery" => format!(r#" -H "{name}: demo-$(date +%s)-$$-$RANDOM""#),
        _ => format!(" -H '{name}: {value}'"),
    });
    format!("curl {}{} -d '{BODY}'", sample.url, headers.collect::<String>())
}

async fn receive(receiver: web::Data<Receiver>, request: HttpRequest, body: web::Bytes) -> HttpResponse {
    let headers: Vec<_> = request.headers().iter().map(|(name, value)| (name.as_str(), value.as_bytes())).collect();
    let received = Request { method: "POST", url: "", headers: &headers, body: &body };
    match receiver.verifier.check(&received, std::iter::once(&receiver.key), receiver.clock.now()) {
        Verdict::Event(event) => {
            let id = String::from_utf8_lossy(event.id.as_deref().unwrap_or_default()).into_owned();
            say(format!("Delivered {id} to the receiver, which verified its signature ({} bytes).", body.len()));
            HttpResponse::NoContent().finish()
        }
        _ => HttpResponse::Unauthorized().finish(),
    }
}
