//! `--demo`: a sample account with a GitHub endpoint and a receiver on loopback that prints what it gets, a busy
//! shop for the console to show, and a user who can sign in to both.

mod setup;
mod shop;

use std::{
    io,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    sync::atomic::AtomicU64,
};

use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use database::Database;
use domain::Clock;
use identity::{
    KeyRole,
    api_keys::{self, NewApiKey},
};
use providers::{Key, Request, Sample, Verdict, Verification, Verifier};
use serde_json::json;
use tenant_config::Installation;

use self::shop::Shop;
use crate::{local_http, terminal::say};

const NAME: &str = "Hookstead demo";
const EMAIL: &str = "demo@example.com";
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
        let shop = Shop::open(&mut tx, &installation, &local_url, self.address).await?;
        let scope = setup::account(&mut tx, &installation, NAME).await?;
        let password = setup::admin(&mut tx, &installation, &EMAIL.parse()?, [shop.scope, scope]).await?;
        // A key is shown only once, so each start makes one more.
        let new_key = NewApiKey { name: NAME.parse()?, role: KeyRole::Admin, expires_at: None };
        let (_, api_key) = api_keys::create(&mut tx, scope, new_key, None, installation.clock.now()).await?;
        let (url, endpoint_secret) = setup::endpoint(&mut tx, installation.tenant(scope), NAME, "github").await?;
        let destination = json!({ "name": NAME, "url": format!("http://{}/", self.address) });
        let destination_secret = setup::destination(&mut tx, installation.tenant(scope), destination).await?;
        tx.commit().await?;

        let verifier = Verifier::new("standard_webhooks".parse()?, &Verification::default())?;
        let receiver = web::Data::new(Receiver {
            key: verifier.key(&destination_secret)?,
            verifier,
            clock: installation.clock.clone(),
        });
        let app = move || {
            App::new()
                .app_data(receiver.clone())
                .app_data(web::Data::new(AtomicU64::default()))
                .route("/shop/{temper}", web::post().to(shop::receive))
                .default_service(web::to(receive))
        };
        let receiving = HttpServer::new(app).workers(1).disable_signals().listen(self.receiver)?.run();

        let url = url.replacen(&installation.public_url, &local_url, 1);
        let github = Verifier::new("github".parse()?, &Verification::default())?;
        let sample =
            github.sample(&url, Some(&github.key(&endpoint_secret)?), Some(BODY.into()), installation.clock.now())?;
        say("");
        say(format!("Console       {local_url}/"));
        say(format!("Sign in as    {EMAIL}"));
        say(format!("Password      {}", password.expose()));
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
        let answer = local_http::post(sample).await?;
        say(format!(
            "Sent a signed event. Hookstead answered {} {}",
            answer.status.as_u16(),
            String::from_utf8_lossy(&answer.body)
        ));
        tokio::try_join!(async { Ok(receiving.await?) }, shop.send_traffic(&installation.clock)).map(drop)
    }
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
